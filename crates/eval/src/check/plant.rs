//! Plants errors where a note agrees with its chart. The patterns share nothing with the checker's, or
//! the test would hold only what the checker can read.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use notewright_chart::{Chart, DrugNames, Sex};
use regex::Regex;
use serde::Serialize;

const SEX_WORDS: [[&str; 2]; 5] =
    [["woman", "man"], ["female", "male"], ["lady", "gentleman"], ["girl", "boy"], ["f", "m"]];
/// What a note may write, and how the chart's name for it begins.
const LAB_SHORTHAND: &str = "na>sodium k>potassium cl>chloride hco3>bicarbonate bun>urea cr>creatinine \
    creat>creatinine hgb>hemoglobin hb>hemoglobin hct>hematocrit plt>platelet platelets>platelet wbc>white";

static INTRODUCTION: LazyLock<Regex> = LazyLock::new(|| {
    let sex = SEX_WORDS.as_flattened().join("|");
    let pattern =
        format!(r"(?i)\b([0-9]{{1,3}})[- ]?(?:years?[- ]old|y/?o)\b(?:(?:,? [a-z-]+){{0,3}}?,? ({sex})\b)?");
    Regex::new(&pattern).expect("the pattern is valid")
});
static NAMED_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b([a-z][a-z0-9]*)(?: count| level)?(?: is| was| of)?[ :=-]+([0-9]+(?:[.,/][0-9]+)*)";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// A charted drug becomes any uncharted one that the site's notes name.
    DrugRandom,
    /// The same, with the new name drawn by frequency.
    DrugCommon,
    Age,
    Sex,
    Lab,
}

/// A copy of a note, with one error at `bytes`.
pub struct Planted {
    pub kind: ErrorKind,
    pub text: String,
    pub bytes: Range<usize>,
}

pub struct Planter<'a> {
    drugs: &'a DrugNames,
    /// By name in lower case: the ingredients, and how often the training notes use the name.
    names: BTreeMap<String, (Vec<String>, usize)>,
    random: Rng,
}

type Edit = (Range<usize>, String);

impl ErrorKind {
    pub const ALL: [Self; 5] = [Self::DrugRandom, Self::DrugCommon, Self::Age, Self::Sex, Self::Lab];

    pub fn label(self) -> &'static str {
        match self {
            Self::DrugRandom => "Drug, to any other",
            Self::DrugCommon => "Drug, to a common one",
            Self::Age => "Age",
            Self::Sex => "Sex",
            Self::Lab => "Lab value",
        }
    }
}

impl<'a> Planter<'a> {
    pub fn new<'t>(drugs: &'a DrugNames, training_texts: impl Iterator<Item = &'t str>, seed: u64) -> Self {
        let mut names = BTreeMap::new();
        for text in training_texts {
            for drug in drugs.mentions(text) {
                names.entry(text[drug.bytes].to_lowercase()).or_insert((drug.ingredients, 0)).1 += 1;
            }
        }
        Self { drugs, names, random: Rng::with_seed(seed) }
    }

    /// One copy for each kind of error that the note has a place for.
    pub fn plant(&mut self, text: &str, chart: &Chart) -> Vec<Planted> {
        let copy = |kind| {
            let (bytes, replacement) = match kind {
                ErrorKind::DrugRandom => self.drug(text, chart, |_| 1),
                ErrorKind::DrugCommon => self.drug(text, chart, |mentions| mentions),
                ErrorKind::Age => age(text, chart, &mut self.random),
                ErrorKind::Sex => sex(text, chart),
                ErrorKind::Lab => lab(text, chart, &mut self.random),
            }?;
            let replacement = with_capitals_of(&text[bytes.clone()], replacement);
            let text = [&text[..bytes.start], &replacement, &text[bytes.end..]].concat();
            Some(Planted { kind, text, bytes: bytes.start..bytes.start + replacement.len() })
        };
        ErrorKind::ALL.into_iter().filter_map(copy).collect()
    }

    fn drug(&mut self, text: &str, chart: &Chart, weight: fn(usize) -> usize) -> Option<Edit> {
        let ordered: Vec<_> =
            chart.medications.iter().flat_map(|order| self.drugs.ingredients_of_order(&order.name)).collect();
        let mut charted = self.drugs.mentions(text);
        charted.retain(|drug| drug.ingredients.iter().all(|ingredient| ordered.contains(ingredient)));
        let drug = self.random.choice(charted)?;
        let others = self.names.iter().filter(|(_, (all, _))| !all.iter().any(|it| ordered.contains(it)));
        let lots = others.flat_map(|(name, (_, mentions))| std::iter::repeat_n(name, weight(*mentions)));
        Some((drug.bytes, self.random.choice(lots.collect::<Vec<_>>())?.clone()))
    }
}

fn age(text: &str, chart: &Chart, random: &mut Rng) -> Option<Edit> {
    let written = INTRODUCTION.captures(text)?.get(1)?;
    let age = chart.age.filter(|&age| written.as_str().parse() == Ok(age))?;
    let others: Vec<_> = (1..100_u32).filter(|other| (3..=30).contains(&other.abs_diff(age))).collect();
    Some((written.range(), random.choice(others)?.to_string()))
}

