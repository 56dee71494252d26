//! What `train`, `reproduce`, `examples` and `eval` share.

use std::num::{NonZeroU8, NonZeroU64};
use std::path::PathBuf;

use anyhow::Context;
use notewright_chart::Window;
use notewright_engine::operating::Task;
use notewright_eval::Rouge;
use notewright_train::training::Budget;
use notewright_train::{Hardware, Preset};

#[derive(Clone, clap::Args)]
pub struct TaskOptions {
    /// Splits the patients into train, validation and test, and seeds all else [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How far back charts reach: recent, all, or a length such as 365d [default: 24h for the paper's networks,
    /// else recent]
    #[arg(long, value_parser = |text: &str| text.parse::<Window>().map(|_| text.to_owned()))]
    pub window: Option<String>,
}

#[derive(clap::Args)]
pub struct RunOptions {
    /// Train for so many minutes
    #[arg(long, value_name = "N", value_parser = positive)]
    minutes: Option<f64>,
    /// Train a network for so many steps
    #[arg(long, value_name = "N", conflicts_with = "minutes")]
    steps: Option<NonZeroU64>,
    #[command(flatten)]
    pub device: DeviceOptions,
}

#[derive(clap::Args)]
pub struct DeviceOptions {
    /// cpu, or in a build with that feature cuda, metal or vulkan
    #[arg(long, default_value = "cpu")]
    device: Hardware,
    /// With cuda, share each batch among so many GPUs
    #[arg(long, value_name = "N")]
    gpus: Option<NonZeroU8>,
}

#[derive(clap::Args)]
pub struct RougeOptions {
    /// A folder with WordNet 2.0's four .exc files, for ROUGE to match "feet" with "foot"
    #[arg(long, value_name = "DIR")]
    wordnet: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum PresetName {
    /// Learns in minutes on two cores
    Small,
    /// The paper's sizes, which need a GPU
    Paper,
}

impl TaskOptions {
    pub fn task(&self) -> Task {
        Task { seed: self.seed, window: self.window.clone() }
    }
}

impl RunOptions {
    pub fn budget(&self) -> Option<Budget> {
        self.minutes.map(Budget::Minutes).or(self.steps.map(|steps| Budget::Steps(steps.get())))
    }
}

impl DeviceOptions {
    pub fn hardware(&self) -> Hardware {
        match (self.device, self.gpus) {
            (hardware, None) => hardware,
            (Hardware::Cuda { .. }, Some(gpus)) => Hardware::Cuda { gpus },
            _ => usage_error("--gpus is for --device cuda"),
        }
    }
}

impl RougeOptions {
    pub fn rouge(&self) -> anyhow::Result<Rouge> {
        let mut rouge = Rouge::default();
        for path in
            self.wordnet.iter().flat_map(|folder| Rouge::EXCEPTION_FILES.map(|name| folder.join(name)))
        {
            let list =
                std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
            rouge.add_exceptions(&list);
        }
        Ok(rouge)
    }
}

impl From<PresetName> for Preset {
    fn from(name: PresetName) -> Self {
        match name {
            PresetName::Small => Self::Small,
            PresetName::Paper => Self::Paper,
        }
    }
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
        .ok_or("expected a number above zero")
}

/// For a conflict that depends on an option's value, which clap cannot see.
pub fn usage_error(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}
