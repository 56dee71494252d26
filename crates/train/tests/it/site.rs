//! An invented site, and networks small enough to train in a test.

use std::error::Error;
use std::path::Path;

use notewright_chart::{Chart, Medication, Note, Patient, Sex};
use notewright_learn::Corpus;
use notewright_train::data::Selection;
use notewright_train::networks::{EncoderDecoderConfig, MemoryCompressedConfig, PaperConfig};
use notewright_train::training::{BatchSize, Budget, Recipe, Schedule, Status};
use notewright_train::{Architecture, Hardware, Kind, Observer, Plan, Preset, Scores};

pub const TINY: [PaperConfig; 2] = [
    PaperConfig::EncoderDecoder(EncoderDecoderConfig {
        hidden: 16,
        filter: 24,
        heads: 2,
        encoder_layers: 1,
        decoder_layers: 2,
        dropout: 0.1,
        attention_dropout: 0.0,
    }),
    PaperConfig::MemoryCompressed(MemoryCompressedConfig {
        hidden: 16,
        filter: 24,
        heads: 2,
        layers: 3,
        experts: 4,
        block: 8,
        kernels: [3, 5],
        dropout: 0.1,
    }),
];

/// A note's last word follows from the patient's sex alone. Only training patients take heparin.
pub struct Ward;

impl Corpus for Ward {
    type Error = Box<dyn Error>;

    fn patients(&self) -> usize {
        40
    }

    fn patient(&self, patient: usize) -> Result<Patient, Self::Error> {
        Ok(Patient { id: patient.to_string(), ..Patient::default() })
    }

    fn notes(&self, patient: usize, _: usize) -> Result<Vec<Note>, Self::Error> {
        let text = format!("Seen today: a {}", ["woman", "man"][patient % 2]);
        Ok(vec![Note { note_type: "Visit".into(), text, ..Note::default() }; 2])
    }

    fn chart(&self, patient: usize, _: &Note) -> Result<Chart, Self::Error> {
        let is_training =
            notewright_learn::Split::of(&patient.to_string(), 0) == notewright_learn::Split::Train;
        let medications = vec![Medication {
            name: if is_training { "heparin" } else { "zzz" }.into(),
            ..Medication::default()
        }];
        Ok(Chart { sex: Some([Sex::Female, Sex::Male][patient % 2]), medications, ..Chart::default() })
    }
}

pub fn selection() -> Selection {
    Selection { seed: 0, window: "24h".into(), most_notes: None, is_guarded: false }
}

pub fn plan(network: Kind, steps: u64) -> Plan {
    let small = Preset::Small.recipe(Architecture::EncoderDecoder);
    let recipe = Recipe {
        batch: BatchSize::Examples(8),
        rate: 0.01,
        schedule: Schedule::Plateau { warm_up: 4 },
        validations: 4,
        validation_notes: 16,
        ..small
    };
    Plan { network, selection: selection(), recipe, budget: Budget::Steps(steps) }
}

pub fn paper(config: PaperConfig) -> Kind {
    Kind::Paper { config, vocabulary_size: 320, context: "D".parse().unwrap() }
}

pub fn train(plan: &Plan, folder: &Path, mut status: impl FnMut(&Status)) -> Result<Scores, Box<dyn Error>> {
    let observer = &mut Observer { progress: &mut |_, _, _| {}, status: &mut |_, it| status(it) };
    notewright_train::train(&Ward, plan, Hardware::Cpu, folder, observer)
}
