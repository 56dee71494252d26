//! The model's judgement of a drug that the rules do not settle.

use std::collections::{HashMap, HashSet};

use notewright_model::ModelError;
use notewright_text::{Action, Drug, Order, cased_like};

use super::{finding, is_among, is_named, names_of, off_the_chart};
use crate::check::{Finding, Reading, Review, Statement};

/// How many nats likelier the passage must become.
const THRESHOLD: f32 = 0.3;
// The model reads only up to the drug. These, in nats, stand for what the rest of the note says.
/// A drug that the note names again is most likely meant.
const NAMED_AGAIN: f32 = 4.0;
/// A charted drug that the note names elsewhere is less likely to be the one missing here.
const NAMED_ELSEWHERE: f32 = 5.0;
/// Each other drug of the note that the list lacks, up to a few, shows that the list is not whole.
const ANOTHER_UNLISTED: f32 = 1.0;
const MOST_UNLISTED: usize = 4;
/// Lists often leave out what needs no prescription, or was given during a procedure.
const SELDOM_LISTED: f32 = 4.0;
/// The model copies the list's generic names, but one who capitalized the word more likely meant a brand.
const BRAND_FOR_A_CAPITAL: f32 = 3.0;
/// The names that are likeliest by themselves are tried with the following words too.
const FINALISTS: usize = 5;
const FOLLOWING_WORDS: usize = 4;
/// Bounds the work on a long medication list.
const MOST_NAMES: usize = 48;
/// So many different drugs in one list, none of them charted, are a list that the chart lacks and no slips.
const ANOTHER_LIST: usize = 8;
/// In bytes, between two drugs of a list: a joiner, or a new line and its number.
const LONGEST_GAP: usize = 8;

/// What the whole note says of drugs. It is counted once, and not for each suspect.
pub struct Census<'a> {
    /// How many different drugs of the note the chart lacks.
    unlisted: usize,
    /// By ingredients.
    mentions: HashMap<&'a [String], usize>,
    /// The active orders, each with whether the note names it.
    orders: Vec<(&'a Order, bool)>,
}

struct Candidate<'a> {
    order: &'a Order,
    name: String,
    /// Counts against it as the drug that was meant.
    handicap: f32,
    /// Counts for it only as a way to spell that drug.
    favour: f32,
}

impl<'a> Census<'a> {
    pub fn of(review: &'a Review) -> Self {
        let mut mentions = HashMap::new();
        for drug in review.statements.iter().filter_map(|it| it.mention.drug()) {
            *mentions.entry(&drug.ingredients[..]).or_default() += usize::from(!drug.is_further_dose);
        }
        let orders =
            review.known.facts.orders.iter().filter(|it| it.is_active() && !it.ingredients.is_empty());
        Self {
            unlisted: off_the_chart(review).map(|(_, drug)| &drug.ingredients).collect::<HashSet<_>>().len(),
            mentions,
            orders: orders.map(|order| (order, is_named(&review.statements, order))).collect(),
        }
    }

    /// The nats by which the rest of the note speaks for `drug` as written.
    fn doubt(&self, drug: &Drug) -> f32 {
        NAMED_AGAIN * f32::from(self.mentions.get(&drug.ingredients[..]).is_some_and(|&count| count > 1))
            + ANOTHER_UNLISTED * self.unlisted.saturating_sub(1).min(MOST_UNLISTED) as f32
            + SELDOM_LISTED * f32::from(is_among("seldom listed drugs", drug))
    }
}

/// Those that the note says are being given, on a chart whose orders cannot settle it.
pub fn suspects<'a>(review: &'a Review) -> Vec<&'a Statement<'a>> {
    let facts = &review.known.facts;
    let is_given = |(statement, drug): &(&Statement, &Drug)| {
        let context = &statement.mention.context;
        let is_other = matches!(
            context.action,
            Some(Action::Starting | Action::Stopping | Action::Holding | Action::Resuming)
        ) || context.is_home;
        if facts.lists_every_drug() {
            facts.is_taken_now(drug, context) && context.action.is_some()
        } else {
            !is_other
        }
    };
    let mut given = off_the_chart(review).filter(is_given).peekable();
    let drugs: Vec<_> = review.statements.iter().filter(|it| it.mention.drug().is_some()).collect();
    let are_listed_together = |one: &&Statement, next: &&Statement| {
        next.in_note(&next.mention.statement).start <= one.in_note(&one.mention.statement).end + LONGEST_GAP
    };
    let mut suspects = Vec::new();
    for list in drugs.chunk_by(are_listed_together) {
        let unlisted: Vec<_> =
            list.iter().filter_map(|&it| given.next_if(|(next, _)| std::ptr::eq(*next, it))).collect();
        if unlisted.iter().map(|(_, drug)| &drug.ingredients).collect::<HashSet<_>>().len() < ANOTHER_LIST {
            suspects.extend(unlisted.into_iter().map(|(statement, _)| statement));
        }
    }
    suspects
}

pub fn by_likelihood(
    review: &Review,
    reading: &mut Reading,
    statement: &Statement,
    census: &Census,
) -> Result<Option<Finding>, ModelError> {
    let (span, all) = (statement.span(), candidates(census, statement.written()));
    let names: Vec<_> = all.iter().map(|it| it.name.as_str()).collect();
    let handicaps: Vec<_> = all.iter().map(|it| it.handicap - it.favour).collect();
    let finalists = reading.shortlist(span.clone(), &names, &handicaps, FINALISTS)?;

    let names: Vec<_> =
        [statement.written()].into_iter().chain(finalists.iter().map(|&it| names[it])).collect();
    let surprises = reading.try_out(span.clone(), &names, review.end_of_words(span.end, FOLLOWING_WORDS))?;
    let mut ranked: Vec<_> = finalists
        .iter()
        .zip(&surprises[1..])
        .map(|(&it, nats)| (&all[it], nats + all[it].handicap))
        .collect();
    ranked.sort_by(|one, other| (one.1 - one.0.favour).total_cmp(&(other.1 - other.0.favour)));
    let (Some(best), Some(drug)) = (ranked.iter().map(|it| it.1).reduce(f32::min), statement.mention.drug())
    else {
        return Ok(None);
    };
    let margin = surprises[0] - best - THRESHOLD - census.doubt(drug);
    let named = ranked.into_iter().map(|(it, _)| (it.order, it.name.clone())).collect();
    Ok(Some(Finding { margin: Some(margin), ..finding(review, statement, named) }))
}

/// Every active order under its generic name first, and then under its brands.
fn candidates<'a>(census: &Census<'a>, written: &str) -> Vec<Candidate<'a>> {
    let mut ranked = Vec::new();
    for &(order, is_named) in &census.orders {
        let handicap = NAMED_ELSEWHERE * f32::from(is_named);
        for (rank, name) in names_of(order).enumerate() {
            let is_favoured = name.starts_with(char::is_uppercase) && written.starts_with(char::is_uppercase);
            let favour = BRAND_FOR_A_CAPITAL * f32::from(is_favoured);
            ranked.push((rank, Candidate { order, name: cased_like(written, &name), handicap, favour }));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut names = HashSet::new();
    let candidates = ranked.into_iter().map(|(_, candidate)| candidate);
    candidates.filter(|candidate| names.insert(candidate.name.clone())).take(MOST_NAMES).collect()
}
