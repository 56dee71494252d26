//! An invented site whose notes and charts have a place for every kind of error.

use std::error::Error;

use notewright_chart::{Chart, Culture, Ending, Measurement, Medication, Note, PastOrder, Patient, Sex};
use notewright_learn::Corpus;

pub struct Inpatients;

/// Patients are of two sorts, so that each has the wordings for the other's errors.
struct Sort {
    drug: &'static str,
    frequency: &'static str,
    course: &'static str,
    creatinine: [&'static str; 2],
    organism: &'static str,
    code: &'static str,
}

const SORTS: [Sort; 2] = [
    Sort {
        drug: "lisinopril",
        frequency: "daily",
        course: "rising",
        creatinine: ["1.0", "2.4"],
        organism: "E. coli",
        code: "Full code",
    },
    Sort {
        drug: "metoprolol",
        frequency: "BID",
        course: "falling",
        creatinine: ["3.8", "2.4"],
        organism: "Proteus",
        code: "DNR",
    },
];

impl Corpus for Inpatients {
    type Error = Box<dyn Error>;

    fn patients(&self) -> usize {
        70
    }

    fn patient(&self, patient: usize) -> Result<Patient, Self::Error> {
        Ok(Patient { id: patient.to_string(), ..Patient::default() })
    }

    fn notes(&self, patient: usize, _: usize) -> Result<Vec<Note>, Self::Error> {
        let (age, Sort { drug, frequency, course, organism, code, .. }) = (20 + patient, &SORTS[patient % 2]);
        let text = format!(
            "The patient is a {age}-year-old woman with a left hip fracture.\nHospital day 5.\nCreatinine 2.4.\n\
             Creatinine is {course}.\nUrine culture grew {organism}.\nContinue {drug} 20 mg {frequency}.\n{code}."
        );
        Ok(vec![Note { note_type: "Progress".into(), text, ..Note::default() }])
    }

    fn chart(&self, patient: usize, _: &Note) -> Result<Chart, Self::Error> {
        let sort = &SORTS[patient % 2];
        let on = |day: usize| format!("2031-03-{day:02}T06:00").parse().ok();
        let order = |name: &str| Medication {
            name: name.into(),
            dose: Some("20 mg".into()),
            route: Some("PO".into()),
            frequency: Some(sort.frequency.into()),
            ..Default::default()
        };
        let result = |(value, day): (&str, _)| Measurement {
            name: "Creatinine".into(),
            value: value.into(),
            time: on(day),
            ..Default::default()
        };
        Ok(Chart {
            sex: Some(Sex::Female),
            age: Some(20 + patient as u32),
            at: on(9),
            admitted: on(5),
            medications: vec![order(sort.drug)],
            past_orders: vec![PastOrder { order: order("Furosemide"), status: Ending::Stopped, end: on(7) }],
            allergies: vec!["Codeine".into()],
            problems: vec!["Left hip fracture".into()],
            labs: sort.creatinine.into_iter().zip(8..).map(result).collect(),
            microbiology: vec![Culture {
                specimen: "Urine".into(),
                result: sort.organism.into(),
                time: on(6),
                ..Default::default()
            }],
            ..Default::default()
        })
    }
}
