//! Whether the age and sex that a text states are the chart's.
//!
//! The paper's patterns for sex match any letter m or f. Here the word must follow the age closely.

use std::sync::LazyLock;

use notewright_chart::Sex;
use notewright_learn::Example;
use regex::Regex;
use serde::Serialize;

use crate::Estimate;

static AGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(\d{1,3})[\s-]*(?:years?[\s-]*old|y\.\s*o\b\.?|y/o|yo)(?:\b|(?-i:([MF]))\b|\s)")
});
static SEX_AFTER_AGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^[\s,]*(?:[\w-]+,?\s+){0,4}?((?i:male|man|gentleman|boy|female|woman|lady|girl)|M|F)\b")
});
static SEX_FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r"Sex:\s*([MF])"));

/// Among the texts that state one, for patients whose chart has one.
#[derive(Debug, Serialize)]
pub struct Demographics {
    pub sex: Option<Estimate>,
    /// Right within a year.
    pub age: Option<Estimate>,
    pub texts_with_sex: usize,
    pub texts_with_age: usize,
}

impl Demographics {
    pub fn of<'a>(texts: impl Iterator<Item = (&'a Example, &'a str)>) -> Self {
        let (mut sexes, mut ages) = (Vec::new(), Vec::new());
        for (Example { patient, chart, .. }, text) in texts {
            let (age, sex) = stated(text);
            sexes
                .extend(sex.zip(chart.sex).map(|(stated, charted)| (*patient, f64::from(stated == charted))));
            ages.extend(
                age.zip(chart.age)
                    .map(|(stated, charted)| (*patient, f64::from(stated.abs_diff(charted) <= 1))),
            );
        }
        Self {
            texts_with_sex: sexes.len(),
            texts_with_age: ages.len(),
            sex: Estimate::mean(sexes),
            age: Estimate::mean(ages),
        }
    }
}

fn stated(text: &str) -> (Option<u32>, Option<Sex>) {
    let age = AGE.captures(text);
    let word = age.as_ref().and_then(|age| {
        age.get(2).or_else(|| SEX_AFTER_AGE.captures(&text[age.get_match().end()..])?.get(1))
    });
    let sex = word.or_else(|| SEX_FIELD.captures(text)?.get(1)).map(|word| {
        match word.as_str().to_lowercase().as_str() {
            "male" | "man" | "gentleman" | "boy" | "m" => Sex::Male,
            _ => Sex::Female,
        }
    });
    (age.and_then(|age| age[1].parse().ok()), sex)
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

#[test]
fn the_sex_is_read_only_beside_the_age_or_in_its_field() {
    for (text, age, sex) in [
        ("Mild fever. A 46-year-old white female, from home", Some(46), Some(Sex::Female)),
        ("71 yo F with a man at her side", Some(71), Some(Sex::Female)),
        ("79yoM", Some(79), Some(Sex::Male)),
        ("59 y.o. woman", Some(59), Some(Sex::Female)),
        ("is a 96 year-old nonhispanic white male.", Some(96), Some(Sex::Male)),
        ("Sex: F\nA 30 year old. Management by a man", Some(30), Some(Sex::Female)),
        ("Seen by a woman from 3 youth groups", None, None),
    ] {
        assert_eq!(stated(text), (age, sex), "{text}");
    }
}
