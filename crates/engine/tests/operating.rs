//! A served assistant follows `learn`, `train` and `forget` without a restart.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::Mutex;

use notewright_assist::Extent;
use notewright_chart::Chart;
use notewright_engine::Assistant;
use notewright_engine::operating::{
    self, ModelChoice, Network, Notice, Observer, ServedAssistant, Task, Training,
};
use notewright_store::{LessonState, Location, Workspace, testing};
use notewright_train::Hardware;
use notewright_train::networks::Method;
use notewright_train::training::Budget;

const OPENING: &str = "Ambulates slowly around the ward and";

/// Patients 1 to 5 share a sentence and headings. Patient 2 is a training patient, and patient 0 is not.
struct Site {
    folder: tempfile::TempDir,
    location: Location,
    notices: Mutex<Vec<Notice>>,
}

impl Observer for Site {
    fn notice(&self, notice: Notice) {
        self.notices.lock().unwrap().push(notice);
    }
}

impl Site {
    fn new() -> Site {
        Site::at(testing::location)
    }

    fn at(locate: fn(PathBuf) -> Location) -> Site {
        let folder = tempfile::tempdir().unwrap();
        let site =
            Site { location: locate(folder.path().join("workspace")), folder, notices: Mutex::default() };
        std::fs::create_dir(site.base()).unwrap();
        notewright_model::tiny::write_checkpoint(&site.base(), &[" walks", " with", " cane"]).unwrap();
        let row = |id| match id {
            1..=5 => format!(
                "{id},2021-03-04,Clinic,\"GAIT: {OPENING} walks with a cane.\nAPIARY: Well.\nPLAN: Rest for {id} days.\"\n"
            ),
            _ => format!("{id},2021-03-04,Visit,Eats well.\n"),
        };
        let notes = site.folder.path().join("notes.csv");
        std::fs::write(&notes, format!("patient,date,type,text\n{}", (0..20).map(row).collect::<String>()))
            .unwrap();
        let mut workspace = operating::open_for_import(&site.location, &site).unwrap();
        notewright_import::import(&mut workspace, &[notes], &Default::default(), &|_| {}).unwrap();
        site
    }

    fn base(&self) -> PathBuf {
        self.folder.path().join("base")
    }

    fn serve(&self, model: Option<PathBuf>) -> ServedAssistant {
        ServedAssistant::load(&self.location, &ModelChoice(model), self).unwrap()
    }

    fn learn(&self) {
        operating::learn(&self.location, &ModelChoice(Some(self.base())), NonZeroU16::MIN, self).unwrap();
    }

    fn train(&self) -> PathBuf {
        let training = Training {
            network: Network::Pretrained { model: ModelChoice(Some(self.base())), method: Method::USUAL },
            task: Task::default(),
            hardware: Hardware::Cpu,
            budget: Some(Budget::Steps(2)),
            rate: None,
            most_notes: None,
            is_unguarded: false,
            out: None,
        };
        training.run(&self.location, self).unwrap().folder
    }

    fn forget(&self, id: &str) {
        operating::forget(&self.location, id, self).unwrap();
    }
}

/// Whether it knows the shared sentence, and the shared headings.
fn knows(assistant: &ServedAssistant) -> [bool; 2] {
    let mut note = assistant.open("Clinic", &Chart::default()).unwrap();
    let suggestion = note.complete(&format!("GAIT: {OPENING}"), "", &|| true).unwrap();
    let (mut reviewer, mut draft) = (assistant.reviewer("Clinic", &Chart::default()).unwrap(), String::new());
    let mut add = |piece: notewright_assist::Piece| {
        draft += &piece.text;
        true
    };
    reviewer.draft("", Extent::Note, &mut add).unwrap();
    [suggestion.starts_with(" walks"), draft.contains("APIARY")]
}

/// Differs from one network to another.
fn surprise(assistant: &ServedAssistant) -> String {
    let mut reviewer = assistant.reviewer("Visit", &Chart::default()).unwrap();
    format!("{:?}", reviewer.surprise("Eats well and sleeps badly.", &|| true).unwrap().unwrap())
}

