//! Decides whether an id that the workspace already has still means the same person.

mod stored;

use notewright_chart::{Patient, PatientRow};
use rustc_hash::FxHashMap;

pub(crate) use self::stored::find;
use self::stored::{Stored, has_entries, update};
use crate::entries::is_older;
use crate::sql::{Connection, Row, params};
use crate::{Error, Outcome, Result, replaced};

/// Rows that one system wrote at one time: within it, one id is one person.
#[derive(Clone, Debug, Default)]
pub struct Export {
    /// Ids of different formats come from different systems, unless something shows otherwise.
    pub format: &'static str,
    /// The export has no list of patients, so a row with a new id brings a new patient.
    pub rows_bring_patients: bool,
    /// The user vouches that ids already in the workspace mean the same people.
    pub same_patients: bool,
    /// The user asks for the export's versions of rows, even those that an earlier import replaced.
    pub restores_replaced: bool,
}

/// How an export's patients related to those already stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Matches {
    /// New patients known only from the id on their rows.
    pub unlisted: u64,
    /// Stored patients who agreed in more than the id.
    pub confirmed: u64,
    /// Stored patients with nothing but the id to compare.
    pub by_id_alone: u64,
}

/// The patients that the current export has mentioned.
#[derive(Default)]
pub(crate) struct Roster {
    pub export: Export,
    members: FxHashMap<String, Member>,
    /// The key of the export's first new patient.
    cohort: Option<i64>,
    matches: Matches,
}

pub(crate) struct Member {
    pub key: i64,
    cohort: i64,
    standing: Standing,
    /// The export adds to the patient's record or alters it.
    changed: bool,
}

/// What a row shows about whether its patient is the stored one.
#[derive(Clone, Copy)]
pub(crate) enum Evidence {
    SharedRow,
    /// The row's id belongs to something else, from another time.
    ReusedRowId,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    New,
    Confirmed,
    /// Sex and birth agree, as they may by chance.
    Likely,
    /// One side lists the patient and the other only refers to the id, as the parts of one export do.
    Referred,
    /// Nothing speaks for or against. Only a row that both exports hold can settle it.
    Doubtful,
}

impl Roster {
    pub fn new(export: Export) -> Roster {
        Roster { export, ..Roster::default() }
    }

    pub fn put(&mut self, connection: &Connection, row: &PatientRow) -> Result<Outcome> {
        let (key, outcome) = match find(connection, &row.patient.id)? {
            Some(stored) => (stored.key, self.put_again(connection, &stored, row)?),
            None => (self.insert(connection, &row.patient, true)?, Outcome::Added),
        };
        if let Some(version) = row.version {
            let update =
                "UPDATE patients SET version = ?1 WHERE key = ?2 AND (version IS NULL OR version < ?1)";
            connection.execute(update, params![version, key])?;
        }
        row.other_names.iter().try_for_each(|name| replaced::add_former(connection, key, "alias", name))?;
        Ok(outcome)
    }

