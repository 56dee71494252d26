//! Patients' records, the chart at a time, and the names of drugs, measures and people.
//! Knows nothing of files, SQL or a model's tokens.

mod age;
mod allergies;
mod chart;
mod clock;
pub mod dosing;
mod drug_classes;
mod drugs;
mod entry;
pub mod lexer;
pub mod lexicon;
mod line_breaks;
mod measures;
mod non_drugs;
mod order_groups;
mod orders;
mod panels;
mod patient;
mod people;
mod personal_names;
pub mod quantity;
mod record;
mod row;
mod stays;
mod tokens;
pub mod vital_signs;
mod window;

pub use age::Age;
pub use chart::{
    Chart, Culture, Ending, Measurement, Medication, Note, Part, PastOrder, Procedure, Pronouns, Sensitivity,
    Sex, Susceptibility,
};
pub use clock::wall_clock;
pub use drug_classes::DrugClass;
pub use drugs::{DrugMention, DrugNames};
pub use entry::{Entry, Fact, Kind, last_second_of};
pub use line_breaks::with_plain_breaks;
pub use measures::{MeasureKey, WrittenName};
pub use non_drugs::{NonDrug, is_supply};
pub use order_groups::OrderGroup;
pub use orders::{Regimen, Step};
pub use panels::{Panel, Test, panels};
pub use patient::{Birth, NamedPatient, Patient, letters_and_digits};
pub use people::{FEWEST_PEOPLE, MOST_COPIES, Person, are_enough_people, marks_of_identity, plain_number};
pub use personal_names::is_personal_name;
pub use record::{NO_KNOWN_ALLERGIES, Record};
pub use row::{PatientRow, Row, RowKey, stable_hash};
pub use stays::Stay;
pub use window::Window;
