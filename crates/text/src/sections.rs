//! A note's headings, and the text under each.

use crate::words::is_listed;
use std::ops::Range;

const MOST_HEADING_WORDS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoteSection {
    /// The heading as written, with its colon.
    pub label: Range<usize>,
    /// The heading's words in lower case.
    pub title: String,
    /// Without white space at either end.
    pub body: Range<usize>,
}

/// Text before the first heading belongs to no section.
pub fn sections(text: &str) -> Vec<NoteSection> {
    let mut labels = Vec::new();
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        labels.extend(label(line).map(|label| line_start..line_start + label.len()));
        line_start += line.len();
    }
    let section = |(number, label): (usize, &Range<usize>)| {
        let rest = text[label.end..labels.get(number + 1).map_or(text.len(), |next| next.start)].trim_end();
        let words =
            text[label.clone()].split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty());
        let end = label.end + rest.len();
        NoteSection {
            label: label.clone(),
            title: words.collect::<Vec<_>>().join(" ").to_lowercase(),
            body: end - rest.trim_start().len()..end,
        }
    };
    labels.iter().enumerate().map(section).collect()
}

/// The start of `line` that is a heading: "PLAN:", "Past history:", "# Plan", or "PLAN" alone.
fn label(line: &str) -> Option<&str> {
    let whole = line.trim_end();
    let is_marked = whole.starts_with('#') && whole.trim_start_matches('#').starts_with(' ');
    let stands_alone =
        is_marked || (whole.len() > 3 && !whole.contains(char::is_lowercase) && !whole.contains(['.', ':']));
    let label = if stands_alone { whole } else { &line[..line.find(':')? + 1] };
    let name = label.trim_start_matches(['#', ' ']).trim_end_matches(':');
    let is_plain = name.chars().all(|sign| sign.is_alphabetic() || " /&-(),'".contains(sign));
    let is_prose = name.split(' ').any(|word| is_listed("verb", word));
    let is_short = name.split_whitespace().count() <= MOST_HEADING_WORDS;
    (name.starts_with(char::is_uppercase) && is_plain && is_short && !is_prose).then_some(label)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn finds_each_style_of_heading() {
        let text = "Seen today.\n\nEXAM:\nLungs:  Clear.\nShe says: fine.\n\n# Social History\nNone.\n\nPLAN\n\nRest at 10:30.\n";
        let found: Vec<_> =
            sections(text).into_iter().map(|it| (&text[it.label], it.title, &text[it.body])).collect();
        let expected = [
            ("EXAM:", "exam", ""),
            ("Lungs:", "lungs", "Clear.\nShe says: fine."),
            ("# Social History", "social history", "None."),
            ("PLAN", "plan", "Rest at 10:30."),
        ];
        assert_eq!(found, expected.map(|(heading, title, body)| (heading, title.to_owned(), body)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn bodies_lie_in_order_within_the_text(text in r"(PLAN|Exam:|# É|\n|\r\n| |\PC){0,20}") {
            let mut end = 0;
            for section in sections(&text) {
                prop_assert!(end <= section.body.start && text.get(section.body.clone()).is_some());
                end = section.body.end;
            }
        }
    }
}
