//! Opening the audit log, with its key and its seal: two files beside SQLite's, or a row in PostgreSQL.

use ring::hmac;

use super::seal::{self, Seal};
use super::{AuditLog, Checkpoint};
use crate::database::AUDIT;
use crate::private_files::{copy_file, write_private_file};
use crate::snapshot::Snapshot;
use crate::sql::{Connection, Lock, Row, params};
use crate::{Error, Key, Location, Result, Workspace};

pub(crate) const KEY_FILE: &str = "audit.key";
pub(crate) const SEAL_FILE: &str = "audit.seal";

impl Workspace {
    /// For recording. Starts one if there is none, but never in the place of one that has lost its key or its seal.
    pub fn audit_log(&self) -> Result<AuditLog> {
        if self.location().is_shared() {
            return self.shared_audit_log();
        }
        let (seal, connection) = (Seal::File(self.folder().join(SEAL_FILE)), &self.connection);
        let mut locked = seal.lock(connection)?;
        let is_new = !self.has_audit_log();
        let key = signing(&if is_new {
            Key::read_or_create(&self.folder().join(KEY_FILE))
        } else {
            self.audit_key()
        }?);
        match locked.read(&key)? {
            None if is_new => locked.write(&key, &Checkpoint::default())?,
            None => return Err(seal.broken()),
            Some(sealed) if is_new && sealed.number > 0 => return Err(self.audit_log_is("is missing")),
            Some(_) => {}
        }
        Ok(AuditLog { connection: AUDIT.open(self.location())?, key, seal: seal.clone() })
    }

    /// For reading, whatever has become of its seal.
    pub fn existing_audit_log(&self) -> Result<AuditLog> {
        if self.location().is_shared() {
            return self.shared_audit_log();
        } else if !self.has_audit_log() {
            return Err(self.audit_log_is("is missing"));
        }
        let (key, seal) = (signing(&self.audit_key()?), Seal::File(self.folder().join(SEAL_FILE)));
        Ok(AuditLog { connection: AUDIT.open(self.location())?, key, seal })
    }

    pub fn has_audit_log(&self) -> bool {
        self.location().is_shared() || AUDIT.exists(self.location())
    }

    /// Checks that the log has its first event and its last, which is quick however long it is.
    pub(crate) fn check_audit_ends(&self) -> Result<()> {
        let log = self.audit_log()?;
        let sealed = log.sealed()?.ok_or_else(|| log.seal.broken())?.number;
        let query = "SELECT EXISTS (SELECT 1 FROM events WHERE number = 1), (SELECT max(number) FROM events)";
        let (has_first, last): (bool, Option<i64>) = log
            .connection
            .one(query, &[], Row::tuple)
            .map_err(|error| error.in_database(&AUDIT.path(self.location())))?;
        if sealed > 0 && !(has_first && last >= Some(sealed)) {
            return Err(self.audit_log_is("has been emptied, or has lost events"));
        }
        Ok(())
    }

    /// The seal goes first, since it may lag behind the log but never lead it.
    pub(crate) fn copy_audit_log(&self, to: &Location) -> Result<()> {
        let log = self.audit_log()?;
        let seal = log.seal.lock(&log.connection)?;
        for name in [KEY_FILE, SEAL_FILE] {
            copy_file(&self.folder().join(name), &to.folder.join(name))?;
        }
        drop(seal);
        Snapshot::take(AUDIT, self.location())?.copy_to(to)
    }

    /// Writes the key and the seal that `connection` sees in PostgreSQL as the files of the workspace at `to`.
    pub(crate) fn write_chain_files(&self, connection: &Connection, to: &Location) -> Result<()> {
        let (key, seal) = read_chain(connection, self.location())?.ok_or_else(|| Seal::Row.broken())?;
        write_private_file(&to.folder.join(KEY_FILE), (hex::encode(key.0) + "\n").as_bytes())?;
        write_private_file(&to.folder.join(SEAL_FILE), seal.as_bytes())
    }

    pub(crate) fn audit_key(&self) -> Result<Key> {
        let path = self.folder().join(KEY_FILE);
        Key::read(&path).map_err(|error| match error {
            Error::File { .. } if path.exists() => error,
            _ => Error::damaged(&path, "is missing or damaged"),
        })
    }

    fn shared_audit_log(&self) -> Result<AuditLog> {
        let connection = AUDIT.open(self.location())?;
        let transaction = connection.writing(Lock::Whole)?;
        let key = match read_chain(&transaction, self.location())? {
            Some((key, _)) => key,
            None if transaction.exists("SELECT 1 FROM events", &[])? => return Err(Seal::Row.broken()),
            None => {
                let key = Key::random()?;
                start_chain(
                    &transaction,
                    self.location(),
                    &key,
                    &seal::line(&signing(&key), &Checkpoint::default()),
                )?;
                key
            }
        };
        transaction.commit()?;
        Ok(AuditLog { connection, key: signing(&key), seal: Seal::Row })
    }

    fn audit_log_is(&self, fault: &'static str) -> Error {
        if self.location().is_shared() {
            return Error::Altered(format!("it {fault}"));
        }
        Error::damaged(&AUDIT.path(self.location()), fault)
    }
}

/// Under a workspace's key, whoever has only the database cannot forge the chain.
pub(crate) fn start_chain(connection: &Connection, location: &Location, key: &Key, seal: &str) -> Result<()> {
    let stored = location.key.as_ref().map_or(key.0, |mask| masked(key.0, mask));
    connection.script("DELETE FROM chain")?;
    connection
        .execute("INSERT INTO chain VALUES (?, ?, ?)", params![stored, location.key.is_some(), seal])
        .map(drop)
}

fn read_chain(connection: &Connection, location: &Location) -> Result<Option<(Key, String)>> {
    let row = connection.optional(
        "SELECT key, is_masked, seal FROM chain",
        &[],
        Row::tuple::<(_, bool, String)>,
    )?;
    let Some((stored, is_masked, seal)) = row else { return Ok(None) };
    if !is_masked {
        return Ok(Some((Key(stored), seal)));
    }
    // Events under a wrong key would break the chain.
    let key = location.key.as_ref().map(|mask| Key(masked(stored, mask)));
    let key = key.filter(|key| seal::checkpoint_in(&signing(key), seal.as_bytes()).is_some());
    let wrong =
        "its audit log needs the --key-file that it was begun with, or else its seal has been altered";
    Ok(Some((key.ok_or(Error::Unusable(wrong.to_owned()))?, seal)))
}

/// It is its own inverse.
fn masked(key: [u8; 32], mask: &Key) -> [u8; 32] {
    let pad = hmac::sign(&signing(mask), b"the audit log's key");
    std::array::from_fn(|place| key[place] ^ pad.as_ref()[place])
}

fn signing(key: &Key) -> hmac::Key {
    hmac::Key::new(hmac::HMAC_SHA256, &key.0)
}
