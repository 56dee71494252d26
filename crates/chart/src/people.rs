//! Which records may be one person's or one family's, so that what they share counts once.
//!
//! Records are joined only among those that hold a text. Joined across a whole site, common and double family
//! names would chain nearly everyone into one group, and nothing would ever be learned.

use std::collections::HashSet;
use std::sync::LazyLock;

use deunicode::deunicode;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::tokens::{word_set, words};
use crate::{Birth, Patient};

/// No phrase, heading or note type passes from one patient to another unless so many people have it.
pub const FEWEST_PEOPLE: usize = 5;
/// So many unrelated holders settle it, whomever the remaining ones might join.
const PLENTY_OF_PEOPLE: usize = 16;
/// A text under more ids than this is a form, and not one person's note that was filed again.
pub const MOST_COPIES: usize = 16;

const TITLES: &str = "mr mrs ms miss mx dr prof sir rev";
const SUFFIXES: &str = "jr sr ii iii iv md phd rn esq junior filho neto";
const PARTICLES: &str = "al ap bin bint da das de del della der den des di do dos du el ibn la las le los mac mc \
    nee o san st ten ter van von y zu";
/// What an export writes where it has no name or number.
const PLACEHOLDERS: &str = "patient unknown unk none null na pending anonymous redacted deidentified";

/// The marks by which a record is told from strangers'. Records that share one count once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Person {
    marks: Vec<u64>,
    is_named: bool,
}

#[derive(Clone, Copy)]
enum Mark {
    Number,
    NameAndBirth,
    Family,
    Text,
}

impl Person {
    pub fn of(patient: &Patient) -> Self {
        let parts = name_parts(patient.name.as_deref().unwrap_or_default());
        let is_named = is_name(&parts);
        let mut marks: Vec<_> = family_names(&parts).iter().map(|name| Mark::Family.of(name)).collect();
        marks.extend(patient.birth.and_then(|birth| name_and_birth(&parts, birth)));
        // Where an export has one identifier only, that is the record number.
        let number = patient.record_number.as_deref().and_then(plain_number);
        marks.extend(number.or_else(|| plain_number(&patient.id)).map(|number| Mark::Number.of(&number)));
        Self { marks, is_named }
    }

    /// One for each record, given with its notes' texts. A record without a name is also known by those.
    pub fn of_each<'a, T>(records: impl IntoIterator<Item = (&'a Patient, T)>) -> Vec<Self>
    where
        T: IntoIterator<Item = &'a str>,
    {
        let mark = |text: &str| Mark::Text.of(&text.split_whitespace().collect::<Vec<_>>().join(" "));
        let records: Vec<(Self, FxHashSet<u64>)> = (records.into_iter())
            .map(|(patient, texts)| (Self::of(patient), texts.into_iter().map(mark).collect()))
            .collect();
        let mut filings = FxHashMap::<u64, (usize, bool)>::default();
        for (person, texts) in &records {
            for &text in texts {
                let (ids, has_nameless) = filings.entry(text).or_default();
                *ids += 1;
                *has_nameless |= !person.is_named;
            }
        }
        let is_copy = |text: &u64| matches!(filings[text], (2..=MOST_COPIES, true));
        let with_copies = |(mut person, texts): (Self, FxHashSet<u64>)| {
            person.marks.extend(texts.into_iter().filter(is_copy));
            person
        };
        records.into_iter().map(with_copies).collect()
    }

    pub fn marks(&self) -> &[u64] {
        &self.marks
    }
}

/// Records that share one of these are probably one person's: a record number, or a name and a whole date of birth.
/// Under another prefix a number is another system's, and counts only with the date of birth.
pub fn marks_of_identity(patient: &Patient) -> Vec<u64> {
    let birth = patient.birth.filter(|birth| birth.day.is_some());
    let name = patient.name.as_deref().zip(birth);
    let mut marks = Vec::from_iter(name.and_then(|(name, birth)| name_and_birth(&name_parts(name), birth)));
    if let Some(number) = patient.record_number.as_deref().and_then(plain_number) {
        let prefix = patient.id.rsplit_once(':').map_or("", |(prefix, _)| prefix);
        marks.push(Mark::Number.of(&format!("{prefix}:{number}")));
        marks.extend(birth.map(|birth| Mark::Number.of(&format!("{number} {birth}"))));
    }
    marks
}

