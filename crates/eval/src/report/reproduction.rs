//! The page that `reproduce` writes. Unlike the evaluation's, it quotes test notes.

use serde::Serialize;

use super::html::{escaped, page, table};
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
    pub curve: Vec<CurvePoint>,
}

/// Nats per token of the notes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct CurvePoint {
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

fn was_still_improving(curve: &[CurvePoint]) -> bool {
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
        let by_type = last.map(|scores| table(&tables::by_note_type(scores))).unwrap_or_default();
        let footnote = self.footnote().map(|note| format!("<p><b>{}</b></p>\n", escaped(note)));
        let (table_one, curves) = (table(&self.table_one()) + &footnote.unwrap_or_default(), self.curves());
        let samples: String = self.samples.iter().map(sample).collect();
        let guesses: String = self.guesses.iter().map(guess).collect();
        let sections = format!(
            include_str!("reproduction.html"),
            table_one = table_one,
            boilerplate = boilerplate,
            by_type = by_type,
            curves = curves,
            samples = samples,
            guesses = guesses
        );
        page("Table 1 of Liu 2018, on these notes", &self.summary, &sections)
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
    fn curves(&self) -> String {
        let trained =
            |row: &TableRow| row.curve.iter().filter(|point| point.step > 0).copied().collect::<Vec<_>>();
        let highest = self.rows.iter().flat_map(trained).map(|point| point.validation).fold(0.1, f64::max);
        let (top, [width, height]) = ((highest * 2.2).ceil() / 2.0, PLOT);
        let plot = |(row, place): (&TableRow, usize)| {
            let (points, title) = (trained(row), format!("{place} {} {}", row.model, row.context));
            let steps = points.last().map_or(1, |point| point.step);
            let line = |loss: fn(&CurvePoint) -> Option<f64>| -> String {
                let place = |point: &CurvePoint| {
                    Some((
                        point.step as f64 / steps as f64 * width,
                        (1.0 - loss(point).filter(|&it| it <= top)? / top) * height,
                    ))
                };
                points.iter().filter_map(place).map(|(x, y)| format!("{x:.1},{y:.1} ")).collect()
            };
            format!(
                r#"<svg viewBox="-34 -26 230 160" role="img" aria-label="Loss of row {title}"><text y="-10">{title}</text>
<line x2="{width}"/><line y1="{height}" x2="{width}" y2="{height}"/>
<text x="-6" y="4" text-anchor="end">{top}</text><text x="-6" y="{height}" dy="4" text-anchor="end">0</text>
<text x="{width}" y="{height}" dy="16" text-anchor="end">{steps} steps</text>
<polyline class="series-1" points="{}"/><polyline class="series-0" points="{}"/></svg>
"#,
                line(|point| point.training),
                line(|point| Some(point.validation)),
            )
        };
        self.rows.iter().zip(1..).map(plot).collect()
    }
}

fn sample(Sample { context, texts }: &Sample) -> String {
    let column = |(title, text): &(String, String)| {
        format!("<div><h3>{}</h3><pre>{}</pre></div>", escaped(title), escaped(text))
    };
    let columns: String = texts.iter().map(column).collect();
    format!(
        "<details><summary>Context</summary><pre>{}</pre></details>\n<div class=\"columns\">{columns}</div>\n",
        escaped(context)
    )
}

fn guess(Guess { truth, likeliest }: &Guess) -> String {
    let cell = |(token, probability): &(String, f32), tag: &str| {
        let shown = if token.is_empty() {
            "end".to_owned()
        } else {
            escaped(token).replace('\n', "↵").replace(' ', "·")
        };
        format!("<td><{tag}>{shown}</{tag}> <small>{probability:.2}</small></td>")
    };
    let guesses: String =
        likeliest.iter().map(|it| cell(it, if it.0 == truth.0 { "mark" } else { "span" })).collect();
    format!("<tr>{}{guesses}</tr>\n", cell(truth, "b"))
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
            let point = |(&validation, step)| CurvePoint { step, training: None, validation };
            let curve: Vec<_> = losses.iter().zip(0..).map(point).collect();
            assert_eq!(was_still_improving(&curve), is_marked, "{losses:?}");
        }
    }
}
