//! The authorization code flow with PKCE, which OpenID Connect and SMART share.

use std::path::Path;

use oauth2::basic::{
    BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse, BasicTokenType,
};
use oauth2::{
    AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointNotSet, EndpointSet,
    ExtraTokenFields, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RefreshToken, RequestTokenError,
    StandardRevocableToken, StandardTokenResponse, TokenUrl,
};
use openidconnect::core::{
    CoreGenderClaim, CoreIdTokenVerifier, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm,
};
use openidconnect::{AdditionalClaims, ClaimsVerificationError, IdToken, IdTokenClaims, NonceVerifier};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::Error;
use crate::http::{Http, is_protected};
use crate::membership::ClaimSet;

/// Where to send the browser, and what it must bring back.
pub struct Redirect {
    pub url: Url,
    pub state: String,
    /// Only the browser that began may hold it.
    pub verifier: String,
}

pub struct Callback {
    pub code: String,
    pub verifier: String,
}

pub struct Identity {
    /// The issuer and its own id for the person, which together are unique.
    pub id: String,
    pub name: String,
}

/// What one authorization server knows this program as.
pub(crate) struct Registration {
    pub http: Http,
    pub client_id: ClientId,
    secret: Option<ClientSecret>,
    callback: RedirectUrl,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Extras {
    pub id_token: Option<String>,
    pub patient: Option<String>,
    pub encounter: Option<String>,
    /// Some EHRs give it here and not in the ID token.
    #[serde(rename = "fhirUser")]
    pub fhir_user: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OtherClaims {
    #[serde(rename = "fhirUser")]
    pub fhir_user: Option<String>,
    #[serde(flatten)]
    pub rest: ClaimSet,
}

pub(crate) type Tokens = StandardTokenResponse<Extras, BasicTokenType>;
pub(crate) type Claims = IdTokenClaims<OtherClaims, CoreGenderClaim>;
type Client<HasAuthUrl = EndpointNotSet, HasTokenUrl = EndpointNotSet> = oauth2::Client<
    BasicErrorResponse,
    Tokens,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    HasAuthUrl,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    HasTokenUrl,
>;

impl ExtraTokenFields for Extras {}
impl AdditionalClaims for OtherClaims {}

impl Registration {
    pub fn new(
        http: Http,
        client_id: &str,
        secret_file: Option<&Path>,
        callback: &Url,
    ) -> Result<Self, Error> {
        let read = |path: &Path| {
            std::fs::read_to_string(path).map_err(|cause| Error::Secret { path: path.into(), cause })
        };
        let secret = secret_file.map(read).transpose()?.map(|text| ClientSecret::new(text.trim().to_owned()));
        let callback = RedirectUrl::from_url(callback.clone());
        Ok(Self { http, client_id: ClientId::new(client_id.to_owned()), secret, callback })
    }

    pub fn begin(&self, endpoint: &Url, parameters: &[(&str, &str)]) -> Result<Redirect, Error> {
        if !is_protected(endpoint) {
            return Err(Error::Unprotected);
        }
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let client = self.client().set_auth_uri(AuthUrl::from_url(endpoint.clone()));
        let request = client.authorize_url(CsrfToken::new_random).set_pkce_challenge(challenge);
        let (url, state) =
            parameters.iter().fold(request, |it, &(name, value)| it.add_extra_param(name, value)).url();
        Ok(Redirect { url, state: state.into_secret(), verifier: verifier.into_secret() })
    }

    pub fn finish(&self, endpoint: &Url, callback: Callback) -> Result<Tokens, Error> {
        let client = self.token_client(endpoint);
        let request = client.exchange_code(AuthorizationCode::new(callback.code));
        let request = request.set_pkce_verifier(PkceCodeVerifier::new(callback.verifier));
        request.request(&|request| self.http.exchange_unless_busy(request)).map_err(of_token_error)
    }

    pub fn refresh(&self, endpoint: &Url, refresh_token: &str) -> Result<Tokens, Error> {
        let (client, token) = (self.token_client(endpoint), RefreshToken::new(refresh_token.to_owned()));
        client
            .exchange_refresh_token(&token)
            .request(&|request| self.http.exchange_unless_busy(request))
            .map_err(of_token_error)
    }

    fn token_client(&self, endpoint: &Url) -> Client<EndpointNotSet, EndpointSet> {
        self.client().set_token_uri(TokenUrl::from_url(endpoint.clone()))
    }

    fn client(&self) -> Client {
        let client = Client::new(self.client_id.clone()).set_redirect_uri(self.callback.clone());
        self.secret.iter().cloned().fold(client, Client::set_client_secret)
    }
}

/// The ID token's claims, if `verifier` accepts it under an algorithm with a public key.
pub(crate) fn verify(
    extras: &Extras,
    verifier: CoreIdTokenVerifier,
    nonce: impl NonceVerifier,
) -> Result<Claims, Error> {
    use CoreJwsSigningAlgorithm::*;
    let text = extras
        .id_token
        .as_deref()
        .ok_or(Error::Answer("does not say who the user is; it needs the scope openid"))?;
    let token: IdToken<
        OtherClaims,
        CoreGenderClaim,
        CoreJweContentEncryptionAlgorithm,
        CoreJwsSigningAlgorithm,
    > = text.parse().map_err(|_| Error::IdToken("cannot be read"))?;
    let algorithms = [
        RsaSsaPkcs1V15Sha256,
        RsaSsaPkcs1V15Sha384,
        RsaSsaPkcs1V15Sha512,
        RsaSsaPssSha256,
        EcdsaP256Sha256,
        EcdsaP384Sha384,
        EdDsa,
    ];
    token.into_claims(&verifier.set_allowed_algs(algorithms), nonce).map_err(|error| {
        Error::IdToken(match error {
            ClaimsVerificationError::Expired(_) => "has expired; check this computer's clock",
            ClaimsVerificationError::InvalidAudience(_) => "is meant for another client",
            ClaimsVerificationError::InvalidIssuer(_) => "names another issuer",
            ClaimsVerificationError::InvalidNonce(_) => "belongs to another sign-in",
            _ => "is not signed with its keys",
        })
    })
}

impl Identity {
    pub(crate) fn of(claims: &Claims) -> Self {
        let name = (claims.name().and_then(|name| name.get(None)).map(|it| it.as_str()))
            .or(claims.preferred_username().map(|it| it.as_str()))
            .or(claims.email().map(|it| it.as_str()))
            .unwrap_or(claims.subject());
        Self {
            id: format!("{}#{}", claims.issuer().as_str(), claims.subject().as_str()),
            name: name.to_owned(),
        }
    }
}

fn of_token_error(error: RequestTokenError<Error, BasicErrorResponse>) -> Error {
    match error {
        RequestTokenError::Request(error) => error,
        RequestTokenError::ServerResponse(_) => Error::NoToken,
        _ => Error::Answer("holds no token"),
    }
}
