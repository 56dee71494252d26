//! Signing in through the hospital's OpenID Connect provider.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use oauth2::{PkceCodeChallenge, PkceCodeVerifier};
use openidconnect::core::{CoreIdTokenVerifier, CoreProviderMetadata};
use openidconnect::{DiscoveryError, IssuerUrl, Nonce};
use serde::Deserialize;
use url::Url;

use crate::http::Http;
use crate::oauth::{Registration, verify};
use crate::{Callback, Error, Identity, Redirect};

/// How long ago the user may have proved who they are, with room for clocks that differ.
const FRESH_SECONDS: i64 = 300;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OidcConfig {
    pub issuer: IssuerUrl,
    pub client_id: String,
    pub client_secret_file: Option<PathBuf>,
    #[serde(default = "usual_scope")]
    pub scope: String,
    /// The ID token's `groups` must name one of them.
    #[serde(default)]
    pub groups: Vec<String>,
    /// In place of `groups`.
    pub allow: Option<Allow>,
    /// Whether the provider's own session is enough. On a shared computer that would undo signing out.
    #[serde(default)]
    pub single_sign_on: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Allow {
    /// Whomever the provider signs in.
    Everyone,
}

pub struct IdentityProvider {
    config: OidcConfig,
    registration: Registration,
}

impl IdentityProvider {
    pub fn new(config: OidcConfig, callback: &Url) -> Result<Self, Error> {
        match (config.groups.is_empty(), config.allow) {
            (true, None) => return Err(Error::NobodyNamed),
            (false, Some(Allow::Everyone)) => return Err(Error::GroupsAndEveryone),
            _ => {}
        }
        let (http, secret) = (Http::new(Duration::from_secs(15)), config.client_secret_file.as_deref());
        Ok(Self { registration: Registration::new(http, &config.client_id, secret, callback)?, config })
    }

    pub fn begin(&self) -> Result<Redirect, Error> {
        let mut parameters = vec![("scope", self.config.scope.as_str())];
        if !self.config.single_sign_on {
            parameters.extend([("prompt", "login"), ("max_age", "60")]);
        }
        let mut redirect =
            self.registration.begin(self.discover()?.authorization_endpoint().url(), &parameters)?;
        redirect.url.query_pairs_mut().append_pair("nonce", nonce_of(&redirect.verifier)?.secret());
        Ok(redirect)
    }

    pub fn finish(&self, callback: Callback) -> Result<Identity, Error> {
        let (provider, nonce) = (self.discover()?, nonce_of(&callback.verifier)?);
        let endpoint = provider.token_endpoint().ok_or(Error::Answer("names no token endpoint"))?;
        let tokens = self.registration.finish(endpoint.url(), callback)?;
        let client_id = self.registration.client_id.clone();
        let verifier = CoreIdTokenVerifier::new_public_client(
            client_id,
            provider.issuer().clone(),
            provider.jwks().clone(),
        );
        let claims = verify(tokens.extra_fields(), verifier, &nonce)?;
        // The browser could have taken `prompt` out of the address.
        let is_fresh = claims
            .auth_time()
            .is_some_and(|it| it.timestamp() > Timestamp::now().as_second() - FRESH_SECONDS);
        if !is_fresh && !self.config.single_sign_on {
            return Err(Error::IdToken("does not show that the user signed in just now"));
        }
        let groups = &claims.additional_claims().groups;
        let is_in = |group: &String| {
            groups == group || groups.as_array().is_some_and(|all| all.iter().any(|it| it == group))
        };
        if self.config.allow != Some(Allow::Everyone) && !self.config.groups.iter().any(is_in) {
            return Err(Error::NotInGroup);
        }
        Ok(Identity::of(&claims))
    }

    /// Asked each time, so that new keys and addresses need no restart.
    fn discover(&self) -> Result<CoreProviderMetadata, Error> {
        let http = |request| self.registration.http.exchange(request);
        CoreProviderMetadata::discover(&self.config.issuer, &http).map_err(|error| match error {
            DiscoveryError::Request(error) => error,
            DiscoveryError::Response(status, ..) => {
                Error::Status { status: status.as_u16(), retry_after: None, reason: Default::default() }
            }
            DiscoveryError::Validation(_) => Error::Answer("names another issuer than the configured one"),
            _ => Error::Answer("is not an OpenID configuration"),
        })
    }
}

/// A hash of the browser's secret, as OpenID Connect Core 15.5.2 suggests.
fn nonce_of(verifier: &str) -> Result<Nonce, Error> {
    // The hashing panics on other lengths.
    if !(43..=128).contains(&verifier.len()) {
        return Err(Error::IdToken("belongs to another sign-in"));
    }
    let hash = PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(verifier.to_owned()));
    Ok(Nonce::new(hash.as_str().to_owned()))
}

fn usual_scope() -> String {
    "openid profile".to_owned()
}
