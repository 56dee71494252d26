//! What happens at one server reaches the others.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::Barrier;

use notewright_store::testing;
use notewright_test_ehr::PATIENT;
use serde_json::{Value, json};

use super::caller::Caller;
use super::cluster::{Cluster, OPENING, PASSWORD, marker, wait_until};
use crate::site::{files, holds};

fn open(caller: &Caller, patient: &str) -> String {
    let note = caller.call("POST /v1/notes", &json!({ "patient": patient, "note_type": "Clinic" }));
    format!("/v1/notes/{}", note["id"].as_str().unwrap())
}

fn keystroke(caller: &Caller, note: &str) -> (u16, Value) {
    caller.attempt(&format!("POST {note}/complete"), &json!({ "before": format!("GAIT: {OPENING}") }))
}

fn save(caller: &Caller, text: &str, revision: u32) -> (u16, Value) {
    caller.attempt(
        "PUT /v1/drafts/a",
        &json!({ "patient": "1", "note_type": "Clinic", "text": text, "revision": revision }),
    )
}

/// Waits until a keystroke gets this status from each server.
#[track_caller]
fn check_all(cluster: &Cluster, caller: &Caller, note: &str, status: u16) {
    cluster.ports.iter().for_each(|port| wait_until(|| keystroke(&caller.at(*port), note).0 == status));
}

#[test]
#[ignore = "needs PostgreSQL and HAProxy"]
fn an_open_note_is_served_everywhere_to_its_owner_until_it_or_their_access_ends() {
    let cluster = Cluster::serving();
    let (lab, ann) = (cluster.program("lab"), cluster.caller("").launch(&cluster.ehrs[0], "Ann"));
    let [closed, forgotten, kept] = ["1", "2", "3"].map(|patient| open(&lab, patient));
    let launched = open(&ann, PATIENT);
    for (owner, other, note) in
        [(&lab, &ann, &closed), (&lab, &ann, &forgotten), (&lab, &ann, &kept), (&ann, &lab, &launched)]
    {
        for port in cluster.ports {
            assert_eq!([other, owner, other].map(|it| keystroke(&it.at(port), note).0), [404, 200, 404]);
        }
    }
    lab.call(&format!("DELETE {closed}"), &Value::Null);
    check_all(&cluster, &lab, &closed, 404);
    assert!(testing::holds(&cluster.location(), &marker(2)));
    cluster.run(&["forget", "2"]);
    check_all(&cluster, &lab, &forgotten, 404);
    assert!(!testing::holds(&cluster.location(), &marker(2)));
    cluster.run(&["token", "revoke", "lab"]);
    check_all(&cluster, &lab, &kept, 401);
    ann.call("DELETE /v1/session", &Value::Null);
    check_all(&cluster, &ann, &launched, 401);
}

#[test]
#[ignore = "needs PostgreSQL and HAProxy"]
fn an_import_a_lesson_a_model_and_forgetting_reach_running_servers() {
    let cluster = Cluster::serving();
    let (lab, site) = (cluster.program("lab"), &cluster.site);
    let (note, chartless) =
        (open(&lab, "1"), lab.call("POST /v1/notes", &json!({ "chart": {}, "note_type": "Clinic" })));
    let chartless = format!("/v1/notes/{}", chartless["id"].as_str().unwrap());
    let all_come_to = |expected: bool, holds: &dyn Fn(&Caller) -> bool| {
        cluster.ports.iter().for_each(|port| wait_until(|| holds(&lab.at(*port)) == expected));
    };
    let sees_allergy = |caller: &Caller| {
        caller
            .call(&format!("POST {note}/expand"), &json!({ "template": "{allergies}" }))
            .to_string()
            .contains("Latex")
    };
    all_come_to(false, &sees_allergy);
    cluster.run(&[
        "import",
        "--same-patients",
        &site.write("allergies.csv", "patient,date,allergy\n1,2021-03-04,Latex\n"),
    ]);
    assert!(cluster.ports.iter().all(|port| (0..100).any(|_| sees_allergy(&lab.at(*port)))));

    let knows_phrase = |caller: &Caller| keystroke(caller, &chartless).1.to_string().contains(" walks");
    all_come_to(false, &knows_phrase);
    cluster.run(&["learn", "--model", &site.path("model")]);
    all_come_to(true, &knows_phrase);

    // Without --model, a server takes the latest that was trained.
    let train = |steps| cluster.run(&["train", "--model", &site.path("model"), "--steps", steps]);
    let surprise = |server: usize| {
        let check = format!("POST {chartless}/surprise");
        lab.at(cluster.ports[server]).call(&check, &json!({ "text": "walks with a cane" }))
    };
    train("2");
    let mut server = cluster.servers[0].lock().unwrap();
    server.0.kill().and_then(|()| server.0.wait()).unwrap();
    *server = cluster.start_server_with(0, &[]);
    let first = surprise(0);
    assert_ne!(first, surprise(1));
    train("4");
    wait_until(|| surprise(0) != first);

    (0..17).for_each(|id| drop(cluster.run(&["forget", &id.to_string()])));
    all_come_to(false, &knows_phrase);
    wait_until(|| !files(site.path("cache0").as_ref()).iter().any(|it| it.ends_with("model.safetensors")));
    assert!(!(0..3).any(|it| holds(site.path(&format!("cache{it}")).as_ref(), "ambulates")));
}

