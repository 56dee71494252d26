use crate::model_folder::ModelOptions;

#[derive(clap::Args)]
pub struct Download {
    #[command(flatten)]
    model: ModelOptions,
}

impl Download {
    pub fn run(self) -> anyhow::Result<()> {
        println!("{}", self.model.pretrained()?.display());
        Ok(())
    }
}
