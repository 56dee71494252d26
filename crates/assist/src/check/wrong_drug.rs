//! A drug that is not on the chart, where a charted one would make the passage much likelier.
//!
//! Being off the list is no error by itself: notes name past, refused and considered drugs.

use notewright_chart::{DrugMention, DrugNames};
use notewright_model::ModelError;

use super::{Finding, FindingKind, Reading, Review, cased_like};
use crate::chart_row::Section;
use crate::facts::is_about_allergy;

/// How many nats likelier the passage must become.
const THRESHOLD: f32 = 3.0;
/// A drug that the note names again is most likely meant.
const NAMED_AGAIN: f32 = 4.0;
/// A charted drug that the note names elsewhere is less likely to be the one missing here.
const ALREADY_NAMED: f32 = 0.0;
/// The names that are likeliest by themselves are tried with the following words too.
const FINALISTS: usize = 4;
const FOLLOWING_WORDS: usize = 4;
/// Bounds the work on a long medication list.
const MOST_NAMES: usize = 48;
const NAMES_PER_ORDER: usize = 4;

struct Candidate {
    order: usize,
    name: String,
    nats: f32,
}

/// An empty medication list means unknown, so nothing is off it.
pub fn suspects<'a>(review: &'a Review) -> impl Iterator<Item = &'a DrugMention> {
    let known = review.known;
    let is_accounted_for = |drug: &DrugMention| {
        known.is_ordered(&drug.ingredients) || drug.ingredients.iter().all(|it| known.past_drugs.contains(it))
    };
    let doubted = review.placed_drugs().filter(move |(drug, first, _)| {
        !known.orders.is_empty()
            && !is_accounted_for(drug)
            && !(is_about_allergy(first) && review.chart.allergies.len() > 99)
    });
    doubted.map(|(drug, ..)| drug)
}

pub fn judge(
    review: &Review,
    reading: &mut Reading,
    drug: &DrugMention,
) -> Result<Option<Finding>, ModelError> {
    let written = &review.passage.text[drug.bytes.clone()];
    let mut candidates = candidates(review, written);
    rank(reading, drug, &mut candidates, drug.bytes.end)?;
    candidates.truncate(FINALISTS);
    let following = review.passage.places_from(drug.bytes.end).take(FOLLOWING_WORDS).last();
    let end = following.map_or(drug.bytes.end, |last| last.word().bytes.end);
    candidates.push(Candidate { order: usize::MAX, name: written.to_owned(), nats: 0.0 });
    rank(reading, drug, &mut candidates, end)?;
    let Some(as_written) =
        candidates.iter().position(|it| it.order == usize::MAX).map(|at| candidates.remove(at))
    else {
        return Ok(None);
    };
    let Some(best) = candidates.first() else { return Ok(None) };
    let times_named =
        |ingredients: &[String]| review.drugs.iter().filter(|other| other.ingredients == ingredients).count();
    let again = times_named(&drug.ingredients) > 1;
    let already = times_named(&review.known.orders[best.order].ingredients) > 0;
    let margin = as_written.nats
        - best.nats
        - THRESHOLD
        - NAMED_AGAIN * f32::from(again)
        - ALREADY_NAMED * f32::from(already);
    let allergy = review.passage.places_from(drug.bytes.start).next().is_some_and(|it| is_about_allergy(&it));
    let message = format!("{:.2} {again} {already} {allergy}", as_written.nats - best.nats);
    let mut orders: Vec<_> = candidates.iter().take(3).map(|it| it.order).collect();
    orders.dedup();
    let finding = Finding::new(drug.bytes.clone(), FindingKind::Drug, message)
        .resting_on(orders.into_iter().map(|order| review.row(Section::Medications, order)))
        .suggesting(candidates.into_iter().take(3).map(|it| it.name));
    Ok(Some(Finding { margin: Some(margin), ..finding }))
}

/// Each order under its generic name first, and then under its brands.
fn candidates(review: &Review, written: &str) -> Vec<Candidate> {
    let mut ranked = Vec::new();
    for (order, ordered) in
        review.known.orders.iter().enumerate().filter(|(_, order)| !order.ingredients.is_empty())
    {
        let generic = ordered.ingredients.join("-");
        let names = std::iter::once(generic.as_str())
            .chain(DrugNames::other_names(&ordered.ingredients).map(|name| -> &str { name }));
        ranked.extend(
            names
                .take(NAMES_PER_ORDER)
                .enumerate()
                .map(|(rank, name)| (rank, order, cased_like(written, name))),
        );
    }
    ranked.sort();
    let mut candidates: Vec<Candidate> = Vec::new();
    for (_, order, name) in ranked {
        if candidates.len() < MOST_NAMES && candidates.iter().all(|other| other.name != name) {
            candidates.push(Candidate { order, name, nats: 0.0 });
        }
    }
    candidates
}

fn rank(
    reading: &mut Reading,
    drug: &DrugMention,
    candidates: &mut [Candidate],
    end: usize,
) -> Result<(), ModelError> {
    let names: Vec<_> = candidates.iter().map(|candidate| candidate.name.as_str()).collect();
    let surprises = reading.try_out(drug.bytes.clone(), &names, end)?;
    candidates.iter_mut().zip(surprises).for_each(|(candidate, nats)| candidate.nats = nats);
    candidates.sort_by(|one, other| one.nats.total_cmp(&other.nats));
    Ok(())
}
