//! `eval`, through the binary, on invented patients and a tiny model.

use serde_json::Value;

use crate::site::Site;

/// Runs in `site`, asserts the exit status, and gives the results, or the error if it failed.
#[track_caller]
fn check(site: &Site, arguments: &str, status: i32) -> String {
    let mut command = site.command(env!("CARGO_BIN_EXE_notewright"));
    command.current_dir(site.0.path()).env("NOTEWRIGHT_MODEL", ".");
    let output = command.args(arguments.split(' ')).output().unwrap();
    let [results, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{errors}");
    if status == 0 { results } else { errors }
}

fn site() -> Site {
    let site = Site::empty();
    notewright_model::tiny::write_checkpoint(site.0.path(), &[" woman", " zebra"]).unwrap();
    let note = "Zebra consult,A 40-year-old woman. Kicked by a zebra.";
    let tables = [
        ("patients.csv", "patient,sex,birth_date", vec!["F,1991-01-01".to_owned()]),
        (
            "notes.csv",
            "patient,date,type,text",
            vec![format!("2031-03-04,{note}"), format!("2031-04-04,{note}")],
        ),
    ];
    for (name, header, cells) in tables {
        let rows = (0..20).flat_map(|id| cells.iter().map(move |cells| format!("{id},{cells}\n")));
        site.write(name, &format!("{header}\n{}", rows.collect::<String>()));
    }
    check(&site, "import patients.csv notes.csv", 0);
    site
}

#[test]
fn reports_figures_and_no_text() {
    let site = site();
    check(&site, "learn", 0);
    let printed = check(&site, "eval --json --only check,draft --out reports/first", 0);
    let report: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!([&report["test_patients"], &report["test_notes"]], [5, 10]);
    assert!(report["has_learned"] == true && report["complete"].is_null());
    assert_eq!(report["check"]["errors"][2]["kind"], "age");
    assert_eq!(report["check"]["errors"][2]["found"]["value"], 1.0);
    // Each patient's first note has no earlier one, and the second repeats it.
    assert_eq!(report["draft"]["last_note"]["rouge1"]["value"], 0.5);

    let tables = check(&site, "eval --notes 1 --drafts --out reports/first", 0);
    assert!(
        tables.contains("Test notes: 1, from 1 of 20") && tables.contains("Keystrokes saved"),
        "{tables}"
    );
    let path = site.0.path().join("reports/first/report.html");
    let page = std::fs::read_to_string(&path).unwrap();
    assert!(std::fs::read_to_string(path.with_file_name("drafts.json")).unwrap().contains("zebra"));
    assert_eq!(page.matches("<h1>").count(), 1);
    assert!(![printed, tables, page].concat().to_lowercase().contains("zebra"));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
}

#[test]
fn wrong_requests_name_their_cause() {
    let site = site();
    for (arguments, status, cause) in [
        ("eval --workspace empty", 1, "notewright import"),
        ("eval --out notes.csv", 1, "notes.csv"),
        ("eval --wordnet missing", 1, "adj.exc"),
        ("eval --only spelling", 2, "check, draft, complete"),
        ("eval --notes 0", 2, "--notes"),
    ] {
        let error = check(&site, arguments, status);
        assert!(error.contains(cause), "{error}");
    }
}
