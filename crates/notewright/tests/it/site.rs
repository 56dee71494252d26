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
