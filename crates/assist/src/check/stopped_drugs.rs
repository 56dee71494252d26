//! A drug of an earlier note that is no longer ordered, yet is still said to go on.

use notewright_chart::Note;

use super::{Finding, FindingKind, Review};
use crate::chart_row::Section;
use crate::facts::{Place, STILL_TAKEN, is_about_allergy};

const ENDED: &str = "not no stop stopped discontinue discontinued hold held holding off completed finished was were had \
    avoid previously home restart resume start add";

pub fn check(review: &Review) -> Vec<Finding> {
    let known = review.known;
    let mut findings = Vec::new();
    for (drug, first, last) in review.placed_drugs() {
        let was_taken = drug.ingredients.iter().all(|ingredient| known.past_drugs.contains(ingredient));
        if known.orders.is_empty()
            || known.is_ordered(&drug.ingredients)
            || !was_taken
            || is_about_allergy(&first)
        {
            continue;
        }
        let goes_on = |word: &Place| {
            let opens_with_short_form = word.is("c") && word.precedes("w") && word.previous().is_none();
            word.is(STILL_TAKEN)
                || word.is("cont remains still keep maintain")
                || (word.is("is") && word.precedes("on"))
                || opens_with_short_form
        };
        let verb = first.backwards().find(|word| goes_on(word) || word.is(ENDED));
        let is_continued = match verb {
            Some(verb) => {
                goes_on(&verb) && !verb.is(ENDED) && !verb.backwards().take(3).any(|word| word.is(ENDED))
            }
            None => {
                last.forwards().take(6).any(|word| word.is("continue continues continued"))
                    || review.is_under(&first, "current active")
            }
        };
        let is_ended = last.forwards().take(3).any(|word| word.is("stopped discontinued held completed"));
        let names_it = |note: &Note| {
            known.drugs.mentions(&note.text).iter().any(|it| it.ingredients == drug.ingredients)
        };
        if is_continued
            && !is_ended
            && !first.is_about_someone_else()
            && let Some(note) = review.chart.notes.iter().rposition(names_it)
        {
            let name = &review.passage.text[drug.bytes.clone()];
            let message = format!(
                "This differs from the chart: {name} is in an earlier note, but not on the current medication list."
            );
            findings.push(
                Finding::new(drug.bytes.clone(), FindingKind::Stale, message)
                    .resting_on([review.row(Section::Notes, note)]),
            );
        }
    }
    findings
}
