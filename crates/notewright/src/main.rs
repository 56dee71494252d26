//! The command line: wiring only.

mod assistant;
mod commands;
mod corpus;
mod download;
mod model_folder;
mod output;
mod progress;
mod trained_models;
mod ward;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;

/// The system's allocator returns each large tensor to the kernel, which costs training half its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    /// The folder that holds records, notes and what was learned [default: in your data folder]
    #[arg(long, global = true, env = "NOTEWRIGHT_WORKSPACE", value_name = "DIR")]
    workspace: Option<PathBuf>,
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match arguments.command.run(arguments.workspace) {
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
