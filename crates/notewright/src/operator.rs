//! Puts what is done at the command line into the audit log.

use notewright_store::{Action, Event, Location, Subject, User, Workspace};

/// For a command that reads or writes many patients' records.
pub fn open_for(location: &Location, command: &str) -> anyhow::Result<Workspace> {
    let workspace = Workspace::open(location)?;
    record(&workspace, Action::RunCommand, None, command)?;
    Ok(workspace)
}

pub fn record(
    workspace: &Workspace,
    action: Action,
    subject: Option<&Subject>,
    object: &str,
) -> anyhow::Result<()> {
    // Under sudo, the person matters more than the service's account.
    let name = ["SUDO_USER", "USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    let name = name.unwrap_or_else(|| "unknown".to_owned());
    let user = User { id: format!("shell:{name}"), name };
    Ok(workspace.audit_log()?.record(Event::new(&user, action, subject, object))?)
}
