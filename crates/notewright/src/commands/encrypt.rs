//! `notewright encrypt`: SQLCipher for every database of the workspace.

use std::path::Path;

use anyhow::{Context, ensure};
use notewright_store::{Action, Key, Workspace, create_private_folder};

use crate::operator;

pub fn run(folder: &Path, key_file: Option<&Path>) -> anyhow::Result<()> {
    let key_file = key_file
        .context("name the key's file with --key-file; a new key is written there if there is none")?;
    create_private_folder(folder)?;
    let key_folder = std::path::absolute(key_file)?.with_file_name("");
    let is_inside =
        key_folder.canonicalize().is_ok_and(|it| folder.canonicalize().is_ok_and(|own| it.starts_with(own)));
    ensure!(!is_inside, "a key inside the workspace would protect nothing; keep it elsewhere");
    let workspace = Workspace::encrypt(folder, &Key::read_or_create(key_file)?)?;
    operator::record(&workspace, Action::RunCommand, None, "encrypt")?;
    println!(
        "The workspace is encrypted. Keep a copy of {} apart from it and its backups: without the key, nothing can be read.",
        key_file.display()
    );
    Ok(())
}
