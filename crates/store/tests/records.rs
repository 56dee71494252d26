//! A chart's time, signed notes, and finding a patient.

use jiff::civil::{DateTime, date};
use jiff::{Timestamp, ToSpan};
use notewright_chart::{Entry, Fact, Measurement, Patient, PatientRow, Sex, Window};
use notewright_store::{
    Delivery, DeliveryState, Export, Location, NoteContent, PatientKey, Row, RowKey, SignedNote, Subject,
    User, Workspace, testing,
};
use tempfile::TempDir;

const PAST: DateTime = date(2025, 3, 4).at(8, 0, 0, 0);
const FUTURE: DateTime = date(2072, 3, 4).at(8, 0, 0, 0);

struct Site {
    workspace: Workspace,
    key: PatientKey,
    folder: TempDir,
}

impl Site {
    /// Patient 1, with a lab at each time.
    fn with(times: &[DateTime], death: Option<DateTime>) -> Site {
        Site::at(|folder| testing::location(folder), times, death)
    }

    fn in_sqlite(times: &[DateTime]) -> Site {
        Site::at(|folder| folder.into(), times, None)
    }

    fn at(locate: fn(&TempDir) -> Location, times: &[DateTime], death: Option<DateTime>) -> Site {
        let folder = tempfile::tempdir().unwrap();
        let mut workspace = Workspace::open(locate(&folder)).unwrap();
        let mut writer = workspace.writer().unwrap();
        writer.put_patient(&Patient { id: "1".into(), death, ..Patient::default() }).unwrap();
        for time in times {
            let lab = Measurement { name: "Sodium".into(), value: "140".into(), ..Measurement::default() };
            let (key, entry) = (RowKey::of("labs", &time.to_string()), Entry::at(*time, Fact::Lab(lab)));
            writer.put(&Row { patient: "1".into(), key, version: None, entry }).unwrap();
        }
        writer.commit().unwrap();
        Site { key: workspace.patient("1").unwrap().unwrap().key, workspace, folder }
    }

    fn sign(&mut self, note_type: &str, time: DateTime) {
        let content = NoteContent {
            author: User { id: "doctor".into(), name: String::new() },
            subject: Subject::stored("1".to_owned()),
            amends: None,
            note_type: note_type.into(),
            text: note_type.into(),
            marks: "[]".into(),
            revision: 1,
        };
        let (identifier, context, detail) = (note_type.into(), String::new(), String::new());
        let delivery = Delivery {
            identifier,
            context,
            state: DeliveryState::Waiting,
            attempts: 0,
            due: Default::default(),
            detail,
        };
        let note = SignedNote { id: note_type.into(), content, signed: (time, Timestamp::now()), delivery };
        assert!(self.workspace.file(&note).unwrap());
    }

    fn run(&self, file: &str, script: &str) {
        testing::run(self.workspace.location(), file, script);
    }

    /// Moves the signed notes to where a wrong clock, or a stray row in an older version, put them.
    fn date_notes(&self, time: DateTime) -> i64 {
        let seconds = time.duration_since(date(1970, 1, 1).into()).as_secs();
        self.run(
            "workspace.sqlite",
            &format!("UPDATE entries SET time = {seconds}, known = {seconds} WHERE kind = 1"),
        );
        seconds
    }

    /// Opens it as schema 2 would have left it, with the note "Progress" signed just now and dated `signed`.
    fn upgraded_with_note(mut self, signed: DateTime) -> Site {
        self.sign("Progress", signed);
        let (seconds, now) = (self.date_notes(signed), Timestamp::now().as_millisecond());
        self.workspace.notebook().unwrap();
        let notebook = format!(
            "INSERT INTO drafts (id, author, author_name, patient, revision, saved, note_type, text, marks, signed)
             VALUES ('a', 'doctor', '', '1', 1, {now}, 'Progress', 'Progress', '[]', {seconds});
             INSERT INTO deliveries VALUES ('a', 'Progress', '', 'delivered', 1, 0, '')"
        );
        self.run("notes.sqlite", &notebook);
        self.run(
            "workspace.sqlite",
            "DROP TABLE signed_notes; DROP TABLE replaced_rows; DROP TABLE former_details; DROP TABLE forgotten;
             ALTER TABLE patients DROP shifted; ALTER TABLE patients DROP record_end; ALTER TABLE patients DROP version;
             DROP INDEX patients_by_birth; DROP INDEX patients_by_number;
             DROP INDEX notes_by_type; DELETE FROM settings; PRAGMA user_version = 2",
        );
        Site { workspace: Workspace::open(&self.folder).unwrap(), ..self }
    }

    /// The default chart's time, and its notes with theirs.
    fn chart(&self) -> (DateTime, Vec<(String, DateTime)>) {
        let at = self.workspace.default_time(self.key).unwrap();
        let notes = self.workspace.chart(self.key, at, Window::Recent).unwrap().notes;
        (at, notes.into_iter().map(|note| (note.text, note.time.unwrap())).collect())
    }

    fn is_now(&self, time: DateTime) -> bool {
        let now = self.workspace.now().unwrap();
        (now - 1.hour()..=now).contains(&time)
    }
}

