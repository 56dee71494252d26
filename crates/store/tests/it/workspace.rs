use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use notewright_chart::{
    Culture, Entry, Fact, Kind, Medication, Note, Patient, Procedure, Pronouns, Record, Regimen, Sensitivity,
    Step, Susceptibility, Window,
};
use notewright_store::{Error, Export, Location, Row, RowKey, Workspace, Writer, testing};

const SHIFTED: DateTime = date(2150, 6, 15).at(12, 0, 0, 0);

fn note(time: DateTime, text: &str) -> Entry {
    Entry::at(
        time,
        Fact::Note(Note { note_type: "Progress".to_owned(), text: text.to_owned(), ..Note::default() }),
    )
}

fn put(writer: &mut Writer, patient: &Patient, entries: impl IntoIterator<Item = Entry>) {
    writer.begin_export(Export::default()).unwrap();
    writer.put_patient(patient).unwrap();
    for (id, entry) in entries.into_iter().enumerate() {
        let key = RowKey::of(&patient.id, &id.to_string());
        writer.put(&Row { patient: patient.id.clone(), key, version: None, entry }).unwrap();
    }
}

fn patient(id: &str) -> Patient {
    Patient { id: id.to_owned(), ..Patient::default() }
}

fn store(workspace: &mut Workspace, patient: &Patient, entries: impl IntoIterator<Item = Entry>) {
    let mut writer = workspace.writer().unwrap();
    put(&mut writer, patient, entries);
    writer.commit().unwrap();
}

/// Asserts the numbers of patients and notes that a program which opens the folder finds.
#[track_caller]
fn check(location: impl Into<Location>, expected: [u64; 2]) {
    let counts = Workspace::open(location).unwrap().counts().unwrap();
    assert_eq!([counts.patients, counts.of(Kind::Note)], expected);
}

#[test]
fn readers_see_the_old_records_until_the_commit() {
    let folder = tempfile::tempdir().unwrap();
    let location = testing::location(&folder);
    let mut workspace = Workspace::open(&location).unwrap();
    let mut writer = workspace.writer().unwrap();
    put(&mut writer, &patient("1"), [note(SHIFTED, "Well.")]);
    check(&location, [0, 0]);
    writer.commit().unwrap();
    std::thread::spawn(move || drop(workspace)).join().unwrap();
    check(&location, [1, 1]);
}

/// A copy of the files in mid-write is what a power cut would leave.
#[test]
fn a_bulk_write_that_was_cut_off_is_undone() {
    let [folder, copy] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut workspace = Workspace::open(&folder).unwrap();
    store(&mut workspace, &patient("1"), []);
    let mut writer = workspace.bulk_writer().unwrap();
    put(&mut writer, &patient("2"), vec![note(SHIFTED, &"x".repeat(1 << 20)); 80]);
    for file in std::fs::read_dir(&folder).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    let size = || copy.path().join("workspace.sqlite").metadata().unwrap().len();
    assert!(size() > 10 << 20);
    check(copy.path(), [1, 0]);
    assert!(size() < 1 << 20);
}

#[test]
fn a_newer_workspace_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    rusqlite::Connection::open(folder.path().join("workspace.sqlite"))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    assert!(matches!(Workspace::open(&folder), Err(Error::NewerVersion { found: 99, .. })));
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_folder_the_database_and_its_log() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
    let mut workspace = Workspace::open(&folder).unwrap();
    store(&mut workspace, &patient("1"), []);
    let mode = |name| folder.path().join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(
        ["", "workspace.sqlite", "workspace.sqlite-wal", "workspace.sqlite-shm"].map(mode),
        [0o700, 0o600, 0o600, 0o600]
    );
}

