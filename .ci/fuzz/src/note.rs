//! All that reads a note: the fact rule, the checks, drafting and dot phrases. What follows `##` is the chart.
#![no_main]

use std::sync::{Arc, LazyLock};

use notewright_assist::{Assistant, Extent, expand};
use notewright_chart::{Chart, DrugNames, Measurement, Medication, Note, Sex};
use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, Model, tiny};

static ASSISTANT: LazyLock<Assistant> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(folder.path(), &[" the", " left", " heparin", " mg"]).unwrap();
    let network = Arc::new(Decoder::load(folder.path(), Instructions::best()).unwrap());
    Assistant { threshold: 0.01, ..Assistant::new(Model::new(network), DrugNames::built_in()) }
});

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut parts = input.split("##").map(String::from);
    let [text, earlier, drug, dose, lab, value, allergy] =
        std::array::from_fn(|_| parts.next().unwrap_or_default());
    let chart = Chart {
        sex: Some(Sex::Female),
        age: Some(46),
        medications: vec![Medication { name: drug, dose: Some(dose), ..Medication::default() }],
        labs: vec![Measurement { name: lab, value, ..Measurement::default() }],
        allergies: vec![allergy],
        notes: vec![Note { note_type: "Progress".into(), text: earlier, ..Note::default() }],
        ..Chart::default()
    };
    expand(&text, &chart);
    let mut reviewer = ASSISTANT.reviewer("Progress", &chart).unwrap();
    for finding in reviewer.check(&text, &|| true).unwrap().unwrap().findings {
        assert!(text.get(finding.bytes).is_some());
    }
    reviewer.draft(&text, Extent::Note, &mut |_| true).unwrap();
    let (before, after) = text.split_once('|').unwrap_or((&text, ""));
    ASSISTANT.open("Progress", &chart).unwrap().complete(before, after).unwrap();
});
