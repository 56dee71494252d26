//! Loads the network in a model's folder, whichever kind it is.

use std::path::Path;
use std::sync::Arc;

use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, LanguageModel};
use notewright_store::Manifest;
use notewright_train::{Hardware, Kind, PaperModel, Plan, Record, TrainError};

use super::error::{Error, Result};

pub fn load(folder: &Path) -> Result<Arc<dyn LanguageModel>> {
    // Nothing else shows damage to the weights. A pretrained model may have another program's file of that name.
    if !matches!(Record::read(folder), Ok(None))
        && let Some(manifest) = Manifest::read(folder)?
    {
        manifest.check(folder)?;
    }
    Ok(match record(folder)? {
        Some(Record { scores: None, .. }) => return Err(Error::UnfinishedRun(folder.to_owned())),
        Some(Record { plan: Plan { network: Kind::Paper { .. }, .. }, .. }) => {
            let model = PaperModel::load(folder, &Hardware::Cpu.device()?);
            Arc::new(model.map_err(|cause| Error::damaged_model(folder, cause))?)
        }
        _ => {
            let model = Decoder::load(folder, Instructions::best());
            Arc::new(model.map_err(|cause| Error::damaged_model(folder, cause))?)
        }
    })
}

/// None for a folder that `train` did not make.
pub fn record(folder: &Path) -> Result<Option<Record>> {
    Record::read(folder).map_err(|cause| match cause {
        TrainError::Newer(_) => cause.into(),
        _ => Error::damaged_model(folder, cause),
    })
}
