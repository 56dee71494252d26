//! Patients' records, the chart at a time, and drug names. Knows nothing of files, SQL or tokens.

mod chart;

pub use chart::{Chart, Culture, Measurement, Medication, Note, Sex};
