//! A chart as it is asked for and given.

use std::hash::{Hash, Hasher};

use jiff::civil::DateTime;
use notewright_chart::{Chart, Kind, Patient, Stay, Window};
use notewright_connect::Gap;
use notewright_store::PatientKey;

use crate::serving::grants::Grantee;

/// Which of a patient's charts is asked for.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub struct View {
    pub at: Option<DateTime>,
    /// In place of the site's.
    pub window: Option<Window>,
    /// Without `at`: the present, also for a record that opens within its last stay.
    pub is_latest: bool,
}

pub struct PatientChart {
    pub patient: Patient,
    pub at: DateTime,
    pub chart: Chart,
    pub warnings: Vec<Warning>,
    pub surroundings: Option<Surroundings>,
}

/// Why a chart may lack something.
#[derive(Debug, thiserror::Error)]
pub enum Warning {
    #[error("{0}")]
    Gap(Gap),
    #[error("Older notes that only the EHR shows: {0}.")]
    OlderNotes(usize),
    #[error(
        "Another record, ID {0}, may be the same person: it has the same record number, or the same name and \
         date of birth. Its allergies, orders and results are not on this chart."
    )]
    Duplicate(String),
}

/// What lies around a chart: beyond its window, and at other times.
pub struct Surroundings {
    /// The results and notes at the same time, without the window.
    pub whole: Chart,
    pub results_from: Option<DateTime>,
    /// The EHR was not asked for older ones.
    pub has_unread_results: bool,
    /// The EHR has more than were read. A chart without a window says so in a warning instead.
    pub has_unread_notes: bool,
    pub stays: Vec<Stay>,
    pub present: DateTime,
}

/// All that it takes to read a chart again, once the caller's right to it has been checked.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Source {
    pub holder: Holder,
    pub frame: Frame,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Holder {
    /// The key tells this patient from one who is given the id after they are forgotten.
    Workspace {
        id: String,
        key: PatientKey,
    },
    Ehr(Grantee),
}

/// A view with its defaults filled in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Frame {
    pub at: Option<DateTime>,
    pub window: Window,
    pub is_latest: bool,
}

impl Frame {
    /// Where the results of a chart at `at` begin, if the window has such a limit.
    pub fn results_from(&self, at: DateTime) -> Option<DateTime> {
        Some(self.window.earliest(Kind::Lab, at)).filter(|earliest| *earliest > DateTime::MIN)
    }
}

impl Hash for Frame {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.at, std::mem::discriminant(&self.window), self.is_latest).hash(hasher);
    }
}
