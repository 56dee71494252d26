//! Chooses the notes that the site's phrases and outlines are counted from.

use notewright_assist::{OutlineCounter, Outlines};
use notewright_chart::{Note, Patient, Person};
use notewright_model::memory::PhraseCounter;
use notewright_model::{Vocabulary, context};

use crate::anonymous::{GAP, remove_identifiers};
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
    let mut records = read(corpus, patients, progress)?;
    let people = Person::of_each(
        records.iter().map(|(patient, notes)| (patient, notes.iter().map(|note| note.text.as_str()))),
    );
    progress("Leaving out names", 0, 1);
    // A note's type may hold a name too.
    for note in records.iter_mut().flat_map(|(_, notes)| notes) {
        note.text = context::headed(&note.note_type, &note.text);
    }
    remove_identifiers(&mut records);

    let (mut phrases, mut outlines) = (PhraseCounter::default(), OutlineCounter::default());
    let total = records.len();
    for (number, ((_, mut notes), person)) in records.into_iter().zip(people).enumerate() {
        progress("Counting phrases", number, total);
        let stretches = notes.iter().flat_map(|note| note.text.split(GAP)).filter(|text| !text.is_empty());
        let encoded: Vec<_> = stretches.map(|text| vocabulary.encode(text)).collect::<Result<_, _>>()?;
        // The line with the type is no heading.
        notes.iter_mut().for_each(|note| drop(note.text.drain(..note.text.find('\n').unwrap_or(0))));
        outlines.add_patient(&person, &notes);
        phrases.add_patient(person, &encoded);
    }
    Ok(Counts { phrases, outlines: outlines.finish() })
}

/// The first of `patients` with their newest notes, up to `MOST_BYTES`.
fn read<C: Corpus>(
    corpus: &C,
    patients: &[usize],
    progress: Progress,
) -> Result<Vec<(Patient, Vec<Note>)>, C::Error> {
    let (mut records, mut bytes) = (Vec::new(), 0);
    for (number, &patient) in patients.iter().enumerate() {
        if bytes >= MOST_BYTES {
            break;
        }
        progress("Reading notes", number.max(patients.len() * bytes / MOST_BYTES), patients.len());
        let mut notes = corpus.notes(patient, BYTES_PER_PATIENT)?;
        for Note { note_type, text, .. } in &mut notes {
            text.truncate(text.floor_char_boundary(BYTES_PER_PATIENT));
            text.shrink_to_fit();
            bytes += note_type.len() + text.len();
        }
        records.push((corpus.patient(patient)?, notes));
    }
    Ok(records)
}