fn is_name(parts: &[Vec<String>]) -> bool {
    parts.iter().flatten().any(|word| word.starts_with(char::is_alphabetic))
}

fn name_and_birth(parts: &[Vec<String>], birth: Birth) -> Option<u64> {
    let mut all = parts.concat();
    all.retain(|word| word.len() > 1);
    all.sort_unstable();
    is_name(parts).then(|| Mark::NameAndBirth.of(&format!("{} {birth}", all.join(" "))))
}

/// Whether the records that hold a text are of enough people. Those that share a mark count once, and so do
/// those that a chain of other holders joins.
pub fn are_enough_people<'a>(holders: impl IntoIterator<Item = &'a Person>) -> bool {
    let mut first_with = FxHashMap::with_capacity_and_hasher(4 * PLENTY_OF_PEOPLE, Default::default());
    // For each holder, a later one of the same group, or itself if there is none.
    let (mut joined_to, mut groups) = (Vec::with_capacity(PLENTY_OF_PEOPLE), 0);
    for (holder, person) in holders.into_iter().enumerate() {
        joined_to.push(holder);
        groups += 1;
        for &mark in &person.marks {
            let mut other = *first_with.entry(mark).or_insert(holder);
            while other != holder {
                let next = std::mem::replace(&mut joined_to[other], holder);
                groups -= usize::from(next == other);
                other = if next == other { holder } else { next };
            }
        }
        if groups >= PLENTY_OF_PEOPLE {
            break;
        }
    }
    groups >= FEWEST_PEOPLE
}

impl Mark {
    fn of(self, text: &str) -> u64 {
        xxh3_64_with_seed(text.as_bytes(), self as u64)
    }
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Without punctuation, "MRN" and leading zeros. None for a placeholder.
pub fn plain_number(number: &str) -> Option<String> {
    let number = words(number).concat();
    let number = number.trim_start_matches("mrn").trim_start_matches('0');
    let is_filler = number.len() > 5 && number.bytes().all(|digit| digit == b'9');
    (!number.is_empty() && !is_filler && !is_among(PLACEHOLDERS, number)).then(|| number.to_owned())
}

/// The words between a name's commas, in plain lower case, without titles and suffixes.
fn name_parts(name: &str) -> Vec<Vec<String>> {
    let name = deunicode(name).replace(['\'', '`'], "").replace("N/A", "");
    let part = |part: &str| {
        let mut words = words(part);
        words.retain(|word| ![TITLES, SUFFIXES, PLACEHOLDERS].iter().any(|list| is_among(list, word)));
        words
    };
    // "M.D." would be left as two initials.
    let parts = name.split([',', '^']).filter(|it| !is_among(SUFFIXES, &words(it).concat()));
    parts.map(part).filter(|words| !words.is_empty()).collect()
}

/// Every word that may be a family name. A middle name cannot be told from the first of two, so it is one too.
fn family_names(parts: &[Vec<String>]) -> Vec<String> {
    static SURNAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let names = include_str!("../data/personal_names.txt");
        word_set(&names[names.find("# Surnames").unwrap_or(names.len())..])
    });
    let words = match parts {
        [] => return Vec::new(),
        // The family name comes first in "Nguyen Van An" and "SMITH JOHN".
        [words] if words.len() > 1 && !SURNAMES.contains(words[0].as_str()) => &words[1..],
        [words, ..] => words,
    };
    let (mut names, mut particles) = (Vec::new(), String::new());
    for (place, word) in words.iter().enumerate() {
        let is_last = place + 1 == words.len();
        if !is_last && is_among(PARTICLES, word) {
            particles += word;
        } else if is_last || word.len() > 1 {
            names.push(stem(word));
            // "Van der Berg" is also written "Vanderberg".
            names.extend((!particles.is_empty()).then(|| stem(&(std::mem::take(&mut particles) + word))));
        }
    }
    names
}

