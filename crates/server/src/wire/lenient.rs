//! Reads the values that callers spell in several ways. No error quotes what was sent.

use notewright_chart::{Pronouns, Sensitivity};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::rows::{EndingBody, PronounsBody, SensitivityBody, SexBody};

/// A value that some callers send as a string and others as a number.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a number")]
pub(crate) enum Scalar {
    Text(String),
    Number(serde_json::Number),
}

impl From<Scalar> for String {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Text(text) => text,
            Scalar::Number(number) => number.to_string(),
        }
    }
}

pub(crate) fn or_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    input: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}

pub(super) fn text_or_number<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Scalar::deserialize(input).map(String::from)
}

pub(super) fn sex<'de, D: Deserializer<'de>>(input: D) -> Result<Option<SexBody>, D::Error> {
    match word(input)?.as_str() {
        "f" | "female" => Ok(Some(SexBody::F)),
        "m" | "male" => Ok(Some(SexBody::M)),
        "" | "u" | "unknown" | "o" | "other" | "x" => Ok(None),
        _ => Err(D::Error::custom("expected F, M or null")),
    }
}

pub(super) fn pronouns<'de, D: Deserializer<'de>>(input: D) -> Result<Option<PronounsBody>, D::Error> {
    let text = word(input)?;
    match Pronouns::read(&text) {
        Some(pronouns) => Ok(Some(pronouns.into())),
        // Others, such as "ze/zir", are no reason to refuse a chart.
        None if text.contains('/') || matches!(text.as_str(), "" | "unknown" | "other") => Ok(None),
        None => Err(D::Error::custom("expected she, he, they or null")),
    }
}

pub(super) fn ending<'de, D: Deserializer<'de>>(input: D) -> Result<EndingBody, D::Error> {
    match word(input)?.as_str() {
        "held" | "on-hold" => Ok(EndingBody::Held),
        "" | "stopped" | "discontinued" | "completed" => Ok(EndingBody::Stopped),
        _ => Err(D::Error::custom("expected held or stopped")),
    }
}

pub(super) fn sensitivity<'de, D: Deserializer<'de>>(input: D) -> Result<SensitivityBody, D::Error> {
    Sensitivity::read(&word(input)?).map(Into::into).ok_or_else(|| D::Error::custom("expected S, I or R"))
}

pub(super) fn years<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u32>, D::Error> {
    count(input, 150.0, "expected years from 0 to 150, or null")
}

pub(super) fn days<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u32>, D::Error> {
    count(input, 730.0, "expected days from 0 to 730, or null")
}

fn count<'de, D: Deserializer<'de>>(input: D, most: f64, expected: &str) -> Result<Option<u32>, D::Error> {
    let Some(count) = Option::<Scalar>::deserialize(input)? else { return Ok(None) };
    match String::from(count).trim().parse::<f64>() {
        Ok(count) if (0.0..=most).contains(&count) => Ok(Some(count as u32)),
        _ => Err(D::Error::custom(expected)),
    }
}

fn word<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Ok(or_default::<_, String>(input)?.trim().to_lowercase())
}
