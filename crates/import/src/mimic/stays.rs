//! MIMIC's admissions, and the diagnoses and procedures that are coded for each.

use jiff::SignedDuration;
use notewright_chart::{Entry, Fact, Procedure};
use notewright_store::RowKey;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::facts;
use crate::sink::{Item, NO_NAME, Sink};
use crate::table::{Cells, Column, Tables};
use crate::time::Moment;

/// How long a stay's billing codes count as problems: until the next stay's replace them, within these limits.
const CODES_LAST: [SignedDuration; 2] =
    [SignedDuration::from_hours(90 * 24), SignedDuration::from_hours(365 * 24)];

const NO_DISCHARGE: &str = "a diagnosis whose discharge time is not in ADMISSIONS";

#[derive(Default)]
pub struct Stays {
    /// By admission id.
    discharges: FxHashMap<String, Moment>,
    by_patient: FxHashMap<String, Vec<Moment>>,
}

impl Stays {
    pub fn read(tables: &Tables, sink: &mut Sink) -> Result<Stays> {
        let (mut stays, space) = (Stays::default(), sink.key_space("admissions"));
        let reason_space = sink.key_space("admitting diagnosis");
        for table in tables.named("admissions") {
            let admission = table.required("hadm_id")?;
            let [patient, admitted, discharged, reason] =
                ["subject_id", "admittime", "dischtime", "diagnosis"].map(|name| table.column(name));
            let mut reasons = Vec::new();
            sink.read(table, |row| {
                let (patient, admission) = (row.id(patient)?, row.id(admission)?);
                let (admitted, discharged) = (row.time(admitted)?, row.time(discharged)?);
                if let Some(discharged) = discharged {
                    stays.discharges.insert(admission.to_owned(), discharged);
                    stays.by_patient.entry(patient.to_owned()).or_default().push(discharged);
                }
                if admitted.is_none() || patient.is_empty() {
                    return Ok(Item::Lookup);
                }
                let item = |space, fact| {
                    Item::row(
                        patient,
                        RowKey::of(space, admission),
                        Some(facts::standing(admitted, discharged, fact)),
                    )
                };
                if !row.text(reason)?.is_empty() {
                    reasons.push((row.place, item(&reason_space, facts::problem(row.text(reason)?))));
                }
                Ok(item(&space, Fact::Stay))
            })?;
            reasons.into_iter().try_for_each(|(place, item)| sink.push(&table.file.path, place, item))?;
        }
        Ok(stays)
    }

    pub fn discharge(&self, admission: &str) -> Option<Moment> {
        self.discharges.get(admission).copied()
    }

    fn end_of_codes(&self, patient: &str, discharged: Moment) -> Moment {
        let [least, most] = CODES_LAST.map(|length| discharged.end.saturating_add(length));
        let later = self.by_patient.get(patient).into_iter().flatten().filter(|other| **other > discharged);
        let before_next = later.min().map(|next| next.end.saturating_sub(SignedDuration::from_secs(1)));
        Moment::exact(before_next.map_or(most, |time| time.clamp(least, most)))
    }
}

/// Diagnoses are coded after the stay, so they count from its end.
pub fn read_diagnoses(tables: &Tables, stays: &Stays, sink: &mut Sink) -> Result<()> {
    let (titles, space) = (read_titles(tables, "d_icd_diagnoses", sink)?, sink.key_space("diagnoses_icd"));
    for table in tables.named("diagnoses_icd") {
        let (patient, admission) = (table.required("subject_id")?, table.required("hadm_id")?);
        let code = table.required("icd9_code icd_code")?;
        let [id, version, rank] = ["row_id", "icd_version", "seq_num"].map(|name| table.column(name));
        sink.read(table, |row| {
            let (patient, admission, rank) = (row.id(patient)?, row.id(admission)?, row.id(rank)?);
            let Some(discharged) = stays.discharge(admission) else { return Ok(Item::skipped(NO_DISCHARGE)) };
            let Some(code) = full_code(row, version, code)? else { return Ok(Item::skipped(NO_NAME)) };
            let key = row.key(&space, id, || format!("{patient} {admission} {rank}"))?;
            if is_external_cause(&code) {
                return Ok(Item::retraction(patient, key, "a code for the cause or place of an injury"));
            }
            let problem = facts::problem(titles.get(&code).unwrap_or(&code));
            let mut entry =
                facts::standing(Some(discharged), Some(stays.end_of_codes(patient, discharged)), problem);
            // A chart lists problems newest first and shows no time, so a second per rank keeps the coder's order.
            let rank = SignedDuration::from_secs(rank.parse::<u8>().unwrap_or(u8::MAX).into());
            entry.time = Some(discharged.start.saturating_sub(rank));
            Ok(Item::row(patient, key, Some(entry)))
        })?;
    }
    Ok(())
}

/// MIMIC-III does not date them, so there they count from discharge.
pub fn read_procedures(tables: &Tables, stays: &Stays, sink: &mut Sink) -> Result<()> {
    let (titles, space) = (read_titles(tables, "d_icd_procedures", sink)?, sink.key_space("procedures_icd"));
    for table in tables.named("procedures_icd") {
        let (patient, admission) = (table.required("subject_id")?, table.required("hadm_id")?);
        let code = table.required("icd9_code icd_code")?;
        let [id, version, rank, day] =
            ["row_id", "icd_version", "seq_num", "chartdate"].map(|it| table.column(it));
        sink.read(table, |row| {
            let (patient, admission, rank) = (row.id(patient)?, row.id(admission)?, row.id(rank)?);
            let Some(title) = full_code(row, version, code)?.and_then(|code| titles.get(&code)) else {
                return Ok(Item::skipped("a procedure that D_ICD_PROCEDURES does not name"));
            };
            let fact = Fact::Procedure(Procedure { name: title.clone(), time: None });
            let entry = match row.day_or_time(day)? {
                None => stays.discharge(admission).map(|it| Entry {
                    time: None,
                    known: it.end,
                    until: None,
                    fact,
                }),
                day => facts::event(day, None, fact),
            };
            Ok(Item::row(patient, row.key(&space, id, || format!("{patient} {admission} {rank}"))?, entry))
        })?;
    }
    Ok(())
}

fn read_titles(tables: &Tables, name: &'static str, sink: &mut Sink) -> Result<FxHashMap<String, String>> {
    let mut titles = FxHashMap::default();
    for table in tables.named(name) {
        let (code, title) =
            (table.required("icd9_code icd_code")?, table.required("long_title short_title")?);
        let version = table.column("icd_version");
        sink.read(table, |row| {
            titles.extend(full_code(row, version, code)?.zip(facts::some(row.text(title)?)));
            Ok(Item::Lookup)
        })?;
    }
    Ok(titles)
}

fn full_code(row: &Cells, version: Column, code: Column) -> Result<Option<String>> {
    let (version, code) = (if row.id(version)? == "10" { 10 } else { 9 }, row.text(code)?);
    Ok((!code.is_empty()).then(|| format!("ICD-{version} {code}")))
}

fn is_external_cause(code: &str) -> bool {
    code.starts_with("ICD-9 E")
        || code.strip_prefix("ICD-10 ").is_some_and(|it| it.starts_with(['V', 'W', 'X', 'Y']))
}
