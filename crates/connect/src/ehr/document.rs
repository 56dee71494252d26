//! A signed note as a US Core DocumentReference.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::{Value, json};
use ureq::http::{Method, header};

use super::fhir::{FHIR_JSON, Fhir, list};
use super::{Ehr, Grant, NoteContext, is_id};
use crate::Error;
use crate::http::{header_of, json_of};

const KIND: &str = "DocumentReference";
const URI_SYSTEM: &str = "urn:ietf:rfc:3986";
const CATEGORY_SYSTEM: &str = "http://hl7.org/fhir/us/core/CodeSystem/us-core-documentreference-category";
const PROGRESS_NOTE: &str = "11506-3";
/// Words in a note's type, and the LOINC code of the first that fits.
const NOTE_CODES: [(&[&str], &str); 9] = [
    (&["discharge"], "18842-5"),
    (&["admission", "history and physical", "h&p"], "34117-2"),
    (&["consult"], "11488-4"),
    (&["operative", "surgery"], "11504-8"),
    (&["procedure"], "28570-0"),
    (&["imaging", "radiology"], "18748-4"),
    (&["pathology"], "11526-1"),
    (&["nurs"], "34746-8"),
    (&["referral"], "57133-1"),
];

pub struct Document<'a> {
    /// A UUID, the same in every attempt.
    pub identifier: &'a str,
    pub patient: &'a str,
    pub author_name: &'a str,
    pub context: NoteContext,
    pub signed: Timestamp,
    pub note_type: &'a str,
    pub text: &'a str,
    /// For an addendum: its note's identifier, and the EHR's name for it if that is known.
    pub appends: Option<(&'a str, &'a str)>,
}

impl Ehr {
    /// The EHR's name for the document, if it has it. An error leaves that open.
    pub fn find_document(&self, grant: &Grant, document: &Document) -> Result<Option<String>, Error> {
        let (patient, urn, mut found) =
            (format!("Patient/{}", document.patient), urn(document.identifier), Vec::new());
        let parameters = [("patient", patient.as_str()), ("identifier", &format!("{URI_SYSTEM}|{urn}"))];
        let outcome = Fhir::new(self, grant).search(KIND, &parameters, &mut found);
        // A server ignores a parameter that it does not know.
        match found.iter().find(|it| list(&it.value["identifier"]).any(|it| it["value"] == urn)) {
            Some(same) => Ok(Some(name_of(same.value["id"].as_str()))),
            None => outcome.map(|()| None),
        }
    }

    /// Sends it once. Gives the EHR's name for it, which is empty if it is held for review.
    pub fn create_document(&self, grant: &Grant, document: &Document) -> Result<String, Error> {
        let fhir = Fhir::new(self, grant);
        let request = (fhir.request(Method::POST, &fhir.url(KIND)?)?)
            .header(header::CONTENT_TYPE, FHIR_JSON)
            .header("If-None-Exist", format!("identifier={URI_SYSTEM}|{}", urn(document.identifier)));
        let answer = self.registration.http.send(request, document.resource().to_string().into_bytes())?;
        let located = header_of(&answer, header::LOCATION).split('/').skip_while(|part| *part != KIND).nth(1);
        let returned =
            json_of::<Value>(&answer).ok().filter(|it| it["resourceType"] == KIND).unwrap_or_default();
        Ok(name_of(located.or(returned["id"].as_str())))
    }
}

impl Document<'_> {
    fn resource(&self) -> Value {
        let note_type = self.note_type.to_lowercase();
        let coded = NOTE_CODES.iter().find(|(words, _)| words.iter().any(|word| note_type.contains(word)));
        let code = coded.map_or(PROGRESS_NOTE, |(_, code)| code);
        let attachment =
            json!({ "contentType": "text/plain; charset=utf-8", "data": BASE64_STANDARD.encode(self.text) });
        let mut resource = json!({
            "resourceType": KIND,
            "identifier": [identifier(self.identifier)],
            "status": "current",
            "docStatus": "final",
            "type": { "coding": [{ "system": "http://loinc.org", "code": code }] },
            "category": [{ "coding": [{ "system": CATEGORY_SYSTEM, "code": "clinical-note" }] }],
            "subject": { "reference": format!("Patient/{}", self.patient) },
            "date": self.signed,
            "author": [{ "display": self.author_name }],
            "content": [{ "attachment": attachment }],
            "context": { "period": { "start": self.signed } },
        });
        if !note_type.trim().is_empty() {
            resource["type"]["text"] = self.note_type.into();
        }
        if let Some(author) = &self.context.author {
            resource["author"][0]["reference"] = author.as_str().into();
        }
        if let Some(encounter) = &self.context.encounter {
            resource["context"]["encounter"] = json!([{ "reference": format!("Encounter/{encounter}") }]);
        }
        if let Some((uuid, name)) = self.appends {
            let target = if name.is_empty() {
                json!({ "identifier": identifier(uuid) })
            } else {
                json!({ "reference": name })
            };
            resource["relatesTo"] = json!([{ "code": "appends", "target": target }]);
        }
        resource
    }
}

fn identifier(uuid: &str) -> Value {
    json!({ "system": URI_SYSTEM, "value": urn(uuid) })
}

fn urn(uuid: &str) -> String {
    format!("urn:uuid:{uuid}")
}

fn name_of(id: Option<&str>) -> String {
    id.filter(|id| is_id(id)).map(|id| format!("{KIND}/{id}")).unwrap_or_default()
}
