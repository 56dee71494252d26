//! What will work with an EHR, judged from its public metadata and SMART configuration. No token is used.

use serde_json::Value;
use strum::VariantArray;
use url::Url;

use super::config::{EhrConfig, Vendor};
use super::fhir::list;
use super::metadata::Metadata;
use super::parts::{NOTE, PARTS, resource_types};
use super::profile::Profile;
use super::{Ehr, scopes};
use crate::Error;
use crate::http::is_protected;

pub struct Readiness {
    pub launch: Findings,
    pub reading: Findings,
    pub writing: Findings,
}

#[derive(Default)]
pub struct Findings {
    /// Each stops it from working, and says what to change.
    pub faults: Vec<String>,
    pub remarks: Vec<String>,
}

impl Readiness {
    pub fn of(config: &EhrConfig) -> Result<Self, Error> {
        // Whoever checks may not have the secret, and no sign-in takes place.
        let ehr = Ehr::new(EhrConfig { client_secret_file: None, ..config.clone() }, &config.fhir_url)?;
        let (smart, metadata) = (ehr.discover::<Value>(), ehr.metadata());
        let unread = |what: &str, error: &Error| Findings {
            faults: vec![format!("Asked for {what}, the EHR {error}. Check `fhir_url`.")],
            remarks: Vec::new(),
        };
        let mut launch = match &smart {
            Ok(smart) => ehr.judge_launch(smart, config.client_secret_file.is_some()),
            Err(error) => unread("its SMART configuration", error),
        };
        let [reading, writing] = match &metadata {
            Ok(metadata) => {
                [ehr.judge_reading(metadata), ehr.judge_writing(metadata, &smart.unwrap_or_default())]
            }
            Err(error) => [(); 2].map(|()| unread("its metadata", error)),
        };
        if let Some(vendor) = metadata.ok().and_then(|it| vendor_of(&it)).filter(|it| *it != config.vendor) {
            let findings =
                if config.vendor == Vendor::Standard { &mut launch.remarks } else { &mut launch.faults };
            findings
                .insert(0, format!("The server's metadata names its vendor. Set `vendor = \"{vendor}\"`."));
        }
        Ok(Self { launch, reading, writing })
    }
}

impl Ehr {
    fn judge_launch(&self, smart: &Value, has_secret: bool) -> Findings {
        let mut found = Findings::default();
        for endpoint in ["authorization_endpoint", "token_endpoint"] {
            let url = smart[endpoint].as_str().and_then(|it| Url::parse(it).ok());
            found.require(
                url.is_some_and(|it| is_protected(&it)),
                format!("The server names no https {endpoint}."),
            );
        }
        let lacks =
            |field: &str, value: &str| smart[field].is_array() && !list(&smart[field]).any(|it| it == value);
        let (own_kind, other_kind, change) = match has_secret {
            true => ("client-confidential-symmetric", "client-public", "Remove `client_secret_file`."),
            false => ("client-public", "client-confidential-symmetric", "Set `client_secret_file`."),
        };
        let takes_client = !lacks("capabilities", own_kind) || lacks("capabilities", other_kind);
        found.require(takes_client, format!("The server does not offer {own_kind}. {change}"));
        found.require(!lacks("capabilities", "launch-ehr"), "The server does not offer launch-ehr.");
        found.require(
            !lacks("code_challenge_methods_supported", "S256"),
            "The server does not offer PKCE with S256.",
        );
        for (capability, need) in
            [("context-ehr-patient", "name the patient"), ("sso-openid-connect", "say who the user is")]
        {
            found.remark(
                lacks("capabilities", capability),
                format!("The server does not list {capability}, and a launch must {need}."),
            );
        }

        let scope = self.scope();
        for needed in ["launch", "openid"] {
            found.require(scope.split(' ').any(|it| it == needed), format!("Add {needed} to `scope`."));
        }
        let is_version_2 =
            |it: &str| scopes::parts_of(it).is_some_and(|(_, _, actions)| it.ends_with(actions));
        let has_only_version_1 =
            lacks("capabilities", "permission-v2") && !lacks("capabilities", "permission-v1");
        found.require(
            !(has_only_version_1 && scope.split(' ').any(is_version_2)),
            "The server takes only SMART 1's scopes, which end in .read and .write. Set `vendor` or `scope`.",
        );
        let offered: Vec<_> = list(&smart["scopes_supported"]).filter_map(Value::as_str).collect();
        let unlisted = scope.split(' ').filter(|wanted| scopes::parts_of(wanted).is_some());
        let unlisted: Vec<_> =
            unlisted.filter(|wanted| !offered.iter().any(|it| scopes::covers(it, wanted))).collect();
        // SMART lets the list be partial. One that goes through the resource types is not.
        let is_whole = offered.iter().filter_map(|it| scopes::parts_of(it)).any(|(_, kind, _)| kind != "*");
        found.require(
            !is_whole || unlisted.is_empty(),
            format!(
                "The server does not list the scopes {}. Set `vendor`, `without` or `scope`.",
                unlisted.join(" ")
            ),
        );
        found.remarks.push(format!("Register the app for these scopes: {scope}"));
        found
    }

