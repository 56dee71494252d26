//! Notes on an EHR's patient, against a FHIR server of the test's own. The launch itself is tested in `web/tests`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use notewright_store::{Launch, Session, Subject, User};
use serde_json::{Value, json};

use crate::client::{Client, Reply, wait_until};
use crate::drafts::assert_no_telltale;

const PATIENT: &str = "telltale-1";

struct Launched {
    client: Client,
    ehr: Arc<Mutex<Ehr>>,
    subject: Subject,
    token: String,
}

#[derive(Default)]
struct Ehr {
    is_allergic: bool,
    /// Resource types.
    refused: Vec<&'static str>,
    notes: usize,
    readings: usize,
}

impl Ehr {
    fn answer(&mut self, target: &str) -> Option<Value> {
        let kind = target[1..].split(['/', '?']).next().filter(|kind| !self.refused.contains(kind))?;
        let allergy = json!({
            "resourceType": "AllergyIntolerance", "id": "1", "code": { "text": "Penicillin" },
            "patient": { "reference": format!("Patient/{PATIENT}") }, "recordedDate": "2020-01-02",
        });
        let note = |number: usize| {
            json!({ "resource": {
                "resourceType": "DocumentReference", "id": number.to_string(), "status": "current",
                "subject": allergy["patient"], "date": format!("{}-01-02T10:00:00Z", 1950 + number),
                "content": [{ "attachment": { "contentType": "text/plain", "data": "V2VsbC4=" } }],
            } })
        };
        self.readings += usize::from(kind == "Patient");
        Some(match kind {
            "Patient" => json!({ "resourceType": "Patient", "id": PATIENT }),
            "AllergyIntolerance" if self.is_allergic => {
                json!({ "resourceType": "Bundle", "entry": [{ "resource": allergy }] })
            }
            "DocumentReference" => {
                json!({ "resourceType": "Bundle", "entry": Vec::from_iter((0..self.notes).map(note)) })
            }
            _ => json!({ "resourceType": "Bundle" }),
        })
    }
}

impl Launched {
    fn start(ehr: Ehr) -> Self {
        let (listener, ehr) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(ehr)));
        let (address, served) = (format!("http://{}", listener.local_addr().unwrap()), ehr.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let answer = served.lock().unwrap().answer(head[0].split(' ').nth(1).unwrap());
                let (status, body) = answer.map_or((403, String::new()), |it| (200, it.to_string()));
                let head =
                    format!("HTTP/1.1 {status} \r\nConnection: close\r\nContent-Length: {}", body.len());
                write!(stream, "{head}\r\n\r\n{body}").unwrap();
            }
        });
        let client = Client::configured(&format!("ehr = [{{ fhir_url = '{address}', client_id = 'a' }}]"));
        let subject = Subject { patient: PATIENT.into(), ehr: Some(address) };
        let mut launched = Self { client, ehr, subject, token: String::new() };
        launched.launch();
        launched
    }

    fn launch(&mut self) {
        let launch = Some(Launch { subject: self.subject.clone(), context: "{}".into() });
        let session = Session { user: User { id: "ann".into(), name: "Ann".into() }, launch };
        let mut access = self.client.workspace().access().unwrap();
        self.token =
            access.start_session(&session, Some(r#"{"access_token": "a"}"#), Timestamp::now()).unwrap();
    }

    /// With every field that any route needs.
    fn call(&self, request: &str, is_fresh: bool) -> Reply {
        let body = json!({
            "patient": PATIENT, "note_type": "Progress", "text": "Start Penicillin", "before": "a",
            "template": "{name}", "revision": 0, "fresh": is_fresh,
        });
        self.client.call_as(&self.token, request, body)
    }

    fn open(&self) -> String {
        format!("/v1/notes/{}", self.call("POST /v1/notes", false).ok()["id"].as_str().unwrap())
    }

    fn version(&self, route: &str) -> Value {
        self.call(&format!("POST /v1/patients/{route}"), false).ok()["version"].clone()
    }
}

#[test]
fn only_a_fresh_check_asks_the_ehr_again_and_the_version_follows_it() {
    let launched = Launched::start(Ehr::default());
    let check = format!("POST {}/check", launched.open());
    let findings = |is_fresh| launched.call(&check, is_fresh).ok()["findings"].as_array().unwrap().len();
    let first = launched.version("version");
    launched.ehr.lock().unwrap().is_allergic = true;
    assert_eq!((findings(false), launched.version("version")), (0, first.clone()));
    assert_eq!(launched.ehr.lock().unwrap().readings, 1);
    assert_eq!(findings(true), 1);
    let second = launched.version("version");
    assert_eq!(launched.ehr.lock().unwrap().readings, 2);
    assert!(second != first && second == launched.version("chart"));
}

#[test]
fn a_fresh_check_fails_if_the_ehr_withholds_what_it_gave_before() {
    let launched = Launched::start(Ehr { is_allergic: true, refused: vec!["Procedure"], ..Ehr::default() });
    let check = format!("POST {}/check", launched.open());
    launched.call(&check, true).ok();
    launched.ehr.lock().unwrap().refused.push("AllergyIntolerance");
    assert!(launched.call(&check, true).error(502).ends_with("Missing: Allergies."));
    launched.ehr.lock().unwrap().refused.push("Patient");
    assert!(launched.call(&check, true).error(502).contains("403"));
    assert_eq!(launched.call(&check, false).ok()["findings"][0]["start"], 6);
}

#[test]
fn notes_past_those_that_are_read_are_not_left_out_in_silence() {
    let Launched { client, token, .. } = Launched::start(Ehr { notes: 63, ..Ehr::default() });
    let read = |window| {
        let body = json!({ "patient": PATIENT, "window": window, "overview": true });
        client.call_as(&token, "POST /v1/patients/chart", body).ok()
    };
    assert_eq!(
        read("recent")["overview"]["cuts"][0],
        json!({ "section": "notes", "shown": 20, "total": null })
    );
    assert_eq!(read("all")["warnings"], json!(["Older notes that only the EHR shows: 3."]));
}

#[test]
fn forgetting_an_ehrs_patient_ends_the_launch_and_a_new_one_starts_clean() {
    let mut launched = Launched::start(Ehr::default());
    let note = launched.open();
    launched.call("PUT /v1/drafts/a", false).ok();
    let workspace = launched.client.workspace();
    let (subject, operator) = (&launched.subject, User { id: "root".into(), name: String::new() });
    assert_eq!(workspace.notebook().unwrap().forget(std::slice::from_ref(subject)).unwrap(), 1);
    let event = notewright_store::Event::new(&operator, notewright_store::Action::Forget, Some(subject), "");
    workspace.audit_log().unwrap().record(event).unwrap();

    let of_note = ["complete", "check", "draft", "expand"].map(|action| format!("POST {note}/{action}"));
    let others = ["PUT /v1/drafts/a", "GET /v1/drafts/a", "POST /v1/notes", "POST /v1/patients/version"];
    for request in of_note.iter().map(String::as_str).chain(others) {
        launched.call(request, false).error(404);
    }
    wait_until(|| launched.client.model.live_states() == 0);
    assert_no_telltale(&launched.client);

    launched.launch();
    launched.call(&of_note[0], false).error(404);
    assert_eq!(launched.call("POST /v1/drafts/search", false).ok(), json!({ "drafts": [] }));
    launched.call("PUT /v1/drafts/b", false).ok();
}
