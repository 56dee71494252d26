//! Words each figure once, for both forms of the report.

use crate::network::{Demographics, NetworkScores, NoteScores};
use crate::{CheckScores, CompleteScores, DraftScores, Estimate, KindScores, Report, Revising, RougeScores};

pub struct Section {
    pub title: &'static str,
    /// Each table's first row is its header.
    pub tables: Vec<Vec<Vec<String>>>,
    pub remarks: Vec<String>,
    pub plot: Option<maud::Markup>,
}

pub fn sections(report: &Report) -> Vec<Section> {
    let Report { check: checked, draft: drafted, complete: completed, .. } = report;
    let sections =
        [checked.as_ref().map(check), drafted.as_ref().map(draft), completed.as_ref().map(complete)];
    sections.into_iter().chain([report.network.as_ref().map(network)]).flatten().collect()
}

fn check(scores: &CheckScores) -> Section {
    let untouched = vec![
        row("Untouched notes", [format!("{} words", scores.words)]),
        row("False alarms per 1,000 words", [number(scores.false_alarms, 2)]),
        row("Words per second", [number(scores.words_per_second, 0)]),
    ];
    let mut errors = vec![row("Error", ["Planted", "Found", "Fixed in the first three"])];
    errors.extend(scores.errors.iter().map(|KindScores { kind, planted, found, fixed }| {
        row(kind.label(), [planted.to_string(), percent(*found), percent(*fixed)])
    }));
    Section {
        title: "Check",
        tables: vec![untouched, errors],
        remarks: vec![
            "Errors are planted only where the check's own reader recognised a true statement, so each share found is an upper bound.".into(),
            "Every finding in an untouched note counts as false, though it may be a real error.".into(),
        ],
        plot: super::plot::figure(scores),
    }
}

fn draft(scores: &DraftScores) -> Section {
    let revising =
        |label, it: &Revising| row(label, [percent(it.saved), percent(it.kept), number(it.wrong_numbers, 1)]);
    let work = vec![
        row("Revised into the true note", ["Keys saved", "Words kept", "Wrong numbers per note"]),
        revising("Draft", &scores.revising_draft),
        revising("Copy-forward", &scores.revising_copy_forward),
    ];
    let overlap = vec![
        row("Against the true note", ["ROUGE-1", "ROUGE-2"]),
        rouge("Draft", &scores.draft),
        rouge("The patient's last note", &scores.last_note),
        rouge("The most similar training note", &scores.similar_note),
    ];
    let contents = vec![
        row("What a draft holds", [""]),
        row("Words", [number(scores.words_per_draft, 0)]),
        row("Headings and linking words", [percent(scores.word_shares.structure)]),
        row("From the chart", [percent(scores.word_shares.chart)]),
        row("Carried from an earlier note", [percent(scores.word_shares.carried)]),
        row("Carried, and marked as unconfirmed", [percent(scores.word_shares.unconfirmed)]),
        row("Brought up to date", [percent(scores.word_shares.revised)]),
        row("The site's usual wording", [percent(scores.word_shares.usual)]),
        row("Blanks", [number(scores.blanks_per_draft, 1)]),
    ];
    let remarks = vec![
        format!(
            "Test notes that follow one of their type: {}. For any other, copy-forward is an empty page.",
            scores.notes_with_one_to_copy
        ),
        format!(
            "ROUGE is the mean F score, out of 100, {} WordNet's exceptions. It rewards shared words, true or not.",
            if scores.has_wordnet_exceptions { "with" } else { "without" }
        ),
        format!(
            "Test notes that follow an earlier one: {}. For any other, the last note scores zero.",
            scores.notes_with_an_earlier_note
        ),
    ];
    Section { title: "Draft", tables: vec![work, overlap, contents], remarks, plot: None }
}

fn complete(scores: &CompleteScores) -> Section {
    let table = vec![
        row("Retyped", [format!("{} characters", scores.characters)]),
        row("Keystrokes saved", [percent(scores.saved)]),
        row("Suggestions that were taken", [percent(scores.precision)]),
        row("Keystrokes with a suggestion", [percent(scores.coverage)]),
    ];
    let remarks =
        vec!["The simulated typist takes every right suggestion at once; a person saves less.".into()];
    Section { title: "Complete", tables: vec![table], remarks, plot: None }
}

fn network(scores: &NetworkScores) -> Section {
    let all = &scores.all;
    let predictions = vec![
        row("On the first 500 tokens", [""]),
        row("Log-perplexity", [number(all.log_perplexity, 2)]),
        row("Next token right", [percent(all.accuracy)]),
        row("Bits per byte", [number(all.bits_per_byte, 3)]),
        row("ROUGE-1 without boilerplate", [scaled(scores.boilerplate_free_rouge1, 100.0, 1, "")]),
        row("Share that is boilerplate", [percent(scores.boilerplate_share)]),
    ];
    let overlap = vec![
        row("Against the true note", ["ROUGE-1", "ROUGE-2"]),
        rouge("Beam-2 draft", &all.rouge),
        rouge("The patient's last note", &scores.last_note),
        rouge("The most similar training note", &scores.similar_note),
    ];
    let stated = |label, it: &Demographics| {
        row(
            label,
            [percent(it.sex), it.texts_with_sex.to_string(), percent(it.age), it.texts_with_age.to_string()],
        )
    };
    let demographics = vec![
        row("Against the chart", ["Sex right", "Stated in", "Age right", "Stated in"]),
        stated("Beam-2 drafts", &scores.drafts),
        stated("True notes", &scores.true_notes),
    ];
    Section {
        title: "Network",
        tables: vec![predictions, overlap, demographics, by_note_type(scores)],
        remarks: vec![
            "These are the metrics of Liu 2018, for the network alone: no memories, and no rule against invented facts.".into(),
            "Only bits per byte compare across tokenizers.".into(),
        ],
        plot: None,
    }
}

pub fn by_note_type(scores: &NetworkScores) -> Vec<Vec<String>> {
    let of_type = |(name, it): (&String, &NoteScores)| {
        row(
            name,
            [
                it.notes.to_string(),
                number(it.log_perplexity, 2),
                percent(it.accuracy),
                scaled(it.rouge.rouge1, 100.0, 1, ""),
            ],
        )
    };
    let header = row("Note type", ["Notes", "Log-perplexity", "Next token right", "ROUGE-1"]);
    std::iter::once(header).chain(scores.by_note_type.iter().map(of_type)).collect()
}

fn rouge(label: &str, scores: &RougeScores) -> Vec<String> {
    row(label, [scores.rouge1, scores.rouge2].map(|f| scaled(f, 100.0, 1, "")))
}

fn row<const CELLS: usize>(label: &str, cells: [impl Into<String>; CELLS]) -> Vec<String> {
    std::iter::once(label.to_owned()).chain(cells.map(Into::into)).collect()
}

pub fn number(estimate: Option<Estimate>, decimals: usize) -> String {
    scaled(estimate, 1.0, decimals, "")
}

pub fn percent(estimate: Option<Estimate>) -> String {
    scaled(estimate, 100.0, 1, "%")
}

pub fn scaled(estimate: Option<Estimate>, scale: f64, decimals: usize, unit: &str) -> String {
    let Some(Estimate { value, interval }) = estimate else { return "n/a".into() };
    let figure = |value: f64| format!("{:.decimals$}", value * scale);
    let interval = interval.map(|[low, high]| format!(" ({} to {})", figure(low), figure(high)));
    format!("{}{unit}{}", figure(value), interval.unwrap_or_default())
}
