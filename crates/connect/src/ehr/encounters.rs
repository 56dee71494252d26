//! The visits and stays that a note can be filed under.

use std::cmp::Reverse;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use notewright_chart::wall_clock;

use super::fhir::Resource;
use super::is_id;

#[derive(Clone, Debug, PartialEq)]
pub struct Encounter {
    pub id: String,
    /// Its type or class, in the EHR's words.
    pub name: String,
    /// On the hospital's clock.
    pub start: Option<DateTime>,
    pub is_under_way: bool,
}

pub fn of(resources: &[Resource], patient: &str, zone: &TimeZone) -> Vec<Encounter> {
    let read = |Resource { value, .. }: &Resource| {
        let text = |path: &str| value.pointer(path)?.as_str();
        let is_own = text("/subject/reference")?.rsplit('/').next() == Some(patient);
        let status = text("/status").unwrap_or_default();
        let names = ["/type/0/text", "/type/0/coding/0/display", "/class/display", "/class/code"];
        let start = |time: &str| time.parse().map(|it: Timestamp| wall_clock(it, zone)).or(time.parse()).ok();
        (is_own && !["cancelled", "entered-in-error"].contains(&status)).then_some(Encounter {
            id: text("/id").filter(|id| is_id(id))?.to_owned(),
            name: names.into_iter().find_map(text).unwrap_or("Encounter").to_owned(),
            start: text("/period/start").and_then(start),
            is_under_way: ["arrived", "triaged", "in-progress", "onleave"].contains(&status),
        })
    };
    let mut encounters: Vec<_> = resources.iter().filter(|it| it.is("Encounter")).filter_map(read).collect();
    encounters.sort_by_key(|it| Reverse((it.is_under_way, it.start)));
    encounters
}
