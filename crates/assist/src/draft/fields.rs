//! The chart's lists as text, for drafts and for dot phrases.

use notewright_chart::{Chart, NO_KNOWN_ALLERGIES, Part};
use notewright_text::{ChartRow, Mention, Reader, Section, Topic, Wording};

use super::{BLANK, Piece, values};
use crate::known::Known;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Medications,
    HomeMedications,
    Allergies,
    Problems,
    Labs,
    Vitals,
}

pub fn join(parts: impl IntoIterator<Item = Vec<Piece>>, separator: &str) -> Vec<Piece> {
    parts.into_iter().flat_map(|part| [Piece::structure(separator)].into_iter().chain(part)).skip(1).collect()
}

/// Several items take a line each, if they may.
pub fn listed(items: Vec<Piece>, may_take_lines: bool) -> Vec<Piece> {
    if may_take_lines && items.len() > 1 {
        return join(items.into_iter().map(|item| vec![Piece::structure("- "), item]), "\n");
    }
    join(items.into_iter().map(|item| vec![item]), "; ")
}

/// A blank after a list that may have more to it. An empty one stays empty, and is a blank to its caller.
pub fn left_open(list: Vec<Piece>, is_open: bool, separator: &str) -> Vec<Piece> {
    if is_open && !list.is_empty() { join([list, vec![Piece::blank()]], separator) } else { list }
}

impl List {
    /// Whether it would pass for whole, though its source did not give it in full.
    fn is_open(self, chart: &Chart) -> bool {
        chart.unread.contains(&match self {
            Self::Medications => Part::Orders,
            Self::HomeMedications => Part::HomeMedications,
            Self::Allergies => Part::Allergies,
            Self::Problems => Part::Problems,
            Self::Labs | Self::Vitals => return false,
        })
    }

    /// The list that belongs under a section's title.
    pub(super) fn under(title: &str, reader: &Reader) -> Option<Self> {
        Some(match Topic::of(title) {
            Topic::Medications => Self::Medications,
            Topic::Allergies => Self::Allergies,
            Topic::Problems => Self::Problems,
            Topic::Labs => Self::Labs,
            Topic::Vitals => Self::Vitals,
            // The reader knows the headings under which a drug is a home one.
            _ => {
                let document = reader.read(&format!("{title}:\naspirin 81 mg\n"));
                let (_, _, drug) = document.mentions().rfind(|(_, _, it)| it.drug().is_some())?;
                (drug.context.is_home && !drug.context.is_discharge).then_some(Self::HomeMedications)?
            }
        })
    }

    pub fn items(self, chart: &Chart) -> Vec<Piece> {
        let rows = |section, count| (0..count).map(move |index| ChartRow::new(chart, section, index));
        let verbatim = |section, count| {
            rows(section, count).map(|row| Piece::from_chart(row.text.clone(), row)).collect()
        };
        let results =
            |section| values::latest_set(chart, section).into_iter().flatten().map(|(_, it)| it).collect();
        match self {
            Self::Medications => verbatim(Section::Medications, chart.medications.len()),
            Self::HomeMedications => rows(Section::HomeMedications, chart.home_medications.len())
                .map(|row| Piece::from_chart(chart.home_medications[row.index].to_string(), row))
                .collect(),
            Self::Allergies => {
                let mut all: Vec<Piece> = verbatim(Section::Allergies, chart.allergies.len());
                all.retain(|it| it.text != NO_KNOWN_ALLERGIES || !self.is_open(chart));
                all
            }
            Self::Problems => verbatim(Section::Problems, chart.problems.len()),
            Self::Labs => results(Section::Labs),
            Self::Vitals => results(Section::Vitals),
        }
    }

    /// Empty if the chart has none.
    pub fn write(self, chart: &Chart, may_take_lines: bool) -> Vec<Piece> {
        match self {
            Self::Labs => values::list(chart, Section::Labs),
            Self::Vitals => values::list(chart, Section::Vitals),
            _ => {
                let items = self.items(chart);
                let separator = if may_take_lines && items.len() > 1 { "\n- " } else { "; " };
                left_open(listed(items, may_take_lines), self.is_open(chart), separator)
            }
        }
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
        let is_open = self.is_open(&known.facts.chart) && !typed.contains(BLANK);
        self.items(&known.facts.chart)
            .into_iter()
            .filter(|item| !is_named(item))
            .chain(is_open.then(Piece::blank))
            .map(|item| vec![item])
            .collect()
    }
}
