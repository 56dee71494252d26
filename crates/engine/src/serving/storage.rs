//! A site's connections to its databases. No service opens one of its own.

use std::sync::MutexGuard;

use notewright_store::{Access, Location, Notebook, Result, Workspace};

use super::news::Heard;
use super::threads::Locked;

/// Whoever needs several at once takes them in this order, and the audit log last.
pub struct Storage {
    filing: Locked<Workspace>,
    notebook: Locked<Notebook>,
    access: Locked<Access>,
    for_requests: Locked<Workspace>,
    for_chores: Locked<Workspace>,
    heard: Locked<Heard>,
    pub location: Location,
}

/// Who reads the records. A chore that reads many charts holds up no request.
#[derive(Clone, Copy)]
pub enum Lane {
    Request,
    Chore,
}

impl Storage {
    pub fn new(workspace: Workspace) -> Result<Self> {
        let another = || Workspace::open(workspace.location()).map(Locked::new);
        Ok(Self {
            filing: another()?,
            notebook: Locked::new(workspace.notebook()?),
            access: Locked::new(workspace.access()?),
            for_chores: another()?,
            heard: Locked::new(Heard::new(workspace.changes()?)),
            location: workspace.location().clone(),
            for_requests: Locked::new(workspace),
        })
    }

    /// For writing to the records. Waiting here for an import holds up no reading.
    pub fn filing(&self) -> MutexGuard<'_, Workspace> {
        self.filing.lock()
    }

    pub fn notebook(&self) -> MutexGuard<'_, Notebook> {
        self.notebook.lock()
    }

    pub fn access(&self) -> MutexGuard<'_, Access> {
        self.access.lock()
    }

    pub fn records(&self, lane: Lane) -> MutexGuard<'_, Workspace> {
        match lane {
            Lane::Request => self.for_requests.lock(),
            Lane::Chore => self.for_chores.lock(),
        }
    }

    /// Up to now. It never waits for PostgreSQL.
    pub fn heard(&self) -> Result<MutexGuard<'_, Heard>> {
        let mut heard = self.heard.lock();
        heard.catch_up().map(|()| heard)
    }
}
