use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, DateTime};

use crate::Sex;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patient {
    /// As in the export.
    pub id: String,
    pub name: Option<String>,
    pub sex: Option<Sex>,
    /// As recorded, such as "she/her". They outrank those in the record's entries.
    pub pronouns: Option<String>,
    pub birth: Option<Birth>,
    pub death: Option<DateTime>,
    /// A second identifier, such as the medical record number. It tells apart people whose ids collide.
    pub record_number: Option<String>,
}

/// A date of birth, as exact as the export gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Birth {
    pub year: i16,
    pub month: Option<i8>,
    pub day: Option<i8>,
}

/// What a document says of whom it is about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NamedPatient {
    pub ids: Vec<String>,
    pub name: Option<String>,
    pub sex: Option<Sex>,
    pub birth: Option<Birth>,
}

impl NamedPatient {
    /// None where nothing speaks for or against. Ids that differ say nothing: they may be another system's.
    pub fn is(&self, patient: &Patient) -> Option<bool> {
        let own_ids = [patient.id.rsplit(':').next(), patient.record_number.as_deref()];
        let has_id = own_ids
            .iter()
            .flatten()
            .any(|own| self.ids.iter().any(|id| letters_and_digits(id) == letters_and_digits(own)));
        let same_sex = self.sex.zip(patient.sex).map(|(one, other)| one == other);
        let same_birth = self.birth.zip(patient.birth).map(|(one, other)| one.agrees_with(other));
        let same_name = self.name.as_deref().and_then(|name| patient.is_called(name));
        let is_shown = same_name == Some(true) || same_birth == Some(true);
        match [same_sex, same_birth, same_name].iter().filter(|same| **same == Some(false)).count() {
            0 => (has_id || is_shown).then_some(true),
            // One detail has changed since, as a name does.
            1 => Some(has_id && is_shown),
            _ => Some(false),
        }
    }
}

/// An identifier as it is whatever its dashes and letter case.
pub fn letters_and_digits(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    kept.extend(text.chars().filter(|it| it.is_alphanumeric()).map(|it| it.to_ascii_lowercase()));
    kept
}

impl Patient {
    /// "DOE, Jane" agrees with "Jane Q. Doe". None for a patient without a name.
    pub fn is_called(&self, name: &str) -> Option<bool> {
        let words = |name: &str| -> Vec<String> {
            name.split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .map(str::to_lowercase)
                .collect()
        };
        let (a, b) = (words(self.name.as_deref()?), words(name));
        Some(a.iter().all(|word| b.contains(word)) || b.iter().all(|word| a.contains(word)))
    }

    /// Whole years. Age stops at death, and is unknown before birth or when no human could have it.
    pub fn age_at(&self, at: DateTime) -> Option<u32> {
        let birth = self.birth?;
        let at = self.death.map_or(at, |death| death.min(at));
        let before_birthday = (at.month(), at.day()) < (birth.month.unwrap_or(1), birth.day.unwrap_or(1));
        match i32::from(at.year()) - i32::from(birth.year) - i32::from(before_birthday) {
            age @ 0..=122 => Some(age.unsigned_abs()),
            // MIMIC-III hides an age over 89 by moving the birth 300 years before the first admission.
            290..=330 => Some(90),
            _ => None,
        }
    }

    /// Only under two years, and only where the day of birth is known.
    pub fn age_in_days_at(&self, at: DateTime) -> Option<u32> {
        let birth = self.birth.filter(|_| self.age_at(at).is_some_and(|years| years < 2))?;
        let born = Date::new(birth.year, birth.month?, birth.day?).ok()?;
        let at = self.death.map_or(at, |death| death.min(at));
        u32::try_from(at.duration_since(born.into()).as_secs() / (24 * 3600)).ok()
    }
}

impl Birth {
    /// Whether both could describe one birthday.
    pub fn agrees_with(self, other: Birth) -> bool {
        let agree = |a: Option<i8>, b: Option<i8>| a.zip(b).is_none_or(|(a, b)| a == b);
        self.year == other.year && agree(self.month, other.month) && agree(self.day, other.day)
    }
}

impl From<Date> for Birth {
    fn from(date: Date) -> Birth {
        Birth { year: date.year(), month: Some(date.month()), day: Some(date.day()) }
    }
}

impl fmt::Display for Birth {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:04}", self.year)?;
        [self.month, self.day].iter().flatten().try_for_each(|part| write!(formatter, "-{part:02}"))
    }
}

/// Reads `1950`, `1950-03` or `1950-03-04`.
impl FromStr for Birth {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Birth, jiff::Error> {
        Ok(match text.len() {
            4 => Birth { month: None, day: None, ..format!("{text}-01-01").parse::<Date>()?.into() },
            7 => Birth { day: None, ..format!("{text}-01").parse::<Date>()?.into() },
            _ => text.parse::<Date>()?.into(),
        })
    }
}
