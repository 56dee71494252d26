//! Signing in through the hospital's OpenID Connect provider.

use std::path::PathBuf;
use std::time::Duration;

use oauth2::{PkceCodeChallenge, PkceCodeVerifier, TokenResponse};
use openidconnect::core::{
    CoreAuthDisplay, CoreClaimName, CoreClaimType, CoreClientAuthMethod, CoreGrantType, CoreIdTokenVerifier,
    CoreJsonWebKey, CoreJweContentEncryptionAlgorithm, CoreJweKeyManagementAlgorithm, CoreResponseMode,
    CoreResponseType, CoreSubjectIdentifierType,
};
use openidconnect::{AdditionalProviderMetadata, DiscoveryError, IssuerUrl, Nonce, ProviderMetadata};
use serde::{Deserialize, Serialize};
use ureq::http::{Request, header};
use url::Url;

use crate::freshness::Freshness;
use crate::http::{Http, json_of};
use crate::membership::{ClaimSet, Membership};
use crate::oauth::{Claims, Registration, Tokens, verify};
use crate::{Callback, Error, Identity, Redirect, Refusal};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OidcConfig {
    pub issuer: IssuerUrl,
    pub client_id: String,
    pub client_secret_file: Option<PathBuf>,
    /// The default is `openid profile`, with `groups` if they are needed and the provider lists that scope.
    pub scope: Option<String>,
    /// The user must have one of these groups or roles.
    #[serde(default)]
    pub groups: Vec<String>,
    /// A claim's name or dotted path. The default is `groups`, and then `roles`.
    pub groups_claim: Option<String>,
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

#[derive(Clone, Debug, Serialize, Deserialize)]
struct VendorMetadata {
    /// Entra ID's mark, in each of Microsoft's clouds.
    cloud_instance_name: Option<String>,
}

impl AdditionalProviderMetadata for VendorMetadata {}

type Metadata = ProviderMetadata<
    VendorMetadata,
    CoreAuthDisplay,
    CoreClientAuthMethod,
    CoreClaimName,
    CoreClaimType,
    CoreGrantType,
    CoreJweContentEncryptionAlgorithm,
    CoreJweKeyManagementAlgorithm,
    CoreJsonWebKey,
    CoreResponseMode,
    CoreResponseType,
    CoreSubjectIdentifierType,
>;

pub struct IdentityProvider {
    config: OidcConfig,
    registration: Registration,
    /// None, if everyone may enter.
    membership: Option<Membership>,
    freshness: Freshness,
}

impl IdentityProvider {
    pub fn new(config: OidcConfig, callback: &Url) -> Result<Self, Error> {
        match (config.groups.is_empty(), config.allow) {
            (true, None) => return Err(Error::NobodyNamed),
            (false, Some(Allow::Everyone)) => return Err(Error::GroupsAndEveryone),
            _ => {}
        }
        let (http, secret) = (Http::new(Duration::from_secs(15)), config.client_secret_file.as_deref());
        let registration = Registration::new(http, &config.client_id, secret, callback)?;
        let membership = config
            .allow
            .is_none()
            .then(|| Membership::new(config.groups_claim.clone(), config.groups.clone()));
        Ok(Self { config, registration, membership, freshness: Freshness::default() })
    }

    pub fn begin(&self) -> Result<Redirect, Error> {
        let provider = self.discover()?;
        let mut parameters = vec![("scope", self.scope(&provider))];
        if !self.config.single_sign_on {
            parameters.extend(Freshness::parameters(is_entra(&provider)));
        }
        let mut redirect = self.registration.begin(provider.authorization_endpoint().url(), &parameters)?;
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
        if !self.config.single_sign_on {
            self.freshness.check(&claims, is_entra(&provider))?;
        }
        self.admit(&claims, || self.userinfo(&provider, &tokens))
    }

    fn scope(&self, provider: &Metadata) -> &str {
        let is_listed = provider.scopes_supported().into_iter().flatten().any(|it| it.as_str() == "groups");
        let usual =
            if is_listed && self.membership.is_some() { "openid profile groups" } else { "openid profile" };
        self.config.scope.as_deref().unwrap_or(usual)
    }

    /// Userinfo is asked only for what the ID token lacks, and is needed only if that token admits nobody.
    fn admit(
        &self,
        claims: &Claims,
        userinfo: impl FnOnce() -> Result<Option<ClaimSet>, Error>,
    ) -> Result<Identity, Error> {
        let token = &claims.additional_claims().rest;
        let judge = |sources: &[&ClaimSet]| self.membership.as_ref().map_or(Ok(()), |it| it.admit(sources));
        let (mut verdict, mut identity) = (judge(&[token]), Identity::of(claims));
        let lacks_groups = verdict.is_err() && self.membership.iter().any(|it| it.lacks_a_claim(token));
        let lacks_name = verdict.is_ok() && claims.name().is_none();
        match if lacks_groups || lacks_name { userinfo() } else { Ok(None) } {
            Ok(Some(more)) => {
                let text = |claim: &str| more.get(claim)?.as_str().filter(|it| !it.is_empty());
                if text("sub") != Some(claims.subject().as_str()) {
                    return Err(Refusal::OtherSubject.into());
                }
                verdict = judge(&[token, &more]);
                let name = ["name", "preferred_username", "email"].into_iter().find_map(text);
                if let Some(name) = name.filter(|_| claims.name().is_none()) {
                    name.clone_into(&mut identity.name);
                }
            }
            Err(cause) if matches!(verdict, Err(Refusal::NoGroupsClaim { .. })) => {
                verdict = Err(Refusal::NoUserinfo(Box::new(cause)));
            }
            Err(cause) => tracing::warn!("The identity provider's userinfo endpoint {cause}."),
            Ok(None) => {}
        }
        verdict?;
        Ok(identity)
    }

    fn userinfo(&self, provider: &Metadata, tokens: &Tokens) -> Result<Option<ClaimSet>, Error> {
        let Some(endpoint) = provider.userinfo_endpoint() else { return Ok(None) };
        let request = Request::get(endpoint.url().as_str())
            .header(header::ACCEPT, "application/json")
            .header(header::AUTHORIZATION, format!("Bearer {}", tokens.access_token().secret()));
        json_of(&self.registration.http.send(request, Vec::new())?).map(Some)
    }

    /// Asked each time, so that new keys and addresses need no restart.
    fn discover(&self) -> Result<Metadata, Error> {
        let http = |request| self.registration.http.exchange(request);
        Metadata::discover(&self.config.issuer, &http).map_err(|error| match error {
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

fn is_entra(provider: &Metadata) -> bool {
    provider.additional_metadata().cloud_instance_name.is_some()
}
