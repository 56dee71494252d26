//! Access for other systems.

use notewright_store::{Action, ApiToken, Location, Workspace};

use super::audit::{event, operator};
use super::error::{Error, Result};
use super::observer::Observer;
use super::opening::{open_if_present, open_or_create};

/// Returns the token, which is not stored.
pub fn create_token(
    location: &Location,
    name: &str,
    is_for_metrics: bool,
    observer: &dyn Observer,
) -> Result<String> {
    let workspace = open_or_create(location, observer)?;
    let mut log = workspace.audit_log()?;
    let token = workspace.access()?.create_api_token(name, is_for_metrics)?;
    log.record(event(&operator(), Action::CreateToken, None, name))?;
    Ok(token)
}

pub fn list_tokens(location: &Location, observer: &dyn Observer) -> Result<Vec<ApiToken>> {
    let Some(workspace) = open_if_present(location, observer)? else { return Ok(Vec::new()) };
    Ok(workspace.access()?.api_tokens()?)
}

/// The token ends even if the audit log is damaged.
pub fn revoke_token(location: &Location, name: &str) -> Result<()> {
    let workspace = Workspace::open_existing(location)?;
    if !workspace.access()?.revoke_api_token(name)? {
        return Err(Error::NoSuchToken);
    }
    super::audit::record(&workspace, Action::RevokeToken, None, name)
}
