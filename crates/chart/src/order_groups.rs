//! The groups in which a list of medications is read.

use crate::dosing::{Frequency, Route};
use crate::{Medication, tokens};

/// In the order of reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OrderGroup {
    Scheduled,
    Infusion,
    Once,
    AsNeeded,
    /// The source gives no frequency, so the order may be of any of the others.
    Unstated,
}

impl Medication {
    pub fn group(&self) -> OrderGroup {
        let dosing = self.dosing();
        let is_by_vein = dosing.route.is_some_and(|it| it.meaning == Route::Intravenous);
        match dosing.frequency.map(|it| it.meaning) {
            Some(Frequency::Continuous) => OrderGroup::Infusion,
            _ if dosing.as_needed => OrderGroup::AsNeeded,
            Some(Frequency::Once) => OrderGroup::Once,
            // A patch's "25 mcg/h" is a rate too.
            None if is_by_vein && self.is_dosed_by_time() => OrderGroup::Infusion,
            None if self.frequency.as_deref().is_none_or(|it| it.trim().is_empty()) => OrderGroup::Unstated,
            _ => OrderGroup::Scheduled,
        }
    }

    fn is_dosed_by_time(&self) -> bool {
        let words = tokens::words(self.dose.as_deref().unwrap_or_default());
        words.last().is_some_and(|last| ["h", "hr", "hour", "min", "minute"].contains(&last.as_str()))
    }
}
