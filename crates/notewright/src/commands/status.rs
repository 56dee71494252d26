use std::io::Write;

use notewright_chart::Kind;
use notewright_store::{Location, Workspace};

#[derive(clap::Args)]
pub struct Status {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Status {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let counts = Workspace::open(location)?.counts()?;
        let rows = [("patients", counts.patients)]
            .into_iter()
            .chain(Kind::ALL.map(|kind| (kind.plural(), counts.of(kind))));
        let mut out = std::io::stdout().lock();
        if self.json {
            writeln!(out, "{}", rows.collect::<serde_json::Value>())?;
        } else {
            writeln!(out, "Workspace {}", location.folder.display())?;
            for (name, count) in rows {
                writeln!(out, "{count:>10}  {name}")?;
            }
        }
        Ok(())
    }
}
