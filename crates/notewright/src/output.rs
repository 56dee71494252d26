//! Results on standard output.

use std::io::{self, Write};

pub fn json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    write(&(serde_json::to_string(value)? + "\n"))
}

pub fn text(text: &str) -> anyhow::Result<()> {
    write(&printable(text))
}

/// An export's text must not be able to give the terminal commands.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}

fn write(text: &str) -> anyhow::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}
