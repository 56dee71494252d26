//! Which organism each susceptibility belongs to. They are separate observations, joined by `hasMember`,
//! `derivedFrom` or a report's `result`, and often through a panel.

use std::hash::{BuildHasher, RandomState};
use std::io;

use notewright_chart::Susceptibility;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::element::{codes, list, name, text, version_of, words};
use crate::index::{last_segment, subject_id};
use crate::spool::{Spool, Ticket};
use crate::walk::Origin;

/// Report, culture, organism, panel.
const MOST_LEVELS: usize = 4;

/// The hash of a patient and a resource's id, so that no link reaches another patient's result.
type Key = u64;

#[derive(Default)]
pub struct Cultures {
    hasher: RandomState,
    /// What holds each observation: another observation, or failing that a report.
    parents: FxHashMap<Key, Key>,
    /// For an observation that others know by a `fullUrl` that does not end in its id.
    aliases: FxHashMap<Key, Key>,
    isolates: FxHashMap<Key, Isolate>,
    /// Of a panel or a report.
    isolates_under: FxHashMap<Key, Vec<Key>>,
    /// Of the panels and reports that are named as cultures.
    names: FxHashMap<Key, String>,
    /// Of reports.
    issued: FxHashMap<Key, Box<str>>,
    spool: Spool,
}

/// How plainly an observation says what grew.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Growth {
    Culture,
    Organism,
}

struct Isolate {
    growth: Growth,
    version: Option<i64>,
    origin: Origin,
    ticket: Ticket,
}

impl Cultures {
    pub fn add(&mut self, origin: Origin, value: &Value, full_url: Option<&str>) -> io::Result<()> {
        let is_report = value["resourceType"] == "DiagnosticReport";
        if !(is_report || value["resourceType"] == "Observation") || value["id"].is_null() {
            return Ok(());
        }
        let members = list(&value[if is_report { "result" } else { "hasMember" }]);
        let growth = growth(value).filter(|_| !is_report);
        if members.len() == 0 && growth.is_none() && susceptibility(value).is_none() {
            return Ok(());
        }
        let key = self.key(value);
        if members.len() > 0 && name(&value["code"]).to_lowercase().contains("culture") {
            self.names.insert(key, name(&value["code"]).to_owned());
        }
        self.issued.extend(value["issued"].as_str().filter(|_| is_report).map(|issued| (key, issued.into())));
        for member in members {
            let parent = self.parents.entry(self.key_at(value, text(&member["reference"]))).or_insert(key);
            if !is_report {
                *parent = key;
            }
        }
        if let Some(source) = value["derivedFrom"][0]["reference"].as_str() {
            self.parents.insert(key, self.key_at(value, source));
        }
        let alias = full_url.map(|url| self.key_at(value, url)).filter(|alias| !is_report && *alias != key);
        self.aliases.extend(alias.map(|alias| (key, alias)));
        let version = version_of(value);
        if let Some(growth) =
            growth.filter(|_| self.isolates.get(&key).is_none_or(|old| old.version <= version))
        {
            self.isolates.insert(key, Isolate { growth, version, origin, ticket: self.spool.put(value)? });
        }
        Ok(())
    }

    /// Once every resource has been added.
    pub fn finish(&mut self) {
        for key in self.isolates.keys() {
            if let Some(parent) = self.parent(*key) {
                self.isolates_under.entry(parent).or_default().push(*key);
            }
        }
        // The two plainest show whether there is one choice.
        for keys in self.isolates_under.values_mut() {
            keys.sort_by_key(|key| std::cmp::Reverse(self.isolates[key].growth));
            keys.truncate(2);
        }
    }

    /// The observation of what a susceptibility was tested on. None if it could be one of several.
    pub fn isolate_of(&self, susceptibility: &Value) -> Option<(Origin, Value)> {
        for holder in self.holders(susceptibility) {
            let beside = self.isolates_under.get(&holder).into_iter().flatten();
            let isolates = [&holder].into_iter().chain(beside).filter_map(|key| self.isolates.get(key));
            let plainest = isolates.clone().map(|isolate| isolate.growth).max();
            let mut isolates = isolates.filter(|isolate| Some(isolate.growth) == plainest);
            match (isolates.next(), isolates.next()) {
                (None, _) => {}
                (Some(only), None) => return Some((only.origin, self.spool.get(only.ticket).ok()?)),
                _ => return None,
            }
        }
        None
    }

