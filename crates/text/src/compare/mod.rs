//! Compares a mention with the chart. Completion, checking and drafting are policies over the verdicts.

mod allergies;
mod changes;
mod cultures;
mod days;
mod dosings;
mod news;
mod orders;
mod person;
pub(crate) mod results;
mod sides;
mod unread;
mod values;
mod vital_ranges;
mod words;

use std::collections::HashMap;
use std::ops::Range;

use jiff::civil::DateTime;
use notewright_chart::{Chart, DrugNames, MeasureKey};

use crate::{Claim, Document, Mention, Reader, Row, Wording, title_has};
pub use changes::{Change, ChangeKind, start_of_changes};
pub use news::{News, NewsKind};
pub use orders::{Order, Standing};
pub use vital_ranges::{VitalRange, vital_ranges};

/// How much of the earlier notes is read, newest first.
const EARLIER_NOTE_BYTES: usize = 100_000;

/// A chart, indexed for comparing.
pub struct Facts {
    pub chart: Chart,
    pub reader: Reader,
    /// Active, then past, then home.
    pub orders: Vec<Order>,
    /// The wording of the problems, allergies, cultures and earlier notes.
    pub history: Wording,
    /// Newest first, each with its place among the chart's notes.
    pub earlier: Vec<(usize, Document)>,
    now: Option<DateTime>,
    is_discharge: bool,
    results: HashMap<MeasureKey, Vec<results::Result>>,
    allergies: Vec<allergies::Allergy>,
    cultures: Vec<cultures::Report>,
    sides: Vec<sides::Charted>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// The part of the mention's line that it is about.
    pub span: Range<usize>,
    pub aspect: Aspect,
    pub verdict: Verdict,
    /// The most telling first.
    pub rows: Vec<Row>,
    /// What would be true in the place of `span`, in the note's own units.
    pub truths: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The chart says just this, in this place.
    Supported,
    /// It may well be true, but the chart cannot tell.
    Unknown,
    /// It was true once.
    Stale,
    Contradicted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    Age,
    Sex,
    /// That the drug is being taken, or was.
    Drug,
    Dose,
    Route,
    Frequency,
    /// That the patient may have the drug.
    Tolerance,
    /// What the note says that the allergies are.
    Allergies,
    Value,
    Unit,
    Words,
    Culture,
    Day,
    Side,
    State,
    Date,
    Name,
    Number,
}

impl Facts {
    pub fn new(chart: &Chart, drugs: &DrugNames, note_type: &str) -> Self {
        let reader = Reader::for_chart(chart, drugs);
        let mut left = EARLIER_NOTE_BYTES;
        let notes = chart.notes.iter().enumerate().rev().map_while(|(index, note)| {
            let start = &note.text[..note.text.floor_char_boundary(left)];
            (left > 0).then(|| left -= start.len())?;
            Some((index, start, note.time.map(|time| time.date())))
        });
        let notes: Vec<_> = notes.collect();
        let earlier: Vec<_> = notes
            .iter()
            .map(|&(index, text, date)| (index, reader.read_as_of(date, &Document::default(), text)))
            .collect();
        let lists = chart
            .problems
            .iter()
            .chain(chart.microbiology.iter().map(|it| &it.result))
            .chain(&chart.allergies);
        let now = chart.now();
        Self {
            orders: orders::index(chart, &reader),
            history: Wording::of_texts(
                lists.map(String::as_str).chain(notes.iter().map(|(_, text, _)| *text)),
            ),
            now,
            is_discharge: title_has(&note_type.to_lowercase(), "discharge transfer"),
            results: results::with_pressures(results::index(chart, now)),
            allergies: allergies::index(chart, &reader),
            cultures: cultures::index(chart, &reader),
            sides: sides::index(chart, &reader, &earlier),
            chart: chart.clone(),
            earlier,
            reader,
        }
    }

    /// One comparison for each fact that the mention states. `line` is the text that its offsets are in.
    pub fn compare(&self, line: &str, mention: &Mention) -> Vec<Comparison> {
        let facts = self.compare_with_rows(line, mention).into_iter();
        facts.map(|fact| self.allowing_for_unread(mention, fact)).collect()
    }

