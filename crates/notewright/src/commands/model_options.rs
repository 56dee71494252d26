use std::path::PathBuf;

use notewright_engine::operating::ModelChoice;

#[derive(Clone, Debug, clap::Args)]
pub struct ModelOptions {
    /// A folder with config.json, tokenizer.json and model.safetensors, or SmolLM2-135M, SmolLM2-360M or
    /// SmolLM2-1.7B, which are downloaded once [default: the workspace's tuned model, else the one that
    /// `learn` chose, else SmolLM2-135M]
    #[arg(long, env = "NOTEWRIGHT_MODEL", value_name = "DIR")]
    model: Option<PathBuf>,
}

impl ModelOptions {
    pub fn choice(&self) -> ModelChoice {
        ModelChoice(self.model.clone())
    }
}
