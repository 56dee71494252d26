//! Which lab test or vital sign a number is a value of, in the ways that clinicians write them.

use std::ops::Range;

use notewright_chart::MeasureKey;

use crate::facts::{DRUG_UNITS, Place, is_part_of_a_name, measure_before, measure_named, possible_names};

/// After a number, these make it a time, a count or a dose.
const OTHER_UNITS: &str = "hour hours hr hrs h day days week weeks month months year years times x pm tablet tablets \
    amp amps feet foot ft m ml cc liter liters point points st nd rd th";
/// What may stand between two values of a list.
const RESULT_UNITS: &str = "mg g meq mmol u dl l k seconds sec";
const LONGEST_LIST: usize = 8;

pub struct StatedValue<'a> {
    pub key: MeasureKey,
    /// The words that lead up to it, nearest first.
    pub lead: Vec<Place<'a>>,
    pub place: Place<'a>,
    /// That word, one side of its slash, or all of "120 over 80".
    pub bytes: Range<usize>,
}

/// The value that this number is, or all those of the list that it opens.
pub fn stated_values(number: Place) -> Vec<StatedValue> {
    listed_values(number).unwrap_or_else(|| single_value(number).into_iter().collect())
}

/// Follows a trend such as "from 3.1 to 3.4 -> 4.1".
pub fn single_value(place: Place) -> Option<StatedValue> {
    let mut first = place;
    for _ in 0..LONGEST_LIST {
        let earlier = if is_arrow(&first) {
            first.previous()
        } else {
            first.previous().filter(|to| to.is("to")).and_then(|to| to.previous())
        };
        match earlier.filter(|earlier| earlier.word().is_number() && !is_part_of_a_name(earlier)) {
            Some(earlier) => first = earlier,
            None => break,
        }
    }
    let (mut key, links) = measure_before(&first).or_else(|| Some((measure_before_comma(&first)?, 0)))?;
    // One value for this pair is the INR.
    if key.as_str() == "pt inr" {
        key = MeasureKey::of_chart_name("INR");
    }
    let mut lead = lead(&first, &first.backwards().nth(links)?);
    if first.word().bytes != place.word().bytes {
        lead.retain(|word| !word.is("from"));
    }
    let over = place.next().filter(|over| over.is("over") && key.as_str() == "blood pressure");
    let last = over.and_then(|over| over.next()).filter(|lower| lower.word().is_number()).unwrap_or(place);
    Some(StatedValue { key, lead, place, bytes: place.word().bytes.start..last.word().bytes.end })
}

/// "Sodium, 138; potassium, 4.1 mEq/L", but not "138 sodium, 4.1 potassium".
fn measure_before_comma(value: &Place) -> Option<MeasureKey> {
    let ends_item =
        value.next().is_none_or(|next| next.word().gap.contains([',', ';']) || next.is(RESULT_UNITS));
    measure_named(&value.previous().filter(|_| value.word().gap == ", " && ends_item)?)
}

/// "BUN/Cr 18/1.2" and "hemoglobin and hematocrit were 9 and 27".
fn listed_values(first: Place) -> Option<Vec<StatedValue>> {
    let values: Vec<_> =
        std::iter::successors(Some(first), next_in_list).take(LONGEST_LIST).flat_map(parts).collect();
    if values.len() < 2 {
        return None;
    }
    let (keys, first_name) = possible_names(&first).find_map(|last| listed_names(last, values.len()))?;
    // A pressure has a slash of its own, and "urine" before the first name may hold for the others.
    if keys.iter().any(|key| key.as_str() == "blood pressure" || key.is_qualified()) {
        return Some(Vec::new());
    }
    let lead = lead(&first, &first_name);
    let stated = |(key, (place, bytes))| StatedValue { key, lead: lead.clone(), place, bytes };
    Some(keys.into_iter().zip(values).map(stated).collect())
}

