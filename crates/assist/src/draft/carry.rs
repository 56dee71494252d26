//! Carries a section over from the patient's earlier note, without the facts that no longer hold.

use std::ops::Range;

use notewright_chart::Chart;

use super::fields::latest_result;
use super::{Origin, Piece};
use crate::chart_row::{ChartRow, Section};
use crate::check::{is_dose_or_time, single_value, stated_age};
use crate::facts::{self, Known, Passage, Place, is_about_allergy, is_part_of_a_name};
use crate::sections::sections;
use crate::words::words;

/// How many of the latest notes are searched for the section.
const NOTES_SEARCHED: usize = 10;
/// A longer section is more to proofread than to write.
const LONGEST_BYTES: usize = 6000;

/// The section of this title, after `typed`, which must be how it begins. A note of the same type comes first.
pub fn section(chart: &Chart, known: &Known, note_type: &str, title: &str, typed: &str) -> Vec<Piece> {
    let mut latest: Vec<_> = chart.notes.iter().enumerate().rev().take(NOTES_SEARCHED).collect();
    latest.sort_by_key(|(_, note)| !note.note_type.eq_ignore_ascii_case(note_type));
    let found = latest.into_iter().find_map(|(index, note)| {
        let text = note.text.replace("\r\n", "\n");
        let section = sections(&text)
            .into_iter()
            .find(|it| it.title == title && (1..=LONGEST_BYTES).contains(&it.body.len()))?;
        let start = section.body.start - section.label.start;
        Some((index, text[section.label.start..section.body.end].to_owned(), start))
    });
    let Some((index, text, start)) = found.filter(|(_, text, start)| text[*start..].starts_with(typed))
    else {
        return Vec::new();
    };
    let origin = Origin::Carried(ChartRow::new(chart, Section::Notes, index));
    let mut pieces: Vec<Piece> = Vec::new();
    let mut written = start + typed.len();
    for (bytes, replacement) in facts_in(chart, known, &text, written) {
        let between = &text[written.min(bytes.start)..bytes.start];
        let continues_blank = replacement == Origin::Blank
            && between.trim().is_empty()
            && pieces.last().is_some_and(|it| it.origin == Origin::Blank);
        if bytes.end > written && !continues_blank {
            pieces.push(Piece { text: between.to_owned(), origin: origin.clone() });
            let fact = &text[bytes.start.max(written)..bytes.end];
            pieces.push(if replacement == Origin::Blank {
                Piece::blank()
            } else {
                Piece { text: fact.to_owned(), origin: replacement }
            });
        }
        written = written.max(bytes.end);
    }
    pieces.push(Piece { text: text[written..].to_owned(), origin });
    pieces.retain(|piece| !piece.text.is_empty());
    pieces
}

/// The row of the lab or vital value that `text` ends in.
pub fn row_of_last_value(chart: &Chart, known: &Known, text: &str) -> Option<ChartRow> {
    let words = words(text);
    let passage = Passage::new(known, text, &words, 0);
    let (key, _) = passage
        .added_places()
        .skip(words.len().saturating_sub(2))
        .find_map(|place| facts::measure_before(&place))?;
    Some(latest_result(chart, &key)?.0)
}

/// In order of their start, from `start` on: the facts that the chart still has, and those to leave blank.
fn facts_in(chart: &Chart, known: &Known, text: &str, start: usize) -> Vec<(Range<usize>, Origin)> {
    let words = words(text);
    let passage = Passage::new(known, text, &words, 0);
    let mut found = Vec::new();
    for drug in known.drugs.mentions(text).into_iter().filter(|drug| drug.bytes.end > start) {
        let Some(place) = passage.places_from(drug.bytes.start).next() else { continue };
        let has_it = |ingredients: &[String]| drug.ingredients.iter().all(|it| ingredients.contains(it));
        let row = if is_about_allergy(&place) {
            let index =
                chart.allergies.iter().position(|allergy| has_it(&known.drugs.ingredients_of_order(allergy)));
            index.map(|index| ChartRow::new(chart, Section::Allergies, index))
        } else {
            let index = known.orders.iter().position(|order| has_it(&order.ingredients));
            index.map(|index| ChartRow::new(chart, Section::Medications, index))
        };
        // Without its drug, a sentence's dose and reasons would only mislead.
        let sentence = || {
            let edge = |last: Option<Place>| last.map_or(drug.bytes.clone(), |it| it.word().bytes.clone());
            edge(place.backwards().last()).start.max(start)..edge(place.forwards().last()).end
        };
        found.push(
            row.map_or_else(|| (sentence(), Origin::Blank), |row| (drug.bytes.clone(), Origin::Chart(row))),
        );
    }
    let mut is_after_a_measure = false;
    for place in passage.places_from(0) {
        is_after_a_measure &= !place.word().starts_sentence;
        if place.word().bytes.end > start {
            let origin = origin_of(chart, place, is_after_a_measure);
            found.extend(origin.map(|origin| (place.word().bytes.clone(), origin)));
        }
        is_after_a_measure = is_after_a_measure || speaks_of_a_measure(&place);
    }
    found.sort_by_key(|(bytes, _)| (bytes.start, usize::MAX - bytes.end));
    found
}

/// None for a word that is carried as it is.
fn origin_of(chart: &Chart, place: Place, is_after_a_measure: bool) -> Option<Origin> {
    let word = place.word();
    let is_number = word.is_number() && !is_part_of_a_name(&place);
    if is_number && let Some(stated) = single_value(place) {
        let latest = latest_result(chart, &stated.key)
            .filter(|(_, value)| *value == word.text && facts::still_holds(&place));
        return Some(latest.map_or(Origin::Blank, |(row, _)| Origin::Chart(row)));
    }
    // No list of wordings is complete, so a number that may be a value counts as one.
    let has_shape_of_value = place.passage.text[word.bytes.end..].starts_with('%')
        || (word.text.len() >= 5 && word.text.matches('/').count() == 1);
    let has_other_unit = is_dose_or_time(&place) || place.precedes("cm mm");
    let may_be_value =
        has_shape_of_value || ((is_after_a_measure || word.text.contains('.')) && !has_other_unit);
    let is_outgrown = stated_age(place).is_some_and(|stated| {
        !place.is_about_someone_else() && chart.age.is_none_or(|age| !stated.years.contains(&age))
    });
    ((is_number && may_be_value) || is_outgrown || !facts::still_holds(&place)).then_some(Origin::Blank)
}

fn speaks_of_a_measure(place: &Place) -> bool {
    let is_condition = ["emia", "emic", "penia", "cytosis", "cardia", "cardic"]
        .iter()
        .any(|end| place.word().lower.ends_with(end));
    is_condition || place.is("fever fevers febrile sugar sugars") || facts::measure_named(place).is_some()
}
