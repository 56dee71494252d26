//! How long a keystroke takes on this computer, on the site's own notes.

use std::time::Duration;

use notewright_assist::Assistant;

use crate::{Corpus, GATE_BYTES_PER_NOTE, phrases, retype};

const ENOUGH_TYPING: Duration = Duration::from_secs(3);
const MOST_NOTES: usize = 12;
const BYTES_PER_NOTE: usize = 160;

/// A keystroke's wait when nobody else types.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pace {
    pub mean_ms: f64,
    pub p95_ms: f64,
}

impl Pace {
    /// Retypes the middle of a few notes. None if they held nothing to type.
    pub fn measure<C: Corpus>(assistant: &Assistant, corpus: &C) -> Result<Option<Pace>, C::Error> {
        let (mut waits, mut notes) = (Vec::new(), 0);
        for patient in phrases::shuffled_patients(corpus) {
            let Some(note) = corpus.notes(patient, GATE_BYTES_PER_NOTE)?.into_iter().next() else { continue };
            let text = &note.text;
            let start = text.floor_char_boundary(text.len().min(GATE_BYTES_PER_NOTE) / 2);
            let mut open = assistant.open(&note.note_type, &corpus.chart(patient, &note)?)?;
            // The first keystroke reads all that precedes it.
            waits.extend(retype(&mut open, text, start..start + BYTES_PER_NOTE)?.waits.into_iter().skip(1));
            notes += 1;
            if notes == MOST_NOTES || waits.iter().sum::<Duration>() >= ENOUGH_TYPING {
                break;
            }
        }
        Ok(Pace::of(waits))
    }

    fn of(mut waits: Vec<Duration>) -> Option<Pace> {
        waits.sort();
        let p95_ms = waits.get(waits.len() * 95 / 100)?.as_secs_f64() * 1000.0;
        Some(Pace {
            mean_ms: waits.iter().sum::<Duration>().as_secs_f64() * 1000.0 / waits.len() as f64,
            p95_ms,
        })
    }
}
