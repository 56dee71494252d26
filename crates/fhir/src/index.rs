//! The first pass: what resources can refer to, and which of them are replaced or repeated.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::element::{self, list, local_path, path_of, server_of, status, text, without_version};
use super::spool::Spool;
use super::walk::{Found, Origin, Source, walk};
use crate::clock::Clock;
use crate::cultures::Cultures;
use crate::error::Error;
use crate::sink::{CANCELLED, IN_ERROR, Reason, Sink};
use crate::time::{self, Zone};
use crate::{pages, patients, visits};

#[derive(Default)]
pub struct Index {
    pub patients: Vec<(Origin, Value)>,
    /// By every address under which a resource may be meant.
    targets: FxHashMap<String, Vec<(Origin, Rc<Value>)>>,
    binaries: Spool,
    /// For each resource of each patient, the rank of its latest version.
    latest: FxHashMap<u64, Rank>,
    hasher: std::hash::RandomState,
    /// By `Type/id`: replaced and deleted resources.
    withdrawn: BTreeMap<String, &'static str>,
    /// By the hash of an observation's id: when the report that holds it was issued.
    issued: FxHashMap<u64, Rc<str>>,
    pub cultures: Cultures,
    /// By the end of a patient's address: the start of the latest stay that has no discharge yet.
    open_stays: FxHashMap<String, String>,
}

/// Last change, version number, whether withdrawn, and position in the export.
type Rank = (Option<i64>, Option<u32>, bool, u64);

const REPLACED: &str = "replaced by another note";

impl Index {
    pub fn build<S: Source>(
        files: &[S],
        clock: &Clock,
        sink: &mut dyn Sink<S::Error>,
    ) -> Result<Index, S::Error> {
        let mut index = Index::default();
        let mut zoned_times = BTreeMap::new();
        let (mut replaced, mut pages) = (Vec::new(), Vec::new());
        walk(files, &mut |origin, found| {
            if origin.ordinal % 1024 == 0 {
                sink.show_progress();
            }
            match found {
                Found::Resource { value, full_url } => {
                    sample_times(&value, &mut zoned_times);
                    let replaces = list(&value["relatesTo"])
                        .filter(|it| it["code"] == "replaces" && own_withdrawal(&value).is_none());
                    replaced
                        .extend(replaces.map(|it| {
                            (origin, text(&it["target"]["reference"]).to_owned(), path_of(&value))
                        }));
                    index
                        .add(origin, value, full_url)
                        .map_err(|cause| Error::file(files[origin.file].path(), cause))?;
                }
                Found::Deleted(path) => drop(index.withdrawn.insert(path, "deleted at the source")),
                Found::Page(page) => pages.push((origin.file, page)),
                Found::Unused(_) => {}
            }
            Ok(())
        })?;
        for (origin, address, replacement) in replaced {
            let path =
                index.target(&address, origin).and_then(path_of).or(local_path(&address).map(str::to_owned));
            // A new version may say that it replaces its own last one.
            index
                .withdrawn
                .extend(path.filter(|path| Some(path) != replacement.as_ref()).map(|path| (path, REPLACED)));
        }
        if !zoned_times.is_empty() {
            clock.settle(&zoned_times.into_values().collect::<Vec<_>>());
        }
        index.cultures.finish();
        if let cut_short @ [first, ..] = &pages::files_cut_short(&pages)[..] {
            sink.remark(&format!(
                "Searches whose next page is not among the files: {}, the first in {}. \
                 Charts lack the rows of those pages until you export and import them.",
                cut_short.len(),
                files[*first].path()
            ));
        }
        Ok(index)
    }

