//! What has changed since the last note, in full: for the clinician to read, where `news` is to remind them.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use notewright_chart::{Chart, Ending, Medication, Note};

use super::news::Movement;
use super::results::SHARP_STEPS;
use super::{Facts, Order, Standing};
use crate::words::is_listed;
use crate::{Row, Section, ending_word};

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// Outside a stay a chart keeps stopped orders this long, and without them a new dose would pass for a new drug.
const MONTH: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Debug, PartialEq)]
pub struct Change {
    pub kind: ChangeKind,
    /// The fact as a sentence for the note.
    pub sentence: String,
    /// The present row, and then the one that it follows. For a stopped order, then one of its drug that goes on.
    pub rows: Vec<Row>,
}

/// In the order of reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeKind {
    Critical,
    Culture,
    Rose,
    Fell,
    Started,
    Changed,
    Held,
    Stopped,
    /// Ordered and ended meanwhile, as a single dose is.
    Brief,
}

/// From when changes count, and the note of that time if there is one.
pub fn start_of_changes(chart: &Chart, now: DateTime) -> (DateTime, Option<&Note>) {
    // A nurse's note at dawn must not hide the night from the doctor, nor an addendum the day since its note.
    let is_minor = |note: &Note| {
        let title = note.note_type.to_lowercase();
        note.is_addendum
            || title.split(|it: char| !it.is_alphabetic()).any(|word| is_listed("ancillary", word))
    };
    let notes = chart.notes.iter().filter(|note| note.time >= chart.admitted);
    let last =
        notes.filter_map(|note| Some((note.time?, note))).max_by_key(|(time, note)| (!is_minor(note), *time));
    match last {
        Some((time, _)) if chart.admitted.is_none() && now.duration_since(time) > MONTH => {
            (now.saturating_sub(MONTH), None)
        }
        Some((time, note)) if !is_minor(note) || now.duration_since(time) > DAY => (time, Some(note)),
        _ => (now.saturating_sub(DAY), None),
    }
}

impl Facts {
    pub fn changes(&self, since: DateTime) -> Vec<Change> {
        let mut all = self.changed_results(since);
        all.extend(self.new_cultures(since));
        let mut by_drug: BTreeMap<Vec<String>, Vec<&Order>> = BTreeMap::new();
        for order in self.orders.iter().filter(|order| order.standing != Standing::Home) {
            let drug = Some(order.ingredients.clone()).filter(|it| !it.is_empty());
            by_drug
                .entry(drug.unwrap_or_else(|| vec![order.medication.name.to_lowercase()]))
                .or_default()
                .push(order);
        }
        all.extend(by_drug.values().flat_map(|orders| changed_orders(orders, since)));
        // Results keep the order of their panels, whichever way they moved.
        all.sort_by_key(|it| if it.kind == ChangeKind::Fell { ChangeKind::Rose } else { it.kind });
        all
    }

    fn changed_results(&self, since: DateTime) -> Vec<Change> {
        let Some(hours) = self.hours_since(Some(since)) else { return Vec::new() };
        let mut measures: Vec<_> = self.results.iter().collect();
        measures.sort_by_cached_key(|(measure, _)| measure.reading_order());
        let changes = measures.into_iter().filter_map(|(measure, results)| {
            let (ranges, movement) = (measure.ranges()?, Movement::of(measure, results, hours)?);
            let latest = movement.latest;
            // The others have their range, and their last value says little.
            if latest.row.0 == Section::Vitals && !is_listed("slow", measure.as_str()) {
                return None;
            }
            let kind = if movement.is_critical {
                ChangeKind::Critical
            } else {
                let from = movement.comparable()?.value;
                let is_normal = ranges.normal.contains(&from) && ranges.normal.contains(&latest.value);
                let is_watched = is_listed("watched", measure.as_str()) || latest.row.0 == Section::Vitals;
                let steps = match (is_watched, is_normal) {
                    (true, false) => 1.0,
                    (false, true) => return None,
                    _ => SHARP_STEPS,
                };
                if (latest.value - from).abs() < steps * ranges.step_at(from.min(latest.value)) {
                    return None;
                }
                if latest.value > from { ChangeKind::Rose } else { ChangeKind::Fell }
            };
            let from = movement.comparable().map(|it| it.row);
            Some(Change {
                kind,
                sentence: self.sentence_of(&movement),
                rows: [latest.row].into_iter().chain(from).collect(),
            })
        });
        changes.collect()
    }

