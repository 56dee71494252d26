//! `import`, `status`, `chart` and `forget`, through the binary.

use std::process::Stdio;

use serde_json::json;

use crate::site::{Site, holds};

const NOTES: &str = "patient,datetime,type,text,status\n\
    keep-1,2031-03-04 09:00,Progress,Sleeping well.,\n\
    zebra-2,2031-03-04 09:00,Zebra consult,Kicked by a zebra.,\n";

impl Site {
    fn new() -> Site {
        let site = Site::empty();
        site.check(&["import", &site.write("notes.csv", NOTES)], 0);
        site
    }

    fn write_megabytes_of_notes(&self, megabytes: usize) -> String {
        let rows: String =
            (0..megabytes).map(|id| format!("new-{id},2031-03-04,{}\n", "x".repeat(1 << 20))).collect();
        self.write("more_notes.csv", &format!("patient,date,text\n{rows}"))
    }
}

#[test]
fn status_and_chart_print_the_documented_shapes() {
    let site = Site::new();
    let status = site.json(&["status"]);
    assert_eq!(
        ["patients", "notes", "medications", "labs"].map(|name| status[name].as_u64()),
        [2, 2, 0, 0].map(Some)
    );
    let chart = site.json(&["chart", "keep-1", "--at", "2031-03-04T04:00-05:00", "--window", "24h"]);
    assert_eq!(
        chart["notes"],
        json!([{"type": "Progress", "text": "Sleeping well.", "time": "2031-03-04T09:00:00"}])
    );
    assert_eq!(site.json(&["chart", "keep-1", "--at", "2031-03-04 08:59"])["notes"], json!([]));
    assert!(site.check(&["chart", "keep-1", "--at", "2031-03-05"], 0).contains("Sleeping well."));
}

#[test]
fn failures_and_wrong_usage_have_their_own_exit_status() {
    let site = Site::new();
    site.check(&["chart", "nobody"], 1);
    site.check(&["forget", "nobody"], 1);
    site.check(&["import", "no-such-export"], 1);
    site.check(&["chart", "keep-1", "--at", "yesterday"], 2);
    site.check(&["import", "--column", "colour=X", "notes.csv"], 2);
}

#[test]
fn forget_leaves_no_trace_in_any_file() {
    let site = Site::new();
    let later =
        NOTES.replace("Kicked by", "Bitten by") + "zebra-2,2031-03-05 09:00,Progress,Zebra again.,deleted\n";
    site.check(&["import", &site.write("zebra_notes.csv", &later)], 0);
    assert!(holds(&site.workspace().join("reports"), "zebra"));
    site.check(&["forget", "zebra-2"], 0);
    assert!(!holds(&site.workspace(), "zebra") && holds(&site.workspace(), "sleeping"));
    assert_eq!(site.json(&["status"])["notes"], 1);
}

#[test]
fn a_killed_import_changes_nothing() {
    let site = Site::new();
    let (before, export) = (site.json(&["status"]), site.write_megabytes_of_notes(160));
    let mut command = site.command(env!("CARGO_BIN_EXE_notewright"));
    let mut import = command.args(["import", &export]).stderr(Stdio::null()).spawn().unwrap();
    while site.workspace().join("workspace.sqlite-wal").metadata().map_or(0, |log| log.len()) == 0 {
        assert_eq!(import.try_wait().unwrap(), None, "the import ended before it could be killed");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    import.kill().unwrap();
    assert!(!import.wait().unwrap().success());
    assert_eq!(site.json(&["status"]), before);
}

/// A limit on file size makes writes fail as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_changes_nothing() {
    let site = Site::new();
    let (before, export) = (site.json(&["status"]), site.write_megabytes_of_notes(3));
    let script = "trap '' XFSZ; ulimit -f 1024; exec \"$0\" import \"$1\"";
    let output =
        site.command("sh").args(["-c", script, env!("CARGO_BIN_EXE_notewright"), &export]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the disk is full"));
    assert_eq!(site.json(&["status"]), before);
}

#[test]
fn a_backup_says_what_it_holds() {
    let site = Site::new();
    site.check(&["import", &site.write("patients.csv", "patient_id,name,sex\nthird,Bo Orl,F\n")], 0);
    assert!(site.check(&["backup", &site.path("copy")], 0).contains("holds 3 patients and 2 charted notes"));
}

#[test]
fn a_report_of_stray_rows_is_not_said_to_list_what_was_left_out() {
    let site = Site::empty();
    let rows: String = (1..9).map(|day| format!("a,2021-03-0{day},Day {day}.\n")).collect();
    let notes = site.write("notes.csv", &format!("patient,date,text\n{rows}a,2072-03-04,Mistyped.\n"));
    let summary = site.check(&["import", &notes], 0);
    assert!(summary.contains("The rows dated in the future are listed in"), "{summary}");
    assert!(!summary.contains("left out"), "{summary}");
}
