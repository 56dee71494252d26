//! One module per command.

mod chart;
mod complete;
mod demo;
mod download;
mod forget;
mod import;
mod learn;
mod serve;
mod status;

use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Open the editor on a built-in ward of invented patients
    Demo(demo::Demo),
    /// Read exports into the workspace, all or nothing
    Import(import::Import),
    /// Count what the workspace holds
    Status(status::Status),
    /// Print a patient's chart as it was known at a time
    Chart(chart::Chart),
    /// Erase a patient from the workspace
    Forget(forget::Forget),
    /// Adapt the assistant to the imported notes
    Learn(learn::Learn),
    /// Serve the editor and the HTTP interface
    Serve(serve::Serve),
    /// Print the suggestion for a text
    Complete(complete::Complete),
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
            Self::Demo(command) => command.run(workspace),
            Self::Import(command) => command.run(&folder("workspace")?),
            Self::Status(command) => command.run(&folder("workspace")?),
            Self::Chart(command) => command.run(&folder("workspace")?),
            Self::Forget(command) => command.run(&folder("workspace")?),
            Self::Learn(command) => command.run(&folder("workspace")?),
            Self::Serve(command) => command.run(&folder("workspace")?),
            Self::Complete(command) => command.run(&folder("workspace")?),
            Self::Download(command) => command.run(),
        }
    }
}
