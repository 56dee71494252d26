//! `cargo xtask bench` builds the program, installs the peers, and runs `bench/compare.py`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};

use crate::build::build_release;

pub fn run(root: &Path, options: &[String]) -> anyhow::Result<()> {
    let script = root.join("bench/compare.py");
    if options.iter().any(|option| option == "--help") {
        return succeed(Command::new("python3").arg(script).arg("--help"));
    }
    let features: &[_] = if options.iter().any(|part| part == "gpu") { &["--features", "cuda"] } else { &[] };
    let program = build_release(root, features)?.program;
    let python =
        std::env::var_os("NOTEWRIGHT_PYTHON").map_or_else(|| install_peers(root), |it| Ok(it.into()))?;
    succeed(Command::new(python).arg(script).arg("--binary").arg(program).args(options))
}

/// Returns the Python that has them. llama.cpp is compiled for this processor, which takes minutes and CMake.
fn install_peers(root: &Path) -> anyhow::Result<PathBuf> {
    let (environment, requirements) = (root.join("target/bench-python"), root.join("bench/requirements.txt"));
    let python = environment.join("bin/python");
    succeed(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    let install = ["-m", "pip", "install", "--quiet", "--no-binary", "llama-cpp-python", "--requirement"];
    succeed(Command::new(&python).args(install).arg(requirements)).map(|()| python)
}

fn succeed(command: &mut Command) -> anyhow::Result<()> {
    let status =
        command.status().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(status.success(), "{} failed", command.get_program().display());
    Ok(())
}
