//! One module per command.

use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, workspace: Option<PathBuf>) -> anyhow::Result<()> {
        let folder = |default| match &workspace {
            Some(folder) => anyhow::Ok(folder.clone()),
            None => Ok(crate::data_folder()?.join(default)),
        };
        match self {}
    }
}