    fn put_again(&mut self, connection: &Connection, stored: &Stored, row: &PatientRow) -> Result<Outcome> {
        let (mut patient, is_outdated) = (row.patient.clone(), is_older(row.version, stored.version));
        let may_go_back =
            !is_outdated && (self.export.restores_replaced || is_older(stored.version, row.version));
        let mut corrected = patient.clone();
        // A detail that the patient once had is no sign of another person.
        replaced::keep_corrections(connection, stored.key, (&stored.patient, &mut corrected), false)?;
        if !may_go_back {
            replaced::keep_corrections(connection, stored.key, (&stored.patient, &mut patient), is_outdated)?;
        }
        let is_left_out = patient != row.patient;
        let repeated = self.members.contains_key(&patient.id);
        let same_format = stored.format == self.export.format;
        let standing = match compare(&stored.patient, &corrected) {
            Err(doubt) if !self.export.same_patients => {
                return Err(Error::Collision { id: patient.id.clone(), doubt });
            }
            Ok(Standing::Confirmed) => Standing::Confirmed,
            Ok(Standing::Likely) if same_format && !self.export.same_patients => Standing::Likely,
            // There is no record yet that this one could be mixed into.
            _ if stored.patient == corrected && !has_entries(connection, stored.survivor)? => {
                Standing::Confirmed
            }
            _ => self.standing_by_id(stored, true),
        };
        let old = &stored.patient;
        let merged = Patient {
            id: patient.id.clone(),
            name: patient.name.clone().or_else(|| old.name.clone()),
            sex: patient.sex.or(old.sex),
            pronouns: patient.pronouns.clone().or_else(|| old.pronouns.clone()),
            birth: patient.birth.or(old.birth),
            death: patient.death.or(old.death),
            record_number: patient.record_number.clone().or_else(|| old.record_number.clone()),
        };
        let member =
            Member { key: stored.survivor, cohort: stored.cohort, standing, changed: merged != *old };
        self.members.entry(patient.id.clone()).or_insert(member);
        if merged != *old || !stored.listed {
            replaced::add_former_details(connection, stored.key, old, &merged)?;
            update(connection, stored.key, &merged, true)?;
        }
        Ok(match (merged == *old, repeated) {
            _ if is_left_out && is_outdated => Outcome::Outdated,
            _ if is_left_out => Outcome::Replaced,
            (false, _) => Outcome::Updated,
            (true, false) => Outcome::Unchanged,
            (true, true) => Outcome::Repeated,
        })
    }

    /// The key of the patient that a row names.
    pub fn key_of(&mut self, connection: &Connection, id: &str) -> Result<Option<i64>> {
        if let Some(member) = self.members.get(id) {
            return Ok(Some(member.key));
        }
        match find(connection, id)? {
            Some(stored) => {
                let standing = self.standing_by_id(&stored, false);
                self.members.insert(
                    id.to_owned(),
                    Member { key: stored.survivor, cohort: stored.cohort, standing, changed: false },
                );
                Ok(Some(stored.survivor))
            }
            None if self.export.rows_bring_patients => {
                self.matches.unlisted += 1;
                self.insert(connection, &Patient { id: id.to_owned(), ..Patient::default() }, false).map(Some)
            }
            None => Ok(None),
        }
    }

    pub fn has(&self, id: &str) -> bool {
        self.members.contains_key(id)
    }

    /// Each id that the export has mentioned, and the key of its record.
    pub fn keys(&self) -> impl Iterator<Item = (&str, i64)> {
        self.members.iter().map(|(id, member)| (id.as_str(), member.key))
    }

    /// Takes back a patient whom this export has only just listed.
    pub fn take_back(&mut self, connection: &Connection, id: &str) -> Result<Option<Patient>> {
        let is_new = self.members.get(id).is_some_and(|member| member.standing == Standing::New);
        match find(connection, id)? {
            Some(stored)
                if is_new && stored.key == stored.survivor && !has_entries(connection, stored.key)? =>
            {
                connection.execute("DELETE FROM patients WHERE key = ?", params![stored.key])?;
                self.members.retain(|_, member| member.key != stored.key);
                Ok(Some(stored.patient))
            }
            _ => Ok(None),
        }
    }

    pub fn weigh(&mut self, id: &str, evidence: Option<Evidence>, changes_record: bool) {
        let Some(member) = self.members.get_mut(id) else { return };
        member.changed |= changes_record;
        member.standing = match (member.standing, evidence) {
            (Standing::New, _) => Standing::New,
            (_, Some(Evidence::SharedRow)) => Standing::Confirmed,
            (Standing::Likely | Standing::Referred, Some(Evidence::ReusedRowId)) => Standing::Doubtful,
            (standing, _) => standing,
        };
    }

    pub fn redirect(&mut self, from: i64, to: i64) {
        self.members.values_mut().filter(|member| member.key == from).for_each(|member| member.key = to);
    }

