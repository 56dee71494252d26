use crate::site::{Site, reasons};

pub const PATIENTS: (&str, &str) =
    ("PATIENTS.csv", "ROW_ID,SUBJECT_ID,GENDER,DOB\n1,7,F,2104-03-05 00:00:00\n");
pub const NOTES_HEADER: &str =
    "ROW_ID,SUBJECT_ID,HADM_ID,CHARTDATE,CHARTTIME,STORETIME,CATEGORY,ISERROR,TEXT\n";
const PATIENTS_IV: (&str, &str) =
    ("hosp/patients.csv", "subject_id,gender,anchor_age,anchor_year\n7,F,46,2150\n");
const ADMISSIONS: (&str, &str) =
    ("ADMISSIONS.csv", "SUBJECT_ID,HADM_ID,DISCHTIME\n7,70,2150-06-20 14:00:00\n");
const LAB_ITEMS: (&str, &str) =
    ("D_LABITEMS.csv", "ITEMID,LABEL,FLUID\n1,Potassium,Blood\n2,Potassium,Urine\n");

fn with_notes(rows: &str) -> Site {
    Site::with(&[PATIENTS, ("NOTEEVENTS.csv", &format!("{NOTES_HEADER}{rows}"))])
}

#[test]
fn a_note_with_only_a_date_counts_from_the_end_of_its_day() {
    let site = with_notes(
        "1,7,,2150-06-15,,,Discharge summary,,Home.\n2,7,,2150-06-15,2150-06-15 09:00:00,,\"Physician \",,Better.\n",
    );
    site.check("7", "2150-06-15 23:00", &["note Physician: Better."]);
    site.check("7", "2150-06-16", &["note Physician: Better.", "note Discharge summary: Home."]);
}

#[test]
fn a_note_counts_from_when_it_was_stored() {
    let site = with_notes("1,7,,2150-06-15,2150-06-15 09:00:00,2150-06-15 11:00:00,Nursing,,Slept.\n");
    site.check("7", "2150-06-15 10:59", &[]);
    site.check("7", "2150-06-15 11:00", &["note Nursing: Slept."]);
}

#[test]
fn an_author_s_chart_holds_neither_the_note_nor_its_saved_copies() {
    let site = with_notes(
        "1,7,,2150-06-15,2150-06-15 09:00:00,2150-06-15 09:05:00,Nursing,,Slept\n\
         2,7,,2150-06-15,2150-06-15 09:00:00,2150-06-15 11:00:00,Nursing,,Slept well.\n\
         3,7,,2150-06-15,,,Discharge summary,,Home.\n",
    );
    let patient = site.workspace.patients_with_notes().unwrap()[0];
    let notes = site.workspace.notes_newest_first(patient, usize::MAX).unwrap();
    assert_eq!(
        notes.iter().map(|note| note.text.as_str()).collect::<Vec<_>>(),
        ["Home.", "Slept well.", "Slept"]
    );
    notes.iter().for_each(|note| site.check("7", &note.chart_time.to_string(), &[]));
}

#[test]
fn a_note_marked_as_an_error_is_counted_and_never_shown() {
    let mut site = Site::new();
    let notes = format!("{NOTES_HEADER}1,7,,2150-06-15,,,Echo,1,Wrong patient.\n");
    let summary = site.import(&[PATIENTS, ("NOTEEVENTS.csv", &notes)]).unwrap();
    assert_eq!(reasons(&summary), [("entered in error", 1)]);
    site.check("7", "2150-07-01", &[]);
}

#[test]
fn quotes_lines_backslashes_and_binary_junk_in_a_note() {
    let rows = b"1,7,,2150-06-15,,,Echo,,\"He said \"\"no\"\",\r\nc\\o \x00\xffpain\\\"\n";
    let notes = [NOTES_HEADER.as_bytes(), rows].concat();
    let site = Site::with(&[(PATIENTS.0, PATIENTS.1.as_bytes()), ("NOTEEVENTS.csv", &notes)]);
    site.check("7", "2150-07-01", &["note Echo: He said \"no\",\nc\\o \u{fffd}pain\\"]);
}

