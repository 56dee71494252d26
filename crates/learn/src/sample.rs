//! Some of a site's patients, and a sample of their notes.

use notewright_chart::{Chart, Note, Patient};

use crate::{Corpus, Split};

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

impl<'a, S: Corpus> Cohort<'a, S> {
    /// The patients whom `seed` puts in one of `splits`.
    pub fn of(site: &'a S, seed: u64, splits: &[Split]) -> Result<Self, S::Error> {
        let mut patients = Vec::new();
        for patient in 0..site.patients() {
            patients.extend(splits.contains(&Split::of(&site.patient(patient)?.id, seed)).then_some(patient));
        }
        Ok(Self { site, patients })
    }

    /// What `keep` makes of the notes that `visit` finds.
    pub fn sample<T>(&self, most: usize, seed: u64, keep: impl Fn(Example) -> T) -> Result<Vec<T>, S::Error> {
        let mut sample = Vec::new();
        self.visit(most, seed, |example, _| {
            sample.push(keep(example));
            Ok(())
        })?;
        Ok(sample)
    }

    /// Shows `see` up to `most` random notes, spread over as many patients as possible, each with the number
    /// of patients done. A patient's notes come together.
    pub fn visit(
        &self,
        most: usize,
        seed: u64,
        mut see: impl FnMut(Example, usize) -> Result<(), S::Error>,
    ) -> Result<(), S::Error> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut patients = self.patients.clone();
        random.shuffle(&mut patients);
        let mut left = most;
        for (number, &patient) in patients.iter().enumerate() {
            let share = left.div_ceil(patients.len() - number);
            if share == 0 {
                break;
            }
            let mut notes = self.site.notes(patient, usize::MAX)?;
            random.shuffle(&mut notes);
            for note in notes.into_iter().take(share) {
                let chart = self.site.chart(patient, &note)?;
                see(Example { patient, note_type: note.note_type, text: note.text, chart }, number)?;
                left -= 1;
            }
        }
        Ok(())
    }
}

impl<C: Corpus> Corpus for Cohort<'_, C> {
    type Error = C::Error;

    fn patients(&self) -> usize {
        self.patients.len()
    }

    fn patient(&self, patient: usize) -> Result<Patient, C::Error> {
        self.site.patient(self.patients[patient])
    }

    fn notes(&self, patient: usize, byte_limit: usize) -> Result<Vec<Note>, C::Error> {
        self.site.notes(self.patients[patient], byte_limit)
    }

    fn chart(&self, patient: usize, note: &Note) -> Result<Chart, C::Error> {
        self.site.chart(self.patients[patient], note)
    }
}
