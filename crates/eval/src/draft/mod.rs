//! Draft: whole-note drafts against the true notes, beside baselines that need no model.

mod reviser;
mod similar;

use notewright_assist::{Assistant, BLANK, Extent, Origin, Piece};
use notewright_learn::{Example, Progress};
use notewright_model::ModelError;
use serde::Serialize;

pub use self::reviser::Revising;
pub use self::similar::{Index, TrainingNote};
use crate::{Estimate, Overlap, Rouge};

#[derive(Debug, Serialize)]
pub struct DraftScores {
    pub revising_draft: Revising,
    /// From the patient's last note of the same type, or from an empty page where there is none.
    pub revising_copy_forward: Revising,
    pub notes_with_one_to_copy: usize,
    pub draft: RougeScores,
    /// Zero for a note whose chart has no earlier one.
    pub last_note: RougeScores,
    pub similar_note: RougeScores,
    pub notes_with_an_earlier_note: usize,
    pub has_wordnet_exceptions: bool,
    pub word_shares: WordShares,
    pub words_per_draft: Option<Estimate>,
    pub blanks_per_draft: Option<Estimate>,
}

/// The mean F score.
#[derive(Debug, Serialize)]
pub struct RougeScores {
    pub rouge1: Option<Estimate>,
    pub rouge2: Option<Estimate>,
}

/// Where the drafted words come from. A blank is no word.
#[derive(Debug, Serialize)]
pub struct WordShares {
    pub structure: Option<Estimate>,
    pub chart: Option<Estimate>,
    pub carried: Option<Estimate>,
    pub unconfirmed: Option<Estimate>,
    pub revised: Option<Estimate>,
    pub usual: Option<Estimate>,
}

impl RougeScores {
    /// From each note's patient and overlaps.
    pub(crate) fn mean(scored: &[(usize, [Overlap; 2])]) -> Self {
        let [rouge1, rouge2] = [0, 1]
            .map(|order| Estimate::mean(scored.iter().map(|(patient, scores)| (*patient, scores[order].f))));
        Self { rouge1, rouge2 }
    }
}

pub fn score(
    assistant: &Assistant,
    examples: &[Example],
    training: &[TrainingNote],
    rouge: &Rouge,
    progress: Progress,
) -> Result<DraftScores, ModelError> {
    let mut drafts = Vec::new();
    for (number, example) in examples.iter().enumerate() {
        progress("Drafting notes", number, examples.len());
        let mut pieces = Vec::new();
        assistant.reviewer(&example.note_type, &example.chart)?.draft("", Extent::Note, &mut |piece| {
            pieces.push(piece);
            true
        })?;
        drafts.push((example, pieces));
    }
    let rouge_of = |candidate: &dyn Fn(&Example, &[Piece]) -> String| {
        let scored: Vec<_> = drafts
            .iter()
            .map(|(it, pieces)| (it.patient, rouge.score(&candidate(it, pieces), &it.text)))
            .collect();
        RougeScores::mean(&scored)
    };
    let per_draft = |count: fn(&[Piece]) -> f64| {
        Estimate::mean(drafts.iter().map(|(example, pieces)| (example.patient, count(pieces))))
    };
    let share = |is_counted: fn(&Origin) -> bool| {
        let counted = |pieces: &[Piece]| words(pieces.iter().filter(|piece| is_counted(&piece.origin)));
        Estimate::ratio(
            drafts.iter().map(|(example, pieces)| (example.patient, counted(pieces), words(pieces))),
        )
    };
    let index = Index::new(training);
    Ok(DraftScores {
        revising_draft: Revising::of(drafts.iter().map(|(it, pieces)| (*it, text(pieces)))),
        revising_copy_forward: Revising::of(
            examples.iter().map(|it| (it, copy_forward(it).unwrap_or_default().to_owned())),
        ),
        notes_with_one_to_copy: examples.iter().filter_map(copy_forward).count(),
        draft: rouge_of(&|_, pieces| text(pieces)),
        last_note: rouge_of(&|it, _| it.chart.notes.last().map(|note| note.text.clone()).unwrap_or_default()),
        similar_note: rouge_of(&|it, _| index.most_similar(&it.note_type, &it.chart).to_owned()),
        notes_with_an_earlier_note: examples.iter().filter(|it| !it.chart.notes.is_empty()).count(),
        has_wordnet_exceptions: rouge.has_exceptions(),
        word_shares: WordShares {
            structure: share(|origin| matches!(origin, Origin::Structure)),
            chart: share(|origin| matches!(origin, Origin::Chart(_))),
            carried: share(|origin| matches!(origin, Origin::Carried(_))),
            unconfirmed: share(|origin| matches!(origin, Origin::Unconfirmed(_))),
            revised: share(|origin| matches!(origin, Origin::Revised(_))),
            usual: share(|origin| matches!(origin, Origin::Usual)),
        },
        words_per_draft: per_draft(|pieces| words(pieces)),
        blanks_per_draft: per_draft(|pieces| text(pieces).matches(BLANK).count() as f64),
    })
}

fn copy_forward(example: &Example) -> Option<&str> {
    example
        .chart
        .notes
        .iter()
        .rfind(|note| note.note_type == example.note_type)
        .map(|note| note.text.as_str())
}

fn text(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.text.as_str()).collect()
}

fn words<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> f64 {
    let words = pieces.into_iter().flat_map(|piece| piece.text.split_whitespace());
    words.filter(|word| word.contains(char::is_alphanumeric)).count() as f64
}
