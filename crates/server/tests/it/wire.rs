use jiff::civil::date;
use notewright_chart::{Chart, Culture, Measurement, Medication, Note, Sex};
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
fn the_plain_shape_comes_back_as_it_went_in() {
    let plain = json!({
        "sex": "F",
        "age": 46,
        "medications": ["Heparin", "Furosemide"],
        "allergies": ["Penicillin"],
        "labs": [{"name": "Potassium", "value": "4.10", "unit": "mEq/L", "abnormal": false}],
        "notes": [{"type": "Progress", "text": "An earlier note."}],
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
        let drug = |(name, dose, route)| Medication { name, dose, route, frequency: optional.clone() };
        let chart = Chart {
            name: optional.clone(),
            sex: flag.then_some(Sex::Male),
            age,
            medications: drugs.into_iter().map(drug).collect(),
            allergies: vec![text.clone()],
            problems: vec!["Gout".into()],
            labs: vec![measurement.clone()],
            vitals: vec![measurement; 2],
            microbiology: vec![Culture { specimen: "Blood".into(), result: text.clone(), time }],
            notes: vec![Note { note_type: "Progress".into(), text, time }],
        };
        prop_assert_eq!(read(write(&chart)), chart);
    }
}
