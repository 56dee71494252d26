//! Some of a site's patients, and a sample of their notes.

use notewright_chart::{Chart, Note};
use notewright_learn::Corpus;

/// A sample is drawn from this much of each patient's latest text.
const BYTES_PER_PATIENT: usize = 1 << 20;

pub struct Cohort<'a, C> {
    site: &'a C,
    patients: Vec<usize>,
}

/// A note, with the chart that its author saw.
pub struct Example {
    pub patient: usize,
    pub note_type: String,
    pub text: String,
    pub chart: Chart,
}

impl<'a, C: Corpus> Cohort<'a, C> {
    pub fn new(site: &'a C, is_member: impl Fn(usize) -> bool) -> Self {
        Self { site, patients: (0..site.patients()).filter(|&patient| is_member(patient)).collect() }
    }

    /// What `keep` makes of up to `most` random notes, spread over as many patients as possible.
    /// A patient's notes stand together.
    pub fn sample<T>(&self, most: usize, seed: u64, keep: impl Fn(Example) -> T) -> Result<Vec<T>, C::Error> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut patients = self.patients.clone();
        random.shuffle(&mut patients);
        let mut sample = Vec::new();
        for (number, &patient) in patients.iter().enumerate() {
            let share = (most - sample.len()).div_ceil(patients.len() - number);
            if share == 0 {
                break;
            }
            let mut notes = self.site.notes(patient, BYTES_PER_PATIENT)?;
            random.shuffle(&mut notes);
            for note in notes.into_iter().take(share) {
                let chart = self.site.chart(patient, &note)?;
                let text = note.text.replace("\r\n", "\n");
                sample.push(keep(Example { patient, note_type: note.note_type, text, chart }));
            }
        }
        Ok(sample)
    }
}

impl<C: Corpus> Corpus for Cohort<'_, C> {
    type Error = C::Error;

    fn patients(&self) -> usize {
        self.patients.len()
    }

    fn notes(&self, patient: usize, byte_limit: usize) -> Result<Vec<Note>, C::Error> {
        self.site.notes(self.patients[patient], byte_limit)
    }

    fn chart(&self, patient: usize, note: &Note) -> Result<Chart, C::Error> {
        self.site.chart(self.patients[patient], note)
    }
}
