//! Whether the user proved just now who they are, so that the next person at a computer is not let in as the last.
//!
//! `prompt=login` asks for that, but the browser could take it out of the address. Only `auth_time` shows it.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::Refusal;
use crate::oauth::Claims;

/// How long before the token was issued. Both times are the provider's, so clocks that differ do not matter.
const FRESH_SECONDS: i64 = 300;

#[derive(Default)]
pub(crate) struct Freshness {
    has_seen_auth_time: AtomicBool,
}

impl Freshness {
    pub fn parameters(is_entra: bool) -> Vec<(&'static str, &'static str)> {
        let claims = is_entra.then_some(("claims", r#"{"id_token":{"auth_time":{"essential":true}}}"#));
        [("prompt", "login"), ("max_age", "60")].into_iter().chain(claims).collect()
    }

    /// The standard answers `max_age` with `auth_time`, so a token without it means an altered request. Entra ID
    /// calls the claim optional, and is excused until it has once sent it.
    pub fn check(&self, claims: &Claims, is_entra: bool) -> Result<(), Refusal> {
        match claims.auth_time() {
            Some(time) => {
                self.has_seen_auth_time.store(true, Ordering::Relaxed);
                let age = claims.issue_time().timestamp() - time.timestamp();
                if age < FRESH_SECONDS { Ok(()) } else { Err(Refusal::Stale) }
            }
            None if is_entra && !self.has_seen_auth_time.load(Ordering::Relaxed) => {
                tracing::warn!(
                    "Entra ID sent no auth_time, so nothing shows that the user signed in anew. \
                     Add that optional claim to the application's ID token."
                );
                Ok(())
            }
            None => Err(Refusal::NoAuthTime),
        }
    }
}