    /// As in "Urine culture", for an observation that is named only "Organism".
    pub fn name_of_culture_with(&self, isolate: &Value) -> Option<&str> {
        self.holders(isolate).find_map(|holder| self.names.get(&holder)).map(String::as_str)
    }

    /// For an observation that its report holds through a panel.
    pub fn issue_time_of_report_above(&self, observation: &Value) -> Option<&str> {
        self.holders(observation).find_map(|holder| self.issued.get(&holder)).map(|issued| &**issued)
    }

    /// The nearest first.
    fn holders(&self, observation: &Value) -> impl Iterator<Item = Key> {
        std::iter::successors(self.parent(self.key(observation)), |key| self.parent(*key)).take(MOST_LEVELS)
    }

    fn parent(&self, key: Key) -> Option<Key> {
        self.parents.get(&key).or_else(|| self.parents.get(self.aliases.get(&key)?)).copied()
    }

    fn key(&self, resource: &Value) -> Key {
        self.hasher.hash_one((subject_id(resource), text(&resource["resourceType"]), text(&resource["id"])))
    }

    /// An observation inside a report has the id `REPORT#ID`.
    fn key_at(&self, from: &Value, address: &str) -> Key {
        let id = match address.starts_with('#') {
            true => &format!("{}{address}", text(&from["id"]).split('#').next().unwrap_or_default()),
            false => last_segment(address).unwrap_or_default(),
        };
        self.hasher.hash_one((subject_id(from), "Observation", id))
    }
}

pub fn growth(observation: &Value) -> Option<Growth> {
    if organism_in_code(observation).is_some() {
        return Some(Growth::Organism);
    }
    if observation["valueCodeableConcept"].is_null() && observation["valueString"].is_null() {
        return None;
    }
    let label = name(&observation["code"]).to_lowercase();
    let is_organism = ["organism", "microorganism", "isolate", "bacteria identified", "fungus identified"]
        .iter()
        .any(|start| label.starts_with(start) && !label.contains("stain") && !label.contains("microscopy"));
    let growth = if is_organism {
        Some(Growth::Organism)
    } else {
        label.contains("culture").then_some(Growth::Culture)
    };
    growth.filter(|_| susceptibility(observation).is_none())
}

/// MIMIC-IV on FHIR has the organism as the observation's code.
pub fn organism_in_code(observation: &Value) -> Option<&str> {
    let code = &observation["code"];
    let is_organism = list(&code["coding"]).any(|coding| text(&coding["system"]).ends_with("organism"));
    Some(words(code)).filter(|words| is_organism && !words.is_empty())
}

pub fn susceptibility(observation: &Value) -> Option<Susceptibility> {
    let (code, label) = (&observation["code"], name(&observation["code"]));
    let tested = |verdict: &str| Susceptibility::read(label.split(" [").next().unwrap_or(label), verdict);
    let read = |concept: &Value| codes(concept).chain([name(concept)]).find_map(tested);
    let result = list(&observation["interpretation"])
        .find_map(read)
        .or_else(|| read(&observation["valueCodeableConcept"]))
        .or_else(|| tested(observation["valueString"].as_str()?))?;
    // Other tests, too, have results such as "intermediate" and "R" for reactive.
    let is_of_drug = label.to_lowercase().contains("suscept")
        || list(&code["coding"]).any(|coding| text(&coding["system"]).contains("antibiotic"))
        || list(&observation["interpretation"])
            .flat_map(codes)
            .any(|code| matches!(code, "S" | "I" | "R" | "SDD"))
        || codes(&observation["valueCodeableConcept"]).any(|code| matches!(code, "131196009" | "30714006"));
    is_of_drug.then_some(result)
}
