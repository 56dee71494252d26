//! The paper's two networks and the pretrained one on Burn, their examples, and the loop that trains them.
//! Knows nothing of the workspace or HTTP.

pub mod data;
mod device;
mod error;
mod files;
pub mod networks;
mod ops;
mod presets;
mod record;
mod reproduce;
mod run;
mod serving;
mod speed;
pub mod training;

pub use device::Hardware;
pub use error::TrainError;
pub use presets::{Architecture, Preset};
pub use record::{Kind, Plan, Record, Scores};
pub use reproduce::{Experiment, reproduce};
pub use run::{Observer, train};
pub use serving::PaperModel;
pub use speed::{Shape, Speed};
