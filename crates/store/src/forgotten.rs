//! Keyed hashes of the patients who were forgotten, so that an import leaves them out.

use notewright_chart::{Patient, letters_and_digits};
use ring::hmac;
use ring::rand::{SystemRandom, generate};

use crate::columns::{PATIENT_COLUMNS, read_patient};
use crate::identity::is_uuid;
use crate::sql::{Connection, Row, params};
use crate::workspace::{set_once, setting};
use crate::{Error, PatientKey, Result};

pub(crate) struct Forgotten<'c> {
    connection: &'c Connection,
    key: hmac::Key,
}

/// What is hashed: a kind of mark, an id or a record number, and what narrows it to one person.
type Mark = [String; 3];

/// Call it before the patient is deleted, in the same transaction.
pub(crate) fn remember(transaction: &Connection, patient: PatientKey) -> Result<()> {
    let fresh: [u8; 32] = generate(&SystemRandom::new()).map_err(|_| Error::NoRandomness)?.expose();
    set_once(transaction, "forgetting_key", &hex::encode(fresh))?;
    let Some(forgotten) = Forgotten::open(transaction)? else { return Ok(()) };
    let records = format!(
        "SELECT {PATIENT_COLUMNS} FROM patients WHERE ?1 IN (key, merged_into) UNION
         SELECT id, name, sex, birth, death, value, pronouns FROM patients JOIN former_details ON patient = key
         WHERE ?1 IN (key, merged_into) AND field = 'record_number'"
    );
    for record in transaction.all(&records, params![patient.0], read_patient)? {
        forgotten.add(patient.0, &record)?;
    }
    Ok(())
}

impl<'c> Forgotten<'c> {
    /// None where nobody has ever been forgotten.
    pub fn open(connection: &'c Connection) -> Result<Option<Forgotten<'c>>> {
        let key = setting(connection, "forgetting_key")?;
        Ok(key.map(|key| Forgotten { connection, key: hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes()) }))
    }

    /// The forgotten person whom an export means by this patient.
    pub fn find(&self, patient: &Patient) -> Result<Option<i64>> {
        let (prefix, id) = split(&patient.id);
        // An export without record numbers may have them as its ids.
        let as_number =
            patient.record_number.is_none().then(|| mark("number", &letters_and_digits(id), prefix));
        let query = "SELECT person FROM forgotten WHERE hash = ? ORDER BY person LIMIT 1";
        for mark in marks(patient).into_iter().chain(as_number) {
            if let Some(person) =
                self.connection.optional(query, params![self.hash(&mark).as_ref()], Row::first)?
            {
                return Ok(Some(person));
            }
        }
        Ok(None)
    }

    pub fn find_id(&self, id: &str) -> Result<Option<i64>> {
        self.find(&Patient { id: id.to_owned(), ..Patient::default() })
    }

    pub fn add(&self, person: i64, patient: &Patient) -> Result<()> {
        let insert = "INSERT INTO forgotten VALUES (?, ?) ON CONFLICT DO NOTHING";
        for mark in marks(patient) {
            self.connection.execute(insert, params![self.hash(&mark).as_ref(), person])?;
        }
        Ok(())
    }

    pub fn readmit(&self, person: i64) -> Result<()> {
        self.connection.execute("DELETE FROM forgotten WHERE person = ?", params![person])?;
        Ok(())
    }

    fn hash(&self, mark: &Mark) -> hmac::Tag {
        hmac::sign(&self.key, mark.join("\0").as_bytes())
    }
}

/// A prefix says that equal ids mean other people. So under another one, an id or a record number is the same
/// person's only if it is a UUID, or comes with the same birth or name.
fn marks(patient: &Patient) -> Vec<Mark> {
    let (prefix, id) = split(&patient.id);
    // A placeholder such as "unknown" or "000000" is many people's.
    let number = patient.record_number.as_deref().map(letters_and_digits);
    let number = number.filter(|number| number.contains(|it| matches!(it, '1'..='9')));
    let traits = [patient.birth.map(|it| it.to_string()), patient.name.as_deref().map(letters_and_digits)];
    let mut marks = vec![mark("id", id, prefix)];
    marks.extend(is_uuid(id).then(|| mark("anywhere", id, "")));
    if let Some(number) = &number {
        marks.push(mark("number", number, prefix));
        marks.extend(traits.iter().all(Option::is_none).then(|| mark("anywhere", number, "")));
    }
    for identifier in [letters_and_digits(id)].iter().chain(&number) {
        marks.extend(traits.iter().flatten().map(|it| mark("anywhere", identifier, it)));
    }
    marks
}

fn mark(kind: &str, identifier: &str, scope: &str) -> Mark {
    [kind, identifier, scope].map(str::to_owned)
}

fn split(id: &str) -> (&str, &str) {
    id.rsplit_once(':').unwrap_or(("", id))
}
