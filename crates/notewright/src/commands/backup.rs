//! `notewright backup` and `notewright restore`.

use std::path::PathBuf;

use anyhow::Context;
use notewright_store::{Action, Location, Workspace};

use crate::operator;

#[derive(clap::Args)]
pub struct Backup {
    /// A new folder
    #[arg(value_name = "DIR")]
    to: PathBuf,
}

#[derive(clap::Args)]
pub struct Restore {
    /// A folder that `backup` wrote
    #[arg(value_name = "DIR")]
    from: PathBuf,
}

impl Backup {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let workspace = Workspace::open_existing(location)?;
        operator::record(&workspace, Action::RunCommand, None, "backup")?;
        workspace.copy_to(&self.to).context("no backup was made")?;
        let care = if workspace.is_encrypted() {
            "It opens only with the workspace's key"
        } else {
            "It is patient data"
        };
        println!("The backup is in {}. {care}.", self.to.display());
        Ok(())
    }
}

impl Restore {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let backup = Workspace::open_existing(&Location { folder: self.from, ..location.clone() })?;
        backup.copy_to(&location.folder).context("nothing was restored")?;
        let workspace = operator::open_for(location, "restore")?;
        println!("The workspace is restored in {}. Create its API tokens again.", location.folder.display());
        workspace.audit_log()?.verify(&[])?;
        Ok(())
    }
}
