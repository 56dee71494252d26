//! The nine rows of the paper's Table 1. Each row's model and drafts are kept, so that a stopped run resumes.

use std::path::Path;
use std::sync::Arc;

use notewright_eval::network::{self, Attempt};
use notewright_eval::reproduction::{Reproduction, Sample, TableRow};
use notewright_eval::{Rouge, TRAINING_NOTES, TrainingNote};
use notewright_learn::{Corpus, Example, Split};
use notewright_model::paper_context::{self, Classes};
use notewright_model::{Context, LanguageModel};
use serde::{Deserialize, Serialize};

use crate::Architecture::{self, EncoderDecoder, MemoryCompressed};
use crate::data::{self, Encoder, Examples, Selection};
use crate::record::{FORMAT_VERSION, read_versioned};
use crate::run::Prepared;
use crate::training::{BatchSize, Budget, Recipe, Status};
use crate::{Hardware, Kind, Observer, PaperModel, Plan, Preset, TrainError, files};

const ROWS: [(Architecture, &str); 9] = [
    (EncoderDecoder, "T"),
    (EncoderDecoder, "TH"),
    (EncoderDecoder, "THD"),
    (EncoderDecoder, "THDM"),
    (EncoderDecoder, "THDML"),
    (EncoderDecoder, "THDMLN"),
    (MemoryCompressed, "THDM"),
    (MemoryCompressed, "THDML"),
    (MemoryCompressed, "THDMLN"),
];
/// The row whose drafts are the boilerplate. It and the one before have no B-R1.
const BOILERPLATE_ROW: usize = 1;
const SAMPLED_ROWS: [usize; 2] = [BOILERPLATE_ROW, 8];
const SAMPLES: usize = 4;
/// The rest of the minutes is for scoring.
const TRAINING_SHARE: f64 = 0.86;
/// T-DMCA's steps for each of T-ED's. With no attention set aside for the context, it is slower to find it.
const DECODER_ONLY_STEPS: f64 = 3.0;
const FILE: &str = "experiment.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub preset: Preset,
    pub selection: Selection,
    /// Minutes are for all rows together, steps for each. None gives each row its preset's budget.
    pub budget: Option<Budget>,
    pub test_notes: usize,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Begun {
    format_version: u32,
    experiment: Experiment,
    /// Of the test notes, which stored drafts must still match.
    lengths: Vec<usize>,
}

