//! Twenty users write while servers are killed and PostgreSQL restarts.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use notewright_test_ehr::{Fault, PATIENT, TestEhr};
use serde_json::{Value, json};

use super::caller::Caller;
use super::cluster::{Cluster, PASSWORD, marker, wait_until};

const KILLS: usize = 200;
const RESTARTS: usize = 10;

/// Half have a patient of their own. The others are launched from an EHR, and sign no marker into its one chart.
struct User<'a> {
    number: usize,
    caller: Caller,
    ehr: Option<&'a TestEhr>,
    patient: String,
    /// Each note's id and text, once its signature was acknowledged.
    signed: Vec<(String, String)>,
}

impl User<'_> {
    #[track_caller]
    fn ask(&self, request: &str, body: &Value) -> (u16, Value) {
        std::thread::sleep(Duration::from_millis(fastrand::u64(..150)));
        let (status, reply) = self.caller.insist(request, body);
        let others = reply.to_string().replace(&marker(self.number), "");
        assert!(!(0..20).any(|it| others.contains(&marker(it))), "user {}: {request}: {reply}", self.number);
        (status, reply)
    }

    #[track_caller]
    fn call(&self, request: &str, body: &Value) -> Value {
        let (status, reply) = self.ask(request, body);
        assert!((200..300).contains(&status), "{request}: {status} {reply}");
        reply
    }

    fn write_and_sign(&mut self) {
        let (id, marker) = (format!("{}-{}", self.number, self.signed.len()), marker(self.number));
        let opened =
            self.call("POST /v1/notes", &json!({ "patient": self.patient, "note_type": "Progress" }));
        let (open, saved) =
            (format!("/v1/notes/{}", opened["id"].as_str().unwrap()), format!("/v1/drafts/{id}"));
        let last = format!("Note {id} ends. {}", if self.ehr.is_some() { "" } else { &marker });
        let texts = [format!("Note {id}: {marker}"), format!("Note {id}: {marker} and mar"), last];
        for (revision, text) in texts.iter().enumerate() {
            self.call(&format!("POST {open}/complete"), &json!({ "before": text }));
            let edit = json!({ "patient": self.patient, "note_type": "Progress", "text": text, "revision": revision });
            assert_eq!(self.call(&format!("PUT {saved}"), &edit)["revision"], revision + 1);
            assert_eq!(self.call(&format!("GET {saved}"), &Value::Null)["text"], *text);
        }
        let earlier = self.call(&format!("POST {open}/expand"), &json!({ "template": "{lastnote}" }));
        assert!(self.ehr.is_some() || earlier.to_string().contains(&marker), "{earlier}");
        self.call(&format!("POST {saved}/sign"), &json!({ "revision": texts.len() }));
        self.ask(&format!("DELETE {open}"), &Value::Null);
        self.signed.push((id, texts[2].clone()));
    }

    /// Gives how often the author had to look into the EHR.
    fn check_notes(&self) -> usize {
        let mut looks = 0;
        for (id, text) in &self.signed {
            let copies = || self.ehr.map(|ehr| ehr.filed_texts().iter().filter(|it| *it == text).count());
            wait_until(|| {
                let note = self.caller.call(&format!("GET /v1/drafts/{id}"), &Value::Null);
                assert!(note["text"] == *text && note["signed_at"].is_string(), "{note}");
                if note["delivery"]["state"] == "refused" {
                    assert_eq!(note["delivery"]["in_doubt"], true, "{note}");
                    self.call(
                        &format!("POST /v1/drafts/{id}/deliver"),
                        &json!({ "in_chart": copies() == Some(1) }),
                    );
                    looks += 1;
                }
                note["delivery"]["state"] == "delivered"
            });
            assert_eq!(copies().unwrap_or(1), 1, "{id}");
        }
        if self.ehr.is_none() {
            let chart =
                self.call("POST /v1/patients/chart", &json!({ "patient": self.patient, "window": "all" }));
            let texts = chart["chart"]["notes"]
                .as_array()
                .unwrap()
                .iter()
                .skip(1)
                .map(|it| it["text"].as_str().unwrap());
            assert_eq!(Vec::from_iter(texts), Vec::from_iter(self.signed.iter().map(|it| &it.1)));
        }
        looks
    }
}

