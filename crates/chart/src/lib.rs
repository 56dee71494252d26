//! Patients' records, the chart at a time, and drug names. Knows nothing of files, SQL or tokens.

mod chart;
mod drugs;
mod measures;
mod personal_names;
mod tokens;

pub use chart::{Chart, Culture, Measurement, Medication, Note, Sex};
pub use drugs::{DrugMention, DrugNames};
pub use measures::MeasureKey;
pub use personal_names::is_personal_name;
