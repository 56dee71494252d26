//! A note's sentence as a summary can use it: without its orders, and with its days named.

use std::ops::Range;

use jiff::civil::Date;
use notewright_chart::DrugClass;
use notewright_text::{Claim, Excerpt, Growth, Tell, subject_words};

use super::cultures;
use super::stay::{Stay, StayNote};

/// A sentence repeats others if they have this share of its words.
const REPEATED: f32 = 0.66;
/// A sentence with so many values, and no event, is a day's vital signs or labs.
const PANEL_VALUES: usize = 3;

#[derive(Clone)]
pub struct Statement {
    pub note: usize,
    pub day: Date,
    /// Without a full stop.
    pub text: String,
    pub words: Vec<String>,
    /// How much it tells of what happened. Zero for a day's state or standing treatment.
    pub weight: usize,
    pub is_of_culture: bool,
    /// It tells of a culture or a test that found nothing.
    pub is_negative: bool,
    /// The ingredients that it names, if it says no more than what was done with them.
    pub only_of: Vec<String>,
    /// It tells of something done or found, which stays true without its date.
    pub is_lasting: bool,
}

impl Statement {
    pub fn whole(stay: &Stay, note: StayNote, text: &str) -> Self {
        let text = with_dates(stay, note.day, text.trim_end_matches(['.', ';', ',', ' ']));
        let mut words = subject_words(&text);
        // "Resolved" names no subject, yet it is news.
        let findings = Tell::all_in(&text).into_iter().filter(|it| it.0 == Tell::Finding);
        words.extend(findings.map(|(_, bytes)| text[bytes].to_lowercase()));
        Self {
            note: note.index,
            day: note.day,
            words,
            text,
            weight: 0,
            is_of_culture: false,
            is_negative: false,
            only_of: Vec::new(),
            is_lasting: false,
        }
    }

    /// What a sentence says before it turns to orders. None if that is nothing.
    pub fn told(stay: &Stay, note: StayNote, sentence: &Excerpt) -> Option<Self> {
        let text = sentence.text();
        let is_told = |clause: &Range<usize>| {
            Tell::all_in(text[clause.clone()].trim_start()).iter().all(|(sign, bytes)| match sign {
                Tell::Order => bytes.start > 0 || is_past(&text[clause.clone()]),
                Tell::Intent | Tell::Unfinished | Tell::Chatter | Tell::Attestation => false,
                Tell::Provisional => {
                    cultures::current(stay).iter().any(|it| Tell::Provisional.is_in(&it.1.result))
                }
                _ => true,
            })
        };
        let end = clauses(text).into_iter().take_while(is_told).last()?.end;
        let told = Excerpt { line: sentence.line, bytes: sentence.bytes.start..sentence.bytes.start + end };
        if told.mentions().any(|it| it.context.is_conditional) {
            return None;
        }
        let is_of_culture = told.mentions().any(|it| matches!(it.claim, Claim::Culture(_)));
        if is_of_culture && cultures::is_outdated(stay, told.text()) {
            return None;
        }
        let signs = Tell::all_in(told.text());
        let has = |wanted| usize::from(signs.iter().any(|(sign, _)| *sign == wanted));
        let claims = |fits: &dyn Fn(&Claim) -> bool| usize::from(told.mentions().any(|it| fits(&it.claim)));
        let grew = claims(
            &|it| matches!(it, Claim::Culture(it) if it.organism.is_some() && !matches!(it.growth, Growth::Negative | Growth::Named | Growth::Pending)),
        );
        let telling = 2 * has(Tell::Event) + 2 * has(Tell::Finding) + 3 * grew;
        let values = told.mentions().filter(|it| matches!(it.claim, Claim::Value { .. })).count();
        if telling == 0 && values >= PANEL_VALUES {
            return None;
        }
        let detail = claims(&|it| matches!(it, Claim::Drug(_)))
            + claims(&|it| matches!(it, Claim::Date | Claim::Event(_)));
        // Repleted salts and laxatives are every day's business.
        let routine = DrugClass::named("routine orders");
        let mut drugs = told.mentions().filter_map(|it| it.drug()).flat_map(|it| &it.ingredients).peekable();
        let is_routine = drugs.peek().is_some()
            && drugs.all(|name| routine.is_some_and(|it| it.has(name)) && !name.starts_with("insulin"));
        let has_dose = claims(&|it| matches!(it, Claim::Drug(drug) if drug.dosing.dose.is_some())) > 0;
        let weight = if telling == 0 || is_routine && has_dose && has(Tell::Finding) == 0 {
            0
        } else {
            telling + detail
        };
        let has_figures = claims(&|it| match it {
            Claim::Drug(drug) => !drug.dosing.is_empty() && !drug.dosing.is_once(),
            _ => matches!(it, Claim::Value { .. } | Claim::Day(_)),
        });
        let is_lasting = weight > 0 && has(Tell::Passing) + has(Tell::Provisional) + has_figures == 0;
        let is_negative = weight == 0
            && claims(&|it| matches!(it, Claim::Culture(it) if it.growth == Growth::Negative)) > 0;
        let named: Vec<_> =
            told.mentions().filter_map(|it| it.drug()).flat_map(|it| it.ingredients.clone()).collect();
        // "Vancomycin stopped yesterday" gives no reason, and "for myalgia" is one.
        let is_verb_or_day = |at: usize| {
            let mut here = signs.iter().filter(|(_, bytes)| bytes.contains(&at));
            here.any(|it| matches!(it.0, Tell::Event | Tell::Passing | Tell::SameDay | Tell::DayBefore))
        };
        let rest: String =
            told.text().char_indices().map(|(at, it)| if is_verb_or_day(at) { ' ' } else { it }).collect();
        let is_bare = !is_of_culture && subject_words(&rest).len() <= named.len();
        let only_of = if is_bare { named } else { Vec::new() };
        Some(Self {
            weight,
            is_of_culture,
            is_negative,
            only_of,
            is_lasting,
            ..Self::whole(stay, note, told.text())
        })
    }

