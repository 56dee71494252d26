//! Chooses the notes that the site's phrases and outlines are counted from.

use notewright_assist::{OutlineCounter, Outlines};
use notewright_chart::Note;
use notewright_model::memory::PhraseCounter;
use notewright_model::{Vocabulary, context};

use crate::{Corpus, Progress};

/// Bounds time and memory on any site. A phrase too rare to be in this much text is rarely typed.
const MOST_BYTES: usize = 128 << 20;
/// A phrase counts once per patient, so a long stay's further notes add less than another patient's.
pub const BYTES_PER_PATIENT: usize = 64 << 10;

pub struct Counts {
    pub phrases: PhraseCounter,
    pub outlines: Outlines,
}

/// Counts the phrases and headings of all patients, or of a random sample of them on a large site.
pub fn count_site<C: Corpus>(
    vocabulary: &Vocabulary,
    corpus: &C,
    progress: Progress,
) -> Result<Counts, C::Error> {
    count(vocabulary, corpus, &shuffled_patients(corpus), progress)
}

pub fn shuffled_patients(corpus: &impl Corpus) -> Vec<usize> {
    let mut patients: Vec<_> = (0..corpus.patients()).collect();
    fastrand::Rng::with_seed(0).shuffle(&mut patients);
    patients
}

pub fn count<C: Corpus>(
    vocabulary: &Vocabulary,
    corpus: &C,
    patients: &[usize],
    progress: Progress,
) -> Result<Counts, C::Error> {
    let (mut phrases, mut outlines, mut bytes) = (PhraseCounter::default(), OutlineCounter::default(), 0);
    for (number, &patient) in patients.iter().enumerate() {
        if bytes >= MOST_BYTES {
            break;
        }
        progress("Counting phrases", number.max(patients.len() * bytes / MOST_BYTES), patients.len());
        let notes = corpus.notes(patient, BYTES_PER_PATIENT)?;
        outlines.add_patient(&notes);
        let mut encoded = Vec::new();
        for Note { note_type, text, .. } in notes {
            let text = context::headed(&note_type, &text[..text.floor_char_boundary(BYTES_PER_PATIENT)]);
            bytes += text.len();
            encoded.push(vocabulary.encode(&text)?);
        }
        phrases.add_patient(&encoded);
    }
    Ok(Counts { phrases, outlines: outlines.finish() })
}
