//! What a ward note is judged against: pronouns, an infant's age, tapers and holds.

use notewright_chart::{Ending, Pronouns};
use serde_json::{Value, json};

use crate::fhir::{ndjson, order, patient, resource, site_of, with};
use crate::site::Site;

fn dosage(milligrams: u32, repeat: Value, fields: Value) -> Value {
    let repeat = with(json!({"frequency": 1, "period": 1, "periodUnit": "d"}), repeat);
    let dose = json!([{"doseQuantity": {"value": milligrams, "unit": "mg"}}]);
    with(json!({"doseAndRate": dose, "timing": {"repeat": repeat}}), fields)
}

fn taper(dosages: &[Value]) -> Value {
    order("X", json!({"authoredOn": "2031-03-04T08:00:00", "dosageInstruction": dosages}))
}

#[test]
fn pronouns_come_from_the_patient() {
    let site = Site::with(&[("b.json", include_str!("../faults/pronouns-ignored.json"))]);
    assert_eq!(site.chart("p", "2024-03-06").pronouns, Some(Pronouns::He));
}

#[test]
fn pronouns_whose_period_is_over_do_not_count() {
    let extension = |words: &str, period: Value| {
        json!({"url": "http://hl7.org/fhir/StructureDefinition/individual-pronouns", "extension": [
            {"url": "value", "valueCodeableConcept": {"text": words}}, {"url": "period", "valuePeriod": period}]})
    };
    let both =
        [extension("she/her", json!({"end": "2019"})), extension("They/Them", json!({"start": "2020"}))];
    let site = Site::with(&ndjson(&[with(patient("p"), json!({"extension": both}))]));
    assert_eq!(site.chart("p", "2024-03-06").pronouns, Some(Pronouns::They));
}

#[test]
fn observed_pronouns_count_from_their_time_and_are_no_lab() {
    let fields = json!({"code": {"coding": [{"code": "90778-2"}]}, "effectiveDateTime": "2031-03-04",
        "valueCodeableConcept": {"coding": [{"code": "LA29520-6"}]}});
    let site = site_of(&[resource("Observation", "o", fields)]);
    assert_eq!(
        ["2031-03-03", "2031-03-05"].map(|at| site.chart("p", at).pronouns),
        [None, Some(Pronouns::They)]
    );
    site.check("p", "2031-03-05", &[]);
}

#[test]
fn an_infants_age_is_in_months() {
    let chart = Site::with(&[("b.json", include_str!("../faults/infant-age.json"))]).chart("p", "2024-03-06");
    assert_eq!(chart.age_in_days, Some(125));
    assert_eq!(chart.spoken_age().unwrap().to_string(), "4 months");
}

#[test]
fn every_dosage_in_force_shows() {
    let site = Site::with(&[("b.json", include_str!("../faults/second-dosage-dropped.json"))]);
    let furosemide = [
        "drug furosemide 80 mg once daily in the morning",
        "drug furosemide 40 mg once daily in the evening",
    ];
    site.check("p", "2024-03-03", &[&["drug prednisone 40 mg once daily"], &furosemide[..]].concat());
    site.check("p", "2024-03-06", &[&["drug prednisone 20 mg once daily"], &furosemide[..]].concat());
    site.check("p", "2024-03-09", &furosemide);
    assert_eq!(site.chart("p", "2024-03-06").past_orders[0].order.to_string(), "prednisone 40 mg once daily");
}

#[test]
fn a_taper_is_followed_however_its_steps_are_timed() {
    let days = || json!({"boundsDuration": {"value": 3, "code": "d"}});
    let place = |number: u32| json!({"sequence": number});
    let second_start =
        json!({"boundsPeriod": {"start": "2031-03-07T08:00:00", "end": "2031-03-10T07:00:00"}});
    for dosages in [
        [dosage(20, days(), place(2)), dosage(40, days(), place(1))],
        [dosage(40, days(), json!({})), dosage(20, days(), json!({}))],
        [dosage(40, json!({"count": 3}), place(1)), dosage(20, json!({"count": 3}), place(2))],
        [dosage(40, json!({}), place(1)), dosage(20, second_start, place(2))],
    ] {
        let site = site_of(&[taper(&dosages)]);
        site.check("p", "2031-03-07T07:59", &["drug X 40 mg once daily"]);
        site.check("p", "2031-03-07T08:00", &["drug X 20 mg once daily"]);
        site.check("p", "2031-03-10T08:00", &[]);
    }
}

#[test]
fn a_later_export_replaces_or_withdraws_all_of_an_orders_dosages() {
    let scheduled = dosage(10, json!({"dayOfWeek": ["mon", "wed"]}), json!({"sequence": 1}));
    let extra = dosage(5, json!({}), json!({"sequence": 2, "asNeededBoolean": true}));
    let mut site = site_of(&[taper(&[scheduled, extra.clone()])]);
    site.check(
        "p",
        "2031-03-05",
        &["drug X 10 mg twice per week on Mon, Wed", "drug X 5 mg once daily as needed"],
    );
    site.import(&ndjson(&[patient("p"), taper(&[extra])])).unwrap();
    site.check("p", "2031-03-05", &["drug X 5 mg once daily as needed"]);
    assert!(site.chart("p", "2031-03-05").medications[0].as_needed);
    site.import(&ndjson(&[patient("p"), with(taper(&[]), json!({"status": "cancelled"}))])).unwrap();
    site.check("p", "2031-03-05", &[]);
}

#[test]
fn an_order_on_hold_is_held_from_its_last_change() {
    let site = site_of(&[
        order("Dated", json!({"status": "on-hold", "meta": {"lastUpdated": "2031-03-08T08:00:00Z"}})),
        order("Undated", json!({"status": "on-hold"})),
    ]);
    let past = |at| -> Vec<_> {
        let orders = site.chart("p", at).past_orders.into_iter();
        orders.map(|it| (it.order.name, it.status, it.end.is_some())).collect()
    };
    site.check("p", "2031-03-07", &["drug Dated"]);
    assert_eq!(past("2031-03-07"), [("Undated".to_owned(), Ending::Held, false)]);
    site.check("p", "2031-09-01", &[]);
    assert_eq!(past("2031-09-01")[1], ("Dated".to_owned(), Ending::Held, true));
}
