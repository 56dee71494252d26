//! Patients' records, the chart at a time, and drug names. Knows nothing of files, SQL or tokens.

mod age;
mod chart;
mod clock;
mod drug_classes;
mod drugs;
mod measures;
mod patient;
mod personal_names;
mod record;
mod tokens;
pub mod vital_signs;
mod window;

pub use age::Age;
pub use chart::{
    Chart, Culture, Ending, Measurement, Medication, Note, PastOrder, Procedure, Pronouns, Sensitivity, Sex,
    Susceptibility,
};
pub use clock::wall_clock;
pub use drug_classes::DrugClass;
pub use drugs::{DrugMention, DrugNames};
pub use measures::MeasureKey;
pub use patient::{Birth, Patient};
pub use personal_names::is_personal_name;
pub use record::{Entry, Fact, Kind, NO_KNOWN_ALLERGIES, Record, last_second_of};
pub use window::Window;
