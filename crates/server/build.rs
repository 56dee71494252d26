//! Bundles the editor in `OUT_DIR`, so that building never writes to the source tree.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

const INPUTS: [&str; 5] = ["package.json", "package-lock.json", "tsconfig.json", "bundle.js", "src"];

fn main() -> ExitCode {
    match bundle() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("Could not build the editor: {error}");
            ExitCode::FAILURE
        }
    }
}

fn bundle() -> io::Result<()> {
    let work = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    if work.join("src").exists() {
        fs::remove_dir_all(work.join("src"))?;
    }
    for input in INPUTS {
        println!("cargo::rerun-if-changed=web/{input}");
        copy(&Path::new("web").join(input), &work.join(input))?;
    }

    let lock = fs::read(work.join("package-lock.json"))?;
    let installed_lock = work.join("node_modules/installed-lock.json");
    if !fs::read(&installed_lock).is_ok_and(|installed| installed == lock) {
        let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
        run(&work, npm, &["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit"])?;
        fs::write(installed_lock, lock)?;
    }
    run(&work, "node", &["bundle.js"])
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::write(to, fs::read(from)?);
    }
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        copy(&entry.path(), &to.join(entry.file_name()))?;
    }
    Ok(())
}

fn run(folder: &Path, program: &str, arguments: &[&str]) -> io::Result<()> {
    // Cargo takes a build script's standard output for instructions.
    match Command::new(program).args(arguments).current_dir(folder).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => {
            Err(io::Error::other(format!("`{program} {}` failed ({status}).", arguments.join(" "))))
        }
        Err(cause) => Err(io::Error::other(format!(
            "`{program}` did not start ({cause}). Install Node.js 20 or later, with npm, and build again. \
             Only building needs it."
        ))),
    }
}
