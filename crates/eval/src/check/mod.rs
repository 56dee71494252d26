//! Check: false alarms on untouched notes, and planted errors found and fixed.

mod kind;
mod plant;

use std::time::Instant;

use notewright_assist::{Assistant, Finding, Reviewer};
use notewright_learn::{Example, Progress};
use notewright_model::ModelError;
use serde::Serialize;

use crate::Estimate;
pub use kind::ErrorKind;
use plant::{Planted, Planter};

/// Bounds the work on one note, which is read again for each kind of error.
const LONGEST_NOTE_BYTES: usize = 12_000;
/// Underlining a whole paragraph finds nothing.
const LONGEST_FINDING_CHARACTERS: usize = 60;
const FIXES_CONSIDERED: usize = 3;
/// The curve runs this many nats to each side of the default.
const SWEEP: i8 = 15;

#[derive(Debug, Serialize)]
pub struct CheckScores {
    pub words: usize,
    /// Findings per 1,000 words of the untouched notes.
    pub false_alarms: Option<Estimate>,
    /// On the untouched notes, each read from cold.
    pub words_per_second: Option<Estimate>,
    pub errors: Vec<KindScores>,
    /// From the strictest setting to the laxest.
    pub curve: Vec<CurvePoint>,
}

#[derive(Debug, Serialize)]
pub struct KindScores {
    pub kind: ErrorKind,
    pub planted: usize,
    pub found: Option<Estimate>,
    pub fixed: Option<Estimate>,
}

#[derive(Debug, Serialize)]
pub struct CurvePoint {
    /// Nats of evidence required beyond the default.
    pub least_margin: f32,
    pub false_alarms: f64,
    /// The share found of each kind in `errors`, in that order.
    pub found: Vec<Option<f64>>,
}

/// An untouched note.
struct Clean {
    patient: usize,
    words: usize,
    seconds: f64,
    margins: Vec<f32>,
}

/// A copy with one error. Its margins are those of the best finding that finds it, and that fixes it.
struct Trial {
    patient: usize,
    kind: ErrorKind,
    found: f32,
    fixed: f32,
}

pub fn score<'a>(
    assistant: &Assistant,
    examples: &[Example],
    training_texts: impl Iterator<Item = &'a str>,
    seed: u64,
    progress: Progress,
) -> Result<CheckScores, ModelError> {
    let mut planter = Planter::new(&assistant.drugs, training_texts.map(beginning), seed);
    let (mut notes, mut trials) = (Vec::new(), Vec::new());
    for (number, &Example { patient, ref note_type, ref text, ref chart }) in examples.iter().enumerate() {
        progress("Checking notes", number, examples.len());
        let text = beginning(text);
        let start = Instant::now();
        let mut reviewer = assistant.reviewer(note_type, chart)?;
        reviewer.check(text, &|| true)?;
        let seconds = start.elapsed().as_secs_f64();
        let margins = findings(&mut reviewer, text)?.iter().map(margin).collect();
        notes.push(Clean { patient, words: text.split_whitespace().count(), seconds, margins });

        let mut copies = planter.plant(note_type, text, chart);
        // The reviewer rereads from the first change, so going backwards reads least.
        copies.sort_by_key(|copy| std::cmp::Reverse(copy.bytes.start));
        for copy in copies {
            let (found, fixed) = best_margins(&findings(&mut reviewer, &copy.text)?, &copy, text);
            trials.push(Trial { patient, kind: copy.kind, found, fixed });
        }
    }
    Ok(summarize(&notes, &trials))
}

/// Cut between words, since half a number would differ from the chart.
fn beginning(text: &str) -> &str {
    let cut = &text[..text.floor_char_boundary(LONGEST_NOTE_BYTES)];
    if cut.len() == text.len() { text } else { cut.rsplit_once(char::is_whitespace).map_or(cut, |it| it.0) }
}

/// What the editor shows, and then what only a laxer setting would.
fn findings(reviewer: &mut Reviewer, text: &str) -> Result<Vec<Finding>, ModelError> {
    let shown = reviewer.check(text, &|| true)?.into_iter().flat_map(|checked| checked.findings);
    let laxest = reviewer.check_down_to(text, f32::from(-SWEEP), &|| true)?;
    let doubted = laxest.into_iter().flat_map(|checked| checked.findings);
    Ok(shown.chain(doubted.filter(|finding| margin(finding) < 0.0)).collect())
}

/// A rule's finding shows at every setting.
fn margin(finding: &Finding) -> f32 {
    finding.margin.unwrap_or(f32::INFINITY)
}

