//! Plain tables in the files and layouts that hospitals have.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::site::{Site, reasons, zip};

const AT: &str = "2024-03-06";

fn split_note<'a>(lines: impl IntoIterator<Item = (usize, &'a str)>) -> [(&'static str, Vec<u8>); 1] {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["PAT_ID", "NOTE_ID", "LINE", "NOTE_DATE", "NOTE_TEXT"]).unwrap();
    for (line, text) in lines {
        writer.write_record(["Z101", "9001", &line.to_string(), "2024-03-04 09:30", text]).unwrap();
    }
    [("notes.csv", writer.into_inner().unwrap())]
}

#[test]
fn lines_are_joined_in_order_with_the_spaces_that_they_had() {
    let check = |lines: &[(usize, &str)], text: &str| {
        Site::with(&split_note(lines.iter().copied())).check("Z101", AT, &[&format!("note Note: {text}")]);
    };
    check(&[(2, " chest pain."), (1, "She has no")], "She has no chest pain.");
    check(
        &[(1, "She has no"), (2, "chest pain."), (3, ""), (4, "Plan: rest")],
        "She has no chest pain.\n\nPlan: rest",
    );
    check(&[(1, "Hypo"), (2, "tens"), (3, "ive "), (3, "ive "), (4, "now")], "Hypotensive now");
    let summary = Site::new().import(&split_note([(1, "She has"), (3, "chest pain.")])).unwrap();
    assert_eq!(reasons(&summary), [("a note with a line that is missing or given twice", 1)]);
}

#[test]
fn a_line_without_its_number_is_refused_and_a_service_line_is_no_number() {
    let notes = |first: &str, second: &str| {
        [(
            "notes.csv",
            format!("mrn,note_id,line,date,text\n1,9,{first},2024-03-04,No\n1,9,{second},2024-03-04,pain\n"),
        )]
    };
    Site::new().check_refusal(&notes("", "2"), &["row 2", "a line's number"]);
    assert_eq!(Site::with(&notes("Surgery", "Medicine")).counts()[1], 2);
}

#[test]
fn clarity_notes_get_their_details_from_other_tables() {
    let text = (
        "HNO_NOTE_TEXT.csv",
        "NOTE_ID,CONTACT_DATE_REAL,LINE,NOTE_TEXT\n9001,66900,1,Draft.\n9001,66900.01,2, four days.\n\
         9002,66900,1,Also fever.\n9001,66900.01,1,Cough for\n9003,66900,1,Deleted.\n9004,66900,1,Whose?\n9005,66900,1,Both.\n",
    );
    let info = (
        "HNO_INFO.csv",
        "NOTE_ID,PAT_ID,IP_NOTE_TYPE_C_NAME,DATE_OF_SERVIC_DTTM,DELETE_INSTANT_DTTM\n\
         9001,Z101,Progress Notes,2024-03-04 09:30:00.000,\n9002,Z101,Addendum,2024-03-04 11:30:00.000,\n\
         9003,Z101,Progress Notes,2024-03-04 12:30:00.000,2024-03-04 13:00\n\
         9005,Z101,Progress Notes,2024-03-04,\n9005,Z102,Progress Notes,2024-03-04,\n9006,Z101,Letter,2024-03-04,\n",
    );
    let contacts = (
        "NOTE_ENC_INFO.csv",
        "NOTE_ID,CONTACT_DATE_REAL,AUTHOR_USER_ID_NAME,NOTE_FILE_TIME_DTTM\n\
         9001,66900.01,Dr Lee,2024-03-04 10:30\n9001,66900,Student,2024-03-04 09:40\n",
    );
    let mut site = Site::new();
    site.check_refusal(&[text], &["HNO_NOTE_TEXT.csv", "HNO_INFO"]);
    assert_eq!(
        reasons(&site.import(&[text, info, contacts]).unwrap()),
        [
            ("a note whose rows name different patients", 1),
            ("a note whose text is not in the export", 1),
            ("an earlier version of a note", 1),
            ("entered in error", 1),
            ("no patient id", 1)
        ]
    );
    site.check("Z101", "2024-03-04 10:00", &[]);
    site.check("Z101", AT, &["note Progress Notes: Cough for four days.", "note Addendum: Also fever."]);
    let notes = site.chart("Z101", AT).notes;
    let details: Vec<_> = notes.iter().map(|it| (it.author.as_deref(), it.is_addendum)).collect();
    assert_eq!(details, [(Some("Dr Lee"), false), (None, true)]);
}

#[test]
fn vital_signs_have_a_row_or_a_column_each() {
    let rows = [("vitals.csv", "patient,test,value,unit,time\nE1,Heart rate,88,bpm,2024-03-05 06:00\n")];
    Site::with(&rows).check("E1", AT, &["vital Heart rate 88 bpm"]);
    for name in ["vitals.csv", "flowsheet.csv"] {
        let files = [(
            name,
            "mrn,recorded_time,heart_rate,sbp,dbp,Temp (°C),spo2\nE1,2024-03-04 08:00,88,132,78,37.1,\n",
        )];
        let mut site = Site::with(&files);
        site.import(&files).unwrap();
        site.check(
            "E1",
            AT,
            &["vital Blood pressure 132/78", "vital Heart rate 88", "vital Temperature 37.1 °C"],
        );
    }
}

#[test]
fn a_json_file_is_a_note_of_its_patient_or_its_folder() {
    let note = |more: &str| {
        format!("{{\n  \"id\": \"a\", {more}\n  \"date\": \"2024-03-04\",\n  \"text\": \"Slept well.\"\n}}")
    };
    let mut site = Site::with(&[
        ("notes/E1/a.json", note("\"note_type\": \"Progress\",")),
        ("notes/E2/2024-03/a.json", note("\"note_type\": \"Consult\",").replace('\n', "")),
        ("notes/E2/b.json", note("\"mrn\": \"E3\",")),
    ]);
    site.check("E1", AT, &["note Progress: Slept well."]);
    site.check("E2", AT, &["note Consult: Slept well."]);
    site.check("E3", AT, &["note Note: Slept well."]);
    site.check_refusal(&[("notes/a.json", note(""))], &["a.json", "which patient"]);
    site.check_refusal(&[("E1/V2/a.json", note(""))], &["a.json", "which patient"]);
    site.check_refusal(
        &[("E8/a.json", note("")), ("E9/b.json", note("").replace("03-04", "13-45"))],
        &["b.json, row 1"],
    );
}

/// Cells are apart by `|`. `=STYLE:NUMBER` is a number: 0 plain, 1 a date and time, 2 a percentage, 3 five digits.
fn workbook(sheets: &[(&str, &str)], padding: &str) -> Vec<u8> {
    let (mut parts, mut list, mut links) = (Vec::new(), String::new(), String::new());
    for (number, (name, rows)) in (1..).zip(sheets) {
        let mut xml = String::new();
        for (row, cells) in (1..).zip(rows.lines()) {
            xml += &format!("<row r=\"{row}\">");
            for (column, cell) in ('A'..).zip(cells.split('|')).filter(|(_, cell)| !cell.is_empty()) {
                xml += &match cell.strip_prefix('=').and_then(|cell| cell.split_once(':')) {
                    Some((style, value)) => {
                        format!("<c r=\"{column}{row}\" s=\"{style}\"><v>{value}</v></c>")
                    }
                    None => format!(
                        "<c r=\"{column}{row}\" t=\"inlineStr\"><is><t>{}</t></is></c>",
                        cell.replace('¶', "\n")
                    ),
                };
            }
            xml += "</row>";
        }
        parts.push((
            format!("xl/worksheets/sheet{number}.xml"),
            format!("<worksheet><sheetData>{xml}{padding}</sheetData></worksheet>"),
        ));
        list += &format!("<sheet name=\"{name}\" sheetId=\"{number}\" r:id=\"rId{number}\"/>");
        links += &format!(
            "<Relationship Id=\"rId{number}\" Type=\"{LINKS}/worksheet\" Target=\"worksheets/sheet{number}.xml\"/>"
        );
    }
    const LINKS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let styles = "<styleSheet><numFmts><numFmt numFmtId=\"164\" formatCode=\"00000\"/></numFmts><cellXfs><xf numFmtId=\"0\"/>\
        <xf numFmtId=\"22\"/><xf numFmtId=\"9\"/><xf numFmtId=\"164\"/></cellXfs></styleSheet>";
    let root =
        format!("<Relationship Id=\"rId1\" Type=\"{LINKS}/officeDocument\" Target=\"xl/workbook.xml\"/>");
    parts.extend([
        ("_rels/.rels".to_owned(), format!("<Relationships>{root}</Relationships>")),
        (
            "xl/workbook.xml".to_owned(),
            format!("<workbook xmlns:r=\"{LINKS}\"><sheets>{list}</sheets></workbook>"),
        ),
        ("xl/_rels/workbook.xml.rels".to_owned(), format!("<Relationships>{links}</Relationships>")),
        ("xl/styles.xml".to_owned(), styles.to_owned()),
    ]);
    zip(&parts.iter().map(|(name, xml)| (name.as_str(), xml)).collect::<Vec<_>>())
}

#[test]
fn every_sheet_is_a_table() {
    let sheets = [
        ("Notes", "About this export\nAsk the analyst"),
        ("Patients", "MRN|Sex|DOB\n=3:41|F|=1:25569"),
        (
            "Vitals",
            "Ward 4, March¶2024\n\n|MRN|Recorded¶time|SpO2|Temp C\n|=3:41|=1:45355.3333333333|=2:0.97|=0:37.100000000000001",
        ),
        ("Letters", "MRN|Date|Text|Author\n00041|=1:45355|Dear colleague,¶she is well."),
        ("Empty", ""),
    ];
    let orders = workbook(&[("Sheet1", "MRN|Name|Start\n00041|Senna|=1:45355")], "");
    let site = Site::with(&[("export.xlsx", workbook(&sheets, "")), ("home meds.xlsx", orders)]);
    site.check("00041", "2024-03-04 07:59:59", &[]);
    site.check(
        "00041",
        AT,
        &["vital SpO2 97%", "vital Temperature 37.1 °C", "note Note: Dear colleague,\nshe is well."],
    );
    let chart = site.chart("00041", AT);
    assert_eq!((chart.age, chart.vitals[0].time), (Some(54), "2024-03-04 08:00".parse().ok()));
    assert_eq!(chart.home_medications[0].name, "Senna");
}

#[test]
fn a_bad_workbook_is_refused_with_its_cause() {
    let mut site = Site::new();
    let labs = [("Labs", "Title\n\nmrn|date|test|value\n1|soon|K|4")];
    site.check_refusal(&[("a.xlsx", workbook(&labs, ""))], &["a.xlsx [Labs], row 4", "\"soon\""]);
    site.check_refusal(&[("a.xlsx", &workbook(&labs, "")[..300])], &["a.xlsx", "damaged"]);
    let far = "<row r=\"9\"><c r=\"XFD9\"><v>1</v></c></row>";
    site.check_refusal(&[("a.xlsx", workbook(&labs, far))], &["a.xlsx", "1,000 columns"]);
    site.check_refusal(&[("a.xlsx", workbook(&labs, &" ".repeat(130 << 20)))], &["a.xlsx", "500 times"]);
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_note_cut_at_a_fixed_width_comes_back_whole(
        text in "[a-z][a-zé ,.\n]{40,80}[a-z]",
        width in 5..12_usize,
        order in Just((0..20).collect::<Vec<usize>>()).prop_shuffle(),
    ) {
        let letters: Vec<char> = text.chars().collect();
        let pieces: Vec<String> = letters.chunks(width).map(String::from_iter).collect();
        let lines = order.into_iter().filter_map(|index| Some((index + 1, pieces.get(index)?.as_str())));
        prop_assert_eq!(&Site::with(&split_note(lines)).chart("Z101", AT).notes[0].text, &text);
    }
}