#[test]
#[ignore = "needs PostgreSQL and HAProxy"]
fn a_grant_is_renewed_once() {
    let cluster = Cluster::serving();
    let ehr = &cluster.ehrs[0];
    ehr.state().token_seconds = 1;
    let (ann, together) = (cluster.caller("").launch(ehr, "Ann"), Barrier::new(3));
    ehr.state().token_seconds = 3600;
    let is_renewal = |request: &notewright_test_ehr::Request| {
        String::from_utf8_lossy(&request.body).contains("refresh_token")
    };
    ehr.set_fault(move |request| {
        std::thread::sleep(std::time::Duration::from_millis(if is_renewal(request) { 500 } else { 0 }));
        notewright_test_ehr::Fault::None
    });
    std::thread::sleep(std::time::Duration::from_secs(1));
    std::thread::scope(|scope| {
        for caller in cluster.ports.map(|port| ann.at(port)) {
            let together = &together;
            scope.spawn(move || {
                (together.wait(), caller.call("POST /v1/patients/chart", &json!({ "patient": PATIENT })))
            });
        }
    });
    assert_eq!(ehr.state().requests.iter().filter(|it| is_renewal(it)).count(), 1);
}

#[test]
#[ignore = "needs PostgreSQL and HAProxy"]
fn a_keystroke_is_answered_while_every_table_is_locked() {
    let cluster = Cluster::serving();
    let lab = cluster.program("lab").at(cluster.ports[0]);
    let note = open(&lab, "1");
    assert_eq!(keystroke(&lab, &note).0, 200);
    let mut psql = Command::new("psql");
    let mut psql = psql
        .args(["-qAt", &cluster.url("postgres")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let tables = "SELECT string_agg(schemaname || '.' || tablename, ', ') FROM pg_tables WHERE schemaname ^@ 'notewright'";
    writeln!(psql.stdin.as_ref().unwrap(), "BEGIN; SELECT 'LOCK ' || ({tables}) \\gexec\nSELECT 'locked';")
        .unwrap();
    assert_eq!(BufReader::new(psql.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "locked");
    for length in 1..40 {
        lab.call(&format!("POST {note}/complete"), &json!({ "before": "a ".repeat(length) }));
    }
    assert_eq!(save(&lab, "Held up", 0).0, 503);
    assert!(psql.wait().unwrap().success());
    assert_eq!(save(&lab, "Held up", 0).0, 200);
}

#[test]
#[ignore = "needs PostgreSQL and HAProxy"]
fn servers_are_not_ready_without_the_database_and_miss_nothing_meanwhile() {
    let cluster = Cluster::serving();
    let lab = cluster.program("lab").at(cluster.ports[0]);
    let note = open(&lab, "1");
    assert_eq!([save(&lab, "One", 0).0, keystroke(&lab, &note).0], [200; 2]);
    cluster.without_postgres("INT", || {
        (0..3).for_each(|number| wait_until(|| !cluster.is_ready(number)));
        let (status, reply) = save(&lab, "One two", 1);
        assert!(status == 503 && reply.to_string().contains("database"), "{reply}");
        // It could not hear of a revocation now.
        assert_eq!(keystroke(&lab, &note).0, 503);
    });
    (0..3).for_each(|number| wait_until(|| cluster.is_ready(number)));
    assert_eq!([save(&lab, "One two", 1).0, keystroke(&lab, &note).0], [200; 2]);
    assert!(!cluster.log().contains(PASSWORD));
}

#[test]
#[ignore = "needs PostgreSQL and HAProxy"]
fn restarting_each_server_in_turn_fails_no_request() {
    let cluster = Cluster::serving();
    let lab = cluster.program("lab");
    let note = open(&lab, "1");
    std::thread::scope(|scope| {
        let restarting = scope.spawn(|| {
            for (number, server) in cluster.servers.iter().enumerate() {
                let mut server = server.lock().unwrap();
                server.signal("TERM");
                assert!(server.0.wait().unwrap().success());
                *server = cluster.start_server(number);
            }
        });
        for revision in (0..).take_while(|_| !restarting.is_finished()) {
            assert_eq!([save(&lab, &revision.to_string(), revision).0, keystroke(&lab, &note).0], [200; 2]);
        }
    });
}

#[test]
#[ignore = "needs PostgreSQL and HAProxy"]
fn a_server_that_freezes_with_the_audit_chains_lock_loses_it() {
    let cluster = Cluster::serving();
    let (lab, frozen) = (cluster.program("lab"), cluster.servers[0].lock().unwrap());
    assert_eq!(save(&lab, "One", 0).0, 200);
    let export =
        |server: usize| lab.at(cluster.ports[server]).attempt("POST /v1/drafts/a/export", &Value::Null).0;
    let holders = "SELECT 'held' FROM pg_locks JOIN pg_stat_activity USING (pid)
        WHERE relation = 'notewright_audit.events'::regclass AND state = 'idle in transaction'";
    std::thread::scope(|scope| {
        scope.spawn(|| while export(0) == 204 {});
        wait_until(|| {
            frozen.signal("STOP");
            let found =
                Command::new("psql").args([&cluster.url("postgres"), "-Atc", holders]).output().unwrap();
            !found.stdout.is_empty() || (frozen.signal("CONT"), false).1
        });
        let statuses = [export(1), export(1)];
        frozen.signal("KILL");
        assert_eq!(statuses[1], 204);
    });
    assert!(cluster.run(&["audit", "verify"]).contains("intact"));
}
