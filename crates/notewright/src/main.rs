//! The command line: wiring only.

mod assistant;
mod commands;
mod corpus;
mod download;
mod model_folder;
mod operator;
mod output;
mod progress;
mod trained_models;
mod ward;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;

/// The system's allocator returns each large tensor to the kernel, which slows training.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    /// The folder that holds records, notes and what was learned [default: in your data folder]
    #[arg(long, global = true, env = "NOTEWRIGHT_WORKSPACE", value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// The file that holds the key of an encrypted workspace
    #[arg(long, global = true, env = "NOTEWRIGHT_KEY_FILE", value_name = "FILE")]
    key_file: Option<PathBuf>,
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    // A panic's own message may quote a note.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        eprintln!("error: Notewright has a bug at {place}; please report that place");
    }));
    let arguments = Arguments::parse();
    match arguments.command.run(arguments.workspace, arguments.key_file) {
        Ok(status) => status,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Where the default workspace, the demo's workspace and downloaded models live.
fn data_folder() -> anyhow::Result<PathBuf> {
    Ok(dirs::data_local_dir().context("this account has no data folder")?.join("notewright"))
}
