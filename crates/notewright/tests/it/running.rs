//! The binary, serving a site's workspace.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::site::Site;

pub struct Running {
    pub process: Child,
    url: String,
}

impl Running {
    /// With the model in the site's folder `model`.
    pub fn start(site: &Site, options: &[&str]) -> Self {
        let mut command = site.command(env!("CARGO_BIN_EXE_notewright"));
        command.args(["serve", "--listen", "0", "--model", &site.path("model")]).args(options);
        let mut process = command
            .env("NOTEWRIGHT_TOKEN", "t")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let running = Self { process, url: line.split("/#").next().unwrap().to_owned() };
        running.call("GET", "/healthz", Value::Null);
        running
    }

    pub fn call(&self, method: &str, path: &str, body: Value) -> Value {
        let request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = request.header("Authorization", "Bearer t").body(body.to_string()).unwrap();
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        serde_json::from_str(&agent.run(request).unwrap().body_mut().read_to_string().unwrap()).unwrap()
    }

    pub fn save(&self, id: &str, text: &str) {
        self.call(
            "PUT",
            &format!("/v1/drafts/{id}"),
            json!({ "patient": "1", "note_type": "", "text": text, "revision": 0 }),
        );
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
