//! `train` and `reproduce`, through the binary, on invented patients.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::site::Site;

fn site() -> Site {
    let site = Site::empty();
    std::fs::create_dir(site.path("base")).unwrap();
    notewright_model::tiny::write_checkpoint(
        site.path("base").as_ref(),
        &[" woman", " year", "Patient", " female"],
    )
    .unwrap();
    let rows = |cells: &str| (0..20).map(|id| format!("{id},{cells}\n")).collect::<String>();
    let patients = site.write("patients.csv", &format!("patient,sex,birth_date\n{}", rows("F,1991-01-01")));
    let notes = site.write(
        "notes.csv",
        &format!("patient,date,type,text\n{}", rows("2031-03-04,Visit,A 40 year old <i>woman")),
    );
    site.check(&["import", &patients, &notes], 0);
    site
}

fn words(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

#[test]
fn a_killed_run_resumes_to_the_same_model_which_serves() {
    let site = site();
    let [whole, killed] = ["whole", "killed"].map(|name| site.path(name));
    let train = words("train --network t-dmca --steps 8 --out");
    site.check(&[&train[..], &[&whole]].concat(), 0);
    let mut child = site
        .command(env!("CARGO_BIN_EXE_notewright"))
        .args(&train)
        .arg(&killed)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("step 2,")));
    child.kill().unwrap();
    child.wait().unwrap();
    site.check(&[&train[..], &[&killed]].concat(), 0);
    let [one, other] =
        [&whole, &killed].map(|folder| std::fs::read(format!("{folder}/model.safetensors")).unwrap());
    assert!(one == other);

    let note = site.write("note.txt", "A 60-year-old woman");
    assert!(
        site.check(&["check", &note, "--patient", "1", "--at", "2031-05-05", "--model", &killed], 3)
            .contains("40")
    );
    site.check(&["eval", "--seed", "1", "--model", &killed], 1);
    for decoding in ["--beam=1", "--beam=2", "--sample"] {
        let written = site.json(&["generate", decoding, "--tokens=6", "--patient=1", "--model", &killed]);
        assert!(written["tokens"].as_u64().unwrap() <= 6);
    }
}

#[test]
fn a_tuned_model_serves_the_workspace_until_one_of_its_patients_is_forgotten() {
    let site = site();
    site.check(&["train", "--steps", "4", "--model", &site.path("base")], 0);
    let mut eval = site.command(env!("CARGO_BIN_EXE_notewright"));
    let printed = eval
        .env_remove("NOTEWRIGHT_MODEL")
        .args(words("eval --only network --notes 1 --json"))
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&printed.stdout).unwrap();
    assert!(report["model"] == "tuned" && report["has_learned"] == true);
    assert_eq!(report["network"]["true_notes"]["age"]["value"], 1.0);
    // Patient 0 is a test patient, and patient 2 a training patient.
    for (patient, remains) in [("0", true), ("2", false)] {
        site.check(&["forget", patient], 0);
        assert_eq!(site.workspace().join("models/tuned").exists(), remains);
    }
}

#[test]
fn reproduce_gives_nine_rows_and_redoes_only_what_is_missing() {
    let site = site();
    let out = site.path("table");
    let reproduce = [&words("reproduce --steps 2 --notes 1 --out")[..], &[&out]].concat();
    let printed = site.check(&reproduce, 0);
    let read = |name: &str| std::fs::read_to_string(format!("{out}/{name}")).unwrap();
    let table: Vec<Value> = serde_json::from_str(&read("table.json")).unwrap();
    let contexts: Vec<_> = table.iter().map(|row| row["context"].as_str().unwrap()).collect();
    assert_eq!(contexts, words("T TH THD THDM THDML THDMLNp THDM THDML THDMLNp"));
    assert!(table[5]["model"] == "T-ED" && table[6]["model"] == "T-DMCA");
    assert!(table[1]["boilerplate_free_rouge1"].is_null() && table[2]["boilerplate_free_rouge1"].is_number());
    assert!(read("report.html").contains("&lt;i&gt;woman") && !read("report.html").contains("<i>woman"));

    let first_row = read("row-1/notewright.json");
    std::fs::remove_dir_all(format!("{out}/row-9")).unwrap();
    assert_eq!(site.check(&reproduce, 0), printed);
    assert_eq!(read("row-1/notewright.json"), first_row);
}

#[test]
fn wrong_requests_fail_before_any_work() {
    let site = site();
    for (arguments, status) in [
        ("train --minutes 0", 2),
        ("train --preset paper", 2),
        ("train --network t-ed --full", 2),
        ("train --network t-ed --context TX", 2),
        ("reproduce --out x --window soon", 2),
        ("train --network t-ed --device metal", 1),
    ] {
        site.check(&words(arguments), status);
    }
    assert!(!site.workspace().join("models").exists());
}
