//! Which stored row an export's row is, and which of the two versions stands.

use notewright_chart::{Kind, stable_hash};

use super::Writer;
use crate::columns::Columns;
use crate::entries::{Label, Old, RETRACTED, is_older};
use crate::identity::Evidence;
use crate::replaced::ReplacedRows;
use crate::sql;
use crate::tallies::Tallies;
use crate::{Outcome, Result, Row, RowKey};

impl Writer<'_> {
    /// Adds the row, or updates the one that an earlier export gave the same key.
    pub fn put(&mut self, row: &Row) -> Result<Outcome> {
        if self.is_forgotten(&row.patient)? {
            return Ok(Outcome::Forgotten);
        }
        let Some(patient) = self.roster.key_of(self.connection, &row.patient)? else {
            return Ok(Outcome::UnknownPatient);
        };
        let new = Columns::of(&row.entry);
        self.connection.check_index_entry(&[Tallies::listed_name(new.kind, new.name)])?;
        let digest = new.digest();
        let (key, old) =
            self.place_of(row.key, patient, new.time, |old| row.key.derived || old.digest != digest)?;
        let (mut outcome, evidence) = match &old {
            Some(old) if self.is_seen(old.id) => (Outcome::Repeated, None),
            Some(old) => self.compare(old, &new, digest, row.version)?,
            None if self.last_old_id > 0
                && new.kind == Kind::Note as i64
                && let Some(id) = self.entries.same_note(patient, &new, self.last_old_id)? =>
            {
                self.repeated_as.insert(id, key);
                (Outcome::Repeated, Some(Evidence::SharedRow))
            }
            None => (Outcome::Added, None),
        };
        let is_newer = old.as_ref().is_some_and(|old| is_older(old.version, row.version));
        let takes_a_place = outcome == Outcome::Updated || (outcome == Outcome::Added && key != row.key);
        if takes_a_place && self.last_old_id > 0 && self.stays_replaced(patient, row.key, digest, is_newer)? {
            outcome = Outcome::Replaced;
        }
        let changes = matches!(outcome, Outcome::Added | Outcome::Updated);
        if self.last_old_id > 0 {
            self.roster.weigh(&row.patient, evidence, changes);
        }
        if changes {
            if old.as_ref().is_some_and(|old| old.kind == RETRACTED) {
                self.note_refiled(key, new.time, self.entries.under(key)?);
            }
            let id = old.map(|old| self.replace(&old, row.key)).transpose()?;
            self.entries.insert(Label { id, patient, key, digest, version: row.version }, &new)?;
        }
        Ok(outcome)
    }

    /// Takes a row off the record, and says whether it was there. Without a patient, the key must be
    /// only one patient's.
    pub fn retract(&mut self, patient_id: Option<&str>, key: RowKey, version: Option<i64>) -> Result<bool> {
        Ok(self.withdraw(patient_id, key, version, "")? == Outcome::Updated)
    }

    /// As `retract`, for a row that an export holds. That it is pending or cancelled is a version of it like any
    /// other, which does not come back once it has been replaced. `Updated` says that the row was there.
    pub fn withdraw(
        &mut self,
        patient_id: Option<&str>,
        first: RowKey,
        version: Option<i64>,
        reason: &str,
    ) -> Result<Outcome> {
        let patient = match patient_id {
            Some(id) if self.is_forgotten(id)? => return Ok(Outcome::Forgotten),
            Some(id) => self.roster.key_of(self.connection, id)?,
            None => self.sole_owner(first)?,
        };
        let Some(patient) = patient else { return Ok(Outcome::UnknownPatient) };
        let (key, old) = self.place_of(first, patient, None, |_| first.derived)?;
        let state = (!reason.is_empty()).then(|| stable_hash(&[reason]));
        let mut label = Label { id: None, patient, key, digest: 0, version };
        let Some(old) = old else { return self.entries.insert_trace(label, state).map(|()| Outcome::Added) };
        self.seen.insert(old.id);
        self.roster.weigh(patient_id.unwrap_or_default(), Some(Evidence::SharedRow), false);
        if old.kind == RETRACTED || is_older(version, old.version) {
            return Ok(Outcome::Unchanged);
        }
        if let Some(state) = state
            && self.stays_replaced(patient, first, state, is_older(old.version, version))?
        {
            return Ok(Outcome::Replaced);
        }
        // A note that was entered again word for word lives on as that copy.
        if let Some(copy) = self.repeated_as.remove(&old.id) {
            return self.entries.set_key(old.id, copy).map(|()| Outcome::Unchanged);
        }
        // An allergy that is asserted again must come back, whatever the order of the exports.
        if old.kind == Kind::Allergy as i64 {
            label.id = Some(self.delete(old.id)?);
        } else {
            (label.id, label.digest) = (Some(self.replace(&old, first)?), old.digest);
        }
        self.entries.insert_trace(label, state).map(|()| Outcome::Updated)
    }

    /// Takes off the record the rows called `name` that earlier exports gave this key, which must be only one
    /// patient's, and counts them. Rows of the current export stay, and any export may bring the others back.
    pub fn supersede(&mut self, mut key: RowKey, name: &str, is_of_version_1: bool) -> Result<u64> {
        let mut count = 0;
        let last_id = if is_of_version_1 {
            self.connection.one("SELECT last_entry FROM version_1", &[], sql::Row::first)?
        } else {
            self.last_old_id
        };
        while self.last_old_id > 0
            && let Some(old) = self.entries.under(key)?.pop()
        {
            let is_stale = old.id <= last_id
                && old.kind != RETRACTED
                && !self.is_seen(old.id)
                && !self.repeated_as.contains_key(&old.id);
            if is_stale && self.entries.resembles(old.id, &Columns { name, ..Columns::default() })? {
                self.entries.delete(old.id)?;
                let label = Label { id: Some(old.id), patient: old.patient, key, digest: 0, version: None };
                self.entries.insert_trace(label, None)?;
                count += 1;
            }
            key = key.next();
        }
        Ok(count)
    }

    /// The key under which a row belongs, and what is stored there. If this export has used the key
    /// for what `is_another_row`, both rows are kept, this one under the next key.
    fn place_of(
        &mut self,
        first: RowKey,
        patient: i64,
        time: Option<i64>,
        is_another_row: impl Fn(&Old) -> bool,
    ) -> Result<(RowKey, Option<Old>)> {
        let mut key = first;
        loop {
            let is_new =
                self.unindexed.as_mut().filter(|keys| !keys.is_full()).map(|keys| keys.insert(key.number));
            match is_new {
                Some(true) => return Ok((key, None)),
                Some(false) if key.derived => {}
                _ => match self.stored(key, patient, time)? {
                    Some(old) if self.is_seen(old.id) && is_another_row(&old) => {}
                    old => return Ok((key, old)),
                },
            }
            let successor = self.successors.entry((patient, first)).or_insert(first);
            *successor = successor.next();
            key = *successor;
        }
    }

    fn stored(&mut self, key: RowKey, patient: i64, time: Option<i64>) -> Result<Option<Old>> {
        self.build_indexes()?;
        let mut olds = self.entries.under(key)?;
        if let Some(own) = olds.iter().position(|old| old.patient == patient) {
            return Ok(Some(olds.swap_remove(own)));
        }
        self.note_refiled(key, time, olds);
        Ok(None)
    }

    fn note_refiled(&mut self, key: RowKey, time: Option<i64>, others: Vec<Old>) {
        let same_rows = others.into_iter().filter(|old| time.is_some() && old.time == time);
        self.refiled.extend(same_rows.map(|old| (key, old)));
    }

    fn sole_owner(&mut self, key: RowKey) -> Result<Option<i64>> {
        if self.unindexed.as_ref().is_some_and(|keys| !keys.contains(key.number)) {
            return Ok(None);
        }
        self.build_indexes()?;
        let mut olds = self.entries.under(key)?;
        olds.retain(|old| old.kind != RETRACTED);
        Ok(olds.first().filter(|_| olds.len() == 1).map(|old| old.patient))
    }

    fn compare(
        &mut self,
        old: &Old,
        new: &Columns,
        digest: i64,
        version: Option<i64>,
    ) -> Result<(Outcome, Option<Evidence>)> {
        self.seen.insert(old.id);
        let (same, newer) = (old.digest == digest, is_older(old.version, version));
        let outcome = match (same, old.kind) {
            _ if is_older(version, old.version) => Outcome::Outdated,
            (true, RETRACTED) if !newer && !self.roster.export.restores_replaced => Outcome::Replaced,
            (false, _) | (true, RETRACTED) => Outcome::Updated,
            (true, _) => Outcome::Unchanged,
        };
        if outcome == Outcome::Unchanged && newer {
            self.entries.set_version(old.id, version)?;
        }
        let evidence = match (same || old.time == new.time, same || self.entries.resembles(old.id, new)?) {
            (true, true) => Some(Evidence::SharedRow),
            (false, false) if old.kind != RETRACTED => Some(Evidence::ReusedRowId),
            _ => None,
        };
        Ok((outcome, evidence))
    }

    fn is_seen(&self, id: i64) -> bool {
        id > self.last_old_id || self.seen.contains(id)
    }

    fn delete(&mut self, id: i64) -> Result<i64> {
        // The row that takes its place must count as this export's.
        self.seen.insert(id);
        self.entries.delete(id).map(|()| id)
    }

    /// A row that was filed under the wrong patient, and now is under another, leaves the first.
    pub(super) fn retract_refiled(&mut self) -> Result<()> {
        let cohorts = self.roster.cohorts();
        for (key, Old { id, patient, digest, version, .. }) in std::mem::take(&mut self.refiled) {
            if !self.is_seen(id)
                && self.entries.cohort_of(id)?.is_some_and(|cohort| cohorts.contains(&cohort))
            {
                self.delete(id)?;
                self.entries.insert_trace(Label { id: Some(id), patient, key, digest, version }, None)?;
            }
        }
        Ok(())
    }

    /// Whether an earlier import replaced this version, and neither the user nor the source wants it back.
    fn stays_replaced(&self, patient: i64, key: RowKey, state: i64, is_newer: bool) -> Result<bool> {
        if is_newer || self.roster.export.restores_replaced {
            ReplacedRows::remove(self.connection, patient, key, state).map(|()| false)
        } else {
            ReplacedRows::holds(self.connection, patient, key, state)
        }
    }

    /// Deletes the row, and gives its id for the next version.
    fn replace(&mut self, old: &Old, key: RowKey) -> Result<i64> {
        if self.replaced.is_full() {
            self.replaced.save(self.connection, &self.entries)?;
        }
        old.state.into_iter().for_each(|state| self.replaced.add(old.patient, key, state));
        self.delete(old.id)
    }
}
