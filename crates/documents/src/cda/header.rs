//! What a CDA document says of itself. Times are in ISO 8601, as exact as the document gives them.

use std::sync::LazyLock;

use regex::Regex;
use roxmltree::Node;

use super::{at, children, words};
use crate::Unreadable;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    pub id: Option<Identifier>,
    pub patient: Subject,
    /// The name of its code. Its title is free text, which may name the patient.
    pub note_type: Option<String>,
    pub time: Option<String>,
    /// When each author wrote it, and when it was signed.
    pub written: Vec<String>,
    pub author: Option<String>,
    pub replaces: Vec<Identifier>,
    pub is_addendum: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subject {
    pub ids: Vec<Identifier>,
    pub name: Option<String>,
    /// HL7's code, such as "F".
    pub sex: Option<String>,
    pub birth: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identifier {
    /// Who gave the id out.
    pub root: String,
    /// Empty if the root is itself the id.
    pub extension: String,
}

impl Header {
    pub(super) fn read(document: Node) -> Result<Header, Unreadable> {
        if children(document, "recordTarget").count() > 1 {
            return Err(Unreadable::SeveralPatients);
        }
        let related = |kind| {
            children(document, "relatedDocument").filter(move |it| it.attribute("typeCode") == Some(kind))
        };
        let signers = children(document, "author").chain(children(document, "legalAuthenticator"));
        let mut authors =
            children(document, "author").filter_map(|it| at(it, "assignedAuthor/assignedPerson"));
        Ok(Header {
            id: at(document, "id").and_then(identifier),
            patient: at(document, "recordTarget/patientRole").map(subject).unwrap_or_default(),
            note_type: attribute(document, "code", "displayName"),
            time: time(document, "effectiveTime"),
            written: signers.filter_map(|signer| time(signer, "time")).collect(),
            author: authors.find_map(name),
            replaces: related("RPLC").filter_map(|it| identifier(at(it, "parentDocument/id")?)).collect(),
            is_addendum: related("APND").next().is_some(),
        })
    }
}

fn subject(role: Node) -> Subject {
    let birth = time(role, "patient/birthTime");
    Subject {
        ids: children(role, "id").filter_map(identifier).collect(),
        name: at(role, "patient").and_then(name),
        sex: attribute(role, "patient/administrativeGenderCode", "code"),
        birth: birth.and_then(|birth| birth.split('T').next().map(str::to_owned)),
    }
}

fn identifier(id: Node) -> Option<Identifier> {
    let [root, extension] =
        ["root", "extension"].map(|it| id.attribute(it).unwrap_or_default().trim().to_owned());
    let is_known = !id.has_attribute("nullFlavor") && root.len() + extension.len() > 0;
    is_known.then_some(Identifier { root, extension })
}

/// The legal name, without titles and nicknames.
fn name(person: Node) -> Option<String> {
    let names = || children(person, "name");
    let name = names().find(|name| name.attribute("use") == Some("L")).or(names().next())?;
    let parts = children(name, "given").chain(children(name, "family"));
    let parts: Vec<String> =
        parts.filter(|part| !matches!(part.attribute("qualifier"), Some("CL" | "BR"))).map(words).collect();
    let name = if parts.is_empty() { words(name) } else { parts.join(" ").trim().to_owned() };
    Some(name).filter(|name| !name.is_empty())
}

fn attribute(node: Node, path: &str, name: &str) -> Option<String> {
    at(node, path)?.attribute(name).map(str::trim).filter(|value| !value.is_empty()).map(str::to_owned)
}

/// What is not an HL7 time comes back as it is, for the caller to read or refuse.
fn time(node: Node, path: &str) -> Option<String> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:\.\d+)?([+-]\d{4})?$").expect("a constant")
    });
    let value = attribute(node, path, "value")?;
    let Some(parts) = TIME.captures(&value) else { return Some(value) };
    let part = |index| parts.get(index).map(|part| part.as_str());
    let date = (1..=3).filter_map(part).collect::<Vec<_>>().join("-");
    let [minute, second] = [5, 6].map(|index| part(index).unwrap_or("00"));
    let clock = part(4).map(|hour| format!("T{hour}:{minute}:{second}{}", part(7).unwrap_or_default()));
    Some(date + &clock.unwrap_or_default())
}
