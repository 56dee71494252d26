//! Decides whether an id that the workspace already has still means the same person.

use notewright_chart::Patient;
use rusqlite::{Connection, OptionalExtension, params};
use rustc_hash::FxHashMap;

use crate::columns::{PATIENT_COLUMNS, read_patient, sex_letter, to_seconds};
use crate::{Error, Outcome, Result};

/// Rows that one system wrote at one time: within it, one id is one person.
#[derive(Clone, Debug, Default)]
pub struct Export {
    /// Ids of different formats come from different systems, unless something shows otherwise.
    pub format: &'static str,
    /// The export has no list of patients, so a row with a new id brings a new patient.
    pub rows_bring_patients: bool,
    /// The user vouches that ids already in the workspace mean the same people.
    pub same_patients: bool,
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
    export: Export,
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

struct Stored {
    patient: Patient,
    key: i64,
    /// Its own key, or that of the record it was merged into.
    survivor: i64,
    format: String,
    cohort: i64,
    listed: bool,
}

impl Roster {
    pub fn new(export: Export) -> Roster {
        Roster { export, ..Roster::default() }
    }

    pub fn put(&mut self, connection: &Connection, patient: &Patient) -> Result<Outcome> {
        let Some(stored) = find(connection, &patient.id)? else {
            self.insert(connection, patient, true)?;
            return Ok(Outcome::Added);
        };
        let repeated = self.members.contains_key(&patient.id);
        let same_format = stored.format == self.export.format;
        let standing = match compare(&stored.patient, patient) {
            Err(doubt) if !self.export.same_patients => {
                return Err(Error::Collision { id: patient.id.clone(), doubt });
            }
            Ok(Standing::Confirmed) => Standing::Confirmed,
            Ok(Standing::Likely) if same_format && !self.export.same_patients => Standing::Likely,
            // There is no record yet that this one could be mixed into.
            _ if stored.patient == *patient && !has_entries(connection, stored.survivor)? => {
                Standing::Confirmed
            }
            _ => self.standing_by_id(&stored, true),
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
            update(connection, stored.key, &merged, true)?;
        }
        Ok(match (merged == *old, repeated) {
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
        connection
            .prepare_cached("INSERT INTO patients (id, format, cohort, listed) VALUES (?, ?, ?, 0)")?
            .execute(params![patient.id, self.export.format, self.cohort.unwrap_or(0)])?;
        let key = connection.last_insert_rowid();
        if self.cohort.is_none() {
            connection.execute("UPDATE patients SET cohort = key WHERE key = ?", [key])?;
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
    let same_name = old.name.as_deref().zip(new.name.as_deref()).map(|(old, new)| names_agree(old, new));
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

/// "DOE, Jane" agrees with "Jane Q. Doe".
fn names_agree(a: &str, b: &str) -> bool {
    let words = |name: &str| -> Vec<String> {
        name.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let (a, b) = (words(a), words(b));
    a.iter().all(|word| b.contains(word)) || b.iter().all(|word| a.contains(word))
}

fn is_uuid(id: &str) -> bool {
    id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && id.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

fn find(connection: &Connection, id: &str) -> Result<Option<Stored>> {
    let query = format!(
        "SELECT {PATIENT_COLUMNS}, key, coalesce(merged_into, key), format, cohort, listed FROM patients WHERE id = ?"
    );
    let read = |row: &rusqlite::Row| {
        Ok(Stored {
            patient: read_patient(row)?,
            key: row.get(7)?,
            survivor: row.get(8)?,
            format: row.get(9)?,
            cohort: row.get(10)?,
            listed: row.get(11)?,
        })
    };
    Ok(connection.prepare_cached(&query)?.query_row([id], read).optional()?)
}

fn has_entries(connection: &Connection, key: i64) -> Result<bool> {
    Ok(connection.prepare_cached("SELECT 1 FROM entries WHERE patient = ? AND kind > 0")?.exists([key])?)
}

fn update(connection: &Connection, key: i64, patient: &Patient, listed: bool) -> Result<()> {
    let statement = "UPDATE patients SET name = ?, sex = ?, birth = ?, death = ?, record_number = ?,
                     pronouns = ?, listed = ? WHERE key = ?";
    connection.prepare_cached(statement)?.execute(params![
        patient.name,
        patient.sex.map(sex_letter),
        patient.birth.map(|birth| birth.to_string()),
        patient.death.map(to_seconds),
        patient.record_number,
        patient.pronouns,
        listed,
        key,
    ])?;
    Ok(())
}