    /// The nearest resource at an address: in the same file, or else the only one under the same path or at all.
    pub fn target(&self, address: &str, from: Origin) -> Option<&Value> {
        let by_path = || self.targets.get(local_path(address)?);
        let candidates = self.targets.get(without_version(address)).or_else(by_path)?;
        // Candidates are in the files' order, and one drug may be in every patient's bundle.
        let in_file = &candidates[..candidates.partition_point(|(origin, _)| origin.file <= from.file)];
        if let Some((_, value)) = in_file.last().filter(|(origin, _)| origin.file == from.file) {
            return Some(value);
        }
        let any_under_root = candidates.iter().any(|(origin, _)| origin.root == from.root);
        let mut values =
            candidates.iter().filter(|it| !any_under_root || it.0.root == from.root).map(|it| &*it.1);
        values.next().filter(|first| values.all(|other| other == *first))
    }

    /// The id of the patient that a resource is about.
    pub fn patient_of(&self, resource: &Value, from: Origin) -> Option<String> {
        self.patient_at(subject(resource), from)
    }

    pub fn patient_at(&self, reference: &Value, from: Origin) -> Option<String> {
        let address = match reference["reference"].as_str() {
            Some(address) => address.trim().replace("%7C", "|"),
            None => identifier_address(&reference["identifier"]),
        };
        let Some(patient) = self.target(&address, from) else {
            // An earlier export may have brought the patient.
            let id = address.strip_prefix("urn:uuid:").filter(|_| !self.targets.contains_key(&address));
            return id.or_else(|| local_path(&address)?.strip_prefix("Patient/")).map(str::to_owned);
        };
        let servers = server_of(&address).zip(server_of(text(&patient["fullUrl"])));
        let is_this_one =
            patient["resourceType"] == "Patient" && servers.is_none_or(|(named, own)| named == own);
        is_this_one.then(|| text(&patient["id"]).to_owned())
    }

    pub fn binary(&self, target: &Value) -> Option<Value> {
        match target["ticket"][0].as_u64().zip(target["ticket"][1].as_u64()) {
            Some(ticket) => self.binaries.get(ticket).ok(),
            None => Some(target.clone()),
        }
    }

    pub fn is_latest(&self, resource: &Value, origin: Origin) -> bool {
        let latest = self.identity(resource).and_then(|identity| self.latest.get(&identity));
        latest.is_none_or(|(.., ordinal)| *ordinal == origin.ordinal)
    }

    /// Why no chart may show the resource, if so.
    pub fn withdrawal(&self, resource: &Value) -> Option<Reason> {
        own_withdrawal(resource)
            .or_else(|| self.withdrawn.get(&path_of(resource)?).copied())
            .map(Reason::from)
    }

    /// An earlier export may have brought them.
    pub fn replaced_documents(&self) -> impl Iterator<Item = &str> {
        self.withdrawn.iter().filter(|(_, reason)| **reason == REPLACED).map(|(path, _)| path.as_str())
    }

    pub fn issue_time_of_report_on(&self, observation: &Value) -> Value {
        let issued = self.issued.get(&self.hasher.hash_one(text(&observation["id"]))).map(|issued| &**issued);
        issued.or_else(|| self.cultures.issue_time_of_report_above(observation)).into()
    }

    /// When the resource's patient was admitted, if still in hospital at the time of the export.
    pub fn start_of_open_stay(&self, resource: &Value) -> Value {
        self.open_stays.get(subject_id(resource)).cloned().into()
    }

