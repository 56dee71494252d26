//! The rest of a chart from FHIR: what belongs on it, what does not, and what is said of the difference.

use jiff::tz::TimeZone;
use notewright_chart::{Chart, Window};
use serde_json::{Value, json};

use crate::fhir::{document, ndjson, order, patient, resource, site_of, with};
use crate::fhir_orders::stay;
use crate::site::{Site, reasons};

const LATER: &str = "2031-06-01";

fn observation(id: &str, name: &str, fields: Value) -> Value {
    with(
        resource(
            "Observation",
            id,
            json!({"code": {"text": name}, "effectiveDateTime": "2031-03-04T08:00:00"}),
        ),
        fields,
    )
}

fn references(addresses: &[&str]) -> Value {
    addresses.iter().map(|address| json!({"reference": address})).collect()
}

fn tested(id: &str, drug: &str, letter: &str) -> Value {
    let fields = json!({"valueQuantity": {"value": 2}, "interpretation": [{"coding": [{"code": letter}]}], "issued": "2031-03-07T08:00:00"});
    observation(id, drug, fields)
}

pub fn cultures(chart: &Chart) -> Vec<String> {
    let lines = chart.microbiology.iter().map(|culture| {
        let tested =
            culture.susceptibilities.iter().map(|it| format!(", {} {}", it.drug, it.result.letter()));
        format!("{}: {}{}", culture.specimen, culture.result, tested.collect::<String>())
    });
    lines.collect()
}

#[test]
fn preferences_and_surveys_are_no_labs() {
    let mut site = Site::new();
    let summary = site.import(&[("b.json", include_str!("../faults/not-labs-listed-as-labs.json"))]).unwrap();
    assert_eq!(reasons(&summary), [("an observation that is neither a lab nor a vital sign", 2)]);
    site.check("p", "2024-03-06", &[]);
    let of =
        |id, category| observation(id, id, json!({"valueString": "7", "category": [{"text": category}]}));
    site_of(&[of("Urea", "Chemistry"), of("Pulse", "Flowsheet"), of("Braden", "Skin")]).check(
        "p",
        LATER,
        &["vital Heart rate 7", "lab Urea 7"],
    );
}

#[test]
fn a_result_that_stands_only_in_a_comment_shows() {
    let site =
        site_of(&[observation("1", "Cocaine", json!({"note": [{"text": "POSITIVE.\n Screen only."}]}))]);
    site.check("p", LATER, &["lab Cocaine POSITIVE. Screen only."]);
}

#[test]
fn importing_again_takes_off_what_is_not_the_patients_or_no_fact() {
    let as_stored = [
        observation("1", "Heart rate", json!({"valueString": "150"})),
        observation("2", "Music", json!({"valueString": "Radio"})),
        resource("Condition", "1", json!({"code": {"text": "Colon cancer"}})),
        resource("AllergyIntolerance", "1", json!({"code": {"text": "X"}})),
        resource("AllergyIntolerance", "2", json!({"code": {"text": "Y"}})),
    ];
    let corrections = [
        json!({"focus": [{"display": "Fetus"}]}),
        json!({"category": [{"text": "care-experience-preference"}]}),
        json!({"code": {"text": "Family history of colon cancer"}}),
        json!({"code": {"coding": [{"code": "1631000175102", "display": "Patient not asked (contextual qualifier)"}]}}),
        json!({"code": {"text": "Unable to assess"}}),
    ];
    let mut site = site_of(&as_stored);
    let again: Vec<_> =
        as_stored.into_iter().zip(corrections).map(|(old, fields)| with(old, fields)).collect();
    assert_eq!(site.import(&ndjson(&again)).unwrap().retracted, 5);
    site.check("p", LATER, &[]);
}

#[test]
fn an_allergy_has_its_reactions_even_if_its_substance_is_not_coded() {
    let reaction = json!([{"manifestation": [{"text": "Hives (finding)"}, {"text": "wheezing"}]}]);
    let code = json!({"text": "Penicillin", "coding": [{"code": "UNK"}]});
    let site = site_of(&[resource("AllergyIntolerance", "1", json!({"code": code, "reaction": reaction}))]);
    site.check("p", LATER, &["allergy Penicillin (Hives, wheezing)"]);
}

#[test]
fn a_visits_diagnosis_is_no_problem_for_ever() {
    let condition = |id, code: Value, category| {
        let fields = json!({"code": code, "category": [{"coding": [{"code": category}]}], "encounter": {"reference": "Encounter/e"}});
        resource("Condition", id, fields)
    };
    let billed = json!({"text": "Sepsis", "coding": [{"system": "http://hl7.org/fhir/sid/icd-10-cm", "code": "A41.9"}]});
    let site = site_of(&[
        stay("finished", json!({"start": "2031-03-01T08:00:00", "end": "2031-03-08T08:00:00"})),
        condition("1", json!({"text": "Asthma"}), "problem-list-item"),
        condition("2", json!({"text": "Pneumonia"}), "encounter-diagnosis"),
        condition("3", billed, "encounter-diagnosis"),
    ]);
    let problems = |at| {
        let mut problems = site.chart("p", at).problems;
        problems.sort();
        problems
    };
    assert_eq!(problems("2031-03-05"), ["Asthma", "Pneumonia"]);
    assert_eq!(problems("2031-03-20"), ["Asthma", "Pneumonia", "Sepsis"]);
    assert_eq!(problems(LATER), ["Asthma"]);
}

