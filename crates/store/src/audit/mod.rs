//! The audit log: a chain of events in which each one's link depends on a key and on all before it.

mod event;
mod seal;

use std::collections::HashMap;
use std::path::PathBuf;

use jiff::Timestamp;
use ring::hmac;
use rusqlite::{Connection, OptionalExtension, params};

use crate::database::{AUDIT, scrub};
use crate::private_files::copy_file;
use crate::snapshot::Snapshot;
use crate::{Error, Key, Location, Result, Subject, User, Workspace};
pub use event::{Action, Event};
pub use seal::Checkpoint;
use seal::Seal;

pub(crate) const KEY_FILE: &str = "audit.key";
pub(crate) const SEAL_FILE: &str = "audit.seal";
const UNSEALED: &str = "is missing or damaged, or else audit.key is";
const EVENTS: &str = "SELECT * FROM events LEFT JOIN patients USING (pseudonym)";

pub struct AuditLog {
    connection: Connection,
    key: hmac::Key,
    seal: PathBuf,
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

impl Workspace {
    /// For recording. Starts one if there is none, but never in the place of one that has lost a file.
    pub fn audit_log(&self) -> Result<AuditLog> {
        let seal_path = self.folder().join(SEAL_FILE);
        let mut seal = Seal::lock(&seal_path)?;
        let is_new = !self.has_audit_log();
        let key = if is_new { Key::read_or_create(&self.folder().join(KEY_FILE)) } else { self.audit_key() }?;
        let key = hmac::Key::new(hmac::HMAC_SHA256, &key.0);
        match seal.read(&key)? {
            None if is_new => seal.write(&key, &Checkpoint::default())?,
            None => return Err(Error::damaged(&seal_path, UNSEALED)),
            Some(sealed) if is_new && sealed.number > 0 => return Err(self.audit_log_is("is missing")),
            Some(_) => {}
        }
        Ok(AuditLog { connection: AUDIT.open(self.location())?, key, seal: seal_path })
    }

    /// For reading, whatever has become of its seal.
    pub fn existing_audit_log(&self) -> Result<AuditLog> {
        if !self.has_audit_log() {
            return Err(self.audit_log_is("is missing"));
        }
        let key = hmac::Key::new(hmac::HMAC_SHA256, &self.audit_key()?.0);
        Ok(AuditLog { connection: AUDIT.open(self.location())?, key, seal: self.folder().join(SEAL_FILE) })
    }

    pub fn has_audit_log(&self) -> bool {
        AUDIT.exists(self.location())
    }

    /// Checks that the log has its first event and its last, which is quick however long it is.
    pub(crate) fn check_audit_ends(&self) -> Result<()> {
        let log = self.audit_log()?;
        let sealed = Seal::lock(&log.seal)?.read(&log.key)?.unwrap_or_default().number;
        let query = "SELECT EXISTS (SELECT 1 FROM events WHERE number = 1), (SELECT max(number) FROM events)";
        let (has_first, last): (bool, Option<i64>) =
            (log.connection.query_row(query, [], |row| row.try_into()))
                .map_err(|cause| Error::from(cause).in_database(&AUDIT.path(self.location())))?;
        if sealed > 0 && !(has_first && last >= Some(sealed)) {
            return Err(self.audit_log_is("has been emptied, or has lost events"));
        }
        Ok(())
    }

    fn audit_key(&self) -> Result<Key> {
        let path = self.folder().join(KEY_FILE);
        Key::read(&path).map_err(|error| match error {
            Error::File { .. } if path.exists() => error,
            _ => Error::damaged(&path, "is missing or damaged"),
        })
    }

    fn audit_log_is(&self, fault: &'static str) -> Error {
        Error::damaged(&AUDIT.path(self.location()), fault)
    }

