//! A drug that is not on the chart, where a charted one would make the passage much likelier.
//!
//! Being off the list is no error by itself: notes name past, refused and considered drugs.

use std::collections::HashSet;

use notewright_chart::{DrugMention, DrugNames};
use notewright_model::ModelError;

use super::{Finding, FindingKind, Reading, Review, cased_like};
use crate::chart_row::Section;

/// How many nats likelier the passage must become.
const THRESHOLD: f32 = 2.8;
// The model reads only up to the drug. These, in nats, stand for what the rest of the note says.
/// A drug that the note names again is most likely meant.
const NAMED_AGAIN: f32 = 4.0;
/// A charted drug that the note names elsewhere is less likely to be the one missing here.
const NAMED_ELSEWHERE: f32 = 2.5;
/// The model copies the list's generic names, but one who capitalized the word more likely meant a brand.
const BRAND_FOR_A_CAPITAL: f32 = 3.0;
/// The names that are likeliest by themselves are tried with the following words too.
const FINALISTS: usize = 5;
const FOLLOWING_WORDS: usize = 4;
const FIXES: usize = 3;
/// Bounds the work on a long medication list.
const MOST_NAMES: usize = 48;
const NAMES_PER_ORDER: usize = 3;

struct Candidate {
    order: usize,
    name: String,
    /// Counts against it as the drug that was meant.
    handicap: f32,
    /// Counts for it only as a way to spell that drug.
    favour: f32,
    nats: f32,
}

/// An empty medication list means unknown, so nothing is off it.
pub fn suspects<'a>(review: &'a Review) -> impl Iterator<Item = &'a DrugMention> {
    let known = review.known;
    // "Insulin" and "insulin glargine" may well be the same order.
    let kind = |ingredient: &'a String| ingredient.split(' ').next();
    let is_accounted_for = move |ingredient: &'a String| {
        let mut ordered = known.orders.iter().flat_map(|order| &order.ingredients);
        known.past_drugs.contains(ingredient) || ordered.any(|other| kind(other) == kind(ingredient))
    };
    review
        .drugs
        .iter()
        .filter(move |drug| !known.orders.is_empty() && !drug.ingredients.iter().all(is_accounted_for))
}

pub fn judge(
    review: &Review,
    reading: &mut Reading,
    drug: &DrugMention,
) -> Result<Option<Finding>, ModelError> {
    let written = &review.passage.text[drug.bytes.clone()];
    let mut candidates = candidates(review, written);
    rank(reading, drug, written, &mut candidates, drug.bytes.end)?;
    candidates.truncate(FINALISTS);
    let as_written =
        rank(reading, drug, written, &mut candidates, review.end_of_words(drug.bytes.end, FOLLOWING_WORDS))?;
    let Some(best) = candidates.iter().map(|it| it.nats + it.handicap).reduce(f32::min) else {
        return Ok(None);
    };
    let is_named_again =
        review.drugs.iter().filter(|other| other.ingredients == drug.ingredients).count() > 1;
    let margin = as_written - best - THRESHOLD - NAMED_AGAIN * f32::from(is_named_again);

    candidates.truncate(FIXES);
    let mut orders: Vec<_> = candidates.iter().map(|candidate| candidate.order).collect();
    orders.sort_unstable();
    orders.dedup();
    let message = format!(
        "This differs from the chart: {written} is not on the medication list, and a listed drug fits better here."
    );
    let finding = Finding::new(drug.bytes.clone(), FindingKind::Drug, message)
        .resting_on(orders.into_iter().map(|order| review.row(Section::Medications, order)))
        .suggesting(candidates.into_iter().map(|candidate| candidate.name));
    Ok(Some(Finding { margin: Some(margin), ..finding }))
}

/// Every order under its generic name first, and then under its brands.
fn candidates(review: &Review, written: &str) -> Vec<Candidate> {
    let mut ranked = Vec::new();
    for (order, ingredients) in review.known.orders.iter().map(|order| &order.ingredients).enumerate() {
        if ingredients.is_empty() {
            continue;
        }
        let is_named = review.drugs.iter().any(|drug| drug.ingredients == *ingredients);
        let brands = DrugNames::other_names(ingredients).map(str::to_owned);
        for (rank, name) in
            [ingredients.join("-")].into_iter().chain(brands).take(NAMES_PER_ORDER).enumerate()
        {
            let is_favoured = name.starts_with(char::is_uppercase) && written.starts_with(char::is_uppercase);
            let (handicap, favour) =
                (NAMED_ELSEWHERE * f32::from(is_named), BRAND_FOR_A_CAPITAL * f32::from(is_favoured));
            ranked.push((
                rank,
                Candidate { order, name: cased_like(written, &name), handicap, favour, nats: 0.0 },
            ));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut names = HashSet::new();
    let candidates = ranked.into_iter().map(|(_, candidate)| candidate);
    candidates.filter(|candidate| names.insert(candidate.name.clone())).take(MOST_NAMES).collect()
}

/// Scores the candidates with the text up to `end`, and puts the best first. Returns the score as written.
fn rank(
    reading: &mut Reading,
    drug: &DrugMention,
    written: &str,
    candidates: &mut [Candidate],
    end: usize,
) -> Result<f32, ModelError> {
    let names: Vec<_> =
        [written].into_iter().chain(candidates.iter().map(|candidate| candidate.name.as_str())).collect();
    let surprises = reading.try_out(drug.bytes.clone(), &names, end)?;
    candidates.iter_mut().zip(&surprises[1..]).for_each(|(candidate, &nats)| candidate.nats = nats);
    let cost = |candidate: &Candidate| candidate.nats + candidate.handicap - candidate.favour;
    candidates.sort_by(|one, other| cost(one).total_cmp(&cost(other)));
    Ok(surprises[0])
}
