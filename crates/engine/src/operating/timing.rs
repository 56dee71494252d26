//! Times training steps on random tokens.

use notewright_train::{Hardware, Kind, Preset, Shape, Speed};

use super::error::Result;
use super::observer::Observer;
use super::training::Network;

pub fn time_training(
    network: &Network,
    hardware: Hardware,
    steps: u64,
    observer: &dyn Observer,
) -> Result<Speed> {
    let (kind, recipe, shape) = match *network {
        Network::Paper { architecture, preset, context } => {
            let side = if preset == Preset::Paper { 500 } else { 256 };
            let shape = Shape { examples: 8, context: side, note: side };
            (preset.network(architecture, context), preset.recipe(architecture), shape)
        }
        Network::Pretrained { ref model, method } => {
            let kind = Kind::Tuned { base: model.pretrained(observer)?, method };
            (kind, method.recipe(), Shape { examples: 2, context: 128, note: 384 })
        }
    };
    Ok(Speed::measure(kind, recipe, shape, hardware, steps)?)
}
