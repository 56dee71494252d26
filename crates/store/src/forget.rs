use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::tallies::Tallies;
use crate::{Error, PatientKey, Result, Workspace};

impl Workspace {
    /// Erases a patient, and the imports' reports, whose file names may point to the patient.
    pub fn forget(&mut self, patient: PatientKey) -> Result<()> {
        let subjects = self.subjects_of(patient)?;
        self.notebook()?.forget(&subjects)?;
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        crate::forgotten::remember(&transaction, patient)?;
        let mut tallies = Tallies::default();
        {
            let mut statement = transaction.prepare("SELECT kind, name FROM entries WHERE patient = ?")?;
            let mut rows = statement.query([patient.0])?;
            while let Some(row) = rows.next()? {
                let (kind, name): (i64, String) = (row.get(0)?, row.get(1)?);
                tallies.add(kind, &name, -1);
            }
        }
        tallies.save(&transaction)?;
        transaction.execute("DELETE FROM entries WHERE patient = ?", [patient.0])?;
        transaction.execute("DELETE FROM patients WHERE key = ?", [patient.0])?;
        transaction.execute("INSERT OR IGNORE INTO settings VALUES ('needs_scrubbing', '')", [])?;
        self.remove_reports()?;
        transaction.commit()?;
        // Again, for a save that came in between.
        self.notebook()?.forget(&subjects)?;
        self.scrub()
    }

    /// Whether a `forget` was interrupted after deleting its patient.
    pub fn needs_scrubbing(&self) -> Result<bool> {
        Ok(self.connection.prepare("SELECT 1 FROM settings WHERE name = 'needs_scrubbing'")?.exists([])?)
    }

    pub fn scrub(&self) -> Result<()> {
        scrub(&self.connection)?;
        self.connection.execute("DELETE FROM settings WHERE name = 'needs_scrubbing'", [])?;
        Ok(())
    }
}

/// Rewrites a database and empties its log. `secure_delete` zeroes deleted rows, but not the
/// copies that SQLite leaves behind when it moves rows between pages.
pub(crate) fn scrub(connection: &Connection) -> Result<()> {
    connection.execute_batch("VACUUM")?;
    let is_blocked = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    if is_blocked { Err(Error::Busy) } else { Ok(()) }
}
