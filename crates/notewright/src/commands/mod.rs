//! One module per command.

mod audit;
mod backup;
mod chart;
mod check;
mod complete;
mod demo;
mod download;
mod draft;
mod ehr;
mod encrypt;
mod eval;
mod examples;
mod forget;
mod generate;
mod import;
mod learn;
mod model_options;
mod moving;
mod note_options;
mod place;
mod reproduce;
mod serve;
mod speed;
mod status;
mod task_options;
mod token;
mod train;
mod verify;

use std::process::ExitCode;

use crate::output;
pub use place::Place;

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
    /// Check the connection to an EHR
    #[command(subcommand)]
    Ehr(ehr::Ehr),
    /// Print the suggestion for a text
    Complete(complete::Complete),
    /// List what in a note differs from the chart
    Check(check::Check),
    /// Write the rest of a note from the chart, with blanks for what it cannot tell, or bring one up to date
    Draft(draft::Draft),
    /// For research: print a network's own free text, unchecked, as in the paper
    Generate(generate::Generate),
    /// Fetch the pretrained model, unless it is here already, and print its folder
    Download(download::Download),
    /// Check the audit log, or report from it
    #[command(subcommand)]
    Audit(audit::Audit),
    /// Create, list and revoke API tokens
    #[command(subcommand)]
    Token(token::Token),
    /// Copy the workspace, even while it is being served
    Backup(backup::Backup),
    /// Make a new workspace from a backup
    Restore(backup::Restore),
    /// Move the workspace from its folder into the empty PostgreSQL database in --database, and verify it there
    Move,
    /// Read every file of the workspace, and name those that are damaged
    Verify,
    /// Encrypt the workspace with the key in --key-file, which is created if need be
    Encrypt,
    /// Measure how fast this computer runs and trains the model
    #[command(subcommand)]
    Speed(speed::Speed),
}

impl Command {
    pub fn run(self, place: &Place) -> ExitCode {
        self.dispatch(place).unwrap_or_else(|error| {
            output::error(&error);
            if let Ok(location) = place.location() {
                verify::name_damage(&error, &location);
            }
            ExitCode::FAILURE
        })
    }

    fn dispatch(self, place: &Place) -> anyhow::Result<ExitCode> {
        let location = || place.location();
        match self {
            Self::Demo(command) => command.run(place),
            Self::Import(command) => command.run(&location()?),
            Self::Status(command) => command.run(&location()?),
            Self::Chart(command) => command.run(&location()?),
            Self::Forget(command) => command.run(&location()?),
            Self::Learn(command) => command.run(&location()?),
            Self::Train(command) => command.run(&location()?),
            Self::Reproduce(command) => command.run(&location()?),
            Self::Examples(command) => command.run(&location()?),
            Self::Eval(command) => return command.run(&location()?),
            Self::Serve(command) => command.run(place),
            Self::Ehr(command) => return command.run(place),
            Self::Complete(command) => command.run(&location()?),
            Self::Check(command) => return command.run(&location()?),
            Self::Draft(command) => command.run(&location()?),
            Self::Generate(command) => command.run(&location()?),
            Self::Download(command) => command.run(),
            Self::Audit(command) => command.run(&location()?),
            Self::Token(command) => command.run(&location()?),
            Self::Backup(command) => command.run(&location()?),
            Self::Restore(command) => command.run(&location()?),
            Self::Speed(command) => command.run(&location()?),
            Self::Move => moving::run(&location()?),
            Self::Verify => verify::run(&location()?),
            Self::Encrypt => encrypt::run(&place.without_key()?, place.key_file.as_deref()),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