    /// The seal goes first, since it may lag behind the log but never lead it.
    pub(crate) fn copy_audit_log(&self, to: &Location) -> Result<()> {
        self.audit_log()?;
        let seal = Seal::lock(&self.folder().join(SEAL_FILE))?;
        for name in [KEY_FILE, SEAL_FILE] {
            copy_file(&self.folder().join(name), &to.folder.join(name))?;
        }
        drop(seal);
        Snapshot::take(AUDIT, self.location())?.copy_to(to)
    }
}

impl AuditLog {
    /// Returns once the event is on the disk. `Action::Forget` also erases its patient's id from the log.
    pub fn record(&mut self, event: Event) -> Result<()> {
        let mut seal = Seal::lock(&self.seal)?;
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
        let (transaction, is_forgotten) = (self.connection.transaction()?, action == Action::Forget.name());
        transaction
            .prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(values)?;
        if is_forgotten {
            transaction.execute("DELETE FROM patients WHERE pseudonym = ?", [pseudonym])?;
        } else if !patient.is_empty() {
            transaction.execute("INSERT OR IGNORE INTO patients VALUES (?, ?)", [pseudonym, patient])?;
        }
        transaction.commit()?;
        seal.write(&self.key, &Checkpoint { number, link })?;
        if is_forgotten { scrub(&self.connection) } else { Ok(()) }
    }

    pub fn has_forgotten(&self, subject: &Subject) -> Result<bool> {
        let nobody = User { id: String::new(), name: String::new() };
        let event = Event::new(&nobody, Action::Forget, Some(subject), "");
        let mut statement =
            self.connection.prepare("SELECT 1 FROM events WHERE action = ? AND pseudonym = ?")?;
        Ok(statement.exists([&event.action, &event.pseudonym(&self.key, &event.patient)])?)
    }

    pub fn last(&self) -> Result<Checkpoint> {
        let mut statement =
            self.connection.prepare_cached("SELECT number, link FROM events ORDER BY number DESC")?;
        let last = statement.query_row([], |row| Ok(Checkpoint { number: row.get(0)?, link: row.get(1)? }));
        Ok(last.optional()?.unwrap_or_default())
    }

    /// Checks the whole chain, and that it still passes through its seal and each of `checkpoints`.
    pub fn verify(&self, checkpoints: &[Checkpoint]) -> Result<Verified> {
        let altered = |how: String| Err(Error::Altered(how));
        let Some(sealed) = Seal::lock(&self.seal)?.read(&self.key)? else {
            return Err(Error::damaged(&self.seal, UNSEALED));
        };
        let checkpoints = || checkpoints.iter().chain([&sealed]);
        let mut verified = Verified { last: Checkpoint::default(), since: None };
        let mut statement = self.connection.prepare(&format!("{EVENTS} ORDER BY number"))?;
        let mut nameless = HashMap::new();
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let (event, number) = (Event::of_row(row)?, verified.last.number + 1);
            if event.number != number {
                return altered(format!("event {number} is missing, or the seal was broken there"));
            }
            let pseudonym: String = row.get("pseudonym")?;
            verified.last =
                Checkpoint { number, link: event.link(&self.key, &verified.last.link, &pseudonym) };
            verified.since.get_or_insert(event.time);
            if row.get::<_, Vec<u8>>("link")? != verified.last.link {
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
        }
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
            "{EVENTS} WHERE time >= ?1 AND time < ?2
             AND (?3 IS NULL OR user = ?3 OR user_name = ?3 COLLATE NOCASE) ORDER BY number"
        );
        let mut statement = self.connection.prepare(&query).map_err(Error::from)?;
        let [from, until] = [filter.from.unwrap_or(Timestamp::MIN), filter.until.unwrap_or(Timestamp::MAX)];
        let parameters = (from.as_millisecond(), until.as_millisecond(), &filter.user);
        let read = |row: &rusqlite::Row| Ok((Event::of_row(row)?, row.get::<_, String>("pseudonym")?));
        for row in statement.query_map(parameters, read).map_err(Error::from)? {
            let (event, pseudonym) = row.map_err(Error::from)?;
            let is_about = |patient: &String| event.pseudonym(&self.key, patient) == pseudonym;
            if filter.patients.is_empty() || filter.patients.iter().any(is_about) {
                see(event)?;
            }
        }
        Ok(())
    }
}
