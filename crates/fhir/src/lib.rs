//! Turns FHIR R4 bundles, single resources and Bulk NDJSON into a record's rows, for an import and for a
//! live chart alike. Knows nothing of where the JSON comes from, or of SQL.
//!
//! A reference may point to a later file, so the files are read twice: once to index what can be
//! referred to, and once for the rows.

mod attachment;
mod cultures;
mod dosage;
mod drug_name;
mod element;
mod error;
mod index;
mod lists;
mod live;
mod medications;
mod notes;
mod observation;
mod pages;
mod patients;
mod pronouns;
mod read;
mod schedule;
mod sink;
mod spool;
mod visits;
mod walk;

pub use error::Error;
pub use live::{LiveRecord, read_live};
use notewright_rows::{clock, facts, limits, sig, time};
use read::Reading;
pub use read::{FORMAT, Settings, read};
pub use sink::Sink;
pub use walk::{Source, recognize};
