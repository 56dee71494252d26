//! A signed note as a US Core DocumentReference.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use jiff::civil::DateTime;
use serde_json::{Value, json};
use ureq::http::{Method, header};

use super::fhir::{FHIR_JSON, Fhir};
use super::parts::NOTE;
use super::{Ehr, Grant, NoteContext, is_id};
use crate::Error;
use crate::http::{header_of, json_of};

pub const URI_SYSTEM: &str = "urn:ietf:rfc:3986";
const CATEGORY_SYSTEM: &str = "http://hl7.org/fhir/us/core/CodeSystem/us-core-documentreference-category";

pub struct Document<'a> {
    /// A UUID, the same in every attempt.
    pub identifier: &'a str,
    pub patient: &'a str,
    pub author_name: &'a str,
    pub context: NoteContext,
    pub signed: Timestamp,
    pub note_type: &'a str,
    pub text: &'a str,
    pub amended: Option<Amended<'a>>,
}

/// The note that an addendum adds to.
pub struct Amended<'a> {
    pub identifier: &'a str,
    /// The EHR's name for it. Empty if that is not known.
    pub name: &'a str,
    pub note_type: &'a str,
    pub author_name: &'a str,
    /// On the hospital's clock.
    pub signed: DateTime,
}

/// Why the EHR would refuse a note. Each is a sentence for the note's author.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Obstacle {
    #[error("The EHR files a note only under an encounter, and named none. Choose one before it is sent.")]
    NoEncounter,
    #[error(
        "The EHR has no code for this type of note. Choose another type, or ask your EHR team to add it to `note_codes`."
    )]
    NoCode,
    #[error(
        "The EHR did not allow Notewright to write notes. Copy the note into the EHR, and tell your EHR team."
    )]
    NoWriteScope,
    #[error("The EHR says that it takes no notes from other programs. Copy the note into the EHR.")]
    NoCreate,
}

impl Ehr {
    /// All that is known to stand in a note's way. It may ask for the server's metadata.
    pub fn obstacles(&self, note_type: &str, context: &NoteContext) -> Vec<Obstacle> {
        let has_no_create =
            self.metadata().is_ok_and(|it| it.resource(NOTE).is_some() && !it.offers(NOTE, "create"));
        let of_ehr = [(context.is_read_only, Obstacle::NoWriteScope), (has_no_create, Obstacle::NoCreate)];
        let of_ehr = of_ehr.into_iter().find_map(|(holds, obstacle)| holds.then_some(obstacle));
        of_ehr.into_iter().chain(self.lacks(note_type, context)).collect()
    }

    /// What makes it pointless to send a note.
    pub fn lacks(&self, note_type: &str, context: &NoteContext) -> impl Iterator<Item = Obstacle> + use<> {
        let encounter = self.profile.needs_encounter && context.encounter.is_none();
        let code = self.note_code(note_type).is_none();
        encounter.then_some(Obstacle::NoEncounter).into_iter().chain(code.then_some(Obstacle::NoCode))
    }

    /// Sends it once. Gives the EHR's name for it, which is empty if it is held for review.
    pub fn create_document(&self, grant: &Grant, document: &Document) -> Result<String, Error> {
        let fhir = Fhir::new(self, grant);
        let mut request =
            fhir.request(Method::POST, &fhir.url(NOTE)?)?.header(header::CONTENT_TYPE, FHIR_JSON);
        if self.may_keep_identifiers() {
            request = request.header("If-None-Exist", format!("identifier={}", document.identifier_token()));
        }
        let answer =
            self.registration.http.send(request, self.resource(document).to_string().into_bytes())?;
        let located = header_of(&answer, header::LOCATION).split('/').skip_while(|part| *part != NOTE).nth(1);
        let returned =
            json_of::<Value>(&answer).ok().filter(|it| it["resourceType"] == NOTE).unwrap_or_default();
        Ok(name_of(located.or(returned["id"].as_str())))
    }

    pub(super) fn may_keep_identifiers(&self) -> bool {
        self.profile.conditional_create != Some(false)
    }

    /// Where the EHR would drop an addendum's link, its text names the note.
    pub(super) fn text_of<'a>(&self, document: &Document<'a>) -> Cow<'a, str> {
        match document.amended.as_ref().filter(|_| !self.profile.links_addenda) {
            Some(Amended { note_type, author_name, signed, .. }) => {
                let time = signed.strftime("%Y-%m-%d %H:%M");
                format!("Addendum to: {note_type}, signed {time} by {author_name}\n\n{}", document.text)
                    .into()
            }
            None => document.text.into(),
        }
    }

    fn resource(&self, document: &Document) -> Value {
        let (data, signed) =
            (BASE64_STANDARD.encode(&*self.text_of(document)), format!("{:.0}", document.signed));
        let coding =
            self.note_code(document.note_type).map(|it| json!({ "system": it.system, "code": it.code }));
        let mut resource = json!({
            "resourceType": NOTE,
            "status": "current",
            "docStatus": "final",
            "type": { "coding": Vec::from_iter(coding) },
            "category": [{ "coding": [{ "system": CATEGORY_SYSTEM, "code": "clinical-note" }] }],
            "subject": { "reference": format!("Patient/{}", document.patient) },
            "date": signed,
            "author": [{ "display": document.author_name }],
            "content": [{ "attachment": { "contentType": self.profile.content_type, "data": data } }],
            "context": { "period": { "start": signed, "end": signed } },
        });
        if self.may_keep_identifiers() {
            resource["identifier"] = json!([identifier(document.identifier)]);
        }
        if !document.note_type.trim().is_empty() {
            resource["type"]["text"] = document.note_type.into();
        }
        if let Some(author) = document.author() {
            resource["author"][0]["reference"] = author.into();
        }
        if let Some(encounter) = &document.context.encounter {
            resource["context"]["encounter"] = json!([{ "reference": format!("Encounter/{encounter}") }]);
        }
        if let Some(amended) = document.amended.as_ref().filter(|_| self.profile.links_addenda) {
            let target = match amended.name {
                "" => json!({ "identifier": identifier(amended.identifier) }),
                name => json!({ "reference": name }),
            };
            resource["relatesTo"] = json!([{ "code": "appends", "target": target }]);
        }
        resource
    }
}

impl Document<'_> {
    pub(super) fn author(&self) -> Option<&str> {
        relative(self.context.author.as_deref()?)
    }

    pub(super) fn identifier_token(&self) -> String {
        format!("{URI_SYSTEM}|{}", urn(self.identifier))
    }
}

/// The type and the id in a reference.
pub fn relative(reference: &str) -> Option<&str> {
    let reference = reference.split("/_history/").next()?;
    let (start, _) = reference.rsplit_once('/').filter(|(_, id)| is_id(id))?;
    Some(&reference[start.rfind('/').map_or(0, |slash| slash + 1)..])
}

pub fn urn(uuid: &str) -> String {
    format!("urn:uuid:{uuid}")
}

pub fn name_of(id: Option<&str>) -> String {
    id.filter(|id| is_id(id)).map(|id| format!("{NOTE}/{id}")).unwrap_or_default()
}

fn identifier(uuid: &str) -> Value {
    json!({ "system": URI_SYSTEM, "value": urn(uuid) })
}
