//! Project chores.

mod bench;
mod build;
mod dist;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;

fn main() -> anyhow::Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("no workspace")?;
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [task] if task == "dist" => dist::run(root)?,
        [task, options @ ..] if task == "bench" => bench::run(root, options)?,
        _ => {
            eprintln!("Usage: cargo xtask dist | cargo xtask bench [PART]... [--help]");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}
