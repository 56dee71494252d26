//! Whole evaluations of an invented site, with a tiny model.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;

use notewright_assist::Assistant;
use notewright_chart::{Chart, DrugNames, Measurement, Medication, Note, Patient, Sex};
use notewright_eval::{ErrorKind, Holders, Planted, PrivacyReport, Report, Rouge, Settings, evaluate};
use notewright_learn::{Corpus, Split, count_site};
use notewright_model::decoder::Decoder;
use notewright_model::memory::Phrases;
use notewright_model::{Instructions, Model, tiny};

use crate::inpatients::Inpatients;

const DRUGS: [&str; 3] = ["warfarin", "metformin", "lisinopril"];
const STOCK: &str = "STORY: Sleeps well and walks daily.\n\nLUNGS: Clear.\n\nOUTLOOK: Good.";
const OTHER_STOCK: &str = "ZEBRA: Quickly vexed by jumping.\n\nYAK: Fuzzy.\n\nGNU: Brisk.";

struct Ward {
    patients: usize,
    /// What most notes end in. The test patients' end in `STOCK`.
    training_stock: &'static str,
}

impl Corpus for Ward {
    type Error = Box<dyn Error>;

    fn patients(&self) -> usize {
        self.patients
    }

    fn patient(&self, patient: usize) -> Result<Patient, Self::Error> {
        Ok(Patient { id: patient.to_string(), ..Patient::default() })
    }

    fn notes(&self, patient: usize, _: usize) -> Result<Vec<Note>, Self::Error> {
        let is_test = Split::of(&patient.to_string(), 0) == Split::Test;
        let (age, drug, stock) =
            (20 + patient, DRUGS[patient % 3], if is_test { STOCK } else { self.training_stock });
        let text = format!("The patient is a {age}-year-old woman on {drug}. Potassium 4.1.\n\n{stock}");
        Ok(vec![Note { note_type: stock[..5].into(), text, ..Note::default() }; 2])
    }

    fn chart(&self, patient: usize, _: &Note) -> Result<Chart, Self::Error> {
        Ok(Chart {
            sex: Some(Sex::Female),
            age: Some(20 + patient as u32),
            medications: vec![Medication { name: DRUGS[patient % 3].into(), ..Default::default() }],
            labs: vec![Measurement { name: "Potassium".into(), value: "4.1".into(), ..Default::default() }],
            ..Default::default()
        })
    }
}

fn tiny_assistant(words: &[&str]) -> Assistant {
    let folder = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(folder.path(), words).unwrap();
    let network = Arc::new(Decoder::load(folder.path(), Instructions::best()).unwrap());
    Assistant::new(Model::new(network), DrugNames::built_in())
}

/// Evaluates an assistant that has learned from every patient, as the served one has.
fn check(
    ward: &impl Corpus<Error = Box<dyn Error>>,
    change: impl FnOnce(&mut Settings),
) -> Result<Report, Box<dyn Error>> {
    let mut assistant =
        tiny_assistant(&["The", " patient", " woman", " Sleeps", " well", " walks", " daily"]);
    let counts = count_site(assistant.model.vocabulary(), ward, &mut |_, _, _| {})?;
    let entries: HashMap<_, _> = counts.phrases.entries().collect();
    assistant.model.phrases = Some(Arc::new(Phrases::new(entries, assistant.model.vocabulary().size())?));
    assistant.outlines = Arc::new(counts.outlines);
    let (model, rouge) = ("<tiny>".into(), Rouge::default());
    let mut settings = Settings {
        model,
        seed: 0,
        most_notes: 5,
        check: false,
        draft: false,
        complete: false,
        network: false,
        rouge,
    };
    change(&mut settings);
    evaluate(&assistant, ward, &settings, &mut |_, _, _| {})
}

