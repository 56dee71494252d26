use notewright_assist::{OpenNote, first_word};
use notewright_chart::{Chart, Measurement, Note, Sex};
use proptest::prelude::*;

use crate::random_network;
use crate::scripted::assistant;

fn suggest(note: &mut OpenNote, text_with_cursor: &str) -> String {
    let (before, after) = text_with_cursor.split_once('|').unwrap();
    note.complete(before, after).unwrap().map(|suggestion| suggestion.text).unwrap_or_default()
}

#[track_caller]
fn check(scripts: &[(&str, f32)], text_with_cursor: &str, expected: &str) {
    let potassium = Measurement { name: "Potassium".into(), value: "4.1".into(), ..Measurement::default() };
    let chart = Chart { sex: Some(Sex::Female), age: Some(46), labs: vec![potassium], ..Chart::default() };
    let mut note = assistant(scripts).open("Progress", &chart).unwrap();
    assert_eq!(suggest(&mut note, text_with_cursor), expected);
}

#[test]
fn goes_on_from_anywhere_in_a_word() {
    let script = [("Denies chest pain", 1.0)];
    check(&script, "Denies|", " chest pain");
    check(&script, "Denies |", "chest pain");
    check(&script, "Denies ch|", "est pain");
    check(&script, "Denies chest|", " pain");
}

#[test]
fn stops_where_it_grows_unsure_and_is_silent_until_the_letters_decide() {
    let scripts =
        ["aches", "bruising", "cramps", "pain", "swelling"].map(|word| format!("Denies leg {word}"));
    let scripts: Vec<_> = scripts.iter().map(|script| (script.as_str(), 0.2)).collect();
    check(&scripts, "Denies |", "leg");
    check(&scripts, "Denies leg |", "");
    check(&scripts, "Denies leg s|", "welling");
}

#[test]
fn fits_in_before_what_follows_the_cursor() {
    let script = [("Denies chest pain today.", 1.0)];
    check(&script, "Denies ch| today.", "est pain");
    check(&script, "Denies |pain today.", "chest ");
    check(&script, "Denies ch|est pain", "");
    check(&script, "Denies chest pain to|.", "day");
}

#[test]
fn stops_before_an_unsupported_fact() {
    check(&[("Plan is to start metoprolol", 1.0)], "Plan is |", "to start");
    check(&[("Today we asked him", 1.0)], "Today |", "we asked");
    check(&[("Today we asked her", 1.0)], "Today |", "we asked her");
}

#[test]
fn the_chart_outranks_the_network() {
    check(&[("Labs: Potassium 5.5", 1.0)], "Labs: Potassium |", "4.1");
    check(&[("The patient is a 70-year-old", 1.0)], "The patient is a |", "46-year-old");
}

#[test]
fn the_charts_answer_is_not_joined_to_what_has_ended() {
    for sign in [".", "!", "?", ";", "\"", "”", "'", "…"] {
        check(&[("Rest", 1.0)], &format!("Potassium is stable today{sign}|"), "");
    }
    check(&[("Rest", 1.0)], "Potassium (today)|", "");
    check(&[("Rest", 1.0)], "Potassium today:|", "4.1");
}

#[test]
fn a_value_that_the_sentence_has_given_is_not_offered_again() {
    check(&[("Rest", 1.0)], "Potassium 4.1 today |", "");
    check(&[("Rest", 1.0)], "Potassium 4.1 this morning |", "");
    check(&[("Rest", 1.0)], "Potassium 3.2 yesterday, today |", "4.1");
    check(&[("Rest", 1.0)], "Potassium 4.1 yesterday, today |", "4.1");
    check(&[("Rest", 1.0)], "Potassium 4.1. Potassium |", "4.1");
}

