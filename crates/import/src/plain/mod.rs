//! Tables that follow no standard: one for notes, one for patients, one for labs, and so on.

mod corrections;
mod fields;
mod keys;
mod lists;
mod medications;
mod note_details;
mod note_lines;
mod notes;
mod patients;
mod recognize;
mod results;
mod rows;
mod status;
mod visits;
mod vitals;

pub use self::recognize::{
    check_named_columns, has_patient_or_note_id, has_telling_name, is_named_by_user, names_patient_of_notes,
    not_recognized, recognize,
};
use self::rows::Reader;
use self::visits::Visits;
use crate::error::Result;
use crate::shapes::{
    ALLERGIES, LABS, MEDICATIONS, MICROBIOLOGY, PATIENTS, PROBLEMS, PROCEDURES, Shape, VITALS,
};
use crate::sink::Sink;
use crate::table::Tables;

pub const FORMAT: &str = "plain files";

/// Apart from `read`, since tables of another format may rest on these patients.
pub fn read_patient_tables(tables: &Tables, sink: &mut Sink) -> Result<()> {
    let mut reader = Reader::new(sink);
    for table in tables.named(PATIENTS.name) {
        patients::read(&reader.fields(&PATIENTS, table), &mut reader)?;
    }
    reader.finish()
}

pub fn read(tables: &Tables, sink: &mut Sink) -> Result<()> {
    let options = sink.context.options;
    let of = |shape: &'static Shape| {
        tables.named(shape.name).map(move |table| fields::Fields::new(shape, table, options))
    };
    let mut reader = Reader::new(sink);
    let visits = Visits::read(tables, &mut reader)?;
    notes::read(tables, &mut reader)?;
    of(&MEDICATIONS).try_for_each(|it| medications::read(&it, &visits, &mut reader))?;
    of(&MICROBIOLOGY).try_for_each(|it| results::read_cultures(&it, &mut reader))?;
    of(&VITALS).try_for_each(|it| vitals::read(&it, &mut reader))?;
    of(&LABS).try_for_each(|it| results::read_measurements(&it, &mut reader))?;
    of(&ALLERGIES).try_for_each(|it| lists::read_allergies(&it, &mut reader))?;
    of(&PROBLEMS).try_for_each(|it| lists::read_problems(&it, &visits, &mut reader))?;
    of(&PROCEDURES).try_for_each(|it| lists::read_procedures(&it, &mut reader))?;
    // Last, so that a row of the patient's own is not taken for what a relative's row once left.
    reader.turn_to_relatives()?;
    tables
        .named(recognize::RELATIVES)
        .try_for_each(|table| patients::leave_out_relatives(table, &mut reader))?;
    reader.finish()
}
