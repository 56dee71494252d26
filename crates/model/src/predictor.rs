//! The network mixed with both memories, reading one note.

use std::sync::Arc;

use notewright_chart::Chart;
use rayon::prelude::*;

use crate::context::Focus;
use crate::memory::experts::Experts;
use crate::memory::{Example, Followers, Gate, Phrases, own_text};
use crate::paced::{PacedReader, Sight};
use crate::{Context, Instructions, LanguageModel, ModelError, Priority, Reader, Token, Vocabulary, context};

/// How much of a patient's earlier notes the memory of their text holds.
const EARLIER_NOTE_BYTES: usize = 100_000;
/// Positions scored in one call to the network: each takes a whole distribution's memory.
const POSITIONS_AT_ONCE: usize = 96;

/// All that is shared between notes. None of it changes once made.
#[derive(Clone)]
pub struct Model {
    pub network: Arc<dyn LanguageModel>,
    pub phrases: Option<Arc<Phrases>>,
    pub gate: Arc<Gate>,
}

pub struct Predictor {
    model: Model,
    reader: PacedReader,
    priority: Priority,
    context: Context,
    /// With the start token.
    context_tokens: usize,
    /// Earlier notes, which the memory holds even where the window cannot.
    earlier_notes: Vec<Token>,
}

/// What one predictor has read of a note, for another that reads the same note. It shares the first's memory.
pub struct ReadSoFar {
    network: Arc<dyn LanguageModel>,
    reader: Box<dyn Reader>,
}

impl Model {
    /// With nothing learned: the network and the patient's own text.
    pub fn new(network: Arc<dyn LanguageModel>) -> Self {
        Self { network, phrases: None, gate: Arc::default() }
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        self.network.vocabulary()
    }

    pub fn open(&self, note_type: &str, chart: &Chart, priority: Priority) -> Result<Predictor, ModelError> {
        let vocabulary = self.vocabulary();
        let context = self.network.context(note_type, chart, "")?;
        let mut earlier = Vec::new();
        let mut left = EARLIER_NOTE_BYTES;
        for note in chart.notes.iter().rev() {
            let Some(start) = (left > 0).then(|| &note.text[..note.text.floor_char_boundary(left)]) else {
                break;
            };
            left = left.saturating_sub(note.text.len() + 1);
            earlier.push(context::headed(&note.note_type, start) + "\n\n");
        }
        earlier.reverse();
        Ok(Predictor {
            model: self.clone(),
            reader: PacedReader::new(self.network.clone().reader(priority), priority),
            priority,
            context_tokens: self.tokens_of(&context)?,
            context,
            earlier_notes: vocabulary.encode(&earlier.concat())?,
        })
    }

    fn tokens_of(&self, context: &Context) -> Result<usize, ModelError> {
        Ok(context.followed_by(self.vocabulary(), "")?.1.min(context::budget(self.network.window()) + 1))
    }
}

