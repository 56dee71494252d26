//! Finding the files of a workspace that are damaged.

use crate::audit::SEAL_FILE;
use crate::database::{ACCESS, AUDIT, DATABASES, NOTEBOOK};
use crate::{Error, Location, Result, Workspace};

impl Location {
    /// Reads every page of every SQLite database. Fails if the records cannot even be opened.
    pub fn damage(&self) -> Result<Vec<Error>> {
        let workspace = Workspace::open_existing(self)?;
        if self.is_shared() {
            return Ok(workspace.check_audit_ends().err().into_iter().collect());
        }
        let mut found = Vec::new();
        for database in DATABASES {
            let mut verdict = if database.exists(self) { database.check(self) } else { Ok(()) };
            if database.file == AUDIT.file && (database.exists(self) || self.folder.join(SEAL_FILE).exists())
            {
                verdict = verdict.and_then(|()| workspace.check_audit_ends());
            }
            found.extend(verdict.err());
        }
        Ok(found)
    }
}

impl Workspace {
    /// Checks what a server writes to. The records are too large to be read at every start.
    pub fn check_for_serving(&self) -> Result<()> {
        self.check_audit_ends()?;
        [NOTEBOOK, ACCESS]
            .iter()
            .filter(|_| !self.location().is_shared())
            .try_for_each(|database| database.check(self.location()))
    }
}
