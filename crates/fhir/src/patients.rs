use std::path::Path;

use notewright_chart::{Patient, PatientRow};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::element::{self, Resource, codes, list, server_of, text, version_number};
use super::index::Index;
use super::walk::{Origin, Source};
use crate::error::{Error, quoted};
use crate::facts::{self, some};
use crate::read::{SUPERSEDED, Settings};
use crate::sink::{Item, Sink};
use crate::time;

/// What the first pass keeps of a Patient.
pub const FIELDS: [&str; 8] =
    ["id", "meta", "name", "gender", "birthDate", "deceasedDateTime", "identifier", "link"];

pub fn send<S: Source>(
    index: &Index,
    files: &[S],
    settings: &Settings,
    sink: &mut dyn Sink<S::Error>,
) -> Result<(), S::Error> {
    let mut in_order: Vec<_> = index.patients.iter().collect();
    in_order.sort_by_key(|(_, value)| element::version_of(value));
    let mut sources = FxHashMap::default();
    let mut newest = FxHashMap::default();
    for (origin, value) in &in_order {
        let number = version_number(value);
        newest
            .entry(history(origin, value))
            .and_modify(|newest| *newest = number.max(*newest))
            .or_insert(number);
    }
    for (origin, value) in in_order {
        let path = files[origin.file].path();
        let is_old =
            version_number(value).is_some() && version_number(value) < newest[&history(origin, value)];
        if is_old && server_of(text(&value["fullUrl"])).is_some() {
            sink.push(path, origin.place, Item::skipped(SUPERSEDED), 0)?;
            continue;
        }
        let resource = Resource { value, origin: *origin, index, clock: settings.clock };
        let patient = read(&resource).map_err(|cause| Error::row(path, origin.place, cause))?;
        // The store compares what two resources say of the person; these say too little for that.
        let is_anonymous =
            patient.birth.is_none() && patient.name.is_none() && patient.record_number.is_none();
        let source = (Path::new(path).parent(), server_of(text(&value["fullUrl"])));
        if *sources.entry(patient.id.clone()).or_insert(source) != source
            && is_anonymous
            && !settings.same_patients
        {
            let doubt =
                "it comes from two sources, and no name, date of birth or identifier shows that both are one";
            return Err(Error::Collision { file: path.to_owned(), id: patient.id, doubt }.into());
        }
        let names = list(&value["name"]).filter_map(in_words);
        let other_names = names.filter(|name| Some(name) != patient.name.as_ref()).collect();
        let row = PatientRow { patient, version: element::version_of(value), other_names };
        sink.push(path, origin.place, Item::patient_row(row), 0)?;
    }
    for (origin, value) in &index.patients {
        for link in list(&value["link"]) {
            let (own, Some(other)) =
                (text(&value["id"]).to_owned(), index.patient_at(&link["other"], *origin))
            else {
                continue;
            };
            match text(&link["type"]) {
                "replaced-by" => sink.merge(own, other)?,
                "replaces" => sink.merge(other, own)?,
                _ => {}
            }
        }
    }
    Ok(())
}

/// What the versions of one resource share.
fn history<'a>(origin: &Origin, patient: &'a Value) -> (usize, &'a str) {
    (origin.file, text(&patient["fullUrl"]))
}

fn read(resource: &Resource) -> Result<Patient, String> {
    let value = resource.value;
    let born = some(text(&value["birthDate"]));
    let birth = born.map(|born| {
        time::parse(&born, None).map_err(|cause| format!("birthDate: {} {cause}", quoted(&born)))
    });
    let identifiers = || list(&value["identifier"]).filter(|it| it["value"].is_string());
    let record_number =
        identifiers().find(|it| codes(&it["type"]).any(|code| code == "MR")).or(identifiers().next());
    Ok(Patient {
        id: text(&value["id"]).to_owned(),
        name: name(&value["name"]),
        sex: facts::sex(text(&value["gender"])),
        pronouns: super::pronouns::of_patient(resource)?,
        birth: birth.transpose()?.map(|birth| facts::birth(birth.moment)),
        death: resource.time("deceasedDateTime")?.map(|death| death.end),
        record_number: record_number
            .and_then(|it| some(text(&it["value"])))
            .filter(|number| *number != value["id"]),
    })
}

pub fn name(names: &Value) -> Option<String> {
    let is_former =
        |name: &Value| name["use"] == "old" || name["use"] == "maiden" || name["period"]["end"].is_string();
    in_words(list(names).min_by_key(|name| (is_former(name), name["use"] != "official"))?)
}

fn in_words(name: &Value) -> Option<String> {
    let parts: Vec<&str> = list(&name["given"]).chain([&name["family"]]).map(text).collect();
    some(parts.join(" ").trim()).or(some(text(&name["text"])))
}
