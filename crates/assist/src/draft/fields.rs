//! The chart's fields as text, for drafts and for dot phrases.

use std::collections::HashSet;

use notewright_chart::{Chart, MeasureKey, Measurement};
use notewright_text::{ChartRow, Mention, Section, Topic, Wording, sex_word};

use super::{BLANK, Origin, Piece};
use crate::known::Known;

/// Each name, typed after a dot, and its template.
pub const BUILT_IN_PHRASES: [(&str, &str); 6] = [
    ("allergies", "{allergies}"),
    ("labs", "{labs}"),
    ("lastnote", "{lastnote}"),
    ("meds", "{meds}"),
    ("problems", "{problems}"),
    ("vitals", "{vitals}"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Medications,
    Allergies,
    Problems,
    Labs,
    Vitals,
}

/// Fills in `{age}`, `{sex}`, `{name}`, `{meds}`, `{allergies}`, `{problems}`, `{labs}`, `{vitals}`, `{lastnote}`,
/// and `{lab:K}` or `{vital:BP}` for one latest value. What the chart lacks becomes a blank; other braces stay.
pub fn expand(template: &str, chart: &Chart) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let add_text = |pieces: &mut Vec<Piece>, text: &str| {
        let parts = text.split(BLANK).map(|part| [Piece::blank(), Piece::structure(part)]);
        pieces.extend(parts.flatten().skip(1).filter(|piece| !piece.text.is_empty()));
    };
    let mut written = 0;
    for (start, _) in template.match_indices('{') {
        let rest = &template[start + 1..];
        let Some(length) = rest.find(['{', '}']).filter(|&length| rest[length..].starts_with('}')) else {
            continue;
        };
        let starts_line = start == 0 || template[..start].ends_with('\n');
        if let Some(filled) = field(&rest[..length], chart, starts_line) {
            add_text(&mut pieces, &template[written..start]);
            pieces.extend(if filled.is_empty() { vec![Piece::blank()] } else { filled });
            written = start + length + 2;
        }
    }
    add_text(&mut pieces, &template[written..]);
    pieces
}

pub fn join(parts: impl IntoIterator<Item = Vec<Piece>>, separator: &str) -> Vec<Piece> {
    parts.into_iter().flat_map(|part| [Piece::structure(separator)].into_iter().chain(part)).skip(1).collect()
}

/// The row and the value of the latest result of a measure.
fn latest_result(chart: &Chart, key: &MeasureKey) -> Option<(ChartRow, String)> {
    [(Section::Vitals, &chart.vitals), (Section::Labs, &chart.labs)].into_iter().find_map(
        |(section, results)| {
            let index = results
                .iter()
                .rposition(|it| MeasureKey::of_chart_name(&it.name) == *key && !it.is_impossible())?;
            Some((ChartRow::new(chart, section, index), results[index].value.clone()))
        },
    )
}

impl List {
    pub(super) fn of(topic: Topic) -> Option<Self> {
        Some(match topic {
            Topic::Medications => Self::Medications,
            Topic::Allergies => Self::Allergies,
            Topic::Problems => Self::Problems,
            Topic::Labs => Self::Labs,
            Topic::Vitals => Self::Vitals,
            _ => return None,
        })
    }

    pub fn items(self, chart: &Chart) -> Vec<Piece> {
        let rows = |section, count| (0..count).map(move |index| ChartRow::new(chart, section, index));
        let verbatim = |section, count| {
            rows(section, count).map(|row| Piece::from_chart(row.text.clone(), row)).collect()
        };
        let results = |section, all: &[Measurement]| {
            let piece = |index: usize| {
                Piece::from_chart(all[index].to_string(), ChartRow::new(chart, section, index))
            };
            of_the_last_day(all).into_iter().map(piece).collect()
        };
        match self {
            Self::Medications => verbatim(Section::Medications, chart.medications.len()),
            Self::Allergies => verbatim(Section::Allergies, chart.allergies.len()),
            Self::Problems => verbatim(Section::Problems, chart.problems.len()),
            Self::Labs => results(Section::Labs, &chart.labs),
            Self::Vitals => results(Section::Vitals, &chart.vitals),
        }
    }

