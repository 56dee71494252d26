//! The latest step's weights and optimizer, and the best step's weights.
//!
//! `state.json` is replaced last, so the files that it names are always whole.

use std::path::{Path, PathBuf};

use burn::module::Module;
use burn::optim::ModuleOptimizer;
use notewright_eval::reproduction::LossPoint;
use serde::{Deserialize, Serialize};

use super::Loss;
use crate::networks::{load_weights, save_weights};
use crate::{TrainError, files};

const STATE: &str = "state.json";
const WEIGHTS: &str = "weights";
const OPTIMIZER: &str = "optimizer";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    pub step: u64,
    pub examples: u64,
    pub tokens: u64,
    pub seconds: f64,
    pub curve: Vec<LossPoint>,
    /// The checkpoint that is the result so far.
    pub kept: Option<LossPoint>,
    /// Of the recipe's validations, how many are behind.
    pub(super) validations: usize,
    /// Since the last validation.
    pub(super) recent: Loss,
}

pub struct Checkpoints<'a>(pub &'a Path);

impl Checkpoints<'_> {
    pub fn state(&self) -> Result<Option<State>, TrainError> {
        let path = self.0.join(STATE);
        path.exists().then(|| files::read_json(&path)).transpose()
    }

    pub fn weights<M: Module>(&self, network: M, step: u64) -> Result<M, TrainError> {
        load_weights(network, &self.path(step, WEIGHTS))
    }

    pub fn optimizer(&self, optimizer: ModuleOptimizer, step: u64) -> Result<ModuleOptimizer, TrainError> {
        let path = self.path(step, OPTIMIZER);
        optimizer.load(&path).map_err(TrainError::damaged(&path))
    }

    pub fn save(
        &self,
        network: &impl Module,
        optimizer: &ModuleOptimizer,
        state: &State,
    ) -> Result<(), TrainError> {
        let best = state.kept.map_or(0, |kept| kept.step);
        let kept =
            [self.path(state.step, WEIGHTS), self.path(state.step, OPTIMIZER), self.path(best, WEIGHTS)];
        save_weights(network, &kept[0])?;
        files::replace(&kept[1], &optimizer.into_bytes().map_err(TrainError::damaged(&kept[1]))?)?;
        files::write_json(&self.0.join(STATE), state)?;
        for path in self.0.read_dir().map_err(TrainError::file(self.0))?.flatten().map(|entry| entry.path()) {
            if path.extension().is_some_and(|it| it == WEIGHTS || it == OPTIMIZER) && !kept.contains(&path) {
                std::fs::remove_file(&path).map_err(TrainError::file(&path))?;
            }
        }
        Ok(())
    }

    fn path(&self, step: u64, kind: &str) -> PathBuf {
        self.0.join(format!("{step}.{kind}"))
    }
}
