//! A real server on a free loopback port, with an assistant that reports what it was given.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use notewright_assist::{
    ChartRow, Checked, Extent, Finding, FindingKind, KeepGoing, Omission, Origin, Piece, Revision, Section,
    Stop, WordSurprise,
};
use notewright_chart::Chart;
use notewright_engine::{Assistant, AssistantError, OpenNote, Reviewer};
use notewright_server::{Config, Server, Token};
use notewright_store::{Workspace, testing};
use serde_json::{Value, json};
use tokio::sync::Notify;

pub const AUTHORIZATION: &str = "Authorization: Bearer secret";
const STATE_BYTES: usize = 1 << 20;
const MOMENT: Duration = Duration::from_millis(1);

pub struct Client {
    pub address: SocketAddr,
    pub folder: tempfile::TempDir,
    pub model: Arc<Model>,
    pub stop: Arc<Notify>,
    pub running: JoinHandle<()>,
    _stopping: Stopping,
}

/// Frees a server's connections when its test ends.
struct Stopping(Arc<Notify>);

impl Drop for Stopping {
    fn drop(&mut self) {
        self.0.notify_waiters();
    }
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

/// What the test can see of the assistant.
pub struct Model {
    /// Each chart that was read.
    pub charts: Mutex<Vec<Chart>>,
    /// Completing "wait" meets the test here twice: on starting, and to be released.
    pub pause: Barrier,
    /// Makes the next `refresh` report a change.
    pub has_learned: AtomicBool,
    /// Every model state holds a clone.
    states: Arc<()>,
}

impl Client {
    pub fn start() -> Self {
        Self::configured("")
    }

    /// `config` is a configuration file's text.
    pub fn configured(config: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut workspace = Workspace::open(testing::location(&folder)).unwrap();
        crate::ward::fill(&mut workspace).unwrap();
        let server = Server::bind(on_free_port(config), Token::chosen("secret").unwrap()).unwrap();
        let model = Arc::new(Model {
            charts: Mutex::default(),
            pause: Barrier::new(2),
            has_learned: AtomicBool::new(false),
            states: Arc::default(),
        });
        let (address, assistant, stop) = (server.address(), Echo(model.clone()), Arc::new(Notify::new()));
        let stopped = stop.clone().notified_owned();
        let running = std::thread::spawn(move || server.run(workspace, assistant, stopped).unwrap());
        Self { address, folder, model, _stopping: Stopping(stop.clone()), stop, running }
    }

    pub fn workspace(&self) -> Workspace {
        Workspace::open(testing::location(&self.folder)).unwrap()
    }

    pub fn call(&self, request: &str, body: Value) -> Reply {
        self.call_as("secret", request, body)
    }

    pub fn call_as(&self, token: &str, request: &str, body: Value) -> Reply {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.send(request, &["Host: localhost", &format!("Authorization: Bearer {token}")], &body)
    }

    pub fn send(&self, request: &str, headers: &[&str], body: &str) -> Reply {
        let length = format!("Content-Length: {}", body.len());
        self.exchange(request, &[headers, &[&length]].concat(), body)
    }

    pub fn exchange(&self, request: &str, headers: &[&str], body: &str) -> Reply {
        let mut text = String::new();
        self.connect(request, headers, body).read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    /// Sends a request, and leaves its reply unread.
    pub fn begin(&self, request: &str, body: Value) -> TcpStream {
        let length = format!("Content-Length: {}", body.to_string().len());
        self.connect(request, &["Host: localhost", AUTHORIZATION, &length], &body.to_string())
    }

    fn connect(&self, request: &str, headers: &[&str], body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let head = format!("{request} HTTP/1.1\r\nConnection: close\r\n{}\r\n\r\n", headers.join("\r\n"));
        stream.write_all([&head, body].concat().as_bytes()).unwrap();
        stream
    }

    /// Opens a note and returns its path.
    pub fn open(&self, body: Value) -> String {
        format!("/v1/notes/{}", self.call("POST /v1/notes", body).ok()["id"].as_str().unwrap())
    }

    pub fn complete(&self, note: &str, before: &str) -> Reply {
        self.call(&format!("POST {note}/complete"), json!({ "before": before }))
    }
}

#[track_caller]
pub fn wait_until(holds: impl Fn() -> bool) {
    assert!((0..6000).any(|_| holds() || (std::thread::sleep(10 * MOMENT), false).1));
}

pub fn on_free_port(config: &str) -> Config {
    let config: Config = toml::from_str(config).unwrap();
    Config { listen: config.listen.or("127.0.0.1:0".parse().ok()), drain_seconds: Some(0), ..config }
}

impl Reply {
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn error(&self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", self.body);
        serde_json::from_str::<Value>(&self.body).unwrap()["error"].as_str().unwrap().to_owned()
    }
}

impl Model {
    pub fn live_states(&self) -> usize {
        Arc::strong_count(&self.states) - 1
    }
}

struct Echo(Arc<Model>);

struct EchoNote {
    label: String,
    model: Arc<Model>,
    _state: Arc<()>,
}

impl Assistant for Echo {
    fn refresh(&self) -> Result<bool, AssistantError> {
        Ok(self.0.has_learned.swap(false, Ordering::SeqCst))
    }