    /// A culture is dated by its collection, so one that grew days later counts until a note has named it.
    fn new_cultures(&self, since: DateTime) -> Vec<Change> {
        let untold: Vec<Row> = self.news_of_cultures().flat_map(|news| news.rows).collect();
        let cultures = self.chart.microbiology.iter().enumerate().rev().filter_map(|(index, culture)| {
            let (row, time) = ((Section::Microbiology, index), culture.time?);
            let result = culture.result.trim_end_matches('.');
            let sentence = format!("{} ({}): {result}.", culture.specimen, time.date());
            (time > since || untold.contains(&row)).then(|| Change {
                kind: ChangeKind::Culture,
                sentence,
                rows: vec![row],
            })
        });
        cultures.collect()
    }
}

/// `orders` are of one drug.
fn changed_orders(orders: &[&Order], since: DateTime) -> Vec<Change> {
    let is_new = |order: &Order| order.medication.start > Some(since);
    let ended = orders.iter().copied().filter(|order| order.end >= Some(since));
    let (brief, mut old): (Vec<&Order>, Vec<&Order>) =
        ended.partition(|order| order.standing != Standing::Ended(Ending::Held) && is_new(order));
    // A single dose that has run out was not stopped.
    old.retain(|order| !order.dosing.is_once());
    let mut changes = Vec::new();
    let mut add = |kind, sentence, rows: &[&Order]| {
        changes.push(Change { kind, sentence, rows: rows.iter().map(|order| order.row).collect() });
    };
    for &order in orders.iter().filter(|order| order.is_active() && is_new(order)) {
        let drug = &order.medication;
        let could_precede = |it: &Order| {
            it.standing == Standing::Ended(Ending::Stopped)
                && it.dosing.as_needed == order.dosing.as_needed
                && !order.dosing.is_once()
        };
        let candidates = old.iter().enumerate().filter(|(_, it)| could_precede(it));
        let best = candidates
            .max_by_key(|(_, it)| (it.medication.name == drug.name, it.medication.route == drug.route));
        match best.map(|(place, _)| place).map(|place| old.remove(place)) {
            Some(before) if before.medication.to_string().eq_ignore_ascii_case(&drug.to_string()) => {}
            Some(before) => {
                let from = unlike(&before.medication, drug);
                add(ChangeKind::Changed, format!("{drug}, changed from {from}."), &[order, before]);
            }
            None if order.dosing.is_once() => add(ChangeKind::Started, format!("{drug} ordered."), &[order]),
            None => add(ChangeKind::Started, format!("{drug} started."), &[order]),
        }
    }
    for order in old {
        let Standing::Ended(ending) = order.standing else { continue };
        let kind = if ending == Ending::Held { ChangeKind::Held } else { ChangeKind::Stopped };
        let ended = format!("{} {}", order.medication, ending_word(ending));
        // Without this it would read as if the drug were no longer given.
        match orders.iter().find(|it| it.is_active() && !it.dosing.is_once()) {
            Some(other) => add(kind, format!("{ended}; {} continues.", other.medication), &[order, other]),
            None => add(kind, format!("{ended}."), &[order]),
        }
    }
    for order in brief {
        add(ChangeKind::Brief, format!("{} was ordered and has ended.", order.medication), &[order]);
    }
    changes
}

/// The earlier order, without its name if that is the same.
fn unlike(before: &Medication, now: &Medication) -> String {
    let whole = before.to_string();
    let details = whole[before.name.len()..].trim_start();
    if before.name.eq_ignore_ascii_case(&now.name) && !details.is_empty() {
        details.to_owned()
    } else {
        whole
    }
}
