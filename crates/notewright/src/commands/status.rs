use notewright_chart::Kind;
use notewright_engine::operating;
use notewright_store::Location;

use crate::output;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Status {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Status {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let workspace = operating::open_if_present(location, &Terminal)?;
        let counts = workspace.map(|it| it.counts()).transpose()?.unwrap_or_default();
        let mut rows = [("patients", counts.patients)]
            .into_iter()
            .chain(Kind::ALL.map(|kind| (kind.plural(), counts.of(kind))));
        if self.json {
            return output::json(&rows.collect::<serde_json::Value>());
        }
        output::line(format_args!("Workspace {location}"))?;
        rows.try_for_each(|(name, count)| output::line(format_args!("{count:>10}  {name}")))
    }
}
