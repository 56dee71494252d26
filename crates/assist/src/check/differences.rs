//! What the chart contradicts, or has outdated.

use std::collections::HashSet;

use notewright_chart::{DrugClass, NO_KNOWN_ALLERGIES, Part};
use notewright_text::{Action, Aspect, Comparison, Section, Verdict, speaks_of_allergy};

use super::{Finding, FindingKind, Review, Statement, stopped};

pub fn find(review: &Review) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut warned_of = HashSet::new();
    for statement in &review.statements {
        for fact in &statement.comparisons {
            // A drug that was ordered in spite of the allergy is worth one word, not one at each mention.
            let ordered = statement
                .mention
                .drug()
                .filter(|drug| review.known.facts.orders_of(drug).any(|it| it.is_active()));
            let is_repeat = fact.aspect == Aspect::Tolerance
                && fact.is_wrong()
                && ordered.is_some_and(|it| !warned_of.insert(&it.ingredients));
            if fact.is_wrong() && !is_repeat {
                findings.extend(finding(review, statement, fact));
            } else if fact.aspect == Aspect::Allergies && fact.verdict == Verdict::Unknown {
                findings.extend(other_allergen(review, statement));
            }
        }
    }
    findings
}

fn finding(review: &Review, statement: &Statement, fact: &Comparison) -> Option<Finding> {
    let evidence = review.rows(fact.rows.iter().copied());
    let charted = evidence.first().map_or("", |row| &row.text);
    let differs = |what: &str| format!("This {what} differs from the chart, which has {charted}.");
    let written = statement.written();
    let (kind, message) = match (fact.aspect, fact.verdict) {
        (Aspect::Drug, Verdict::Stale) => {
            return Some(Finding { evidence, ..stopped::finding(review, statement, fact) });
        }
        (Aspect::Drug, _) => (FindingKind::Drug, differs("drug")),
        (Aspect::Age, _) => (FindingKind::Age, differs("age")),
        (Aspect::Sex, _) => {
            (FindingKind::Sex, format!("\"{written}\" differs from the chart, which has {charted}."))
        }
        (Aspect::Dose, _) => (FindingKind::Dose, differs("dose")),
        (Aspect::Route, _) => (FindingKind::Schedule, differs("route")),
        (Aspect::Frequency, _) => (FindingKind::Schedule, differs("frequency")),
        (Aspect::Tolerance, _) => (
            FindingKind::Allergy,
            format!("The chart lists an allergy that speaks against {written}: {charted}."),
        ),
        (Aspect::Allergies, _) => {
            let listed: Vec<_> = evidence.iter().map(|row| row.text.as_str()).collect();
            (FindingKind::Allergy, format!("This differs from the chart, which lists {}.", listed.join(", ")))
        }
        (Aspect::Value, Verdict::Stale) if fact.truths.is_empty() => {
            (FindingKind::Stale, format!("This value is of another time. The chart has {charted}."))
        }
        (Aspect::Value, Verdict::Stale) => {
            (FindingKind::Stale, format!("This is an earlier value. The chart has {charted}."))
        }
        (Aspect::Value, _) if fact.rows.first().is_some_and(|row| row.0 == Section::Vitals) => {
            (FindingKind::Vital, differs("value"))
        }
        (Aspect::Value, _) => (FindingKind::Lab, differs("value")),
        (Aspect::Words, _) => {
            let results: Vec<_> = evidence.iter().map(|row| row.text.as_str()).collect();
            (
                FindingKind::Words,
                format!("The chart's numbers do not bear this out: {}.", results.join("; before that ")),
            )
        }
        (Aspect::Culture, _) => (FindingKind::Culture, differs("result")),
        (Aspect::Day, _) if let Some(day) = fact.truths.first() => {
            (FindingKind::Day, format!("By the chart this is day {day} ({charted})."))
        }
        (Aspect::Day, _) => (FindingKind::Day, differs("count")),
        (Aspect::Date, _) => (FindingKind::Day, differs("date")),
        (Aspect::Side, _) => (FindingKind::Side, differs("side")),
        (Aspect::Unit | Aspect::State | Aspect::Name | Aspect::Number, _) => return None,
    };
    // Of two orders, or "his" and "him", only the writer knows which was meant.
    let needs_choice = fact.truths.len() > 1
        && matches!(fact.aspect, Aspect::Dose | Aspect::Route | Aspect::Frequency | Aspect::Sex);
    Some(Finding {
        evidence,
        suggestions: fact.truths.clone(),
        needs_choice,
        ..statement.finding(&fact.span, kind, message)
    })
}

/// A note may know of an allergy that the chart lacks. It is a slip where it stands in the place of the chart's.
fn other_allergen(review: &Review, statement: &Statement) -> Option<Finding> {
    let (facts, context) = (&review.known.facts, &statement.mention.context);
    let is_listing =
        statement.mention.drug().is_some_and(|it| it.class.is_none_or(DrugClass::shares_allergy))
            && context.action == Some(Action::Allergen)
            && context.is_fact();
    // A side effect or a test dose is no claim about the list.
    let is_of_allergy =
        context.cue.as_ref().is_none_or(|cue| speaks_of_allergy(&statement.line.text[cue.clone()]));
    if !is_listing
        || !is_of_allergy
        || facts.lacks(Part::Allergies)
        || statement.comparisons.iter().any(|it| it.verdict == Verdict::Supported)
    {
        return None;
    }
    let named: Vec<_> = review
        .statements_in_sentence(statement)
        .flat_map(|it| &it.comparisons)
        .filter(|it| it.verdict == Verdict::Supported)
        .flat_map(|it| &it.rows)
        .collect();
    let has_none =
        facts.chart.allergies.iter().any(|it| it == NO_KNOWN_ALLERGIES).then_some((Section::Allergies, 0));
    let missing: Vec<_> = facts.drug_allergies().filter(|row| !named.contains(&row)).collect();
    let evidence = review.rows(missing.iter().copied().chain(has_none));
    let listed: Vec<_> = evidence.iter().map(|row| row.text.as_str()).collect();
    let message = format!("This differs from the chart, which lists {}.", listed.join(", "));
    let names = listed
        .iter()
        .take(missing.len().min(3))
        .map(|it| it.split('(').next().unwrap_or(it).trim().to_owned())
        .collect();
    let finding = statement.finding(&statement.mention.span, FindingKind::Allergy, message);
    (!evidence.is_empty()).then_some(Finding { suggestions: names, needs_choice: true, evidence, ..finding })
}