#[test]
#[ignore = "needs PostgreSQL and HAProxy"]
fn no_text_is_lost_doubled_or_mixed_up() {
    let cluster = Cluster::serving();
    for ehr in &cluster.ehrs {
        // So that kills fall between sending a note and hearing of it.
        ehr.set_fault(|request| {
            std::thread::sleep(Duration::from_millis(if request.creates_note() { 100 } else { 0 }));
            Fault::None
        });
    }
    let user = |number: usize| {
        let (name, ehr) = (format!("User{number}"), cluster.ehrs.get(number % 4));
        let caller = ehr.map_or_else(|| cluster.program(&name), |ehr| cluster.caller("").launch(ehr, &name));
        User {
            number,
            caller,
            ehr,
            patient: ehr.map_or(number.to_string(), |_| PATIENT.into()),
            signed: Vec::new(),
        }
    };
    let (mut users, is_over) = (Vec::from_iter((0..20).map(user)), AtomicBool::new(false));
    std::thread::scope(|scope| {
        for user in &mut users {
            scope.spawn(|| {
                while !is_over.load(Relaxed) {
                    user.write_and_sign();
                }
            });
        }
        let harming = scope.spawn(|| harm(&cluster)).join();
        is_over.store(true, Relaxed);
        harming.unwrap();
    });
    (0..3).for_each(|number| wait_until(|| cluster.is_ready(number)));
    wait_until(|| {
        (0..30).all(|_| users.iter().all(|it| it.caller.attempt("GET /v1/session", &Value::Null).0 == 200))
    });
    let looks: usize = users.iter().map(User::check_notes).sum();

    let signed = |to_ehr| {
        users.iter().filter(|it| it.ehr.is_some() == to_ehr).map(|it| it.signed.len()).sum::<usize>()
    };
    assert_eq!(cluster.ehrs.iter().map(|it| it.filed_texts().len()).sum::<usize>(), signed(true));
    assert!(users.iter().all(|it| it.signed.len() > 1));
    let (verdict, report) = (cluster.run(&["audit", "verify"]), cluster.run(&["audit", "report", "--csv"]));
    assert!(verdict.contains("intact"), "{verdict}");
    for (id, _) in users.iter().flat_map(|it| &it.signed) {
        assert!(
            report.lines().any(|it| it.contains(",sign_note,") && it.split(',').any(|cell| cell == id)),
            "{id}"
        );
    }
    assert!(!["marker", PATIENT, PASSWORD, "panic"].iter().any(|it| cluster.log().contains(it)));
    println!(
        "{} notes filed here and {} in an EHR, {looks} after their author had looked. {verdict}",
        signed(false),
        signed(true)
    );
}

/// Every other restart of PostgreSQL is a crash.
fn harm(cluster: &Cluster) {
    let pause = |milliseconds| std::thread::sleep(Duration::from_millis(fastrand::u64(..milliseconds)));
    for kill in 0..KILLS {
        let number = fastrand::usize(..3);
        let mut server = cluster.servers[number].lock().unwrap();
        assert!(server.0.try_wait().unwrap().is_none(), "{:?}", cluster.log().lines().last());
        server.0.kill().and_then(|()| server.0.wait()).unwrap();
        *server = cluster.start_server(number);
        pause(600);
        if kill % (KILLS / RESTARTS) == RESTARTS {
            cluster.without_postgres(
                if (kill / (KILLS / RESTARTS)).is_multiple_of(2) { "QUIT" } else { "INT" },
                || pause(1000),
            );
        }
    }
}