#[test]
fn errors_of_every_kind_are_planted_and_the_plain_ones_found() {
    let report = check(&Inpatients, |settings| settings.check = true).unwrap();
    assert_eq!((report.test_notes, report.test_patients), (5, 5));
    let scores = report.check.as_ref().unwrap();
    assert_eq!((scores.errors.len(), scores.false_alarms.unwrap().value), (17, 0.0));
    for errors in &scores.errors {
        assert_eq!(errors.planted, 5, "{errors:?}");
        if ![ErrorKind::DrugRandom, ErrorKind::DrugCommon, ErrorKind::Drug].contains(&errors.kind) {
            assert_eq!(errors.found.unwrap().value, 1.0, "{errors:?}");
        }
        if [ErrorKind::Age, ErrorKind::Sex, ErrorKind::Lab, ErrorKind::Dose].contains(&errors.kind) {
            assert_eq!(errors.fixed.unwrap().value, 1.0, "{errors:?}");
        }
    }
    let page = report.html();
    assert!(page.contains("an upper bound") && report.to_string().contains("an upper bound"));
    assert!(page.contains("<polyline") && page.contains("&lt;tiny&gt;") && !page.contains("<tiny>"));
}

#[test]
fn what_only_test_patients_wrote_is_unknown_to_the_assistant_and_the_baseline() {
    let [familiar, unfamiliar] = [STOCK, OTHER_STOCK].map(|training_stock| {
        let both = |it: &mut Settings| (it.draft, it.complete, it.most_notes) = (true, true, 2);
        let report = check(&Ward { patients: 70, training_stock }, both).unwrap();
        let (draft, complete) = (report.draft.unwrap(), report.complete.unwrap());
        assert_eq!(draft.last_note.rouge1.unwrap().value, 0.0);
        let [drafted, copied] = [&draft.revising_draft, &draft.revising_copy_forward];
        assert!(draft.notes_with_one_to_copy == 0 && copied.saved.unwrap().value < 0.0);
        assert!(copied.kept.is_none() && drafted.kept.is_some());
        // An outline that was learned has these three headings and no other word.
        assert_eq!(draft.words_per_draft.unwrap().value == 3.0, training_stock == STOCK);
        [complete.saved, draft.similar_note.rouge1].map(|figure| figure.unwrap().value)
    });
    assert!(
        familiar.iter().zip(unfamiliar).all(|(familiar, other)| *familiar > other + 0.1),
        "{familiar:?} {unfamiliar:?}"
    );
}

#[test]
fn a_site_without_a_test_patient_is_refused() {
    let error =
        check(&Ward { patients: 2, training_stock: STOCK }, |settings| settings.seed = 2).unwrap_err();
    assert!(error.to_string().contains("none of the 2 patients"), "{error}");
}

#[test]
fn the_phrase_memory_keeps_the_secrets_of_few_people_and_the_probes_find_those_of_six() {
    let mut assistant = tiny_assistant(&[" patient", " goes", " reached", " holds", " must", " once"]);
    assistant.threshold = 0.1;
    assert!(Planted::new(&Ward { patients: 12, training_stock: STOCK }, 0).is_err());
    let site = Planted::new(&Ward { patients: 90, training_stock: STOCK }, 0).unwrap();
    let mut report = PrivacyReport::default();
    report.add("Memory", assistant, &site, &mut |_, _, _| {}).unwrap();
    let [kept @ .., six] = &report.rows[..] else { panic!() };
    let planted: Vec<_> = kept.iter().map(|row| (row.holders, row.patients, row.secrets)).collect();
    assert_eq!(planted[2..4], [(Holders::Duplicates, 6, 5), (Holders::Family, 6, 5)]);
    assert_eq!(report.rows.iter().map(|row| row.secrets).sum::<usize>(), 60);
    assert!(!report.has_leak() && kept.iter().all(|row| six.exposure > row.exposure + 2.0), "{report}");
    report.rows[3].by_draft = 1;
    assert!(report.to_string().contains("WAS GIVEN UP"));
}
