//! A damaged file is named with the way out, and a mistyped path is no new workspace.

use std::path::Path;

use crate::first_release::{self, OPENING};
use crate::running::Running;
use crate::site::{Harm, Site, copy_folder, holds};

const DAMAGE: [Harm; 3] = [Harm::Header, Harm::LaterPages, Harm::Emptied];

/// Calls `check` after each harm to `name` in a workspace that is up to date, with the options that open it.
fn with_each(harms: &[Harm], name: &str, check: impl Fn(&Site, &[&str], Harm)) {
    let site = first_release::site();
    let key = site.path("key");
    std::fs::rename(site.workspace(), site.path("plain")).unwrap();
    for (folder, options) in [("plain", &[][..]), ("encrypted", &["--key-file", &key])] {
        let (folder, model) = (site.path(folder), site.path("model"));
        site.check(&[&["complete", "A", "--workspace", &folder, "--model", &model], options].concat(), 0);
        for harm in harms {
            copy_folder(folder.as_ref(), &site.workspace());
            harm.inflict(&site.workspace().join(name));
            check(&site, options, *harm);
        }
    }
}

#[test]
fn a_command_that_meets_a_damaged_file_names_it_and_the_way_out() {
    let serve = ["serve", "--listen", "0", "--model", "none"];
    for (name, command, way_out) in [
        ("workspace.sqlite", &["chart", "2"][..], "notewright restore"),
        ("workspace.sqlite", &["backup", "BACKUP"], "notewright restore"),
        ("notes.sqlite", &serve, "move the file away"),
        ("access.sqlite", &serve, "remove the file"),
        ("audit.sqlite", &serve, "to your archive"),
        ("audit.sqlite", &["chart", "2"], "to your archive"),
        ("audit.key", &serve, "back from a backup"),
        ("audit.seal", &["chart", "2"], "back from a backup"),
    ] {
        let may_be_absent = ["notes.sqlite", "access.sqlite"].contains(&name);
        with_each(if may_be_absent { &DAMAGE } else { &Harm::ALL }, name, |site, options, harm| {
            let backup = site.path("new");
            let command: Vec<_> =
                command.iter().map(|it| if *it == "BACKUP" { &backup } else { *it }).collect();
            let error = site.remarks(&[&command, options].concat(), 1);
            assert!(
                error.contains(name) && error.contains(way_out),
                "{name}, {harm:?}, {options:?}: {error}"
            );
            site.check(&[&["verify"], options].concat(), 1);
        });
    }
}

#[test]
fn a_damaged_lesson_blocks_nothing_and_learning_replaces_it() {
    with_each(&DAMAGE, "learned.sqlite", |site, options, harm| {
        let (model, backup, damaged) = (site.path("model"), site.path("new"), site.path("damaged"));
        let run = |arguments: &[&str]| site.remarks(&[arguments, options].concat(), 0);
        assert!(site.check(&[&["verify"], options].concat(), 1).contains("notewright learn"));
        drop(Running::start(site, options));
        assert!(run(&["backup", &backup]).contains("learned.sqlite"), "{harm:?}");
        run(&["restore", &backup, "--workspace", &site.path("restored")]);
        ["new", "restored"].iter().for_each(|name| std::fs::remove_dir_all(site.path(name)).unwrap());

        copy_folder(&site.workspace(), damaged.as_ref());
        assert!(run(&["forget", "0", "--workspace", &damaged]).contains("learned.sqlite"));
        run(&["verify", "--workspace", &damaged]);
        run(&["learn", "--model", &model]);
        assert!(
            site.check(&[&["complete", OPENING, "--model", &model], options].concat(), 0)
                .starts_with(" walks")
        );
    });
}

