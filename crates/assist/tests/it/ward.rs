//! One invented patient for the tests of checking and drafting.

use notewright_chart::{Chart, Measurement, Medication, Note, Sex};

pub const EARLIER_NOTE: &str = "SUBJECTIVE: Slept badly, 2 pillows.

VITAL SIGNS: BP 150/90

PHYSICAL EXAMINATION:
Lungs: Crackles at the left base. Sat 91% on room air.

ASSESSMENT AND PLAN:
Heart failure. Continue Lasix 20 mg. Continue warfarin 5 mg nightly. Potassium 3.2 after diuresis.";

pub fn chart() -> Chart {
    let result = |name: &str, value: &str, day: &str| Measurement {
        name: name.into(),
        value: value.into(),
        time: Some(format!("2031-03-{day}T06:00").parse().unwrap()),
        ..Measurement::default()
    };
    let order = |name: &str, dose: &str| Medication {
        name: name.into(),
        dose: Some(dose.into()),
        ..Medication::default()
    };
    Chart {
        name: Some("Ilse Varga".into()),
        sex: Some(Sex::Female),
        age: Some(46),
        medications: vec![order("Furosemide", "40 mg"), order("Levothyroxine", "50 mcg")],
        allergies: vec!["Penicillin (rash)".into(), "Sulfa drugs".into()],
        problems: vec!["Heart failure".into()],
        labs: vec![
            result("Potassium", "3.2", "03"),
            result("Potassium", "4.1", "04"),
            result("Creatinine", "1.46", "04"),
            result("White Blood Cells", "12.5", "04"),
        ],
        vitals: vec![result("Temperature", "37.0", "04"), result("Blood pressure", "128/76", "04")],
        notes: vec![Note { note_type: "Progress".into(), text: EARLIER_NOTE.into(), ..Note::default() }],
        ..Chart::default()
    }
}