/// The same for Müller and Mueller, and for the women and men of a Slavic family.
fn stem(name: &str) -> String {
    let name = name.replace("ue", "u").replace("oe", "o").replace("ae", "a");
    let endings = ["ova", "ov", "eva", "ev", "skaya", "ska", "ski", "sky"];
    let stem = endings.iter().find_map(|ending| name.strip_suffix(ending)).filter(|stem| stem.len() > 3);
    stem.unwrap_or(&name).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From "name|record number|birth". Each has an id of its own.
    fn patients(records: &[impl AsRef<str>]) -> Vec<Patient> {
        let patient = |(id, record): (usize, &str)| {
            let field = |at| record.split('|').nth(at).filter(|it| !it.is_empty()).map(str::to_owned);
            let birth = field(2).map(|birth| birth.parse().unwrap());
            Patient {
                id: format!("p{id}"),
                name: field(0),
                record_number: field(1),
                birth,
                ..Patient::default()
            }
        };
        records.iter().map(AsRef::as_ref).enumerate().map(patient).collect()
    }

    fn are_enough(records: &[impl AsRef<str>]) -> bool {
        are_enough_people(&patients(records).iter().map(Person::of).collect::<Vec<_>>())
    }

    fn count_once(records: &[&str]) -> bool {
        !are_enough(&[records, &["", "", ""]].concat())
    }

    #[test]
    fn one_person_or_one_family_counts_once() {
        for records in [
            ["|123-45-67", "|MRN 001234567"],
            ["Ann Quill|a 77.1", "Bo Tarn|A771"],
            ["Ottoline Vexley||1950-03-04", "Vexley Ottoline M.||1950-03-04"],
            ["José Núñez", "NUNEZ, MARIA"],
            ["Nun\u{303}ez^Luz", "Mr. Ivo Nunez Jr."],
            ["Ivo Tarn, M.D.", "TARN III, BO"],
            ["Ana García López", "Luis García Pérez"],
            ["Ann Quill-Tarn", "Bo Quill"],
            ["Jan van der Berg", "VANDERBERG, ELS"],
            ["Sean O’Brien", "OBRIEN, UNA"],
            ["Urs Müller", "Eva Mueller"],
            ["Jana Nováková", "Petr Novák"],
            ["Nguyen Van An", "Mai Nguyen"],
            ["Mai Le", "LE, BAO"],
        ] {
            assert!(count_once(&records), "{records:?}");
        }
    }

    #[test]
    fn strangers_count_each() {
        for records in [
            ["", ""],
            ["||1950-03-04", "||1950-03-04"],
            ["Ann Quill||1950-03-04", "Ann Tarn||1950-03-04"],
            ["Ann B. de Quill Jr.", "Ivo B. de Tarn Jr."],
            ["QUILL, ANN MARIE", "TARN, ANN MARIE"],
            ["Unknown|000000", "UNKNOWN|0"],
            ["N/A|N/A", "N/A|N/A"],
            ["Patient 1|999999999", "Patient 2|999999999"],
        ] {
            assert!(!count_once(&records), "{records:?}");
        }
    }

    #[test]
    fn a_chain_counts_once_in_any_order() {
        let mut records = ["Ann Quill|1", "Ann Tarn|1", "Bo Tarn-Vexley|2", "Cy Vexley|3", "|3", "", "", ""];
        for _ in 0..records.len() {
            records.rotate_left(1);
            assert!(!are_enough(&records) && are_enough(&[&records[..], &[""]].concat()));
            records.swap(1, 4);
        }
    }

    #[test]
    fn double_names_that_chain_a_whole_site_do_not_stop_learning() {
        let name = |it: usize| format!("Ana Fam{} Fam{}", it * 7 % 200, (it * 31 + it / 200) % 200);
        assert!(are_enough(&(0..5000).map(name).collect::<Vec<_>>()));
    }

    #[test]
    fn without_names_a_copied_note_joins_records_and_a_form_does_not() {
        let are_enough = |records: &[&str]| {
            let texts = ["Father is in prison.\n", "Father is in\r\nprison."].map(|text| [text]);
            are_enough_people(&Person::of_each(patients(records).iter().zip(texts.into_iter().cycle())))
        };
        assert!(!are_enough(&[""; MOST_COPIES]) && are_enough(&[""; MOST_COPIES + 1]));
        assert!(are_enough(&["A Quill", "A Tarn", "A Vexley", "A Orl", "A Pem"]));
    }
}
