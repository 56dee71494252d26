//! `notewright backup` and `notewright restore`.

use std::path::PathBuf;

use anyhow::Context;
use notewright_chart::Kind;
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
        let counts = operating::back_up(location, &self.to, &Terminal).context("no backup was made")?;
        let care = if location.key.is_some() {
            "It opens only with the workspace's key"
        } else {
            "It is patient data"
        };
        let [patients, notes] = [(counts.patients, "patient"), (counts.of(Kind::Note), "charted note")]
            .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        output::line(format_args!(
            "The backup is in {}, and holds {patients} and {notes}. {care}.",
            self.to.display()
        ))
    }
}

impl Restore {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        operating::restore(&self.from, location, &Terminal).context("nothing was restored")?;
        output::line(format_args!("The workspace is restored in {location}. Create its API tokens again."))
    }
}
