//! A FHIR order says on the chart what its source says, and for no longer.

use notewright_chart::dosing::Frequency;
use notewright_chart::{Ending, Medication};
use serde_json::{Value, json};

use crate::fhir::{ndjson, order, patient, resource, site_of, with};
use crate::site::{Site, reasons};

const NEXT_DAY: &str = "2031-03-05T07:00";

fn ordered(dosage: Value) -> Medication {
    site_of(&[order("X", json!({"dosageInstruction": [dosage]}))]).chart("p", NEXT_DAY).medications.remove(0)
}

fn names(drugs: &[Medication]) -> Vec<&str> {
    drugs.iter().map(|drug| drug.name.as_str()).collect()
}

pub fn stay(status: &str, period: Value) -> Value {
    resource("Encounter", "e", json!({"status": status, "class": {"code": "IMP"}, "period": period}))
}

fn category(code: &str) -> Value {
    json!({"category": [{"coding": [{"code": code}]}]})
}

#[test]
fn a_weekly_dose_never_reads_daily() {
    let site = Site::with(&[("b.json", include_str!("../faults/weekly-dose-reads-daily.json"))]);
    site.check("p", "2024-03-06", &["drug methotrexate 15 mg once on Mondays"]);
}

#[test]
fn a_frequency_is_the_sources_in_words_and_in_meaning() {
    let per = |count: u32, period: u32, unit: &str| json!({"frequency": count, "period": period, "periodUnit": unit});
    let on = |repeat: Value, days: &[&str]| with(repeat, json!({"dayOfWeek": days}));
    for (repeat, words, times_a_week) in [
        (json!({}), None, None),
        (json!({"frequency": 2}), None, None),
        (per(1, 1, "wk"), Some("once per week"), Some(1.0)),
        (on(per(1, 1, "d"), &["mon"]), Some("once on Mondays"), Some(1.0)),
        (on(per(1, 1, "wk"), &["thu", "mon"]), Some("twice per week on Mon, Thu"), Some(2.0)),
        (
            on(per(1, 1, "d"), &["mon", "tue", "wed", "thu"]),
            Some("4 times per week on Mon, Tue, Wed, Thu"),
            Some(4.0),
        ),
        (on(per(2, 1, "d"), &["sat", "sun"]), Some("only on Sat, Sun, twice a day"), None),
        (on(per(1, 2, "wk"), &["fri"]), Some("only on Fridays, every 2 weeks"), None),
        (with(per(1, 4, "h"), json!({"periodMax": 6})), Some("every 4-6 hours"), Some(42.0)),
        (with(per(1, 1, "d"), json!({"frequencyMax": 2})), Some("1-2 times daily"), None),
        (with(per(1, 1, "d"), json!({"when": ["HS"]})), Some("once daily at bedtime"), Some(7.0)),
        (json!({"when": ["MORN", "EVE"]}), Some("twice daily in the morning and in the evening"), Some(14.0)),
        (with(per(1, 1, "d"), json!({"count": 1})), Some("once"), None),
    ] {
        let drug = ordered(json!({"timing": {"repeat": repeat}}));
        assert_eq!(drug.frequency.as_deref(), words);
        let meaning = drug.dosing().frequency.and_then(|it| Frequency::times_a_day(it.meaning));
        assert_eq!(meaning.map(|times| (times * 7.0).round()), times_a_week, "{words:?}");
    }
    let coded = json!({"timing": {"code": {"coding": [{"code": "QD"}]}, "repeat": {"dayOfWeek": ["sun"]}}});
    assert_eq!(ordered(coded).to_string(), "X once on Sundays");
}

#[test]
fn the_sig_the_need_and_the_rate_are_kept() {
    let amount = |value: f64, unit: &str| json!({"value": value, "unit": unit});
    let sig = ordered(
        json!({"text": "Take 2 by mouth on Mondays", "doseAndRate": [{"doseQuantity": {"value": 2}}]}),
    );
    assert_eq!(
        (sig.to_string().as_str(), sig.sig.as_deref()),
        ("X by mouth on Mondays", Some("Take 2 by mouth on Mondays"))
    );
    let twice = json!({"repeat": {"frequency": 2, "period": 1, "periodUnit": "d"}});
    let ratio = json!({"numerator": amount(12.5, "units"), "denominator": amount(1.0, "h")});
    for (dosage, expected) in [
        (json!({"asNeededCodeableConcept": {"text": "pain"}}), "X as needed for pain"),
        (
            json!({"doseAndRate": [{"rateQuantity": amount(0.1, "mcg/kg/min")}]}),
            "X 0.1 mcg/kg/min continuous",
        ),
        (
            json!({"doseAndRate": [{"doseQuantity": amount(250.5, "mL"), "rateRatio": ratio}]}),
            "X 12.5 units/h continuous",
        ),
        (
            json!({"timing": twice, "doseAndRate": [{"doseQuantity": amount(1.5, "g"), "rateQuantity": amount(9.5, "mL/h")}]}),
            "X 1.5 g twice daily",
        ),
        (json!({"doseAndRate": [{"doseQuantity": {"value": 2, "code": "{tbl}"}}]}), "X 2 tablet"),
    ] {
        assert_eq!(ordered(dosage).to_string(), expected);
    }
}

