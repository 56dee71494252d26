//! Reads the exports that hospitals have into a workspace. Knows nothing of SQL or models.
//!
//! `source` finds the files and `plan` recognises them. One module per format turns each source row
//! into an `Item`, which a second thread, in `writing`, writes or counts under a reason.

mod cda;
mod drug_names;
mod error;
mod fhir;
mod future_rows;
mod load;
mod mimic;
mod omop;
mod options;
mod plain;
mod plan;
mod report;
mod shapes;
mod sink;
mod source;
mod summary;
mod table;
mod text_folders;
mod writing;

pub use encoding_rs::Encoding;
pub use error::{Error, Place};
pub use load::import;
use notewright_rows::{clock, facts, limits, sig, time};
pub use options::{ColumnName, DateOrder, Options};
pub use sink::Progress;
pub use summary::{Summary, Written};
