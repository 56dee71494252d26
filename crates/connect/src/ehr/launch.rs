//! The SMART EHR launch, and the tokens that it yields.

use jiff::Timestamp;
use oauth2::TokenResponse;
use openidconnect::core::{CoreIdTokenVerifier, CoreJsonWebKeySet};
use openidconnect::{IssuerUrl, Nonce};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ureq::http::{Request, header};
use url::Url;

use super::parts::{NOTE, resource_types};
use super::scopes::allows;
use super::{Ehr, is_id};
use crate::http::json_of;
use crate::oauth::{Claims, Extras, Tokens, verify};
use crate::{Callback, Error, Identity, Redirect};

pub struct Launched {
    pub user: Identity,
    pub patient: String,
    pub context: NoteContext,
    pub grant: Grant,
}

/// What a note of this launch is filed under. It is stored with the note.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NoteContext {
    /// A reference to the user's own resource.
    pub author: Option<String>,
    pub encounter: Option<String>,
    /// The EHR listed the scopes that it granted, and none lets notes be written.
    pub is_read_only: bool,
    /// When the note was last sent.
    pub sent: Option<Timestamp>,
}

/// It has no `Debug`, to keep it out of logs.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub(super) access_token: String,
    refresh_token: Option<String>,
    /// In seconds since 1970.
    expires: Option<i64>,
}

#[derive(Deserialize)]
struct SmartConfiguration {
    authorization_endpoint: Url,
    token_endpoint: Url,
    issuer: Option<IssuerUrl>,
    jwks_uri: Option<Url>,
}

impl Ehr {
    /// `issuer` is the launch's own spelling of this EHR's address.
    pub fn begin(&self, issuer: &str, launch: &str) -> Result<Redirect, Error> {
        let scope = self.scope();
        let parameters = [("scope", scope.as_str()), ("launch", launch), ("aud", issuer)];
        self.registration.begin(&self.discover::<SmartConfiguration>()?.authorization_endpoint, &parameters)
    }

    pub fn finish(&self, callback: Callback) -> Result<Launched, Error> {
        let smart: SmartConfiguration = self.discover()?;
        let tokens = self.registration.finish(&smart.token_endpoint, callback)?;
        let extras = tokens.extra_fields();
        let patient =
            extras.patient.clone().filter(|id| is_id(id)).ok_or(Error::Answer("names no patient"))?;
        let claims = self.claims(extras, smart)?;
        let author = claims.additional_claims().fhir_user.clone().or(extras.fhir_user.clone());
        let asked = self.scope();
        let granted: Vec<_> = tokens
            .scopes()
            .map_or(asked.split(' ').collect(), |all| all.iter().map(|it| it.as_str()).collect());
        let context = NoteContext {
            author,
            encounter: extras.encounter.clone().filter(|id| is_id(id)),
            is_read_only: !granted.iter().any(|scope| allows(scope, NOTE, 'c')),
            sent: None,
        };
        let mut user = Identity::of(&claims);
        // Whatever issuer it names, an EHR speaks only for its own users.
        user.id = format!("{}#{}", self.base(), claims.subject().as_str());
        Ok(Launched { user, patient, context, grant: Grant::of(&tokens, None) })
    }

    pub fn renew(&self, grant: &Grant) -> Result<Grant, Error> {
        let token = grant.refresh_token.as_ref().ok_or(Error::NoToken)?;
        let tokens =
            self.registration.refresh(&self.discover::<SmartConfiguration>()?.token_endpoint, token)?;
        Ok(Grant::of(&tokens, Some(token)))
    }

    pub(super) fn scope(&self) -> String {
        self.config.scope.clone().unwrap_or_else(|| self.profile.scope(resource_types()))
    }

    fn claims(&self, extras: &Extras, smart: SmartConfiguration) -> Result<Claims, Error> {
        let client_id = self.registration.client_id.clone();
        let issuer = smart.issuer.clone().unwrap_or(IssuerUrl::from_url(self.config.fhir_url.clone()));
        let verifier = match &smart.jwks_uri {
            Some(url) => {
                CoreIdTokenVerifier::new_public_client(client_id, issuer, self.get_json(url.as_str())?)
            }
            // SMART 1 names no keys. The token came straight from the endpoint, whose TLS may then stand in
            // for the signature (OpenID Connect Core 3.1.3.7).
            None => CoreIdTokenVerifier::new_public_client(client_id, issuer, CoreJsonWebKeySet::default())
                .insecure_disable_signature_check(),
        };
        verify(extras, verifier.require_issuer_match(smart.issuer.is_some()), |_: Option<&Nonce>| Ok(()))
    }

    pub(super) fn discover<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.get_json(&format!("{}/.well-known/smart-configuration", self.base()))
    }

    fn get_json<T: DeserializeOwned>(&self, url: &str) -> Result<T, Error> {
        json_of(
            &self
                .registration
                .http
                .send(Request::get(url).header(header::ACCEPT, "application/json"), Vec::new())?,
        )
    }
}

impl Grant {
    /// Whether it is about to expire, and can be renewed.
    pub fn is_due(&self) -> bool {
        self.refresh_token.is_some() && self.expires.is_some_and(|it| it < Timestamp::now().as_second() + 60)
    }

    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|it| it <= Timestamp::now().as_second())
    }

    fn of(tokens: &Tokens, old_refresh_token: Option<&String>) -> Self {
        let now = Timestamp::now().as_second();
        Self {
            access_token: tokens.access_token().secret().clone(),
            refresh_token: tokens.refresh_token().map(|it| it.secret()).or(old_refresh_token).cloned(),
            expires: tokens.expires_in().map(|length| now.saturating_add_unsigned(length.as_secs())),
        }
    }
}
