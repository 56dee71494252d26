//! The chart as JSON, for the HTTP interface and the command line.

mod review;

use jiff::civil::DateTime;
use notewright_chart::{Chart, Culture, Measurement, Medication, Note, Sex};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

pub use review::{Drafted, Findings};
pub(crate) use review::{PieceBody, Surprises, stop_name};

/// One patient's chart. A missing, null or empty list means unknown. Timed lists run oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ChartBody {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(deserialize_with = "sex")]
    pub sex: Option<SexBody>,
    /// Whole years.
    #[serde(deserialize_with = "age")]
    #[schema(maximum = 150)]
    pub age: Option<u32>,
    /// Drug names.
    #[serde(deserialize_with = "or_default")]
    pub medications: Vec<String>,
    /// Medications with their dose, route and frequency. A drug that is also in `medications` counts once.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub orders: Vec<OrderBody>,
    #[serde(deserialize_with = "or_default")]
    pub allergies: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub problems: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub labs: Vec<MeasurementBody>,
    #[serde(deserialize_with = "or_default")]
    pub vitals: Vec<MeasurementBody>,
    #[serde(deserialize_with = "or_default")]
    pub microbiology: Vec<CultureBody>,
    #[serde(deserialize_with = "or_default")]
    pub notes: Vec<NoteBody>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub enum SexBody {
    F,
    M,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OrderBody {
    pub name: String,
    /// With its unit, as in "40 mg".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dose: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frequency: Option<String>,
}

/// A lab result or a vital sign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MeasurementBody {
    pub name: String,
    /// As reported. A number is accepted too, but only a string keeps the last digit of "4.10".
    #[serde(deserialize_with = "text_or_number")]
    pub value: String,
    pub unit: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub abnormal: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "2031-03-04T06:10:00")]
    pub time: Option<DateTime>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CultureBody {
    pub specimen: String,
    /// The organism, or "No growth".
    pub result: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "2031-03-04T06:10:00")]
    pub time: Option<DateTime>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NoteBody {
    #[serde(rename = "type", alias = "note_type", default, deserialize_with = "or_default")]
    pub note_type: String,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "2031-03-04T06:10:00")]
    pub time: Option<DateTime>,
}

impl From<&Chart> for ChartBody {
    fn from(chart: &Chart) -> Self {
        chart.clone().into()
    }
}

impl From<Chart> for ChartBody {
    fn from(chart: Chart) -> Self {
        let medications = chart.medications.iter().map(|drug| drug.name.clone()).collect();
        let has_details = (chart.medications.iter())
            .any(|drug| drug.dose.is_some() || drug.route.is_some() || drug.frequency.is_some());
        Self {
            name: chart.name,
            sex: chart.sex.map(Into::into),
            age: chart.age,
            medications,
            orders: if has_details { convert(chart.medications) } else { Vec::new() },
            allergies: chart.allergies,
            problems: chart.problems,
            labs: convert(chart.labs),
            vitals: convert(chart.vitals),
            microbiology: convert(chart.microbiology),
            notes: convert(chart.notes),
        }
    }
}

impl From<ChartBody> for Chart {
    fn from(body: ChartBody) -> Self {
        let ordered: std::collections::HashSet<_> =
            body.orders.iter().map(|order| order.name.to_lowercase()).collect();
        let only_named = (body.medications.into_iter())
            .filter(|name| !ordered.contains(&name.to_lowercase()))
            .map(|name| Medication { name, ..Medication::default() });
        Self {
            name: body.name,
            sex: body.sex.map(Into::into),
            age: body.age,
            medications: body.orders.into_iter().map(Into::into).chain(only_named).collect(),
            allergies: body.allergies,
            problems: body.problems,
            labs: convert(body.labs),
            vitals: convert(body.vitals),
            microbiology: convert(body.microbiology),
            notes: convert(body.notes),
        }
    }
}

impl From<Sex> for SexBody {
    fn from(sex: Sex) -> Self {
        match sex {
            Sex::Female => Self::F,
            Sex::Male => Self::M,
        }
    }
}

impl From<SexBody> for Sex {
    fn from(sex: SexBody) -> Self {
        match sex {
            SexBody::F => Self::Female,
            SexBody::M => Self::Male,
        }
    }
}

/// Converts both ways between a chart row and the wire type that has the same fields.
macro_rules! same_fields {
    ($row:ident, $body:ident, $($field:ident),+) => {
        impl From<$row> for $body {
            fn from(row: $row) -> Self {
                Self { $($field: row.$field),+ }
            }
        }

        impl From<$body> for $row {
            fn from(body: $body) -> Self {
                Self { $($field: body.$field),+ }
            }
        }
    };
}

same_fields!(Medication, OrderBody, name, dose, route, frequency);
same_fields!(Measurement, MeasurementBody, name, value, unit, abnormal, time);
same_fields!(Culture, CultureBody, specimen, result, time);
same_fields!(Note, NoteBody, note_type, text, time);

fn convert<A: Into<B>, B>(rows: Vec<A>) -> Vec<B> {
    rows.into_iter().map(Into::into).collect()
}

pub(crate) fn or_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    input: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}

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

fn text_or_number<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Scalar::deserialize(input).map(String::from)
}

fn sex<'de, D: Deserializer<'de>>(input: D) -> Result<Option<SexBody>, D::Error> {
    match or_default::<_, String>(input)?.trim().to_lowercase().as_str() {
        "f" | "female" => Ok(Some(SexBody::F)),
        "m" | "male" => Ok(Some(SexBody::M)),
        "" | "u" | "unknown" | "o" | "other" | "x" => Ok(None),
        _ => Err(D::Error::custom("expected F, M or null")),
    }
}

fn age<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u32>, D::Error> {
    let Some(age) = Option::<Scalar>::deserialize(input)? else { return Ok(None) };
    match String::from(age).trim().parse::<f64>() {
        Ok(years) if (0.0..=150.0).contains(&years) => Ok(Some(years as u32)),
        _ => Err(D::Error::custom("expected years from 0 to 150, or null")),
    }
}
