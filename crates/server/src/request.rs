//! Reading a request without ever quoting it back.

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use crate::limits::{REQUEST_BYTES, SENDING_TIME};
use crate::problem::Problem;

/// A JSON body. An empty one has no fields.
pub struct Body<T>(pub T);

/// The `{id}` of a path: up to 64 letters, digits and hyphens.
pub struct Id(pub String);

/// Refuses a field whose parts hold more than `limit` code points together.
pub fn check_length(field: &str, parts: &[&str], limit: usize) -> Result<(), Problem> {
    if parts.iter().map(|part| part.chars().count()).sum::<usize>() > limit {
        let error = format!("The {field} is longer than the limit of {limit} characters.");
        return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, error));
    }
    Ok(())
}

pub fn header_text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let too_slow =
            |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "The request's body took too long to arrive.");
        let bytes =
            timeout(SENDING_TIME, read_within_limit(request.into_body())).await.map_err(too_slow)??;
        let mut json = serde_json::Deserializer::from_slice(if bytes.is_empty() { b"{}" } else { &bytes });
        let value = serde_path_to_error::deserialize(&mut json)
            .map_err(|error| describe(&error.path().to_string(), error.inner()))?;
        json.end().map_err(|error| describe(".", &error))?;
        Ok(Self(value))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let is_id =
            |id: &str| id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        match Path::<String>::from_request_parts(parts, state).await {
            Ok(Path(id)) if is_id(&id) => Ok(Self(id)),
            _ => Err(Problem::bad_request("An id is up to 64 letters, digits and hyphens.")),
        }
    }
}

async fn read_within_limit(mut body: axum::body::Body) -> Result<Bytes, Problem> {
    if body.size_hint().lower() <= REQUEST_BYTES as u64 {
        match Limited::new(&mut body, REQUEST_BYTES).collect().await {
            Ok(whole) => return Ok(whole.to_bytes()),
            Err(cause) if cause.is::<LengthLimitError>() => {}
            Err(_) => return Err(Problem::bad_request("The request's body could not be read.")),
        }
    }
    // Many clients read the reply only after sending everything. Hanging up would hide it from them.
    let mut rest = Limited::new(body, 16 * REQUEST_BYTES);
    tokio::spawn(timeout(SENDING_TIME, async move { while let Some(Ok(_)) = rest.frame().await {} }));
    let error = format!("The request is larger than the limit of {} MiB.", REQUEST_BYTES >> 20);
    Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, error))
}

/// Serde quotes the offending value, so only the parts of its message that come from our types are kept.
fn describe(path: &str, error: &serde_json::Error) -> Problem {
    if !error.is_data() {
        let (line, column) = (error.line(), error.column());
        return Problem::bad_request(format!(
            "The body is not valid JSON: see line {line}, column {column}."
        ));
    }
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
    let cause = if message.starts_with("missing field") || message.starts_with("expected ") {
        message
    } else if message.starts_with("invalid ") {
        message.rfind("expected ").map_or("the value cannot be read", |start| &message[start..])
    } else if matches!(path.rsplit('.').next(), Some("time" | "at" | "admitted" | "start" | "end")) {
        "expected a time such as 2031-03-04T06:10"
    } else {
        "the value cannot be read"
    };
    let place = if path == "." { "the body" } else { path };
    Problem::bad_request(format!("In {place}: {cause}."))
}
