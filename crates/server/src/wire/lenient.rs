//! Reads the values that callers spell in several ways. No error quotes what was sent.

use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};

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

/// For a field of a reply that a caller may send back. A skipped one would be missing from the description.
pub(crate) fn ignored<'de, D: Deserializer<'de>, T: Default>(input: D) -> Result<T, D::Error> {
    IgnoredAny::deserialize(input).map(|_| T::default())
}

pub(super) fn text_or_number<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Scalar::deserialize(input).map(String::from)
}

pub(super) fn lines<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    String::deserialize(input).map(|text| notewright_chart::with_plain_breaks(&text))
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

pub(super) fn word<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Ok(or_default::<_, String>(input)?.trim().to_lowercase())
}
