//! Reads the exports that hospitals have into a workspace. Knows nothing of SQL or models.
//!
//! `source` finds the files and `plan` recognises them. One module per format turns each source row
//! into an `Item`, which a second thread, in `load`, writes or counts under a reason.

mod cda;
mod clock;
mod drug_names;
mod error;
mod facts;
mod fhir;
mod limits;
mod live;
mod load;
mod mimic;
mod omop;
mod options;
mod plain;
mod plan;
mod shapes;
mod sink;
mod source;
mod summary;
mod table;
mod text_folders;
mod time;

pub use encoding_rs::Encoding;
pub use error::{Error, Place};
pub use live::{LiveRecord, read_live};
pub use load::import;
pub use options::{ColumnName, DateOrder, Options};
pub use sink::Progress;
pub use summary::{Summary, Written};
