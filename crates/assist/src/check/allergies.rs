//! A drug that the patient is allergic to, and "no known allergies" when there are some.

use notewright_chart::DrugClass;

use super::{Finding, FindingKind, Review};
use crate::chart_row::Section;
use crate::facts::{Place, is_about_allergy, says_no_allergy};

/// Near a drug, these say that it is not being given, or tell of the reaction.
const NOT_GIVEN: &str = "avoid avoided avoiding no not never cannot without hold held stop stopped discontinue \
    discontinued instead reaction rash hives anaphylaxis angioedema swelling caused causes contraindicated tolerate";

struct Allergy {
    index: usize,
    ingredients: Vec<String>,
    classes: Vec<DrugClass>,
}

pub fn check(review: &Review) -> Vec<Finding> {
    let allergy = |(index, text): (usize, &String)| {
        let ingredients: Vec<_> =
            review.known.drugs.mentions(text).into_iter().flat_map(|drug| drug.ingredients).collect();
        let classes = ingredients
            .iter()
            .filter_map(|it| DrugClass::of_ingredient(it))
            .chain(DrugClass::named_in(text))
            .collect();
        Allergy { index, ingredients, classes }
    };
    let allergies: Vec<_> = review
        .chart
        .allergies
        .iter()
        .enumerate()
        .filter(|(_, text)| !says_no_allergy(text))
        .map(allergy)
        .collect();
    let mut findings: Vec<_> =
        review.places().filter_map(|place| denial(review, &allergies, place)).collect();
    for (drug, first, last) in review.placed_drugs() {
        let is_excused = first
            .backwards()
            .take(6)
            .take_while(|word| !word.is("but so start give begin add switch"))
            .any(|word| word.is(NOT_GIVEN))
            || last.forwards().take(3).any(|word| {
                word.is("allergy allergies allergic intolerance")
                    || (word.is(NOT_GIVEN) && !word.is("no not without swelling rash"))
            });
        if is_excused
            || is_about_allergy(&first)
            || review.is_under(&first, "allergy allergies family") && first.previous().is_none()
            || first.is_about_someone_else()
        {
            continue;
        }
        let name = &review.passage.text[drug.bytes.clone()];
        let classes: Vec<_> = drug.ingredients.iter().filter_map(|it| DrugClass::of_ingredient(it)).collect();
        let conflict = |allergy: &Allergy| {
            let listed = &review.chart.allergies[allergy.index];
            let message = if allergy.ingredients.iter().any(|it| drug.ingredients.contains(it)) {
                format!("The chart lists an allergy to {listed}.")
            } else {
                let class = allergy.classes.iter().find(|class| classes.contains(class))?.name();
                format!("{name} is one of the {class}, and the chart lists an allergy to {listed}.")
            };
            Some(
                Finding::new(drug.bytes.clone(), FindingKind::Allergy, message)
                    .resting_on([review.row(Section::Allergies, allergy.index)]),
            )
        };
        findings.extend(allergies.iter().find_map(conflict));
    }
    findings
}

/// "NKDA", "no known drug allergies", "denies any allergies", "not allergic to anything", or "None" under such a heading.
fn denial(review: &Review, allergies: &[Allergy], first: Place) -> Option<Finding> {
    let last = if first.is("nkda nka") {
        first
    } else if first.is("none nil")
        && (first.follows("allergy allergies") || first.previous().is_none() && is_about_allergy(&first))
    {
        first.next().filter(|known| known.is("known")).unwrap_or(first)
    } else if first.is("no denies denied")
        && first.follows("allergy allergies")
        && first.forwards().all(|word| word.is("known"))
    {
        first.next().unwrap_or(first)
    } else if first.is("no denies") {
        first
            .forwards()
            .find(|word| !word.is("any known drug medication medical medicine"))
            .filter(|word| word.is("allergies allergy"))?
    } else if first.is("not") && first.precedes("allergic") {
        first
            .forwards()
            .find(|word| !word.is("allergic to any"))
            .filter(|word| word.is("anything drugs medications medicines") && !word.precedes("but"))?
    } else {
        return None;
    };
    let bytes = first.word().bytes.start..last.word().bytes.end;
    let is_of_drugs = review
        .places_within(bytes.clone())
        .any(|word| word.is("nkda drug drugs medication medications medical medicine medicines"));
    let is_drug = |allergy: &&Allergy| !allergy.ingredients.is_empty() || !allergy.classes.is_empty();
    let denied: Vec<_> = allergies
        .iter()
        .filter(|allergy| !is_of_drugs || is_drug(allergy))
        .map(|allergy| allergy.index)
        .collect();
    let is_narrowed = last.precedes("to except other besides apart");
    if denied.is_empty() || is_narrowed || first.is_about_someone_else() {
        return None;
    }
    let listed =
        denied.iter().map(|&index| review.chart.allergies[index].as_str()).collect::<Vec<_>>().join(", ");
    let noun = if first.is("not") { "allergic" } else { "allergies" };
    let fix = if is_about_allergy(&first) { listed.clone() } else { format!("{noun} to {listed}") };
    let finding = Finding::new(
        bytes,
        FindingKind::Allergy,
        format!("This differs from the chart, which lists {listed}."),
    );
    let fix = super::cased_like(&first.word().text[..1], &fix);
    Some(
        finding
            .resting_on(denied.into_iter().map(|index| review.row(Section::Allergies, index)))
            .suggesting([fix]),
    )
}
