//! The patient's age and sex.

use notewright_chart::{Pronouns, Sex};

use super::{Aspect, Comparison, Facts, Verdict, cased_like};
use crate::claims::{YEAR, counterparts};
use crate::{Age, Mention, Row, Section, When};

const PATIENT: Row = (Section::Patient, 0);
/// By so many years "young" or "elderly" must be off to be wrong.
const STAGE_MARGIN: u32 = 15;
/// De-identified records give all the oldest patients one age.
const OLDEST_RECORDED: u32 = 90;

impl Facts {
    pub(super) fn compare_age(&self, mention: &Mention, age: &Age) -> Comparison {
        let verdict = |verdict: Verdict| {
            Comparison::new(mention, Aspect::Age, verdict.if_stated(is_of_the_patient(mention)))
                .resting_on([PATIENT])
        };
        let Some(years) = self.chart.age else { return verdict(Verdict::Unknown) };
        let (count, days_each, unit) = match age {
            Age::Stage(range) => {
                let is_far = years + STAGE_MARGIN < *range.start() || years > range.end() + STAGE_MARGIN;
                return verdict(
                    Verdict::of(range.contains(&years)).wrong_only_if(is_far && *range.end() > 17),
                );
            }
            Age::Decade(range) => {
                return verdict(
                    Verdict::of(range.contains(&years))
                        .wrong_only_if(years < OLDEST_RECORDED || *range.end() < OLDEST_RECORDED),
                );
            }
            Age::Exact { count, days_each, unit, .. } => (*count, *days_each, unit),
        };
        let judged = match self.chart.age_in_days.filter(|_| days_each < YEAR) {
            // People round an infant's age up as well as down.
            Some(days) if (f64::from(days) / days_each) as u32 == count => Verdict::Supported,
            Some(days) => {
                Verdict::Contradicted.if_stated((f64::from(days) / days_each - f64::from(count)).abs() > 1.0)
            }
            None if days_each < YEAR => {
                Verdict::Contradicted.if_stated((f64::from(count) * days_each / YEAR) as u32 != years)
            }
            None => Verdict::of(count == years)
                .wrong_only_if(years < OLDEST_RECORDED || count < OLDEST_RECORDED - 1),
        };
        let charted = self.chart.spoken_age().and_then(|age| age.adjective());
        let Some((number, charted_unit)) =
            charted.as_deref().and_then(|it| it.trim_end_matches("-old").split_once('-'))
        else {
            return verdict(judged);
        };
        let is_same_unit = (charted_unit == "year") == (days_each == YEAR)
            && (charted_unit == "month") == (days_each > 28.0 && days_each < YEAR)
            && days_each != 7.0;
        match unit {
            _ if is_same_unit => verdict(judged).offering([number.to_owned()]),
            Some(unit) if judged == Verdict::Contradicted => verdict(judged)
                .at(&(mention.span.start..unit.end))
                .offering([format!("{number}-{charted_unit}")]),
            _ => verdict(judged),
        }
    }

    pub(super) fn answer_age(&self, mention: &Mention) -> Option<(String, Row)> {
        let years = self.chart.age.filter(|years| *years >= 2 && is_of_the_patient(mention))?;
        Some((years.to_string(), PATIENT))
    }

    pub(super) fn compare_sex(
        &self,
        line: &str,
        mention: &Mention,
        stated: Sex,
        is_pronoun: bool,
    ) -> Comparison {
        let by_pronouns = self.chart.pronouns.map(|pronouns| match pronouns {
            Pronouns::She => Some(Sex::Female),
            Pronouns::He => Some(Sex::Male),
            Pronouns::They => None,
        });
        let charted = by_pronouns.unwrap_or(self.chart.sex);
        let verdict = match charted {
            // A noun may give the recorded sex or the gender that the pronouns show.
            _ if !is_pronoun
                && by_pronouns.is_some()
                && charted != self.chart.sex
                && charted != Some(stated) =>
            {
                Verdict::Unknown
            }
            Some(charted) if charted == stated => {
                Verdict::Supported.if_stated(is_pronoun || !mention.context.is_anothers)
            }
            Some(_) => Verdict::Contradicted.if_stated(is_of_the_patient(mention)),
            None => Verdict::Contradicted.if_stated(by_pronouns.is_some() && is_of_the_patient(mention)),
        };
        let written = &line[mention.span.clone()];
        let truths = charted
            .into_iter()
            .flat_map(|_| counterparts(&written.to_lowercase(), stated))
            .map(|it| cased_like(written, it));
        Comparison::new(mention, Aspect::Sex, verdict).resting_on([PATIENT]).offering(truths)
    }
}

fn is_of_the_patient(mention: &Mention) -> bool {
    !mention.context.is_anothers && !matches!(mention.context.time, When::Remote | When::Sometime)
}