fn sex(text: &str, chart: &Chart) -> Option<Edit> {
    let written = INTRODUCTION.captures(text)?.get(2)?;
    let own = usize::from(chart.sex? == Sex::Male);
    let pair = SEX_WORDS.iter().find(|pair| pair[own].eq_ignore_ascii_case(written.as_str()))?;
    Some((written.range(), pair[1 - own].to_owned()))
}

fn lab(text: &str, chart: &Chart, random: &mut Rng) -> Option<Edit> {
    let edits = NAMED_VALUE.captures_iter(text).filter_map(|found| {
        let (name, written) = (found[1].to_lowercase(), found.get(2)?);
        let shorthand =
            LAB_SHORTHAND.split(' ').filter_map(|pair| pair.split_once('>')).find(|it| it.0 == name);
        let names = [name.as_str(), shorthand.map_or(name.as_str(), |it| it.1)];
        let results = chart.labs.iter().filter(|lab| {
            let first_word =
                lab.name.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
            names.iter().any(|name| name.eq_ignore_ascii_case(first_word))
        });
        let charted: Vec<f64> = results.filter_map(|lab| lab.value.parse().ok()).collect();
        let value = written.as_str().parse().ok().filter(|value| charted.contains(value))?;
        let change = (0.15 + 0.25 * random.f64()) * if random.bool() { 1.0 } else { -1.0 };
        let decimals = written.as_str().split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let changed = format!("{:.decimals$}", value * (1.0 + change));
        // Rounding may undo the change, and an earlier true value is no error.
        (!charted.contains(&changed.parse().ok()?)).then(|| (written.range(), changed))
    });
    let edits: Vec<_> = edits.collect();
    random.choice(edits)
}

/// A change of letter case would give the error away.
fn with_capitals_of(original: &str, mut replacement: String) -> String {
    let capitals = match original.contains(char::is_lowercase) {
        true => usize::from(original.starts_with(char::is_uppercase)),
        false => replacement.len(),
    };
    replacement.get_mut(..capitals).map(str::make_ascii_uppercase);
    replacement
}

#[cfg(test)]
mod tests {
    use notewright_chart::{Measurement, Medication};

    use super::*;

    /// Over many seeds, each text that errors of this kind put in the place of `marked`'s bracketed part.
    fn check(kind: ErrorKind, marked: &str) -> Vec<String> {
        let lab = |value: &str| Measurement {
            name: "Potassium [Moles/volume]".into(),
            value: value.into(),
            ..Default::default()
        };
        let chart = Chart {
            sex: Some(Sex::Female),
            age: Some(46),
            medications: vec![Medication {
                name: "Furosemide 40 MG Oral Tablet".into(),
                ..Default::default()
            }],
            labs: vec![lab("3.0"), lab("4.0")],
            ..Default::default()
        };
        let drugs = DrugNames::built_in();
        let training = format!("furosemide, warfarin, {}", "aspirin, ".repeat(9));
        let mut planter = Planter::new(&drugs, [training.as_str()].into_iter(), 0);
        let copies = (0..200).flat_map(|_| planter.plant(&marked.replace(['[', ']'], ""), &chart));
        let replacement = |Planted { text, bytes, .. }| {
            let around = (&text[..bytes.start], &text[bytes.end..]);
            assert_eq!(around, (marked.split('[').next().unwrap(), marked.rsplit(']').next().unwrap()));
            text[bytes].to_owned()
        };
        copies.filter(|copy| copy.kind == kind).map(replacement).collect()
    }

    #[test]
    fn a_charted_drug_becomes_another_drug_and_never_its_own_generic() {
        for (kind, expected) in [(ErrorKind::DrugRandom, 80..120), (ErrorKind::DrugCommon, 165..195)] {
            let names = check(kind, "Née Roe. Stopped heparin. Continue [Lasix] daily.");
            assert!(names.iter().all(|name| name == "Aspirin" || name == "Warfarin"));
            assert!(expected.contains(&names.iter().filter(|name| *name == "Aspirin").count()));
        }
    }

    #[test]
    fn age_and_sex_change_in_the_introduction() {
        let ages = check(ErrorKind::Age, "A [46] yo F with a 9-year-old boy.");
        assert!(ages.len() == 200 && ages.iter().all(|age| age.parse::<u32>().unwrap().abs_diff(46) >= 3));
        assert_eq!(check(ErrorKind::Sex, "A 46-year-old right-handed [WOMAN].")[0], "MAN");
        assert_eq!(check(ErrorKind::Sex, "46 y/o [F] seen")[0], "M");
    }

    #[test]
    fn a_lab_value_moves_by_15_to_40_percent_and_never_to_a_charted_one() {
        let values = check(ErrorKind::Lab, "Pain 4.0. K was [4.0]. Potassium 4.0/5.");
        let is_moved = |value: &String| (0.55..1.65).contains(&(value.parse::<f64>().unwrap() - 4.0).abs());
        assert!(values.len() > 150 && values.iter().all(|it| is_moved(it) && it.len() == 3 && it != "3.0"));
    }

    #[test]
    fn nothing_is_planted_where_the_note_already_differs_from_the_chart() {
        for kind in ErrorKind::ALL {
            assert_eq!(check(kind, "A 70-year-old man on heparin, potassium 5.5."), [""; 0]);
        }
    }
}
