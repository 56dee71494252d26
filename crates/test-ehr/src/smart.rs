//! The SMART launch. Its `launch` is the user's name.

use std::collections::HashMap;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use crate::{Answer, PATIENT, Request, State};

impl State {
    /// None if the request is not for it.
    pub(crate) fn smart(&mut self, request: &Request) -> Option<Answer> {
        Some(match request.path.as_str() {
            "/fhir/.well-known/smart-configuration" => Answer::ok(json!({
                "authorization_endpoint": format!("{}/authorize", self.origin),
                "token_endpoint": format!("{}/token", self.origin),
                "capabilities": ["launch-ehr", "client-public", "context-ehr-patient", "sso-openid-connect"],
                "code_challenge_methods_supported": ["S256"],
                "scopes_supported": self.vendor.scopes().unwrap_or(vec!["launch".into(), "openid".into()]),
            })),
            "/authorize" => {
                let query: HashMap<_, _> = request.query.iter().cloned().collect();
                let result = self.authorize(&query).map_or_else(|it| ("error", it), |it| ("code", it));
                let back = url::Url::parse_with_params(
                    &query["redirect_uri"],
                    [result, ("state", query["state"].clone())],
                );
                Answer { status: 302, header: Some(("Location", back.unwrap().into())), body: Value::Null }
            }
            "/token" => {
                let form: HashMap<_, _> = url::form_urlencoded::parse(&request.body).into_owned().collect();
                let refusal = Answer { status: 400, header: None, body: json!({ "error": "invalid_grant" }) };
                self.redeem(form.get("code").or(form.get("refresh_token"))?).map_or(refusal, Answer::ok)
            }
            _ => return None,
        })
    }

    pub(crate) fn authorize(&mut self, query: &HashMap<String, String>) -> Result<String, String> {
        let mut asked = query["scope"].split(' ');
        if self
            .vendor
            .scopes()
            .is_some_and(|known| !asked.clone().all(|it| known.iter().any(|known| known == it)))
        {
            return Err("invalid_scope".to_owned());
        } else if query["aud"] != format!("{}/fhir", self.origin) || !asked.any(|it| it == "launch") {
            return Err("invalid_request".to_owned());
        }
        let granted: Vec<_> =
            query["scope"].split(' ').filter(|it| self.grants_writing || !writes(it)).collect();
        Ok(self.issue(&query["launch"], "code", &granted.join(" ")))
    }

    pub(crate) fn allows(&self, request: &Request, kind: &str) -> Result<(), Answer> {
        let token = request.headers.get("authorization").and_then(|it| it.strip_prefix("Bearer "));
        let scope = token.and_then(|it| self.scopes.get(it)).ok_or(Answer::refusal(401, "unknown token"))?;
        let is_enough =
            |it: &str| it.contains(&format!("/{kind}.")) && writes(it) == (request.method == "POST");
        scope.split(' ').any(is_enough).then_some(()).ok_or(Answer::refusal(403, "insufficient scope"))
    }

    /// A code or a refresh token is good once.
    fn redeem(&mut self, secret: &str) -> Option<Value> {
        let (scope, user) = (self.scopes.remove(secret)?, secret.split('.').next()?);
        let now = jiff::Timestamp::now().as_second();
        let claims = json!({
            "iss": self.origin, "aud": "notes", "sub": user, "name": format!("Dr {user}"), "iat": now, "exp": now + 600,
            "fhirUser": format!("{}/fhir/Practitioner/{user}", self.origin),
        });
        let [head, claims] =
            [json!({ "alg": "RS256" }), claims].map(|it| BASE64_URL_SAFE_NO_PAD.encode(it.to_string()));
        Some(json!({
            "access_token": self.issue(user, "access", &scope), "refresh_token": self.issue(user, "refresh", &scope),
            "token_type": "Bearer", "expires_in": self.token_seconds, "scope": scope,
            "patient": PATIENT, "encounter": self.encounter, "id_token": format!("{head}.{claims}.AAAA"),
        }))
    }

    fn issue(&mut self, user: &str, kind: &str, scope: &str) -> String {
        let secret = format!("{user}.{kind}.{}", jiff::Timestamp::now().as_nanosecond());
        self.scopes.insert(secret.clone(), scope.to_owned());
        secret
    }
}

fn writes(scope: &str) -> bool {
    [".c", ".cud", ".write"].iter().any(|end| scope.ends_with(end))
}