    fn judge_reading(&self, metadata: &Metadata) -> Findings {
        let (mut found, scope) = (judge_version(metadata), self.scope());
        let may_read = |kind: &str| scope.split(' ').any(|it| scopes::allows(it, kind, 'r'));
        found.require(metadata.offers("Patient", "read"), "The server does not offer to read a Patient.");
        found.require(may_read("Patient"), "Add a scope that reads Patient to `scope`.");
        for kind in self.config.without.iter().flatten() {
            let is_read = resource_types().any(|it| it.eq_ignore_ascii_case(kind));
            found.remark(!is_read, format!("`without` has {kind}, which is no type that Notewright reads."));
        }
        let mut is_any_read = false;
        for (_, name, kind) in PARTS {
            let fault = match (self.profile.serves(kind), metadata.offers(kind, "search-type")) {
                (true, true) if may_read(kind) => {
                    is_any_read = true;
                    continue;
                }
                (true, true) => format!("add a scope that reads {kind} to `scope`"),
                (true, false) => {
                    format!(
                        "the server does not search {kind}. Add that to `without`, or each chart will warn"
                    )
                }
                (false, true) => format!("`without` has {kind}, although the server offers it"),
                (false, false) => format!("the server does not search {kind}"),
            };
            found.remarks.push(format!("{name} will be missing: {fault}."));
        }
        found.require(is_any_read, "No part of a chart can be read.");
        found
    }

    fn judge_writing(&self, metadata: &Metadata, smart: &Value) -> Findings {
        let mut found = judge_version(metadata);
        let may_write = self.scope().split(' ').any(|it| scopes::allows(it, NOTE, 'c'));
        found.require(may_write, format!("Add a scope that creates {NOTE} to `scope`."));
        found.require(
            metadata.offers(NOTE, "create"),
            format!(
                "The server does not offer to create a {NOTE}. No setting helps: notes must be copied into the EHR."
            ),
        );
        match (self.profile.conditional_create, metadata.creates_conditionally(NOTE)) {
            (Some(true), false) => found.remarks.push("The server lists no conditional create, so a note could be filed twice. Remove `conditional_create`.".into()),
            (None | Some(true), true) => {}
            _ => found.remarks.push("Without conditional create, the author is asked about a note whose answer was lost and that a search does not find.".into()),
        }
        let names_encounter = list(&smart["capabilities"]).any(|it| it == "context-ehr-encounter");
        found.remark(
            self.profile.needs_encounter && !names_encounter,
            "A launch may name no encounter. The clinician then chooses one.",
        );
        found.remark(
            self.note_code("").is_none(),
            "A type of note that docs/ehr.md does not list needs a code in `note_codes`, or `other_note_code`.",
        );
        found
    }
}

impl Findings {
    fn require(&mut self, holds: bool, fault: impl Into<String>) {
        self.faults.extend((!holds).then(|| fault.into()));
    }

    fn remark(&mut self, applies: bool, remark: impl Into<String>) {
        self.remarks.extend(applies.then(|| remark.into()));
    }
}

fn judge_version(Metadata(statement): &Metadata) -> Findings {
    let (mut found, version) = (Findings::default(), statement["fhirVersion"].as_str().unwrap_or("4.0"));
    found.require(
        version.starts_with("4."),
        format!("The server speaks FHIR {version}. Set `fhir_url` to its R4 address."),
    );
    found
}

fn vendor_of(Metadata(statement): &Metadata) -> Option<Vendor> {
    let names = ["/software/name", "/implementation/description", "/publisher", "/name"];
    let said = names
        .map(|path| statement.pointer(path).and_then(Value::as_str).unwrap_or_default())
        .join(" ")
        .to_lowercase();
    let is_named = |name: &String| said.split(|it: char| !it.is_alphanumeric()).any(|word| word == name);
    Vendor::VARIANTS.iter().copied().find(|&vendor| Profile::of_vendor(vendor).software.iter().any(is_named))
}
