use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use ureq::Timeout;

/// All but the last three, which are about the configuration, continue a sentence that starts with the other system's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Nothing was sent.
    #[error("could not be reached")]
    NotConnected,
    #[error("broke off the connection")]
    BrokenOff,
    #[error("has a certificate that this computer does not trust")]
    Untrusted,
    #[error("did not answer in time")]
    TimedOut,
    #[error("answered with status {status}")]
    Status { status: u16, retry_after: Option<Duration>, reason: Reason },
    #[error("gave an answer that {0}")]
    Answer(&'static str),
    #[error("named an address that is neither https nor loopback")]
    Unprotected,
    #[error("pointed to another server, which may not have the token")]
    OtherOrigin,
    #[error("refused to issue a token")]
    NoToken,
    #[error("gave an ID token that {0}")]
    IdToken(&'static str),
    #[error(transparent)]
    TurnedAway(#[from] crate::Refusal),
    #[error(
        "[oidc] does not say who may enter, and whoever does can read every chart; add `groups = [\"clinicians\"]` \
         with the groups that may, or `allow = \"everyone\"` for all whom the provider signs in"
    )]
    NobodyNamed,
    #[error("[oidc] has both `groups` and `allow = \"everyone\"`; remove one")]
    GroupsAndEveryone,
    #[error("cannot read the client secret in {}: {cause}", path.display())]
    Secret { path: PathBuf, cause: std::io::Error },
}

/// The other system's own words for a refusal. They may name a patient, so they are neither displayed nor debugged.
#[derive(Default)]
pub struct Reason(pub(crate) String);

impl Error {
    pub fn has_status(&self, wanted: u16) -> bool {
        matches!(self, Self::Status { status, .. } if *status == wanted)
    }

    /// Whether the same request may well succeed later.
    pub fn is_passing(&self) -> bool {
        matches!(
            self,
            Self::NotConnected
                | Self::BrokenOff
                | Self::TimedOut
                | Self::Status { status: 408 | 429 | 500 | 502.., .. }
        )
    }

    /// Whether the request is known to have had no effect.
    pub fn is_definite(&self) -> bool {
        match self {
            Self::Status { status, .. } => (400..500).contains(status) || *status == 501,
            Self::BrokenOff | Self::TimedOut | Self::Answer(_) => false,
            _ => true,
        }
    }

    /// For the user who made the request, and never for a log.
    pub fn reason(&self) -> &str {
        if let Self::Status { reason, .. } = self { &reason.0 } else { "" }
    }

    /// Whether only a new launch can help.
    pub fn needs_launch(&self) -> bool {
        self.has_status(401) || matches!(self, Self::NoToken)
    }

    pub fn retry_after(&self) -> Option<Duration> {
        if let Self::Status { retry_after, .. } = self { *retry_after } else { None }
    }
}

impl std::fmt::Debug for Reason {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("..")
    }
}

impl From<ureq::Error> for Error {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(Timeout::Resolve | Timeout::Connect)
            | ureq::Error::HostNotFound
            | ureq::Error::ConnectionFailed
            | ureq::Error::ConnectProxyFailed(_) => Self::NotConnected,
            ureq::Error::Io(cause) if cause.kind() == ErrorKind::ConnectionRefused => Self::NotConnected,
            ureq::Error::Timeout(_) => Self::TimedOut,
            ureq::Error::BodyExceedsLimit(_) => Self::Answer("is too large"),
            ureq::Error::Rustls(_) => Self::Untrusted,
            ureq::Error::Io(cause) if cause.get_ref().is_some_and(|it| it.is::<rustls::Error>()) => {
                Self::Untrusted
            }
            _ => Self::BrokenOff,
        }
    }
}