#[track_caller]
fn check_refreshes_once(assistant: &ServedAssistant) {
    assert_eq!([(); 2].map(|()| assistant.refresh().unwrap()), [true, false]);
}

#[test]
fn phrases_and_headings_come_with_learning_and_go_with_forgetting() {
    let site = Site::new();
    let assistant = site.serve(Some(site.base()));
    assert!(!assistant.refresh().unwrap() && knows(&assistant) == [false; 2]);
    site.learn();
    check_refreshes_once(&assistant);
    assert_eq!(knows(&assistant), [true; 2]);
    ["1", "2", "3"].iter().for_each(|id| site.forget(id));
    check_refreshes_once(&assistant);
    assert_eq!(knows(&assistant), [false; 2]);
}

#[test]
fn a_tuned_model_that_is_forgotten_gives_way_to_its_base() {
    for is_named in [false, true] {
        let site = Site::new();
        let tuned = site.train();
        let assistant = site.serve(is_named.then_some(tuned));
        for (patient, is_base) in [("0", false), ("2", true)] {
            site.forget(patient);
            check_refreshes_once(&assistant);
            assert_eq!(surprise(&assistant) == surprise(&site.serve(Some(site.base()))), is_base);
        }
        assert!(site.notices.lock().unwrap().iter().any(|it| matches!(it, Notice::RemovedModel(_))));
        site.train();
        check_refreshes_once(&assistant);
        assert_eq!(surprise(&assistant), surprise(&site.serve(None)));
    }
}

#[test]
fn a_forgotten_model_is_not_served_even_if_its_base_cannot_be_loaded() {
    let site = Site::new();
    site.train();
    let assistant = site.serve(None);
    std::fs::write(site.base().join("model.safetensors"), "").unwrap();
    site.forget("2");
    assert!(assistant.refresh().unwrap());
    let error = assistant.open("Clinic", &Chart::default()).err().unwrap();
    assert!(error.to_string().contains("model.safetensors"), "{error}");
    assert!(assistant.reviewer("Clinic", &Chart::default()).is_err());
}

#[test]
fn learning_keeps_a_tuned_model_and_its_gate_serves_no_other_in_silence() {
    let site = Site::new();
    let warns = |model| {
        site.serve(model);
        site.notices.lock().unwrap().drain(..).any(|it| matches!(it, Notice::GateOfOtherModel(_)))
    };
    site.learn();
    assert!(!warns(Some(site.base())));
    site.train();
    operating::learn(&site.location, &ModelChoice(None), NonZeroU16::MIN, &site).unwrap();
    assert!(!warns(None) && warns(Some(site.base())));
}

#[test]
fn a_server_finishes_a_forgetting_that_was_killed() {
    let site = Site::new();
    let (tuned, assistant) = (site.train(), site.serve(None));
    let workspace = Workspace::open(&site.location).unwrap();
    let learning = workspace.lock_learning().unwrap();
    workspace.begin_forgetting("2", "ann", || workspace.learned()?.withdraw()).unwrap();
    check_refreshes_once(&assistant);
    assert_eq!(knows(&assistant), [false; 2]);
    drop(learning);
    let is_counted = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        matches!(workspace.lesson_state().unwrap(), LessonState::Counted(_))
    };
    assert!((0..2400).any(is_counted) && !tuned.exists());
    check_refreshes_once(&assistant);
    assert_eq!(surprise(&assistant), surprise(&site.serve(Some(site.base()))));
}

#[test]
fn a_server_takes_up_the_lesson_that_replaces_a_damaged_one() {
    let site = Site::at(Location::from);
    site.learn();
    std::fs::write(site.location.folder.join("learned.sqlite"), [0xa5; 8192]).unwrap();
    let assistant = site.serve(Some(site.base()));
    assert!(site.notices.lock().unwrap().iter().any(|it| matches!(it, Notice::LessonUnused(_))));
    assert!(!assistant.refresh().unwrap() && knows(&assistant) == [false; 2]);
    site.learn();
    check_refreshes_once(&assistant);
    assert_eq!(knows(&assistant), [true; 2]);
}
