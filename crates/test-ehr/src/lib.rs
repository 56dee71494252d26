//! For tests: an EHR on loopback that behaves as a vendor's documents say, refusals included. Its patient is invented.

mod fhir;
mod formats;
mod http;
mod rules;
mod smart;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::Value;

pub use http::{Answer, Request};
pub use rules::Vendor;

pub const PATIENT: &str = "telltale-1";
/// The texts of the notes that the patient has from the start, each in one of the vendor's formats.
pub const EARLIER_NOTES: [&str; 2] = ["Admitted with a cough.", "Walked in the hall."];

/// It serves until the process ends.
#[derive(Clone)]
pub struct TestEhr {
    pub base: String,
    state: Arc<Mutex<State>>,
}

pub struct State {
    pub vendor: Vendor,
    pub fhir_version: &'static str,
    /// What a launch names.
    pub encounter: Option<&'static str>,
    pub grants_writing: bool,
    /// Whether it has a route for creating notes.
    pub takes_notes: bool,
    pub token_seconds: u32,
    /// Whether a search lags behind the notes that were filed.
    pub hides_new_notes: bool,
    /// What was sent and accepted.
    pub filed: Vec<Value>,
    pub requests: Vec<Request>,
    /// Where attachments are, if not on the server itself. Such an address takes no token.
    pub attachment_origin: Option<String>,
    origin: String,
    /// The scope of each code and token that is good.
    scopes: HashMap<String, String>,
    fault: Arc<dyn Fn(&Request) -> Fault + Send + Sync>,
}

pub enum Fault {
    None,
    /// The connection breaks before the request is acted on.
    LosesRequest,
    /// It breaks afterwards.
    LosesAnswer,
    Answers(Answer),
}

impl TestEhr {
    pub fn start(vendor: Vendor) -> Self {
        let (listener, origin) = http::bind();
        let state = State {
            vendor,
            fhir_version: "4.0.1",
            encounter: Some("stay"),
            grants_writing: true,
            takes_notes: true,
            token_seconds: 3600,
            hides_new_notes: false,
            filed: Vec::new(),
            requests: Vec::new(),
            attachment_origin: None,
            origin: origin.clone(),
            scopes: HashMap::new(),
            fault: Arc::new(|_| Fault::None),
        };
        let ehr = Self { base: format!("{origin}/fhir"), state: Arc::new(Mutex::new(state)) };
        ehr.serve(listener);
        ehr
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Is asked about each request, and may take its time.
    pub fn set_fault(&self, fault: impl Fn(&Request) -> Fault + Send + Sync + 'static) {
        self.state().fault = Arc::new(fault);
    }

    /// As a hosted server that presigns them. Gives the other origin.
    pub fn move_attachments(&self) -> String {
        let (listener, origin) = http::bind();
        self.serve(listener);
        self.state().attachment_origin.insert(origin).clone()
    }

    /// Plays the browser at the authorization address. Gives the code, or else the error.
    pub fn authorize(&self, url: &url::Url) -> Result<String, String> {
        self.state().authorize(&url.query_pairs().into_owned().collect())
    }

    pub fn filed_texts(&self) -> Vec<String> {
        self.state().filed.iter().map(formats::text_of).collect()
    }

    fn serve(&self, listener: std::net::TcpListener) {
        let ehr = self.clone();
        http::serve(listener, move |request| {
            ehr.state().requests.push(request.clone());
            let fault = ehr.state().fault.clone();
            let answer = || {
                let mut state = ehr.state();
                state.smart(request).unwrap_or_else(|| state.fhir(request))
            };
            match fault(request) {
                Fault::None => Some(answer()),
                Fault::LosesRequest => None,
                Fault::LosesAnswer => Some(answer()).filter(|_| false),
                Fault::Answers(answer) => Some(answer),
            }
        });
    }
}