#[test]
fn headers_match_by_name_in_any_case_and_despite_a_stray_quote() {
    let site = Site::with(&[
        ("patients.csv", "dob,surplus,gender,subject_id\n2104-03-05,x,F,7\n"),
        ("noteevents.csv", "\"row_id, \"subject_id\", \"chartdate\", \"category\", \"text\"\n"),
    ]);
    assert_eq!(site.chart("7", "2150-03-04").age, Some(45));
    assert_eq!(site.chart("7", "2150-03-05").age, Some(46));
}

#[test]
fn a_hidden_age_reads_as_ninety_and_unknowns_stay_unknown() {
    let site = Site::with(&[(
        "PATIENTS.csv",
        "ROW_ID,SUBJECT_ID,GENDER,DOB\n1,1,M,1850-06-15\n2,2,,\n3,3,F,2150-06-15\n",
    )]);
    let ages = ["1", "2", "3"].map(|id| site.chart(id, "2150-06-16").age);
    assert_eq!(ages, [Some(90), None, Some(0)]);
    assert_eq!(site.chart("2", "2150-06-16").sex, None);
}

#[test]
fn an_order_runs_from_the_end_of_its_first_day_through_its_last() {
    let orders = "ROW_ID,SUBJECT_ID,HADM_ID,STARTDATE,ENDDATE,DRUG_TYPE,DRUG,DOSE_VAL_RX,DOSE_UNIT_RX,ROUTE\n\
        1,7,70,2150-06-15 00:00:00,2150-06-16 00:00:00,MAIN,Heparin,\"5,000\",UNIT,SC\n\
        2,7,70,2150-06-15 00:00:00,2150-06-16 00:00:00,MAIN,Heparin,\"5,000\",UNIT,SC\n\
        3,7,70,2150-06-15 00:00:00,2150-06-16 00:00:00,BASE,Vial,1,VIAL,IV\n\
        4,7,70,2150-06-16 00:00:00,,MAIN,Senna,,,\n\
        5,7,71,,,MAIN,Undated,,,\n";
    let site = Site::with(&[PATIENTS, ADMISSIONS, ("PRESCRIPTIONS.csv", orders)]);
    assert_eq!(site.counts(), [1, 0, 3, 0]);
    site.check("7", "2150-06-15 12:00", &[]);
    site.check("7", "2150-06-16 23:00", &["drug Heparin 5,000 UNIT SC"]);
    site.check("7", "2150-06-17", &["drug Senna"]);
    site.check("7", "2150-06-21", &[]);
}

#[test]
fn an_admission_is_the_stay_until_discharge() {
    let admissions = "subject_id,hadm_id,admittime,dischtime\n7,70,2150-06-15 09:00:00,2150-06-20 14:00:00\n";
    let site = Site::with(&[PATIENTS_IV, ("hosp/admissions.csv", admissions)]);
    let admitted =
        ["2150-06-15 08:59", "2150-06-18", "2150-06-20 14:01"].map(|at| site.chart("7", at).admitted);
    assert_eq!(admitted, [None, "2150-06-15T09:00".parse().ok(), None]);
}

#[test]
fn a_lab_counts_an_hour_after_the_draw_and_names_a_fluid_other_than_blood() {
    let labs = "ROW_ID,SUBJECT_ID,HADM_ID,ITEMID,CHARTTIME,VALUE,VALUEUOM,FLAG\n\
        1,7,,1,2150-06-15 06:00:00,4.10,mEq/L,delta\n2,7,,2,2150-06-15 06:00:00,GREATER THAN 80,,abnormal\n";
    let site = Site::with(&[PATIENTS, LAB_ITEMS, ("LABEVENTS.csv", labs)]);
    site.check("7", "2150-06-15 06:30", &[]);
    site.check(
        "7",
        "2150-06-15 07:00",
        &["lab Potassium 4.10 mEq/L", "lab Potassium, Urine GREATER THAN 80 !"],
    );
}