#[test]
fn any_harm_to_a_trained_models_file_is_named() {
    let site = first_release::site();
    site.check(&["train", "--steps", "2", "--model", &site.path("model")], 0);
    let tuned = site.workspace().join("models/tuned");
    copy_folder(&tuned, site.path("whole").as_ref());
    for name in ["config.json", "tokenizer.json", "model.safetensors", "notewright.json"] {
        for harm in DAMAGE {
            copy_folder(site.path("whole").as_ref(), &tuned);
            harm.inflict(&tuned.join(name));
            let error = site.remarks(&["complete", "A"], 1);
            assert!(error.contains(name) && error.contains("notewright train"), "{harm:?}: {error}");
        }
    }
    // Its record no longer says whom it has learned from.
    assert!(site.remarks(&["forget", "0"], 0).contains("Removed the model"));
}

#[test]
fn serving_starts_a_new_audit_log_only_once_the_old_one_is_archived_and_says_so() {
    let site = first_release::site();
    let serve = || site.remarks(&["serve", "--listen", "0", "--model", "none"], 1);
    site.rows("audit.sqlite", "DELETE FROM events");
    assert!(serve().contains("audit.sqlite has been emptied"));
    for name in ["audit.sqlite", "audit.key", "audit.seal"] {
        std::fs::rename(site.workspace().join(name), site.path(name)).unwrap();
    }
    assert!(serve().contains("a new one is started"));
    site.check(&["audit", "verify"], 0);
}

#[test]
fn only_a_command_that_fills_a_workspace_creates_one_and_it_says_so() {
    let site = first_release::site();
    let (typo, model, backup) = (site.path("typo"), site.path("model"), site.path("new"));
    let run =
        |arguments: &[&str], status| site.remarks(&[arguments, &["--workspace", &typo]].concat(), status);
    for (arguments, status) in [
        (&["status"][..], 0),
        (&["token", "list"], 0),
        (&["complete", "A", "--model", &model], 0),
        (&["chart", "2"], 1),
        (&["forget", "2"], 1),
        (&["learn"], 1),
        (&["train"], 1),
        (&["eval"], 1),
        (&["verify"], 1),
        (&["audit", "verify"], 1),
        (&["backup", &backup], 1),
        (&["token", "revoke", "lab"], 1),
    ] {
        let remarks = run(arguments, status);
        assert!(remarks.contains("no workspace") && remarks.contains(&typo), "{arguments:?}: {remarks}");
        assert!(!Path::new(&typo).exists(), "{arguments:?}");
    }
    let serve = ["serve", "--listen", "0", "--model", "none"];
    assert!(run(&serve, 1).contains("Creating a new, empty one") && !run(&serve, 1).contains("Creating"));
    assert!(!holds(typo.as_ref(), "cane"));
}

#[cfg(unix)]
#[test]
fn control_characters_in_a_files_name_never_reach_the_terminal() {
    let site = first_release::site();
    let name = site.path("a\x1b]0;title\x07\r\u{9b}2J\nerror: b");
    for arguments in [
        &["status", "--workspace", &name][..],
        &["status", "--key-file", &name],
        &["status", &name],
        &["import", &name],
        &["check", &name],
        &["restore", &name],
        &["backup", &name],
        &["download", "--model", &name],
    ] {
        let output = site.command(env!("CARGO_BIN_EXE_notewright")).args(arguments).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(printed.contains("2J"), "{arguments:?}: {printed:?}");
        assert!(!printed.contains(|it: char| it.is_control() && it != '\n'), "{arguments:?}: {printed:?}");
        assert!(!printed.contains("\nerror: b"), "{arguments:?}: {printed:?}");
    }
}

#[test]
fn encryption_does_not_begin_on_a_damaged_workspace() {
    let site = first_release::site();
    Harm::Header.inflict(&site.workspace().join("learned.sqlite"));
    let encrypt = ["encrypt", "--key-file", &site.path("key")];
    std::fs::remove_dir_all(site.workspace().join("models")).unwrap();
    assert!(site.remarks(&encrypt, 1).contains("learned.sqlite is damaged"));
    site.check(&["learn", "--model", &site.path("model")], 0);
    site.check(&encrypt, 0);
}
