//! What the writer made of that day's results and progress: "in range", "not yet peaked", "doing as expected".

use std::ops::Range;

use notewright_chart::MeasureKey;
use notewright_text::{ChartedValue, Line, Mood, Passing, When};

use super::{Changes, Then, shifted};

/// For a measure whose least step is not known.
const LEAST_SHARE: f64 = 0.15;
/// An appraisal stands within so many words of its measure.
const NEAR_WORDS: usize = 4;

pub fn revise(then: &Then, changes: &mut Changes) {
    if then.calendar.is_same_day() || then.calendar.written.is_none() {
        return;
    }
    let written = format!("This was written {}", then.calendar.when_written());
    for (start, line) in &then.document.lines {
        let terms = Passing::all_in(&line.text);
        for (term, bytes) in terms.iter().filter(|it| matches!(it.0, Passing::Appraisal | Passing::Progress))
        {
            let context = then.facts.reader.context_of(line, bytes.clone());
            let clause = line.text[..bytes.start].rsplit(['.', ',', ';']).next().unwrap_or_default();
            let is_hoped = context.is_conditional
                || context.mood == Mood::Limit
                || context.time == When::Future
                || Passing::Aim.is_in(clause);
            // In "INR high, therapeutic enoxaparin" the word is the drug's.
            let describes_a_drug =
                line.mentions.iter().any(|it| it.drug().is_some() && it.span.start == bytes.end + 1);
            if is_hoped || describes_a_drug || context.is_past_tense {
                continue;
            }
            let is_near = |name: &Range<usize>| {
                line.text.get(name.end..bytes.start).is_some_and(|between| {
                    !between.contains(". ") && between.split_whitespace().count() <= NEAR_WORDS
                })
            };
            let measure = measures_in(line).rfind(|(name, _)| is_near(name)).map(|(_, measure)| measure);
            let is_of_a_gauge = measure.is_none_or(|it| then.facts.results_of(it).is_empty())
                && terms.iter().any(|it| it.0 == Passing::Gauge && is_near(&it.1));
            if let Some(latest) = measure.and_then(|it| moved(then, it)) {
                let reason = format!("{written}, and the latest result is {}.", latest.text);
                changes.blank(shifted(*start, bytes), reason, Some(latest.row));
            } else if *term == Passing::Progress || is_of_a_gauge {
                changes.blank(shifted(*start, bytes), format!("{written}."), None);
            }
        }
    }
}

fn measures_in(line: &Line) -> impl DoubleEndedIterator<Item = (&Range<usize>, &MeasureKey)> {
    line.mentions.iter().filter_map(|it| Some((&it.span, it.measures().first()?)))
}

/// The latest result, if it is plainly another than the writer saw.
fn moved<'a>(then: &Then<'a>, measure: &MeasureKey) -> Option<&'a ChartedValue> {
    let all = then.facts.results_of(measure);
    let latest = all.last().filter(|it| !then.could_know(it))?;
    let is_alike = all.iter().rfind(|it| then.could_know(it)).is_some_and(|seen| {
        let step = measure.ranges().map_or(LEAST_SHARE * seen.value, |it| it.step_at(seen.value));
        (latest.value - seen.value).abs() < step
    });
    (!is_alike).then_some(latest)
}
