//! Encounters: the stays among them, and the times that they give to other resources.

use notewright_chart::Fact;
use serde_json::{Value, json};

use crate::Reading;
use crate::element::{Resource, status, text};
use crate::facts;
use crate::sink::NO_TIME;
use crate::time::Moment;

#[derive(Clone, Copy)]
pub struct Visit {
    pub start: Option<Moment>,
    /// None while it goes on.
    pub end: Option<Moment>,
    pub is_stay: bool,
}

/// A part of a stay, such as its days in intensive care, is none itself.
pub fn is_stay(encounter: &Value) -> bool {
    let class = text(&encounter["class"]["code"]).to_lowercase();
    matches!(class.as_str(), "imp" | "acute" | "nonac" | "obsenc" | "ss" | "inpatient" | "i")
        && encounter["partOf"].is_null()
}

pub fn is_open_stay(encounter: &Value) -> bool {
    is_stay(encounter) && goes_on(encounter)
}

/// What the first pass keeps of an Encounter.
pub fn in_brief(encounter: &Value) -> Value {
    let period = &encounter["period"];
    json!([period["start"], period["end"], is_stay(encounter), goes_on(encounter)])
}

pub fn stay(encounter: &Resource) -> Result<Reading, String> {
    if status(&encounter.value["status"]) == "planned" {
        return Ok(Reading::Withdrawn("a stay that is only planned".into()));
    }
    Ok(
        match encounter.visit_from(&in_brief(encounter.value)).map_err(|cause| format!("period: {cause}"))? {
            Visit { start: None, .. } => Reading::Skipped(NO_TIME),
            Visit { start, end, .. } => Reading::Entry(facts::standing(start, end, Fact::Stay)),
        },
    )
}

impl Resource<'_> {
    /// The encounter that this resource belongs to, if the export holds it.
    pub fn visit(&self) -> Result<Option<Visit>, String> {
        let references =
            [&self.value["encounter"], &self.value["context"], &self.value["context"]["encounter"][0]];
        let visit = references.into_iter().find_map(|reference| self.resolve(reference));
        let read = |visit: &Value| match visit {
            Value::Array(_) => self.visit_from(visit),
            contained => self.visit_from(&in_brief(contained)),
        };
        visit.map(read).transpose()
    }

    fn visit_from(&self, brief: &Value) -> Result<Visit, String> {
        let start = self.time_in(&brief[0])?;
        let assumed_end = (brief[3] == false && start.is_some()).then(|| facts::assumed_end(start));
        // The end of one that goes on is only expected.
        let end = self.time_in(&brief[1])?.filter(|_| brief[3] == false).or(assumed_end);
        Ok(Visit { start, end, is_stay: brief[2] == true })
    }
}

fn goes_on(encounter: &Value) -> bool {
    matches!(status(&encounter["status"]).as_str(), "arrived" | "triaged" | "in-progress" | "onleave")
}
