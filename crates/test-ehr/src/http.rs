//! Just enough HTTP. A library's server could not hang up on purpose.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: Vec<(String, String)>,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

pub struct Answer {
    pub status: u16,
    pub header: Option<(&'static str, String)>,
    pub body: Value,
}

impl Request {
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn creates_note(&self) -> bool {
        self.method == "POST" && self.path.ends_with("/DocumentReference")
    }
}

impl Answer {
    pub fn ok(body: Value) -> Self {
        Self { status: 200, header: None, body }
    }

    pub fn refusal(status: u16, reason: &str) -> Self {
        let issue = json!({ "severity": "error", "code": "invalid", "details": { "text": reason } });
        Self { status, header: None, body: json!({ "resourceType": "OperationOutcome", "issue": [issue] }) }
    }
}

/// With its origin.
pub fn bind() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    (listener, origin)
}

pub fn serve(listener: TcpListener, answer: impl Fn(&Request) -> Option<Answer> + Clone + Send + 'static) {
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let answer = answer.clone();
            std::thread::spawn(move || {
                let Some(Answer { status, header, body }) = answer(&read(&mut stream)?) else {
                    return Ok(());
                };
                let header = header.map(|(name, value)| format!("{name}: {value}\r\n")).unwrap_or_default();
                let body = if body.is_null() { String::new() } else { body.to_string() };
                let head = format!(
                    "HTTP/1.1 {status} \r\nConnection: close\r\nContent-Type: application/json\r\n{header}"
                );
                stream.write_all(format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            });
        }
    });
}

fn read(stream: &mut TcpStream) -> io::Result<Request> {
    let (mut bytes, mut buffer) = (Vec::new(), [0; 4096]);
    loop {
        match stream.read(&mut buffer)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => bytes.extend(&buffer[..count]),
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut head = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(length) = head.parse(&bytes).map_err(io::Error::other)? else {
            continue;
        };
        let text =
            |it: &httparse::Header| (it.name.to_lowercase(), String::from_utf8_lossy(it.value).into_owned());
        let headers: HashMap<_, _> = head.headers.iter().map(text).collect();
        if bytes.len() >= length + headers.get("content-length").map_or(0, |it| it.parse().unwrap()) {
            let target = head.path.unwrap();
            let (path, query) = target.split_once('?').unwrap_or((target, ""));
            let query = url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
            let (method, body) = (head.method.unwrap().to_owned(), bytes[length..].to_vec());
            return Ok(Request { method, path: path.to_owned(), query, headers, body });
        }
    }
}
