//! `notewright encrypt`: SQLCipher for every database of the workspace.

use std::path::Path;

use anyhow::Context;
use notewright_engine::operating;

use crate::output;
use crate::terminal::Terminal;

pub fn run(folder: &Path, key_file: Option<&Path>) -> anyhow::Result<()> {
    let key_file = key_file
        .context("name the key's file with --key-file; a new key is written there if there is none")?;
    operating::encrypt(folder, key_file, &Terminal)?;
    output::line(format_args!(
        "The workspace is encrypted. Keep a copy of {} apart from it and its backups: without the key, nothing can be read.",
        key_file.display()
    ))
}
