//! `forget` beside an import, after an interruption, and on a merged patient.

use notewright_store::{Export, Workspace};

use crate::first_release::{self, OPENING, TRAINED_ON};
use crate::site::{Site, holds};

/// The patients, drafts, phrases, `forget` events and tuned models.
fn counts(site: &Site) -> [usize; 5] {
    [
        site.rows("workspace.sqlite", "SELECT 1 FROM patients").len(),
        site.rows("notes.sqlite", "SELECT 1 FROM drafts").len(),
        site.rows("learned.sqlite", "SELECT 1 FROM phrases LIMIT 1").len(),
        site.rows("audit.sqlite", "SELECT 1 FROM events WHERE action = 'forget'").len(),
        usize::from(site.workspace().join("models/tuned").exists()),
    ]
}

#[test]
fn during_an_import_it_fails_and_changes_nothing() {
    let site = first_release::site();
    site.remarks(&["learn"], 0);
    let mut workspace = Workspace::open(site.workspace()).unwrap();
    let writer = workspace.writer().unwrap();
    assert!(site.remarks(&["forget", TRAINED_ON], 1).contains("import"));
    drop(writer);
    assert_eq!(counts(&site), [20, 2, 1, 0, 1]);
    assert!(site.check(&["forget", TRAINED_ON], 0).contains("--readmit"));
    assert_eq!(counts(&site), [19, 0, 1, 1, 0]);
}

#[test]
fn the_next_command_finishes_one_that_stopped_after_deleting_the_record() {
    for next in ["forget", "complete", "backup"] {
        let site = first_release::site();
        let (model, backup) = (site.path("model"), site.path("new"));
        let workspace = Workspace::open(site.workspace()).unwrap();
        workspace.begin_forgetting(TRAINED_ON, "ann", || workspace.learned()?.withdraw()).unwrap();
        drop(workspace);
        let arguments = match next {
            "forget" => vec![next, TRAINED_ON],
            "complete" => vec![next, OPENING, "--model", &model],
            _ => vec![next, &backup],
        };
        let remarks = site.remarks(&arguments, 0);
        assert_eq!(counts(&site), [19, 0, usize::from(next != "backup"), 1, 0], "{next}");
        assert_eq!(remarks.contains("run it again"), next != "forget", "{remarks}");
        assert!(site.check(&["audit", "report", "--user", "ann"], 0).contains("forget"));

        site.check(&["forget", "nobody"], 1);
        assert!(site.check(&["forget", TRAINED_ON], 0).contains("An earlier run"));
        assert_eq!(counts(&site), [19, 0, 1, 1, 0], "{next}");
        assert!(!holds(&site.workspace(), "rests well") && !holds(&site.workspace(), "half written"));
    }
}

#[test]
fn a_model_is_found_by_every_id_of_a_merged_patient() {
    let site = first_release::site();
    let mut workspace = Workspace::open(site.workspace()).unwrap();
    let mut writer = workspace.writer().unwrap();
    writer.begin_export(Export { same_patients: true, ..Export::default() }).unwrap();
    // Patient 0 is a test patient.
    writer.merge_patient(TRAINED_ON, "0").unwrap();
    writer.commit().unwrap();
    site.check(&["forget", "0"], 0);
    assert_eq!(counts(&site), [18, 0, 1, 2, 0]);
}