    fn compare_with_rows(&self, line: &str, mention: &Mention) -> Vec<Comparison> {
        let unknown = |aspect| vec![Comparison::new(mention, aspect, Verdict::Unknown)];
        match &mention.claim {
            Claim::Age(age) => vec![self.compare_age(mention, age)],
            Claim::Sex { sex, is_pronoun } => vec![self.compare_sex(line, mention, *sex, *is_pronoun)],
            Claim::Drug(drug) => {
                let mut all = self.compare_allergy(line, mention, drug);
                if all.is_empty() && !drug.is_further_dose {
                    all.extend(self.compare_drug(mention, drug));
                }
                all.extend(self.compare_dosing(mention, drug));
                all
            }
            Claim::NoAllergy { of_drugs_only } => vec![self.compare_denial(line, mention, *of_drugs_only)],
            Claim::Value { measure, quantity } => self.compare_value(line, mention, measure, quantity),
            Claim::Judgement(judgement) => self.compare_words(line, mention, judgement).into_iter().collect(),
            Claim::Culture(culture) => vec![self.compare_culture(mention, culture)],
            Claim::Susceptibility { drug, result, organism } => {
                vec![self.compare_susceptibility(mention, drug, *result, *organism)]
            }
            Claim::Side(side) => self.compare_side(line, mention, side).into_iter().collect(),
            Claim::Day(day) => vec![self.compare_day(mention, day)],
            Claim::Event(event) => self.compare_event(mention, event).into_iter().collect(),
            Claim::Date => unknown(Aspect::Date),
            Claim::State { .. } => unknown(Aspect::State),
            Claim::Name(_) => unknown(Aspect::Name),
            Claim::Amount | Claim::Number => unknown(Aspect::Number),
        }
    }

    /// The chart's answer for a mention whose `aspect` is only a stand-in.
    pub fn answer(&self, mention: &Mention, aspect: Aspect) -> Option<(String, Row)> {
        match &mention.claim {
            _ if self.lacks_answer_to(mention) => None,
            Claim::Age(_) => self.answer_age(mention),
            Claim::Drug(drug) => self.answer_dosing(mention, drug, aspect),
            Claim::Value { measure, quantity } => self.answer_value(mention, measure, quantity),
            Claim::Day(day) => self.answer_day(mention, day),
            Claim::Culture(culture) => self.answer_organism(mention, culture),
            _ => None,
        }
    }

    fn hours_since(&self, time: Option<DateTime>) -> Option<f64> {
        Some(self.now?.duration_since(time?).as_secs_f64() / 3600.0)
    }

    fn days_since(&self, time: Option<DateTime>) -> Option<i32> {
        Some((self.now?.date() - time?.date()).get_days())
    }

    /// Each with the place of its note on the chart.
    pub fn earlier_mentions(&self) -> impl Iterator<Item = (usize, &Mention)> {
        self.earlier
            .iter()
            .flat_map(|(note, document)| document.mentions().map(move |(_, _, mention)| (*note, mention)))
    }
}

impl Comparison {
    fn new(mention: &Mention, aspect: Aspect, verdict: Verdict) -> Self {
        Self { span: mention.span.clone(), aspect, verdict, rows: Vec::new(), truths: Vec::new() }
    }

    fn at(self, span: &Range<usize>) -> Self {
        Self { span: span.clone(), ..self }
    }

    fn resting_on(self, rows: impl IntoIterator<Item = Row>) -> Self {
        Self { rows: rows.into_iter().take(4).collect(), ..self }
    }

    fn offering(mut self, truths: impl IntoIterator<Item = String>) -> Self {
        for truth in truths {
            if self.truths.len() < 3 && !self.truths.contains(&truth) {
                self.truths.push(truth);
            }
        }
        self
    }

    pub fn is_wrong(&self) -> bool {
        self.verdict >= Verdict::Stale
    }
}

impl Verdict {
    fn of(is_true: bool) -> Self {
        if is_true { Self::Supported } else { Self::Contradicted }
    }

    /// What is not stated as a fact can be neither wrong nor right.
    fn if_stated(self, is_stated: bool) -> Self {
        if is_stated { self } else { Self::Unknown }
    }

    /// For a claim that the chart can bear out, but not refute.
    fn wrong_only_if(self, can_tell: bool) -> Self {
        if can_tell { self } else { self.min(Self::Unknown) }
    }
}

/// `replacement` in the letter case of `original`.
pub fn cased_like(original: &str, replacement: &str) -> String {
    if original.chars().nth(1).is_some() && !original.contains(char::is_lowercase) {
        return replacement.to_uppercase();
    }
    let mut letters = replacement.chars();
    match letters.next().filter(|_| original.starts_with(char::is_uppercase)) {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => replacement.to_owned(),
    }
}
