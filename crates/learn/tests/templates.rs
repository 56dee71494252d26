//! An invented site whose surgeons have templates.

use std::sync::Arc;

use notewright_assist::{Assistant, Extent, Origin, Piece};
use notewright_chart::{Chart, DrugNames, Note, Patient};
use notewright_learn::{Corpus, count_site};
use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, Model, ModelError, tiny};

const COUNTS: &str =
    "All sponge and needle counts were correct at the end of the case, and the patient went to recovery.";
const OWN_WORDS: [&str; 8] = ["frayed", "soft", "cracked", "pitted", "worn", "smooth", "thin", "swollen"];

/// One note of each patient.
struct Site(Vec<String>);

impl Corpus for Site {
    type Error = ModelError;

    fn patients(&self) -> usize {
        self.0.len()
    }

    fn patient(&self, patient: usize) -> Result<Patient, ModelError> {
        Ok(Patient {
            id: format!("p{patient}"),
            name: Some(format!("Ann Tarn{patient}")),
            ..Patient::default()
        })
    }

    fn notes(&self, patient: usize, _: usize) -> Result<Vec<Note>, ModelError> {
        Ok(vec![Note { note_type: "Operative".into(), text: self.0[patient].clone(), ..Note::default() }])
    }

    fn chart(&self, _: usize, _: &Note) -> Result<Chart, ModelError> {
        Ok(Chart::default())
    }
}

/// All are women of one age, with the same side, drug, date and surgeon.
fn knees(patients: usize) -> impl Iterator<Item = String> {
    OWN_WORDS.into_iter().take(patients).map(|own| {
        format!(
            "PROCEDURE: Left knee arthroscopy.\n\nDESCRIPTION: This 61-year-old woman gave consent on 3/4/2031 after \
            a talk with Dr. Zyzzy about the risks. She received cefazolin 2 g IV before the incision. The left knee was \
            prepped and draped. The cartilage looked {own} under the probe. Oddly {own}, nearly {own}. \
            Call 555-0142 with any questions.\n\nCOMPLICATIONS: None."
        )
    })
}

fn gallbladders() -> impl Iterator<Item = String> {
    let text = "PROCEDURE: Laparoscopic cholecystectomy\nThe cystic duct and artery were clipped and divided once \
        the critical view had been obtained.";
    std::iter::repeat_n(text.to_owned(), 5)
}

/// The site's usual wording is in square brackets.
fn draft(notes: impl Iterator<Item = String>, before: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(folder.path(), &[]).unwrap();
    let network = Arc::new(Decoder::load(folder.path(), Instructions::best()).unwrap());
    let assistant = Assistant::new(Model::new(network), DrugNames::built_in());
    let counts = count_site(assistant.model.vocabulary(), &Site(notes.collect()), &mut |_, _, _| {}).unwrap();
    let stored = serde_json::to_string(&counts.outlines).unwrap();
    assert!(["Zyzzy", "0142", "cefazolin", "u0000"].iter().all(|it| !stored.contains(it)), "{stored}");
    let assistant = Assistant { outlines: Arc::new(serde_json::from_str(&stored).unwrap()), ..assistant };
    let mut text = String::new();
    let mut add = |piece: Piece| {
        text += &if piece.origin == Origin::Usual { format!("[{}]", piece.text) } else { piece.text };
        true
    };
    assistant
        .reviewer("Operative", &Chart::default())
        .unwrap()
        .draft(before, Extent::Note, &mut add)
        .unwrap();
    text
}

#[test]
fn a_procedures_passage_comes_whole_with_blanks_for_facts_and_for_what_varies() {
    let expected = "\n\nDESCRIPTION: [This ]***[-year-old ]***[ gave consent on ]***[ after a talk with Dr. ]***\
        [ about the risks. ]***[ received ]***[ before the incision. The ]***[ knee was prepped and draped. \
        The cartilage looked ]***[ under the probe. ]***[ Call ]***[ with any questions.]\n\nCOMPLICATIONS: ***";
    assert_eq!(draft(knees(8).chain(gallbladders()), "PROCEDURE: Right knee arthroscopy."), expected);
}

#[test]
fn the_typed_name_picks_the_template() {
    let draft = |before| draft(knees(8).chain(gallbladders()), before);
    for before in ["Procedure: laparoscopic cholecystectomy", "Laparoscopic cholecystectomy\n"] {
        assert!(draft(before).contains("\nThe cystic duct and artery were clipped"), "{}", draft(before));
    }
    // Not even the commonest procedure's is offered for another.
    assert!(!draft("PROCEDURE: Appendectomy.").contains('[') && !draft("").contains('['));
}

#[test]
fn a_passage_goes_on_from_what_is_typed() {
    let before = "PROCEDURE: Knee arthroscopy.\n\nDESCRIPTION: The right knee was prepped and ";
    assert!(draft(knees(5), before).starts_with("[draped. The cartilage looked ]***"));
}

#[test]
fn what_most_notes_of_a_type_share_is_offered_for_any_procedure() {
    let note = |own| format!("PROCEDURE: Repair of {own} tendon.\n\nCLOSING: {COUNTS}");
    let expected = format!("PROCEDURE: ***\n\nCLOSING: [{COUNTS}]");
    assert_eq!(draft(OWN_WORDS.map(note).into_iter(), ""), expected);
}

#[test]
fn four_people_or_a_minority_or_no_shared_passage_give_none() {
    let before = "PROCEDURE: Knee arthroscopy.";
    let others = |count| {
        (0..count).map(move |it| format!("{before}\n\nDESCRIPTION: The knee was {}.", OWN_WORDS[it % 8]))
    };
    for (with, without, is_offered) in
        [(5, 4, true), (4, 0, false), (4, 2, false), (6, 6, false), (0, 20, false)]
    {
        let drafted = draft(knees(with).chain(others(without)), before);
        assert_eq!(drafted.contains('['), is_offered, "{with} with, {without} without: {drafted}");
    }
}
