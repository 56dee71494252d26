//! The audit log: a chain of events in which each one's link depends on a key and on all before it.

mod event;
mod keeping;
mod seal;

use std::collections::HashMap;

use jiff::Timestamp;
use ring::hmac;

use crate::sql::{Connection, Lock, Row, params};
use crate::{Error, Result, Subject, User};
pub use event::{Action, Event};
pub(crate) use keeping::{KEY_FILE, SEAL_FILE, start_chain};
pub use seal::Checkpoint;
use seal::Seal;

const EVENTS: &str = "SELECT * FROM events LEFT JOIN patients USING (pseudonym)";

pub struct AuditLog {
    connection: Connection,
    key: hmac::Key,
    seal: Seal,
}

#[derive(Default)]
pub struct EventFilter {
    /// Any of these ids, forgotten or not. Empty for everyone.
    pub patients: Vec<String>,
    /// An id or a name.
    pub user: Option<String>,
    pub from: Option<Timestamp>,
    /// Exclusive.
    pub until: Option<Timestamp>,
}

pub struct Verified {
    pub last: Checkpoint,
    /// Of the first event.
    pub since: Option<Timestamp>,
}

impl AuditLog {
    /// Returns once the event is on the disk. `Action::Forget` also erases its patient's id from the log.
    pub fn record(&mut self, event: Event) -> Result<()> {
        let mut seal = self.seal.lock(&self.connection)?;
        let transaction = self.connection.writing(Lock::Whole)?;
        let (sealed, stored) = (seal.read(&self.key)?, self.last()?);
        // After tampering the numbers go on past a gap, so that new events never cover it up.
        let last = match sealed {
            Some(sealed) if sealed.number >= stored.number => sealed,
            Some(_) => stored,
            None => Checkpoint { number: stored.number.saturating_add(1), link: Vec::new() },
        };
        let event = Event { number: last.number.saturating_add(1), ..event };
        let pseudonym = event.pseudonym(&self.key, &event.patient);
        let link = event.link(&self.key, &last.link, &pseudonym);
        let Event { number, time, user, action, patient, ehr, object } = event;
        let values =
            params![number, time.as_millisecond(), user.id, user.name, action, pseudonym, ehr, object, link];
        let is_forgotten = action == Action::Forget.name();
        transaction.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)?;
        if is_forgotten {
            transaction.execute("DELETE FROM patients WHERE pseudonym = ?", params![pseudonym])?;
        } else if !patient.is_empty() {
            transaction.execute(
                "INSERT INTO patients VALUES (?, ?) ON CONFLICT DO NOTHING",
                params![pseudonym, patient],
            )?;
        }
        seal.commit(transaction, &self.key, &Checkpoint { number, link })?;
        if is_forgotten { self.connection.scrub() } else { Ok(()) }
    }

    pub fn has_forgotten(&self, subject: &Subject) -> Result<bool> {
        let nobody = User { id: String::new(), name: String::new() };
        let event = Event::new(&nobody, Action::Forget, Some(subject), "");
        let query = "SELECT 1 FROM events WHERE action = ? AND pseudonym = ?";
        self.connection.exists(query, params![event.action, event.pseudonym(&self.key, &event.patient)])
    }

    pub fn last(&self) -> Result<Checkpoint> {
        let query = "SELECT number, link FROM events ORDER BY number DESC LIMIT 1";
        let last = self.connection.optional(query, &[], Row::tuple)?;
        Ok(last.map(|(number, link)| Checkpoint { number, link }).unwrap_or_default())
    }

    /// Checks the whole chain, and that it still passes through its seal and each of `checkpoints`.
    pub fn verify(&self, checkpoints: &[Checkpoint]) -> Result<Verified> {
        let sealed = self.sealed()?.ok_or_else(|| self.seal.broken())?;
        let checkpoints = || checkpoints.iter().chain([&sealed]);
        let mut verified = Verified { last: Checkpoint::default(), since: None };
        let mut nameless = HashMap::new();
        self.connection.each(&format!("{EVENTS} ORDER BY number"), &[], |row| {
            let (event, number) = (Event::of_row(row)?, verified.last.number + 1);
            if event.number != number {
                return altered(format!("event {number} is missing, or the seal was broken there"));
            }
            let pseudonym: String = row.get("pseudonym")?;
            verified.last =
                Checkpoint { number, link: event.link(&self.key, &verified.last.link, &pseudonym) };
            verified.since.get_or_insert(event.time);
            if row.get::<Vec<u8>>("link")? != verified.last.link {
                return altered(format!("event {number} is not as it was recorded"));
            }
            if event.action == Action::Forget.name() {
                nameless.remove(&pseudonym);
            } else if event.pseudonym(&self.key, &event.patient) != pseudonym {
                nameless.entry(pseudonym).or_insert(number);
            }
            if checkpoints().any(|it| it.number == number && *it != verified.last) {
                return altered(format!("the events up to {number} are not those of the checkpoint"));
            }
            Ok(true)
        })?;
        if let Some(number) = nameless.values().min() {
            return altered(format!("the patient of event {number} is not as recorded"));
        }
        match checkpoints().map(|it| it.number).max().filter(|most| *most > verified.last.number) {
            Some(most) => altered(format!("events {} to {most} are missing", verified.last.number + 1)),
            None => Ok(verified),
        }
    }

    /// Shows `see` the events that pass the filter, oldest first.
    pub fn visit<E: From<Error>>(
        &self,
        filter: &EventFilter,
        mut see: impl FnMut(Event) -> Result<(), E>,
    ) -> Result<(), E> {
        let query = format!(
            r#"{EVENTS} WHERE time >= ?1 AND time < ?2
               AND (CAST(?3 AS TEXT) IS NULL OR "user" = ?3 OR lower(user_name) = lower(?3)) ORDER BY number"#
        );
        let [from, until] = [filter.from.unwrap_or(Timestamp::MIN), filter.until.unwrap_or(Timestamp::MAX)];
        self.connection.each(
            &query,
            params![from.as_millisecond(), until.as_millisecond(), filter.user],
            |row| {
                let (event, pseudonym) = (Event::of_row(row)?, row.get::<String>("pseudonym")?);
                let is_about = |patient: &String| event.pseudonym(&self.key, patient) == pseudonym;
                if filter.patients.is_empty() || filter.patients.iter().any(is_about) {
                    see(event)?;
                }
                Ok(true)
            },
        )
    }

    fn sealed(&self) -> Result<Option<Checkpoint>> {
        self.seal.lock(&self.connection)?.read(&self.key)
    }
}

fn altered<T>(how: String) -> Result<T> {
    Err(Error::Altered(how))
}
