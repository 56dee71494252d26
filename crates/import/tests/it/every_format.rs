//! One invented patient, written in each format, gives the same chart.

use std::sync::Arc;

use jiff::civil::date;
use notewright_chart::{Chart, Measurement, Medication, Note, Sex};
use parquet::data_type::{ByteArray, ByteArrayType, Int64Type};
use parquet::file::writer::SerializedFileWriter;
use serde_json::{Map, Value, json};

use crate::fhir::{attachment, ndjson, patient, resource};
use crate::site::{Site, gzip, zip};

const OMOP: [(&str, &str); 5] = [
    ("person", "person_id,gender_concept_id,year_of_birth,month_of_birth,day_of_birth\np,8532,1985,3,5"),
    ("concept", "concept_id,concept_name\n1,Heparin\n2,Potassium [Moles/volume] in Blood\n3,Progress"),
    (
        "note",
        "note_id,person_id,note_datetime,note_class_concept_id,note_text\n1,p,2031-03-06 12:00:00,3,Stable.",
    ),
    (
        "drug_exposure",
        "drug_exposure_id,person_id,drug_concept_id,drug_exposure_start_date,drug_exposure_end_date,route_source_value\n\
         1,p,1,2031-03-05,2031-03-09,SC",
    ),
    (
        "measurement",
        "measurement_id,person_id,measurement_concept_id,measurement_datetime,value_as_number,unit_source_value,range_high\n\
         1,p,2,2031-03-06 06:00:00,5.60,mEq/L,5.1",
    ),
];

const PLAIN: [(&str, &str); 4] = [
    ("patients", "id,sex,birth_date\np,female,1985-03-05"),
    ("medications", "patient,drug,route,start,end\np,Heparin,SC,2031-03-05,2031-03-09"),
    ("labs", "patient,datetime,test,value,unit,flag\np,2031-03-06 06:00:00,Potassium,5.60,mEq/L,H"),
    ("notes", "patient,datetime,type,text\np,2031-03-06 12:00:00,Progress,Stable."),
];

#[track_caller]
fn check(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) {
    let at = |hour| Some(date(2031, 3, 6).at(hour, 0, 0, 0));
    let lab = Measurement {
        name: "Potassium".into(),
        value: "5.60".into(),
        unit: Some("mEq/L".into()),
        abnormal: true,
        time: at(6),
    };
    let expected = Chart {
        sex: Some(Sex::Female),
        age: Some(46),
        at: at(13),
        medications: vec![Medication {
            name: "Heparin".into(),
            route: Some("SC".into()),
            start: Some(date(2031, 3, 5).into()),
            ..Medication::default()
        }],
        labs: vec![lab],
        notes: vec![Note {
            note_type: "Progress".into(),
            text: "Stable.".into(),
            time: at(12),
            ..Note::default()
        }],
        ..Chart::default()
    };
    let files: Vec<(&str, &[u8])> =
        files.iter().map(|(name, bytes)| (name.as_ref(), bytes.as_ref())).collect();
    let mut site = Site::with(&files);
    assert_eq!(site.chart("p", "2031-03-06 13:00"), expected);
    site.import(&files).unwrap();
    assert_eq!(site.counts(), [1, 1, 1, 1]);
    assert_eq!(Site::with(&[("export.zip", zip(&files))]).chart("p", "2031-03-06 13:00"), expected);
}

fn saved(tables: &[(&str, &str)], extension: &str, save: fn(&str) -> Vec<u8>) -> Vec<(String, Vec<u8>)> {
    tables.iter().map(|(name, table)| (format!("{name}.{extension}"), save(table))).collect()
}

fn cells(table: &str) -> (Vec<&str>, Vec<Vec<&str>>) {
    let mut rows = table.lines().map(|line| line.split(',').collect());
    (rows.next().unwrap(), rows.collect())
}

fn as_json_lines(table: &str) -> Vec<u8> {
    let (header, rows) = cells(table);
    let object = |row: &Vec<&str>| {
        header.iter().zip(row).map(|(key, cell)| (key.to_string(), json!(cell))).collect::<Map<_, _>>()
    };
    rows.iter().map(|row| format!("{}\n", Value::Object(object(row)))).collect::<String>().into()
}

