//! Each meaning with all of its wordings.

use notewright_chart::dosing::{Dosing, Route};
use notewright_chart::lexer::lex;
use notewright_chart::{Measurement, Medication};

fn read(text: &str) -> Dosing {
    Dosing::read(&lex(text), |_| true).0
}

#[test]
fn frequencies_compare_by_meaning() {
    let meanings: [&[&str]; 7] = [
        &["daily", "q.d.", "OD", "q24h", "once a day", "1 time daily", "once daily at 08:00"],
        &[
            "BID",
            "b.i.d.",
            "BD",
            "q12h",
            "q12",
            "twice daily",
            "2 times a day",
            "every 12 hours",
            "12-hourly",
        ],
        &["TID", "TDS", "q8h", "three times daily", "every eight hours", "with meals"],
        &["QID", "QDS", "q6h", "q4-6h", "AC & HS"],
        &["weekly", "once weekly", "every Sunday", "every 7 days", "once daily on Mon"],
        &["three times a week", "MWF", "once daily on Mon, Wed, Fri"],
        &["x1", "once", "STAT"],
    ];
    let frequency = |text: &str| read(text).frequency.unwrap_or_else(|| panic!("{text}")).meaning;
    for (one, wordings) in meanings.iter().enumerate() {
        for (other, others) in meanings.iter().enumerate() {
            for wording in *wordings {
                assert_eq!(
                    frequency(wording).agrees_with(frequency(others[0])),
                    one == other,
                    "{wording}, {}",
                    others[0]
                );
            }
        }
    }
    assert!(
        frequency("qHS").agrees_with(frequency("daily"))
            && !frequency("nocte").agrees_with(frequency("mane"))
    );
}

#[test]
fn doses_have_a_size_and_may_be_ranges() {
    let milligrams = |text| {
        read(text)
            .dose
            .map(|it| it.meaning)
            .map(|it| [it.least, it.most].map(|end| end * it.unit.unwrap().size))
    };
    assert_eq!(["1 g", "1,000mg", "one gram"].map(milligrams), [Some([1000.0; 2]); 3]);
    assert_eq!(["5-10 mg PO", "5 to 10 milligrams"].map(milligrams), [Some([5.0, 10.0]); 2]);
}

#[test]
fn an_order_that_allows_two_routes_states_none() {
    let route = |text: &str| {
        Medication { route: Some(text.into()), ..Medication::default() }.dosing().route.map(|it| it.meaning)
    };
    assert_eq!(["PO/NG", "by mouth", "PO/IV"].map(route), [Some(Route::Oral), Some(Route::Oral), None]);
}

#[test]
fn no_patient_has_an_impossible_value() {
    let is_impossible = |(name, value, unit): (&str, &str, &str)| {
        Measurement {
            name: name.into(),
            value: value.into(),
            unit: Some(unit.into()),
            ..Measurement::default()
        }
        .is_impossible()
    };
    assert!([("Heart rate", "8888", "bpm"), ("Temperature", "98.9", "C")].into_iter().all(is_impossible));
    let possible = [
        ("Temperature", "98.9", ""),
        ("Creatinine", "203", "umol/L"),
        ("Troponin T", "<0.01", ""),
        ("Zorb", "9999", ""),
    ];
    assert!(!possible.into_iter().any(is_impossible));
}
