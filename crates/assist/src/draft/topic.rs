//! What a section is about, which decides where its text may come from.

use super::fields::List;
use crate::sections::title_has;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// Why the patient is here now: introduced from the chart, and otherwise for the clinician to tell.
    Story,
    /// One of the chart's lists.
    List(List),
    Examination,
    /// Vital signs, examination and labs under one heading.
    Objective,
    Assessment,
    /// What stays true, or is examined again in much the same words, and so is worth carrying over.
    Lasting,
    /// What held for one occasion only, such as a complaint, a procedure or a signature.
    Passing,
}

/// Body systems and their like, which head the parts of an examination, a review or a plan.
const SYSTEMS: &str = "general gen constitutional heent head eyes ears ent neck chest lungs pulm pulmonary respiratory resp \
    heart cardiac cardiovascular cv abdomen abd gastrointestinal gi genitourinary gu extremities ext musculoskeletal \
    msk skin neuro neurologic neurological psych psychiatric lymphatic back";

impl Topic {
    pub fn of(title: &str) -> Self {
        let has = |words| title_has(title, words);
        match () {
            () if has("allergy allergies") => Self::List(List::Allergies),
            // The current orders are not the list of another time or place.
            () if has("medications medication meds")
                && has("home admission discharge prior past previous outpatient") =>
            {
                Self::Passing
            }
            () if has("medications medication meds") => Self::List(List::Medications),
            () if has("vital vitals vs") => Self::List(List::Vitals),
            () if has("lab labs laboratory laboratories") => Self::List(List::Labs),
            () if has("family social surgical habits shx fhx fh sh psh code") => Self::Lasting,
            () if has("problem problems pmh pmhx") || (has("medical") && has("history")) => {
                Self::List(List::Problems)
            }
            () if has("hpi subjective indication indications interval course")
                || title == "history"
                || title == "hx"
                || title == "s" =>
            {
                Self::Story
            }
            () if has("history") && has("present presenting brief clinical") => Self::Story,
            () if has("objective") || title == "o" => Self::Objective,
            () if has("physical pe") || title == "exam" => Self::Examination,
            () if has("assessment plan plans recommendations") || title == "a p" => Self::Assessment,
            () if title.split(' ').all(|word| title_has(word, SYSTEMS)) || has("past") => Self::Lasting,
            () => Self::Passing,
        }
    }

    pub fn list(self) -> Option<List> {
        match self {
            Self::List(list) => Some(list),
            _ => None,
        }
    }

    pub fn is_carried(self) -> bool {
        matches!(self, Self::Examination | Self::Objective | Self::Assessment | Self::Lasting)
    }
}