#[test]
fn signatures_leave_a_shifted_record_where_it_is_and_keep_their_order() {
    let mut site = Site::with(&[FUTURE - 1.day(), FUTURE], None);
    for note_type in ["Progress", "Addendum"] {
        site.sign(note_type, site.workspace.signing_time(site.key).unwrap());
    }
    assert_eq!(site.chart(), (FUTURE, vec![("Progress".into(), FUTURE), ("Addendum".into(), FUTURE)]));
}

#[test]
fn a_note_signed_after_a_death_shows_and_moves_nothing() {
    let mut site = Site::with(&[PAST], Some(PAST + 1.day()));
    site.sign("Summary", site.workspace.signing_time(site.key).unwrap());
    let (at, notes) = site.chart();
    assert!(at == PAST + 1.day() && site.is_now(notes[0].1));
}

#[test]
fn a_note_signed_under_a_wrong_clock_shows_and_moves_nothing() {
    let mut site = Site::with(&[PAST], None);
    site.sign("Progress", FUTURE);
    assert!(site.is_now(site.chart().1[0].1));
    site.date_notes(FUTURE);
    let (at, notes) = site.chart();
    assert!(site.is_now(at));
    assert_eq!(notes, [("Progress".into(), PAST)]);
}

/// The clock cannot be set here, so what was stored is moved the other way.
#[test]
fn a_clock_that_has_jumped_is_not_followed() {
    let site = Site::in_sqlite(&[date(1990, 1, 1).into()]);
    site.run(
        "workspace.sqlite",
        "UPDATE settings SET value = unixepoch('1990-01-02') WHERE name = 'last_import'",
    );
    assert_eq!(site.chart().0, date(1990, 1, 2).into());
    site.run("workspace.sqlite", "UPDATE patients SET record_end = unixepoch('2072-03-04 08:00')");
    assert_eq!(site.chart().0, FUTURE);
}

#[test]
fn an_older_workspace_that_was_stuck_in_the_future_comes_back() {
    let site = Site::in_sqlite(&[PAST, FUTURE]).upgraded_with_note(FUTURE + 1.second());
    let (at, notes) = site.chart();
    assert!(site.is_now(at) && site.is_now(notes[0].1), "{at} {notes:?}");
}

#[test]
fn an_older_shifted_workspace_stays_as_it_was() {
    let signed = FUTURE + 1.second();
    let site = Site::in_sqlite(&[FUTURE - 1.day(), FUTURE]).upgraded_with_note(signed);
    assert_eq!(site.chart(), (signed, vec![("Progress".into(), signed)]));
}

#[test]
fn the_finder_takes_what_the_page_shows_and_what_a_patient_was_called() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::open(testing::location(&folder)).unwrap();
    let mut writer = workspace.writer().unwrap();
    writer.begin_export(Export { same_patients: true, ..Export::default() }).unwrap();
    for (id, name, number, born, other_names) in [
        ("a", "Ann Roe", "123-45-67", "1981-02-03", vec!["Ann Quill".to_owned()]),
        ("a", "Ann Lee", "123-45-67", "1981-02-03", vec![]),
        ("b", "Ann Joy Lee", "123-45-678", "1950-03", vec![]),
        ("c", "Zed Roe", "7654321", "1990-01-01", vec![]),
        ("7654321", "Max Born", "", "1982-12-11", vec![]),
        ("twin", "Trauma Alpha", "T-99", "1981-02-03", vec![]),
    ] {
        let patient = Patient {
            id: id.into(),
            name: Some(name.into()),
            record_number: Some(number.to_owned()).filter(|it| !it.is_empty()),
            sex: Some(if name.starts_with("Ann") { Sex::Female } else { Sex::Male }),
            birth: born.parse().ok(),
            ..Patient::default()
        };
        writer.put_patient_row(&PatientRow { patient, version: None, other_names }).unwrap();
    }
    writer.merge_patient("twin", "a").unwrap();
    writer.commit().unwrap();
    let cases: [(&[&str], &[&str]); 9] = [
        (&["MRN 123-45-67", "mrn:1234567", "1234567", "123‑45–67", "MRN #123-45-67", "lee ann"], &["a", "b"]),
        (&["123 45 678", "Lee, born Mar 1950"], &["b"]),
        (
            &[
                "quill",
                "trauma",
                "MRN T99",
                "Ann Roe",
                "lee 3 Feb 1981",
                "DOB 02/03/1981",
                "Born Feb 3, 1981",
            ],
            &["a"],
        ),
        (
            &["Ann Lee\n45 years · Female · she/her · Born 3 Feb 1981 · MRN 123-45-67 · Hospital day 2"],
            &["a"],
        ),
        (&["roe"], &["c", "a"]),
        (&["MRN 765-43-21"], &["c", "7654321"]),
        (&["ID 7654321", "Patient 7654321"], &["7654321", "c"]),
        (&["Max Born"], &["7654321"]),
        (&["MRN 999", "lee male 1981-02-04", "-"], &[]),
    ];
    for (texts, expected) in cases {
        for text in texts {
            let found = workspace.search_patients(text, 10).unwrap();
            assert_eq!(found.iter().map(|it| &it.id).collect::<Vec<_>>(), expected, "{text}");
        }
    }
}
