//! What could not be read is not absent: a verdict that one more row could overturn becomes Unknown.

use notewright_chart::{MeasureKey, Part, vital_signs};

use super::{Aspect, Comparison, Facts, Verdict};
use crate::{Claim, Edge, Growth, Mention, Mood, Section, Since, When};

impl Facts {
    /// Whether the source gave this part incompletely, or not at all.
    pub fn lacks(&self, part: Part) -> bool {
        self.chart.unread.contains(&part)
    }

    /// Whether the patient may be on a drug that the chart does not show.
    pub fn lacks_drugs(&self) -> bool {
        self.lacks(Part::Orders) || self.lacks(Part::HomeMedications)
    }

    pub(super) fn allowing_for_unread(&self, mention: &Mention, fact: Comparison) -> Comparison {
        if self.chart.unread.is_empty() {
            fact
        } else if self.could_be_overturned(mention, &fact) {
            Comparison { verdict: Verdict::Unknown, rows: Vec::new(), truths: Vec::new(), ..fact }
        } else if matches!(mention.claim, Claim::NoAllergy { .. }) && self.lacks(Part::Allergies) {
            // The denial is wrong, but the allergies that were read would pass for all.
            Comparison { truths: Vec::new(), ..fact }
        } else {
            fact
        }
    }

    fn could_be_overturned(&self, mention: &Mention, fact: &Comparison) -> bool {
        let (context, is_wrong) = (&mention.context, fact.is_wrong());
        match (&mention.claim, fact.aspect) {
            (Claim::NoAllergy { .. }, _) => !is_wrong && self.lacks(Part::Allergies),
            (Claim::Drug(_), Aspect::Drug) if fact.verdict == Verdict::Stale => self.lacks_drugs(),
            // "Not on antibiotics" is refuted by any one order.
            (Claim::Drug(drug), Aspect::Drug) if drug.class.is_some() => false,
            (_, Aspect::Drug | Aspect::Dose | Aspect::Route | Aspect::Frequency) => {
                let may_be_of_home =
                    context.is_home || self.is_after_discharge(context) || !self.lists_every_drug();
                is_wrong && (self.lacks(Part::Orders) || may_be_of_home && self.lacks(Part::HomeMedications))
            }
            (Claim::Value { measure, quantity }, Aspect::Value) => {
                // A worse value that was read refutes "Tmax 37.2", whatever else there is.
                let worst = fact.truths.first().and_then(|it| it.parse::<f64>().ok());
                let is_outdone = context.edge.zip(worst).is_some_and(|(edge, worst)| {
                    if edge == Edge::Highest { worst > quantity.number } else { worst < quantity.number }
                });
                (is_wrong || context.edge.is_some()) && !is_outdone && self.lacks_results_of(measure)
            }
            (Claim::Judgement(judgement), _) => {
                // So does one fever refute "no fever overnight".
                let is_refuted = is_wrong
                    && judgement.level.is_some()
                    && context.mood == Mood::Negated
                    && matches!(context.time, When::Overnight | When::Within(_));
                !is_refuted && judgement.measures.iter().any(|it| self.lacks_results_of(it))
            }
            (Claim::Culture(culture), _) => {
                (is_wrong || culture.growth == Growth::Negative) && self.lacks(Part::Reports)
            }
            (Claim::Susceptibility { .. }, _) => is_wrong && self.lacks(Part::Reports),
            (Claim::Day(day), _) => self.lacks(match day.since {
                Since::Admission | Since::IntensiveCare => Part::Stays,
                Since::Operation | Since::Event(_) => Part::Procedures,
                Since::Course(_) => Part::Orders,
            }),
            (Claim::Event(_), _) => {
                let is_of_stay = fact.rows.iter().all(|row| row.0 == Section::Patient);
                is_wrong && self.lacks(if is_of_stay { Part::Stays } else { Part::Procedures })
            }
            // A missing limb has no other side to offer, and stays missing.
            (Claim::Side(_), _) if is_wrong && !fact.truths.is_empty() => {
                let is_of_notes = fact.rows.iter().all(|row| row.0 == Section::Notes);
                self.lacks(Part::Problems)
                    || self.lacks(Part::Procedures)
                    || is_of_notes && self.lacks(Part::Notes)
            }
            _ => false,
        }
    }

    /// Whether the answer would be the worst, the only or the first of rows that are not all there.
    pub(super) fn lacks_answer_to(&self, mention: &Mention) -> bool {
        match &mention.claim {
            Claim::Value { measure, .. } => mention.context.edge.is_some() && self.lacks_results_of(measure),
            Claim::Day(day) => {
                let fact = self.compare_day(mention, day);
                self.could_be_overturned(mention, &fact)
            }
            Claim::Culture(_) => self.lacks(Part::Reports),
            _ => false,
        }
    }

    fn lacks_results_of(&self, measure: &MeasureKey) -> bool {
        // A blood gas has these too, and stands in where the vital signs are missing.
        let is_also_vital = || {
            [vital_signs::TEMPERATURE, vital_signs::OXYGEN_SATURATION]
                .iter()
                .any(|it| MeasureKey::of_chart_name(it) == *measure)
        };
        match self.results_of(measure).last() {
            Some(latest) if latest.row.0 == Section::Vitals => self.lacks(Part::Vitals),
            _ => self.lacks(Part::Labs) || self.lacks(Part::Vitals) && is_also_vital(),
        }
    }
}