#[test]
fn a_word_typed_past_is_ruled_out_only_for_one_who_takes_suggestions() {
    let start = "Alert calm and fully awake with no new";
    let (likelier, other) = (format!("{start} complaints"), format!("{start} concerns"));
    let assistant = assistant(&[(&likelier, 0.7), (&other, 0.3)]);
    let after_typing = |stops: &mut dyn Iterator<Item = usize>| {
        let mut note = assistant.open("Progress", &Chart::default()).unwrap();
        stops.for_each(|end| drop(note.complete(&start[..end], "").unwrap()));
        assert_eq!(suggest(&mut note, &format!("{start}|")), " complaints");
        suggest(&mut note, &format!("{start} |"))
    };
    assert_eq!(after_typing(&mut start.match_indices(' ').map(|(end, _)| end)), "concerns");
    assert_eq!(after_typing(&mut (1..start.len())), "complaints");
}

#[test]
fn the_rest_of_a_run_cut_short_is_ruled_out_only_for_one_who_takes_whole_runs() {
    let start = "Alert calm and fully awake with good color and warm dry skin but mild new";
    let (likelier, other) = (format!("{start} chest pain"), format!("{start} chest pressure"));
    let assistant = assistant(&[(&likelier, 0.7), (&other, 0.3)]);
    let after_one_word = |takes_runs: bool| {
        let mut note = assistant.open("Progress", &Chart::default()).unwrap();
        for (end, _) in start.match_indices(' ').take(8).collect::<Vec<_>>().into_iter().rev() {
            let run = suggest(&mut note, &format!("{}|", &start[..end]));
            let taken = if takes_runs { &run } else { first_word(&run) };
            suggest(&mut note, &format!("{}{taken}|", &start[..end]));
        }
        assert_eq!(suggest(&mut note, &format!("{start} |")), "chest pain");
        suggest(&mut note, &format!("{start} chest|"))
    };
    assert_eq!(after_one_word(true), " pressure");
    assert_eq!(after_one_word(false), " pain");
}

#[test]
fn a_word_that_the_memories_know_to_end_needs_no_pass() {
    let assistant = assistant(&[("Walks to and from a chair outside", 1.0)]);
    let after = |earlier: &str| {
        let chart =
            Chart { notes: vec![Note { text: earlier.into(), ..Note::default() }], ..Chart::default() };
        suggest(&mut assistant.open("Progress", &chart).unwrap(), "Walks to|")
    };
    assert_eq!(after("Rests."), " and from");
    assert_eq!(after("Needs a rest."), " and from a");
    assert_eq!(after("Needs a rest, as always."), " and from", "a token that also begins longer words");
}

#[test]
fn a_patients_own_text_is_offered_to_that_patient_alone() {
    let assistant = random_network();
    let text = "Ambulates slowly around the ward and walks with a cane.";
    let chart = Chart { notes: vec![Note { text: text.into(), ..Note::default() }], ..Chart::default() };
    let mut own = assistant.open("Progress", &chart).unwrap();
    let mut other = assistant.open("Progress", &Chart::default()).unwrap();
    let typed = "Ambulates slowly around the ward and|";
    assert!(suggest(&mut own, typed).starts_with(" walks"));
    assert_eq!(suggest(&mut other, typed), "");
}

#[test]
fn any_text_gets_the_answer_that_a_fresh_note_gives() {
    let assistant = random_network();
    proptest!(crate::seeded(40), |(text in r"( walks with a cane| walker|\r\n|\PC|[ 4.é]){0,14}", cuts in [any::<usize>(); 3])| {
        let mut used = assistant.open("Progress", &Chart::default()).unwrap();
        // Moving backwards only, since moving on past a suggestion rightly changes the next one.
        let mut cursors = cuts.map(|cut| text.floor_char_boundary(cut % (text.len() + 1)));
        cursors.sort_by(|a, b| b.cmp(a));
        for cursor in cursors {
            let (before, after) = text.split_at(cursor);
            let fresh = assistant.open("Progress", &Chart::default()).unwrap().complete(before, after).unwrap();
            prop_assert_eq!(used.complete(before, after).unwrap(), fresh);
        }
    });
}

#[test]
fn a_note_far_longer_than_the_window_still_gets_suggestions() {
    let mut note = random_network().open("Progress", &Chart::default()).unwrap();
    let typed = "Rests often and walks with a cane. ".repeat(3000) + "Rests often and|";
    assert!(suggest(&mut note, &typed).starts_with(" walks"));
}
