//! Making a backup, which is a workspace under the same key, with a manifest.

use std::path::Path;

use crate::database::{LEARNED, NOTEBOOK, RECORDS};
use crate::manifest::lasting_files;
use crate::new_folder::NewFolder;
use crate::snapshot::Snapshot;
use crate::workspace::MODELS;
use crate::{Counts, Error, Location, Manifest, Result, Workspace};

impl Workspace {
    /// Others may go on reading and writing. `folder` appears only once the copy is whole and checked.
    ///
    /// Sessions and API tokens are left out, so that restoring brings no revoked one back. So is a damaged
    /// lesson, which can be learned again: its damage is returned, after the counts of what the copy holds.
    pub fn back_up(&self, folder: &Path) -> Result<(Counts, Option<Error>)> {
        let new = NewFolder::begin(folder, self.folder())?;
        let to = Location { folder: new.partial.clone(), ..self.location().clone() };
        // Neither `learn` nor `forget` may fall between the files.
        let learning = self.lock_learning()?;
        // The notebook and the records must agree on which notes have joined a chart.
        let filing = self.lock_filing()?;
        let snapshots = [NOTEBOOK, RECORDS].map(|database| Snapshot::take(database, self.location()));
        drop(filing);
        snapshots.into_iter().try_for_each(|snapshot| snapshot?.copy_to(&to))?;
        let left_out = match Snapshot::take(LEARNED, self.location()).and_then(|it| it.copy_to(&to)) {
            Err(damage @ Error::Damaged { .. }) => LEARNED.remove(&to).map(|()| Some(damage))?,
            copied => copied.map(|()| None)?,
        };
        for name in lasting_files(self.folder(), MODELS.as_ref())? {
            new.copy(self.folder(), &name)?;
        }
        self.copy_audit_log(&to)?;
        drop(learning);
        let copy = Workspace::open(&to)?;
        copy.notebook()?.doubt_deliveries()?;
        let counts = copy.counts()?;
        drop(copy);
        Manifest::write(&to.folder)?;
        new.finish().map(|()| (counts, left_out))
    }
}
