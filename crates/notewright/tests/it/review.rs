//! `check`, `draft` and `generate`, through the binary.

use notewright_model::tiny;
use serde_json::{Value, json};

use crate::site::Site;

const CHART: &str = r#"{"sex": "F", "age": 46, "medications": ["Furosemide"],
    "labs": [{"name": "Potassium", "value": "4.1", "unit": "mEq/L"}]}"#;

/// With a tiny model.
pub fn site() -> Site {
    let site = Site::empty();
    std::fs::create_dir(site.path("model")).unwrap();
    tiny::write_checkpoint(site.path("model").as_ref(), &[" year"]).unwrap();
    site
}

/// Gives `text` on standard input, asserts the exit status, and returns what was printed.
#[track_caller]
pub fn check(site: &Site, arguments: &[&str], text: &str, status: i32) -> String {
    let input = std::fs::File::open(site.write("input", text)).unwrap();
    let mut command = site.command(env!("CARGO_BIN_EXE_notewright"));
    let output =
        command.args(arguments).args(["--model", &site.path("model")]).stdin(input).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn check_gives_places_evidence_fixes_and_an_exit_status() {
    let site = site();
    let chart = site.write("chart.json", CHART);
    assert_eq!(check(&site, &["check", "--chart", &chart], "Potassium 4.1.", 0), "");

    let wrong = "Café 😀\r\né. Potassium 6.3.";
    let file = site.write("note.txt", wrong);
    let report = check(&site, &["check", &file, "--chart", &chart], "", 3);
    assert!(report.starts_with(&format!("{file}:2:14: lab: ")), "{report}");
    assert!(report.ends_with("  note:  6.3\n  chart: Potassium 4.1 mEq/L\n  fix:   4.1\n"), "{report}");

    let reply: Value = check(&site, &["check", "--chart", &chart, "--json"], wrong, 3).parse().unwrap();
    let finding = &reply["findings"][0];
    assert_eq!(json!([finding["start"], finding["end"], finding["suggestions"]]), json!([21, 24, ["4.1"]]));
}

#[test]
fn failures_and_wrong_usage_are_not_findings() {
    let site = site();
    check(&site, &["check", "no-such-file"], "", 1);
    check(&site, &["check", "--patient", "nobody"], "", 1);
    check(&site, &["check"], &"a".repeat(200_001), 1);
    check(&site, &["check", "--at", "2031-03-04"], "", 2);
    check(&site, &["draft", "--chart", "chart.json", "--window", "24h"], "", 2);
}

#[test]
fn draft_continues_a_note_from_the_chart() {
    let site = site();
    let chart = site.write("chart.json", CHART);
    let whole = check(&site, &["draft", "--chart", &chart], "not read", 0);
    assert!(["46", "K 4.1", "***"].iter().all(|part| whole.contains(part)), "{whole}");

    let arguments = ["draft", "-", "--section", "--chart", &chart, "--json"];
    let reply: Value = check(&site, &arguments, "MEDICATIONS:", 0).parse().unwrap();
    assert_eq!(json!([reply["text"], reply["stopped"]]), json!([" Furosemide", "end_of_section"]));
    assert_eq!(reply["pieces"][1]["source"]["section"], "medications");
}

#[test]
fn an_update_can_be_turned_back_into_its_file() {
    let site = site();
    let (chart, old) = (site.write("chart.json", CHART), "Café 😀\nPotassium 6.3.\n");
    let reply: Value =
        check(&site, &["draft", "-", "--update", "--chart", &chart, "--json"], old, 0).parse().unwrap();
    let pieces = reply["pieces"].as_array().unwrap().iter();
    assert_eq!(
        pieces.map(|it| it.get("was").unwrap_or(&it["text"]).as_str().unwrap()).collect::<String>(),
        old
    );
    assert_eq!(check(&site, &["draft", "-", "--update", "--chart", &chart], old, 0), reply["text"]);
    check(&site, &["draft", "--update"], old, 2);
}

#[test]
fn free_text_is_marked_as_unchecked_and_follows_its_seed() {
    let site = site();
    let generate = |options: &str, status| {
        let arguments: Vec<_> =
            ["generate", "-", "--tokens", "12"].into_iter().chain(options.split_whitespace()).collect();
        check(&site, &arguments, "She is", status)
    };
    for options in ["", "--beam 1", "--sample"] {
        let printed = generate(options, 0);
        assert!(printed.starts_with("[UNCHECKED: ") && printed.contains("]\n\nShe is"), "{printed}");
    }
    let [one, same, other] = [1, 1, 2].map(|seed| generate(&format!("--json --sample --seed {seed}"), 0));
    assert!(one == same && one != other);
    let reply: Value = one.parse().unwrap();
    assert!(reply["warning"].as_str().unwrap().starts_with("UNCHECKED"));
    assert_eq!(json!([reply["tokens"], reply["cut"]]), json!([12, true]));
    for wrong in ["--beam 0", "--sample --beam 2", "--seed 1", "--sample --temperature 0"] {
        generate(wrong, 2);
    }
}

#[test]
fn a_patients_chart_holds_nothing_later_than_asked() {
    let site = site();
    let labs = "patient,datetime,test,value,unit\n\
        a,2031-03-04 09:00,Potassium,4.1,mEq/L\n\
        a,2031-03-05 09:00,Potassium,5.9,mEq/L\n";
    site.check(&["import", &site.write("labs.csv", labs)], 0);
    check(&site, &["check", "--patient", "a", "--at", "2031-03-05 10:00"], "Potassium 5.9.", 0);
    check(&site, &["check", "--patient", "a", "--at", "2031-03-05 08:00"], "Potassium 5.9.", 3);
}
