//! `notewright demo`: the editor on a ward of invented patients.

use std::path::PathBuf;

use notewright_store::Workspace;

use super::serve::Serve;
use crate::ward;

#[derive(clap::Args)]
pub struct Demo {
    /// Only print the editor's address; do not open a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    serve: Serve,
}

impl Demo {
    /// The ward gets a workspace of its own inside the given one, so that it never meets real patients,
    /// whether they were imported before or will be later.
    pub fn run(self, workspace: Option<PathBuf>) -> anyhow::Result<()> {
        let server = self.serve.bind()?;
        let folder = workspace.map_or_else(crate::data_folder, Ok)?.join("demo");
        let mut workspace = Workspace::open(&folder)?;
        let now = workspace.now()?;
        ward::write(&mut workspace, now)?;
        eprintln!(
            "The demo's patients are invented and their notes model-written. Its workspace is {}",
            folder.display()
        );
        self.serve.serve(server, workspace, !self.no_open)
    }
}