/// Writes `report.html` and `table.json` into `folder`, beside a model folder for each row.
pub fn reproduce<S: Corpus>(
    site: &S,
    experiment: &Experiment,
    rouge: &Rouge,
    hardware: Hardware,
    folder: &Path,
    observer: &mut Observer,
) -> Result<Reproduction, S::Error>
where
    S::Error: From<TrainError>,
{
    let (Experiment { preset, selection, .. }, device) = (experiment, hardware.device()?);
    let tests = data::cohort(site, selection, Split::Test)?.sample(
        experiment.test_notes,
        selection.seed,
        |note| note,
    )?;
    let _lock = files::claim(folder, FILE)?;
    begin(experiment, &tests, folder)?;
    let shared = folder.join("examples");
    files::create_folder(&shared)?;
    let encoder = Encoder::paper(site, selection, preset.vocabulary_size(), &shared, observer.progress)?;
    let counts = data::prepare(site, selection, &encoder, &shared, observer.progress)?;
    let prepared = Prepared { folder: &shared, counts, tokens: encoder.vocabulary().size() };
    let training = data::cohort(site, selection, Split::Train)?.sample(
        TRAINING_NOTES,
        selection.seed,
        TrainingNote::from,
    )?;

    let mut report =
        Reproduction { summary: String::new(), rows: Vec::new(), samples: Vec::new(), guesses: Vec::new() };
    let (mut all_attempts, mut seconds) = (Vec::<Vec<Attempt>>::new(), 0.0);
    let costs = (0..ROWS.len()).map(|row| example_cost(row, &shared)).collect::<Result<Vec<_>, _>>()?;
    let plans = plans(experiment, &costs);
    let work: Vec<f64> = plans.iter().zip(costs).map(|(plan, cost)| work(plan, cost)).collect();
    for (number, plan) in plans.into_iter().enumerate() {
        let (config, context) = (preset.config(ROWS[number].0), classes(number));
        let (name, row_folder) = (
            format!("Row {} of 9, {} {context}", number + 1, config.name()),
            folder.join(format!("row-{}", number + 1)),
        );
        let mut show = |status: &Status| {
            let left = minutes_left(&work[number..], status.done, status.seconds_left)
                .map(|minutes| format!(" (about {:.0} min left to train all rows)", minutes.ceil()));
            (observer.status)(&format!("{name}{}", left.unwrap_or_default()), status);
        };
        let trained = prepared.train(&plan, hardware, &row_folder, &mut show)?;
        let model: Arc<dyn LanguageModel> = Arc::new(PaperModel::load(&row_folder, &device)?);
        let stored = shared.join(format!("drafts-{}.json", number + 1));
        if !stored.exists() {
            files::write_json(&stored, &network::attempts(&model, &tests, observer.progress)?)?;
        }
        all_attempts.push(files::read_json(&stored)?);
        let boilerplate = (number > BOILERPLATE_ROW)
            .then(|| all_attempts[BOILERPLATE_ROW].iter().map(|it| it.draft.clone()).collect::<Vec<_>>());
        let scores =
            network::score(&*model, &tests, &all_attempts[number], boilerplate.as_deref(), &training, rouge)?;
        report.rows.push(TableRow {
            model: config.name(),
            context: context.to_string(),
            scores,
            curve: trained.curve,
        });
        seconds += trained.seconds;
        if number + 1 == ROWS.len() {
            show_samples(&mut report, &model, &tests, &all_attempts)?;
        }
    }
    report.summary = format!(
        "The {} preset, trained for {:.0} minutes in all on {} notes of {} patients, and scored on {} notes of {} others. \
         Window {}, seed {}, {} tokens in the vocabulary. These figures compare with the paper's only on MIMIC-III \
         with the paper preset. This page quotes notes: treat it as patient data.",
        if *preset == Preset::Paper { "paper" } else { "small" },
        seconds / 60.0,
        counts.training_notes,
        counts.training_patients,
        tests.len(),
        tests.chunk_by(|one, next| one.patient == next.patient).count(),
        selection.window,
        selection.seed,
        prepared.tokens,
    );
    files::write_json(&folder.join("table.json"), &report.paper_rows())?;
    files::replace(&folder.join("report.html"), report.html().as_bytes())?;
    Ok(report)
}

fn begin(experiment: &Experiment, tests: &[Example], folder: &Path) -> Result<(), TrainError> {
    let lengths = tests.iter().map(|note| note.text.len()).collect();
    let begun = Begun { format_version: FORMAT_VERSION, experiment: experiment.clone(), lengths };
    match read_versioned::<Begun>(&folder.join(FILE))? {
        None => files::write_json(&folder.join(FILE), &begun),
        Some(earlier) if earlier.experiment != *experiment => Err(TrainError::OtherRun(folder.to_owned())),
        Some(earlier) if earlier != begun => Err(TrainError::NotesChanged(folder.to_owned())),
        Some(_) => Ok(()),
    }
}

fn classes(row: usize) -> Classes {
    ROWS[row].1.parse().expect("the letters are fixed")
}

