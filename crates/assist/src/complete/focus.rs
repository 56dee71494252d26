//! Which part of the chart and of the last note bears on the section that is being written.

use notewright_model::context::{Focus, List, Passage};
use notewright_model::{ModelError, Predictor};
use notewright_text::{Topic, sections};

use super::NOTE_BYTES;
use crate::draft::follow_up;
use crate::known::Known;

/// Less of the last note than this is not worth reading the whole of this one again.
const LEAST_GAIN_BYTES: usize = 200;
/// Each keystroke compares its note's headings with them.
const MOST_HEADINGS: usize = 200;

/// The last note's headings, in order.
#[derive(Default)]
pub struct Headings(Vec<Heading>);

struct Heading {
    title: String,
    topic: Topic,
    /// Sections that fit in the context together have the same one. None while the usual context holds them.
    passage: Option<Passage>,
}

impl Headings {
    /// Of the note that this one follows, or else of the newest.
    pub fn new(known: &Known, note_type: &str, predictor: &Predictor) -> Result<Self, ModelError> {
        let chart = &known.facts.chart;
        let newest = chart.notes.len().checked_sub(1);
        let Some(note) = follow_up::followed(known, note_type, None).or(newest) else {
            return Ok(Self::default());
        };
        let text = &chart.notes[note].text;
        let text = &text[..text.floor_char_boundary(NOTE_BYTES)];
        let context_with = |passage| predictor.context_with(note_type, chart, Focus { passage, list: None });
        let (mut passage, mut context, mut headings) = (None, context_with(None)?, Vec::new());
        for section in sections(text).into_iter().take(MOST_HEADINGS) {
            let (from, end) = (section.label.start, section.body.end);
            let lines = text[from..end].split_inclusive('\n');
            let seen_to =
                from + lines.take_while(|it| context.contains(it.trim())).map(str::len).sum::<usize>();
            if seen_to < end && text.len() - seen_to >= LEAST_GAIN_BYTES {
                passage = Some(Passage { note, from });
                context = context_with(passage)?;
            }
            headings.push(Heading { topic: Topic::of(&section.title), title: section.title, passage });
        }
        Ok(Self(headings))
    }

    /// It changes only at a heading. One that the last note lacks keeps the passage of the one before.
    pub fn focus(&self, before: &str) -> Focus {
        let (mut focus, mut onward) = (Focus::default(), &self.0[..]);
        for section in sections(before) {
            let topic = Topic::of(&section.title);
            let is_alike =
                |it: &Heading| it.topic == topic && !matches!(topic, Topic::Lasting | Topic::Passing);
            let same = onward.iter().position(|it| it.title == section.title);
            if let Some(place) = same.or_else(|| onward.iter().position(is_alike)) {
                focus.passage = onward[place].passage;
                onward = &onward[place + 1..];
            }
            focus.list = match topic {
                Topic::Medications => Some(List::Medications),
                Topic::Problems => Some(List::Problems),
                Topic::Labs => Some(List::Labs),
                _ => None,
            };
        }
        focus
    }
}
