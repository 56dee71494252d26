//! Where things live when nobody names a folder.

use std::path::PathBuf;

use super::error::{Error, Result};

pub fn default_workspace() -> Result<PathBuf> {
    Ok(data_folder()?.join("workspace"))
}

/// The ward gets a workspace of its own inside the named one, so that it never meets real patients,
/// whether they were imported before or will be later.
pub fn demo_workspace(named: Option<PathBuf>) -> Result<PathBuf> {
    Ok(named.map_or_else(data_folder, Ok)?.join("demo"))
}

pub fn downloaded_model(name: &str) -> Result<PathBuf> {
    Ok(data_folder()?.join("models").join(name))
}

fn data_folder() -> Result<PathBuf> {
    Ok(dirs::data_local_dir().ok_or(Error::NoDataFolder)?.join("notewright"))
}