impl Predictor {
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.reader.bytes() + size_of_val(&self.earlier_notes[..])
    }

    pub fn read_so_far(&self) -> Option<ReadSoFar> {
        Some(ReadSoFar { network: self.model.network.clone(), reader: self.reader.lend()? })
    }

    /// Spares it reading the same tokens again. No result changes.
    pub fn borrow(&mut self, read: ReadSoFar) {
        if Arc::ptr_eq(&read.network, &self.model.network) {
            self.reader.borrow(read.reader);
        }
    }

    /// The text that the network would read with this focus.
    pub fn context_with(&self, note_type: &str, chart: &Chart, focus: Focus) -> Result<String, ModelError> {
        context::encode(
            self.model.vocabulary(),
            note_type,
            chart,
            focus,
            context::budget(self.model.network.window()),
        )
    }

    /// If that changes the context, all of the note is unread again. The paper's networks keep their own context.
    pub fn refocus(&mut self, note_type: &str, chart: &Chart, focus: Focus) -> Result<(), ModelError> {
        if matches!(self.context, Context::Text(_)) {
            self.context = Context::Text(self.context_with(note_type, chart, focus)?);
            self.context_tokens = self.model.tokens_of(&self.context)?;
        }
        Ok(())
    }

    /// The most tokens that a branch may have.
    pub fn longest_branch(&self) -> usize {
        self.model.network.window() / 8
    }

    /// The chart and then `note`, cut into tokens together, as they are in running text.
    pub fn encode(&self, note: &str) -> Result<Vec<Token>, ModelError> {
        Ok(self.context.followed_by(self.model.vocabulary(), note)?.0)
    }

    /// How many tokens after the chart the network no longer sees. It rises in large steps,
    /// because each step makes the network read the rest of the note again.
    pub fn forgotten(&self, trunk: &[Token]) -> usize {
        let window = self.model.network.window();
        (trunk.len() + self.longest_branch()).saturating_sub(window).next_multiple_of(window / 4)
    }

    /// The greatest length to which `trunk` can grow before more is forgotten.
    pub fn next_forgetting(&self, trunk: &[Token]) -> usize {
        self.model.network.window() - self.longest_branch() + self.forgotten(trunk)
    }

    /// How many tokens the network has yet to read before it can predict after `trunk`.
    pub fn unread(&self, trunk: &[Token]) -> usize {
        self.reader.unread(&self.visible(trunk))
    }

    /// Bounds the reading that predictions after `trunk` wait for, at the cost of what the network sees.
    /// Once called, it must be called for each new trunk.
    pub fn hurry(&mut self, trunk: &[Token]) -> Sight {
        self.reader.hurry(&self.visible(trunk))
    }

    /// Reads one slice of what is unread of `trunk`.
    pub fn read_slice(&mut self, trunk: &[Token]) {
        self.reader.read_slice(&self.visible(trunk));
    }

    fn visible(&self, trunk: &[Token]) -> Vec<Token> {
        let (chart, note) = trunk.split_at(self.context_tokens.min(trunk.len()));
        [chart, &note[self.forgotten(trunk)..]].concat()
    }

    /// For each branch, the probability of every token after `trunk` and that branch.
    pub fn predict(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Result<Vec<Vec<f32>>, ModelError> {
        self.conclude(trunk, branches, |_, probabilities| probabilities)
    }

    /// As `predict`, but keeps of each branch's probabilities only what `conclusion` makes of them.
    pub fn conclude<T: Send>(
        &mut self,
        trunk: &[Token],
        branches: &[&[Token]],
        conclusion: impl Fn(usize, Vec<f32>) -> T + Sync,
    ) -> Result<Vec<T>, ModelError> {
        let gate = self.model.gate.clone();
        self.consult(
            trunk,
            branches,
            #[inline(always)]
            |number, experts| conclusion(number, experts.mix(&gate.weigh(&experts.opinion))),
        )
    }

    /// As `predict`, but by the network alone. Its window must hold the trunk and each branch.
    pub(crate) fn ask_network(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<Vec<f32>> {
        self.reader.predict(trunk, branches)
    }

    /// The memories' guess at the next token and a rough chance of it. It costs no pass of the network.
    pub fn guess(&self, trunk: &[Token], branch: &[Token]) -> Result<Option<(Token, f32)>, ModelError> {
        let recalled = Memories::of(self).recall(trunk, branch)?;
        let guess = |followers: &Followers| {
            let (token, count) = followers.commonest().filter(|_| followers.order > 0)?;
            Some((token, count / (followers.occasions + 3.0 / followers.order as f32)))
        };
        Ok(recalled.iter().filter_map(guess).max_by(|a, b| a.1.total_cmp(&b.1)))
    }

    /// What has followed `token` in the site's notes and the patient's text, and how often. It costs no pass.
    pub fn followers_of(&self, trunk: &[Token], token: Token) -> Result<Vec<(Token, f32)>, ModelError> {
        let site = self.model.phrases.as_ref().map(|phrases| phrases.after(&[token])).transpose()?;
        let pairs = self.earlier_notes.windows(2).chain(trunk.windows(2));
        let own = pairs.filter(|pair| pair[0] == token).map(|pair| (pair[1], 1.0));
        Ok(site.flatten().unwrap_or_default().counts.into_iter().chain(own).collect())
    }

    /// One example for the gate per token of `note`.
    pub fn examples(&mut self, note: &str) -> Result<Vec<Example>, ModelError> {
        let tokens = self.encode(note)?;
        let at_once = POSITIONS_AT_ONCE.min(self.longest_branch());
        let mut examples = Vec::new();
        for start in (self.context_tokens..tokens.len()).step_by(at_once) {
            let (trunk, rest) = tokens.split_at(start);
            let branches: Vec<_> = (0..rest.len().min(at_once)).map(|length| &rest[..length]).collect();
            examples.extend(self.consult(trunk, &branches, |number, experts| experts.example(rest[number]))?);
        }
        Ok(examples)
    }

    fn consult<T: Send>(
        &mut self,
        trunk: &[Token],
        branches: &[&[Token]],
        conclude: impl Fn(usize, &Experts) -> T + Sync,
    ) -> Result<Vec<T>, ModelError> {
        let networks = self.reader.predict(&self.visible(trunk), branches);
        let memories = Memories::of(self);
        let nothing = Followers::default();
        let single_tokens =
            memories.model.phrases.as_ref().map_or(&nothing, |phrases| &phrases.single_tokens);
        let conclusions = networks.par_iter().zip(branches).enumerate().map(|(number, (network, branch))| {
            memories.priority.give_way();
            let recalled = memories.recall(trunk, branch)?;
            let followers =
                std::array::from_fn(|source| source.checked_sub(1).map_or(single_tokens, |i| &recalled[i]));
            let last = branch
                .last()
                .or(trunk.last())
                .map_or(&[][..], |&last| memories.model.vocabulary().bytes(last));
            Ok(Instructions::best().vectorize(
                #[inline(always)]
                || conclude(number, &Experts::new(network, followers, last)),
            ))
        });
        self.priority.run(|| conclusions.collect())
    }
}

/// The part of a predictor that threads can share.
struct Memories<'a> {
    model: &'a Model,
    earlier_notes: &'a [Token],
    priority: Priority,
}

impl<'a> Memories<'a> {
    fn of(predictor: &'a Predictor) -> Self {
        Self {
            model: &predictor.model,
            earlier_notes: &predictor.earlier_notes,
            priority: predictor.priority,
        }
    }

    fn recall(&self, trunk: &[Token], branch: &[Token]) -> Result<Vec<Followers>, ModelError> {
        let text = [self.earlier_notes, trunk, branch].concat();
        let site = self.model.phrases.as_ref().map(|phrases| phrases.recall(&text)).transpose()?;
        Ok(site.unwrap_or_default().into_iter().chain(own_text::recall(&text)).collect())
    }
}
