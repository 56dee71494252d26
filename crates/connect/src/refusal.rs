//! Why someone was turned away. The reasons reach the log, so they hold only fixed words and configured names.

use crate::Error;

const NEEDS_PERSON: &str = "it needed to ask the user something, and could not";
const REGISTRATION: &str = "an administrator should compare the client's registration with the configuration";
const LATER: &str = "try again later";

/// The codes of RFC 6749 4.1.2.1, OpenID Connect Core 3.1.2.6 and Entra ID, each with what it means here.
const CODES: [(&str, &str); 15] = [
    ("access_denied", "the user cancelled, or is not assigned to this application"),
    ("invalid_scope", "an administrator must allow this client the scopes that it asks for, or set `scope`"),
    ("invalid_request", REGISTRATION),
    ("invalid_client", REGISTRATION),
    ("invalid_resource", REGISTRATION),
    ("unauthorized_client", REGISTRATION),
    ("unsupported_response_type", REGISTRATION),
    ("request_not_supported", REGISTRATION),
    ("server_error", LATER),
    ("temporarily_unavailable", LATER),
    ("interaction_required", NEEDS_PERSON),
    ("login_required", NEEDS_PERSON),
    ("account_selection_required", NEEDS_PERSON),
    ("consent_required", "the user or an administrator must consent to this application"),
    ("unmet_authentication_requirements", "the user did not sign in in the way that it requires"),
];

/// Each continues a sentence that starts with the other system's name.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "sent no claim {claims} for this user, in the ID token or from userinfo. Either the user has no group or \
         role, or an administrator must have the claim sent, or name it in `groups_claim`"
    )]
    NoGroupsClaim { claims: String },
    #[error(
        "sent only a pointer in place of the claim `{claim}`, as Entra ID does for a user in more than 200 groups. \
         An administrator can use app roles, or send only the groups that are assigned to the application"
    )]
    Overage { claim: String },
    #[error("does not list this user in any group that may sign in, under {claims}")]
    NotInGroup { claims: String },
    #[error("sent the claim `{claim}` as neither a name nor a list of names; check `groups_claim`")]
    NotNames { claim: String },
    #[error("left this user's groups out of the ID token, and its userinfo endpoint {0}")]
    NoUserinfo(Box<Error>),
    #[error("described another user at its userinfo endpoint than in the ID token")]
    OtherSubject,
    #[error("let an earlier sign-in stand, and the user must have signed in just now. Sign in again")]
    Stale,
    #[error(
        "does not show that the user signed in just now: the ID token has no `auth_time`. Sign in again, and if \
         this stays, an administrator must have that claim sent"
    )]
    NoAuthTime,
    #[error("refused the sign-in with `{code}`: {meaning}")]
    Declined { code: &'static str, meaning: &'static str },
    #[error("refused the sign-in without a standard error code; its own log should say why")]
    Unexplained,
}

impl Refusal {
    /// From the `error` of a callback that has no code. Anyone can write that address, so only known codes are
    /// repeated, and never the description, which may name the user.
    pub fn at_callback(error: Option<&str>) -> Self {
        let known = CODES.into_iter().find(|(code, _)| Some(*code) == error);
        known.map_or(Self::Unexplained, |(code, meaning)| Self::Declined { code, meaning })
    }
}
