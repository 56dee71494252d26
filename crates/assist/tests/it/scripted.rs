//! A network that is sure of a few texts, so that a test can say what it "thinks".

use std::sync::Arc;

use notewright_assist::Assistant;
use notewright_chart::DrugNames;
use notewright_model::decoder::Decoder;
use notewright_model::{Instructions, LanguageModel, Model, Priority, Reader, Token, Vocabulary, tiny};

struct Scripted {
    decoder: Decoder,
    /// Whole notes and their probabilities.
    scripts: Vec<(String, f32)>,
}

struct ScriptedReader(Arc<Scripted>);

pub fn assistant(scripts: &[(&str, f32)]) -> Assistant {
    let all: String = scripts.iter().map(|(script, _)| format!("{script} ")).collect();
    let words = all.split(|sign: char| !sign.is_alphabetic()).filter(|word| !word.is_empty());
    let words: Vec<_> =
        words.flat_map(|word| [format!(" {word}"), format!(" {}", word.to_lowercase())]).collect();
    let folder = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(folder.path(), &words.iter().map(String::as_str).collect::<Vec<_>>()).unwrap();
    let scripted = Scripted {
        decoder: Decoder::load(folder.path(), Instructions::best()).unwrap(),
        scripts: scripts.iter().map(|&(script, probability)| (format!("{script}\n"), probability)).collect(),
    };
    Assistant::new(Model::new(Arc::new(scripted)), DrugNames::built_in())
}

impl LanguageModel for Scripted {
    fn vocabulary(&self) -> &Vocabulary {
        self.decoder.vocabulary()
    }

    fn window(&self) -> usize {
        2048
    }

    fn reader(self: Arc<Self>, _: Priority) -> Box<dyn Reader> {
        Box::new(ScriptedReader(self))
    }
}

impl Reader for ScriptedReader {
    fn bytes(&self) -> usize {
        0
    }

    fn predict(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<Vec<f32>> {
        let vocabulary = self.0.vocabulary();
        let predict = |branch: &&[Token]| {
            let bytes: Vec<u8> =
                trunk.iter().chain(*branch).flat_map(|&token| vocabulary.bytes(token)).copied().collect();
            let text = String::from_utf8_lossy(&bytes);
            let note = text.rsplit_once(" note.\n\n").map_or("", |(_, note)| note);
            let mut weights = vec![1e-6; vocabulary.size()];
            for (script, probability) in &self.0.scripts {
                if let Some(rest) = script.strip_prefix(note).filter(|rest| !rest.is_empty()) {
                    weights[vocabulary.encode(rest).unwrap()[0] as usize] += probability;
                }
            }
            let total: f32 = weights.iter().sum();
            weights.iter().map(|weight| weight / total).collect()
        };
        branches.iter().map(predict).collect()
    }
}
