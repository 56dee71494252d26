//! What each vendor refuses. docs/ehr.md names the sources.

use serde_json::Value;

use crate::Request;

pub const TYPES: &str = "AllergyIntolerance Binary Condition DiagnosticReport DocumentReference Encounter Medication \
    MedicationAdministration MedicationRequest MedicationStatement Observation Patient Practitioner Procedure";
const EPIC_CODES: [&str; 7] = ["11506-3", "11488-4", "18842-5", "34117-2", "28570-0", "34111-5", "34746-8"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vendor {
    Standard,
    Epic,
    Oracle,
    OpenEmr,
}

impl Vendor {
    pub const ALL: [Self; 4] = [Self::Standard, Self::Epic, Self::Oracle, Self::OpenEmr];

    /// As in the configuration.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(crate) fn types(self) -> impl Iterator<Item = &'static str> {
        let lacking: &[_] = match self {
            Self::Oracle => &["Medication", "MedicationStatement"],
            Self::OpenEmr => &["MedicationAdministration", "MedicationStatement"],
            _ => &[],
        };
        TYPES.split(' ').filter(|kind| !lacking.contains(kind))
    }

    /// None where the vendor takes any.
    pub(crate) fn scopes(self) -> Option<Vec<String>> {
        let mut scopes = Vec::from(["launch", "openid", "fhirUser", "online_access"].map(String::from));
        for (level, kind) in self.types().flat_map(|kind| [("patient", kind), ("user", kind)]) {
            let actions: &[_] = match (self, level, kind) {
                (Self::Oracle, "patient", "Practitioner") => &[],
                (Self::Oracle, _, "DocumentReference") => &["read", "write"],
                (Self::Oracle, ..) | (Self::OpenEmr, _, "Binary" | "Medication") => &["read"],
                (Self::OpenEmr, "user", "DocumentReference") => &["read", "rs", "cud"],
                (Self::OpenEmr, ..) => &["read", "rs"],
                _ => return None,
            };
            scopes.extend(actions.iter().map(|action| format!("{level}/{kind}.{action}")));
        }
        scopes.extend((self == Self::OpenEmr).then(|| "api:fhir".to_owned()));
        Some(scopes)
    }

    pub(crate) fn objection_to_search(self, kind: &str, request: &Request) -> Option<&'static str> {
        let has = |name| request.parameter(name).is_some();
        let count = request.parameter("_count").map_or(0, |it| it.parse().unwrap());
        match (self, kind) {
            _ if !has("patient") => Some("patient is required"),
            (Self::Epic, "DocumentReference") if !has("category") && !has("type") => {
                Some("category or type is required")
            }
            (Self::Oracle, "DocumentReference") if has("identifier") || has("date") => {
                Some("unsupported parameter")
            }
            (Self::Oracle, "DocumentReference") if count > 100 => Some("_count is at most 100"),
            (Self::Oracle, _) if request.parameter("effective-time").is_some_and(|it| !it.contains('T')) => {
                Some("effective-time needs a time of day")
            }
            _ => None,
        }
    }

    pub(crate) fn objection_to_note(self, note: &Value) -> Option<&'static str> {
        let text = |path: &str| note.pointer(path).and_then(Value::as_str).unwrap_or_default();
        match self {
            _ if !text("/author/0/reference").starts_with("Practitioner/") => {
                Some("author must be a relative reference")
            }
            Self::Oracle if !text("/context/period/end").contains('T') => {
                Some("context.period.end is required")
            }
            Self::Epic if text("/context/encounter/0/reference").is_empty() => {
                Some("A valid encounter is required")
            }
            Self::Epic if !EPIC_CODES.contains(&text("/type/coding/0/code")) => {
                Some("The note type is not supported for Ines Varga")
            }
            _ => None,
        }
    }
}
