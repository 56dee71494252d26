//! `learn` and `complete`, and what `forget` does to the phrase memory, through the binary.

use notewright_model::tiny;

use crate::site::Site;

const SHARED: &str = "Ambulates slowly around the ward and walks with a cane.";
const RARE: &str = "Keeps bees behind the old mill and sells honey on market days.";

/// Five patients have the shared sentence, and two have the rare one many times over.
fn learned_site(other_patients: usize) -> (Site, String) {
    let site = Site::empty();
    let model = site.path("model");
    std::fs::create_dir(&model).unwrap();
    tiny::write_checkpoint(model.as_ref(), &[" walks", " sells", " with", " cane", " honey"]).unwrap();
    let mut rows = String::from("patient,date,type,text\n");
    rows.extend(
        (0..5).map(|patient| format!("walker-{patient},2031-03-04,Progress,{SHARED} Visit {patient}.\n")),
    );
    rows.extend((0..18).map(|note| format!("keeper-{},2031-03-{:02},Progress,{RARE}\n", note % 2, note + 1)));
    rows.extend(
        (0..other_patients)
            .map(|patient| format!("other-{patient},2031-03-04,Progress,Eats well. Rests well.\n")),
    );
    site.check(&["import", &site.write("notes.csv", &rows)], 0);
    site.check(&["learn", "--model", &model], 0);
    (site, model)
}

fn complete(site: &Site, model: &str, before: &str, options: &[&str]) -> String {
    site.check(&[&["complete", before, "--model", model], options].concat(), 0).trim_end().to_owned()
}

#[test]
fn a_phrase_needs_enough_people_and_goes_when_they_are_forgotten() {
    let (site, model) = learned_site(0);
    let (shared, rare) = ("Ambulates slowly around the ward and", "Keeps bees behind the old mill and");
    assert!(complete(&site, &model, shared, &[]).starts_with(" walks"));
    assert_eq!(complete(&site, &model, rare, &["--patient", "walker-0"]), "");
    assert!(complete(&site, &model, rare, &["--patient", "keeper-0"]).starts_with(" sells"));
    site.check(&["forget", "walker-1"], 0);
    assert_eq!(complete(&site, &model, shared, &[]), "");
}

#[test]
fn the_fitted_gate_trusts_the_memory_where_the_network_is_no_help() {
    let (unfitted, model) = learned_site(10);
    assert_eq!(complete(&unfitted, &model, "Ea", &[]), "");
    let (fitted, model) = learned_site(200);
    assert!(complete(&fitted, &model, "Ea", &[]).starts_with("ts"));
}

#[test]
fn another_vocabulary_does_without_what_was_learned() {
    let (site, model) = learned_site(0);
    tiny::write_checkpoint(model.as_ref(), &[" other"]).unwrap();
    assert_eq!(complete(&site, &model, "Ambulates slowly around the ward and", &[]), "");
}

#[test]
fn there_is_nothing_to_learn_without_notes() {
    Site::empty().check(&["learn", "--model", "unused"], 1);
}
