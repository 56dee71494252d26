//! The release build.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde_json::Value;

pub struct Build {
    pub program: PathBuf,
    /// The folders of the crates and npm packages that went into it.
    pub packages: BTreeSet<PathBuf>,
}

pub fn build_release(root: &Path, options: &[&str]) -> anyhow::Result<Build> {
    let mut cargo = Command::new(env!("CARGO"));
    // `cargo run` set these for xtask; build scripts that watch them would run again.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
            cargo.env_remove(name);
        }
    }
    let output = cargo
        .args([
            "build",
            "--release",
            "--locked",
            "-p",
            "notewright",
            "--message-format=json-render-diagnostics",
        ])
        .args(options)
        .current_dir(root)
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the build failed");
    let mut program = None;
    let mut packages = BTreeSet::new();
    for message in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
        let message = message?;
        let path = |field: &str| message[field].as_str().map(PathBuf::from);
        program = path("executable").or(program);
        packages.extend(path("manifest_path").and_then(|manifest| Some(manifest.parent()?.to_owned())));
        // The server's build script installs the editor's packages in its output folder.
        for module in path("out_dir").map(|out| children(&out.join("node_modules"))).unwrap_or_default() {
            packages.extend(if name_of(&module).starts_with('@') { children(&module) } else { vec![module] });
        }
    }
    Ok(Build { program: program.context("the build made no program")?, packages })
}

pub fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
