//! The chart's own answer, where the note plainly leads up to one.

use notewright_text::{Age, Claim, Mention, Row};

use super::Cursor;

/// Stand-ins make the place where the answer would go into a mention.
const NUMBER: &str = "0";
const YEARS: &str = "-year-old";
const ORGANISM: &str = "Serratia";

impl Cursor<'_> {
    /// The rest of the age, value, dose, day count or organism, and the row that it is from.
    pub fn answer(&self) -> Option<(String, Row)> {
        if self.before.ends_with(char::is_alphabetic) || self.before.trim_end().ends_with(',') || self.before.ends_with('\n') {
            return None;
        }
        self.answer_for(NUMBER, |mention| match &mention.claim {
            Claim::Drug(drug) => drug.dosing.dose.as_ref().map(|dose| dose.bytes.clone()),
            Claim::Culture(_) | Claim::Age(Age::Exact { is_introduced: true, .. }) => None,
            _ => Some(mention.span.clone()),
        })
        .or_else(|| self.introduced_age())
        .or_else(|| {
            let is_led_up_to = |mention: &Mention| matches!(&mention.claim, Claim::Culture(culture) if culture.follows_verb);
            self.answer_for(ORGANISM, |mention| is_led_up_to(mention).then(|| mention.span.clone()))
        })
    }

    /// `place` gives the bytes of a mention that the answer would fill.
    fn answer_for(&self, stand_in: &str, place: impl Fn(&Mention) -> Option<std::ops::Range<usize>>) -> Option<(String, Row)> {
        let document = self.with(stand_in);
        let (start, line) = document.lines.last()?;
        let typed = self.before.len().checked_sub(*start)?;
        let (mention, bytes) = line.mentions.iter().find_map(|it| Some((it, place(it).filter(|it| it.contains(&typed))?)))?;
        let (answer, row) = self.known.facts.answer(mention)?;
        let rest = answer.strip_prefix(&line.text[bytes.start..typed]).filter(|rest| !rest.is_empty())?;
        Some((rest.to_owned(), row))
    }

    /// After "The patient is a", where the note has not given the age yet.
    fn introduced_age(&self) -> Option<(String, Row)> {
        let is_introduced = |mention: &Mention| matches!(mention.claim, Claim::Age(Age::Exact { is_introduced: true, .. }));
        let (rest, row) = self.answer_for(&format!("{NUMBER}{YEARS}"), |it| is_introduced(it).then(|| it.span.clone()))?;
        let is_given = self.document.mentions().any(|(start, _, it)| matches!(it.claim, Claim::Age(Age::Exact { .. })) && start + it.span.end < self.before.len());
        let article = self.before.trim_end_matches(char::is_numeric).trim_end().rsplit(' ').next()?;
        // Notes do say "a 82-year-old", but "an" before any other age leads to something else.
        let article_fits = article == "a" || (article == "an" && matches!(self.known.facts.chart.age?, 8 | 11 | 18 | 80..=89));
        (article_fits && !is_given).then(|| (rest + YEARS, row))
    }
}
