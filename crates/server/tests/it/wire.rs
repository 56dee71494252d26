use jiff::civil::date;
use notewright_chart::{
    Chart, Culture, Ending, Measurement, Medication, Note, PastOrder, Procedure, Pronouns, Sensitivity, Sex,
    Susceptibility,
};
use notewright_server::wire::ChartBody;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn read(json: Value) -> Chart {
    serde_json::from_value::<ChartBody>(json).unwrap().into()
}

fn write(chart: &Chart) -> Value {
    serde_json::to_value(ChartBody::from(chart)).unwrap()
}

#[track_caller]
fn check(lenient: Value, plain: Value) {
    assert_eq!(read(lenient), read(plain));
}

#[test]
fn a_note_has_one_kind_of_line_break() {
    check(json!({ "notes": [{ "text": "a\r\nb\rc\n" }] }), json!({ "notes": [{ "text": "a\nb\nc\n" }] }));
}

#[test]
fn the_plain_shape_comes_back_as_it_went_in() {
    let plain = json!({
        "sex": "F",
        "age": 46,
        "medications": ["Heparin", "Furosemide"],
        "allergies": ["Penicillin"],
        "labs": [{"name": "Potassium", "value": "4.10", "unit": "mEq/L", "abnormal": false}],
        "notes": [{"type": "Progress", "text": "An earlier note."}],
        "pronouns": "they",
        "at": "2031-03-04T06:10:00",
        "admitted": "2031-03-01T14:30:00",
        "past_orders": [{"name": "Senna", "as_needed": true, "end": "2031-03-02T08:00:00", "status": "held"}],
        "home_medications": [{"name": "Senna", "dose": "8.6 mg", "route": "PO", "frequency": "nightly"}],
        "procedures": [{"name": "Colonoscopy", "time": "2031-03-02T10:00:00"}],
        "microbiology": [{"specimen": "Urine", "result": "E. coli", "susceptibilities": [{"drug": "Ampicillin", "result": "R"}]}],
    });
    let written = write(&read(plain.clone()));
    for (field, value) in plain.as_object().unwrap() {
        assert_eq!(&written[field], value);
    }
}

#[test]
fn callers_may_differ() {
    check(json!({ "sex": "unknown", "age": null, "labs": null, "ward": 4 }), json!({}));
    check(json!({ "sex": "Female", "age": "46" }), json!({ "sex": "F", "age": 46 }));
    check(json!({ "sex": "m", "age": 46.9 }), json!({ "sex": "M", "age": 46 }));
    check(
        json!({ "pronouns": "He/Him", "at": "2031-03-04T06:10" }),
        json!({ "pronouns": "he", "at": "2031-03-04T06:10:00" }),
    );
    check(json!({ "age_in_days": 400 }), json!({ "age": 1, "age_in_days": "400" }));
    check(json!({ "age": 46, "age_in_days": 3 }), json!({ "age": 46 }));
    check(
        json!({ "orders": [{ "name": "Senna", "frequency": "qHS PRN" }] }),
        json!({ "orders": [{ "name": "Senna", "frequency": "qHS PRN", "as_needed": true }] }),
    );
    check(
        json!({ "labs": [{ "name": "K", "value": 4.1, "abnormal": null }] }),
        json!({ "labs": [{ "name": "K", "value": "4.1", "unit": null, "abnormal": false }] }),
    );
}

#[test]
fn a_drug_that_is_named_and_ordered_counts_once() {
    let heparin = json!({ "name": "Heparin", "dose": "5000 units" });
    check(
        json!({ "medications": ["heparin", "Aspirin"], "orders": [heparin] }),
        json!({ "orders": [heparin, { "name": "Aspirin" }] }),
    );
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn the_ward_cases_charts_are_read_whole() {
    let data = std::env::var_os("NOTEWRIGHT_DATA").expect("NOTEWRIGHT_DATA is not set");
    let cases = std::fs::read_to_string(std::path::Path::new(&data).join("ward/notes.jsonl")).unwrap();
    assert!(!cases.is_empty());
    for case in cases.lines() {
        let sent = serde_json::from_str::<Value>(case).unwrap()["chart"].take();
        let written = write(&read(sent.clone()));
        for (field, value) in sent.as_object().unwrap() {
            match value.as_array() {
                Some(rows) if field == "medications" => {
                    assert!(written[field].as_array().unwrap().len() >= rows.len())
                }
                Some(rows) => {
                    assert_eq!(written[field].as_array().map_or(0, Vec::len), rows.len(), "{field}")
                }
                None => assert!(!written[field].is_null(), "{field}"),
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn any_chart_survives_the_round_trip(
        drugs in prop::collection::vec(("[aAb]", any::<Option<String>>(), any::<Option<String>>()), 0..4),
        (text, optional, flag) in any::<(String, Option<String>, bool)>(),
        age in prop::option::of(0..=150u32),
    ) {
        let time = flag.then(|| date(2100, 3, 4).at(6, 10, 0, 0));
        let measurement = Measurement { name: "K".into(), value: text.clone(), unit: optional.clone(), abnormal: flag, time };
        let drug = |(name, dose, route)| Medication { name, dose, route, frequency: optional.clone(), as_needed: flag, start: time, sig: None };
        let medications: Vec<_> = drugs.into_iter().map(drug).collect();
        let status = if flag { Ending::Held } else { Ending::Stopped };
        let susceptibilities = vec![Susceptibility { drug: text.clone(), result: Sensitivity::Intermediate }];
        let chart = Chart {
unread: Vec::new(),
            name: optional.clone(),
            sex: flag.then_some(Sex::Male),
            age,
            age_in_days: age.filter(|years| *years < 2).map(|years| 365 * years + 3),
            pronouns: flag.then_some(Pronouns::They),
            at: time,
            admitted: time,
            past_orders: medications.iter().map(|order| PastOrder { order: order.clone(), status, end: time }).collect(),
            home_medications: medications.clone(),
            medications,
            procedures: vec![Procedure { name: text.clone(), time }],
            allergies: vec![text.clone()],
            problems: vec!["Gout".into()],
            labs: vec![measurement.clone()],
            vitals: vec![measurement; 2],
            microbiology: vec![Culture { specimen: "Blood".into(), result: text.clone(), time, susceptibilities }],
            notes: vec![Note { note_type: "Progress".into(), text, time, ..Note::default() }],
        };
        prop_assert_eq!(read(write(&chart)), chart);
    }
}
