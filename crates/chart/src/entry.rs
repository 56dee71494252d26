//! The rows of a record.

use jiff::civil::{DateTime, Time};

use crate::{Culture, Measurement, Medication, Note, Procedure, Regimen};

/// One row of a record.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// When it was drawn, written or started. Midnight for a row that has only a date.
    pub time: Option<DateTime>,
    /// From when staff could have known it.
    pub known: DateTime,
    /// The last moment at which a medication, allergy, problem or stay held.
    pub until: Option<DateTime>,
    pub fact: Fact,
}

/// The `time` and `start` fields inside are ignored: a chart takes them from the entry.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    Note(Note),
    Medication(Medication),
    /// An order too, where one dosage does not say it all.
    Regimen(Regimen),
    /// A dose that was given, as opposed to an order.
    Administration(Medication),
    Lab(Measurement),
    Vital(Measurement),
    Allergy(String),
    Problem(String),
    Culture(Culture),
    /// From admission to discharge.
    Stay,
    HomeMedication(Medication),
    Procedure(Procedure),
    /// As recorded, such as "she/her".
    Pronouns(String),
}

/// The numbers are stored in workspaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Note = 1,
    Medication = 2,
    Administration = 3,
    Lab = 4,
    Vital = 5,
    Allergy = 6,
    Problem = 7,
    Culture = 8,
    Stay = 9,
    HomeMedication = 10,
    Procedure = 11,
    Pronouns = 12,
}

impl Entry {
    /// A fact that staff knew as soon as it happened, and that has no end.
    pub fn at(time: DateTime, fact: Fact) -> Entry {
        Entry { time: Some(time), known: time, until: None, fact }
    }

    pub(crate) fn holds_at(&self, at: DateTime) -> bool {
        self.until.is_none_or(|until| at <= until)
    }

    /// A row with only a date follows the timed rows of its day.
    pub(crate) fn place_in_time(&self) -> DateTime {
        match self.time {
            Some(time) if time.time() == Time::midnight() && self.known == last_second_of(time) => self.known,
            Some(time) => time,
            None => self.known,
        }
    }
}

/// 23:59:59 of the same day. Records keep whole seconds.
pub fn last_second_of(day: DateTime) -> DateTime {
    day.date().at(23, 59, 59, 0)
}

impl Fact {
    pub fn kind(&self) -> Kind {
        match self {
            Fact::Note(_) => Kind::Note,
            Fact::Medication(_) | Fact::Regimen(_) => Kind::Medication,
            Fact::Administration(_) => Kind::Administration,
            Fact::Lab(_) => Kind::Lab,
            Fact::Vital(_) => Kind::Vital,
            Fact::Allergy(_) => Kind::Allergy,
            Fact::Problem(_) => Kind::Problem,
            Fact::Culture(_) => Kind::Culture,
            Fact::Stay => Kind::Stay,
            Fact::HomeMedication(_) => Kind::HomeMedication,
            Fact::Procedure(_) => Kind::Procedure,
            Fact::Pronouns(_) => Kind::Pronouns,
        }
    }

    /// The note's type, the specimen, or the name of the drug, test, allergy, problem or procedure.
    pub fn name(&self) -> &str {
        match self {
            Fact::Note(note) => &note.note_type,
            Fact::Medication(medication)
            | Fact::Administration(medication)
            | Fact::HomeMedication(medication) => &medication.name,
            Fact::Regimen(regimen) => &regimen.name,
            Fact::Lab(measurement) | Fact::Vital(measurement) => &measurement.name,
            Fact::Allergy(name) | Fact::Problem(name) | Fact::Pronouns(name) => name,
            Fact::Culture(culture) => &culture.specimen,
            Fact::Procedure(procedure) => &procedure.name,
            Fact::Stay => "",
        }
    }

    /// Exports hold tests that never got a result. They are kept, since a later export may bring it.
    pub(crate) fn is_blank(&self) -> bool {
        match self {
            Fact::Note(note) => note.text.is_empty(),
            Fact::Lab(measurement) | Fact::Vital(measurement) => {
                measurement.value.is_empty() || measurement.name.is_empty()
            }
            Fact::Stay => false,
            _ => self.name().is_empty(),
        }
    }
}

impl Kind {
    pub const ALL: [Kind; 12] = [
        Kind::Note,
        Kind::Medication,
        Kind::Administration,
        Kind::Lab,
        Kind::Vital,
        Kind::Allergy,
        Kind::Problem,
        Kind::Culture,
        Kind::Stay,
        Kind::HomeMedication,
        Kind::Procedure,
        Kind::Pronouns,
    ];

    /// Whether a chart depends on entries of this kind that have ended.
    pub fn matters_once_ended(self) -> bool {
        matches!(self, Kind::Medication | Kind::Stay)
    }

    pub fn plural(self) -> &'static str {
        match self {
            Kind::Note => "notes",
            Kind::Medication => "medications",
            Kind::Administration => "administrations",
            Kind::Lab => "labs",
            Kind::Vital => "vitals",
            Kind::Allergy => "allergies",
            Kind::Problem => "problems",
            Kind::Culture => "microbiology",
            Kind::Stay => "stays",
            Kind::HomeMedication => "home_medications",
            Kind::Procedure => "procedures",
            Kind::Pronouns => "pronouns",
        }
    }
}