    pub fn is_repeat_of<'a>(&self, others: impl IntoIterator<Item = &'a Self> + Clone) -> bool {
        let is_said = |word: &&String| others.clone().into_iter().any(|it| it.words.contains(word));
        self.words.iter().filter(is_said).count() as f32 >= REPEATED * self.words.len() as f32
    }

    /// With a capital and a full stop.
    pub fn sentence(&self) -> String {
        let mut letters = self.text.chars();
        let is_plain = self.text.split(' ').next().is_some_and(|word| !word.contains(char::is_uppercase));
        match letters.next().filter(|_| is_plain) {
            Some(first) => format!("{}{}.", first.to_uppercase(), letters.as_str()),
            None => format!("{}.", self.text),
        }
    }
}

/// "Repeat CT showed" is no order.
fn is_past(clause: &str) -> bool {
    Tell::all_in(clause)
        .iter()
        .any(|(sign, bytes)| *sign == Tell::Event && clause[bytes.clone()].ends_with("ed"))
}

/// The bytes between commas and semicolons, outside brackets.
pub fn clauses(text: &str) -> Vec<Range<usize>> {
    let (mut all, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, sign) in text.char_indices() {
        depth = (depth + usize::from(sign == '(')).saturating_sub(usize::from(sign == ')'));
        if depth == 0 && matches!(sign, ',' | ';') && text[at + 1..].starts_with(' ') {
            all.push(start..at);
            start = at + 1;
        }
    }
    all.push(start..text.len());
    all
}

/// "Today", "yesterday" and "tomorrow" become their dates.
fn with_dates(stay: &Stay, day: Date, text: &str) -> String {
    let (mut dated, mut done) = (String::new(), 0);
    for (sign, bytes) in Tell::all_in(text) {
        let meant = match sign {
            Tell::SameDay => day,
            Tell::DayBefore => day.yesterday().unwrap_or(day),
            Tell::DayAfter => day.tomorrow().unwrap_or(day),
            _ => continue,
        };
        if bytes.start >= done {
            let before = &text[done..bytes.start];
            let is_led =
                ["since ", "from ", "until ", "of ", "by ", "than "].iter().any(|it| before.ends_with(it));
            let on = if is_led || text[bytes.end..].starts_with(['\'', '’']) { "" } else { "on " };
            dated += &format!("{before}{on}{}", stay.date(meant));
            done = bytes.end;
        }
    }
    dated + &text[done..]
}
