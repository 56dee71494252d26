//! A drug that the patient must not have, and what the note says that the allergies are.

use notewright_chart::lexer::lex;
use notewright_chart::{Chart, DrugClass, NO_KNOWN_ALLERGIES};

use super::{Aspect, Comparison, Facts, Verdict, cased_like};
use crate::claims::reactions_in;
use crate::{Action, Claim, Drug, Mention, Mood, Reader, Row, Section, When};

pub struct Allergy {
    row: Row,
    ingredients: Vec<String>,
    classes: Vec<DrugClass>,
    reactions: Vec<&'static str>,
}

/// Without the rows that say that there is none.
pub fn index(chart: &Chart, reader: &Reader) -> Vec<Allergy> {
    let allergy = |(index, text): (usize, &String)| {
        let document = reader.read(&format!("Allergies: {text}"));
        let claims = || document.mentions().map(|(_, _, mention)| mention);
        let is_denial = text == NO_KNOWN_ALLERGIES
            || lex(text).is_empty()
            || claims().any(|it| matches!(it.claim, Claim::NoAllergy { .. }));
        let ingredients: Vec<_> =
            claims().filter_map(Mention::drug).flat_map(|drug| drug.ingredients.clone()).collect();
        let named = claims().filter_map(|it| it.drug()?.class).filter(|class| class.shares_allergy());
        let classes = ingredients.iter().filter_map(|it| DrugClass::of_ingredient(it)).chain(named).collect();
        (!is_denial).then(|| Allergy {
            row: (Section::Allergies, index),
            ingredients,
            classes,
            reactions: reactions_in(text),
        })
    };
    chart.allergies.iter().enumerate().filter_map(allergy).collect()
}

impl Allergy {
    fn names(&self, drug: &Drug) -> bool {
        // An allergy to Percocet is seldom one to acetaminophen.
        let is_carrier = |it: &&String| *it == "acetaminophen" && self.ingredients.len() > 1;
        drug.ingredients.iter().filter(|it| !is_carrier(it)).any(|it| self.ingredients.contains(it))
    }

    fn covers(&self, drug: &Drug) -> bool {
        self.names(drug)
            || self
                .classes
                .iter()
                .any(|class| drug.class == Some(*class) || drug.ingredients.iter().any(|it| class.has(it)))
    }
}

impl Facts {
    /// The rows of the allergies that are to a drug.
    pub fn drug_allergies(&self) -> impl Iterator<Item = Row> {
        self.allergies
            .iter()
            .filter(|it| !it.ingredients.is_empty() || !it.classes.is_empty())
            .map(|it| it.row)
    }

    /// Empty where allergy has no bearing on the mention.
    pub(super) fn compare_allergy(&self, line: &str, mention: &Mention, drug: &Drug) -> Vec<Comparison> {
        let context = &mention.context;
        let allergy = self
            .allergies
            .iter()
            .find(|it| it.names(drug))
            .or_else(|| self.allergies.iter().find(|it| it.covers(drug)));
        if context.action == Some(Action::Allergen) {
            return self.compare_listed(mention, drug, allergy);
        }
        // Someone has weighed a related drug that is ordered already.
        let Some(allergy) = allergy
            .filter(|it| !drug.is_further_dose && (it.names(drug) || self.orders_of(drug).next().is_none()))
        else {
            return Vec::new();
        };
        let is_past =
            matches!(context.time, When::Earlier | When::Remote | When::Admission | When::DaysAgo(2..));
        let is_got = match context.action {
            Some(Action::Starting | Action::Resuming | Action::Changing) => context.time != When::Remote,
            Some(Action::Started | Action::Changed | Action::Given) => !is_past && !context.is_anothers,
            Some(Action::Continuing) => {
                !is_past && !context.is_anothers && (!context.is_past_tense || context.time != When::Unstated)
            }
            None => {
                !is_past
                    && !crate::speaks_of_allergy(&line[mention.sentence.clone()])
                    && !context.is_home
                    && !context.is_anothers
                    && !context.is_past_tense
                    && drug.class.is_none()
            }
            Some(_) => false,
        };
        let verdict = Verdict::Contradicted.if_stated(is_got && context.mood != Mood::Negated);
        let is_warning = context.mood == Mood::Negated && !context.is_anothers;
        vec![
            Comparison::new(
                mention,
                Aspect::Tolerance,
                if is_warning { Verdict::Supported } else { verdict },
            )
            .resting_on([allergy.row]),
        ]
    }

    fn compare_listed(&self, mention: &Mention, drug: &Drug, allergy: Option<&Allergy>) -> Vec<Comparison> {
        let context = &mention.context;
        let verdict = |verdict: Verdict| {
            Comparison::new(
                mention,
                Aspect::Allergies,
                verdict.if_stated(!context.is_anothers && !context.is_conditional),
            )
        };
        let Some(allergy) = allergy else {
            // The note may know more than the chart; it is for the check to weigh what else the note lists.
            return vec![verdict(Verdict::Unknown).resting_on(self.drug_allergies())];
        };
        // "No codeine (allergy)" denies the drug, not the allergy.
        let is_denied = context.mood == Mood::Negated
            && context.cue.as_ref().is_some_and(|cue| {
                cue.start <= mention.statement.end + 1 && cue.end + 1 >= mention.statement.start
            });
        let mut comparisons = vec![verdict(Verdict::of(!is_denied)).resting_on([allergy.row])];
        if let (Some((_, first)), Some((_, last))) = (drug.reactions.first(), drug.reactions.last()) {
            let is_shared = drug.reactions.iter().any(|(kind, _)| allergy.reactions.contains(kind));
            let reaction = verdict(Verdict::of(is_shared).if_stated(!allergy.reactions.is_empty()))
                .at(&(first.start..last.end));
            let charted = self.chart.allergies[allergy.row.1]
                .split_once('(')
                .map(|(_, it)| it.trim_end_matches(')').to_owned());
            // "Mild rash" must not become "mild anaphylaxis".
            let is_whole = first.start <= mention.statement.end + 2;
            comparisons.push(reaction.resting_on([allergy.row]).offering(charted.filter(|_| is_whole)));
        }
        comparisons
    }

    /// "NKDA", "denies any allergies", or "None" under such a heading.
    pub(super) fn compare_denial(&self, line: &str, mention: &Mention, of_drugs_only: bool) -> Comparison {
        let denied: Vec<_> = if of_drugs_only {
            self.drug_allergies().collect()
        } else {
            self.allergies.iter().map(|it| it.row).collect()
        };
        let verdict = Verdict::of(denied.is_empty())
            .if_stated(!self.chart.allergies.is_empty() && !mention.context.is_anothers);
        let listed =
            denied.iter().map(|row| self.chart.allergies[row.1].as_str()).collect::<Vec<_>>().join(", ");
        let written = &line[mention.span.clone()];
        let truth = match written.to_lowercase() {
            _ if line[mention.sentence.start..mention.span.start].trim_end().ends_with(':')
                || mention.span == mention.sentence && written.len() <= 4 =>
            {
                listed
            }
            lower if lower.starts_with("not ") => cased_like(&written[..1], &format!("allergic to {listed}")),
            _ if denied.len() == 1 => cased_like(&written[..1], &format!("allergy to {listed}")),
            _ => cased_like(&written[..1], &format!("allergies to {listed}")),
        };
        Comparison::new(mention, Aspect::Allergies, verdict).resting_on(denied).offering([truth])
    }
}
