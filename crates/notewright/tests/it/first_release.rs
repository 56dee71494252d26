//! What commit 1a738ca stored opens whole. `../first_release/make.py` says what that is.

use std::path::Path;

use notewright_store::{Key, Location, Workspace};
use serde_json::{Value, json};

use crate::running::Running;
use crate::site::{Site, copy_folder, holds};

pub const OPENING: &str = "Ambulates slowly around the ward and";
/// Patient 2 is among those whom the tuned model has learned from.
pub const TRAINED_ON: &str = "2";

/// A site whose workspace is the archive's `plain`. The rest lies beside it, with a copy of the tuned model.
pub fn site() -> Site {
    let site = Site::empty();
    let archive = flate2::read::GzDecoder::new(&include_bytes!("../first_release/stored.tar.gz")[..]);
    tar::Archive::new(archive).unpack(site.0.path()).unwrap();
    for folder in ["plain", "backup"] {
        add_weights(site.path(&format!("{folder}/models/tuned/model.safetensors")).as_ref());
    }
    copy_folder(site.path("plain/models/tuned").as_ref(), site.path("model").as_ref());
    std::fs::rename(site.path("plain"), site.workspace()).unwrap();
    site
}

/// Small random numbers in bfloat16, after the header that the release wrote.
fn add_weights(path: &Path) {
    let mut file = std::fs::read(path).unwrap();
    let header: Value = serde_json::from_slice(&file[8..]).unwrap();
    let ends = header.as_object().unwrap().values().filter_map(|tensor| tensor["data_offsets"][1].as_u64());
    let mut random = fastrand::Rng::with_seed(0);
    file.extend(
        (0..ends.max().unwrap() / 2).flat_map(|_| [random.u8(..), if random.bool() { 0x3d } else { 0xbd }]),
    );
    std::fs::write(path, file).unwrap();
}

fn check_whole(site: &Site, options: &[&str]) {
    let run = |arguments: &[&str]| site.check(&[arguments, options].concat(), 0);
    let counts = site.json(&[&["status"], options].concat());
    assert_eq!(
        ["patients", "notes", "labs", "medications"].map(|it| counts[it].as_u64()),
        [20, 23, 1, 1].map(Some)
    );
    let chart = run(&["chart", "2", "--window", "all"]);
    for fact in ["Potassium: 4.1", "Senna 8.6 mg", "walks with a cane", "Rests well."] {
        assert!(chart.contains(fact), "{chart}");
    }
    assert!(run(&["complete", OPENING, "--model", &site.path("model")]).starts_with(" walks"));

    let server = Running::start(site, options);
    assert_eq!(server.call("GET", "/v1/drafts/unsigned", Value::Null)["text"], "Half written");
    assert_eq!(server.call("GET", "/v1/drafts/signed", Value::Null)["text"], "Rests well.");
    let drafts = server.call("POST", "/v1/drafts/search", json!({ "patient": "2" }));
    assert_eq!(drafts["drafts"].as_array().unwrap().iter().filter(|it| it["signed"] == true).count(), 1);
    assert!(server.call("GET", "/v1/phrases", Value::Null).to_string().contains("Seen with {name}."));
    drop(server);

    assert!(run(&["audit", "verify"]).contains("intact"));
    assert!(run(&["audit", "report", "--patient", "2"]).contains("sign_note"));
    run(&["verify"]);
}

fn token_name(site: &Site, location: Location) -> Option<String> {
    let token = std::fs::read_to_string(site.path("token")).unwrap();
    let access = Workspace::open(location).unwrap().access().unwrap();
    access.api_token(token.trim()).unwrap().map(|token| token.name)
}

#[test]
fn a_plain_workspace_opens_whole() {
    let site = site();
    check_whole(&site, &[]);
    assert_eq!(token_name(&site, site.workspace().into()).unwrap(), "lab");
}

#[test]
fn an_encrypted_workspace_opens_whole() {
    let site = site();
    let (folder, key) = (site.path("encrypted"), site.path("key"));
    check_whole(&site, &["--workspace", &folder, "--key-file", &key]);
    assert!(!holds(folder.as_ref(), "cane") && !holds(folder.as_ref(), "sqlite format"));
    let location = Location { key: Some(Key::read(key.as_ref()).unwrap()), ..Location::from(folder) };
    assert_eq!(token_name(&site, location).unwrap(), "lab");
}

#[test]
fn a_backup_restores_whole() {
    let site = site();
    let restored = site.path("restored");
    assert!(
        site.remarks(&["restore", &site.path("backup"), "--workspace", &restored], 0).contains("no manifest")
    );
    check_whole(&site, &["--workspace", &restored]);
    assert!(Path::new(&restored).join("models/tuned/notewright.json").exists());
    assert_eq!(token_name(&site, restored.into()), None);
}

#[test]
fn a_tuned_model_serves_and_still_knows_whom_it_learned_from() {
    let site = site();
    assert!(!site.remarks(&["complete", OPENING], 0).contains("warning"));
    assert!(site.remarks(&["eval", "--seed", "1"], 1).contains("trained with seed 0"));
    assert!(!site.remarks(&["forget", "0"], 0).contains("Removed the model"));
    assert!(site.remarks(&["forget", TRAINED_ON], 0).contains("Removed the model"));
}

#[test]
fn the_old_memory_is_counted_again_before_its_first_use_and_keeps_its_gate() {
    for command in
        ["complete Ambulates", "draft --note-type Clinic", "eval --only network --notes 1", "serve"]
    {
        let site = site();
        site.rows(
            "learned.sqlite",
            "UPDATE lesson SET fit = replace(fit, '\"threshold\":0.42', '\"threshold\":0.41')",
        );
        let read = |query| site.rows("learned.sqlite", query);
        let (fit, old) = (read("SELECT fit FROM lesson"), read("SELECT * FROM phrases"));
        assert!(
            holds(&site.workspace().join("learned.sqlite"), "disclosure")
                && format!("{fit:?}").contains("0.41")
        );
        // It stays up, since closing the last connection would empty the log anyway.
        let _server = (command == "serve").then(|| Running::start(&site, &[]));
        if command != "serve" {
            site.remarks(&command.split(' ').collect::<Vec<_>>(), 0);
        }
        for file in ["learned.sqlite", "learned.sqlite-wal"].map(|name| site.workspace().join(name)) {
            assert!(!file.exists() || !holds(&file, "disclosure"), "{command}");
        }
        let counted = read("SELECT * FROM phrases");
        assert!(!counted.is_empty() && counted.len() < old.len() && read("SELECT fit FROM lesson") == fit);
        site.remarks(&["learn"], 0);
        assert!(read("SELECT * FROM phrases") == counted, "{command}");
    }
}
