//! Which token each slot of the cache holds. The slots form a tree: the text so far is its trunk,
//! and the continuations under consideration branch from the trunk's end.

use crate::Token;

/// Slots beyond the trunk that are worth keeping: every later pass has to step over them.
const MOST_BRANCH_SLOTS: usize = 96;

/// A parent always stands before its children, and the trunk's slots stand first.
#[derive(Clone, Default)]
pub struct Tree {
    slots: Vec<Slot>,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub token: Token,
    pub position: usize,
    parent: Option<usize>,
}

/// The slots that a token attends to: itself and its ancestors.
pub struct Ancestry {
    /// All the slots below this one.
    pub leading: usize,
    /// And these, last first.
    pub others: Vec<usize>,
}

impl Tree {
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// How many of `trunk`'s first tokens have a slot, be it on a branch.
    pub fn held_of(&self, trunk: &[Token]) -> usize {
        let (mut held, mut last) = (0, None);
        for (number, slot) in self.slots.iter().enumerate() {
            if slot.parent == last && trunk.get(held) == Some(&slot.token) {
                (held, last) = (held + 1, Some(number));
            }
        }
        held
    }

    /// Drops what neither lies on `trunk` nor continues it. Returns the kept slots' former numbers.
    pub fn prune(&mut self, trunk: &[Token]) -> Vec<usize> {
        let mut renumbered = vec![None; self.slots.len()];
        let mut kept = Vec::new();
        for number in 0..self.slots.len() {
            let mut slot = self.slots[number];
            let parent = slot.parent.map(|parent| renumbered[parent]);
            if parent != Some(None) && trunk.get(slot.position).is_none_or(|&token| token == slot.token) {
                slot.parent = parent.flatten();
                renumbered[number] = Some(kept.len());
                self.slots[kept.len()] = slot;
                kept.push(number);
            }
        }
        if kept.len() > trunk.len() + MOST_BRANCH_SLOTS {
            kept.truncate(trunk.len());
        }
        self.slots.truncate(kept.len());
        kept
    }

    /// Adds what a pruned tree lacks of `trunk` and `branches`. Returns each branch's last slot.
    pub fn grow(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<usize> {
        for (position, &token) in trunk.iter().enumerate().skip(self.slots.len()) {
            self.slots.push(Slot { token, position, parent: position.checked_sub(1) });
        }
        let mut end_of = |branch: &&[Token]| {
            branch.iter().fold(trunk.len() - 1, |parent, &token| self.child(parent, token))
        };
        branches.iter().map(&mut end_of).collect()
    }

    pub fn ancestry(&self, mut number: usize) -> Ancestry {
        let mut others = Vec::new();
        // A slot whose number is its position has every earlier slot for an ancestor.
        while let Slot { position, parent: Some(parent), .. } = self.slots[number]
            && position != number
        {
            others.push(number);
            number = parent;
        }
        Ancestry { leading: number + 1, others }
    }

    fn child(&mut self, parent: usize, token: Token) -> usize {
        let is_wanted = |slot: &Slot| slot.parent == Some(parent) && slot.token == token;
        (parent..self.slots.len()).find(|&number| is_wanted(&self.slots[number])).unwrap_or_else(|| {
            self.slots.push(Slot { token, position: self.slots[parent].position + 1, parent: Some(parent) });
            self.slots.len() - 1
        })
    }
}

impl Ancestry {
    /// One past the last slot attended to.
    pub fn end(&self) -> usize {
        self.others.first().map_or(self.leading, |last| last + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns how many tokens the network would have to read.
    fn cost(tree: &mut Tree, trunk: &[Token], branches: &[&[Token]]) -> usize {
        let held = tree.held_of(trunk);
        let kept = tree.prune(trunk).len();
        assert_eq!(held, kept.min(trunk.len()));
        tree.grow(trunk, branches);
        tree.slots().len() - kept
    }

    #[test]
    fn only_changed_tokens_are_read() {
        let mut tree = Tree::default();
        assert_eq!(cost(&mut tree, &[1, 2, 3], &[&[4], &[5, 6], &[5, 7]]), 7);
        assert_eq!(cost(&mut tree, &[1, 2, 3, 5], &[&[7]]), 0, "a branch that was taken");
        assert_eq!(cost(&mut tree, &[1, 2], &[&[3, 5, 6]]), 0, "a backspace");
        assert_eq!(cost(&mut tree, &[1, 9, 3, 5], &[]), 3, "an edit");
    }
}
