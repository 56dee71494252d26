//! Patients' records, the chart at a time, and drug names. Knows nothing of files, SQL or tokens.

mod chart;
mod clock;
mod patient;
mod record;
pub mod vital_signs;
mod window;
mod drug_classes;
mod drugs;
mod measures;
mod personal_names;
mod tokens;

pub use chart::{Chart, Culture, Measurement, Medication, Note, Sex};
pub use drug_classes::DrugClass;
pub use drugs::{DrugMention, DrugNames};
pub use measures::MeasureKey;
pub use personal_names::is_personal_name;
pub use clock::wall_clock;
pub use patient::{Birth, Patient};
pub use record::{Entry, Fact, Kind, NO_KNOWN_ALLERGIES, Record, last_second_of};
pub use window::Window;
