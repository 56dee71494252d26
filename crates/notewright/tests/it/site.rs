//! A folder with a workspace, and the binary run on it.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Site(pub TempDir);

impl Site {
    pub fn empty() -> Site {
        Site(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn workspace(&self) -> PathBuf {
        self.0.path().join("workspace")
    }

    pub fn write(&self, name: &str, text: &str) -> String {
        std::fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("NOTEWRIGHT_WORKSPACE", self.workspace()).env("TZ", "UTC");
        command
    }

    /// Asserts the exit status, and gives what was printed.
    #[track_caller]
    pub fn check(&self, arguments: &[&str], status: i32) -> String {
        let output = self.command(env!("CARGO_BIN_EXE_notewright")).args(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Asserts the exit status, and gives what was printed on standard error. The workspace chooses the model.
    #[track_caller]
    pub fn remarks(&self, arguments: &[&str], status: i32) -> String {
        let mut command = self.command(env!("CARGO_BIN_EXE_notewright"));
        let output = command.env_remove("NOTEWRIGHT_MODEL").args(arguments).output().unwrap();
        let remarks = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments:?}: {remarks}");
        remarks
    }

    /// The rows of a query on one of the workspace's plain databases.
    #[track_caller]
    pub fn rows(&self, database: &str, query: &str) -> Vec<Vec<rusqlite::types::Value>> {
        let connection = rusqlite::Connection::open(self.workspace().join(database)).unwrap();
        let mut statement = connection.prepare(query).unwrap();
        let columns = statement.column_count();
        let rows = statement.query_map([], |row| (0..columns).map(|column| row.get(column)).collect());
        rows.unwrap().map(Result::unwrap).collect()
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.check(&[arguments, &["--json"]].concat(), 0)).unwrap()
    }
}

/// Whether any file under `path` holds the word, in any letter case.
pub fn holds(path: &Path, word: &str) -> bool {
    match std::fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), word)),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap()).to_lowercase().contains(word),
    }
}

/// The files under `folder`, in order and relative to it.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            found.extend(files(&entry.path()).iter().map(|inner| name.join(inner)));
        } else {
            found.push(name);
        }
    }
    found.sort();
    found
}

/// Replaces whatever is at `to`.
pub fn copy_folder(from: &Path, to: &Path) {
    if to.exists() {
        std::fs::remove_dir_all(to).unwrap();
    }
    for name in files(from) {
        std::fs::create_dir_all(to.join(&name).parent().unwrap()).unwrap();
        std::fs::copy(from.join(&name), to.join(&name)).unwrap();
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Harm {
    Header,
    /// The second half of the file.
    LaterPages,
    Emptied,
    Removed,
}

impl Harm {
    pub const ALL: [Harm; 4] = [Harm::Header, Harm::LaterPages, Harm::Emptied, Harm::Removed];

    pub fn inflict(self, path: &Path) {
        let mut bytes = std::fs::read(path).unwrap();
        let middle = bytes.len() / 2;
        match self {
            Harm::Header => bytes[..16].fill(0xa5),
            Harm::LaterPages => bytes[middle..].fill(0xa5),
            Harm::Emptied => bytes.clear(),
            Harm::Removed => return std::fs::remove_file(path).unwrap(),
        }
        std::fs::write(path, bytes).unwrap();
    }
}
