//! Model-written passages on one invented stay: the wrong ones are found, the right ones are left alone, and
//! the chart answers where it can.

use std::sync::Arc;

use notewright_assist::Assistant;
use notewright_chart::{Chart, DrugNames};
use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, Model, tiny};
use notewright_server::wire::ChartBody;
use serde_json::Value;

fn suite() -> (Assistant, Chart, Value) {
    let folder = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(folder.path(), &[]).unwrap();
    let model = Model::new(Arc::new(Decoder::load(folder.path(), Instructions::best()).unwrap()));
    let suite = serde_json::from_str::<Value>(include_str!("data/sentences.json")).unwrap()[0].take();
    let chart = serde_json::from_value::<ChartBody>(suite["chart"].clone()).unwrap().into();
    (Assistant::new(model, DrugNames::built_in()), chart, suite)
}

#[test]
fn wrong_passages_are_found_and_right_ones_are_not() {
    let (assistant, chart, suite) = suite();
    let mut reviewer = assistant.reviewer("Progress", &chart).unwrap();
    let mut misjudged = Vec::new();
    for case in suite["cases"].as_array().unwrap() {
        let text = case["text"].as_str().unwrap();
        if reviewer.check_by_rules(text).findings.is_empty() != case["wrong"].is_null() {
            misjudged.push(text);
        }
    }
    assert_eq!(misjudged, [""; 0]);
}

#[test]
fn a_first_fix_leaves_nothing_to_find_in_its_place() {
    let (assistant, chart, suite) = suite();
    let mut reviewer = assistant.reviewer("Progress", &chart).unwrap();
    let mut fixed = 0;
    for text in suite["cases"].as_array().unwrap().iter().map(|case| case["text"].as_str().unwrap()) {
        for finding in reviewer.check_by_rules(text).findings {
            let Some(fix) = finding.suggestions.first().filter(|_| !finding.needs_choice) else { continue };
            let mended = [&text[..finding.bytes.start], fix, &text[finding.bytes.end..]].concat();
            let place = finding.bytes.start..finding.bytes.start + fix.len();
            let left = reviewer.check_by_rules(&mended).findings;
            assert!(
                left.iter().all(|it| it.bytes.end <= place.start || place.end <= it.bytes.start),
                "{mended}"
            );
            fixed += 1;
        }
    }
    assert!(fixed > 60, "{fixed}");
}

#[test]
fn the_chart_answers_where_the_note_leads_up_to_it() {
    let (assistant, chart, suite) = suite();
    let mut note = assistant.open("Progress", &chart).unwrap();
    for case in suite["helpful"].as_array().unwrap() {
        let before = case["before"].as_str().unwrap();
        let text = note.complete(before, "").unwrap().map(|it| it.text).unwrap_or_default();
        assert!(text.starts_with(case["starts"].as_str().unwrap()), "{before}[{text}]");
    }
}
