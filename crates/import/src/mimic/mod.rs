//! MIMIC-III, and MIMIC-IV with MIMIC-IV-Note. Their tables differ in a few columns only.

mod comments;
mod cultures;
mod measurements;
mod orders;
mod pharmacy;
mod stays;

use std::borrow::Cow;

use jiff::SignedDuration;
use notewright_chart::{Birth, Fact, Patient};
use rustc_hash::FxHashMap;

use self::stays::Stays;
use crate::error::Result;
use crate::facts;
use crate::sink::{IN_ERROR, Item, Sink};
use crate::table::{Part, Role, Table, Tables};
use crate::time::Moment;

pub const FORMAT: &str = "MIMIC";

pub const KNOWN_COLUMNS: &str = "row_id subject_id hadm_id gender dob anchor_age anchor_year itemid label fluid \
    chartdate charttime storetime category iserror text startdate enddate starttime stoptime drug value valuenum \
    valueuom flag icd9_code icd_code icd_version long_title admittime dischtime spec_type_desc org_name result_name";

/// Each table's names, the columns that give it away under any other name, and its part.
const TABLES: [(&str, &str, &[&str], Part); 16] = [
    ("patients", "", &["subject_id", "dob anchor_age", "gender"], Part::Patients),
    ("d_labitems", "", &["itemid", "label", "fluid"], Part::Dictionary),
    ("d_icd_diagnoses", "", &[], Part::Dictionary),
    ("admissions", "", &["subject_id", "hadm_id", "dischtime"], Part::Rows),
    (
        "noteevents",
        "discharge radiology",
        &["subject_id", "text", "chartdate charttime", "category note_seq"],
        Part::Rows,
    ),
    ("prescriptions", "", &["subject_id", "drug", "drug_type"], Part::Rows),
    ("labevents", "", &["subject_id", "itemid", "valueuom", "flag"], Part::Rows),
    ("chartevents", "", &["subject_id", "itemid", "valueuom", "warning"], Part::Rows),
    ("microbiologyevents", "", &["subject_id", "spec_type_desc"], Part::Rows),
    ("diagnoses_icd", "", &[], Part::Rows),
    ("procedures_icd", "", &[], Part::Rows),
    ("d_icd_procedures", "", &[], Part::Dictionary),
    ("caregivers", "", &[], Part::Dictionary),
    ("pharmacy", "", &["subject_id", "pharmacy_id", "proc_type", "frequency"], Part::Rows),
    ("medrecon", "", &["subject_id", "name", "etc_rn"], Part::Rows),
    ("omr", "", &["subject_id", "result_name", "result_value"], Part::Rows),
];

pub fn recognize(table: &Table) -> Option<Role> {
    let name = table.name();
    let by_name = |(own, others, _, part): &&(&str, &str, &[&str], Part)| {
        let fits = match *own {
            // Plain tables may have these names too.
            "patients" => {
                table.has("subject_id")
                    && (table.has("row_id") || !table.has("sex birth_date date_of_birth name"))
            }
            "prescriptions" => table.has("subject_id") && !table.has("dose start medication"),
            "caregivers" => table.has("cgid"),
            "pharmacy" => table.has("subject_id") && table.has("pharmacy_id"),
            "medrecon" => table.has("subject_id") && table.has("stay_id"),
            "admissions" => table.has("hadm_id"),
            _ => {
                *part == Part::Dictionary
                    || name.ends_with("events")
                    || table.has("subject_id row_id hadm_id")
            }
        };
        fits && (own.replace('_', "") == name || others.split_terminator(' ').any(|other| other == name))
    };
    let by_columns = |(_, _, columns, _): &&(&str, &str, &[&str], Part)| {
        !columns.is_empty() && columns.iter().all(|names| table.has(names))
    };
    let &(table_name, _, _, part) = TABLES.iter().find(by_name).or_else(|| TABLES.iter().find(by_columns))?;
    Some(Role { format: FORMAT, table: table_name, part })
}

pub fn edition<'a>(mut tables: impl Iterator<Item = &'a Table>) -> &'static str {
    let only_in_iv =
        "anchor_age note_id labevent_id pharmacy_id starttime icd_version microevent_id stay_id result_name";
    if tables.any(|table| table.has(only_in_iv)) { "MIMIC-IV" } else { "MIMIC-III" }
}

/// The tables that no chart uses, some of which would pass for plain ones.
pub fn is_unused(table: &Table) -> bool {
    let names = "callout cptevents datetimeevents dcpt dhcpcs ditems dischargedetail \
        drgcodes emar emardetail hcpcsevents icustays ingredientevents inputevents inputeventscv inputeventsmv \
        outputevents poe poedetail procedureevents procedureeventsmv radiologydetail \
        services transfers demosubjectid";
    names.split(' ').any(|name| name == table.name()) && table.has("subject_id row_id itemid icd_code code")
}