/// Times are in nanoseconds, as pandas writes them.
fn as_parquet(table: &str) -> Vec<u8> {
    let (header, rows) = cells(table);
    let field = |name: &&str| match name.ends_with("datetime") {
        true => format!("required int64 {name} (TIMESTAMP(NANOS,false));"),
        false => format!("required binary {name} (STRING);"),
    };
    let schema = format!("message table {{ {} }}", header.iter().map(field).collect::<String>());
    let schema = Arc::new(parquet::schema::parser::parse_message_type(&schema).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for (index, name) in header.iter().enumerate() {
        let mut column = group.next_column().unwrap().unwrap();
        for cell in rows.iter().map(|row| row[index]) {
            if name.ends_with("datetime") {
                let time: jiff::Timestamp = format!("{cell}Z").parse().unwrap();
                column.typed::<Int64Type>().write_batch(&[time.as_nanosecond() as i64], None, None).unwrap();
            } else {
                column.typed::<ByteArrayType>().write_batch(&[ByteArray::from(cell)], None, None).unwrap();
            }
        }
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn mimic_iii() {
    let tables = [
        ("PATIENTS", "ROW_ID,SUBJECT_ID,GENDER,DOB\n1,p,F,1985-03-05 00:00:00"),
        ("D_LABITEMS", "ROW_ID,ITEMID,LABEL,FLUID\n1,1,Potassium,Blood"),
        (
            "LABEVENTS",
            "ROW_ID,SUBJECT_ID,ITEMID,CHARTTIME,VALUE,VALUEUOM,FLAG\n1,p,1,2031-03-06 06:00:00,5.60,mEq/L,abnormal",
        ),
        (
            "PRESCRIPTIONS",
            "ROW_ID,SUBJECT_ID,STARTDATE,ENDDATE,DRUG,ROUTE\n1,p,2031-03-05,2031-03-09,Heparin,SC",
        ),
        (
            "NOTEEVENTS",
            "ROW_ID,SUBJECT_ID,CHARTDATE,CHARTTIME,CATEGORY,TEXT\n1,p,2031-03-06,2031-03-06 12:00:00,Progress,Stable.",
        ),
    ];
    check(&saved(&tables, "csv.gz", |table| gzip(table)));
}

#[test]
fn mimic_iv() {
    let tables = [
        ("hosp/patients", "subject_id,gender,anchor_age,anchor_year\np,F,45,2030"),
        ("hosp/d_labitems", "itemid,label,fluid\n1,Potassium,Blood"),
        (
            "hosp/labevents",
            "labevent_id,subject_id,itemid,charttime,value,valueuom,flag\n1,p,1,2031-03-06 06:00:00,5.60,mEq/L,abnormal",
        ),
        (
            "hosp/prescriptions",
            "subject_id,pharmacy_id,starttime,stoptime,drug,route\np,1,2031-03-05 00:00:00,2031-03-09 10:00:00,Heparin,SC",
        ),
        (
            "note/radiology",
            "note_id,subject_id,note_type,charttime,text\np-1,p,Progress,2031-03-06 12:00:00,Stable.",
        ),
    ];
    check(&saved(&tables, "csv", |table| table.into()));
}

#[test]
fn fhir() {
    let resources = [
        resource(
            "DocumentReference",
            "1",
            json!({"type": {"text": "Progress"}, "date": "2031-03-06T12:00:00-05:00",
            "content": [{"attachment": attachment("text/html", "<p>Stable.</p>")}]}),
        ),
        resource(
            "MedicationRequest",
            "1",
            json!({"status": "active", "authoredOn": "2031-03-05",
            "medicationCodeableConcept": {"text": "Heparin"}, "dosageInstruction": [{"route": {"text": "SC"}}]}),
        ),
        resource(
            "Observation",
            "1",
            json!({"code": {"text": "Potassium"}, "effectiveDateTime": "2031-03-06T06:00:00-05:00",
            "valueQuantity": {"value": "5.60", "unit": "mEq/L"}, "interpretation": [{"coding": [{"code": "H"}]}]}),
        ),
        patient("p"),
    ];
    check(&ndjson(&resources));
    check(
        &resources
            .iter()
            .map(|it| (format!("{}.json", it["resourceType"].as_str().unwrap()), it.to_string()))
            .collect::<Vec<_>>(),
    );
    let entries = resources.map(|resource| json!({"resource": resource}));
    check(&[("bundle.json", json!({"resourceType": "Bundle", "entry": entries}).to_string())]);
}

#[test]
fn omop() {
    check(&saved(&OMOP, "csv", |table| table.into()));
    check(&saved(&OMOP, "parquet", as_parquet));
}

#[test]
fn plain_tables() {
    check(&saved(&PLAIN, "csv", |table| table.into()));
    check(&saved(&PLAIN, "jsonl", as_json_lines));
    check(&saved(&PLAIN, "parquet", as_parquet));
}

#[test]
fn text_files() {
    let mut files = saved(&PLAIN[..3], "csv", |table| table.into());
    files.push(("p/2031-03-06T12-00 progress.txt".into(), "Stable.\n".into()));
    check(&files);
}

#[test]
fn a_cut_parquet_file_is_refused() {
    let whole = as_parquet(PLAIN[3].1);
    Site::new()
        .check_refusal(&[("notes.parquet", &whole[..whole.len() / 2])], &["notes.parquet", "truncated"]);
}
