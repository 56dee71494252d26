//! Talks to the hospital's identity provider and its EHR. Knows nothing of storage or of serving.
//!
//! Every call blocks. No error displays an address or an answer, since either may name a patient.

mod ehr;
mod error;
mod freshness;
mod http;
mod membership;
mod oauth;
mod oidc;
mod refusal;

pub use ehr::{
    Amended, Document, Ehr, EhrConfig, Encounter, Gap, Grant, Launched, LiveChart, NoteContext, Obstacle,
    Sighting, readiness,
};
pub use error::Error;
pub use http::{cryptography, is_loopback, is_protected, tls_config};
pub use oauth::{Callback, Identity, Redirect};
pub use oidc::{Allow, IdentityProvider, OidcConfig};
pub use refusal::Refusal;