pub fn read(tables: &Tables, sink: &mut Sink) -> Result<()> {
    tables.named("patients").try_for_each(|table| read_patients(table, sink))?;
    let stays = Stays::read(tables, sink)?;
    let roles = read_caregivers(tables, sink)?;
    for table in tables.named("noteevents") {
        read_notes(table, &sink.key_space("noteevents"), &roles, sink)?;
    }
    orders::read(tables, &stays, sink)?;
    stays::read_diagnoses(tables, &stays, sink)?;
    stays::read_procedures(tables, &stays, sink)?;
    measurements::read(tables, sink)?;
    tables.named("microbiologyevents").try_for_each(|table| cultures::read(table, sink))
}

fn read_patients(table: &Table, sink: &mut Sink) -> Result<()> {
    let id = table.required("subject_id")?;
    let [sex, born, died, age, year] =
        ["gender", "dob", "dod", "anchor_age", "anchor_year"].map(|it| table.column(it));
    sink.read(table, |row| {
        let anchored = row.number(year)?.zip(row.number(age)?);
        let anchored =
            anchored.map(|(year, age)| Birth { year: (year - age) as i16, month: None, day: None });
        Ok(Item::patient(Patient {
            id: row.id(id)?.to_owned(),
            sex: facts::sex(row.text(sex)?),
            birth: row.date(born)?.map(facts::birth).or(anchored),
            death: row.day_or_time(died)?.map(|died| died.end),
            ..Patient::default()
        }))
    })
}

/// By caregiver id. MIMIC-III gives an author's role, such as RN, and no name.
fn read_caregivers(tables: &Tables, sink: &mut Sink) -> Result<FxHashMap<String, String>> {
    let mut roles = FxHashMap::default();
    for table in tables.named("caregivers") {
        let [id, label] = ["cgid", "label"].map(|name| table.column(name));
        sink.read(table, |row| {
            roles.extend(facts::some(row.id(id)?).zip(facts::some(row.text(label)?)));
            Ok(Item::Lookup)
        })?;
    }
    Ok(roles)
}

fn read_notes(table: &Table, space: &str, roles: &FxHashMap<String, String>, sink: &mut Sink) -> Result<()> {
    let (patient, text) = (table.required("subject_id")?, table.required("text")?);
    table.required("chartdate charttime")?;
    let [id, day, time, stored, note_type, in_error] =
        ["row_id note_id", "chartdate", "charttime", "storetime", "category note_type", "iserror"]
            .map(|it| table.column(it));
    let [author, description] = ["cgid", "description"].map(|name| table.column(name));
    let mut with_bad_bytes = 0;
    sink.read(table, |row| {
        let (patient, text) = (row.id(patient)?, row.lossy(text));
        with_bad_bytes += u64::from(matches!(text, Cow::Owned(_)));
        // MIMIC-IV has no date column: it writes a discharge summary's date as midnight.
        let time =
            if day.exists() { row.time(time)? } else { row.day_or_time(time)? }.or(row.day_or_time(day)?);
        let note_type = match row.text(note_type)? {
            "DS" => "Discharge summary",
            "AD" => "Discharge addendum",
            "RR" => "Radiology",
            "AR" => "Radiology addendum",
            other => other,
        };
        let key = row.key(space, id, || {
            format!("{patient} {} {}", facts::key_part(time), text.replace('\r', "").trim())
        })?;
        Ok(match facts::note(note_type, &text) {
            _ if row.is_true(in_error)? => Item::retraction(patient, key, IN_ERROR),
            Ok((mut note, named)) => {
                note.author = roles.get(row.id(author)?).cloned();
                note.is_addendum =
                    note_type.ends_with(" addendum") || row.text(description)?.ends_with("Addendum");
                Item::row(patient, key, facts::event(time, row.time(stored)?, Fact::Note(note))).about(named)
            }
            Err(reason) => Item::retraction(patient, key, reason),
        })
    })?;
    if with_bad_bytes > 0 {
        sink.remark(format!(
            "Notes with bytes that are not UTF-8, each now a \u{fffd}: {with_bad_bytes}. \
             If the file has another encoding, import it again with --encoding."
        ));
    }
    Ok(())
}

fn after(time: Option<Moment>, delay: SignedDuration) -> Option<Moment> {
    time.map(|time| Moment::exact(time.start.saturating_add(delay).max(time.end)))
}
