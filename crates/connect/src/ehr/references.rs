//! What a chart's resources refer to, and no search has brought.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::fhir::{Resource, list};

/// Each resource's type and address. Drugs come first, in case time runs out.
pub fn missing(resources: &[Resource]) -> Vec<(&'static str, String)> {
    let at_hand: HashSet<_> = resources
        .iter()
        .filter_map(|it| it.value["resourceType"].as_str().zip(it.value["id"].as_str()))
        .collect();
    let wanted = resources.iter().flat_map(|resource| needed_by(&resource.value));
    let addresses = wanted.filter_map(|(kind, reference)| {
        let address = reference["reference"].as_str()?;
        let (start, id) = address.split("/_history/").next()?.rsplit_once('/')?;
        (start.ends_with(kind) && !at_hand.contains(&(kind, id))).then(|| (kind, address.to_owned()))
    });
    addresses.collect::<BTreeSet<_>>().into_iter().collect()
}

fn needed_by(resource: &Value) -> impl Iterator<Item = (&'static str, &Value)> {
    let medications = list(&resource["contained"]).chain([resource]);
    let ingredients = medications.flat_map(|it| list(&it["ingredient"])).map(|it| &it["itemReference"]);
    let drugs = ingredients.chain([&resource["medicationReference"]]);
    // Other reports' results come with the search for labs, as far back as the chart goes.
    let is_microbiology =
        list(&resource["category"]).flat_map(|it| list(&it["coding"])).any(|it| it["code"] == "MB");
    let results =
        list(&resource["result"]).filter(move |_| is_microbiology).chain(list(&resource["hasMember"]));
    let authors = list(&resource["author"]).chain(list(&resource["resultsInterpreter"]));
    drugs
        .map(|it| ("Medication", it))
        .chain(results.map(|it| ("Observation", it)))
        .chain(authors.filter(|it| it["display"].is_null()).map(|it| ("Practitioner", it)))
}
