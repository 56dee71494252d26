//! The command line: it parses and prints. The work is done in `notewright_engine`.

mod commands;
mod output;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

/// The system's allocator returns each large tensor to the kernel, which slows training.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    #[command(flatten)]
    place: commands::Place,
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
        Ok(arguments) => arguments.command.run(&arguments.place),
        // It may quote a file's name, or a database's address.
        Err(usage) if usage.use_stderr() => {
            let addresses =
                std::env::args_os().filter_map(|it| Some(it.to_str()?.split_once("://")?.1.to_owned()));
            let message = addresses
                .filter(|it| it.contains('@'))
                .fold(usage.render().to_string(), |text, it| text.replace(&it, "…"));
            output::indented(message.trim_end());
            ExitCode::from(2)
        }
        Err(help) => help.exit(),
    }
}
