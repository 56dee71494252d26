//! The chart's own answer, where the note plainly leads up to one. A stand-in makes the place where the answer
//! would go into a mention, so that the reader says what belongs there.

use std::ops::Range;

use notewright_chart::Part;
use notewright_text::{Action, Age, Aspect, Claim, Mention, Row, Section, Verdict, Wording};

use super::Cursor;

const YEARS: &str = "-year-old";
/// A longer list of allergies is for the clinician to shorten.
const LONGEST_LIST: usize = 120;
/// An answer may follow these without a space. Any other sign has ended something.
const LEADING_SIGNS: [char; 12] = [':', '=', '(', '[', '/', '-', '–', '→', '>', '#', '~', '@'];

impl Cursor<'_> {
    /// The rest of the value, dose, day count, age, organism or allergies, and the row that it is from.
    pub fn answer(&self) -> Option<(String, Row)> {
        if self.before.ends_with(char::is_alphabetic) || self.before.ends_with('\n') {
            return None;
        }
        let number = |mention: &Mention| match &mention.claim {
            Claim::Drug(drug) => drug.dosing.dose.as_ref().map(|dose| dose.bytes.clone()),
            Claim::Age(Age::Exact { is_introduced: true, .. }) => None,
            _ => Some(mention.span.clone()),
        };
        let frequency = |mention: &Mention| Some(mention.drug()?.dosing.frequency.as_ref()?.bytes.clone());
        let organism = |it: &Mention| {
            matches!(&it.claim, Claim::Culture(culture) if culture.follows_verb).then(|| it.span.clone())
        };
        let is_after_a_comma = self.before.trim_end().ends_with(',');
        let answer = if is_after_a_comma {
            None
        } else {
            self.answer_for("0", Aspect::Dose, number).or_else(|| self.introduced_age())
        };
        answer.or_else(|| {
            self.before.ends_with(' ').then_some(())?;
            (self.answer_for("daily", Aspect::Frequency, frequency))
                .or_else(|| self.answer_for("Serratia", Aspect::Culture, organism))
                .or_else(|| self.allergies())
        })
    }

    /// `place` gives the bytes of a mention that the answer would fill.
    fn answer_for(
        &self,
        stand_in: &str,
        aspect: Aspect,
        place: impl Fn(&Mention) -> Option<Range<usize>>,
    ) -> Option<(String, Row)> {
        let (mention, begun) = self.stand_in(stand_in, place)?;
        let is_led_up_to = self.before.ends_with(char::is_whitespace) || self.before.ends_with(LEADING_SIGNS);
        let (answer, row) = self.known.facts.answer(&mention, aspect)?;
        if begun.is_empty() && (!is_led_up_to || self.sentence_has(&mention, &answer)) {
            return None;
        }
        Some((answer.strip_prefix(begun).filter(|rest| !rest.is_empty())?.to_owned(), row))
    }

    /// Whether the sentence has given this value already, for the same measure and time.
    fn sentence_has(&self, place: &Mention, value: &str) -> bool {
        let Claim::Value { measure, .. } = &place.claim else { return false };
        self.document.lines.last().is_some_and(|(_, line)| {
            line.mentions.iter().any(|it| {
                matches!(&it.claim, Claim::Value { measure: other, .. } if other == measure)
                    && it.sentence.start == place.sentence.start
                    && (it.context.time == place.context.time
                        || it.context.is_present() && place.context.is_present())
                    && line.text[it.span.clone()].starts_with(value)
            })
        })
    }

    /// The mention that `text` becomes part of, and what was typed of its place.
    fn stand_in(
        &self,
        text: &str,
        place: impl Fn(&Mention) -> Option<Range<usize>>,
    ) -> Option<(Mention, &str)> {
        let document = self.with(text);
        let (start, line) = document.lines.last()?;
        let typed = self.before.len().checked_sub(*start)?;
        line.mentions.iter().find_map(|it| {
            Some((it.clone(), &self.before[start + place(it).filter(|it| it.contains(&typed))?.start..]))
        })
    }

    /// After "The patient is a", where the note has not given the age yet.
    fn introduced_age(&self) -> Option<(String, Row)> {
        let article = self.before.trim_end_matches(char::is_numeric).strip_suffix(' ')?.rsplit(' ').next()?;
        // Notes do say "a 82-year-old", but "an" before any other age leads to something else.
        (article == "a" || (article == "an" && matches!(self.known.facts.chart.age?, 8 | 11 | 18 | 80..=89)))
            .then_some(())?;
        let is_introduced =
            |mention: &Mention| matches!(mention.claim, Claim::Age(Age::Exact { is_introduced: true, .. }));
        let (rest, row) = self
            .answer_for(&format!("0{YEARS}"), Aspect::Age, |it| is_introduced(it).then(|| it.span.clone()))?;
        let mut ages =
            self.document.mentions().filter(|(_, _, it)| matches!(it.claim, Claim::Age(Age::Exact { .. })));
        ages.all(|(start, _, it)| start + it.span.end == self.before.len()).then(|| (rest + YEARS, row))
    }

    /// All that the note has not listed yet, since a part would pass for the whole.
    fn allergies(&self) -> Option<(String, Row)> {
        let facts = &self.known.facts;
        let is_listed = |it: &Mention| it.context.action == Some(Action::Allergen) && it.context.is_fact();
        facts.drug_allergies().next().filter(|_| !facts.lacks(Part::Allergies))?;
        let (mention, _) = self.stand_in("aspirin", |it| is_listed(it).then(|| it.span.clone()))?;
        let (_, line) = self.document.lines.last()?;
        let last = self.before.trim_end().rsplit(' ').next()?;
        let is_led_up_to = last.ends_with([':', ',']) || last == "to" || last == "and";
        let listed =
            line.mentions.iter().filter(|it| is_listed(it)).flat_map(|it| facts.compare(&line.text, it));
        let listed: Vec<_> =
            listed.filter(|it| it.verdict == Verdict::Supported).flat_map(|it| it.rows).collect();
        // An allergen that is no drug is known only by its words.
        let so_far = Wording::of(&line.text[mention.sentence.start.min(line.text.len())..]);
        let rows = (0..facts.chart.allergies.len()).map(|index| (Section::Allergies, index));
        let rest: Vec<_> =
            rows.filter(|row| !listed.contains(row) && !so_far.has(&facts.chart.allergies[row.1])).collect();
        let text =
            rest.iter().map(|row| facts.chart.allergies[row.1].as_str()).collect::<Vec<_>>().join(", ");
        Some((text, *rest.first()?)).filter(|(text, _)| is_led_up_to && text.len() <= LONGEST_LIST)
    }
}
