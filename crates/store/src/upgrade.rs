//! What the migration to schema 3 cannot do in SQL: tell the signed notes, and settle each export's timeline.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::columns::{from_seconds, to_seconds};
use crate::database::{NOTEBOOK, instant};
use crate::signed_notes::key_of_signed;
use crate::sql::{Connection, Lock, Row, params};
use crate::timeline::{self, Timeline};
use crate::workspace::{setting, unset};
use crate::{PatientKey, Result, Workspace};

/// Each signature used to put the end of a shifted record off by a second.
const SIGNATURES_DRIFT: SignedDuration = SignedDuration::from_hours(24);

/// A note's identifier, the chart's time at its signing, and the clock's.
type Signature = (String, DateTime, DateTime);

impl Workspace {
    pub(crate) fn finish_upgrade(&self) -> Result<()> {
        if !is_due(&self.connection, "needs_signatures")? {
            return Ok(());
        }
        // A damaged notebook must not lock the records away. Its part is done once it can be read.
        let signatures = self.signatures().ok();
        if signatures.is_none() && !is_due(&self.connection, "needs_timelines")? {
            return Ok(());
        }
        let transaction = self.connection.writing(Lock::Whole)?;
        if !is_due(&transaction, "needs_signatures")? {
            return Ok(());
        }
        let mut notes = Vec::new();
        for (identifier, signed, clock) in signatures.iter().flatten() {
            let insert = "INSERT INTO signed_notes SELECT id, patient FROM entries WHERE source_key = ?
                          ON CONFLICT DO NOTHING RETURNING entry, patient";
            for (entry, patient) in transaction.all(
                insert,
                params![key_of_signed(identifier).number],
                Row::tuple::<(i64, i64)>,
            )? {
                notes.push((entry, patient, *signed, *clock));
            }
        }
        self.settle_cohorts()?;
        for (entry, patient, signed, clock) in notes {
            let end = Timeline::of(&transaction, patient)?.shifted_end();
            if end.is_some_and(|end| end < signed && signed <= end.saturating_add(SIGNATURES_DRIFT)) {
                Timeline { shifted: Some(true), end: Some(to_seconds(signed)) }
                    .save(&transaction, patient)?;
            }
            let time = to_seconds(self.filing_time(PatientKey(patient), signed, clock)?);
            transaction
                .execute("UPDATE entries SET time = ?1, known = ?1 WHERE id = ?2", params![time, entry])?;
        }
        unset(&transaction, "needs_timelines")?;
        if signatures.is_some() {
            unset(&transaction, "needs_signatures")?;
        }
        transaction.commit()
    }

    fn signatures(&self) -> Result<Vec<Signature>> {
        let query =
            "SELECT identifier, signed, saved FROM deliveries JOIN drafts ON id = draft WHERE ehr IS NULL";
        let rows = NOTEBOOK.open(self.location())?.all(query, &[], Row::tuple)?;
        let read = |(identifier, signed, saved)| {
            Ok((identifier, from_seconds(signed), self.wall_clock(instant(saved))?))
        };
        rows.into_iter().map(read).collect()
    }

    /// A cohort is what is left of the export that brought its patients.
    fn settle_cohorts(&self) -> Result<()> {
        let query = "SELECT cohort, key FROM patients WHERE merged_into IS NULL ORDER BY 1, 2";
        let patients: Vec<(i64, i64)> = self.connection.all(query, &[], Row::tuple)?;
        let now = self.now()?;
        for cohort in patients.chunk_by(|one, next| one.0 == next.0) {
            let keys: Vec<i64> = cohort.iter().map(|(_, key)| *key).collect();
            timeline::settle(&self.connection, &keys, now)?;
        }
        timeline::set_last_import(&self.connection, now)
    }
}

fn is_due(connection: &Connection, step: &str) -> Result<bool> {
    Ok(setting(connection, step)?.is_some())
}
