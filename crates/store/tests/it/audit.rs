use notewright_store::{
    Action, Checkpoint, Error, Event, EventFilter, Location, Subject, User, Workspace, testing,
};

fn record(location: &Location, events: usize) -> Checkpoint {
    let mut log = Workspace::open(location).unwrap().audit_log().unwrap();
    let user = User { id: "ann".into(), name: "Ann".into() };
    for number in 0..events {
        log.record(Event::new(&user, Action::OpenChart, Some(&Subject::stored(number.to_string())), ""))
            .unwrap();
    }
    log.last().unwrap()
}

fn verify(location: &Location, checkpoints: &[Checkpoint]) -> Result<i64, Error> {
    Ok(Workspace::open(location)?.existing_audit_log()?.verify(checkpoints)?.last.number)
}

fn sql(statement: &str) -> impl Fn(&Location) {
    move |location| testing::run(location, "audit.sqlite", statement)
}

/// The alteration of a log of five events shows, and still does after more events.
#[track_caller]
fn check(alter: impl Fn(&Location), words: &str) {
    let folder = tempfile::tempdir().unwrap();
    let location = testing::location(&folder);
    record(&location, 5);
    assert_eq!(verify(&location, &[]).unwrap(), 5);
    alter(&location);
    let error = verify(&location, &[]).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
    record(&location, 7);
    assert!(matches!(verify(&location, &[]), Err(Error::Altered(_))));
}

#[test]
fn a_change_to_any_column_shows() {
    for change in [
        "time = 1",
        r#""user" = 'bo'"#,
        "user_name = 'Bo'",
        "action = ''",
        "pseudonym = '9'",
        "ehr = 'a'",
        "object = 'a'",
    ] {
        check(sql(&format!("UPDATE events SET {change} WHERE number = 3")), "event 3 is not as it was");
    }
    check(
        sql(r#"UPDATE events SET "user" = 'an', user_name = 'nAnn' WHERE number = 5"#),
        "event 5 is not as it was",
    );
}

#[test]
fn only_forgetting_may_take_a_patients_id_out() {
    check(sql("UPDATE patients SET patient = '9' WHERE patient = '4'"), "patient of event 5");
    let folder = tempfile::tempdir().unwrap();
    let location = testing::location(&folder);
    record(&location, 5);
    let (mut log, user) =
        (Workspace::open(&location).unwrap().audit_log().unwrap(), User { id: "".into(), name: "".into() });
    log.record(Event::new(&user, Action::Forget, Some(&Subject::stored("2")), "")).unwrap();
    let mut found = Vec::new();
    let filter = EventFilter { patients: vec!["2".into()], ..EventFilter::default() };
    log.visit(&filter, |event| {
        found.push((event.number, event.patient));
        Ok::<_, Error>(())
    })
    .unwrap();
    assert_eq!(found, [(3, String::new()), (6, String::new())]);
    assert_eq!(verify(&location, &[]).unwrap(), 6);
    sql("DELETE FROM patients WHERE patient = '3'")(&location);
    assert!(verify(&location, &[]).unwrap_err().to_string().contains("patient of event 4"));
}

#[test]
fn removing_adding_or_moving_events_shows() {
    check(sql("DELETE FROM events WHERE number = 1"), "event 1 is missing");
    check(sql("DELETE FROM events WHERE number > 3"), "events 4 to 5 are missing");
    check(sql("DELETE FROM events"), "events 1 to 5 are missing");
    check(
        sql("DELETE FROM events WHERE number = 4; UPDATE events SET number = 4 WHERE number = 5"),
        "event 4 is not",
    );
    check(
        sql("INSERT INTO events SELECT 6, time, user_name, '', action, '', '', '', link FROM events LIMIT 1"),
        "event 6 is not",
    );
}

#[test]
fn a_log_that_has_lost_a_file_records_nothing_until_the_file_is_back() {
    for name in ["audit.sqlite", "audit.seal", "audit.key"] {
        let folder = tempfile::tempdir().unwrap();
        record(&folder.path().into(), 5);
        let (path, away) = (folder.path().join(name), folder.path().join("away"));
        std::fs::rename(&path, &away).unwrap();
        let recording = Workspace::open(&folder).unwrap().audit_log().err().unwrap();
        for error in [verify(&folder.path().into(), &[]).unwrap_err(), recording] {
            assert!(error.to_string().contains(&format!("{name} is missing")), "{error}");
        }
        std::fs::rename(&away, &path).unwrap();
        record(&folder.path().into(), 1);
        assert_eq!(verify(&folder.path().into(), &[]).unwrap(), 6);
    }
}

#[test]
fn an_emptied_or_shortened_log_is_not_served_even_after_more_events() {
    for (deletion, more) in [("", 0), ("", 2), ("WHERE number > 3", 0)] {
        let folder = tempfile::tempdir().unwrap();
        let location = testing::location(&folder);
        record(&location, 5);
        Workspace::open(&location).unwrap().check_for_serving().unwrap();
        sql(&format!("DELETE FROM events {deletion}"))(&location);
        record(&location, more);
        let error = Workspace::open(&location).unwrap().check_for_serving().unwrap_err();
        assert!(error.to_string().contains("has been emptied"), "{error}");
    }
}

#[test]
fn a_checkpoint_exposes_a_log_that_was_rolled_back_or_written_anew() {
    let [folder, forged] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let kept = [record(&folder.path().into(), 3).to_string().parse().unwrap()];
    record(&folder.path().into(), 2);
    assert_eq!(verify(&folder.path().into(), &kept).unwrap(), 5);
    for _ in 0..2 {
        record(&forged.path().into(), 2);
        assert!(verify(&forged.path().into(), &[]).is_ok() && verify(&forged.path().into(), &kept).is_err());
    }
}

#[test]
fn a_seal_that_a_crash_left_behind_and_several_writers_are_no_alteration() {
    let folder = tempfile::tempdir().unwrap();
    record(&folder.path().into(), 1);
    let seal = std::fs::read(folder.path().join("audit.seal")).unwrap();
    record(&folder.path().into(), 1);
    std::fs::write(folder.path().join("audit.seal"), seal).unwrap();
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| record(&folder.path().into(), 10)))));
    assert_eq!(verify(&folder.path().into(), &[]).unwrap(), 42);
}