fn best_margins(findings: &[Finding], copy: &Planted, original: &str) -> (f32, f32) {
    let hits = findings.iter().filter(|Finding { bytes, .. }| {
        let overlaps = bytes.start < copy.bytes.end && copy.bytes.start < bytes.end;
        overlaps && copy.text[bytes.clone()].chars().count() <= LONGEST_FINDING_CHARACTERS
    });
    let fixes = hits.clone().filter(|Finding { bytes, suggestions, .. }| {
        let applied = |fix: &String| [&copy.text[..bytes.start], fix, &copy.text[bytes.end..]].concat();
        suggestions
            .iter()
            .take(FIXES_CONSIDERED)
            .any(|fix| applied(fix).to_lowercase() == original.to_lowercase())
    });
    (hits.map(margin).fold(f32::NEG_INFINITY, f32::max), fixes.map(margin).fold(f32::NEG_INFINITY, f32::max))
}

fn summarize(notes: &[Clean], trials: &[Trial]) -> CheckScores {
    let false_alarms = |least: f32| {
        let alarms = |note: &Clean| note.margins.iter().filter(|&&margin| margin >= least).count();
        Estimate::ratio(
            notes.iter().map(|note| (note.patient, 1000.0 * alarms(note) as f64, note.words as f64)),
        )
    };
    let kinds = || ErrorKind::ALL.iter().copied();
    let of_kind = |kind: ErrorKind| trials.iter().filter(move |trial| trial.kind == kind);
    let share = |kind: ErrorKind, margin: fn(&Trial) -> f32, least: f32| {
        Estimate::mean(of_kind(kind).map(|trial| (trial.patient, f64::from(margin(trial) >= least))))
    };
    let kind_scores = |kind| KindScores {
        kind,
        planted: of_kind(kind).count(),
        found: share(kind, |trial| trial.found, 0.0),
        fixed: share(kind, |trial| trial.fixed, 0.0),
    };
    let point = |least_margin: f32| CurvePoint {
        least_margin,
        false_alarms: false_alarms(least_margin).map_or(0.0, |rate| rate.value),
        found: kinds().map(|kind| Some(share(kind, |trial| trial.found, least_margin)?.value)).collect(),
    };
    CheckScores {
        words: notes.iter().map(|note| note.words).sum(),
        false_alarms: false_alarms(0.0),
        words_per_second: Estimate::ratio(
            notes.iter().map(|note| (note.patient, note.words as f64, note.seconds)),
        ),
        errors: kinds().map(kind_scores).collect(),
        curve: (-SWEEP..=SWEEP).rev().map(f32::from).map(point).collect(),
    }
}

#[cfg(test)]
mod tests {
    use notewright_assist::FindingKind;

    use super::*;

    /// Whether a finding on `underlined` finds and fixes the error of heparin for Lasix.
    fn check(underlined: &str, suggestions: &[&str]) -> (bool, bool) {
        let original = "Continue Lasix daily for the swelling of both legs, which is much better now.";
        let copy =
            Planted { kind: ErrorKind::DrugRandom, text: original.replace("Lasix", "Heparin"), bytes: 9..16 };
        let start = copy.text.find(underlined).unwrap();
        let finding = Finding {
            bytes: start..start + underlined.len(),
            claim: start..start + underlined.len(),
            needs_choice: false,
            kind: FindingKind::Drug,
            message: String::new(),
            evidence: Vec::new(),
            suggestions: suggestions.iter().map(|&fix| fix.to_owned()).collect(),
            margin: None,
        };
        let (found, fixed) = best_margins(&[finding], &copy, original);
        (found >= 0.0, fixed >= 0.0)
    }

    #[test]
    fn only_a_short_overlapping_finding_and_its_first_three_fixes_count() {
        assert_eq!(check("Heparin", &["a", "b", "lasix"]), (true, true));
        assert_eq!(check("Heparin daily", &["Lasix daily"]), (true, true));
        assert_eq!(check("Heparin", &["a", "b", "c", "Lasix"]), (true, false));
        assert_eq!(check(" daily", &[]), (false, false));
        assert_eq!(
            check("Heparin daily for the swelling of both legs, which is much better", &[]),
            (false, false)
        );
    }

    #[test]
    fn the_curve_trades_false_alarms_for_errors_found() {
        let note = Clean { patient: 0, words: 500, seconds: 2.0, margins: vec![f32::INFINITY, 0.0, -2.5] };
        let trials =
            [4.0, -1.0].map(|found| Trial { patient: 0, kind: ErrorKind::DrugRandom, found, fixed: -9.0 });
        let scores = summarize(&[note], &trials);
        let at = |least: f32| {
            let point = scores.curve.iter().find(|point| point.least_margin == least).unwrap();
            (point.false_alarms, point.found[0].unwrap())
        };
        assert_eq!([at(5.0), at(0.0), at(-3.0)], [(2.0, 0.0), (4.0, 0.5), (6.0, 1.0)]);
        let KindScores { found, fixed, .. } = scores.errors[0];
        let figures = [scores.false_alarms, scores.words_per_second, found, fixed];
        assert_eq!(figures.map(|figure| figure.unwrap().value), [4.0, 250.0, 0.5, 0.0]);
    }
}
