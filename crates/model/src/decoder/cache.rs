//! What the network has read of one note, and passes that read on in several notes at once.

use std::sync::Arc;

use super::attention::HeadCache;
use super::network::{Network, Rows};
use super::tree::Tree;
use crate::{Priority, Token};

/// Enough to reuse each weight well, and few enough for the inputs to stay in the processor's cache.
const ROWS_PER_PASS: usize = 144;
/// The last product is several layers' worth, and a keystroke may be waiting for it to end.
const STATES_PER_PRODUCT: usize = 24;

#[derive(Clone, Default)]
pub struct Cache {
    tree: Tree,
    heads: Vec<HeadCache>,
    /// Each slot's state after the last layer.
    states: Vec<Arc<[f32]>>,
}

/// A cache on its way to the probabilities after some of its slots.
#[derive(Default)]
pub struct Task {
    pub cache: Cache,
    ends: Vec<usize>,
    /// None until it is done.
    pub probabilities: Option<Vec<Vec<f32>>>,
}

impl Cache {
    pub fn new(network: &Network) -> Self {
        Self { heads: network.empty_caches(), ..Self::default() }
    }

    pub fn into_task(mut self, trunk: &[Token], branches: &[&[Token]]) -> Task {
        self.roll_back_to(trunk);
        Task { ends: self.tree.grow(trunk, branches), cache: self, probabilities: None }
    }

    pub fn unread(&self, trunk: &[Token]) -> usize {
        trunk.len() - self.tree.held_of(trunk)
    }

    pub fn bytes(&self) -> usize {
        let states: usize =
            self.states.iter().map(|state| size_of_val(&state[..]) / Arc::strong_count(state)).sum();
        states + self.heads.iter().map(HeadCache::bytes).sum::<usize>()
    }

    fn roll_back_to(&mut self, trunk: &[Token]) {
        let kept = self.tree.prune(trunk);
        let moves: Vec<_> = kept.iter().copied().zip(0..).filter(|(from, to)| from != to).collect();
        for head in &mut self.heads {
            head.compact(&moves, kept.len());
        }
        for &(from, to) in &moves {
            self.states.swap(from, to);
        }
        self.states.truncate(kept.len());
    }
}

impl Task {
    pub fn unread(&self) -> usize {
        self.cache.tree.slots().len() - self.cache.states.len()
    }
}

/// One reading of the weights, whose rows go to the tasks in turn. Those that it completes get their
/// probabilities. A row's result does not depend on which others share the pass.
pub fn pass(network: &Network, tasks: &mut [&mut Task], priority: Priority) {
    let (mut room, mut notes, mut outputs) = (ROWS_PER_PASS, Vec::new(), Vec::new());
    for task in tasks.iter_mut().filter(|task| task.unread() > 0) {
        let count = task.unread().min(room);
        let Cache { tree, heads, states } = &mut task.cache;
        let numbers = states.len()..states.len() + count;
        if count > 0 {
            let ancestries = numbers.clone().map(|number| tree.ancestry(number)).collect();
            notes.push(Rows { slots: &tree.slots()[numbers], ancestries, caches: heads });
            outputs.push((states, count));
        }
        room -= count;
    }
    if !notes.is_empty() {
        let mut read = network.read(&mut notes, priority).into_iter().map(Arc::from);
        outputs.into_iter().for_each(|(states, count)| states.extend(read.by_ref().take(count)));
    }

    let done = tasks.iter().filter(|task| task.unread() == 0);
    let ends: Vec<_> =
        done.flat_map(|task| task.ends.iter().map(|&end| task.cache.states[end].to_vec())).collect();
    let at_once = if priority == Priority::Background { STATES_PER_PRODUCT } else { ROWS_PER_PASS };
    let products = ends.chunks(at_once).inspect(|_| priority.give_way());
    let mut probabilities = products.flat_map(|states| network.probabilities(states.to_vec()));
    for task in tasks.iter_mut().filter(|task| task.unread() == 0) {
        task.probabilities = Some(probabilities.by_ref().take(task.ends.len()).collect());
    }
}
