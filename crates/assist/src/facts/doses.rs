//! A dose: its number, its unit, and how often and by which route it is given.

use notewright_chart::DrugMention;

use super::numbers::{is_part_of_a_name, is_quantity};
use super::{Place, Verdict};

pub const DRUG_UNITS: &str =
    "mg mcg g gm gram grams milligram milligrams microgram micrograms unit units iu meq mmol";
const OTHER_UNITS: &str = "ml cc percent tablet tablets tab tabs capsule capsules puff puffs drop drops";
/// The single letters begin "b.i.d.", "p.o." and their like.
const SCHEDULES: &str = "daily nightly weekly monthly once twice every bid tid qid qd qhs hs qam qpm prn bedtime \
    po iv im sc sq orally intravenously subcutaneously b t q p";
/// How many words after a drug's name may still belong to its dose.
const REACH: usize = 7;

pub fn judge(place: &Place) -> Verdict {
    let is_amount = is_quantity(place) && !is_part_of_a_name(place);
    let amount_before = place.previous().filter(is_quantity);
    let is_unit = amount_before.is_some() && (place.is(DRUG_UNITS) || place.is(OTHER_UNITS));
    if !is_amount && !is_unit && !place.is(SCHEDULES) {
        return None;
    }
    let Some((drug, distance)) = drug_before(place) else {
        // Whatever "40 mg" belongs to, the wrong unit would be a wrong dose.
        let is_dose = (is_unit && place.is(DRUG_UNITS)) || (is_amount && place.precedes(DRUG_UNITS));
        return is_dose.then(|| {
            place.is_clearly_begun() || place.is_in_note(2, 0) || (is_unit && place.is_in_note(1, 0))
        });
    };
    let word = &place.word().lower;
    let orders = || place.known.orders_of(&drug.ingredients);
    let has_dose = orders().any(|order| !order.amounts.is_empty());
    let is_ordered = orders().any(|order| match amount_before {
        _ if is_amount => distance <= 2 && order.amounts.iter().any(|(amount, _)| amount == word),
        Some(amount) if is_unit => order.amounts.contains(&(amount.word().lower.clone(), word.clone())),
        _ => order.wording.has_text(word),
    });
    // An earlier note's dose may have been changed since, so it counts only where no order gives one.
    let is_repeated =
        if has_dose { place.is_in_note(distance, 0) } else { place.is_in_note_or_history(distance, 0) };
    Some(is_ordered || is_repeated || place.is_clearly_begun())
}

/// The nearest drug before `place` in its sentence, and how many words back its last word stands.
fn drug_before(place: &Place) -> Option<(DrugMention, usize)> {
    let start = place.backwards().take(REACH + 3).last()?.word().bytes.start;
    let drug = place.known.drugs.mentions(&place.passage.text[start..place.word().bytes.start]).pop()?;
    let distance = 1 + place.backwards().position(|word| word.word().bytes.start < start + drug.bytes.end)?;
    (distance <= REACH).then_some((drug, distance))
}
