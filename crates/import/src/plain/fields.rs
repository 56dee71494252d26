//! Which plain table a file is, and which of its columns holds what.

use super::FORMAT;
use crate::error::{Error, Result, quoted};
use crate::plan::{Part, Role};
use crate::table::{Column, Table, normalize};
use crate::{ColumnName, Options};

/// A field's name for `--column`, and the headers that mean it without being told, best first.
type Field = (&'static str, &'static str);

pub struct Shape {
    pub name: &'static str,
    /// Words in the file's name that mean this table.
    file_words: &'static str,
    /// Headers that mean this table whatever the file is called.
    telltales: &'static str,
    /// The first is the one that the table cannot do without.
    fields: &'static [Field],
}

const PATIENT: Field = (
    "patient",
    "patient_id patient subject_id person_id pat_id pt_id pid patient_number patient_no mrn patient_mrn pat_mrn_id \
     medical_record_number",
);
const DATE: Field = (
    "date",
    "date note_date chart_date service_date date_of_service collection_date collected_date specimen_date lab_date \
     visit_date encounter_date",
);
const TIME: Field = (
    "time",
    "datetime timestamp time note_datetime note_time chart_time written written_at authored authored_at collected \
     collected_at collection_time drawn drawn_at taken_at lab_time measured_at observed_at effective recorded_at created_at",
);
const REPORTED: Field = (
    "reported",
    "reported reported_at resulted resulted_at result_time result_date issued store_time signed signed_at filed_at",
);
const START: Field = (
    "start",
    "start start_time start_datetime start_date started started_at begin from recorded recorded_at recorded_date onset \
     onset_date order_date ordered_at authored_on datetime timestamp date time",
);
const END: Field = (
    "end",
    "end end_time end_datetime end_date stop stop_time stop_date stopped stopped_at ended to until resolved resolved_date",
);
const STATUS: Field =
    ("status", "status note_status order_status result_status verification_status clinical_status");
const RETRACTED: Field =
    ("retracted", "retracted is_error error entered_in_error deleted is_deleted cancelled");
const VALUE: Field = ("value", "value result result_value lab_value value_num");
const UNIT: Field = ("unit", "unit units uom value_uom result_unit");
const FLAG: Field = ("flag", "flag abnormal is_abnormal abnormal_flag interpretation");

#[rustfmt::skip]
pub const SHAPES: [Shape; 8] = [
    Shape {
        name: "notes",
        file_words: "note document report letter",
        telltales: "text note_text body note_body report_text",
        fields: &[
            ("text", "text note_text note body note_body content report_text report narrative"),
            ("type", "note_type type category document_type kind title note_title"),
            ("id", "note_id document_id id"),
            PATIENT, DATE, TIME, REPORTED, STATUS, RETRACTED,
        ],
    },
    Shape {
        name: "medications",
        file_words: "med drug prescription",
        telltales: "medication medication_name drug drug_name med_name",
        fields: &[
            ("drug", "medication medication_name drug drug_name med med_name name description"),
            ("dose", "dose dosage dose_value"),
            ("unit", "dose_unit dose_units unit units"),
            ("route", "route"),
            ("frequency", "frequency freq schedule sig"),
            ("id", "medication_id order_id prescription_id id"),
            PATIENT, START, END, STATUS, RETRACTED,
        ],
    },
    Shape {
        name: "microbiology",
        file_words: "micro culture",
        telltales: "organism",
        fields: &[
            ("organism", "organism result"),
            ("specimen", "specimen specimen_type source sample"),
            ("id", "culture_id id"),
            PATIENT, DATE, TIME, REPORTED, STATUS, RETRACTED,
        ],
    },
    Shape {
        name: "vitals",
        file_words: "vital",
        telltales: "vital vital_sign vital_name",
        fields: &[
            ("test", "vital vital_sign vital_name name type measurement description"),
            ("id", "vital_id id"),
            VALUE, UNIT, FLAG, PATIENT, DATE, TIME, REPORTED, STATUS, RETRACTED,
        ],
    },
    Shape {
        name: "labs",
        file_words: "lab result observation",
        telltales: "test test_name lab lab_name lab_test analyte component value",
        fields: &[
            ("test", "test test_name lab lab_name lab_test analyte component name label description"),
            ("specimen", "specimen specimen_type fluid"),
            ("low", "low range_low ref_low reference_low"),
            ("high", "high range_high ref_high reference_high"),
            ("id", "lab_id result_id id"),
            VALUE, UNIT, FLAG, PATIENT, DATE, TIME, REPORTED, STATUS, RETRACTED,
        ],
    },
    Shape {
        name: "allergies",
        file_words: "allerg",
        telltales: "allergy allergen",
        fields: &[
            ("allergy", "allergy allergen substance agent drug name description"),
            ("id", "allergy_id id"),
            PATIENT, START, END, STATUS, RETRACTED,
        ],
    },
    Shape {
        name: "problems",
        file_words: "problem condition diagnos",
        telltales: "problem condition diagnosis",
        fields: &[
            ("problem", "problem condition diagnosis name description"),
            ("id", "problem_id id"),
            PATIENT, START, END, STATUS, RETRACTED,
        ],
    },
    Shape {
        name: "patients",
        file_words: "patient demographic people person",
        telltales: "sex gender birth_date date_of_birth dob",
        fields: &[
            ("patient", "patient_id patient subject_id person_id pat_id pt_id pid patient_number patient_no id mrn"),
            ("sex", "sex gender"),
            ("birth", "birth_date date_of_birth dob birth born birthday birth_year year_of_birth"),
            ("death", "death_date date_of_death dod died"),
            ("name", "name patient_name full_name"),
            ("given", "first_name given_name first given"),
            ("family", "last_name family_name surname last family"),
            ("mrn", "mrn medical_record_number"),
        ],
    },
];