    /// The cohorts that this export continues: their rows' ids come from the same system as its own.
    pub fn cohorts(&self) -> Vec<i64> {
        let mut cohorts: Vec<i64> = self.members.values().map(|member| member.cohort).collect();
        cohorts.sort_unstable();
        cohorts.dedup();
        cohorts
    }

    /// Doubtful patients pass only if at least as many others show the export to be the same system's.
    pub fn finish(&self) -> Result<Matches> {
        let count =
            |standing| self.members.values().filter(|member| member.standing == standing).count() as u64;
        let confirmed = count(Standing::Confirmed) + count(Standing::Likely);
        let at_risk =
            self.members.iter().filter(|(_, member)| member.standing == Standing::Doubtful && member.changed);
        match at_risk.clone().map(|(id, _)| id).min() {
            Some(id) if at_risk.count() as u64 > confirmed => Err(Error::Collision {
                id: id.clone(),
                doubt: "no name, record number or shared row shows that both are one",
            }),
            _ => Ok(Matches {
                confirmed,
                by_id_alone: count(Standing::Referred) + count(Standing::Doubtful),
                ..self.matches
            }),
        }
    }

    fn standing_by_id(&self, stored: &Stored, listed: bool) -> Standing {
        if self.export.same_patients || is_uuid(&stored.patient.id) {
            Standing::Confirmed
        } else if stored.format == self.export.format && stored.listed != listed {
            Standing::Referred
        } else {
            Standing::Doubtful
        }
    }

    fn insert(&mut self, connection: &Connection, patient: &Patient, listed: bool) -> Result<i64> {
        let insert =
            "INSERT INTO patients (id, format, cohort, listed) VALUES (?, ?, ?, FALSE) RETURNING key";
        let key = connection.one(
            insert,
            params![patient.id, self.export.format, self.cohort.unwrap_or(0)],
            Row::first,
        )?;
        if self.cohort.is_none() {
            connection.execute("UPDATE patients SET cohort = key WHERE key = ?", params![key])?;
        }
        let cohort = *self.cohort.get_or_insert(key);
        update(connection, key, patient, listed)?;
        self.members
            .insert(patient.id.clone(), Member { key, cohort, standing: Standing::New, changed: true });
        Ok(key)
    }
}

/// How sure it is that the two are one person, or else what differs.
fn compare(old: &Patient, new: &Patient) -> Result<Standing, &'static str> {
    let same_sex = old.sex.zip(new.sex).map(|(old, new)| old == new);
    let same_birth = old.birth.zip(new.birth).map(|(old, new)| old.agrees_with(new));
    let same_name = new.name.as_deref().and_then(|name| old.is_called(name));
    let same_number = old.record_number.as_ref().zip(new.record_number.as_ref()).map(|(old, new)| old == new);
    let differences = [
        (same_birth, "the dates of birth differ"),
        (same_sex, "the sexes differ"),
        (same_name, "the names differ"),
        (same_number, "the record numbers differ"),
    ];
    let mut differences =
        differences.iter().filter(|(same, _)| *same == Some(false)).map(|(_, doubt)| *doubt);
    let same_birthday =
        same_birth == Some(true) && [old, new].iter().all(|it| it.birth.is_some_and(|it| it.day.is_some()));
    let unique = same_number == Some(true) || is_uuid(&new.id);
    match (differences.next(), differences.next()) {
        (None, _) if unique || same_name == Some(true) => Ok(Standing::Confirmed),
        (None, _) if same_birth == Some(true) => Ok(Standing::Likely),
        (None, _) => Ok(Standing::Doubtful),
        // One field was corrected.
        (Some(_), None) if unique || (same_name == Some(true) && same_birthday && same_number.is_none()) => {
            Ok(Standing::Confirmed)
        }
        (Some(doubt), _) => Err(doubt),
    }
}

pub(crate) fn is_uuid(id: &str) -> bool {
    id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && id.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}