#[test]
fn diagnoses_count_from_discharge_and_cultures_days_after_sampling() {
    let site = Site::with(&[
        PATIENTS,
        ADMISSIONS,
        ("DIAGNOSES_ICD.csv", "ROW_ID,SUBJECT_ID,HADM_ID,SEQ_NUM,ICD9_CODE\n1,7,70,1,4280\n"),
        ("D_ICD_DIAGNOSES.csv", "ICD9_CODE,LONG_TITLE\n4280,Heart failure\n"),
        (
            "MICROBIOLOGYEVENTS.csv",
            "ROW_ID,SUBJECT_ID,CHARTDATE,CHARTTIME,SPEC_TYPE_DESC,ORG_NAME,AB_NAME\n1,7,2150-06-15,,URINE,,\n\
             2,7,2150-06-15,2150-06-15 08:00:00,BLOOD,E. COLI,CEFEPIME\n3,7,2150-06-15,2150-06-15 08:00:00,BLOOD,E. COLI,MEROPENEM\n",
        ),
    ]);
    site.check("7", "2150-06-17", &[]);
    site.check("7", "2150-06-20 13:00", &["culture URINE: No growth", "culture BLOOD: E. COLI"]);
    assert_eq!(site.chart("7", "2150-06-20 14:00").problems, ["Heart failure"]);
}

#[test]
fn charted_vital_signs_pair_up_and_leave_out_errors() {
    let rows =
        [(220179, "120", ""), (220180, "80", ""), (211, "250", "1"), (223761, "98.6", "0"), (5, "1", "")];
    let rows =
        rows.map(|(item, value, error)| format!("{item},7,{item},2150-06-15 08:00:00,{value},{error}\n"));
    let events = format!("ROW_ID,SUBJECT_ID,ITEMID,CHARTTIME,VALUENUM,ERROR\n{}", rows.concat());
    let site = Site::with(&[PATIENTS, ("CHARTEVENTS.csv", &events)]);
    site.check("7", "2150-06-16", &["vital Blood pressure 120/80 mmHg", "vital Temperature 98.6 °F"]);
}

#[test]
fn mimic_iv_labs_count_from_their_storetime_and_find_their_value() {
    let labs = "labevent_id,subject_id,itemid,charttime,storetime,value,valuenum,valueuom,flag,comments\n\
        1,7,1,2150-06-15 06:00:00,2150-06-15 10:00:00,___,4.1,mEq/L,,\n\
        2,7,2,2150-06-15 06:00:00,2150-06-15 10:00:00,,,,,NEG.\n\
        3,7,1,2150-06-15 07:00:00,2150-06-15 10:00:00,,,,,___\n";
    let site = Site::with(&[PATIENTS_IV, LAB_ITEMS, ("hosp/labevents.csv", labs)]);
    assert_eq!(site.counts(), [1, 0, 0, 2]);
    site.check("7", "2150-06-15 09:59", &[]);
    site.check("7", "2150-06-15 10:00", &["lab Potassium 4.1 mEq/L", "lab Potassium, Urine NEG"]);
    assert_eq!(site.chart("7", "2153-01-01").age, Some(49));
}

#[test]
fn mimic_iv_orders_that_stop_before_they_start_never_show() {
    let orders = "subject_id,hadm_id,pharmacy_id,starttime,stoptime,drug_type,drug,doses_per_24_hrs\n\
        7,70,1,2150-06-15 10:00:00,2150-06-15 08:00:00,MAIN,Warfarin,1\n\
        7,70,2,2150-06-15 10:00:00,2150-06-16 08:00:00,MAIN,Metoprolol,2\n";
    let site = Site::with(&[PATIENTS_IV, ("hosp/prescriptions.csv", orders)]);
    site.check("7", "2150-06-15 09:00", &[]);
    site.check("7", "2150-06-15 10:00", &["drug Metoprolol twice daily"]);
}

#[test]
fn mimic_iv_notes_may_follow_in_an_import_of_their_own() {
    let notes = [(
        "note/discharge.csv",
        "note_id,subject_id,note_type,note_seq,charttime,storetime,text\n7-DS-1,7,DS,1,2150-06-15 00:00:00,,Name: ___\n",
    )];
    let mut site = Site::new();
    site.check_refusal(&notes, &["discharge.csv", "PATIENTS"]);
    site.import(&[PATIENTS_IV]).unwrap();
    site.import(&notes).unwrap();
    site.check("7", "2150-06-15 12:00", &[]);
    site.check("7", "2150-06-16", &["note Discharge summary: Name: ___"]);
}

#[test]
fn an_export_without_notes_says_so() {
    assert!(Site::new().import(&[PATIENTS]).unwrap().to_string().contains("has no notes"));
}