impl Shape {
    pub fn main_field(&self) -> &'static str {
        self.fields[0].0
    }

    pub fn column(&self, table: &Table, options: &Options, field: &str) -> Column {
        let headers = self.fields.iter().find(|(name, _)| *name == field).map_or("", |(_, headers)| headers);
        let told = |field: &str| {
            let named = self.named_by_user(options).filter(|named| named.field == field);
            named.map(|named| table.column(&normalize(&named.header))).find(|column| column.exists())
        };
        match (told(field), field) {
            (Some(column), _) => column,
            (None, _) if headers.is_empty() => Column::default(),
            (None, "start") => told("date").or_else(|| told("time")).unwrap_or_else(|| table.column(headers)),
            // A date that the user has named is not overruled by a guess such as "created_at".
            (None, "time") if told("date").is_some() => table.column("time"),
            (None, _) => table.column(headers),
        }
    }

    pub fn required(&self, table: &Table, options: &Options, field: &str) -> Result<Column> {
        let column = self.column(table, options, field);
        let lacks = || {
            table.lacks(&format!("the {field} of these {}; name it with --column {field}=HEADER", self.name))
        };
        column.exists().then_some(column).ok_or_else(lacks)
    }

    fn named_by_user<'a>(&self, options: &'a Options) -> impl Iterator<Item = &'a ColumnName> {
        options.columns.iter().filter(|named| named.table.as_deref().is_none_or(|table| table == self.name))
    }
}

pub fn known_columns() -> impl Iterator<Item = &'static str> {
    SHAPES.iter().flat_map(|shape| shape.fields).map(|(_, headers)| *headers)
}

/// The field that `--column` means, by its own name or by a header that would have been recognised.
pub fn field_called(table: Option<&str>, name: &str) -> Result<&'static str, String> {
    let fields = || {
        SHAPES.iter().filter(|shape| table.is_none_or(|it| it == shape.name)).flat_map(|shape| shape.fields)
    };
    let by_header = || fields().find(|(_, headers)| headers.split(' ').any(|header| header == name));
    fields().find(|(field, _)| *field == name).or_else(by_header).map(|(field, _)| *field).ok_or_else(|| {
        let mut known: Vec<&str> = fields().map(|(field, _)| *field).collect();
        known.sort_unstable();
        known.dedup();
        match known.is_empty() {
            true => format!("the tables are {}", SHAPES.map(|shape| shape.name).join(", ")),
            false => format!("the fields are {}", known.join(", ")),
        }
    })
}

pub fn recognize(table: &Table, options: &Options) -> Option<Role> {
    let name = table.name();
    let has = |shape: &Shape, field| shape.column(table, options, field).exists();
    let is_named = |shape: &&Shape| shape.file_words.split(' ').any(|word| name.contains(word));
    let is_told = |shape: &&Shape| {
        let has_header = |named: &&ColumnName| table.has(&normalize(&named.header));
        let mut named = shape.named_by_user(options).filter(has_header).map(|named| named.field.as_str());
        named.any(|field| {
            if shape.name == "patients" {
                matches!(field, "sex" | "birth")
            } else {
                field == shape.main_field()
            }
        })
    };
    // "patient_visits.csv" is no list of patients.
    let is_complete = |shape: &&Shape| match shape.name {
        "patients" => {
            has(shape, "patient") && ["sex", "birth", "name", "family"].iter().any(|field| has(shape, field))
        }
        "labs" | "vitals" => has(shape, "test") && has(shape, "value"),
        _ => has(shape, shape.main_field()),
    };
    let is_evident =
        |shape: &&Shape| table.has(shape.telltales) && (shape.name == "notes" || has(shape, "patient"));
    // A file called just "notes" that lacks a column is an error, not a table to pass over.
    let is_called = |shape: &&Shape| {
        [Some(shape.name), shape.name.strip_suffix('s')].contains(&Some(&name))
            || (shape.name, &*name) == ("medications", "prescriptions")
    };
    let complete = || SHAPES.iter().filter(is_complete);
    let shape = (SHAPES.iter().find(is_called))
        .or_else(|| complete().filter(|shape| shape.name != "patients").find(is_named))
        .or_else(|| complete().find(is_told))
        .or_else(|| complete().find(is_evident))
        .or_else(|| complete().find(is_named))?;
    let part = if shape.name == "patients" { Part::Patients } else { Part::Rows };
    Some(Role { format: FORMAT, table: shape.name, part })
}

pub fn is_named_by_user(table: &Table, options: &Options) -> bool {
    options.columns.iter().any(|named| table.has(&normalize(&named.header)))
}

/// A misspelt header must not silently leave a field to be guessed.
pub fn check_named_columns(options: &Options, tables: &[&Table]) -> Result<()> {
    match options
        .columns
        .iter()
        .find(|named| !tables.iter().any(|table| table.has(&normalize(&named.header))))
    {
        Some(named) => Err(Error::Request(format!(
            "no table has the column {} that --column names",
            quoted(&named.header)
        ))),
        None => Ok(()),
    }
}

pub fn not_recognized(table: &Table) -> Error {
    table.lacks(
        "the columns of any known table. For a plain table, name them, as in \
         --column patient=MRN --column text=BODY --column date=WRITTEN",
    )
}
