use base64::Engine;
use serde_json::{Value, json};

use crate::site::{Site, reasons};

const LATER: &str = "2031-06-01";
const MORNING: &str = "2031-03-04T08:00:00+00:00";

pub fn patient(id: &str) -> Value {
    json!({"resourceType": "Patient", "id": id, "gender": "female", "birthDate": "1985-03-05"})
}

/// A resource of patient `p`.
pub fn resource(type_name: &str, id: &str, fields: Value) -> Value {
    let subject = if type_name == "AllergyIntolerance" { "patient" } else { "subject" };
    with(json!({"resourceType": type_name, "id": id, subject: {"reference": "Patient/p"}}), fields)
}

pub fn with(mut resource: Value, fields: Value) -> Value {
    resource.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    resource
}

pub fn attachment(content_type: &str, bytes: impl AsRef<[u8]>) -> Value {
    json!({"contentType": content_type, "data": base64::prelude::BASE64_STANDARD.encode(bytes)})
}

pub fn document(id: &str, text: &str) -> Value {
    let content = json!([{"attachment": attachment("text/plain", text)}]);
    resource("DocumentReference", id, json!({"status": "current", "date": MORNING, "content": content}))
}

pub fn ndjson(resources: &[Value]) -> [(&'static str, String); 1] {
    [("export.ndjson", resources.iter().map(|resource| format!("{resource}\n")).collect())]
}

fn lab(id: &str, value: &str, fields: Value) -> Value {
    let lab = json!({"status": "final", "code": {"text": "Potassium"}, "effectiveDateTime": MORNING, "valueString": value});
    with(resource("Observation", id, lab), fields)
}

pub fn order(drug: &str, fields: Value) -> Value {
    let order =
        json!({"status": "active", "authoredOn": MORNING, "medicationCodeableConcept": {"text": drug}});
    with(resource("MedicationRequest", drug, order), fields)
}

pub fn site_of(resources: &[Value]) -> Site {
    Site::with(&ndjson(&[resources, &[patient("p")]].concat()))
}

#[test]
fn withdrawn_resources_never_reach_a_chart() {
    let verified = |type_name, status: &str| {
        resource(
            type_name,
            status,
            json!({"code": {"text": "X"}, "verificationStatus": {"coding": [{"code": status}]}}),
        )
    };
    let intake = |type_name, status| {
        resource(
            type_name,
            status,
            json!({"status": status, "effectiveDateTime": MORNING, "medicationCodeableConcept": {"text": "X"}}),
        )
    };
    let mut resources = vec![
        order("a", json!({"doNotPerform": true})),
        intake("MedicationStatement", "not-taken"),
        intake("MedicationAdministration", "not-done"),
        with(document("a", "A"), json!({"status": "entered-in-error"})),
        with(document("b", "B"), json!({"docStatus": "entered-in-error"})),
        resource(
            "DiagnosticReport",
            "a",
            json!({"status": "cancelled", "issued": MORNING, "conclusion": "C"}),
        ),
    ];
    resources.extend(
        ["cancelled", "draft", "entered-in-error"].map(|status| order(status, json!({"status": status}))),
    );
    resources
        .extend(["cancelled", "entered-in-error"].map(|status| lab(status, "9", json!({"status": status}))));
    for type_name in ["AllergyIntolerance", "Condition"] {
        resources.extend(["refuted", "entered-in-error"].map(|status| verified(type_name, status)));
    }
    let mut site = site_of(&[]);
    let summary = site.import(&ndjson(&resources)).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(summary.left_out.values().sum::<u64>(), resources.len() as u64);
    site.check("p", "2031-03-04T09:00", &[]);
}

#[test]
fn a_stopped_drug_is_not_current() {
    let bounds = json!([{"timing": {"repeat": {"boundsPeriod": {"end": "2031-03-10"}}}}]);
    let site = site_of(&[
        order("Active", json!({})),
        order("Stopped", json!({"status": "stopped"})),
        order("Course", json!({"status": "completed", "dosageInstruction": bounds})),
        order(
            "Cut short",
            json!({"status": "stopped", "dosageInstruction": bounds, "meta": {"lastUpdated": "2031-03-06T08:00:00Z"}}),
        ),
    ]);
    site.check("p", "2031-03-04T09:00", &["drug Active", "drug Course", "drug Cut short"]);
    site.check("p", "2031-03-10T23:00", &["drug Active", "drug Course"]);
    site.check("p", "2041-01-01", &["drug Active"]);
}

#[test]
fn references_resolve_in_every_form_and_order() {
    let by = |id: &str, subject: Value| lab(id, id, json!({"subject": subject}));
    let drug = |name: &str, reference: &str| {
        order(
            name,
            json!({"medicationCodeableConcept": null, "medicationReference": {"reference": reference},
            "contained": [{"resourceType": "Medication", "id": "in", "code": {"coding": [{"display": "Senna"}]}}]}),
        )
    };
    let rows = ndjson(&[
        by("1", json!({"reference": "urn:uuid:abc"})),
        by("2", json!({"reference": "https://a.example/fhir/Patient/p/_history/2"})),
        by("3", json!({"identifier": {"system": "mrn", "value": "77"}})),
        by("4", json!({"reference": "Patient?identifier=mrn|77"})),
        by("5", json!({"display": "Someone"})),
        by("6", json!({"reference": "Patient/absent"})),
        drug("a", "#in"),
        drug("b", "Medication/m"),
    ]);
    let bundle = json!({"resourceType": "Bundle", "entry": [
        {"fullUrl": "urn:uuid:abc", "resource": with(patient("p"), json!({"identifier": [{"system": "mrn", "value": "77"}]}))},
        {"resource": {"resourceType": "Medication", "id": "m", "code": {"text": "Heparin"}}},
    ]});
    let mut site = Site::new();
    let summary = site.import(&[rows[0].clone(), ("z.json", format!("{bundle:#}"))]).unwrap();
    assert_eq!(summary.left_out.values().sum::<u64>(), 2);
    let labs = ["lab Potassium 1", "lab Potassium 2", "lab Potassium 3", "lab Potassium 4"];
    site.check("p", LATER, &[&["drug Heparin", "drug Senna"], &labs[..]].concat());
}

#[test]
fn an_address_on_another_server_is_another_patient() {
    let bundle = json!({"resourceType": "Bundle", "entry": [
        {"fullUrl": "https://a.example/Patient/p", "resource": patient("p")},
        {"resource": lab("1", "9", json!({"subject": {"reference": "https://b.example/Patient/p"}}))},
    ]});
    Site::with(&[("bundle.json", bundle.to_string())]).check("p", LATER, &[]);
}

#[test]
fn values_keep_their_digits_comparators_and_specimens() {
    let quantity = |id, name: Value, rest: &str| {
        let lab =
            resource("Observation", id, json!({"code": name, "effectiveDateTime": MORNING})).to_string();
        format!("{}, {rest}}}\n", lab.strip_suffix('}').unwrap())
    };
    let part = |code, value| {
        format!(
            r#"{{"code": {{"coding": [{{"code": "{code}"}}]}}, "valueQuantity": {{"value": {value}, "code": "mm[Hg]"}}}}"#
        )
    };
    let lines = [
        quantity(
            "1",
            json!({"text": "Potassium [Moles/volume] in Serum or Plasma"}),
            r#""valueQuantity": {"value": 4.10}"#,
        ),
        quantity(
            "2",
            json!({"text": "Potassium", "coding": [{"code": "2828-2"}]}),
            r#""valueQuantity": {"value": 40}, "interpretation": [{"coding": [{"code": "H"}]}]"#,
        ),
        quantity("3", json!({"text": "Troponin"}), r#""valueQuantity": {"value": 0.01, "comparator": "<"}"#),
        quantity(
            "4",
            json!({"text": "Sodium"}),
            r#""valueQuantity": {"value": 128}, "referenceRange": [{"low": {"value": 135}}]"#,
        ),
        quantity(
            "5",
            json!({"text": "BP panel"}),
            &format!(r#""component": [{}, {}]"#, part("8462-4", 80), part("8480-6", 120)),
        ),
        quantity(
            "6",
            json!({"text": "Bacteria identified in Urine by Culture"}),
            r#""valueString": "E. coli""#,
        ),
        quantity("7", json!({"text": "Calcium"}), r#""dataAbsentReason": {"text": "hemolyzed"}"#),
        format!("{}\n", patient("p")),
    ];
    Site::with(&[("all.ndjson", lines.concat())]).check(
        "p",
        LATER,
        &[
            "vital Blood pressure 120/80 mmHg",
            "lab Potassium 4.10",
            "lab Potassium, Urine 40 !",
            "lab Sodium 128 !",
            "lab Troponin <0.01",
            "culture Urine culture: E. coli",
        ],
    );
}

#[test]
fn a_lab_counts_from_when_it_was_issued_and_a_partial_date_from_its_end() {
    let site = site_of(&[
        lab("1", "1", json!({"issued": "2031-03-04T10:00:60.123456789012Z"})),
        lab("2", "2", json!({})),
        resource(
            "DiagnosticReport",
            "r",
            json!({"issued": "2031-03-05T10:00:00Z", "result": [{"reference": "Observation/2"}]}),
        ),
        lab("3", "3", json!({"effectiveDateTime": "2031-04"})),
    ]);
    let count_at = |at| site.chart("p", at).labs.len();
    assert_eq!(
        ["2031-03-04T10:00", "2031-03-04T10:01", "2031-04-30", "2031-05-01"].map(count_at),
        [0, 1, 2, 3]
    );
}

#[test]
fn times_with_zones_compare_as_instants_even_when_the_clocks_go_back() {
    let site = site_of(&[
        lab("1", "first", json!({"effectiveDateTime": "2030-11-03T01:40:00-04:00"})),
        lab("2", "second", json!({"effectiveDateTime": "2030-11-03T01:10:00-05:00"})),
        lab("3", "third", json!({"effectiveDateTime": "2030-11-03T14:00:00Z"})),
    ]);
    site.check("p", "2030-11-03T01:50:00-04:00", &["lab Potassium first"]);
    site.check("p", "2030-11-03T06:20:00Z", &["lab Potassium first", "lab Potassium second"]);
    // Without a zone, a time is on the clock that the export's offsets show.
    assert_eq!(["2030-11-03T08:59", "2030-11-03T09:00"].map(|at| site.chart("p", at).labs.len()), [2, 3]);
}

#[test]
fn allergies_and_problems() {
    let allergy = |id, code: Value, recorded| {
        resource("AllergyIntolerance", id, json!({"code": code, "recordedDate": recorded}))
    };
    let site = site_of(&[
        allergy("1", json!({"coding": [{"code": "716186003"}]}), "2020-01-01"),
        allergy("2", json!({"text": "Latex (substance)"}), "2031-01-01"),
        resource(
            "Condition",
            "1",
            json!({"code": {"text": "Asthma"}, "onsetDateTime": "2010", "recordedDate": "2031-01-01"}),
        ),
        resource(
            "Condition",
            "2",
            json!({"code": {"text": "Otitis"}, "onsetDateTime": "2025-01-01", "abatementDateTime": "2025-02-01"}),
        ),
    ]);
    site.check("p", "2025-01-15", &["allergy No known allergies", "problem Otitis"]);
    site.check("p", LATER, &["allergy Latex", "problem Asthma"]);
}

#[test]
fn a_note_comes_once_in_its_best_rendition() {
    let of = |id, attachments: Value| {
        let content: Vec<Value> =
            attachments.as_array().unwrap().iter().map(|it| json!({"attachment": it})).collect();
        with(document(id, ""), json!({"content": content, "status": "superseded"}))
    };
    let html = "<style>p{}</style><h1>Plan</h1><p>K &lt; 4 &amp; falling<br>recheck</p><script>x()</script>";
    let report = |id, form: Value| {
        resource("DiagnosticReport", id, json!({"issued": MORNING, "presentedForm": [form]}))
    };
    let mut site = site_of(&[]);
    let summary = site.import(&ndjson(&[
        report("1", attachment("text/html", "<p>Twice.</p>")),
        of(
            "1",
            json!([
                attachment("application/pdf", "%PDF"),
                attachment("text/html", "<b>Twice.</b>"),
                attachment("text/plain", "Twice.")
            ]),
        ),
        of("2", json!([attachment("text/html", html)])),
        of("3", json!([attachment("text/plain; charset=ISO-8859-1", b"37 \xb0C")])),
        of("4", json!([{"url": "https://a.example/Binary/b"}])),
        json!({"resourceType": "Binary", "id": "b", "contentType": "text/plain", "data": "QmluYX\r\nJ5Lg"}),
        of("5", json!([attachment("application/pdf", "%PDF")])),
    ]));
    assert_eq!(summary.unwrap().left_out.len(), 2);
    let texts: Vec<String> = site.chart("p", LATER).notes.into_iter().map(|note| note.text).collect();
    assert_eq!(texts, ["Twice.", "Plan\n\nK < 4 & falling\nrecheck", "37 °C", "Binary."]);
}

#[test]
fn a_report_falls_with_the_document_that_it_repeats() {
    let report = resource(
        "DiagnosticReport",
        "r",
        json!({"issued": MORNING, "presentedForm": [attachment("text/plain", "Wrong.")]}),
    );
    site_of(&[report, with(document("d", "Wrong."), json!({"status": "entered-in-error"}))]).check(
        "p",
        LATER,
        &[],
    );
}

#[test]
fn a_later_export_replaces_deletes_and_refiles() {
    let mut site = site_of(&[
        document("1", "Draft."),
        document("2", "Misfiled."),
        lab("1", "9", json!({})),
        patient("q"),
    ]);
    let replaces =
        json!({"relatesTo": [{"code": "replaces", "target": {"reference": "DocumentReference/1"}}]});
    site.import(&ndjson(&[
        with(document("3", "Final."), replaces),
        with(document("2", "Misfiled."), json!({"subject": {"reference": "Patient/q"}})),
        json!({"resourceType": "Bundle", "entry": [{"request": {"method": "DELETE", "url": "Observation/1"}}]}),
    ]))
    .unwrap();
    site.check("p", LATER, &["note Note: Final."]);
    site.check("q", LATER, &["note Note: Misfiled."]);
}

#[test]
fn the_newest_version_wins_in_any_order() {
    let version = |value, day: u8| {
        lab("1", value, json!({"meta": {"lastUpdated": format!("2031-03-0{day}T12:00:00Z")}}))
    };
    let mut site = site_of(&[version("4.2", 6), version("9.9", 5)]);
    let summary = site.import(&ndjson(&[version("9.9", 5)])).unwrap();
    assert_eq!(reasons(&summary), [("an earlier import brought a newer version or retracted it", 1)]);
    site.check("p", LATER, &["lab Potassium 4.2"]);
}

#[test]
fn a_merged_patient_has_one_chart() {
    let mut site = site_of(&[document("1", "Before the merge.")]);
    let link = json!({"link": [{"type": "replaced-by", "other": {"reference": "Patient/q"}}]});
    site.import(&ndjson(&[with(patient("p"), link), patient("q")])).unwrap();
    assert_eq!(site.counts(), [1, 1, 0, 0]);
    site.check("q", LATER, &["note Note: Before the merge."]);
}

#[test]
fn a_bad_date_or_cut_line_names_its_place() {
    let mut site = site_of(&[]);
    site.check_refusal(
        &ndjson(&[patient("p"), lab("1", "4", json!({"issued": "2031-02-30"}))]),
        &["export.ndjson, row 2", "issued"],
    );
    site.check_refusal(
        &[("a.ndjson", format!("{}\n{{\"resourceType\": \"Obs", patient("q")))],
        &["row 2", "truncated"],
    );
}