#[test]
fn a_products_strength_is_not_the_dose() {
    let strength =
        json!({"numerator": {"value": 25, "unit": "mg"}, "denominator": {"value": 1, "unit": "tablet"}});
    let ingredient = json!([{"itemCodeableConcept": {"text": "Metoprolol"}, "strength": strength}]);
    let fields = json!({"medicationCodeableConcept": null, "medicationReference": {"reference": "#m"},
        "contained": [{"resourceType": "Medication", "id": "m", "ingredient": ingredient}]});
    site_of(&[order("a", fields)]).check("p", NEXT_DAY, &["drug Metoprolol"]);
}

#[test]
fn a_code_is_never_a_drugs_name() {
    let site = Site::with(&[("b.json", include_str!("../faults/fhir-drug-shown-as-code.json"))]);
    site.check("p", "2024-03-06", &["drug Diltiazem 30 mg 4 times daily", "drug Norepinephrine"]);
    let coded = |concept: Value| order("a", json!({"medicationCodeableConcept": concept}));
    for concept in
        [json!({"coding": [{"code": "197361"}]}), json!({"text": "C08CA01", "coding": [{"code": "C08CA01"}]})]
    {
        let mut site = site_of(&[order("a", json!({}))]);
        let summary = site.import(&ndjson(&[coded(concept)])).unwrap();
        assert_eq!((summary.retracted, reasons(&summary).len()), (1, 1));
        site.check("p", NEXT_DAY, &[]);
    }
}

#[test]
fn a_status_that_is_not_understood_is_never_active() {
    for status in [json!("unknown"), json!("D/C"), Value::Null] {
        let mut site = site_of(&[order("a", json!({}))]);
        let summary = site.import(&ndjson(&[order("a", json!({"status": status}))])).unwrap();
        assert_eq!(reasons(&summary), [("its status is unknown, or not one that is understood", 1)]);
        site.check("p", NEXT_DAY, &[]);
    }
}

#[test]
fn a_course_ends_with_its_supply_and_a_long_term_drug_does_not() {
    let supply = |days: u32| json!({"dispenseRequest": {"expectedSupplyDuration": {"value": days, "code": "d"}, "numberOfRepeatsAllowed": 0}});
    let site = site_of(&[
        order("Course", supply(7)),
        order("Acute", with(supply(42), json!({"courseOfTherapyType": {"coding": [{"code": "acute"}]}}))),
        order("Renewable", supply(30)),
        order("Window", json!({"dispenseRequest": {"validityPeriod": {"end": "2031-03-06"}}})),
    ]);
    site.check("p", "2031-03-10", &["drug Acute", "drug Course", "drug Renewable", "drug Window"]);
    site.check("p", "2031-03-12", &["drug Acute", "drug Renewable", "drug Window"]);
    site.check("p", "2033-01-01", &["drug Renewable", "drug Window"]);
}

#[test]
fn an_inpatient_order_ends_at_discharge_and_a_prescription_does_not() {
    let during = |name, fields| order(name, with(json!({"encounter": {"reference": "Encounter/e"}}), fields));
    let site = site_of(&[
        during("Inpatient", category("inpatient")),
        during("Held", json!({"status": "on-hold"})),
        during("Plain", json!({})),
        during("Prescribed", json!({"dispenseRequest": {"quantity": {"value": 30}}})),
        during("To take home", category("discharge")),
        stay("finished", json!({"start": "2031-03-03T10:00:00Z", "end": "2031-03-08T12:00:00Z"})),
    ]);
    site.check(
        "p",
        "2031-03-08T11:00",
        &["drug Inpatient", "drug Plain", "drug Prescribed", "drug To take home"],
    );
    site.check("p", "2031-03-08T13:00", &["drug Prescribed", "drug To take home"]);
    assert_eq!(site.chart("p", NEXT_DAY).admitted.unwrap().to_string(), "2031-03-03T10:00:00");
    assert!(!names(&site.chart("p", NEXT_DAY).medications).contains(&"Held"));
    let later = site.chart("p", "2031-06-01");
    assert_eq!((later.admitted, later.past_orders), (None, vec![]));
}

#[test]
fn a_stopped_order_ends_at_its_last_change() {
    let site =
        site_of(&[order("X", json!({"status": "stopped", "meta": {"lastUpdated": "2031-05-01T09:00:00Z"}}))]);
    site.check("p", "2031-04-30", &["drug X"]);
    let past = &site.chart("p", "2031-05-02").past_orders[0];
    assert_eq!(
        (past.status, past.end.unwrap().to_string().as_str()),
        (Ending::Stopped, "2031-05-01T09:00:00")
    );
}

#[test]
fn what_the_patient_took_before_a_stay_is_a_home_medication() {
    let statement = json!({"status": "active", "dateAsserted": "2031-03-04", "medicationCodeableConcept": {"text": "Stated"}});
    let resources = [
        patient("p"),
        resource("MedicationStatement", "s", statement),
        order("Reported", json!({"reportedBoolean": true})),
        order("Prescribed", category("community")),
    ];
    let mut site = Site::with(&ndjson(&resources));
    let chart = site.chart("p", "2031-04-02");
    assert_eq!(
        (names(&chart.medications), names(&chart.home_medications)),
        (vec!["Prescribed", "Stated"], vec!["Reported"])
    );
    site.import(&ndjson(&[&resources[..], &[stay("in-progress", json!({"start": "2031-04-01"}))]].concat()))
        .unwrap();
    let chart = site.chart("p", "2031-04-02");
    assert_eq!(
        (names(&chart.medications), names(&chart.home_medications)),
        (vec![], vec!["Prescribed", "Reported", "Stated"])
    );
}
