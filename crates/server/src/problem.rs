//! Error replies. None repeats anything that the caller sent.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use notewright_engine::serving::Error;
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

/// The one place where the engine's errors get their status, and advice that is particular to HTTP.
impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let with_advice = |status, advice| Self::new(status, format!("{error} {advice}"));
        let status = match &error {
            Error::UnknownToken => {
                return with_advice(StatusCode::UNAUTHORIZED, "Send it as `Authorization: Bearer TOKEN`.");
            }
            Error::NotOpen => {
                return with_advice(StatusCode::NOT_FOUND, "Open it again with POST /v1/notes.");
            }
            Error::BlanksLeft => {
                return with_advice(StatusCode::UNPROCESSABLE_ENTITY, "Fill them in, or set `allow_blanks`.");
            }
            Error::NothingToAmend => {
                return Self::bad_request("In amends: expected the id of a signed note on the same patient.");
            }
            Error::BadPhrase(_) | Error::NoSuchEncounter => StatusCode::BAD_REQUEST,
            Error::UnknownEhr
            | Error::StrangeSignIn
            | Error::SignInDenied { .. }
            | Error::OnlyLaunched
            | Error::EhrRemoved
            | Error::NotTheAuthor => StatusCode::FORBIDDEN,
            Error::NoIdentityProvider | Error::NoSuchPatient | Error::Forgotten | Error::NoSuchNote => {
                StatusCode::NOT_FOUND
            }
            Error::Overtaken | Error::Outdated | Error::Changed | Error::Signed => StatusCode::CONFLICT,
            Error::ExpansionTooLong => StatusCode::PAYLOAD_TOO_LARGE,
            Error::EmptyNote => StatusCode::UNPROCESSABLE_ENTITY,
            Error::TooManyOpenNotes(_) => StatusCode::TOO_MANY_REQUESTS,
            Error::SignInFailed { .. } | Error::Ehr(_) | Error::PartsUnread(_) => StatusCode::BAD_GATEWAY,
            Error::Busy => StatusCode::SERVICE_UNAVAILABLE,
            Error::Store(notewright_store::Error::Busy) => {
                return Self::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "Another program is writing to the workspace.",
                );
            }
            Error::Store(notewright_store::Error::Away(_)) => {
                return Self::new(StatusCode::SERVICE_UNAVAILABLE, "The database is not answering.");
            }
            Error::Store(notewright_store::Error::Disk) => {
                return Self::new(
                    StatusCode::INSUFFICIENT_STORAGE,
                    "The workspace's disk is full or failing.",
                );
            }
            Error::Store(cause) => return Self::internal("The workspace failed.", cause),
            Error::Assistant(cause) => return Self::internal("The assistant failed.", cause),
            Error::NoRandomness(_) | Error::Panicked => return Self::internal("The server failed.", error),
        };
        Self::new(status, error.to_string())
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