    fn open(&self, note_type: &str, chart: &Chart) -> Result<Box<dyn OpenNote>, AssistantError> {
        self.0.charts.lock().unwrap().push(chart.clone());
        let label = format!("{note_type}:{}", chart.age.unwrap_or(0));
        Ok(Box::new(EchoNote { label, model: self.0.clone(), _state: self.0.states.clone() }))
    }

    fn reviewer(&self, _: &str, chart: &Chart) -> Result<Box<dyn Reviewer>, AssistantError> {
        Ok(Box::new(EchoReviewer {
            model: self.0.clone(),
            allergies: chart.allergies.clone(),
            author: String::new(),
            has_drafted: false,
            _state: self.0.states.clone(),
        }))
    }
}

impl OpenNote for EchoNote {
    fn bytes(&self) -> usize {
        STATE_BYTES
    }

    fn complete(
        &mut self,
        before: &str,
        after: &str,
        keep_going: KeepGoing,
    ) -> Result<String, AssistantError> {
        match before {
            "endless" => {
                self.model.pause.wait();
                while keep_going() {
                    std::thread::sleep(MOMENT);
                }
                return Ok(String::new());
            }
            "fail" => return Err("scripted failure".into()),
            "panic" => panic!("scripted panic"),
            "wait" => {
                self.model.pause.wait();
                self.model.pause.wait();
            }
            _ => {}
        }
        Ok(format!("{} {before}|{after}", self.label))
    }
}

/// Work on "endless" goes on until it is told to stop; a check of it first meets the test at `pause`.
/// A check finds the chart's allergies in the text. If there are none and it ends "slowly", it pauses as "wait" does.
struct EchoReviewer {
    model: Arc<Model>,
    allergies: Vec<String>,
    author: String,
    has_drafted: bool,
    _state: Arc<()>,
}

impl Reviewer for EchoReviewer {
    fn set_author(&mut self, name: &str) {
        self.author = name.into();
    }

    /// Strikes it all, in the author's name.
    fn bring_up_to_date(&mut self, text: &str) -> Vec<Piece> {
        let revision = Revision { was: text.into(), reason: self.author.clone(), row: Some(row()) };
        vec![Piece { text: String::new(), origin: Origin::Revised(revision) }]
    }

    fn bytes(&self) -> usize {
        STATE_BYTES
    }

    fn check(&mut self, text: &str, keep_going: KeepGoing) -> Result<Option<Checked>, AssistantError> {
        if text == "fail" {
            return Err("scripted failure".into());
        }
        if text.ends_with("slowly") && !self.allergies.iter().any(|allergy| text.contains(allergy)) {
            self.model.pause.wait();
            self.model.pause.wait();
        }
        if text.starts_with("endless") && !self.has_drafted {
            self.model.pause.wait();
            while keep_going() {
                std::thread::sleep(MOMENT);
            }
            return Ok(None);
        }
        Ok(Some(self.check_by_rules(text)))
    }

    fn check_by_rules(&mut self, text: &str) -> Checked {
        let finding = |start| Finding {
            bytes: start..text.len(),
            claim: text.ceil_char_boundary(1)..text.len(),
            needs_choice: true,
            kind: FindingKind::Lab,
            message: "Differs.".into(),
            evidence: vec![row()],
            suggestions: vec!["right".into()],
            margin: None,
        };
        let allergy = self.allergies.iter().find_map(|allergy| text.find(allergy));
        let omission = |_| Omission {
            kind: "culture",
            message: "Grew.".into(),
            text: "It grew.".into(),
            evidence: vec![ChartRow { section: Section::Microbiology, ..row() }],
        };
        Checked {
            findings: text.find("wrong").or(allergy).map(finding).into_iter().collect(),
            omissions: text.find("silent").map(omission).into_iter().collect(),
        }
    }

    fn surprise(&mut self, text: &str, _: KeepGoing) -> Result<Option<Vec<WordSurprise>>, AssistantError> {
        Ok(Some(vec![WordSurprise {
            bytes: 0..text.len(),
            nats: 2.0,
            predictions: vec![(" a".into(), 0.5)],
        }]))
    }

    fn draft(
        &mut self,
        before: &str,
        extent: Extent,
        emit: &mut dyn FnMut(Piece) -> bool,
    ) -> Result<Stop, AssistantError> {
        if before == "fail" {
            return Err("scripted failure".into());
        }
        self.has_drafted = true;
        while emit(Piece { text: format!("<{before}>"), origin: Origin::Chart(row()) }) && before == "endless"
        {
            std::thread::sleep(MOMENT);
        }
        emit(Piece { text: "***".into(), origin: Origin::Blank });
        Ok(if extent == Extent::Note { Stop::EndOfNote } else { Stop::EndOfSection })
    }
}

fn row() -> ChartRow {
    ChartRow { section: Section::Labs, index: 2, text: "row".into() }
}
