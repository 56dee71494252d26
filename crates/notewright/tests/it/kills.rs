//! After a kill -9 at any moment, the workspace is as before or as after, or one rerun makes it so.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Instant, SystemTime};

use rusqlite::types::Value;

use crate::first_release::{self, OPENING, TRAINED_ON};
use crate::site::{Site, copy_folder, files, holds};

/// All that a user could tell one workspace from another by.
#[derive(PartialEq)]
struct State {
    patients: Vec<Vec<Value>>,
    phrases: Vec<Vec<Value>>,
    other_tables: Vec<Vec<Vec<Value>>>,
    models: Vec<PathBuf>,
    has_backup: bool,
}

#[derive(Debug, Default)]
struct Tally {
    /// The command was still running, and had touched the workspace.
    landed: usize,
    /// It left neither the state before nor the one after.
    half_done: usize,
}

impl State {
    fn of(site: &Site) -> State {
        let other_tables = [
            ("workspace.sqlite", "PRAGMA user_version"),
            ("workspace.sqlite", "SELECT name FROM settings ORDER BY 1"),
            ("workspace.sqlite", "SELECT patient, kind, name, value FROM entries ORDER BY 1, 2, 3, 4"),
            ("workspace.sqlite", "SELECT * FROM tallies"),
            ("notes.sqlite", "SELECT * FROM drafts"),
            ("learned.sqlite", "PRAGMA user_version"),
            ("learned.sqlite", "SELECT fit, outlines FROM lesson"),
            ("audit.sqlite", "SELECT DISTINCT pseudonym FROM events WHERE action = 'forget'"),
            ("audit.sqlite", "SELECT * FROM patients"),
        ];
        State {
            patients: site.rows("workspace.sqlite", "SELECT id FROM patients ORDER BY 1"),
            phrases: site.rows("learned.sqlite", "SELECT * FROM phrases"),
            other_tables: other_tables.iter().map(|(database, query)| site.rows(database, query)).collect(),
            models: files(&site.workspace()).into_iter().filter(|it| it.starts_with("models")).collect(),
            has_backup: Path::new(&site.path("new")).exists(),
        }
    }
}

#[test]
fn a_few_kills_lose_nothing() {
    kill_each_command(2);
}

#[test]
#[ignore = "takes a minute"]
fn two_hundred_kills_lose_nothing() {
    let tallies = kill_each_command(40);
    println!("{tallies:#?}");
    assert!(tallies.iter().all(|(_, tally)| tally.landed >= 15), "{tallies:#?}");
    assert!(tallies.iter().map(|(_, tally)| tally.half_done).sum::<usize>() >= 10, "{tallies:#?}");
}

fn kill_each_command(kills: usize) -> Vec<(&'static str, Tally)> {
    let site = first_release::site();
    let [old, current] = ["old", "current"].map(|name| PathBuf::from(site.path(name)));
    let export = |name: &str, patients: std::ops::Range<usize>, days: usize| {
        let row = |id, day| {
            format!("{id},2021-04-{day:02},Visit,Eats well on day {day}. Sleeps through the night.\n")
        };
        let rows: String = patients.flat_map(|id| (1..=days).map(move |day| row(id, day))).collect();
        site.write(name, &format!("patient,date,type,text\n{rows}"))
    };
    copy_folder(&site.workspace(), &old);
    // What was learned then lags behind the records, so that learning changes it.
    site.remarks(&["learn"], 0);
    site.remarks(&["import", &export("notes.csv", 100..110, 2)], 0);
    copy_folder(&site.workspace(), &current);
    let (more, backup) = (export("more_notes.csv", 200..300, 20), site.path("new"));
    let mut random = fastrand::Rng::with_seed(12);
    let commands: [(_, _, &[&str]); 5] = [
        ("forget", &current, &["forget", TRAINED_ON]),
        ("learn", &current, &["learn"]),
        ("import", &current, &["import", &more]),
        ("backup", &current, &["backup", &backup]),
        ("migration", &old, &["complete", OPENING]),
    ];
    commands.map(|(name, start, arguments)| (name, kill(&site, start, arguments, kills, &mut random))).into()
}

fn kill(site: &Site, start: &Path, arguments: &[&str], kills: usize, random: &mut fastrand::Rng) -> Tally {
    let reset = || {
        copy_folder(start, &site.workspace());
        for name in ["new", "restored"] {
            std::fs::remove_dir_all(site.path(name)).ok();
        }
    };
    reset();
    let (before, clock) = (State::of(site), Instant::now());
    site.remarks(arguments, 0);
    let (mut length, after, mut tally) = (clock.elapsed(), State::of(site), Tally::default());
    assert!(before != after, "{arguments:?} changes nothing");
    for number in 0..kills {
        reset();
        let (untouched, share) = (footprint(&site.workspace()), random.f64());
        let mut command = site.command(env!("CARGO_BIN_EXE_notewright"));
        command.env_remove("NOTEWRIGHT_MODEL").args(arguments).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        std::thread::sleep(length.mul_f64(share));
        child.kill().unwrap();
        let was_killed = child.wait().unwrap().signal() == Some(9);
        tally.landed += usize::from(was_killed && footprint(&site.workspace()) != untouched);
        // It follows the machine's load, so that the kills go on reaching the command's end and seldom pass it.
        length = length.mul_f64(if was_killed { 1.02 } else { 0.85 });

        let (left, place) = (State::of(site), format!("{arguments:?}, kill {number}"));
        tally.half_done += usize::from(left != before && left != after);
        assert!(was_killed || left == after, "{place}: it ended, but is not done");
        if arguments[0] == "forget" && left.patients != before.patients {
            assert!(left.phrases.is_empty() || left.phrases == after.phrases, "{place}: the phrases remain");
        }
        if !left.has_backup {
            site.remarks(arguments, 0);
        }
        assert!(State::of(site) == after, "{place}: a rerun did not finish it");
        site.check(&["audit", "verify"], 0);
        match arguments[0] {
            "forget" => assert!(!holds(&site.workspace(), "rests well"), "{place}: a trace remains"),
            "complete" => assert!(!holds(&site.workspace().join("learned.sqlite"), "disclosure"), "{place}"),
            "backup" => {
                assert!(!Path::new(&site.path("new.partial")).exists(), "{place}");
                site.check(&["restore", &site.path("new"), "--workspace", &site.path("restored")], 0);
            }
            _ => {}
        }
    }
    tally
}

fn footprint(folder: &Path) -> Vec<(SystemTime, PathBuf)> {
    files(folder)
        .into_iter()
        .map(|name| (folder.join(&name).metadata().unwrap().modified().unwrap(), name))
        .collect()
}