#[test]
fn the_default_time_is_now_unless_the_record_is_shifted_or_closed() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::open(testing::location(&folder)).unwrap();
    let (past, death) = (date(2001, 1, 1).at(9, 0, 0, 0), date(2001, 2, 1).at(9, 0, 0, 0));
    store(&mut workspace, &patient("shifted"), [note(SHIFTED, "Well.")]);
    store(&mut workspace, &patient("living"), [note(past, "Well.")]);
    store(&mut workspace, &Patient { death: Some(death), ..patient("dead") }, [note(past, "Ill.")]);
    let before = workspace.now().unwrap();
    let time = |id| workspace.default_time(workspace.patient(id).unwrap().unwrap().key).unwrap();
    assert_eq!([time("shifted"), time("dead")], [SHIFTED, death]);
    assert!((before..=before + SignedDuration::from_hours(2)).contains(&time("living")));
}

#[test]
fn the_stored_chart_is_the_chart_of_the_whole_record() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::open(testing::location(&folder)).unwrap();
    let hour = |hour: i64| SHIFTED + SignedDuration::from_hours(hour);
    let entries =
        (0..100).map(|id| Entry { known: hour(id / 3 + id % 7), ..note(hour(id / 3), &id.to_string()) });
    let record = Record { patient: patient("1"), entries: entries.collect() };
    store(&mut workspace, &record.patient, record.entries.clone());
    let key = workspace.patient("1").unwrap().unwrap().key;
    for window in [Window::Recent, Window::All, "5h".parse().unwrap()] {
        for at in (0..45).map(hour) {
            assert_eq!(workspace.chart(key, at, window).unwrap(), record.chart_at(at, window));
        }
    }
}

#[test]
fn a_stay_with_its_orders_procedures_and_cultures_comes_back_whole() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::open(testing::location(&folder)).unwrap();
    let hour = |hour: i64| SHIFTED + SignedDuration::from_hours(hour);
    let drug = |name: &str| Medication { name: name.into(), as_needed: true, ..Medication::default() };
    let step = |dose: &str, start, until| Step {
        dose: Some(dose.into()),
        start: Some(hour(start)),
        until: Some(hour(until)),
        ..Step::default()
    };
    let steps = vec![step("40 mg", 1, 3), step("20 mg", 4, 9)];
    let susceptibilities = vec![Susceptibility { drug: "Cefepime".into(), result: Sensitivity::Resistant }];
    let facts = [
        (Some(8), Fact::Stay),
        (Some(2), Fact::Medication(drug("Senna"))),
        (Some(5), Fact::Regimen(Regimen { name: "Prednisone".into(), steps, is_held: true })),
        (None, Fact::HomeMedication(drug("Albuterol"))),
        (None, Fact::Procedure(Procedure { name: "Bronchoscopy".into(), time: None })),
        (None, Fact::Culture(Culture { specimen: "Sputum".into(), susceptibilities, ..Culture::default() })),
        (None, Fact::Pronouns("he/him".into())),
    ];
    let entries = facts.map(|(until, fact)| Entry { until: until.map(hour), ..Entry::at(hour(1), fact) });
    for (id, pronouns, expected) in
        [("1", None, Pronouns::He), ("2", Some("they/them".into()), Pronouns::They)]
    {
        let record = Record { patient: Patient { pronouns, ..patient(id) }, entries: entries.to_vec() };
        store(&mut workspace, &record.patient, record.entries.clone());
        let key = workspace.patient(id).unwrap().unwrap().key;
        for at in (0..12).map(hour) {
            assert_eq!(
                workspace.chart(key, at, Window::Recent).unwrap(),
                record.chart_at(at, Window::Recent)
            );
        }
        let chart = workspace.chart(key, hour(7), Window::Recent).unwrap();
        assert_eq!((chart.admitted, chart.pronouns), (Some(hour(1)), Some(expected)));
        assert_eq!(
            [chart.past_orders.len(), chart.home_medications.len(), chart.procedures.len()],
            [3, 1, 1]
        );
    }
    assert_eq!(workspace.medication_names().unwrap(), ["Albuterol", "Prednisone", "Senna"]);
}
