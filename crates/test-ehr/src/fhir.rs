//! The patient's record, and the notes that are added to it.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::formats::{binary, text_of};
use crate::{Answer, EARLIER_NOTES, PATIENT, Request, State, Vendor};

const NOTE: &str = "DocumentReference";
const PAGE: usize = 20;

impl State {
    pub(crate) fn fhir(&mut self, request: &Request) -> Answer {
        let answer = match request.path.split('/').skip(1).collect::<Vec<_>>()[..] {
            ["fhir", "metadata"] => Ok(Answer::ok(self.metadata())),
            ["presigned", id] if !request.headers.contains_key("authorization") => self.read("Binary", id),
            ["fhir", kind, ..] if !self.vendor.types().any(|it| it == kind) => {
                Err(Answer::refusal(404, "unknown type"))
            }
            ["fhir", NOTE] if request.creates_note() => {
                self.allows(request, NOTE).and_then(|()| self.create(request))
            }
            ["fhir", kind] => self.allows(request, kind).and_then(|()| self.search(kind, request)),
            ["fhir", kind, id] => self.allows(request, kind).and_then(|()| self.read(kind, id)),
            _ => Err(Answer::refusal(400, "not understood")),
        };
        answer.unwrap_or_else(|refusal| refusal)
    }

    fn metadata(&self) -> Value {
        let resource = |kind: &str| {
            let create = (kind == NOTE && self.takes_notes).then_some("create");
            let interactions: Vec<_> = ["read", "search-type"]
                .into_iter()
                .chain(create)
                .map(|code| json!({ "code": code }))
                .collect();
            json!({ "type": kind, "interaction": interactions, "conditionalCreate": self.vendor == Vendor::Standard })
        };
        json!({
            "resourceType": "CapabilityStatement", "fhirVersion": self.fhir_version, "software": { "name": self.vendor.name() },
            "rest": [{ "resource": Vec::from_iter(self.vendor.types().map(resource)) }],
        })
    }

    fn create(&mut self, request: &Request) -> Result<Answer, Answer> {
        let mut note: Value = serde_json::from_slice(&request.body).unwrap();
        if !self.takes_notes {
            return Err(Answer::refusal(501, "Writes are not supported"));
        } else if let Some(objection) = self.vendor.objection_to_note(&note) {
            return Err(Answer::refusal(400, objection));
        } else if self.vendor != Vendor::Standard {
            note.as_object_mut()
                .unwrap()
                .retain(|field, _| !["identifier", "relatesTo"].contains(&field.as_str()));
        }
        let condition = request.headers.get("if-none-exist");
        let same = self.filed.iter().position(|it| condition.is_some_and(|token| has_identifier(it, token)));
        let number = same.unwrap_or_else(|| {
            self.filed.push(note);
            self.filed.len() - 1
        });
        let location = format!("{}/fhir/{NOTE}/{}", self.origin, number + EARLIER_NOTES.len());
        Ok(Answer { status: 201, header: Some(("Location", location)), body: Value::Null })
    }

    fn search(&self, kind: &str, request: &Request) -> Result<Answer, Answer> {
        if let Some(objection) = self.vendor.objection_to_search(kind, request) {
            return Err(Answer::refusal(400, objection));
        }
        let mut found = if kind == NOTE { self.notes() } else { rows(kind) };
        let identifier = request.parameter("identifier").filter(|_| self.vendor == Vendor::Standard);
        found.retain(|it| identifier.is_none_or(|token| has_identifier(it, token)));
        let first: usize = request.parameter("from").map_or(0, |it| it.parse().unwrap());
        let query = request.query.iter().filter(|(name, _)| name != "from").cloned();
        let next = query.chain([("from".to_owned(), (first + PAGE).to_string())]);
        let next = url::Url::parse_with_params(&format!("{}{}", self.origin, request.path), next).unwrap();
        let links = Vec::from_iter(
            (first + PAGE < found.len()).then(|| json!({ "relation": "next", "url": next.as_str() })),
        );
        let entries: Vec<_> =
            found.into_iter().skip(first).take(PAGE).map(|it| json!({ "resource": it })).collect();
        Ok(Answer::ok(json!({ "resourceType": "Bundle", "link": links, "entry": entries })))
    }