/// Minutes are shared out by what a step costs, so that the rows of one network take about as many steps.
fn plans(Experiment { preset, selection, budget, .. }: &Experiment, example_costs: &[f64]) -> Vec<Plan> {
    let share = |row: usize| {
        example_costs[row] * if ROWS[row].0 == EncoderDecoder { 1.0 } else { DECODER_ONLY_STEPS }
    };
    let all_shares: f64 = (0..ROWS.len()).map(share).sum();
    let plan = |(row, &(architecture, _)): (usize, &(Architecture, &str))| Plan {
        network: Kind::Paper {
            config: preset.config(architecture),
            vocabulary_size: preset.vocabulary_size(),
            context: classes(row),
        },
        selection: selection.clone(),
        // As in the paper. The lowest validation loss can come long before the drafts stop improving.
        recipe: Recipe { keeps_last: true, ..preset.recipe(architecture) },
        budget: match *budget {
            Some(Budget::Minutes(all)) => Budget::Minutes(all * TRAINING_SHARE * share(row) / all_shares),
            other => other.unwrap_or(preset.budget(architecture)),
        },
    };
    ROWS.iter().enumerate().map(plan).collect()
}

/// What one of the row's examples costs, in tokens of a note.
fn example_cost(row: usize, examples: &Path) -> Result<f64, TrainError> {
    // An encoder's token passes fewer layers than a note's, and no softmax.
    let context_weight = if ROWS[row].0 == EncoderDecoder { 0.55 } else { 1.0 };
    let examples = Examples::open(&examples.join(data::VALIDATION), Some(classes(row)))?;
    let cost =
        |it: data::Example| it.note_start as f64 * context_weight + (it.tokens.len() - it.note_start) as f64;
    let all = (0..examples.count()).map(|number| examples.get(number).map(cost)).sum::<Result<f64, _>>()?;
    Ok(all / examples.count().max(1) as f64)
}

/// In proportion to the time that the plan takes.
fn work(plan: &Plan, example_cost: f64) -> f64 {
    match (plan.budget, plan.recipe.batch) {
        (Budget::Minutes(minutes), _) => minutes,
        (Budget::Steps(steps), BatchSize::Examples(count)) => steps as f64 * count as f64 * example_cost,
        (Budget::Steps(steps), BatchSize::Tokens(count)) => steps as f64 * count as f64,
    }
}

/// At the pace of the row in training, whose work comes first. None until there is a pace.
fn minutes_left(work: &[f64], done: f64, seconds_left: f64) -> Option<f64> {
    let (left_of_row, later) = (work.first()? * (1.0 - done), work[1..].iter().sum::<f64>());
    (done > 0.0 && left_of_row > 0.0).then(|| seconds_left * (1.0 + later / left_of_row) / 60.0)
}

fn show_samples(
    report: &mut Reproduction,
    last_model: &Arc<dyn LanguageModel>,
    tests: &[Example],
    attempts: &[Vec<Attempt>],
) -> Result<(), TrainError> {
    for (number, note) in tests.iter().enumerate().step_by(tests.len().div_ceil(SAMPLES)) {
        let context = last_model.context(&note.note_type, &note.chart, &note.text)?;
        if report.guesses.is_empty() {
            report.guesses = network::guesses(last_model, &context, &note.text)?;
        }
        let truth = ("True note".to_owned(), attempts[0][number].truth.clone());
        let drafts = SAMPLED_ROWS
            .map(|row| (format!("Row {}, {}", row + 1, classes(row)), attempts[row][number].draft.clone()));
        let context = match context {
            Context::Tokens(tokens) => paper_context::spell(last_model.vocabulary(), &tokens),
            Context::Text(text) => text,
        };
        report.samples.push(Sample { context, texts: std::iter::once(truth).chain(drafts).collect() });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_default_budget_depends_on_the_computer() {
        for preset in [Preset::Small, Preset::Paper] {
            let selection = Selection { seed: 0, window: "24h".into(), most_notes: None, is_guarded: false };
            let plans = plans(&Experiment { preset, selection, budget: None, test_notes: 1 }, &[1.0; 9]);
            assert!(plans.iter().all(|plan| matches!(plan.budget, Budget::Steps(_))));
        }
    }

    #[test]
    fn the_time_left_includes_the_later_rows() {
        assert_eq!(minutes_left(&[2.0, 3.0, 6.0], 0.5, 60.0), Some(10.0));
        assert_eq!([0.0, 1.0].map(|done| minutes_left(&[2.0, 3.0], done, 0.0)), [None; 2]);
    }
}
