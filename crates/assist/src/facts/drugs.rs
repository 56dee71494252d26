//! Drugs' names, and the claim that there is no allergy.

use notewright_chart::DrugMention;

use super::{Place, Verdict};

const ALLERGY_WORDS: &str = "allergy allergies allergic intolerance intolerant";
pub const STILL_TAKEN: &str = "continue continues continued continuing current currently taking takes resume";
/// How far to each side a drug's name may reach.
const LONGEST_NAME_WORDS: usize = 4;

pub fn judge(place: &Place) -> Verdict {
    let denies_allergy = place.is("nkda nka") || (place.is("no none denies") && is_about_allergy(place));
    let denies_in_full =
        place.is("known") && place.follows("no") || place.is(ALLERGY_WORDS) && follows_denial(place);
    if place.known.has_allergies && (denies_allergy || denies_in_full) {
        return Some(false);
    }
    let drug = drug_at(place)?;

    let known = place.known;
    let is_allergen = drug.ingredients.iter().any(|ingredient| known.allergens.contains(ingredient));
    if is_only_reading_of_typed(place, &drug) {
        return Some(true);
    }
    if is_about_allergy(place) || is_allergen {
        return Some(is_about_allergy(place) && (is_allergen || place.is_in_note(2, 0)));
    }
    let is_ordered = known.is_ordered(&drug.ingredients);
    // A drug of an earlier note that is not on the list has most likely been stopped.
    let implies_current = !known.orders.is_empty() && place.backwards().any(|word| word.is(STILL_TAKEN));
    let is_past =
        !implies_current && drug.ingredients.iter().all(|ingredient| known.past_drugs.contains(ingredient));
    let is_in_note = || {
        let typed = &place.passage.text[..drug.bytes.start.min(place.passage.typed)];
        known.drugs.mentions(typed).iter().any(|earlier| earlier.ingredients == drug.ingredients)
    };
    Some(is_ordered || is_past || is_in_note())
}

/// The drug whose name holds this word, with offsets into the whole passage.
fn drug_at(place: &Place) -> Option<DrugMention> {
    let around = place.phrase(LONGEST_NAME_WORDS, LONGEST_NAME_WORDS);
    let (start, end) = (around.first()?.bytes.start, around.last()?.bytes.end);
    let mentions = place.known.drugs.mentions(&place.passage.text[start..end]).into_iter();
    let mut placed =
        mentions.map(|drug| DrugMention { bytes: start + drug.bytes.start..start + drug.bytes.end, ..drug });
    placed.find(|drug| drug.bytes.contains(&place.word().bytes.start))
}

/// "Hydr" could become hydralazine or hydroxyzine, and "potassium" need not become a drug at all.
fn is_only_reading_of_typed(place: &Place, drug: &DrugMention) -> bool {
    let typed = place.passage.text.get(drug.bytes.start..place.passage.typed).unwrap_or_default();
    let is_named_already = |mention: &DrugMention| mention.ingredients == drug.ingredients;
    let shares_it =
        |ingredients: &[String]| drug.ingredients.iter().all(|ingredient| ingredients.contains(ingredient));
    let readings = || place.known.drugs.starting_with(typed);
    // A name known only by its ending has no rivals in the table, so most of it must be there.
    let is_enough = readings().next().is_some() || 2 * typed.len() > drug.bytes.len();
    place.known.drugs.mentions(typed).iter().any(is_named_already)
        || (place.is_clearly_begun() && is_enough && readings().all(shares_it))
}

/// In a sentence that speaks of allergy, or in the first one under such a heading.
pub fn is_about_allergy(place: &Place) -> bool {
    let first = place.backwards().last().unwrap_or(*place);
    let is_under_heading = first.all_before().find(|word| !word.is_number()).is_some_and(|heading| {
        heading.is_among(ALLERGY_WORDS) && (heading.starts_sentence || heading.is_capitalized())
    });
    let topic = place
        .backwards()
        .find(|word| word.is(ALLERGY_WORDS) || word.is("medications meds start started give given"));
    topic.map_or(is_under_heading, |topic| topic.is(ALLERGY_WORDS))
}

fn follows_denial(place: &Place) -> bool {
    place.backwards().take(3).any(|word| word.is("no not denies"))
}
