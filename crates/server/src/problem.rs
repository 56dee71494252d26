//! Error replies. None repeats anything that the caller sent.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use notewright_store::{DraftConflict, Error};
use serde::Serialize;
use utoipa::ToSchema;

/// Why a request was refused or failed.
#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    #[serde(skip)]
    status: StatusCode,
    /// A plain sentence, free of patient data.
    error: String,
}

/// Carries a problem's sentence from its reply to the log.
#[derive(Clone)]
pub struct Refusal(pub String);

impl Problem {
    pub fn new(status: StatusCode, error: impl Into<String>) -> Self {
        Self { status, error: error.into() }
    }

    pub fn bad_request(error: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error)
    }

    pub fn not_found(error: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, error)
    }

    /// Also for a note that the caller may not see.
    pub fn no_such_note() -> Self {
        Self::not_found("There is no such note.")
    }

    pub fn busy() -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "The server is too busy. Try again in a moment.")
    }

    pub fn status(&self) -> StatusCode {
        self.status
    }

    pub fn message(&self) -> &str {
        &self.error
    }

    /// A fault of ours: the cause goes to the log and not to the caller.
    pub fn internal(error: &str, cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "{error}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

impl From<tokio::task::JoinError> for Problem {
    fn from(_: tokio::task::JoinError) -> Self {
        // The error's own text is the panic's message, which could quote a note.
        Self::internal("The server failed.", "a worker thread panicked")
    }
}

impl From<getrandom::Error> for Problem {
    fn from(cause: getrandom::Error) -> Self {
        Self::internal("The server has no source of random numbers.", cause)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Busy => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "Another program is writing to the workspace.")
            }
            Error::Disk => {
                Self::new(StatusCode::INSUFFICIENT_STORAGE, "The workspace's disk is full or failing.")
            }
            _ => Self::internal("The workspace failed.", error),
        }
    }
}

impl From<DraftConflict> for Problem {
    fn from(conflict: DraftConflict) -> Self {
        let error = match conflict {
            DraftConflict::Changed => "The draft was changed or deleted since that revision.",
            DraftConflict::Signed => "The note is signed, and cannot be changed or deleted.",
            DraftConflict::Foreign => return Self::no_such_note(),
        };
        Self::new(StatusCode::CONFLICT, error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let challenge =
            (self.status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        let is_passing =
            matches!(self.status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
        let retry = is_passing.then_some([(header::RETRY_AFTER, "1")]);
        (self.status, challenge, retry, Extension(Refusal(self.error.clone())), Json(self)).into_response()
    }
}
