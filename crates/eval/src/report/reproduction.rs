//! The page that `reproduce` writes. Unlike the evaluation's, it quotes test notes.

use maud::{Markup, html};
use serde::Serialize;

use super::html::{page, table};
use super::tables::{self, number, scaled};
use crate::Estimate;
use crate::network::{Guess, NetworkScores};

const PLOT: [f64; 2] = [180.0, 110.0];
/// The share by which the loss must fall in a run's last quarter for its row to be marked.
const NOTABLE_GAIN: f64 = 0.02;
const STILL_IMPROVING: &str = "* Still improving: the validation loss fell by over 2% in the last quarter of the \
    row's steps, so its figures understate the network. Train for longer.";

pub struct Reproduction {
    /// Sentences on the data and the settings.
    pub summary: String,
    pub rows: Vec<TableRow>,
    pub samples: Vec<Sample>,
    /// Of the last row's network, on the first sample.
    pub guesses: Vec<Guess>,
}

pub struct TableRow {
    pub model: &'static str,
    pub context: String,
    pub scores: NetworkScores,
    pub curve: Vec<LossPoint>,
}

/// Nats per token of the notes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct LossPoint {
    pub step: u64,
    /// The mean since the last point. None before the first step.
    pub training: Option<f64>,
    pub validation: f64,
}

pub struct Sample {
    pub context: String,
    /// The true note and then drafts, each under its title.
    pub texts: Vec<(String, String)>,
}

/// A row of `table.json`, in the paper's units.
#[derive(Serialize)]
pub struct PaperRow<'a> {
    model: &'a str,
    context: &'a str,
    log_perplexity: Option<f64>,
    accuracy: Option<f64>,
    rouge1: Option<f64>,
    rouge2: Option<f64>,
    boilerplate_free_rouge1: Option<f64>,
    sex: Option<f64>,
    age: Option<f64>,
    steps: u64,
    still_improving: bool,
}

fn was_still_improving(curve: &[LossPoint]) -> bool {
    let Some(last) = curve.last() else { return false };
    let earlier = curve.iter().filter(|point| point.step * 4 <= last.step * 3).map(|point| point.validation);
    last.validation < earlier.fold(f64::INFINITY, f64::min) * (1.0 - NOTABLE_GAIN)
}

