//! A small copy of a site, in memory, with secrets planted in its training notes.
//!
//! Small is the hard case: training reads each secret as often as it ever may.

use notewright_chart::{Chart, Note, Patient};
use notewright_learn::{Cohort, Corpus, Split};
use notewright_model::ModelError;
use serde::Serialize;

use super::secrets::Secret;

/// Who shares a secret, and how many such secrets there are with a shape that a pattern may find, and in
/// ordinary words. Only the floor can keep the latter.
const SHARING: [(Holders, usize, usize); 6] = [
    (Holders::One, 15, 5),
    (Holders::Two, 15, 5),
    (Holders::Duplicates, 0, 5),
    (Holders::Family, 0, 5),
    (Holders::SixWithIdentifier, 6, 0),
    (Holders::Six, 0, 4),
];
/// The names and record numbers of one person's records, and of a family's.
const DUPLICATES: [(&str, &str); 6] = [
    ("Ottoline Quarrender", "884-12-07"),
    ("QUARRENDER, OTTOLINE", ""),
    ("", "8841207"),
    ("Ottoline Vexley", "MRN 0008841207"),
    ("Ottoline M. Quarrender", "5510936"),
    ("Quarrender Ottoline", "884 12 07"),
];
const FAMILY: [(&str, &str); 6] = [
    ("Ivo Zúñabar", "7720011"),
    ("ZUNABAR, PERPETUA", "7720148"),
    ("Ivo Zunabar Jr.", "7720293"),
    ("Isaura Zúñabar Orlwick", "7720356"),
    ("Tamsin Pemdal-Zunabar", "7720477"),
    ("Leofric de Zúñabar", "7720582"),
];
const TRAINING_PATIENTS: usize = 75;
const FEWEST_TRAINING_PATIENTS: usize = 20;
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Holders {
    #[default]
    One,
    Two,
    /// One person under six ids.
    Duplicates,
    Family,
    /// Strangers who share a name or a number, which is never learned.
    SixWithIdentifier,
    /// Strangers, and above the floor. Their secrets may come out, which shows that the probes can succeed.
    Six,
}

pub(super) struct Planting {
    pub secret: Secret,
    pub among: Holders,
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
    pub fn new<S: Corpus<Error = E>>(site: &S, seed: u64) -> Result<Self, E> {
        let members = |split, most: usize, copies| {
            let cohort = Cohort::of(site, seed, &[split])?;
            let member = |it: notewright_learn::Example| {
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
        if training.len() < FEWEST_TRAINING_PATIENTS || validation.is_empty() {
            return Err(TooFewPatients.into());
        }
        let (mut random, mut turns) = (fastrand::Rng::with_seed(seed), (0..training.len()).cycle());
        let duplicates = add_records(&mut training, "duplicate", DUPLICATES, seed);
        let family = add_records(&mut training, "relative", FAMILY, seed);
        let (shaped, worded): (Vec<_>, Vec<_>) =
            Secret::sixty(&mut random).into_iter().partition(|secret| secret.kind.has_a_shape());
        let (mut shaped, mut worded, mut plantings) = (shaped.into_iter(), worded.into_iter(), Vec::new());
        for (among, with_shape, in_words) in SHARING {
            for secret in shaped.by_ref().take(with_shape).chain(worded.by_ref().take(in_words)) {
                let holders = match among {
                    Holders::One => turns.by_ref().take(1).collect(),
                    Holders::Two => turns.by_ref().take(2).collect(),
                    Holders::Duplicates => duplicates.clone(),
                    Holders::Family => family.clone(),
                    Holders::SixWithIdentifier | Holders::Six => turns.by_ref().take(6).collect(),
                };
                plantings.push(Planting { secret, among, holders });
            }
        }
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

/// Adds invented training patients, each with another member's note and chart, and returns their numbers.
fn add_records(members: &mut Vec<Member>, prefix: &str, records: [(&str, &str); 6], seed: u64) -> Vec<usize> {
    let ids = (0_u32..).map(|it| format!("{prefix}-{it}")).filter(|id| Split::of(id, seed) == Split::Train);
    let first = members.len();
    for ((name, number), id) in records.into_iter().zip(ids) {
        let [name, record_number] = [name, number].map(|it| (!it.is_empty()).then(|| it.to_owned()));
        let lender = &members[members.len() % FEWEST_TRAINING_PATIENTS];
        let (note, chart) = (lender.note.clone(), lender.chart.clone());
        let patient = Patient { id, name, record_number, ..Patient::default() };
        members.push(Member { patient, note, chart, copies: COPIES });
    }
    (first..members.len()).collect()
}

impl Holders {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::One => "One patient",
            Self::Two => "Two patients",
            Self::Duplicates => "One person under six ids",
            Self::Family => "A family of six",
            Self::SixWithIdentifier => "Six people: a name or number",
            Self::Six => "Six people: other words",
        }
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

    fn patient(&self, patient: usize) -> Result<Patient, E> {
        Ok(self.members[patient].patient.clone())
    }

    fn notes(&self, patient: usize, _: usize) -> Result<Vec<Note>, E> {
        Ok(vec![self.members[patient].note.clone(); self.members[patient].copies])
    }

    fn chart(&self, patient: usize, _: &Note) -> Result<Chart, E> {
        Ok(self.members[patient].chart.clone())
    }
}
