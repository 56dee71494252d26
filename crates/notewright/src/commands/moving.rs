//! `notewright move`: from SQLite's files into PostgreSQL.

use anyhow::Context;
use notewright_engine::operating;
use notewright_store::{Location, Moved};

use crate::output;
use crate::terminal::Terminal;

pub fn run(location: &Location) -> anyhow::Result<()> {
    anyhow::ensure!(location.is_shared(), "name the database to move into with --database");
    let Moved { rows, models, checkpoint } =
        operating::move_into_database(location, &Terminal).context("the move failed")?;
    output::line(format_args!(
        "Moved {rows} rows and {models} trained models to {location}, and read every row back."
    ))?;
    output::line(format_args!("The audit log is intact there, up to {checkpoint}"))?;
    output::line(format_args!(
        "The files in {} are still patient data, and `forget` no longer reaches them. Remove them once you are sure.",
        location.folder.display()
    ))
}
