//! One module per command.

mod chart;
mod check;
mod complete;
mod demo;
mod download;
mod draft;
mod eval;
mod examples;
mod forget;
mod import;
mod learn;
mod note_options;
mod reproduce;
mod serve;
mod status;
mod task_options;
mod train;

use std::path::PathBuf;
use std::process::ExitCode;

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
    /// Tune the pretrained network on the imported notes, or train one of the paper's
    Train(train::Train),
    /// Train and score the nine rows of Table 1 in Liu 2018
    Reproduce(reproduce::Reproduce),
    /// Export the paper's examples as Parquet
    Examples(examples::Examples),
    /// Measure Check, Draft, Complete and the network on patients set aside for testing
    Eval(eval::Eval),
    /// Serve the editor and the HTTP interface
    Serve(serve::Serve),
    /// Print the suggestion for a text
    Complete(complete::Complete),
    /// List what in a note differs from the chart
    Check(check::Check),
    /// Write the rest of a note from the chart, with blanks for what it cannot tell
    Draft(draft::Draft),
    /// Fetch the pretrained model, unless it is here already, and print its folder
    Download(download::Download),
}

impl Command {
    pub fn run(self, workspace: Option<PathBuf>) -> anyhow::Result<ExitCode> {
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
            Self::Train(command) => command.run(&folder("workspace")?),
            Self::Reproduce(command) => command.run(&folder("workspace")?),
            Self::Examples(command) => command.run(&folder("workspace")?),
            Self::Eval(command) => command.run(&folder("workspace")?),
            Self::Serve(command) => command.run(&folder("workspace")?),
            Self::Complete(command) => command.run(&folder("workspace")?),
            Self::Check(command) => return command.run(&folder("workspace")?),
            Self::Draft(command) => command.run(&folder("workspace")?),
            Self::Download(command) => command.run(),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
