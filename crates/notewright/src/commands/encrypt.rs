//! `notewright encrypt`: SQLCipher for every database of the workspace.

use std::path::Path;

use anyhow::Context;
use notewright_engine::operating;
use notewright_store::Location;

use crate::output;
use crate::terminal::Terminal;

pub fn run(location: &Location, key_file: Option<&Path>) -> anyhow::Result<()> {
    anyhow::ensure!(
        !location.is_shared(),
        "PostgreSQL's files are its operator's to encrypt; see docs/replicas.md"
    );
    let key_file = key_file
        .context("name the key's file with --key-file; a new key is written there if there is none")?;
    operating::encrypt(&location.folder, key_file, &Terminal)?;
    output::line(format_args!(
        "The workspace is encrypted. Keep a copy of {} apart from it and its backups: without the key, nothing can be read.",
        key_file.display()
    ))
}
