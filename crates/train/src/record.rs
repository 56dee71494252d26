//! `notewright.json`: what a model folder says of its data, settings and scores.

use std::path::{Path, PathBuf};

use notewright_eval::reproduction::LossPoint;
use notewright_model::paper_context::Classes;
use serde::{Deserialize, Serialize};

use crate::data::{Counts, Selection};
use crate::networks::{Method, PaperConfig};
use crate::training::{Budget, Recipe};
use crate::{TrainError, files};

pub const FILE: &str = "notewright.json";
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub format_version: u32,
    pub plan: Plan,
    /// None until the run has finished, as are the scores.
    pub data: Option<Counts>,
    pub scores: Option<Scores>,
}

/// All that decides a run's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub network: Kind,
    pub selection: Selection,
    pub recipe: Recipe,
    pub budget: Budget,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Paper { config: PaperConfig, vocabulary_size: usize, context: Classes },
    Tuned { base: PathBuf, method: Method },
}

/// Losses are in nats per token, on the validation patients' notes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scores {
    pub device: String,
    pub trained_parameters: usize,
    pub steps: u64,
    pub examples: u64,
    pub tokens: u64,
    pub seconds: f64,
    pub first_loss: f64,
    pub kept_loss: f64,
    pub kept_step: u64,
    pub curve: Vec<LossPoint>,
}

#[derive(Deserialize)]
struct Versioned {
    format_version: u32,
}

impl Record {
    /// None for a folder that `train` did not make.
    pub fn read(folder: &Path) -> Result<Option<Self>, TrainError> {
        read_versioned(&folder.join(FILE))
    }

    /// The folder's record, which must be of the same plan, or a new one.
    pub(crate) fn begin(folder: &Path, plan: &Plan) -> Result<Self, TrainError> {
        match Self::read(folder)? {
            Some(record) if record.plan == *plan => Ok(record),
            Some(_) => Err(TrainError::OtherRun(folder.to_owned())),
            None => {
                let record =
                    Self { format_version: FORMAT_VERSION, plan: plan.clone(), data: None, scores: None };
                record.write(folder).map(|()| record)
            }
        }
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<(), TrainError> {
        files::write_json(&folder.join(FILE), self)
    }
}

pub fn read_versioned<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>, TrainError> {
    if !path.exists() {
        return Ok(None);
    }
    if files::read_json::<Versioned>(path)?.format_version > FORMAT_VERSION {
        return Err(TrainError::Newer(path.to_owned()));
    }
    files::read_json(path).map(Some)
}
