//! Error replies. None repeats anything that the caller sent.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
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

    /// A fault of ours: the cause goes to the operator's terminal and not to the caller.
    pub fn internal(error: &str, cause: impl std::fmt::Display) -> Self {
        eprintln!("error: {error} Cause: {cause}");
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

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let challenge =
            (self.status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.status, challenge, Json(self)).into_response()
    }
}
