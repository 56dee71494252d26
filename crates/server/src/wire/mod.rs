//! The chart as JSON, for the HTTP interface and the command line.

mod lenient;
mod overview;
mod review;
mod rows;

use jiff::civil::DateTime;
use notewright_chart::{Chart, Medication};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub(crate) use lenient::{Scalar, ignored, or_default};
pub(crate) use overview::Overview;
pub use review::{Drafted, Findings};
pub(crate) use review::{PieceBody, Surprises, stop_name};
use rows::convert;
pub use rows::{
    CultureBody, EndingBody, MeasurementBody, NoteBody, OrderBody, PastOrderBody, ProcedureBody,
    PronounsBody, SensitivityBody, SexBody, SusceptibilityBody,
};

/// One patient's chart. A missing, null or empty list means unknown. Timed lists run oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ChartBody {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(deserialize_with = "rows::sex")]
    pub sex: Option<SexBody>,
    /// Whole years.
    #[serde(deserialize_with = "lenient::years")]
    #[schema(maximum = 150)]
    pub age: Option<u32>,
    /// Only under two years.
    #[serde(deserialize_with = "lenient::days", skip_serializing_if = "Option::is_none")]
    #[schema(maximum = 730)]
    pub age_in_days: Option<u32>,
    /// For display, as in "4 months" or "46 years". Ignored in a request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub age_in_words: Option<String>,
    /// Only where the record gives them. They outrank `sex`.
    #[serde(deserialize_with = "rows::pronouns", skip_serializing_if = "Option::is_none")]
    pub pronouns: Option<PronounsBody>,
    /// The time of writing, on the hospital's clock. Without it, that of the newest row.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "2031-03-04T06:10:00")]
    pub at: Option<DateTime>,
    /// The start of this stay.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "2031-03-01T14:30:00")]
    pub admitted: Option<DateTime>,
    /// Drug names.
    #[serde(deserialize_with = "or_default")]
    pub medications: Vec<String>,
    /// Medications with their dose, route and frequency. A drug that is also in `medications` counts once.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub orders: Vec<OrderBody>,
    /// Held and stopped orders.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub past_orders: Vec<PastOrderBody>,
    /// What the patient took before this stay.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub home_medications: Vec<OrderBody>,
    #[serde(deserialize_with = "or_default")]
    pub allergies: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub problems: Vec<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub procedures: Vec<ProcedureBody>,
    #[serde(deserialize_with = "or_default")]
    pub labs: Vec<MeasurementBody>,
    #[serde(deserialize_with = "or_default")]
    pub vitals: Vec<MeasurementBody>,
    #[serde(deserialize_with = "or_default")]
    pub microbiology: Vec<CultureBody>,
    #[serde(deserialize_with = "or_default")]
    pub notes: Vec<NoteBody>,
}

impl From<&Chart> for ChartBody {
    fn from(chart: &Chart) -> Self {
        chart.clone().into()
    }
}

impl From<Chart> for ChartBody {
    fn from(chart: Chart) -> Self {
        let age_in_words = chart.spoken_age().map(|age| age.to_string());
        let medications = chart.medications.iter().map(|drug| drug.name.clone()).collect();
        let has_details = chart.medications.iter().any(|drug| *drug != only_named(drug.name.clone()));
        Self {
            name: chart.name,
            sex: chart.sex.map(Into::into),
            age: chart.age,
            age_in_days: chart.age_in_days,
            age_in_words,
            pronouns: chart.pronouns.map(Into::into),
            at: chart.at,
            admitted: chart.admitted,
            medications,
            orders: if has_details { convert(chart.medications) } else { Vec::new() },
            past_orders: convert(chart.past_orders),
            home_medications: convert(chart.home_medications),
            allergies: chart.allergies,
            problems: chart.problems,
            procedures: convert(chart.procedures),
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
        let others = body.medications.into_iter().filter(|name| !ordered.contains(&name.to_lowercase()));
        let age = body.age.or(body.age_in_days.map(|days| u32::from(days >= 365)));
        Self {
            name: body.name,
            sex: body.sex.map(Into::into),
            age,
            age_in_days: body.age_in_days.filter(|_| age < Some(2)),
            pronouns: body.pronouns.map(Into::into),
            at: body.at,
            admitted: body.admitted,
            medications: body.orders.into_iter().map(Into::into).chain(others.map(only_named)).collect(),
            past_orders: convert(body.past_orders),
            home_medications: convert(body.home_medications),
            procedures: convert(body.procedures),
            allergies: body.allergies,
            problems: body.problems,
            labs: convert(body.labs),
            vitals: convert(body.vitals),
            microbiology: convert(body.microbiology),
            notes: convert(body.notes),
            unread: Vec::new(),
        }
    }
}

fn only_named(name: String) -> Medication {
    Medication { name, ..Medication::default() }
}
