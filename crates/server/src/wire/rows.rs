//! The rows of a chart as JSON.

use jiff::civil::DateTime;
use notewright_chart::{
    Culture, Ending, Measurement, Medication, Note, PastOrder, Procedure, Pronouns, Sensitivity, Sex,
    Susceptibility,
};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::lenient::{self, or_default, word};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub enum SexBody {
    F,
    M,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum PronounsBody {
    She,
    He,
    They,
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
    /// Also true where the frequency says so, as in "q6h PRN".
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    pub as_needed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "2031-03-04T06:10:00")]
    pub start: Option<DateTime>,
    /// The prescriber's directions as written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sig: Option<String>,
}

/// An order that is no longer given.
// Not a flattened `OrderBody`, because an error inside one does not name its field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PastOrderBody {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dose: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frequency: Option<String>,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    pub as_needed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "2031-03-04T06:10:00")]
    pub start: Option<DateTime>,
    /// The prescriber's directions as written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sig: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "2031-03-04T06:10:00")]
    pub end: Option<DateTime>,
    /// An order that another dose replaced is stopped.
    #[serde(default, deserialize_with = "ending")]
    pub status: EndingBody,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum EndingBody {
    Held,
    #[default]
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ProcedureBody {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "2031-03-04T06:10:00")]
    pub time: Option<DateTime>,
}

/// A lab result or a vital sign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MeasurementBody {
    pub name: String,
    /// As reported. A number is accepted too, but only a string keeps the last digit of "4.10".
    #[serde(deserialize_with = "lenient::text_or_number")]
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
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub susceptibilities: Vec<SusceptibilityBody>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SusceptibilityBody {
    pub drug: String,
    #[serde(deserialize_with = "sensitivity")]
    pub result: SensitivityBody,
}

/// Susceptible, intermediate or resistant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub enum SensitivityBody {
    S,
    I,
    R,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NoteBody {
    #[serde(rename = "type", alias = "note_type", default, deserialize_with = "or_default")]
    pub note_type: String,
    #[serde(deserialize_with = "lenient::lines")]
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "2031-03-04T06:10:00")]
    pub time: Option<DateTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// It adds to an earlier note.
    #[serde(
        rename = "addendum",
        default,
        deserialize_with = "or_default",
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub is_addendum: bool,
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

fn ending<'de, D: Deserializer<'de>>(input: D) -> Result<EndingBody, D::Error> {
    match word(input)?.as_str() {
        "held" | "on-hold" => Ok(EndingBody::Held),
        "" | "stopped" | "discontinued" | "completed" => Ok(EndingBody::Stopped),
        _ => Err(D::Error::custom("expected held or stopped")),
    }
}

fn sensitivity<'de, D: Deserializer<'de>>(input: D) -> Result<SensitivityBody, D::Error> {
    Sensitivity::read(&word(input)?).map(Into::into).ok_or_else(|| D::Error::custom("expected S, I or R"))
}

pub(super) fn convert<A: Into<B>, B>(rows: Vec<A>) -> Vec<B> {
    rows.into_iter().map(Into::into).collect()
}

/// Converts both ways between a chart row and the wire type that has the same fields. Those after
/// the semicolon go through a function.
macro_rules! same_fields {
    ($row:ident, $body:ident, $($field:ident),+ $(; $other:ident by $through:path)?) => {
        impl From<$row> for $body {
            fn from(row: $row) -> Self {
                Self { $($field: row.$field,)+ $($other: $through(row.$other))? }
            }
        }

        impl From<$body> for $row {
            fn from(body: $body) -> Self {
                Self { $($field: body.$field,)+ $($other: $through(body.$other))? }
            }
        }
    };
}

macro_rules! same_variants {
    ($row:ident, $body:ident, $($variant:ident = $written:ident),+) => {
        impl From<$row> for $body {
            fn from(row: $row) -> Self {
                match row { $($row::$variant => Self::$written),+ }
            }
        }

        impl From<$body> for $row {
            fn from(body: $body) -> Self {
                match body { $($body::$written => Self::$variant),+ }
            }
        }
    };
}

same_fields!(Measurement, MeasurementBody, name, value, unit, abnormal, time);
same_fields!(Procedure, ProcedureBody, name, time);
same_fields!(Culture, CultureBody, specimen, result, time; susceptibilities by convert);
same_fields!(Susceptibility, SusceptibilityBody, drug; result by Into::into);
same_fields!(Note, NoteBody, note_type, text, time, author, is_addendum);
same_variants!(Sex, SexBody, Female = F, Male = M);
same_variants!(Pronouns, PronounsBody, She = She, He = He, They = They);
same_variants!(Ending, EndingBody, Held = Held, Stopped = Stopped);
same_variants!(Sensitivity, SensitivityBody, Susceptible = S, Intermediate = I, Resistant = R);

impl From<Medication> for OrderBody {
    fn from(Medication { name, dose, route, frequency, as_needed, start, sig }: Medication) -> Self {
        Self { name, dose, route, frequency, as_needed, start, sig }
    }
}

impl From<OrderBody> for Medication {
    fn from(OrderBody { name, dose, route, frequency, as_needed, start, sig }: OrderBody) -> Self {
        let order = Self { name, dose, route, frequency, as_needed, start, sig };
        Self { as_needed: as_needed || order.says_as_needed(), ..order }
    }
}

impl From<PastOrder> for PastOrderBody {
    fn from(PastOrder { order, status, end }: PastOrder) -> Self {
        let Medication { name, dose, route, frequency, as_needed, start, sig } = order;
        Self { name, dose, route, frequency, as_needed, start, sig, end, status: status.into() }
    }
}

impl From<PastOrderBody> for PastOrder {
    fn from(body: PastOrderBody) -> Self {
        let PastOrderBody { name, dose, route, frequency, as_needed, start, sig, end, status } = body;
        let order = OrderBody { name, dose, route, frequency, as_needed, start, sig };
        Self { order: order.into(), status: status.into(), end }
    }
}
