//! The display threshold: as low as it can be while most of what is shown is still right.

use notewright_assist::DEFAULT_THRESHOLD;

use crate::typist::Shown;

/// Below this a suggestion is a distraction however right the others are. Notes are retyped at this
/// threshold; a higher one does a little better than predicted, as a word withheld comes back surer.
pub const LOWEST: f32 = 0.35;
const HIGHEST: f32 = 0.9;
/// Three in five, with a margin for notes that are unlike those held out.
const TARGET_PRECISION: f32 = 0.64;
const FEWEST_SUGGESTIONS: usize = 100;

pub fn for_target_precision(mut shown: Vec<Shown>) -> f32 {
    if shown.len() < FEWEST_SUGGESTIONS {
        return DEFAULT_THRESHOLD;
    }
    shown.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    let (mut taken, mut threshold) = (0, HIGHEST);
    for (before, suggestion) in shown.iter().enumerate() {
        taken += usize::from(suggestion.taken);
        if taken as f32 >= TARGET_PRECISION * (before + 1) as f32 {
            threshold = suggestion.confidence.min(HIGHEST);
        }
    }
    threshold
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn goes_as_low_as_the_target_allows() {
        // The 64 most confident are right, so precision meets the target at the hundredth.
        let shown = (0..150).map(|rank| Shown { confidence: 1.0 - rank as f32 / 200.0, taken: rank < 64 });
        assert_eq!(for_target_precision(shown.collect()), 1.0 - 99.0 / 200.0);
    }
}
