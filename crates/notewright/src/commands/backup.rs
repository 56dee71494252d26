//! `notewright backup` and `notewright restore`.

use std::path::PathBuf;

use anyhow::Context;
use notewright_engine::operating;
use notewright_store::Location;

use crate::output;
use crate::terminal::Terminal;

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
        operating::back_up(location, &self.to, &Terminal).context("no backup was made")?;
        let care = if location.key.is_some() {
            "It opens only with the workspace's key"
        } else {
            "It is patient data"
        };
        output::line(format_args!("The backup is in {}. {care}.", self.to.display()))
    }
}

impl Restore {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        operating::restore(&self.from, location, &Terminal).context("nothing was restored")?;
        let folder = location.folder.display();
        output::line(format_args!("The workspace is restored in {folder}. Create its API tokens again."))
    }
}
