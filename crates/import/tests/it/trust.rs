//! All or nothing, every row accounted for, and limits.

use notewright_chart::Kind;
use notewright_import::Written;

use crate::mimic::{NOTES_HEADER, PATIENTS};
use crate::site::{Site, gzip, zip};

fn export(rows: &str) -> [(&'static str, String); 2] {
    [(PATIENTS.0, PATIENTS.1.to_owned()), ("NOTEEVENTS.csv", format!("{NOTES_HEADER}{rows}"))]
}

const FIRST: &str = "1,7,,2150-06-15,,,Echo,,\"Two\nlines.\"\n";

#[test]
fn a_later_export_updates_and_retracts_and_an_older_one_does_not_undo_a_retraction() {
    let first = export(
        "1,7,,2150-06-15,,,Echo,,EF 55%.\n2,7,,2150-06-16,,,ECG,,Wrong.\n3,7,,2150-06-17,,,Echo,,Kept.\n",
    );
    let mut site = Site::with(&first);
    assert_eq!(site.import(&first).unwrap().of(Kind::Note), Written { unchanged: 3, ..Written::default() });
    let summary =
        site.import(&export("1,7,,2150-06-15,,,Echo,,EF 35%.\n2,7,,2150-06-16,,,ECG,1,Wrong.\n")).unwrap();
    assert_eq!((summary.of(Kind::Note).updated, summary.retracted), (1, 1));
    site.check("7", "2150-07-01", &["note Echo: EF 35%.", "note Echo: Kept."]);
    site.import(&first).unwrap();
    assert_eq!(site.counts(), [1, 2, 0, 0]);
}

#[test]
fn a_note_entered_again_outlives_the_retraction_of_the_first() {
    let mut site = Site::with(&export("1,7,,2150-06-15,,,Echo,,EF 55%.\n"));
    let later = export("2,7,,2150-06-15,,,Echo,,EF 55%.\n1,7,,2150-06-15,,,Echo,1,EF 55%.\n");
    for _ in 0..2 {
        site.import(&later).unwrap();
        assert_eq!(site.counts(), [1, 1, 0, 0]);
    }
    site.import(&export("2,7,,2150-06-15,,,Echo,1,EF 55%.\n")).unwrap();
    assert_eq!(site.counts(), [1, 0, 0, 0]);
}

#[test]
fn rows_that_share_an_id_are_kept_unless_they_are_equal() {
    let files = export(&format!("{FIRST}{FIRST}1,7,,2150-06-15,,,Echo,,Part two.\n"));
    let mut site = Site::with(&files);
    site.import(&files).unwrap();
    assert_eq!(site.counts(), [1, 2, 0, 0]);
}

#[test]
fn the_report_lists_rows_by_place_and_reason_and_holds_no_content() {
    let rows = format!(
        "{FIRST}2,7,,2150-06-15,,,Echo,1,Secret.\n3,7,,2150-06-15,,,Echo,1,Secret.\n4,7,,,,,Echo,,Secret.\n"
    );
    let mut site = Site::new();
    let report = std::fs::read_to_string(site.import(&export(&rows)).unwrap().report.unwrap()).unwrap();
    let rows: Vec<&str> =
        report.lines().skip(1).map(|line| line.rsplit_once("NOTEEVENTS.csv,").unwrap().1).collect();
    assert_eq!(rows, ["3,4,4,entered in error", "5,5,6,no date"]);
}

#[test]
fn a_bad_row_is_named_and_nothing_is_imported() {
    let mut site = Site::new();
    let mut check = |row: &str, cause: &str| {
        site.check_refusal(&export(&format!("{FIRST}{row}")), &["NOTEEVENTS.csv, row 3 (line 4)", cause]);
    };
    check("2,7,,2150-13-45,,,Echo,,Text.\n", "CHARTDATE: \"2150-13-45\" is not a valid date");
    check("2,7,,2150-06-15\n", "9 fields but this row has 4");
    check("2,7,,2150-06-15,,,Echo,,Text, unquoted.\n", "this row has 10");
    check("2,7,,2150-06-15,,,Echo,,\"Never closed.\n3,7,,2150-06-15,,,Echo,,Swallowed.\n", "never closed");
    check("2,7,,2150-06-15,,,Echo,maybe,Text.\n", "ISERROR: \"maybe\" is neither yes nor no");
    check("2,1.23E+11,,2150-06-15,,,Echo,,Text.\n", "spreadsheet has rounded");
    site.check_refusal(
        &[PATIENTS, ("NOTEEVENTS.csv", "ROW_ID,SUBJECT_ID,CHARTDATE\n")],
        &["NOTEEVENTS.csv", "lacks a column text"],
    );
    site.check_refusal(
        &[PATIENTS, ("LABEVENTS.csv", "1,7,,50971,2150-06-15\n")],
        &["LABEVENTS.csv", "lacks a column subject_id"],
    );
    assert!(!site.workspace.reports_folder().exists());
}

#[test]
fn a_truncated_or_altered_archive_changes_nothing() {
    let rows: String = (1..5000).map(|row| format!("{row},7,,2150-06-15,,,Echo,,Note {row}.\n")).collect();
    let whole = gzip(&export(&rows)[1].1);
    let mut site = Site::with(&export(FIRST));
    for missing in [4, whole.len() / 3, whole.len() - 20] {
        site.check_refusal(
            &[("NOTEEVENTS.csv.gz", &whole[..whole.len() - missing])],
            &["NOTEEVENTS.csv.gz", "truncated"],
        );
    }
    let mut archive = zip(&export(&rows));
    site.check_refusal(&[("export.zip", &archive[..archive.len() / 2])], &["export.zip", "damaged"]);
    let middle = archive.len() / 2;
    archive[middle] ^= 0x55;
    site.check_refusal(&[("export.zip", archive)], &["export.zip"]);
    site.check("7", "2150-07-01", &["note Echo: Two\nlines."]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let mut site = Site::new();
    site.check_refusal(
        &export(&format!("1,7,,2150-06-15,,,Echo,,{}\n", "x".repeat(17 << 20))),
        &["row 2", "limit of 16 MiB"],
    );
    let deep = format!("{{\"resourceType\": \"Patient\", \"x\": {}{}}}", "[".repeat(5000), "]".repeat(5000));
    site.check_refusal(&[("patient.json", deep)], &["patient.json", "limit of 100 levels"]);
    let bomb = [gzip("{\"resourceType\": \"Patient\"}"), gzip(vec![b' '; 8 << 20]).repeat(100)].concat();
    site.check_refusal(&[("patient.json.gz", bomb)], &["patient.json.gz", "500 times its size"]);
}

#[test]
fn a_name_that_postgresql_cannot_index_is_refused_by_its_row() {
    let mut site = Site::new();
    let files = export(&format!("{FIRST}2,7,,2150-06-16,,,{},,Well.\n", "x".repeat(2501)));
    if site.workspace.location().is_shared() {
        site.check_refusal(&files, &["NOTEEVENTS.csv", "row 3", "2,500 bytes"]);
    } else {
        site.import(&files).unwrap();
    }
}

#[test]
fn a_file_beside_its_own_gzip_is_read_once() {
    let labs = "patient,date,test,value\n1,2031-03-04,K,4\n";
    assert_eq!(Site::with(&[("labs.csv", labs.into()), ("labs.csv.gz", gzip(labs))]).counts(), [1, 0, 0, 1]);
}