fn next_in_list<'a>(value: &Place<'a>) -> Option<Place<'a>> {
    let next = value.forwards().take(3).find(|word| !word.is(RESULT_UNITS))?;
    let next =
        if next.is("and") { next.next() } else { next.word().gap.contains([',', '/']).then_some(next) };
    next.filter(|next| next.word().is_number())
}

fn parts(value: Place) -> impl Iterator<Item = (Place, Range<usize>)> {
    value.word().text.split('/').scan(value.word().bytes.start, move |start, part| {
        let bytes = *start..*start + part.len();
        *start = bytes.end + 1;
        Some((value, bytes))
    })
}

/// From two to `most` names in a row that end at `last`, and the word that the first of them ends with.
fn listed_names(mut last: Place, most: usize) -> Option<(Vec<MeasureKey>, Place)> {
    let mut keys = Vec::new();
    while keys.len() + 1 < most
        && let Some((start, earlier)) = separator_before(last)
    {
        if last.is("h") && earlier.is("h") {
            return Some((["hemoglobin", "hematocrit"].map(MeasureKey::of_chart_name).into(), earlier));
        }
        let Some(key) = name_from(start, last).filter(|_| name_ending(earlier).is_some()) else { break };
        keys.insert(0, key);
        last = earlier;
    }
    keys.insert(0, name_ending(last)?);
    (keys.len() > 1).then_some((keys, last))
}

/// The first word of the item that ends at `last`, and the last word of the item before.
fn separator_before(last: Place) -> Option<(Place, Place)> {
    let mut words = std::iter::once(last).chain(last.backwards()).take(4);
    let start = words.find(|word| word.word().gap.contains(['/', '&', ',']) || word.follows("and"))?;
    Some((start, start.backwards().find(|word| !word.is("and"))?))
}

/// A slash before a name would make it another measure, so a list's item is read alone.
fn name_ending(last: Place) -> Option<MeasureKey> {
    separator_before(last).map_or_else(|| measure_named(&last), |(start, _)| name_from(start, last))
}

fn name_from(start: Place, last: Place) -> Option<MeasureKey> {
    let item = &last.passage.text[start.word().bytes.start..last.word().bytes.end];
    MeasureKey::named_at_end(item, &last.known.measures)
}

/// From the value back to the `name`, and on as far as the name's clause goes.
fn lead<'a>(value: &Place<'a>, name: &Place<'a>) -> Vec<Place<'a>> {
    let in_clause = |word: &Place| {
        !word.word().is_number() && word.next().is_some_and(|next| !next.word().gap.contains([',', ';']))
    };
    let to_name = value.backwards().take_while(|word| word.word().bytes.start >= name.word().bytes.start);
    to_name.chain(name.backwards().take(4).take_while(in_clause)).collect()
}

pub fn is_arrow(place: &Place) -> bool {
    ["->", "→", "=>"].iter().any(|arrow| place.word().gap.contains(arrow))
}

/// "Potassium 40 mEq" is a dose, and "potassium 4 mEq/L" a value.
pub fn is_dose_or_time(place: &Place) -> bool {
    let Some(unit) = place.next().filter(|unit| unit.word().gap.trim().is_empty()) else { return false };
    let denominator = unit
        .next()
        .and_then(|per| if per.is("per") { per.next() } else { (per.word().gap == "/").then_some(per) });
    let is_concentration = denominator
        .is_some_and(|it| !it.word().is_number() && !it.is("day d dose hour hr"))
        || place.passage.text[unit.word().bytes.end..].starts_with('%');
    let is_power_of_ten = unit.is("x") && unit.precedes("10");
    let is_short_for_a_test = unit.word().is_all_capitals() && unit.is("hr h");
    (unit.is(DRUG_UNITS) && unit.word().text != "Mg" && !is_concentration)
        || (unit.is(OTHER_UNITS) && !is_short_for_a_test && !is_power_of_ten && !is_concentration)
}
