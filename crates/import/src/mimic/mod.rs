//! MIMIC-III, and MIMIC-IV with MIMIC-IV-Note. Their tables differ in a few columns only.

mod measurements;

use std::borrow::Cow;

use notewright_chart::{Birth, Entry, Fact, Medication, Patient};
use notewright_store::RowKey;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::facts::{self, some};
use crate::sink::{IN_ERROR, Item, NO_TEXT, Sink};
use crate::table::Table;
use crate::table::{Part, Role, Tables};
use crate::time::Moment;

pub const FORMAT: &str = "MIMIC";

pub const KNOWN_COLUMNS: &str = "row_id subject_id hadm_id gender dob anchor_age anchor_year itemid label fluid \
    chartdate charttime storetime category iserror text startdate enddate starttime stoptime drug value valuenum \
    valueuom flag icd9_code icd_code icd_version long_title admittime dischtime spec_type_desc org_name result_name";

/// Each table's names, the columns that give it away under any other name, and its part.
const TABLES: [(&str, &str, &[&str], Part); 11] = [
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
    let names = "callout caregivers cptevents datetimeevents dcpt dhcpcs dicdprocedures ditems dischargedetail \
        drgcodes emar emardetail hcpcsevents icustays ingredientevents inputevents inputeventscv inputeventsmv \
        outputevents pharmacy poe poedetail procedureevents procedureeventsmv proceduresicd radiologydetail \
        services transfers demosubjectid";
    names.split(' ').any(|name| name == table.name()) && table.has("subject_id row_id itemid icd_code code")
}

pub fn read(tables: &Tables, sink: &mut Sink) -> Result<()> {
    tables.named("patients").try_for_each(|table| read_patients(table, sink))?;
    let mut discharges = Discharges::default();
    for table in tables.named("admissions") {
        read_admissions(table, &sink.key_space("admissions"), &mut discharges, sink)?;
    }
    for table in tables.named("noteevents") {
        read_notes(table, &sink.key_space("noteevents"), sink)?;
    }
    for table in tables.named("prescriptions") {
        read_prescriptions(table, &sink.key_space("prescriptions"), &discharges, sink)?;
    }
    read_diagnoses(tables, &sink.key_space("diagnoses_icd"), &discharges, sink)?;
    measurements::read(tables, sink)
}

/// By admission id.
type Discharges = FxHashMap<String, Moment>;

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

fn read_admissions(table: &Table, space: &str, discharges: &mut Discharges, sink: &mut Sink) -> Result<()> {
    let admission = table.required("hadm_id")?;
    let [patient, admitted, discharged] =
        ["subject_id", "admittime", "dischtime"].map(|name| table.column(name));
    sink.read(table, |row| {
        let (patient, admission, discharged) = (row.id(patient)?, row.id(admission)?, row.time(discharged)?);
        if let Some(discharged) = discharged {
            discharges.insert(admission.to_owned(), discharged);
        }
        Ok(match row.time(admitted)? {
            Some(admitted) if !patient.is_empty() => {
                let stay = facts::standing(Some(admitted), discharged, Fact::Stay);
                Item::row(patient, RowKey::of(space, admission), Some(stay))
            }
            _ => Item::Lookup,
        })
    })
}

fn read_notes(table: &Table, space: &str, sink: &mut Sink) -> Result<()> {
    let (patient, text) = (table.required("subject_id")?, table.required("text")?);
    table.required("chartdate charttime")?;
    let [id, day, time, stored, note_type, in_error] =
        ["row_id note_id", "chartdate", "charttime", "storetime", "category note_type", "iserror"]
            .map(|it| table.column(it));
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
            Some(note) => Item::row(patient, key, facts::event(time, row.time(stored)?, note)),
            None => Item::retraction(patient, key, NO_TEXT),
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

fn read_prescriptions(table: &Table, space: &str, discharges: &Discharges, sink: &mut Sink) -> Result<()> {
    let (patient, drug) = (table.required("subject_id")?, table.required("drug")?);
    let start = table.required("startdate starttime")?;
    let [id, order, admission, end, amount, unit, route, daily] = [
        "row_id",
        "pharmacy_id",
        "hadm_id",
        "enddate stoptime",
        "dose_val_rx",
        "dose_unit_rx",
        "route",
        "doses_per_24_hrs",
    ]
    .map(|name| table.column(name));
    let has_times = table.has("starttime");
    sink.read(table, |row| {
        let time = |column| if has_times { row.time(column) } else { row.day_or_time(column) };
        let (patient, drug, start) = (row.id(patient)?, row.text(drug)?, time(start)?);
        // An inpatient order ends with the stay at the latest.
        let end = time(end)?.or(discharges.get(row.id(admission)?).copied());
        let is_container =
            matches!(drug.split([' ', '.']).next(), Some("Bag" | "Vial" | "Syringe" | "Soln" | "AMP"));
        let fact = Fact::Medication(Medication {
            name: if is_container { "" } else { drug }.to_owned(),
            dose: facts::dose(&row.quantity(amount)?, row.text(unit)?),
            route: some(row.text(route)?),
            frequency: row
                .number(daily)?
                .filter(|count| *count > 0.0)
                .map(|count| facts::times_per(count, 1.0, "d")),
            ..Medication::default()
        });
        let key = match row.id(order)? {
            "" => row.key(space, id, || format!("{patient} {drug} {}", facts::key_part(start)))?,
            order => RowKey::derived(&[space, patient, order, drug]),
        };
        let entry = match start.or(end) {
            Some(_) => facts::standing(start.or(end), end, fact),
            None => Entry { time: None, known: jiff::civil::DateTime::MAX, until: None, fact },
        };
        Ok(Item::row(patient, key, Some(entry)))
    })
}

/// Diagnoses are coded after the stay, so they count from its end.
fn read_diagnoses(tables: &Tables, space: &str, discharges: &Discharges, sink: &mut Sink) -> Result<()> {
    let version_of = |version: &str| if version == "10" { "10" } else { "9" };
    let mut titles = FxHashMap::default();
    for table in tables.named("d_icd_diagnoses") {
        let (code, title) =
            (table.required("icd9_code icd_code")?, table.required("long_title short_title")?);
        let version = table.column("icd_version");
        sink.read(table, |row| {
            titles.insert(
                format!("ICD-{} {}", version_of(row.id(version)?), row.text(code)?),
                row.text(title)?.to_owned(),
            );
            Ok(Item::Lookup)
        })?;
    }
    for table in tables.named("diagnoses_icd") {
        let (patient, admission) = (table.required("subject_id")?, table.required("hadm_id")?);
        let code = table.required("icd9_code icd_code")?;
        let [id, version, rank] = ["row_id", "icd_version", "seq_num"].map(|name| table.column(name));
        sink.read(table, |row| {
            let (patient, admission, rank) = (row.id(patient)?, row.id(admission)?, row.id(rank)?);
            let Some(discharged) = discharges.get(admission) else {
                return Ok(Item::skipped("a diagnosis whose discharge time is not in ADMISSIONS"));
            };
            if row.text(code)?.is_empty() {
                return Ok(Item::skipped(crate::sink::NO_NAME));
            }
            let code = format!("ICD-{} {}", version_of(row.id(version)?), row.text(code)?);
            let entry =
                facts::standing(Some(*discharged), None, facts::problem(titles.get(&code).unwrap_or(&code)));
            Ok(Item::row(
                patient,
                row.key(space, id, || format!("{patient} {admission} {rank}"))?,
                Some(entry),
            ))
        })?;
    }
    Ok(())
}
