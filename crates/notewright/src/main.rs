//! The command line: it parses and prints. The work is done in `notewright_engine`.

mod commands;
mod output;
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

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
    match Arguments::try_parse() {
        Ok(arguments) => arguments.command.run(arguments.workspace, arguments.key_file),
        // It may quote a file's name.
        Err(usage) if usage.use_stderr() => {
            output::indented(usage.render().to_string().trim_end());
            ExitCode::from(2)
        }
        Err(help) => help.exit(),
    }
}
