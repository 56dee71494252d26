//! The code under which a type of note is filed.

use serde::Deserialize;

use super::Ehr;

const LOINC: &str = "http://loinc.org";

/// Written as a LOINC code, or as `SYSTEM|CODE`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct NoteCode {
    pub system: String,
    pub code: String,
}

impl Ehr {
    pub(super) fn note_code(&self, note_type: &str) -> Option<NoteCode> {
        let (name, profile) = (bare_name(note_type), &self.profile);
        let of_site = self.config.note_codes.iter().find(|(known, _)| bare_name(known) == name);
        let usual = || {
            let (code, _) =
                profile.note_types.iter().find(|(_, names)| names.iter().any(|it| bare_name(it) == name))?;
            profile
                .accepted_codes
                .as_ref()
                .is_none_or(|all| all.contains(code))
                .then(|| NoteCode::loinc(code))
        };
        (of_site.map(|(_, code)| code.clone()).or_else(usual).or(self.config.other_note_code.clone()))
            .or(profile.other_note_code.clone().try_into().ok())
    }

    /// The types that the site has given codes.
    pub fn note_types(&self) -> impl Iterator<Item = &str> {
        self.config.note_codes.keys().map(String::as_str)
    }

    /// Every code that notes are known to have, as a search's list.
    pub(super) fn all_note_codes(&self) -> String {
        let usual =
            self.profile.accepted_codes.clone().unwrap_or(self.profile.note_types.keys().cloned().collect());
        let codes =
            usual.iter().map(|it| NoteCode::loinc(it)).chain(self.config.note_codes.values().cloned());
        codes.map(|it| format!("{}|{}", it.system, it.code)).collect::<Vec<_>>().join(",")
    }
}

impl NoteCode {
    fn loinc(code: &str) -> Self {
        Self { system: LOINC.to_owned(), code: code.to_owned() }
    }
}

impl TryFrom<String> for NoteCode {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match (text.split_once('|'), text.split_once('-')) {
            (Some((system, code)), _) if !system.is_empty() && !code.is_empty() => {
                Ok(Self { system: system.to_owned(), code: code.to_owned() })
            }
            (None, Some((number, check)))
                if check_digit(number).is_some_and(|it| it.to_string() == check) =>
            {
                Ok(Self::loinc(&text))
            }
            _ => Err("expected a LOINC code such as 11506-3, with its right check digit, or SYSTEM|CODE"),
        }
    }
}

/// Luhn's.
fn check_digit(number: &str) -> Option<u32> {
    let weighed = number
        .chars()
        .rev()
        .zip([2, 1].into_iter().cycle())
        .map(|(digit, weight)| Some(digit.to_digit(10)? * weight));
    weighed.map(|it| it.map(|it| it / 10 + it % 10)).sum::<Option<u32>>().map(|sum| (10 - sum % 10) % 10)
}

/// Its words, without those at the end that any type may have.
fn bare_name(note_type: &str) -> Vec<String> {
    let words = note_type.split(|it: char| !it.is_alphanumeric() && it != '&').filter(|it| !it.is_empty());
    let mut words: Vec<_> = words.map(str::to_lowercase).collect();
    while words.pop_if(|last| ["note", "notes", "report", "addendum"].contains(&last.as_str())).is_some() {}
    words
}

#[test]
fn a_mistyped_code_is_refused_and_no_built_in_one_is() {
    let profile = super::Profile::of_vendor(Default::default());
    assert!(
        profile
            .note_types
            .into_keys()
            .chain([profile.other_note_code])
            .all(|it| NoteCode::try_from(it).is_ok())
    );
    assert!(
        ["11506-4", "11560-3", "progress", "|1"]
            .into_iter()
            .all(|it| NoteCode::try_from(it.to_owned()).is_err())
    );
}