    fn add(&mut self, origin: Origin, value: Value, full_url: Option<String>) -> std::io::Result<()> {
        let mut addresses: Vec<String> = full_url.iter().cloned().chain(path_of(&value)).collect();
        if let Some(identity) = self.identity(&value) {
            let number = element::version_number(&value);
            let rank =
                (element::version_of(&value), number, own_withdrawal(&value).is_some(), origin.ordinal);
            self.latest.entry(identity).and_modify(|latest| *latest = rank.max(*latest)).or_insert(rank);
        }
        self.cultures.add(origin, &value, full_url.as_deref())?;
        let keep = |fields: &[&str]| fields.iter().map(|field| (*field, value[field].clone())).collect();
        let kept: Value = match text(&value["resourceType"]) {
            "Patient" => {
                addresses.extend(list(&value["identifier"]).map(identifier_address));
                let kept = json!({"resourceType": "Patient", "id": value["id"], "fullUrl": full_url});
                let mut patient: Value = keep(&patients::FIELDS);
                patient["extension"] = super::pronouns::extensions(&value).cloned().collect();
                patient["fullUrl"] = full_url.into();
                self.patients.push((origin, patient));
                kept
            }
            "Medication" => keep(&["code", "identifier", "ingredient", "contained"]),
            // There may be millions of these, and an object takes ten times the memory of a string.
            "Specimen" => element::name(&value["type"]).into(),
            "Practitioner" => patients::name(&value["name"]).into(),
            "Encounter" => {
                if visits::is_open_stay(&value) && own_withdrawal(&value).is_none() {
                    let start = self.open_stays.entry(subject_id(&value).to_owned()).or_default();
                    *start = text(&value["period"]["start"]).max(start).to_owned();
                }
                visits::in_brief(&value)
            }
            "Binary" => json!({"ticket": self.binaries.put(&value)?}),
            "DocumentReference" if full_url.is_some() => keep(&["resourceType", "id"]),
            "DiagnosticReport" if let Some(issued) = value["issued"].as_str() => {
                let ids = list(&value["result"]).filter_map(|it| last_segment(text(&it["reference"])));
                let issued: Rc<str> = issued.into();
                self.issued.extend(ids.map(|id| (self.hasher.hash_one(id), issued.clone())));
                return Ok(());
            }
            _ => return Ok(()),
        };
        let kept = Rc::new(kept);
        for address in addresses {
            self.targets.entry(address).or_insert_with(|| Vec::with_capacity(1)).push((origin, kept.clone()));
        }
        Ok(())
    }

    /// Includes the patient, since two servers' exports may use the same ids for different things.
    fn identity(&self, resource: &Value) -> Option<u64> {
        Some(self.hasher.hash_one((path_of(resource)?, subject_id(resource))))
    }
}

fn subject(resource: &Value) -> &Value {
    resource.get("subject").unwrap_or(&resource["patient"])
}

/// Tells patients apart during the first pass, when references cannot be followed yet.
pub fn subject_id(resource: &Value) -> &str {
    let subject = subject(resource);
    subject["reference"].as_str().and_then(last_segment).unwrap_or(text(&subject["identifier"]["value"]))
}

pub fn last_segment(address: &str) -> Option<&str> {
    without_version(address).rsplit(['/', ':']).next()
}

fn identifier_address(identifier: &Value) -> String {
    format!("Patient?identifier={}|{}", text(&identifier["system"]), text(&identifier["value"]))
}

fn own_withdrawal(resource: &Value) -> Option<&'static str> {
    let by_status = ["status", "docStatus", "verificationStatus"].iter().find_map(|field| {
        match status(&resource[field]).as_str() {
            "entered-in-error" => Some(IN_ERROR),
            "cancelled" => Some(CANCELLED),
            "refuted" => Some("refuted"),
            "not-done" if resource["resourceType"] == "Procedure" => Some("a procedure that was not done"),
            "not-done" | "not-taken" => Some("a drug that was not given or taken"),
            "draft" | "intended" => Some("a drug that is only planned"),
            _ => None,
        }
    });
    by_status.or((resource["doNotPerform"] == true).then_some("an order not to give a drug"))
}

/// Keeps one time per month and offset, which is enough to tell the zone.
fn sample_times(resource: &Value, samples: &mut BTreeMap<(i16, i8, i32), time::Spelled>) {
    let fields = ["effectiveDateTime", "issued", "authoredOn", "date", "recordedDate"];
    let values = fields.iter().map(|field| &resource[field]).chain([&resource["context"]["period"]["start"]]);
    for spelled in values.filter_map(|value| time::parse(value.as_str()?, None).ok()) {
        if let Some(Zone::Local(offset)) = spelled.zone {
            samples.insert(
                (spelled.moment.start.year(), spelled.moment.start.month(), offset.seconds()),
                spelled,
            );
        }
    }
}