    fn read(&self, kind: &str, id: &str) -> Result<Answer, Answer> {
        let text = |number: usize| {
            EARLIER_NOTES.map(String::from).into_iter().chain(self.filed.iter().map(text_of)).nth(number)
        };
        let found = match kind {
            "Binary" => {
                id.parse().ok().and_then(|number| Some(binary(id, self.format_of(number), &text(number)?)))
            }
            _ => rows(kind).into_iter().find(|it| it["id"] == id),
        };
        found.map(Answer::ok).ok_or(Answer::refusal(404, "not found"))
    }

    fn notes(&self) -> Vec<Value> {
        let earlier = json!({ "resourceType": NOTE, "status": "current", "subject": subject(), "date": days_ago(1), "type": { "text": "Progress" } });
        let filed = self.filed.iter().filter(|_| !self.hides_new_notes).cloned();
        let served = |(number, mut note): (usize, Value)| {
            let url = self
                .attachment_origin
                .as_ref()
                .map_or(format!("Binary/{number}"), |it| format!("{it}/presigned/{number}"));
            note["id"] = number.to_string().into();
            note["content"] =
                json!([{ "attachment": { "contentType": self.format_of(number), "url": url } }]);
            note
        };
        EARLIER_NOTES.map(|_| earlier.clone()).into_iter().chain(filed).enumerate().map(served).collect()
    }

    fn format_of(&self, note: usize) -> &'static str {
        match self.vendor {
            Vendor::Epic => ["text/html", "text/rtf"][note % 2],
            Vendor::Oracle => "application/pdf",
            _ => "text/plain",
        }
    }
}

fn rows(kind: &str) -> Vec<Value> {
    let status = |code: &str| json!({ "coding": [{ "code": code }] });
    let condition = |id: &str, category: &str, days: i64| json!({ "id": id, "code": { "text": id }, "category": [status(category)], "clinicalStatus": status("active"), "recordedDate": days_ago(days) });
    let mut rows = match kind {
        "Patient" => vec![
            json!({ "id": PATIENT, "name": [{ "given": ["Ines"], "family": "Varga" }], "birthDate": "1950-03-04" }),
        ],
        "Practitioner" => vec![json!({ "id": "Ann", "name": [{ "text": "Dr Ann" }] })],
        "AllergyIntolerance" => {
            vec![json!({ "id": "1", "code": status("1631000175102"), "patient": subject() })]
        }
        "Condition" => vec![
            condition("Asthma", "problem-list-item", 900),
            condition("Sprain", "encounter-diagnosis", 400),
        ],
        "Encounter" => vec![
            json!({ "id": "visit", "status": "finished", "type": [{ "text": "Office visit" }], "period": { "start": days_ago(400), "end": days_ago(400) } }),
            json!({ "id": "stay", "status": "in-progress", "class": { "code": "IMP", "display": "Inpatient" }, "period": { "start": days_ago(2) } }),
        ],
        "MedicationRequest" => {
            vec![
                json!({ "id": "1", "status": "active", "medicationCodeableConcept": { "text": "Heparin" }, "authoredOn": days_ago(1) }),
            ]
        }
        _ => Vec::new(),
    };
    for row in &mut rows {
        (row["resourceType"], row["subject"]) = (kind.into(), subject());
    }
    rows
}

fn has_identifier(note: &Value, token: &str) -> bool {
    note["identifier"][0]["value"].as_str().is_some_and(|value| token.ends_with(value))
}

fn subject() -> Value {
    json!({ "reference": format!("Patient/{PATIENT}") })
}

fn days_ago(days: i64) -> String {
    format!("{:.0}", Timestamp::now() - SignedDuration::from_hours(24 * days))
}
