//! Plants errors where the reader finds that a note agrees with its chart.
//!
//! The check uses the same reader, so what it cannot read gets no error, and the share found is an upper
//! bound. No edit is chosen by the verdict that it would get.

mod drugs;
mod phrases;
#[cfg(test)]
mod tests;
mod usage;
mod values;

use std::ops::Range;

use fastrand::Rng;
use notewright_chart::{Chart, DrugNames};
use notewright_text::{Aspect, Comparison, Facts, Line, Mention, Reader, Verdict, cased_like};

use super::ErrorKind;
use usage::Usage;

/// A copy of a note, with one error at `bytes`.
pub struct Planted {
    pub kind: ErrorKind,
    pub text: String,
    pub bytes: Range<usize>,
}

pub struct Planter<'a> {
    drugs: &'a DrugNames,
    usage: Usage,
    random: Rng,
}

/// A mention in a note, and what the chart bears out of it.
struct Place<'a> {
    facts: &'a Facts,
    /// The byte that its line starts at.
    start: usize,
    line: &'a Line,
    mention: &'a Mention,
    supported: Vec<Comparison>,
}

/// Bytes of a line, and what replaces them.
type Edit = (Range<usize>, String);

impl<'a> Planter<'a> {
    pub fn new<'t>(drugs: &'a DrugNames, training_texts: impl Iterator<Item = &'t str>, seed: u64) -> Self {
        let usage = Usage::of(&Reader::new(drugs.clone()), training_texts);
        Self { drugs, usage, random: Rng::with_seed(seed) }
    }

    /// One copy for each kind of error that the note has a place for.
    pub fn plant(&mut self, note_type: &str, text: &str, chart: &Chart) -> Vec<Planted> {
        let facts = &Facts::new(chart, self.drugs, note_type);
        let document = facts.reader.read(text);
        let mut places = Vec::new();
        for (start, line, mention) in document.mentions() {
            let mut supported = facts.compare(&line.text, mention);
            if !supported.iter().any(Comparison::is_wrong) {
                supported.retain(|it| it.verdict == Verdict::Supported);
                places.push(Place { facts, start, line, mention, supported });
            }
        }
        let copy = |&kind| {
            self.random.shuffle(&mut places);
            let (start, (bytes, new)) =
                places.iter().find_map(|it| Some((it.start, self.edit(kind, it)?)))?;
            let (start, end) = (start + bytes.start, start + bytes.end);
            let text = [&text[..start], &new, &text[end..]].concat();
            Some(Planted { kind, text, bytes: start..start + new.len() })
        };
        ErrorKind::ALL.iter().filter_map(copy).collect()
    }

    fn edit(&mut self, kind: ErrorKind, place: &Place) -> Option<Edit> {
        let Self { usage, random, .. } = self;
        match kind {
            ErrorKind::DrugRandom => drugs::any_other(place, usage, |_| 1, random),
            ErrorKind::DrugCommon => drugs::any_other(place, usage, |uses| uses, random),
            ErrorKind::Age => values::age(place, random),
            ErrorKind::Sex => phrases::sex(place),
            ErrorKind::Lab => values::lab(place, random),
            ErrorKind::Value => values::mistyped(place, random),
            ErrorKind::Stale => values::stale(place),
            ErrorKind::Dose => drugs::dose(place, random),
            ErrorKind::Schedule => drugs::schedule(place, usage, random),
            ErrorKind::Stopped => drugs::stopped(place, random),
            ErrorKind::Drug => drugs::look_alike(place, usage),
            ErrorKind::Allergy => drugs::allergen(place, usage, random),
            ErrorKind::Side => phrases::side(place),
            ErrorKind::Words => phrases::words(place, usage),
            ErrorKind::Culture => phrases::organism(place, usage, random),
            ErrorKind::Day => values::day(place, random),
            ErrorKind::Contradiction => phrases::contradiction(place, usage, random),
        }
    }
}

impl Place<'_> {
    fn supported(&self, aspect: Aspect) -> Option<&Comparison> {
        self.supported.iter().find(|it| it.aspect == aspect)
    }

    fn written(&self) -> &str {
        &self.line.text[self.mention.span.clone()]
    }

    /// In the letter case of the mention, since a change of it would give the error away.
    fn reworded(&self, new: &str) -> Edit {
        self.replaced(&self.mention.span, new)
    }

    fn replaced(&self, bytes: &Range<usize>, new: &str) -> Edit {
        (bytes.clone(), cased_like(&self.line.text[bytes.clone()], new))
    }
}
