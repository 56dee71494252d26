//! Which plain table a file is.

use std::path::Path;

use super::fields::Fields;
use super::{FORMAT, vitals};
use crate::error::{Error, Result, quoted};
use crate::options::Options;
use crate::shapes::{ALLERGIES, NOTE_DETAILS, NOTES, PATIENTS, PROCEDURES, SHAPES, STAYS, VITALS};
use crate::table::{Part, Role, Table, normalize};

/// In place of a shape's name, for a table about other people than the patients.
pub const RELATIVES: &str = "relatives";

/// The shapes that come first in `SHAPES`, which a table's own headers can prove. The rest take what they leave.
const MAIN_SHAPES: usize = 8;

pub fn recognize(table: &Table, options: &Options) -> Option<Role> {
    let shape = shape_of(table, options).map(|fields| fields.shape.name);
    let name = if is_about_relatives(table, shape, options) { RELATIVES } else { shape? };
    let part = if name == "patients" { Part::Patients } else { Part::Rows };
    Some(Role { format: FORMAT, table: name, part })
}

/// Whether the table's name says what it holds.
pub fn has_telling_name(table: &Table, options: &Options) -> bool {
    SHAPES.iter().any(|shape| Fields::new(shape, table, options).is_named())
}

pub fn names_patient_of_notes(table: &Table, options: &Options) -> bool {
    Fields::new(&NOTES, table, options).has("patient")
}

/// A cover sheet, even one called "Notes", has neither.
pub fn has_patient_or_note_id(table: &Table, options: &Options) -> bool {
    Fields::new(&PATIENTS, table, options).has("patient")
        || names_patient_of_notes(table, options)
        || Fields::new(&NOTE_DETAILS, table, options).has("id")
}

/// The table as it was taken when older workspaces keyed its rows.
pub fn former_fields<'a>(table: &'a Table, options: &'a Options) -> Option<Fields<'a>> {
    main_shape(SHAPES[..MAIN_SHAPES].iter().map(|shape| Fields::former(shape, table, options)).collect())
}

pub fn is_named_by_user(table: &Table, options: &Options) -> bool {
    options.columns.iter().any(|named| table.has(&normalize(&named.header)))
}

/// A misspelt header must not silently leave a field to be guessed.
pub fn check_named_columns(options: &Options, tables: &[&Table]) -> Result<()> {
    let mut headers = options.columns.iter().map(|named| &named.header);
    match headers.find(|header| !tables.iter().any(|table| table.has(&normalize(header)))) {
        Some(header) => {
            Err(Error::Request(format!("no table has the column {} that --column names", quoted(header))))
        }
        None => Ok(()),
    }
}

pub fn not_recognized(table: &Table) -> Error {
    table.lacks(
        "the columns of any known table. For a plain table, name them, as in \
         --column patient=MRN --column text=BODY --column date=WRITTEN",
    )
}

pub fn is_complete(fields: &Fields) -> bool {
    let has_any = |names: &[&str]| names.iter().any(|field| fields.has(field));
    match fields.shape.name {
        // "patient_visits.csv" is no list of patients.
        "patients" => fields.has("patient") && has_any(&["sex", "birth", "name", "family"]),
        "labs" => fields.has("test") && fields.has("value"),
        "vitals" => {
            (fields.has("test") && fields.has("value"))
                || (vitals::count_signs(fields) > 0 && fields.has("patient") && has_any(&["date", "time"]))
        }
        "note_details" => {
            fields.has("id") && has_any(&["patient", "type", "date", "time", "author", "status"])
        }
        "procedures" | "stays" => fields.has(fields.main_field()) && fields.has("patient"),
        _ => fields.has(fields.main_field()),
    }
}

fn shape_of<'a>(table: &'a Table, options: &'a Options) -> Option<Fields<'a>> {
    let of = |shape| Fields::new(shape, table, options);
    // The drugs in "drug_allergies.csv" are the last that the patient should be said to take.
    let allergies = of(&ALLERGIES);
    let main = main_shape(SHAPES[..MAIN_SHAPES].iter().map(|shape| of(shape)).collect());
    let is_of_drugs = main.as_ref().is_some_and(|it| it.shape.name == "medications");
    if is_of_drugs
        && is_complete(&allergies)
        && (allergies.is_named() || (allergies.has("reaction") && !table.has("dose")))
    {
        return Some(allergies);
    }
    if main.as_ref().is_some_and(is_complete) {
        return main;
    }
    let fits = |fields: &Fields| {
        let is_evident = fields.has_telltale() || fields.is_told(fields.main_field());
        is_complete(fields) && (fields.is_named() || is_evident)
    };
    let other = [&NOTE_DETAILS, &PROCEDURES, &STAYS].into_iter().map(of).find(fits);
    let signs = || Some(of(&VITALS)).filter(|it| is_complete(it) && vitals::count_signs(it) > 1);
    match main {
        // Such a table is refused for the column that it lacks.
        Some(main) => {
            other.filter(|it| (main.shape.name, it.shape.name) == ("notes", "note_details")).or(Some(main))
        }
        None => other.or_else(signs),
    }
}

fn main_shape(mut candidates: Vec<Fields>) -> Option<Fields> {
    // A file called just "notes" that lacks a column is an error, not a table to pass over.
    let is_called = |it: &Fields| {
        let (own, name) = (it.shape.name, it.table.name());
        [Some(own), own.strip_suffix('s')].contains(&Some(&name))
            || (own, &*name) == ("medications", "prescriptions")
    };
    let is_told = |it: &Fields| match it.shape.name {
        "patients" => it.is_told("sex") || it.is_told("birth"),
        _ => it.is_told(it.main_field()),
    };
    let is_evident = |it: &Fields| it.has_telltale() && (it.shape.name == "notes" || it.has("patient"));
    let first = |fits: &dyn Fn(&Fields) -> bool| candidates.iter().position(|it| is_complete(it) && fits(it));
    let index = (candidates.iter().position(is_called))
        .or_else(|| first(&|it| it.shape.name != "patients" && it.is_named()))
        .or_else(|| first(&is_told))
        .or_else(|| first(&is_evident))
        .or_else(|| first(&|it| it.is_named()))?;
    Some(candidates.swap_remove(index))
}

fn is_about_relatives(table: &Table, shape: Option<&str>, options: &Options) -> bool {
    const NAMES: &str = "family famhx famhist fhx relative nextofkin emergencycontact guarantor";
    const SPECIALTIES: &str = "familymedicine familypractice familyclinic familyplanning familymeeting";
    const COLUMNS: &str = "relative relatives relationship relation family_member relative_type relative_name \
        relation_c_name relationship_c_name fam_relation_c_name relationship_to_patient relation_to_patient \
        family_relationship";
    // A sheet is about relatives also if its workbook is.
    let file = Path::new(&table.file.path).file_name().unwrap_or_default().to_string_lossy();
    let name = format!("{} {}", table.name(), normalize(&file));
    let name = SPECIALTIES.split(' ').fold(name, |name, specialty| name.replace(specialty, ""));
    // In a list of patients or of notes, such a column describes the insured, a contact or an informant.
    let is_own = shape == Some("notes")
        || (shape == Some("patients") && Fields::new(&PATIENTS, table, options).is_named());
    NAMES.split(' ').any(|word| name.contains(word)) || (!is_own && table.has(COLUMNS))
}
