//! Making a backup, which is a workspace under the same key, with a manifest.

use std::path::Path;

use crate::database::{AUDIT, LEARNED, NOTEBOOK, RECORDS};
use crate::location::MODELS;
use crate::manifest::lasting_files;
use crate::new_folder::NewFolder;
use crate::snapshot::Snapshot;
use crate::sql::{Lock, Row};
use crate::transfer::copy_database;
use crate::{Counts, Error, Location, Manifest, Result, Workspace, models};

impl Workspace {
    /// Others may go on reading and writing. `folder` appears only once the copy is whole and checked.
    ///
    /// Sessions and API tokens are left out, so that restoring brings no revoked one back. So is a damaged
    /// lesson, which can be learned again: its damage is returned, after the counts of what the copy holds.
    pub fn back_up(&self, folder: &Path) -> Result<(Counts, Option<Error>)> {
        let new = NewFolder::begin(folder, self.folder())?;
        let to = Location { key: self.location().key.clone(), ..Location::from(&new.partial) };
        // Neither `learn` nor `forget` may fall between the files.
        let learning = self.lock_learning()?;
        let left_out = if self.location().is_shared() {
            self.copy_tables(&to).map(|()| None)
        } else {
            self.copy_files(&new, &to)
        }?;
        drop(learning);
        let copy = Workspace::open(&to)?;
        copy.notebook()?.doubt_deliveries()?;
        let counts = copy.counts()?;
        drop(copy);
        Manifest::write(&to.folder)?;
        new.finish().map(|()| (counts, left_out))
    }

    fn copy_files(&self, new: &NewFolder, to: &Location) -> Result<Option<Error>> {
        // The notebook and the records must agree on which notes have joined a chart.
        let filing = self.lock_filing()?;
        let snapshots = [NOTEBOOK, RECORDS].map(|database| Snapshot::take(database, self.location()));
        drop(filing);
        snapshots.into_iter().try_for_each(|snapshot| snapshot?.copy_to(to))?;
        let left_out = match Snapshot::take(LEARNED, self.location()).and_then(|it| it.copy_to(to)) {
            Err(damage @ Error::Damaged { .. }) => LEARNED.remove(to).map(|()| Some(damage))?,
            copied => copied.map(|()| None)?,
        };
        for name in lasting_files(self.folder(), MODELS.as_ref())? {
            new.copy(self.folder(), &name)?;
        }
        self.copy_audit_log(to).map(|()| left_out)
    }

    /// From PostgreSQL, into the same files.
    fn copy_tables(&self, to: &Location) -> Result<()> {
        self.audit_log()?;
        let _snapshot = self.connection.snapshot()?;
        for name in self.connection.all("SELECT name FROM models", &[], Row::first::<String>)? {
            models::download(&self.connection, &name, &to.models_folder().join(models::inner(&name)?))?;
        }
        for database in [RECORDS, NOTEBOOK, LEARNED, AUDIT] {
            let file = database.open(to)?;
            let transaction = file.writing(Lock::Whole)?;
            transaction.script("PRAGMA defer_foreign_keys = ON")?;
            copy_database(&database, &self.connection, &transaction)?;
            transaction.commit()?;
        }
        self.write_chain_files(&self.connection, to)
    }
}