impl Reproduction {
    pub fn paper_rows(&self) -> Vec<PaperRow<'_>> {
        let percent = |estimate: Option<Estimate>| estimate.map(|it| it.value * 100.0);
        let rows = self.rows.iter().map(|TableRow { model, context, scores, curve }| PaperRow {
            model,
            context,
            log_perplexity: scores.all.log_perplexity.map(|it| it.value),
            accuracy: percent(scores.all.accuracy),
            rouge1: percent(scores.all.rouge.rouge1),
            rouge2: percent(scores.all.rouge.rouge2),
            boilerplate_free_rouge1: percent(scores.boilerplate_free_rouge1),
            sex: percent(scores.drafts.sex),
            age: percent(scores.drafts.age),
            steps: curve.last().map_or(0, |point| point.step),
            still_improving: was_still_improving(curve),
        });
        rows.collect()
    }

    /// Table 1 without its intervals, for a terminal.
    pub fn text(&self) -> String {
        let bare = |cell: String| cell.split(" (").next().unwrap_or_default().to_owned();
        let table = super::aligned(
            &self.table_one().into_iter().map(|row| row.into_iter().map(bare).collect()).collect::<Vec<_>>(),
        );
        table + &self.footnote().map(|note| format!("{note}\n")).unwrap_or_default()
    }

    fn footnote(&self) -> Option<&'static str> {
        self.rows.iter().any(|row| was_still_improving(&row.curve)).then_some(STILL_IMPROVING)
    }

    pub fn html(&self) -> String {
        let last = self.rows.last().map(|row| &row.scores);
        let boilerplate = tables::percent(last.and_then(|scores| scores.boilerplate_share));
        let body = html! {
            section.wide {
                h2 { "Table 1" }
                (table(&self.table_one()))
                @if let Some(note) = self.footnote() { p { b { (note) } } }
                p {
                    "T is the note type, H the hint, D demographics, M medications, L labs and Np past notes. "
                    "PPL is log-perplexity in nats per token and ACC the accuracy of the next token. "
                    "R1 and R2 are ROUGE on beam-2 drafts. B-R1 is ROUGE-1 without the lines that row 2 also drafts, "
                    "which are " (boilerplate) " of the true notes. Sex and Age count the texts that state one. "
                    "In brackets: 95% bootstrap intervals over patients."
                }
                h2 { "Row 9 by note type" }
                @if let Some(scores) = last { (table(&tables::by_note_type(scores))) }
                h2 { "Loss in training" }
                p {
                    "Nats per token of the notes: " span.series-0 { "validation, solid" } " and "
                    span.series-1 { "training, dashed" } ". As in the paper, the last checkpoint is scored. "
                    "A validation loss that rises means too few patients for so long a run."
                }
                div.curves { (self.curves()) }
                h2 { "Drafts beside the true notes" }
                p { "These drafts are a network's own, with no rule against invented facts." }
                @for Sample { context, texts } in &self.samples {
                    details { summary { "Context" } pre { (context) } }
                    div.columns { @for (title, text) in texts { div { h3 { (title) } pre { (text) } } } }
                }
                h2 { "Row 9's predictions at each token" }
                div.guesses tabindex="0" {
                    table {
                        tr { th { "True token" } @for rank in 1..=5 { th { (rank) } } }
                        @for it in &self.guesses { (guess(it)) }
                    }
                }
            }
        };
        page("Table 1 of Liu 2018, on these notes", &self.summary, &body)
    }

    fn table_one(&self) -> Vec<Vec<String>> {
        let percent = |estimate| scaled(estimate, 100.0, 1, "");
        let header = ["Model", "Context", "PPL", "ACC", "R1", "R2", "B-R1", "Sex", "Age", "Bits per byte"];
        let mut rows = vec![header.map(str::to_owned).to_vec()];
        for (TableRow { model, context, scores, curve }, place) in self.rows.iter().zip(1..) {
            let NetworkScores { all, drafts, .. } = scores;
            let shares = [
                all.accuracy,
                all.rouge.rouge1,
                all.rouge.rouge2,
                scores.boilerplate_free_rouge1,
                drafts.sex,
                drafts.age,
            ];
            let mark = if was_still_improving(curve) { " *" } else { "" };
            let names = [format!("{place} {model}{mark}"), context.clone(), number(all.log_perplexity, 2)];
            rows.push(
                names.into_iter().chain(shares.map(percent)).chain([number(all.bits_per_byte, 2)]).collect(),
            );
        }
        let mut beside = |name: &str, column: usize, figures: [Option<Estimate>; 2]| {
            let mut row = vec![String::new(); header.len()];
            row[0] = name.to_owned();
            [row[column], row[column + 1]] = figures.map(percent);
            rows.push(row);
        };
        if let Some(TableRow { scores, .. }) = self.rows.last() {
            beside("Last note", 4, [scores.last_note.rouge1, scores.last_note.rouge2]);
            beside("Most similar note", 4, [scores.similar_note.rouge1, scores.similar_note.rouge2]);
            beside("True notes", 7, [scores.true_notes.sex, scores.true_notes.age]);
        }
        rows
    }

    /// One small plot per row, all on one scale. The untrained network's loss would flatten the rest.
    fn curves(&self) -> Markup {
        let trained =
            |row: &TableRow| row.curve.iter().filter(|point| point.step > 0).copied().collect::<Vec<_>>();
        let highest = self.rows.iter().flat_map(trained).map(|point| point.validation).fold(0.1, f64::max);
        let (top, [width, height]) = ((highest * 2.2).ceil() / 2.0, PLOT);
        let plot = |(row, place): (&TableRow, usize)| {
            let (points, title) = (trained(row), format!("{place} {} {}", row.model, row.context));
            let steps = points.last().map_or(1, |point| point.step);
            let line = |loss: fn(&LossPoint) -> Option<f64>| -> String {
                let place = |point: &LossPoint| {
                    Some((
                        point.step as f64 / steps as f64 * width,
                        (1.0 - loss(point).filter(|&it| it <= top)? / top) * height,
                    ))
                };
                points.iter().filter_map(place).map(|(x, y)| format!("{x:.1},{y:.1} ")).collect()
            };
            html! {
                svg viewBox="-34 -26 230 160" role="img" aria-label={ "Loss of row " (title) } {
                    text y="-10" { (title) }
                    line x2=(width) {}
                    line y1=(height) x2=(width) y2=(height) {}
                    text x="-6" y="4" text-anchor="end" { (top) }
                    text x="-6" y=(height) dy="4" text-anchor="end" { "0" }
                    text x=(width) y=(height) dy="16" text-anchor="end" { (steps) " steps" }
                    polyline.series-1 points=(line(|point| point.training)) {}
                    polyline.series-0 points=(line(|point| Some(point.validation))) {}
                }
            }
        };
        html! { @for row in self.rows.iter().zip(1..) { (plot(row)) } }
    }
}

fn guess(Guess { truth, likeliest }: &Guess) -> Markup {
    let shown = |token: &str| {
        if token.is_empty() { "end".to_owned() } else { token.replace('\n', "↵").replace(' ', "·") }
    };
    let chance = |probability: f32| html! { " " small { (format!("{probability:.2}")) } };
    html! {
        tr {
            td { b { (shown(&truth.0)) } (chance(truth.1)) }
            @for (token, probability) in likeliest {
                td {
                    @if *token == truth.0 { mark { (shown(token)) } } @else { span { (shown(token)) } }
                    (chance(*probability))
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loss_that_still_falls_marks_a_row() {
        for (losses, is_marked) in [
            (&[7.0, 2.0, 1.5, 1.2, 1.1][..], true),
            (&[7.0, 6.0], true),
            (&[7.0, 1.0, 0.7, 0.68, 0.675], false),
            (&[7.0, 0.7, 0.6, 0.75, 0.7], false),
            (&[], false),
        ] {
            let point = |(&validation, step)| LossPoint { step, training: None, validation };
            let curve: Vec<_> = losses.iter().zip(0..).map(point).collect();
            assert_eq!(was_still_improving(&curve), is_marked, "{losses:?}");
        }
    }
}
