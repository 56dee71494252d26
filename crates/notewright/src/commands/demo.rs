//! `notewright demo`: the editor on a ward of invented patients.

use notewright_engine::operating;

use super::Place;
use super::serve::Serve;
use crate::output;

#[derive(clap::Args)]
pub struct Demo {
    /// Only print the editor's address; do not open a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    serve: Serve,
}

impl Demo {
    pub fn run(self, place: &Place) -> anyhow::Result<()> {
        let server = self.serve.bind(place)?;
        let workspace = operating::open_demo(&operating::demo_workspace(place.workspace.clone())?)?;
        output::remark(format_args!(
            "The demo's patients are invented and their notes model-written. Its workspace is {}",
            workspace.folder().display()
        ));
        self.serve.serve(server, workspace, !self.no_open)
    }
}
