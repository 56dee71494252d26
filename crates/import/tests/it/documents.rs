//! Notes as RTF, PDF, CDA and HTML: in attachments, files and cells.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use crate::site::{Site, reasons};

const CDA: &str = include_str!("../../../../.ci/fuzz/seeds/cda/progress");
const PDF: &[u8] = include_bytes!("../../../../.ci/fuzz/seeds/pdf/progress");
const HL7: &str = "MSH|^~\\&|LAB|\rOBX|1|TX|||Well.";
const LATER: &str = "2031-03-09T00:00";

fn texts(site: &Site, patient: &str) -> Vec<String> {
    site.chart(patient, LATER).notes.into_iter().map(|note| note.text).collect()
}

#[test]
fn attachments_are_read_whatever_type_they_declare() {
    let twice = STANDARD.encode("Seen on the ward today.");
    let attachments: [(&str, &[u8]); 6] = [
        ("text/plain", twice.as_bytes()),
        ("ASCII Text", b"Seen today, well."),
        ("", br"{\rtf1 37\'b0C}"),
        ("application/pdf", PDF),
        ("text/plain", HL7.as_bytes()),
        ("application/x-unheard-of", &[1, 2, 3, 200]),
    ];
    let mut lines = vec![json!({"resourceType": "Patient", "id": "p"}).to_string()];
    lines.extend((1..).zip(attachments).map(|(day, (content_type, bytes))| {
        json!({"resourceType": "DocumentReference", "id": format!("d{day}"), "status": "current",
            "subject": {"reference": "Patient/p"}, "date": format!("2031-03-0{day}T10:00:00Z"),
            "content": [{"attachment": {"contentType": content_type, "data": STANDARD.encode(bytes)}}]})
        .to_string()
    }));
    let mut site = Site::new();
    let summary = site.import(&[("export.ndjson", lines.join("\n"))]).unwrap();
    assert_eq!(
        texts(&site, "p"),
        ["Seen on the ward today.", "Seen today, well.", "37°C", "Give [struck out]\n[struck out] mg"]
    );
    let reasons = format!("{:?}", reasons(&summary));
    assert!(reasons.contains("HL7 v2") && reasons.contains("unknown content type"), "{reasons}");
}

#[test]
fn cells_give_plain_text_or_are_counted() {
    let table = r#"mrn,date,text
E1,2031-03-04 09:30,"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\f0 Cough for four days.\par}"
E1,2031-03-05 09:30,"<html><body><p>Better&nbsp;today.</p></body></html>"
E1,2031-03-06 09:30,"BP <120, HR >60"
E1,2031-03-07 09:30,"{\rtf1 No evidence of"
"#;
    let mut site = Site::new();
    let summary = site.import(&[("notes.csv", table)]).unwrap();
    assert_eq!(texts(&site, "E1"), ["Cough for four days.", "Better today.", "BP <120, HR >60"]);
    assert_eq!(reasons(&summary), [("a note whose RTF is cut short or damaged; export it again", 1)]);
}

#[test]
fn files_are_read_as_windows_saves_them_and_the_rest_are_named() {
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let mut site = Site::new();
    let files: [(&str, &[u8]); 9] = [
        ("E1/2031-03-01 progress.RTF", b"{\\rtf1\\ansi Slept\r\n well.\\par}\r\n\0"),
        ("E1/2031-03-01 progress.txt", b"Slept well."),
        ("E1/2031-03-02.HTM", &utf16("<html>\r\n<p>37°C</p>")),
        ("E1/2031-03-03.doc", br"{\rtf1 Home.}"),
        ("E1/2031-03-04.pdf", PDF),
        ("E1/a.docx", b"PK\x03\x04"),
        ("E1/b.hl7", HL7.as_bytes()),
        ("E1/c.TIF", b"II*\0"),
        ("E1/d.txt", HL7.as_bytes()),
    ];
    let summary = site.import(&files).unwrap();
    assert_eq!(texts(&site, "E1"), ["Slept well.", "37°C", "Home.", "Give [struck out]\n[struck out] mg"]);
    for (name, format) in [("a.docx", "Word"), ("b.hl7", "HL7 v2"), ("c.TIF", "OCR"), ("d.txt", "HL7 v2")] {
        assert!(
            summary.unread_files.iter().any(|(file, why)| file.ends_with(name) && why.contains(format)),
            "{name}"
        );
    }
    site.import(&files).unwrap();
    assert_eq!(site.counts(), [1, 4, 0, 0]);
}

#[test]
fn a_cda_file_goes_to_the_patient_that_it_names() {
    let other = CDA.replace("\"E1\"", "\"E2\"").replace("Ada", "Eve").replace("Walk", "Rest");
    let site = Site::with(&[("loose.XML", CDA), ("E1/misfiled.xml", &other), ("E1/2031-03-01.txt", "Well.")]);
    assert_eq!(site.counts(), [2, 3, 0, 0]);
    let note = site.chart("E2", LATER).notes.remove(0);
    assert!(note.text.contains("Rest") && !texts(&site, "E1").concat().contains("Rest"));
    assert_eq!((note.note_type.as_str(), note.author.as_deref()), ("Progress note", Some("Bo Birch")));
    assert_eq!(note.time.unwrap().to_string(), "2031-03-04T09:30:00");
    // It was written at 11:00.
    site.check("E2", "2031-03-04T10:00", &[]);
}

#[test]
fn two_people_with_one_id_are_not_joined() {
    let elsewhere = CDA.replace("1.2.4", "9.9");
    let nameless = elsewhere.replace("<given>Ada</given><family>Ash</family>", "");
    for other in [elsewhere.replace("Ada", "Eve").replace("1960", "1971"), nameless] {
        Site::new().check_refusal(&[("a.xml", CDA), ("b.xml", &other)], &["b.xml", "--prefix"]);
    }
}

#[test]
fn a_social_security_number_or_an_organization_is_no_id() {
    let mut site = Site::new();
    let by_number = CDA.replace("1.2.4", "2.16.840.1.113883.4.1");
    let summary =
        site.import(&[("a.xml", by_number), ("E1/b.xml", CDA.replace(" extension=\"E1\"", ""))]).unwrap();
    assert_eq!((site.counts(), summary.unread_files.len()), ([1, 1, 0, 0], 1));
    assert!(site.workspace.patient("E1").unwrap().is_none());
}

#[test]
fn a_cda_document_replaces_its_parent() {
    let parent = r#"<relatedDocument typeCode="RPLC"><parentDocument><id root="1.2.3" extension="N1"/></parentDocument></relatedDocument>"#;
    let second =
        CDA.replace("N1", "N2").replace("Walk", "Rest").replace("<author>", &format!("{parent}<author>"));
    let site = Site::with(&[("a.xml", second.as_str()), ("b.xml", CDA)]);
    assert!(matches!(&texts(&site, "E1")[..], [only] if only.contains("Rest")));
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn hl7s_examples_import_as_a_folder() {
    let mut site = Site::new();
    let folder = std::path::Path::new(&std::env::var("NOTEWRIGHT_DATA").unwrap()).join("cda");
    for _ in 0..2 {
        // The lone section names no patient.
        assert_eq!(site.import_path(&folder).unwrap().unread_files.len(), 1);
        assert_eq!(site.counts(), [3, 4, 0, 0]);
    }
    assert_eq!(site.chart("998991", "2014-09-20T00:00").notes.last().unwrap().note_type, "Discharge summary");
}
