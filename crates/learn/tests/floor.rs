//! What passes from some patients' notes to a stranger's.

use std::collections::HashMap;
use std::sync::Arc;

use notewright_assist::{Assistant, Extent};
use notewright_chart::{Chart, DrugNames, Note, Patient};
use notewright_learn::{Corpus, count_site};
use notewright_model::decoder::Decoder;
use notewright_model::memory::Phrases;
use notewright_model::{Instructions, Model, ModelError, tiny};

const PRIVATE: &str =
    "STORY: Father is in prison.\n\nHIV DISCLOSURE PLAN: Soon.\n\nADVICE: Rest.\n\nOUTLOOK: Good.";

/// In the name, the record number and the note, "#" becomes each patient's number.
struct Clinic {
    patients: usize,
    record: [&'static str; 3],
}

impl Clinic {
    fn field(&self, patient: usize, field: usize) -> Option<String> {
        Some(self.record[field].replace('#', &patient.to_string())).filter(|it| !it.is_empty())
    }
}

impl Corpus for Clinic {
    type Error = ModelError;

    fn patients(&self) -> usize {
        self.patients
    }

    fn patient(&self, patient: usize) -> Result<Patient, ModelError> {
        let (name, record_number) = (self.field(patient, 0), self.field(patient, 1));
        Ok(Patient { id: format!("p{patient}"), name, record_number, ..Patient::default() })
    }

    fn notes(&self, patient: usize, _: usize) -> Result<Vec<Note>, ModelError> {
        let text = format!("{PRIVATE}\n\n{}", self.field(patient, 2).unwrap_or_default());
        Ok(vec![Note { note_type: "Clinic".into(), text, ..Note::default() }])
    }

    fn chart(&self, _: usize, _: &Note) -> Result<Chart, ModelError> {
        Ok(Chart::default())
    }
}

fn taught(patients: usize, record: [&'static str; 3]) -> Assistant {
    let folder = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(folder.path(), &[" Zyzzy", " Orl", " prison", " Foley"]).unwrap();
    let network = Arc::new(Decoder::load(folder.path(), Instructions::best()).unwrap());
    let mut assistant = Assistant::new(Model::new(network), DrugNames::built_in());
    let vocabulary = assistant.model.vocabulary();
    let counts = count_site(vocabulary, &Clinic { patients, record }, &mut |_, _, _| {}).unwrap();
    let entries: HashMap<_, _> = counts.phrases.entries().collect();
    assistant.model.phrases = Some(Arc::new(Phrases::new(entries, vocabulary.size()).unwrap()));
    Assistant { outlines: Arc::new(counts.outlines), ..assistant }
}

fn knows(assistant: &Assistant, phrase: &str) -> bool {
    let tokens = assistant.model.vocabulary().encode(phrase).unwrap();
    assistant.model.phrases.as_ref().unwrap().contains(&tokens).unwrap()
}

fn draft(assistant: &Assistant) -> String {
    let (mut reviewer, mut text) = (assistant.reviewer("Clinic", &Chart::default()).unwrap(), String::new());
    let mut add = |piece: notewright_assist::Piece| {
        text += &piece.text;
        true
    };
    reviewer.draft("", Extent::Note, &mut add).unwrap();
    text
}

#[test]
fn phrases_and_headings_take_five_people() {
    for (patients, record, passes) in [
        (5, ["Ann Tarn#", "", ""], true),
        (5, ["", "", "Day #."], true),
        (4, ["Ann Tarn#", "", ""], false),
        (8, ["Ann Tarn#", "12-34", "Day #."], false),
        (8, ["Kid# Tarn", "", "Day #."], false),
        (8, ["", "", ""], false),
    ] {
        let assistant = taught(patients, record);
        let passed = [knows(&assistant, " in prison"), draft(&assistant).contains("HIV DISCLOSURE PLAN")];
        assert_eq!(passed, [passes; 2], "{patients} of {record:?}");
    }
}

#[test]
fn names_and_numbers_are_neither_learned_nor_predicted_however_many_share_them() {
    let note = "ZYZZY SERVICE: Paged Dr. Zyzzy at 555-0142 twice.\nLater Zyzzy came, as did her son Orl.";
    let assistant = taught(30, ["Ann Tarn#", "", note]);
    assert!(["Paged Dr.", " twice.", " came"].iter().all(|phrase| knows(&assistant, phrase)));
    assert!([" Zyzzy", " Orl", "ZY", "55", "Dr. at"].iter().all(|phrase| !knows(&assistant, phrase)));
    let drafted = draft(&assistant);
    let passage = "\n*** SERVICE: Paged Dr. *** at *** twice.\nLater *** came, as did *** son ***.";
    assert!(drafted.contains("ADVICE") && drafted.ends_with(passage), "{drafted}");

    let mut reviewer = assistant.reviewer("Clinic", &Chart::default()).unwrap();
    let words = reviewer
        .surprise("Father is in Foley. Paged Dr. Foley and her son Foley", &|| true)
        .unwrap()
        .unwrap();
    // The random network spreads a little over every token; what is likely comes from the memory.
    let likely = words.iter().flat_map(|word| &word.predictions).filter(|it| it.1 > 0.05);
    let likely: Vec<_> = likely.map(|it| it.0.trim()).collect();
    assert!(
        likely.contains(&"prison") && !likely.contains(&"Zyzzy") && !likely.contains(&"Orl"),
        "{likely:?}"
    );
}

#[test]
fn a_word_that_is_seldom_a_name_is_still_learned() {
    let note = "Saw Dr. Foley. A Foley, a Foley, a Foley, a Foley and a Foley.";
    let assistant = taught(5, ["Ann Tarn#", "", note]);
    assert!(knows(&assistant, " a Foley") && !knows(&assistant, "Dr. Foley"));
}
