//! Rules that hold whatever the format.

use base64::Engine;
use serde_json::json;

use crate::fhir::{attachment, ndjson, order, patient, resource, site_of, with};
use crate::site::{Site, reasons, zip};

const PERSON: (&str, &str) = ("person.csv", "person_id,gender_concept_id,year_of_birth\np,8532,1985\n");

fn cda(id: &str, family: &str, born: &str) -> String {
    format!(
        "<ClinicalDocument xmlns='urn:hl7-org:v3'><recordTarget><patientRole><id root='1.2' extension='{id}'/>\
         <patient><name><family>{family}</family></name><birthTime value='{born}'/></patient></patientRole>\
         </recordTarget><component><structuredBody><component><section><text>Well.</text></section></component>\
         </structuredBody></component></ClinicalDocument>"
    )
}

#[test]
fn a_cda_document_inside_a_row_must_be_about_that_rows_patient() {
    let cases = [
        (cda("x", "Roe", "19850305"), 1),
        (cda("p", "Maiden", "19850305"), 1),
        (cda("x", "Twin", "19850305"), 0),
        (cda("p", "Poe", "19500101"), 0),
    ];
    for (document, notes) in cases {
        let content =
            json!({"status": "current", "content": [{"attachment": attachment("text/xml", &document)}]});
        let roe = with(patient("p"), json!({"name": [{"family": "Roe"}]}));
        let fhir = Site::with(&ndjson(&[roe, resource("DocumentReference", "d", content)]));
        let cell = base64::prelude::BASE64_STANDARD.encode(&document);
        let plain = Site::with(&[
            ("patients.csv", "patient,name,dob\np,Ann Roe,1985-03-05\n"),
            ("notes.csv", &format!("patient,date,text\np,2025-03-04,{cell}\n")),
        ]);
        assert_eq!([fhir.counts()[1], plain.counts()[1]], [notes; 2], "{document}");
    }
    let unnamed =
        format!("patient,date,text\n2,2025-03-04,Fine.\n1,2025-03-04,{}\n", cda("2", "Poe", "1950"));
    let summary = Site::new().import(&[("notes.csv", unnamed)]).unwrap();
    assert_eq!(reasons(&summary), [("a note whose CDA header names another patient than its row does", 1)]);
}

/// An order from 08:00 on 4 March 2031 in each format.
fn orders(sig: &str, is_stopped: bool) -> [Site; 3] {
    let (status, reason) = if is_stopped { ("stopped", "rash") } else { ("active", "") };
    let omop = format!(
        "drug_exposure_id,person_id,drug_concept_id,drug_source_value,drug_exposure_start_datetime,sig,stop_reason\n\
         1,p,0,Senna,2031-03-04 08:00,\"{sig}\",{reason}\n"
    );
    let plain = format!("patient,drug,start,sig,status\np,Senna,2031-03-04 08:00,\"{sig}\",{status}\n");
    let fhir =
        json!({"status": status, "authoredOn": "2031-03-04T08:00:00", "dosageInstruction": [{"text": sig}]});
    [
        Site::with(&[PERSON, ("drug_exposure.csv", &omop)]),
        Site::with(&[("medications.csv", plain)]),
        site_of(&[order("Senna", fhir)]),
    ]
}

#[test]
fn a_sig_reads_alike() {
    for (sig, expected) in [
        ("17 mg PO twice daily.", "Senna 17 mg PO twice daily"),
        ("8.6 mg nightly as needed for constipation", "Senna 8.6 mg nightly as needed"),
        ("17 mg daily for 3 days, then 8.6 mg daily", "Senna"),
    ] {
        for site in orders(sig, false) {
            assert_eq!(site.chart("p", "2031-03-04T12:00").medications[0].to_string(), expected);
        }
    }
}

#[test]
fn a_stopped_order_without_an_end_is_never_current() {
    for site in orders("", true) {
        for at in ["2031-03-04T08:00", "2031-03-04T08:00:01", "2031-03-04T20:00"] {
            site.check("p", at, &[]);
        }
        assert_eq!(site.chart("p", "2031-03-04T20:00").past_orders.len(), 1);
    }
}

#[test]
fn a_pending_culture_shows_until_its_result_does() {
    let header = "patient,date,specimen,organism,antibiotic,susceptibility,status";
    let culture = |rest| [("microbiology.csv", format!("{header}\np,2031-03-04 08:00,Urine,{rest}\n"))];
    let mut site = Site::with(&culture(",,,In progress"));
    site.check("p", "2031-03-05", &["culture Urine: Pending"]);
    site.options.same_patients = true;
    for rest in ["E. coli,Cefepime,SDD,Final", ",,,In progress"] {
        site.import(&culture(rest)).unwrap();
        site.check("p", "2031-03-05", &["culture Urine: E. coli"]);
    }
    assert_eq!(site.chart("p", "2031-03-05").microbiology[0].susceptibilities[0].drug, "Cefepime (SDD)");
    let awaited =
        json!({"status": "registered", "code": {"text": "Blood culture"}, "effectiveDateTime": "2031-03-04"});
    site_of(&[resource("Observation", "c", awaited)]).check(
        "p",
        "2031-03-05",
        &["culture Blood culture: Pending"],
    );
}

#[cfg(unix)]
#[test]
fn control_characters_in_names_reach_no_message_and_no_report() {
    const NAME: &str = "a\u{1b}[2J\u{9b}\r\n\t\u{202e}b";
    let is_clean =
        |text: &str| text.contains("a?[2J?????b") && !text.contains(['\u{1b}', '\u{9b}', '\r', '\u{202e}']);
    let (labs, other) = (format!("{NAME}/labs.csv"), format!("{NAME}/{NAME}.hl7"));
    let export =
        |day| [(&*labs, format!("patient,date,test,value\n1,{day},K,4\n,,K,4\n")), (&*other, "MSH|".into())];
    for is_zipped in [false, true] {
        let import = |files: [(&str, String); 2]| match is_zipped {
            true => Site::new().import(&[("export.zip", zip(&files))]),
            false => Site::new().import(&files),
        };
        assert!(is_clean(&import(export("never")).unwrap_err().to_string()));
        assert!(is_clean(&import(export("2025-03-04")).unwrap().to_string()));
    }
    let mut site = Site::new();
    let report = site.import(&export("2025-03-04")).unwrap().report.unwrap();
    assert!(is_clean(&std::fs::read_to_string(report).unwrap()));
}
