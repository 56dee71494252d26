//! How a chart is laid out for reading, as JSON. It points into the chart's lists and repeats little of them.

use jiff::civil::DateTime;
use notewright_chart::{Chart, DrugNames, Measurement, OrderGroup, Stay, panels};
use notewright_engine::serving::Surroundings;
use notewright_text::{Change, ChangeKind, ChartRow, Facts, VitalRange, start_of_changes, vital_ranges};
use serde::Serialize;
use utoipa::ToSchema;

use super::review::RowBody;

#[derive(Serialize, ToSchema)]
pub(crate) struct Overview {
    /// From when `changes` count.
    #[schema(value_type = String)]
    since: DateTime,
    /// The type of the note that was written then. Null if `since` is a day or a month ago for lack of one.
    since_note: Option<String>,
    changes: Vec<ChangeBody>,
    /// Over the last 24 hours, whatever the window.
    vital_ranges: Vec<RangeBody>,
    /// For each of the chart's `medications`: scheduled, infusion, once, as_needed, or unstated without a frequency.
    medication_groups: Vec<&'static str>,
    labs: Vec<PanelBody>,
    vitals: Vec<PanelBody>,
    /// The lists that the window has cut. The window `all` gives the rest.
    cuts: Vec<Cut>,
    /// Where the window's results begin. Null if it has no such limit.
    #[schema(value_type = Option<String>)]
    results_from: Option<DateTime>,
    /// All of the patient's stays, also those after the chart's time. Oldest first.
    stays: Vec<StayBody>,
    /// Now, or the end of a record that is closed or lies in the future.
    #[schema(value_type = String)]
    present: DateTime,
}

#[derive(Serialize, ToSchema)]
struct ChangeBody {
    /// critical, culture, rose, fell, started, changed, held, stopped, or brief for an order that began and ended.
    kind: &'static str,
    /// The fact as a sentence for the note.
    text: String,
    /// The present row, and then the one that it follows. For a stopped order, then one of its drug that goes on.
    evidence: Vec<RowBody>,
}

#[derive(Serialize, ToSchema)]
struct RangeBody {
    name: String,
    /// As in "72-104" or "98-142/55-80", or the one value.
    range: String,
    latest: String,
    unit: Option<String>,
    critical: bool,
}

#[derive(Serialize, ToSchema)]
struct PanelBody {
    title: &'static str,
    tests: Vec<TestBody>,
}

/// The results of one name and unit.
#[derive(Serialize, ToSchema)]
struct TestBody {
    label: String,
    /// What notes call it, such as "K".
    names: Vec<&'static str>,
    /// Places in the chart's list, oldest first.
    rows: Vec<usize>,
}

#[derive(Serialize, ToSchema)]
struct Cut {
    /// notes, labs, vitals or microbiology.
    section: &'static str,
    shown: usize,
    /// Among the latest 10,000 rows of the kind. Null where an EHR was not asked for the rest.
    total: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct StayBody {
    #[schema(value_type = String)]
    admitted: DateTime,
    #[schema(value_type = Option<String>)]
    discharged: Option<DateTime>,
    /// The `at` for this stay's chart: its last moment with the patient alive and its orders running.
    #[schema(value_type = String)]
    at: DateTime,
}

impl Overview {
    pub fn new(chart: &Chart, at: DateTime, around: Surroundings) -> Self {
        let (since, note) = start_of_changes(&around.whole, at);
        let change = |Change { kind, sentence, rows }| ChangeBody {
            kind: change_name(kind),
            text: sentence,
            evidence: rows
                .into_iter()
                .map(|(section, index)| ChartRow::new(chart, section, index).into())
                .collect(),
        };
        let range = |VitalRange { name, range, latest, unit, is_critical }| RangeBody {
            name,
            range,
            latest,
            unit,
            critical: is_critical,
        };
        let stay = |Stay { admitted, discharged, opens_at }| StayBody { admitted, discharged, at: opens_at };
        Self {
            since,
            since_note: note.map(|note| note.note_type.clone()),
            changes: Facts::new(chart, &DrugNames::built_in(), "")
                .changes(since)
                .into_iter()
                .map(change)
                .collect(),
            vital_ranges: vital_ranges(&around.whole).into_iter().map(range).collect(),
            medication_groups: chart.medications.iter().map(|order| group_name(order.group())).collect(),
            labs: panels_of(&chart.labs),
            vitals: panels_of(&chart.vitals),
            cuts: cuts(chart, &around),
            results_from: around.results_from,
            present: around.present,
            stays: around.stays.into_iter().map(stay).collect(),
        }
    }
}

fn cuts(
    chart: &Chart,
    Surroundings { whole, has_unread_results, has_unread_notes, .. }: &Surroundings,
) -> Vec<Cut> {
    let lists = [
        ("notes", chart.notes.len(), whole.notes.len(), *has_unread_notes),
        ("labs", chart.labs.len(), whole.labs.len(), *has_unread_results),
        ("vitals", chart.vitals.len(), whole.vitals.len(), *has_unread_results),
        ("microbiology", chart.microbiology.len(), whole.microbiology.len(), *has_unread_results),
    ];
    let cut = |(section, shown, total, is_unread): (_, usize, usize, bool)| {
        (is_unread || shown < total).then_some(Cut { section, shown, total: (!is_unread).then_some(total) })
    };
    lists.into_iter().filter_map(cut).collect()
}

fn panels_of(results: &[Measurement]) -> Vec<PanelBody> {
    let panels = panels(results).into_iter().map(|panel| PanelBody {
        title: panel.title,
        tests: panel
            .tests
            .into_iter()
            .map(|test| TestBody { label: test.label, names: test.names, rows: test.rows })
            .collect(),
    });
    panels.collect()
}

fn change_name(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::Critical => "critical",
        ChangeKind::Culture => "culture",
        ChangeKind::Rose => "rose",
        ChangeKind::Fell => "fell",
        ChangeKind::Started => "started",
        ChangeKind::Changed => "changed",
        ChangeKind::Held => "held",
        ChangeKind::Stopped => "stopped",
        ChangeKind::Brief => "brief",
    }
}

fn group_name(group: OrderGroup) -> &'static str {
    match group {
        OrderGroup::Scheduled => "scheduled",
        OrderGroup::Infusion => "infusion",
        OrderGroup::Once => "once",
        OrderGroup::AsNeeded => "as_needed",
        OrderGroup::Unstated => "unstated",
    }
}
