//! Whether a user's claims name a group or role that may enter.

use serde_json::{Map, Value};

use crate::Refusal;

pub(crate) type ClaimSet = Map<String, Value>;

const USUAL_CLAIMS: [&str; 2] = ["groups", "roles"];

pub(crate) struct Membership {
    claims: Vec<String>,
    allowed: Vec<String>,
}

impl Membership {
    pub fn new(claim: Option<String>, allowed: Vec<String>) -> Self {
        Self { claims: claim.map_or_else(|| USUAL_CLAIMS.map(String::from).into(), |it| vec![it]), allowed }
    }

    pub fn lacks_a_claim(&self, source: &ClaimSet) -> bool {
        self.claims.iter().any(|claim| find(source, claim).is_none())
    }

    /// Each claim is taken from the first source that has it.
    pub fn admit(&self, sources: &[&ClaimSet]) -> Result<(), Refusal> {
        let value_of = |claim: &str| sources.iter().find_map(|source| find(source, claim));
        let found: Vec<_> = self.claims.iter().filter_map(|claim| Some((claim, value_of(claim)?))).collect();
        let is_allowed = |name: &Value| self.allowed.iter().any(|group| name == group);
        if found.iter().any(|(_, value)| items(value).iter().any(is_allowed)) {
            return Ok(());
        }
        let is_withheld =
            |claim: &&String| value_of(claim).is_none() && sources.iter().any(|it| points_to(it, claim));
        Err(if let Some(claim) = self.claims.iter().find(is_withheld) {
            Refusal::Overage { claim: claim.clone() }
        } else if let Some((claim, _)) = found.iter().find(|(_, it)| !items(it).iter().all(Value::is_string))
        {
            Refusal::NotNames { claim: (*claim).clone() }
        } else if found.is_empty() {
            Refusal::NoGroupsClaim { claims: listed(self.claims.iter()) }
        } else {
            Refusal::NotInGroup { claims: listed(found.iter().map(|(claim, _)| *claim)) }
        })
    }
}

/// A dot leads into an object, unless it is part of a name, as in a URL or a Keycloak client's id.
fn find<'a>(claims: &'a ClaimSet, path: &str) -> Option<&'a Value> {
    claims.get(path).filter(|it| !it.is_null()).or_else(|| {
        path.match_indices('.')
            .find_map(|(at, _)| find(claims.get(&path[..at])?.as_object()?, &path[at + 1..]))
    })
}

/// Some providers send a list of one as its item.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A distributed claim (OpenID Connect Core 5.6.2), or Entra ID's shorter sign of one. It is never followed.
fn points_to(claims: &ClaimSet, claim: &str) -> bool {
    claims.get("_claim_names").is_some_and(|names| names.get(claim).is_some())
        || claim == "groups" && claims.contains_key("hasgroups")
}

fn listed<'a>(claims: impl Iterator<Item = &'a String>) -> String {
    claims.map(|claim| format!("`{claim}`")).collect::<Vec<_>>().join(" or ")
}
