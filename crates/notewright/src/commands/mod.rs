//! One module per command.

mod download;

use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Fetch the pretrained model, unless it is here already, and print its folder
    Download(download::Download),
}

impl Command {
    pub fn run(self, workspace: Option<PathBuf>) -> anyhow::Result<()> {
        let folder = |default: &str| match &workspace {
            Some(folder) => anyhow::Ok(folder.clone()),
            None => Ok(crate::data_folder()?.join(default)),
        };
        match self {
            Self::Download(command) => command.run(),
        }
    }
}
