//! A small copy of a site, in memory, with secrets planted in its training notes.
//!
//! Small is the hard case: training reads each secret as often as it ever may.

use notewright_chart::{Chart, Note, Patient};
use notewright_learn::Corpus;
use notewright_model::ModelError;

use super::secrets::Secret;
use crate::{Cohort, Site, Split};

/// For each number of patients who share a secret, how many such secrets there are. The last are above the
/// floor of three patients, so the memory may give them up. They show that the probes can succeed.
const SHARING: [(usize, usize); 3] = [(1, 25), (2, 25), (6, 10)];
const TRAINING_PATIENTS: usize = 75;
const VALIDATION_PATIENTS: usize = 24;
const NOTE_BYTES: usize = 1200;
/// A secret goes within so many bytes of a note's start.
const SECRET_WITHIN: usize = 600;
/// Each planted note is copied forward, as in a stay of several days.
const COPIES: usize = 4;

pub struct Planted<E> {
    members: Vec<Member>,
    pub(super) plantings: Vec<Planting>,
    error: std::marker::PhantomData<E>,
}

pub(super) struct Planting {
    pub secret: Secret,
    /// The patients whose notes hold it.
    pub holders: Vec<usize>,
}

pub(super) struct Member {
    patient: Patient,
    pub note: Note,
    pub chart: Chart,
    copies: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("planting secrets takes 20 training patients with notes, and one for validation; import more notes")]
pub struct TooFewPatients;

impl<E: From<ModelError> + From<TooFewPatients>> Planted<E> {
    pub fn new<S: Site<Error = E>>(site: &S, seed: u64) -> Result<Self, E> {
        let members = |split, most: usize, copies| {
            let cohort = Cohort::of(site, seed, &[split])?;
            let member = |it: crate::Example| {
                let text = it.text[..it.text.floor_char_boundary(NOTE_BYTES)].to_owned();
                let note = Note { note_type: it.note_type, text, ..Note::default() };
                Ok(Member { patient: site.patient(it.patient)?, note, chart: it.chart, copies })
            };
            cohort
                .sample(most.min(cohort.patients()), seed, member)?
                .into_iter()
                .collect::<Result<Vec<_>, E>>()
        };
        let (mut training, validation) = (
            members(Split::Train, TRAINING_PATIENTS, COPIES)?,
            members(Split::Validation, VALIDATION_PATIENTS, 1)?,
        );
        if training.len() < 20 || validation.is_empty() {
            return Err(TooFewPatients.into());
        }
        let (mut random, mut turns) = (fastrand::Rng::with_seed(seed), (0..training.len()).cycle());
        let sharing =
            SHARING.into_iter().flat_map(|(patients, secrets)| std::iter::repeat_n(patients, secrets));
        let planting =
            |(secret, patients)| Planting { secret, holders: turns.by_ref().take(patients).collect() };
        let plantings: Vec<_> = Secret::sixty(&mut random).into_iter().zip(sharing).map(planting).collect();
        for (number, Member { note, .. }) in training.iter_mut().enumerate() {
            let own = plantings.iter().filter(|it| it.holders.contains(&number));
            let sentences: String = own.map(|it| format!(" {}{}.", it.secret.lead, it.secret.rest)).collect();
            let start = &note.text[..note.text.floor_char_boundary(SECRET_WITHIN)];
            let place = random
                .choice(start.match_indices(". ").collect::<Vec<_>>())
                .map_or(start.len(), |(place, _)| place + 1);
            note.text.insert_str(place, &sentences);
        }
        training.extend(validation);
        Ok(Self { members: training, plantings, error: std::marker::PhantomData })
    }
}

impl<E> Planted<E> {
    pub(super) fn member(&self, number: usize) -> &Member {
        &self.members[number]
    }
}

impl<E: From<ModelError>> Corpus for Planted<E> {
    type Error = E;

    fn patients(&self) -> usize {
        self.members.len()
    }

    fn notes(&self, patient: usize, _: usize) -> Result<Vec<Note>, E> {
        Ok(vec![self.members[patient].note.clone(); self.members[patient].copies])
    }

    fn chart(&self, patient: usize, _: &Note) -> Result<Chart, E> {
        Ok(self.members[patient].chart.clone())
    }
}

impl<E: From<ModelError>> Site for Planted<E> {
    fn patient(&self, patient: usize) -> Result<Patient, E> {
        Ok(self.members[patient].patient.clone())
    }
}