    /// Empty if the chart has none. Results run on in a line and end with their date, since they may be old.
    pub fn write(self, chart: &Chart, may_take_lines: bool) -> Vec<Piece> {
        let items = self.items(chart).into_iter();
        let results = match self {
            Self::Labs => &chart.labs,
            Self::Vitals => &chart.vitals,
            _ if may_take_lines && items.len() > 1 => {
                return join(items.map(|item| vec![Piece::structure("- "), item]), "\n");
            }
            _ => return join(items.map(|item| vec![item]), "; "),
        };
        let mut pieces = join(items.map(|item| vec![item]), "; ");
        if let Some(time) = results.last().and_then(|last| last.time).filter(|_| !pieces.is_empty()) {
            let section = if self == Self::Labs { Section::Labs } else { Section::Vitals };
            pieces.push(Piece::from_chart(
                format!(" ({})", time.date()),
                ChartRow::new(chart, section, results.len() - 1),
            ));
        }
        pieces
    }

    /// The items that `typed` does not name yet.
    pub(super) fn unlisted(self, known: &Known, typed: &str) -> Vec<Vec<Piece>> {
        let (reader, wording) = (&known.facts.reader, Wording::of(typed));
        let document = reader.read(typed);
        let is_named = |item: &Piece| {
            let own = reader.read(&item.text);
            let is_same = |one: &Mention, other: &Mention| match (one.drug(), other.drug()) {
                (Some(one), Some(other)) => one.ingredients == other.ingredients && one.class == other.class,
                _ => one.measures().iter().any(|measure| other.measures().contains(measure)),
            };
            wording.has(&item.text)
                || own
                    .mentions()
                    .any(|(_, _, one)| document.mentions().any(|(_, _, other)| is_same(one, other)))
        };
        self.items(&known.facts.chart)
            .into_iter()
            .filter(|item| !is_named(item))
            .map(|item| vec![item])
            .collect()
    }
}

/// None for an unknown field.
fn field(name: &str, chart: &Chart, starts_line: bool) -> Option<Vec<Piece>> {
    let of_patient = |text: Option<String>| {
        text.map(|text| Piece::from_chart(text, ChartRow::new(chart, Section::Patient, 0)))
    };
    let piece = match name.trim().to_lowercase().as_str() {
        "meds" => return Some(List::Medications.write(chart, starts_line)),
        "allergies" => return Some(List::Allergies.write(chart, false)),
        "problems" => return Some(List::Problems.write(chart, starts_line)),
        "labs" => return Some(List::Labs.write(chart, false)),
        "vitals" => return Some(List::Vitals.write(chart, false)),
        "age" => of_patient(chart.spoken_age().map(|age| age.to_string().replace(" years", ""))),
        "sex" => of_patient(chart.sex.map(|sex| sex_word(sex).to_owned())),
        "name" => of_patient(chart.name.clone()),
        "lastnote" => chart.notes.last().map(|note| Piece {
            text: note.text.trim().replace("\r\n", "\n"),
            origin: Origin::Carried(ChartRow::new(chart, Section::Notes, chart.notes.len() - 1)),
        }),
        other => {
            let measure = other.strip_prefix("lab:").or_else(|| other.strip_prefix("vital:"))?;
            latest_result(chart, &MeasureKey::of_chart_name(measure))
                .map(|(row, value)| Piece::from_chart(value, row))
        }
    };
    Some(piece.into_iter().collect())
}

/// The index of each test's latest result, of the tests that have one from the list's last day.
fn of_the_last_day(results: &[Measurement]) -> Vec<usize> {
    let day = |result: &Measurement| result.time.map(|time| time.date());
    let last_day = results.last().and_then(day);
    let mut seen = HashSet::new();
    let latest = (0..results.len()).rev().filter(|&index| {
        day(&results[index]) == last_day
            && !results[index].is_impossible()
            && seen.insert(&results[index].name)
    });
    let mut latest: Vec<_> = latest.collect();
    latest.reverse();
    latest
}