#[test]
fn susceptibilities_join_their_own_organism_once_they_are_issued() {
    let organism = |id, name, members| {
        observation(id, "Organism", json!({"valueString": name, "hasMember": references(members)}))
    };
    let report =
        json!({"code": {"text": "Urine culture"}, "result": references(&["Observation/a", "Observation/b"])});
    let site = site_of(&[
        tested("1", "Ampicillin [Susceptibility] by Minimum inhibitory concentration", "R"),
        with(tested("2", "Vancomycin", "S"), json!({"derivedFrom": references(&["Observation/b"])})),
        with(tested("3", "Cefazolin", "S"), json!({"subject": {"reference": "Patient/q"}})),
        observation("panel", "Panel", json!({"hasMember": references(&["Observation/1", "Observation/3"])})),
        organism("a", "E. coli", &["Observation/panel"][..]),
        organism("b", "E. faecalis", &[][..]),
        resource("DiagnosticReport", "r", report),
        patient("q"),
    ]);
    assert_eq!(
        cultures(&site.chart("p", "2031-03-05")),
        ["Urine culture: E. coli", "Urine culture: E. faecalis"]
    );
    let chart = site.chart("p", LATER);
    assert_eq!(
        cultures(&chart),
        ["Urine culture: E. coli, Ampicillin R", "Urine culture: E. faecalis, Vancomycin S"]
    );
    assert!(chart.labs.is_empty());
    site.check("q", LATER, &["lab Cefazolin susceptibility S"]);
}

#[test]
fn a_susceptibility_beside_two_organisms_joins_neither() {
    let organism = |id| observation(id, "Organism", json!({"valueString": id}));
    let site = |organisms: &[&'static str]| {
        let contained: Vec<_> =
            organisms.iter().map(|id| organism(*id)).chain([tested("1", "Oxacillin", "R")]).collect();
        let fields = json!({"code": {"text": "Wound culture"}, "contained": contained, "result": references(&["#A", "#B", "#1"])});
        site_of(&[resource("DiagnosticReport", "r", fields)])
    };
    assert_eq!(cultures(&site(&["A"]).chart("p", LATER)), ["Wound culture: A, Oxacillin R"]);
    site(&["A", "B"]).check(
        "p",
        LATER,
        &["lab Oxacillin susceptibility R", "culture Wound culture: A", "culture Wound culture: B"],
    );
}

#[test]
fn procedures_authors_and_addenda_show_from_files_and_live() {
    let procedure = |status| {
        let period = json!({"start": "2031-03-04T08:00:00", "end": "2031-03-04T11:00:00"});
        resource(
            "Procedure",
            status,
            json!({"status": status, "code": {"text": "Colectomy (procedure)"}, "performedPeriod": period}),
        )
    };
    let appends = json!([{"code": "appends", "target": {"reference": "DocumentReference/1"}}]);
    let resources = [
        patient("p"),
        procedure("completed"),
        procedure("not-done"),
        with(document("1", "First."), json!({"author": references(&["Practitioner/a"])})),
        with(document("2", "Added."), json!({"author": [{"display": "Dr. Oke"}], "relatesTo": appends})),
        json!({"resourceType": "Practitioner", "id": "a", "name": [{"given": ["Ana"], "family": "Ruiz"}]}),
        order("X", json!({"status": "unknown"})),
    ];
    let site = Site::with(&ndjson(&resources));
    assert!(site.chart("p", "2031-03-04T10:00").procedures.is_empty());
    let chart = site.chart("p", LATER);
    assert_eq!(chart.procedures.iter().map(|it| &it.name).collect::<Vec<_>>(), ["Colectomy"]);
    let notes: Vec<_> = chart.notes.iter().map(|it| (it.author.as_deref(), it.is_addendum)).collect();
    assert_eq!(notes, [(Some("Ana Ruiz"), false), (Some("Dr. Oke"), true)]);

    let live = notewright_fhir::read_live(&json!(resources).to_string(), "p", TimeZone::system()).unwrap();
    assert_eq!(live.record.chart_at(LATER.parse().unwrap(), Window::Recent), chart);
    assert_eq!(live.rows_of_unknown_status, 1);
}

#[test]
fn a_missing_page_of_a_search_is_reported() {
    let is_reported = |pages: &[String]| {
        let files: Vec<_> = ["1.json", "2.json", "3.json"].into_iter().zip(pages).collect();
        Site::new().import(&files).unwrap().to_string().contains("next page is not among the files")
    };
    let page = |links: &[(&str, &str)]| {
        let links: Vec<_> =
            links.iter().map(|(relation, url)| json!({"relation": relation, "url": url})).collect();
        json!({"resourceType": "Bundle", "type": "searchset", "link": links, "entry": [{"resource": patient("p")}]}).to_string()
    };
    let first = || page(&[("self", "https://a.example/Patient?x=1"), ("next", "?page=2")]);
    assert!(is_reported(&[include_str!("../faults/last-page-missing.json").to_owned()]));
    assert!(is_reported(&[first(), page(&[("self", "?page=2"), ("next", "?page=3")])]));
    assert!(is_reported(&[first(), page(&[("self", "?another=search")])]));
    assert!(is_reported(&[page(&[("next", "?page=2")]), page(&[("next", "?page=3")])]));
    assert!(is_reported(&[page(&[]).replacen('{', r#"{"total": 2,"#, 1)]));
    assert!(!is_reported(&[first(), page(&[("self", "https://a.example/Patient?page=2")])]));
    assert!(!is_reported(&[page(&[("next", "?page=2")]), page(&[])]));
}
