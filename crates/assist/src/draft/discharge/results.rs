//! Values as a clinician writes them: the last vital signs and labs.

use jiff::civil::Date;
use notewright_chart::{MeasureKey, Measurement};
use notewright_text::{Claim, Row, Section, cased_like, usual_results};

use super::stay::Stay;
use crate::draft::Piece;
use crate::draft::fields::join;

const OLDEST_VITAL_DAYS: i32 = 2;

pub struct Value<'a> {
    pub row: Row,
    pub day: Date,
    /// In the measure's first unit.
    pub number: f64,
    charted: &'a Measurement,
    figures: &'a str,
}

impl Value<'_> {
    /// The unit is left out only where it is the usual one.
    pub fn text(&self) -> String {
        let is_usual = self.charted.quantity().is_some_and(|it| it.number == self.number);
        let is_spoken = usual_results("with unit")
            .any(|it| MeasureKey::of_chart_name(it) == MeasureKey::of_chart_name(&self.charted.name));
        let unit = self.charted.unit.as_deref().filter(|_| !is_usual || is_spoken);
        let space = if unit.is_none_or(|it| it == "%") { "" } else { " " };
        format!("{}{space}{}", self.figures, unit.unwrap_or_default())
    }
}

/// Oldest first.
pub fn values<'a>(stay: &Stay<'a>, section: Section, measure: &MeasureKey) -> Vec<Value<'a>> {
    let list = if section == Section::Vitals { &stay.chart.vitals } else { &stay.chart.labs };
    let mut keys = std::collections::HashMap::new();
    let value = |(index, charted): (usize, &'a Measurement)| {
        let is_of_measure = *keys
            .entry(&charted.name)
            .or_insert_with(|| MeasureKey::of_chart_name(&charted.name) == *measure);
        let time = charted.time.filter(|&time| is_of_measure && stay.has(time))?;
        let quantity = charted.quantity()?;
        let number = match measure.ranges() {
            Some(ranges) => ranges.scale_of(&quantity)?.to_first_unit(quantity.number),
            None => quantity.number,
        };
        Some(Value {
            row: (section, index),
            day: time.date(),
            number,
            charted,
            figures: charted.value.trim(),
        })
    };
    list.iter().enumerate().filter_map(value).collect()
}

/// As the team last wrote it, or else the usual short name.
pub fn name(stay: &Stay, measure: &MeasureKey, value: &Value) -> String {
    let is_its_name = |name: &&str| MeasureKey::of_chart_name(name) == *measure;
    let mentions = stay.notes.iter().rev().flat_map(|note| note.document.mentions().rev());
    let own =
        mentions.filter(|it| matches!(&it.2.claim, Claim::Value { measure: own, .. } if own == measure));
    let written = own.filter(|it| it.2.context.edge.is_none()).filter_map(|(_, line, it)| {
        let lead = line.text.get(it.statement.start..it.span.start)?.trim_end_matches([' ', ':']);
        lead.strip_suffix(" is").or(Some(lead)).filter(is_its_name)
    });
    // A table's capitals are no one's way of writing.
    let mut written = written.filter(|name| {
        name.contains(char::is_lowercase) && name.chars().all(|it| it.is_alphabetic() || it == ' ')
    });
    let mut usual = ["vitals", "labs", "further"].into_iter().flat_map(usual_results);
    let name = written.next().or_else(|| usual.find(is_its_name)).unwrap_or(&value.charted.name);
    if name.contains(char::is_uppercase) { name.to_owned() } else { cased_like("Name", name) }
}

pub fn vitals(stay: &Stay) -> Vec<Piece> {
    let mut all: Vec<_> =
        usual_results("vitals").filter_map(|name| latest(stay, Section::Vitals, name)).collect();
    // The weight on admission is no vital sign of the discharge.
    let newest = all.iter().map(|it| it.1.day).max();
    all.retain(|it| newest.is_some_and(|newest| (newest - it.1.day).get_days() <= OLDEST_VITAL_DAYS));
    by_day(stay, all)
}

/// The usual ones, and further ones that are still out of range.
pub fn labs(stay: &Stay) -> Vec<Piece> {
    let last = |list| usual_results(list).filter_map(|name| latest(stay, Section::Labs, name));
    let is_out = |(name, value): &(&str, Value)| {
        value.charted.abnormal
            && MeasureKey::of_chart_name(name).ranges().is_none_or(|it| !it.normal.contains(&value.number))
    };
    by_day(stay, last("labs").chain(last("further").filter(is_out)).collect())
}

fn latest<'a>(stay: &Stay<'a>, section: Section, name: &'static str) -> Option<(&'static str, Value<'a>)> {
    let measure = MeasureKey::of_chart_name(name);
    // A pressure may be charted as two rows.
    let joined = || {
        let result = stay.known.facts.results_of(&measure).last().filter(|it| it.row.0 == Section::Vitals)?;
        let charted = &stay.chart.vitals[result.row.1];
        let day = charted.time.filter(|&time| stay.has(time) && result.quantity.lower.is_some())?.date();
        Some(Value { row: result.row, day, number: result.value, charted, figures: &result.text })
    };
    Some((name, joined().or_else(|| values(stay, section, &measure).pop())?))
}

/// Newest first. Results from before today carry their date.
fn by_day(stay: &Stay, mut all: Vec<(&str, Value)>) -> Vec<Piece> {
    all.sort_by_key(|it| std::cmp::Reverse(it.1.day));
    let of_a_day = |all: &[(&str, Value)]| {
        let first = &all[0].1;
        let date =
            (first.day != stay.today).then(|| stay.charted(format!("{}: ", stay.date(first.day)), first.row));
        let items = all.iter().map(|(usual, it)| {
            vec![stay.charted(
                format!("{} {}", name(stay, &MeasureKey::of_chart_name(usual), it), it.text()),
                it.row,
            )]
        });
        date.into_iter().chain(join(items, ", ")).collect()
    };
    join(all.chunk_by(|one, other| one.1.day == other.1.day).map(of_a_day), ". ")
}
