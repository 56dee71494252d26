//! How `import` opens the workspace.

use notewright_store::{Location, Workspace};

use crate::terminal::Terminal;

pub fn open_for(location: &Location, _command: &str) -> anyhow::Result<Workspace> {
    Ok(notewright_engine::operating::open_for_import(location, &Terminal)?)
}
