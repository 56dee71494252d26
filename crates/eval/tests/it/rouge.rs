//! ROUGE against its rules, and against what the Perl script printed.

use notewright_eval::{Overlap, Rouge};
use serde_json::Value;

fn data(name: &str) -> String {
    let folder = std::env::var("NOTEWRIGHT_DATA").expect("NOTEWRIGHT_DATA names the data folder");
    std::fs::read_to_string(format!("{folder}/rouge/{name}")).unwrap()
}

/// Each word, with the script's stem without and with WordNet's exceptions.
fn stems() -> Vec<[String; 3]> {
    let row = |line: &str| line.split('\t').map(str::to_owned).collect::<Vec<_>>().try_into().unwrap();
    data("stems.tsv").lines().skip(1).map(row).collect()
}

/// Compares with the scores that lie under `pointer` in each golden pair.
fn check(rouge: &Rouge, pointer: &str) {
    let pairs = data("golden.jsonl");
    assert!(pairs.lines().count() >= 60);
    for line in pairs.lines() {
        let pair: Value = serde_json::from_str(line).unwrap();
        let printed = ["rouge1", "rouge2"].map(|order| {
            let [precision, recall, f] =
                ["p", "r", "f"].map(|name| pair.pointer(pointer).unwrap()[order][name].as_f64().unwrap());
            Overlap { precision, recall, f }
        });
        let [candidate, reference] = ["candidate", "reference"].map(|name| pair[name].as_str().unwrap());
        assert_eq!(rouge.score(candidate, reference), printed, "{}", pair["tag"]);
    }
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn equals_the_perl_script() {
    let stems = stems();
    assert!(stems.len() > 1700);
    for [word, stem, _] in stems {
        assert_eq!(Rouge::default().tokens(&word), [stem], "{word}");
    }
    check(&Rouge::default(), "/perl_empty_db");
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn equals_the_perl_script_with_exceptions() {
    let mut rouge = Rouge::default();
    for [word, _, base] in stems().iter().filter(|[_, stem, base]| stem != base) {
        rouge.add_exceptions(&format!("{word} {base}"));
    }
    check(&rouge, "");
}

#[test]
fn tokens_are_ascii_runs_and_only_long_ones_are_stemmed() {
    let mut rouge = Rouge::default();
    rouge.add_exceptions("men man\nemboli wrong\nemboli embolus other\n");
    let tokens = rouge.tokens("Men's X-ray: emboli, embolus; café 2.5 days hopping developmental agreement");
    assert_eq!(tokens.join(" "), "men s x ray embolus embolu caf 2 5 dai hop develop agreem");
}

#[test]
fn a_repeated_word_counts_as_often_as_both_texts_have_it() {
    let [words, pairs] = Rouge::default().score("no no no\npain", "No pain today");
    assert_eq!(words, Overlap { precision: 0.5, recall: 0.66667, f: 0.57143 });
    assert_eq!(pairs, Overlap { precision: 0.33333, recall: 0.5, f: 0.4 });
    assert_eq!(Rouge::default().score("***", "pain").map(|overlap| overlap.f), [0.0; 2]);
}
