use super::model_options::ModelOptions;
use crate::output;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Download {
    #[command(flatten)]
    model: ModelOptions,
}

impl Download {
    pub fn run(self) -> anyhow::Result<()> {
        output::line(self.model.choice().download(&Terminal)?.display())
    }
}
