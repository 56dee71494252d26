//! The names that vital signs have on a chart, whatever an export called them.

use crate::Measurement;

pub const BLOOD_PRESSURE: &str = "Blood pressure";
pub const SYSTOLIC: &str = "Systolic blood pressure";
pub const DIASTOLIC: &str = "Diastolic blood pressure";
pub const HEART_RATE: &str = "Heart rate";
pub const RESPIRATORY_RATE: &str = "Respiratory rate";
pub const TEMPERATURE: &str = "Temperature";
pub const OXYGEN_SATURATION: &str = "SpO2";
pub const WEIGHT: &str = "Weight";
pub const HEIGHT: &str = "Height";
pub const BODY_MASS_INDEX: &str = "BMI";

/// Some formats keep labs and vital signs in one table; the name tells them apart.
pub(crate) fn is_standard_name(name: &str) -> bool {
    matches!(
        name,
        BLOOD_PRESSURE
            | SYSTOLIC
            | DIASTOLIC
            | HEART_RATE
            | RESPIRATORY_RATE
            | TEMPERATURE
            | OXYGEN_SATURATION
            | WEIGHT
            | HEIGHT
            | BODY_MASS_INDEX
    )
}

/// Joins the systolic and diastolic rows of one moment. Where a moment has two of either, as from
/// a cuff and an arterial line, nothing says which belong together, and they stay apart.
pub(crate) fn pair_blood_pressures(vitals: Vec<Measurement>) -> Vec<Measurement> {
    let mut paired = Vec::with_capacity(vitals.len());
    for moment in vitals.chunk_by(|a, b| a.time == b.time) {
        let named = |name: &str| moment.iter().filter(|vital| vital.name == name).collect::<Vec<_>>();
        let ([systolic], [diastolic]) = (&named(SYSTOLIC)[..], &named(DIASTOLIC)[..]) else {
            paired.extend_from_slice(moment);
            continue;
        };
        let start = paired.len();
        paired.push(Measurement {
            name: BLOOD_PRESSURE.to_owned(),
            value: [systolic, diastolic].map(|it| it.value.strip_suffix(".0").unwrap_or(&it.value)).join("/"),
            abnormal: systolic.abnormal || diastolic.abnormal,
            ..(*systolic).clone()
        });
        paired
            .extend(moment.iter().filter(|vital| vital.name != SYSTOLIC && vital.name != DIASTOLIC).cloned());
        paired[start..].sort_by(|a, b| a.name.cmp(&b.name));
    }
    paired
}
