//! A ratio of sums, with a bootstrap interval over patients.

use std::collections::BTreeMap;

use serde::Serialize;

const RESAMPLES: usize = 1000;
/// Resampling fewer patients says nothing about the uncertainty.
const FEWEST_PATIENTS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    /// The central 95%; None with too few patients, or if all came out alike, which is no certainty.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// From each observation's patient, numerator and denominator. None if there is nothing to divide by.
    ///
    /// Whole patients are resampled, because one patient's notes are much alike.
    pub(crate) fn ratio(observations: impl IntoIterator<Item = (usize, f64, f64)>) -> Option<Self> {
        let mut patients = BTreeMap::<usize, (f64, f64)>::new();
        for (patient, above, below) in observations.into_iter().filter(|(.., below)| *below > 0.0) {
            let sums = patients.entry(patient).or_default();
            *sums = (sums.0 + above, sums.1 + below);
        }
        let patients: Vec<_> = patients.into_values().collect();
        let interval = (patients.len() >= FEWEST_PATIENTS).then(|| {
            let mut random = fastrand::Rng::with_seed(0);
            let resample = |_| quotient(patients.iter().map(|_| patients[random.usize(..patients.len())]));
            let mut values: Vec<_> = (0..RESAMPLES).map(resample).collect();
            values.sort_by(f64::total_cmp);
            [values[RESAMPLES / 40], values[RESAMPLES - 1 - RESAMPLES / 40]]
        });
        let interval = interval.filter(|[low, high]| low < high);
        (!patients.is_empty()).then(|| Self { value: quotient(patients.into_iter()), interval })
    }

    /// From each observation's patient and value.
    pub(crate) fn mean(observations: impl IntoIterator<Item = (usize, f64)>) -> Option<Self> {
        Self::ratio(observations.into_iter().map(|(patient, value)| (patient, value, 1.0)))
    }
}

fn quotient(sums: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (above, below) = sums.fold((0.0, 0.0), |total, sums| (total.0 + sums.0, total.1 + sums.1));
    above / below
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coin_tosses(patients: usize, notes_each: usize) -> Option<Estimate> {
        Estimate::mean((0..patients * notes_each).map(|note| (note % patients, (note % patients % 2) as f64)))
    }

    #[test]
    fn the_interval_is_as_wide_as_theory_says() {
        let Estimate { value, interval } = coin_tosses(400, 1).unwrap();
        let [low, high] = interval.unwrap();
        assert_eq!(value, 0.5);
        assert!((low - 0.451).abs() < 0.008 && (high - 0.549).abs() < 0.008, "{low} {high}");
    }

    #[test]
    fn more_of_the_same_patients_narrows_nothing() {
        assert_eq!(coin_tosses(20, 1), coin_tosses(20, 8));
    }

    #[test]
    fn too_little_gives_no_figure() {
        assert_eq!(coin_tosses(4, 50), Some(Estimate { value: 0.5, interval: None }));
        assert_eq!(Estimate::mean((0..9).map(|patient| (patient, 1.0))).unwrap().interval, None);
        assert_eq!(Estimate::ratio([(0, 0.0, 0.0)]), None);
    }
}
