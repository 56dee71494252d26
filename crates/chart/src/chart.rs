use std::fmt;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

/// What staff could know about one patient at one time. An empty list means unknown, not none.
///
/// Times are the hospital's wall-clock times. Timed lists run oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub name: Option<String>,
    pub sex: Option<Sex>,
    /// Whole years.
    pub age: Option<u32>,
    /// Only under two years, where whole years say too little.
    pub age_in_days: Option<u32>,
    /// Only where the record gives them. They outrank `sex`.
    pub pronouns: Option<Pronouns>,
    /// The time of writing. See `now` for a chart without it.
    pub at: Option<DateTime>,
    /// The start of this stay.
    pub admitted: Option<DateTime>,
    /// The active orders.
    pub medications: Vec<Medication>,
    pub past_orders: Vec<PastOrder>,
    /// What the patient took before this stay.
    pub home_medications: Vec<Medication>,
    pub procedures: Vec<Procedure>,
    pub allergies: Vec<String>,
    /// Newest first.
    pub problems: Vec<String>,
    pub labs: Vec<Measurement>,
    pub vitals: Vec<Measurement>,
    pub microbiology: Vec<Culture>,
    pub notes: Vec<Note>,
    /// The parts that a live source did not give in full. What they lack may well be there.
    pub unread: Vec<Part>,
}

/// What a source is asked for apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Allergies,
    Problems,
    Orders,
    HomeMedications,
    Doses,
    Labs,
    Vitals,
    Pronouns,
    Stays,
    Procedures,
    Notes,
    /// Cultures, imaging and pathology.
    Reports,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sex {
    Female,
    Male,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pronouns {
    She,
    He,
    They,
}

/// The dose, route and frequency are kept as the source wrote them. `Medication::dosing` gives their meaning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Medication {
    pub name: String,
    /// With its unit, as in "40 mg".
    pub dose: Option<String>,
    pub route: Option<String>,
    pub frequency: Option<String>,
    pub as_needed: bool,
    pub start: Option<DateTime>,
    /// The prescriber's directions as written. Only an import reads them, for what the other fields lack.
    pub sig: Option<String>,
}

/// An order that is no longer given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PastOrder {
    pub order: Medication,
    pub status: Ending,
    pub end: Option<DateTime>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Ending {
    Held,
    /// Also an order that another dose replaced.
    Stopped,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Procedure {
    pub name: String,
    pub time: Option<DateTime>,
}

/// A lab result or a vital sign. Blood pressure is one measurement, as in "120/80".
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    pub name: String,
    /// As reported: "4.10" keeps its digits, and "<0.01" and "negative" are values too.
    pub value: String,
    pub unit: Option<String>,
    pub abnormal: bool,
    pub time: Option<DateTime>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Culture {
    pub specimen: String,
    /// The organism, or "No growth".
    pub result: String,
    pub time: Option<DateTime>,
    pub susceptibilities: Vec<Susceptibility>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Susceptibility {
    pub drug: String,
    pub result: Sensitivity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sensitivity {
    Susceptible,
    Intermediate,
    Resistant,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub note_type: String,
    /// In a chart, it has [plain breaks](crate::with_plain_breaks).
    pub text: String,
    pub time: Option<DateTime>,
    pub author: Option<String>,
    /// It adds to an earlier note.
    pub is_addendum: bool,
}

impl Chart {
    /// The time of writing or, without it, that of the newest row.
    pub fn now(&self) -> Option<DateTime> {
        self.at.or_else(|| {
            let results = self.labs.iter().chain(&self.vitals).map(|result| result.time);
            let times = results
                .chain(self.microbiology.iter().map(|culture| culture.time))
                .chain(self.notes.iter().map(|note| note.time))
                .chain(self.medications.iter().map(|order| order.start))
                .chain(self.past_orders.iter().map(|past| past.end))
                .chain(self.procedures.iter().map(|procedure| procedure.time));
            times.flatten().max()
        })
    }
}

impl Pronouns {
    /// Reads "she", "He/him/his" and the like. Of mixed ones, as in "she/they", the first counts.
    pub fn read(text: &str) -> Option<Pronouns> {
        text.to_lowercase().split(|letter: char| !letter.is_alphabetic()).find_map(|word| match word {
            "she" | "her" => Some(Pronouns::She),
            "he" | "him" => Some(Pronouns::He),
            "they" | "them" => Some(Pronouns::They),
            _ => None,
        })
    }
}

/// As in "she/her".
impl fmt::Display for Pronouns {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Pronouns::She => "she/her",
            Pronouns::He => "he/him",
            Pronouns::They => "they/them",
        })
    }
}

impl Susceptibility {
    /// "Susceptible, dose-dependent" is the part of the old intermediate range that a high dose still treats.
    pub fn read(drug: &str, verdict: &str) -> Option<Susceptibility> {
        match crate::letters_and_digits(verdict).as_str() {
            "sdd" | "susceptibledosedependent" => {
                Some(Susceptibility { drug: format!("{drug} (SDD)"), result: Sensitivity::Intermediate })
            }
            _ => Some(Susceptibility { drug: drug.to_owned(), result: Sensitivity::read(verdict)? }),
        }
    }
}

impl Culture {
    /// The result of one that the source lists as still awaited.
    pub const PENDING: &str = "Pending";
}

impl Sensitivity {
    /// Reads a laboratory's letter, or the word for it.
    pub fn read(text: &str) -> Option<Sensitivity> {
        match text.trim().to_lowercase().as_str() {
            "s" | "susceptible" | "sensitive" => Some(Sensitivity::Susceptible),
            "i" | "intermediate" => Some(Sensitivity::Intermediate),
            "r" | "resistant" => Some(Sensitivity::Resistant),
            _ => None,
        }
    }

    pub fn letter(self) -> &'static str {
        match self {
            Sensitivity::Susceptible => "S",
            Sensitivity::Intermediate => "I",
            Sensitivity::Resistant => "R",
        }
    }
}

impl Medication {
    /// Whether the frequency itself says so, as in "q6h PRN".
    pub fn says_as_needed(&self) -> bool {
        let text = self.frequency.as_deref().unwrap_or_default().to_lowercase().replace("p.r.n", "prn");
        let words: Vec<&str> = text.split(|letter: char| !letter.is_alphabetic()).collect();
        words.iter().any(|word| word.ends_with("prn"))
            || (words.windows(2))
                .any(|pair| matches!(pair, ["as" | "if" | "when", "needed" | "required" | "necessary"]))
    }
}

/// As in "Furosemide 40 mg PO daily" or "Senna 8.6 mg nightly as needed".
impl fmt::Display for Medication {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)?;
        let as_needed = (self.as_needed && !self.says_as_needed()).then_some("as needed");
        [self.dose.as_deref(), self.route.as_deref(), self.frequency.as_deref(), as_needed]
            .into_iter()
            .flatten()
            .try_for_each(|detail| write!(out, " {detail}"))
    }
}

/// As in "Potassium 4.1 mEq/L".
impl fmt::Display for Measurement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.name, self.value)?;
        self.unit.iter().filter(|unit| !unit.is_empty()).try_for_each(|unit| write!(out, " {unit}"))
    }
}
