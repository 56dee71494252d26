//! The SMART EHR launch, and the tokens that it yields.

use jiff::Timestamp;
use oauth2::TokenResponse;
use openidconnect::core::{CoreIdTokenVerifier, CoreJsonWebKeySet};
use openidconnect::{IssuerUrl, Nonce};
use serde::{Deserialize, Serialize};
use ureq::http::{Request, header};
use url::Url;

use super::chart::resource_types;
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
#[derive(Default, Serialize, Deserialize)]
pub struct NoteContext {
    /// A reference to the user's own resource.
    pub author: Option<String>,
    pub encounter: Option<String>,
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
        let scope = self.config.scope.clone().unwrap_or_else(|| {
            let reads = resource_types().filter(|it| self.serves(it)).map(|it| format!(" patient/{it}.rs"));
            format!(
                "launch openid fhirUser online_access patient/DocumentReference.c{}",
                reads.collect::<String>()
            )
        });
        let parameters = [("scope", scope.as_str()), ("launch", launch), ("aud", issuer)];
        self.registration.begin(&self.discover()?.authorization_endpoint, &parameters)
    }

    pub fn finish(&self, callback: Callback) -> Result<Launched, Error> {
        let smart = self.discover()?;
        let tokens = self.registration.finish(&smart.token_endpoint, callback)?;
        let extras = tokens.extra_fields();
        let patient =
            extras.patient.clone().filter(|id| is_id(id)).ok_or(Error::Answer("names no patient"))?;
        let claims = self.claims(extras, smart)?;
        let author = claims.additional_claims().fhir_user.clone().or(extras.fhir_user.clone());
        let context = NoteContext { author, encounter: extras.encounter.clone().filter(|id| is_id(id)) };
        let mut user = Identity::of(&claims);
        // Whatever issuer it names, an EHR speaks only for its own users.
        user.id = format!("{}#{}", self.base(), claims.subject().as_str());
        Ok(Launched { user, patient, context, grant: Grant::of(&tokens, None) })
    }

    pub fn renew(&self, grant: &Grant) -> Result<Grant, Error> {
        let token = grant.refresh_token.as_ref().ok_or(Error::NoToken)?;
        let tokens = self.registration.refresh(&self.discover()?.token_endpoint, token)?;
        Ok(Grant::of(&tokens, Some(token)))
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

    fn discover(&self) -> Result<SmartConfiguration, Error> {
        self.get_json(&format!("{}/.well-known/smart-configuration", self.base()))
    }

    fn get_json<T: serde::de::DeserializeOwned>(&self, url: &str) -> Result<T, Error> {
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

    fn of(tokens: &Tokens, old_refresh_token: Option<&String>) -> Self {
        let now = Timestamp::now().as_second();
        Self {
            access_token: tokens.access_token().secret().clone(),
            refresh_token: tokens.refresh_token().map(|it| it.secret()).or(old_refresh_token).cloned(),
            expires: tokens.expires_in().map(|length| now.saturating_add_unsigned(length.as_secs())),
        }
    }
}
