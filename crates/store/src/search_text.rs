//! What is typed or pasted into the finder, which may be all that the page shows of a patient.

use notewright_chart::{Birth, letters_and_digits};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// How the banner's parts start that say nothing of who the patient is.
const PASSING: [&str; 6] = ["died ", "admitted ", "hospital day ", "she/", "he/", "they/"];
const AGE_UNITS: [&str; 4] = ["year", "month", "week", "day"];

/// One way to understand the text.
#[derive(Default, PartialEq)]
pub(crate) struct Reading {
    /// What is left for names and identifiers: as typed, without its dashes and spaces, and as folded words.
    pub text: String,
    pub bare: String,
    pub words: Vec<String>,
    pub label: Option<Label>,
    sex: Option<&'static str>,
    /// Any of them, as 03/04 may be either.
    births: Vec<Birth>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Label {
    Id,
    RecordNumber,
}

impl Reading {
    /// With its labels understood, and word for word: somebody is called Born, and some ids start with "ID".
    pub fn all_of(text: &str) -> Vec<Reading> {
        let mut readings = vec![Reading::labelled(text), Reading::default().of_text(text.trim())];
        readings.dedup();
        readings
    }

    pub fn admits(&self, sex: &str, birth: &str) -> bool {
        let is_born = |birth: Birth| self.births.iter().any(|it| it.agrees_with(birth));
        self.sex.is_none_or(|wanted| wanted == sex)
            && (self.births.is_empty() || birth.parse().is_ok_and(is_born))
    }

    fn labelled(text: &str) -> Reading {
        let (mut reading, mut kept) = (Reading::default(), Vec::new());
        let parts = text.split(['·', '\n']).filter(|part| !text.contains('·') || !is_passing(part));
        let typed: Vec<&str> = parts.flat_map(|part| part.split([' ', '\u{a0}', '\t', '#'])).collect();
        let typed: Vec<&str> =
            typed.into_iter().flat_map(without_joined_label).filter(|it| !it.is_empty()).collect();
        let (mut rest, mut follows_born) = (&typed[..], false);
        while let [word, ..] = rest {
            let mut dates = (1..=rest.len().min(3)).rev().map(|length| (length, births_in(&rest[..length])));
            let date =
                dates.find(|(_, births)| births.first().is_some_and(|it| follows_born || it.day.is_some()));
            follows_born = false;
            if let Some((length, births)) = date {
                (reading.births, rest) = (births, &rest[length..]);
                continue;
            }
            match letters_and_digits(word).as_str() {
                "mrn" => reading.label = Some(Label::RecordNumber),
                "id" | "patient" => reading.label = reading.label.or(Some(Label::Id)),
                "female" => reading.sex = Some("F"),
                "male" => reading.sex = Some("M"),
                "born" | "dob" => follows_born = true,
                _ => kept.push(*word),
            }
            rest = &rest[1..];
        }
        reading.of_text(&kept.join(" "))
    }

    fn of_text(self, text: &str) -> Reading {
        let mut words = Vec::new();
        for typed in text.split_whitespace() {
            let folded = fold(typed);
            if folded.contains(|it: char| it.is_ascii_digit()) {
                words.push(letters_and_digits(&folded));
            } else {
                words.extend(folded.split_whitespace().map(str::to_owned));
            }
        }
        Reading { text: text.to_owned(), bare: letters_and_digits(text), words, ..self }
    }
}

/// "O'Brien, José" becomes "obrien  jose ". Every word ends in a space.
pub(crate) fn fold(text: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu_cow(text, "");
    let letters = ascii.chars().filter(|letter| *letter != '\'');
    letters
        .map(|it| if it.is_ascii_alphanumeric() { it.to_ascii_lowercase() } else { ' ' })
        .chain([' '])
        .collect()
}

fn is_passing(part: &str) -> bool {
    let part = part.trim().to_lowercase();
    let is_age =
        part.starts_with(|it: char| it.is_ascii_digit()) && AGE_UNITS.iter().any(|it| part.contains(it));
    is_age || PASSING.iter().any(|start| part.starts_with(start))
}

/// As in "MRN:123" and "MRN123".
fn without_joined_label(word: &str) -> [&str; 2] {
    let label = word.split_at_checked(3).filter(|(start, rest)| {
        ["mrn", "dob", "id:"].iter().any(|label| start.eq_ignore_ascii_case(label))
            && !rest.starts_with(char::is_alphabetic)
    });
    label.map_or([word, ""], |(label, rest)| [label, rest.trim_start_matches(':')])
}

/// The births that the words may mean, if they are a date, a month of a year, or a year.
fn births_in(words: &[&str]) -> Vec<Birth> {
    let folded = fold(&words.join(" "));
    let (mut years, mut named, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
    for part in folded.split_whitespace() {
        let month = (1..).zip(MONTHS).find(|(_, name)| part.len() >= 3 && name.starts_with(part));
        match (part.len(), part.parse::<i16>(), month) {
            (4, Ok(year), _) => years.push(year),
            (1 | 2, Ok(number @ 1..=31), _) => numbers.push(number as i8),
            (.., Some((month, _))) => named.push(month),
            _ => return Vec::new(),
        }
    }
    let [year] = years[..] else { return Vec::new() };
    let months_and_days = match (&named[..], &numbers[..]) {
        ([], []) => vec![(None, None)],
        (&[month], []) | ([], &[month]) => vec![(Some(month), None)],
        (&[month], &[day]) => vec![(Some(month), Some(day))],
        ([], &[month, day]) if folded.starts_with(&year.to_string()) => vec![(Some(month), Some(day))],
        ([], &[one, other]) => vec![(Some(one), Some(other)), (Some(other), Some(one))],
        _ => Vec::new(),
    };
    let possible = months_and_days.into_iter().filter(|(month, _)| month.is_none_or(|month| month <= 12));
    possible.map(|(month, day)| Birth { year, month, day }).collect()
}
