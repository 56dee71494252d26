use std::fmt;

use jiff::civil::DateTime;

/// What staff could know about one patient at one time. An empty list means unknown, not none.
///
/// Times are the hospital's wall-clock times. Timed lists run oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    pub name: Option<String>,
    pub sex: Option<Sex>,
    /// Whole years.
    pub age: Option<u32>,
    pub medications: Vec<Medication>,
    pub allergies: Vec<String>,
    pub problems: Vec<String>,
    pub labs: Vec<Measurement>,
    pub vitals: Vec<Measurement>,
    pub microbiology: Vec<Culture>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sex {
    Female,
    Male,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Medication {
    pub name: String,
    /// With its unit, as in "40 mg".
    pub dose: Option<String>,
    pub route: Option<String>,
    pub frequency: Option<String>,
}

/// A lab result or a vital sign. Blood pressure is one measurement, as in "120/80".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measurement {
    pub name: String,
    /// As reported: "4.10" keeps its digits, and "<0.01" and "negative" are values too.
    pub value: String,
    pub unit: Option<String>,
    pub abnormal: bool,
    pub time: Option<DateTime>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Culture {
    pub specimen: String,
    /// The organism, or "No growth".
    pub result: String,
    pub time: Option<DateTime>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Note {
    pub note_type: String,
    pub text: String,
    pub time: Option<DateTime>,
}

/// As in "Furosemide 40 mg PO daily".
impl fmt::Display for Medication {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)?;
        [&self.dose, &self.route, &self.frequency]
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
