//! Reading a patient's record from the EHR, and saying which parts of it are missing.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use notewright_chart::{Kind, Part, Record, Window, wall_clock};
use serde_json::Value;

use super::attachments::{attachments, fetch_texts};
use super::encounters::{self, Encounter};
use super::fhir::{Fhir, Resource, bundle, in_parallel};
use super::parts::{Gap, PARTS, Search};
use super::{Ehr, Grant, references};
use crate::Error;

/// Of each type. Each may cost a request for its text.
const MOST_NOTES: usize = 60;
/// Of references: a report's culture, its organism, their panel and its susceptibilities.
const MOST_LEVELS: usize = 4;
/// A dose counts as current for less than this.
const DOSE_HISTORY: SignedDuration = SignedDuration::from_hours(7 * 24);

pub struct LiveChart {
    pub record: Record,
    pub gaps: Vec<Gap>,
    /// Notes and reports that the EHR has, but that are too old to be among those read.
    pub older_notes: usize,
    /// Those that a note could be filed under, the latest first.
    pub encounters: Vec<Encounter>,
}

impl Ehr {
    /// Fails only if the patient cannot be read. Any other failure becomes a gap.
    pub fn read_chart(
        &self,
        grant: &Grant,
        patient: &str,
        window: Window,
        zone: TimeZone,
    ) -> Result<LiveChart, Error> {
        let (fhir, now) = (Fhir::new(self, grant), Timestamp::now());
        let mut resources = vec![fhir.read(&format!("Patient/{patient}"))?];
        let earliest = Some(window.earliest(Kind::Lab, wall_clock(now, &zone))).filter(|it| it.year() > 1900);
        let parts: Vec<_> = PARTS.iter().filter(|(_, _, resource)| self.profile.serves(resource)).collect();
        let read = |&&(part, _, resource): &&(Part, &str, &str)| {
            let since = match part {
                Part::Doses => Some(now - DOSE_HISTORY),
                _ => earliest.and_then(|it| zone.to_timestamp(it).ok()),
            };
            Search { resource, patient, since }.run(&fhir, &self.profile.searches[&part])
        };
        let (mut gaps, mut older_notes) = (Vec::new(), 0);
        for (&&(part, name, _), (mut found, outcome)) in parts.iter().zip(in_parallel(&parts, read)) {
            let is_partly_read = !found.is_empty();
            gaps.extend(outcome.err().map(|it| Gap::Search {
                part,
                name,
                is_partly_read,
                cause: it.to_string(),
            }));
            if matches!(part, Part::Notes | Part::Reports) {
                older_notes += keep_latest_notes(&mut found);
            }
            resources.extend(found);
        }
        // What cannot be fetched is counted below, as a row without a name or a note without a text.
        resources.extend(fetch_texts(&Fhir::new(self, grant), &resources));
        let unfetched = self.read_referred_to(grant, &mut resources);
        let count_of = |kind| unfetched.iter().filter(|it| **it == kind).count();

        let encounters = encounters::of(&resources, patient, &zone);
        let live = notewright_fhir::read_live(&bundle(&resources), patient, zone).map_err(|_| {
            Error::Answer("does not describe the launched patient in a form that can be read")
        })?;
        let counted = [
            (Gap::NoteTexts as fn(usize) -> Gap, live.unread_notes),
            (Gap::UnreadableRows, live.unread_rows),
            (Gap::UnknownStatus, live.rows_of_unknown_status),
            (Gap::Drugs, count_of("Medication").min(live.unread_rows)),
            (Gap::Results, count_of("Observation")),
        ];
        gaps.extend(counted.into_iter().filter(|(_, count)| *count > 0).map(|(gap, count)| gap(count)));
        Ok(LiveChart { record: live.record, gaps, older_notes, encounters })
    }

    /// Adds the drugs, authors and results that no search brought. Gives the type of each that it could not.
    fn read_referred_to(&self, grant: &Grant, resources: &mut Vec<Resource>) -> Vec<&'static str> {
        let fhir = Fhir::new(self, grant);
        let (mut asked, mut unfetched) = (BTreeSet::new(), Vec::new());
        for _ in 0..MOST_LEVELS {
            let mut addresses = references::missing(resources);
            addresses.retain(|(kind, address)| self.profile.serves(kind) && asked.insert(address.clone()));
            let answers = in_parallel(&addresses, |(_, address)| fhir.read(address));
            for ((kind, _), answer) in addresses.iter().zip(answers) {
                unfetched.extend(answer.is_err().then_some(*kind));
                resources.extend(answer);
            }
        }
        unfetched
    }
}

/// Gives the number of notes that it left out.
fn keep_latest_notes(found: &mut Vec<Resource>) -> usize {
    found.sort_by_cached_key(|it| Reverse(time_of(&it.value).to_owned()));
    let mut notes = 0;
    found.retain(|it| {
        notes += usize::from(attachments(&it.value).next().is_some());
        notes <= MOST_NOTES
    });
    notes.saturating_sub(MOST_NOTES)
}

fn time_of(note: &Value) -> &str {
    let times = ["/date", "/issued", "/effectiveDateTime", "/context/period/start", "/meta/lastUpdated"];
    times.iter().find_map(|path| note.pointer(path)?.as_str()).unwrap_or_default()
}
