//! Results on standard output, and all else on standard error. No control character passes.

use std::fmt::Display;
use std::io::{self, Write};

pub fn json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    write(&(serde_json::to_string(value)? + "\n"))
}

pub fn text(text: &str) -> anyhow::Result<()> {
    write(&printable(text))
}

pub fn line(line: impl Display) -> anyhow::Result<()> {
    write(&(one_line(line) + "\n"))
}

pub fn remark(line: impl Display) {
    remarks(&(one_line(line) + "\n"));
}

pub fn remarks(text: &str) {
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(printable(text).as_bytes());
}

pub fn warning(warning: impl Display) {
    remark(format_args!("warning: {warning}"));
}

pub fn error(error: impl Display) {
    indented(&format!("error: {error:#}"));
}

/// Indents all lines but the first, so that a line break in a file's name cannot pass for another message.
pub fn indented(message: &str) {
    remarks(&(message.replace('\n', "\n  ") + "\n"));
}

pub fn one_line(text: impl Display) -> String {
    text.to_string().replace(char::is_control, "\u{fffd}")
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
