//! Opening a workspace for a command. Only a command that fills one creates it, and then says so.

use notewright_store::{Action, Location, Workspace};

use super::error::Result;
use super::observer::{Notice, Observer};
use super::{audit, forgetting};

/// For a command that can do without.
pub fn open_if_present(location: &Location, observer: &dyn Observer) -> Result<Option<Workspace>> {
    match Workspace::open_existing(location) {
        Err(notewright_store::Error::NoWorkspace(_) | notewright_store::Error::EmptyDatabase(_)) => {
            observer.notice(Notice::NoWorkspace(location.to_string()));
            Ok(None)
        }
        opened => Ok(Some(opened?)),
    }
}

pub fn open_for_import(location: &Location, observer: &dyn Observer) -> Result<Workspace> {
    begin(open_or_create(location, observer)?, "import", observer)
}

/// Refuses a workspace that has lost its audit log, or could not keep a note.
pub fn open_to_serve(location: &Location, observer: &dyn Observer) -> Result<Workspace> {
    let (is_old, workspace) = (location.holds_workspace()?, open_or_create(location, observer)?);
    let lacked_log = is_old && !workspace.has_audit_log();
    workspace.check_for_serving()?;
    if lacked_log {
        observer.notice(Notice::NewAuditLog);
    }
    Ok(workspace)
}

/// For a command that reads many patients' records.
pub fn open_for(location: &Location, command: &str, observer: &dyn Observer) -> Result<Workspace> {
    begin(Workspace::open_existing(location)?, command, observer)
}

pub fn open_or_create(location: &Location, observer: &dyn Observer) -> Result<Workspace> {
    if !location.holds_workspace()? {
        observer.notice(Notice::NewWorkspace(location.to_string()));
    }
    Ok(Workspace::open(location)?)
}

fn begin(workspace: Workspace, command: &str, observer: &dyn Observer) -> Result<Workspace> {
    forgetting::resume(&workspace, observer)?;
    audit::record(&workspace, Action::RunCommand, None, command)?;
    Ok(workspace)
}
