//! Completion on a follow-up note, with a network that knows nothing. It is 4 March, and the last note is of the 3rd.

use jiff::civil::DateTime;
use notewright_assist::{BLANK, OpenNote};
use notewright_chart::{Chart, Ending, Measurement, Medication, Note, PastOrder};
use proptest::prelude::*;

use crate::scripted::assistant;

const NOTE: &str = "Ward note\n\nSubjective: Slept well. No pain.\n\n\
    Exam: Lungs clear to auscultation in all fields. Abdomen soft. No edema.\n\nLabs: Potassium 3.4, sodium 134\n\nPlan:\n# Hypertension\n\
    - Continue amlodipine 10 mg daily and watch for ankle swelling\n\
    - Encourage walking in the corridor with the frame, as taught by the therapists on the ward\n\
    - Will remove the urinary catheter today\n- Diet as tolerated";

fn time(day_and_hour: &str) -> Option<DateTime> {
    format!("2031-03-{day_and_hour}:00").parse().ok()
}

fn chart(pulse_today: &str) -> Chart {
    let results = |name: &str, values: [&str; 2]| {
        let result = |(value, at): (&str, &str)| Measurement {
            name: name.into(),
            value: value.into(),
            time: time(at),
            ..Measurement::default()
        };
        values.into_iter().zip(["03T06", "04T06"]).map(result).collect::<Vec<_>>()
    };
    let amlodipine = Medication {
        name: "Amlodipine".into(),
        dose: Some("10 mg".into()),
        frequency: Some("daily".into()),
        start: time("01T14"),
        ..Medication::default()
    };
    Chart {
        at: time("04T09"),
        admitted: time("01T13"),
        medications: vec![amlodipine],
        labs: [results("Potassium", ["3.4", "4.1"]), results("Sodium", ["134", "138"])].concat(),
        vitals: results("Heart rate", ["80", pulse_today]),
        notes: vec![Note {
            note_type: "Progress".into(),
            text: NOTE.into(),
            time: time("03T10"),
            ..Note::default()
        }],
        ..Chart::default()
    }
}

fn open(chart: &Chart) -> OpenNote {
    assistant(&[]).open("Progress", chart).unwrap()
}

fn suggest(note: &mut OpenNote, text_with_cursor: &str) -> String {
    let (before, after) = text_with_cursor.split_once('|').unwrap();
    note.complete(before, after).unwrap().map(|suggestion| suggestion.text).unwrap_or_default()
}

/// Today's note, up to the end of `words`.
fn up_to(words: &str) -> String {
    let today =
        NOTE.replace("Slept well. No pain.", "Restless night.").replace("3.4", "4.1").replace("134", "138");
    today[..today.find(words).unwrap() + words.len()].to_owned()
}

#[test]
fn offers_the_rest_of_a_line_with_todays_values() {
    assert_eq!(suggest(&mut open(&chart("82")), &(up_to("Labs:") + "|")), " Potassium 4.1, sodium 138");
}

#[test]
fn finds_its_place_again_after_a_departure() {
    let typed = up_to("# Hypertension") + "\n- Spoke with her niece about the stairs at home\n- Enc|";
    assert!(
        suggest(&mut open(&chart("82")), &typed).starts_with("ourage walking in the corridor with the frame")
    );
}

#[test]
fn stops_where_the_text_after_the_cursor_takes_over() {
    let typed = up_to("- Encourage") + "| corridor with the frame";
    assert_eq!(suggest(&mut open(&chart("82")), &typed), " walking in the");
}

#[test]
fn no_run_begins_with_a_stopped_drug_whose_name_could_be_taken_alone() {
    let mut chart = chart("82");
    chart.notes[0].text += "\nDVT prophylaxis: Enoxaparin";
    let medication = Medication { name: "Enoxaparin".into(), start: time("01T14"), ..Medication::default() };
    chart.past_orders.push(PastOrder { order: medication, status: Ending::Stopped, end: time("03T18") });
    let typed = up_to("- Diet as tolerated") + "\nDVT prophylaxis: |";
    assert!(!suggest(&mut open(&chart), &typed).contains("Enoxaparin"));
}

#[test]
fn stops_before_yesterdays_today() {
    assert_eq!(suggest(&mut open(&chart("82")), &(up_to("- Will remove") + "|")), " the urinary catheter");
}

#[test]
fn yesterdays_examination_is_followed_only_for_a_patient_who_is_no_worse() {
    let typed = up_to("in all fields. Abdomen") + "|";
    assert_eq!(suggest(&mut open(&chart("82")), &typed), " soft. No edema.");
    assert!(!suggest(&mut open(&chart("124")), &typed).contains("edema"));
    let labs = up_to("Labs:") + "|";
    assert_eq!(suggest(&mut open(&chart("124")), &labs), " Potassium 4.1, sodium 138");
}

#[test]
fn taking_only_a_word_shortens_the_run_for_one_who_takes_whole_runs() {
    let mut note = open(&chart("82"));
    for start in ["Labs:", "- Continue"].repeat(2) {
        let run = suggest(&mut note, &(up_to(start) + "|"));
        suggest(&mut note, &(up_to(start) + &run + "|"));
    }
    assert!(suggest(&mut note, &(up_to("- Encourage") + "|")).ends_with("on the ward"));
    let shorter = suggest(&mut note, &(up_to("- Encourage walking") + "|"));
    assert!(shorter.starts_with(" in the") && !shorter.ends_with("ward"), "{shorter}");
}

#[test]
fn no_text_gets_a_blank_or_yesterdays_value() {
    let (assistant, chart) = (assistant(&[]), chart("82"));
    proptest!(crate::seeded(40), |(cut in 0..NOTE.len(), own in r"(\r\n|\PC|[ 4.é]){0,3}", after in r"\PC{0,4}")| {
        let mut note = assistant.open("Progress", &chart).unwrap();
        let today = up_to("tolerated");
        for before in [today[..cut.min(today.len())].to_owned(), own.clone() + &today[..cut.min(today.len())] + &own] {
            let text = note.complete(&before, &after).unwrap().map(|it| it.text).unwrap_or_default();
            prop_assert!(!text.contains(BLANK) && !text.contains("3.4"), "{text}");
        }
    });
}
