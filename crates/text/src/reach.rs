//! Which cues touch a claim. Reach follows clauses, lists and brackets, never a count of words.

use std::ops::Range;

use crate::context::{Action, Effect};
use crate::cues::{Cue, Direction, Kind, Reach};
use crate::sentence::{PlacedCue, Role, Sentence};
use crate::words::is_listed;
use crate::{Claim, Context, When};

/// A claim as the cues see it.
#[derive(Clone)]
pub struct Target {
    pub tokens: Range<usize>,
    pub kind: Kind,
}

impl Sentence<'_> {
    /// `headings` come first, then the cues from the farthest to the nearest, then the layout.
    pub fn settle_contexts(&mut self, headings: &[&Cue]) {
        for index in 0..self.found.len() {
            let found = &self.found[index];
            let target = Target { tokens: found.tokens.clone(), kind: found.kind };
            let inherited =
                found.follows.filter(|_| found.kind == Kind::Drug).map(|it| self.found[it].context.clone());
            let has_schedule =
                matches!(&found.claims[..], [(_, Claim::Drug(drug))] if drug.dosing.frequency.is_some());
            let mut context = self.context_of(&target, headings, inherited, has_schedule);
            let is_present = matches!(context.time, When::Unstated | When::Now | When::Today | When::Latest);
            if let Some(previous) = found.follows.filter(|_| found.kind == Kind::Value) {
                context.time = self.time_of_further_value(index, previous, context.time);
            } else if context.time == When::Unstated || (is_present && found.usual_time == When::Within(24)) {
                context.time = found.usual_time;
            }
            found.effects.iter().for_each(|effect| context.set(*effect, None));
            self.found[index].context = context;
        }
    }

    /// The time before a measure's name is that of its first value.
    fn time_of_further_value(&self, index: usize, previous: usize, reached: When) -> When {
        let (found, start) = (&self.found[index], self.found[previous].tokens.end);
        let target = Target { tokens: found.tokens.clone(), kind: found.kind };
        let is_own = |it: &PlacedCue| {
            it.cue.is_of_time() && it.tokens.start >= start && self.distance(it, &target, false).is_some()
        };
        match (reached, found.usual_time) {
            _ if self.cues.iter().any(is_own) => reached,
            (When::Remote | When::Future, _) => reached,
            (
                When::Admission | When::DaysAgo(_) | When::Sometime | When::Overnight | When::Within(_),
                When::Unstated,
            ) => When::Sometime,
            (_, usual) => usual,
        }
    }

    pub fn context_of(
        &self,
        target: &Target,
        headings: &[&Cue],
        inherited: Option<Context>,
        has_schedule: bool,
    ) -> Context {
        let is_further = inherited.is_some();
        let mut context = inherited.unwrap_or_default();
        for heading in headings.iter().filter(|heading| !is_further && heading.touches(target.kind)) {
            heading.effects.iter().for_each(|effect| context.set(effect.counted(None), None));
        }
        let distance =
            |placed: &PlacedCue| Some((self.distance(placed, target, has_schedule)?, placed.tokens.start));
        let mut reaching: Vec<_> =
            self.cues.iter().filter_map(|placed| Some((distance(placed)?, placed))).collect();
        // Of two at one distance, the later wins.
        reaching.sort_by_key(|&((distance, start), _)| (usize::MAX - distance, start));
        for (_, placed) in reaching {
            for effect in &placed.cue.effects {
                // "On" and "with" say little beside "stop" or "start".
                let is_weak = self.is_weak(placed) && matches!(effect, Effect::Action(_));
                let is_outranked = context.action == Some(Action::Allergen) && context.cue.is_none()
                    || context.cue.is_some() && self.is_directly_after(&context, placed);
                // In "notable for" and "itches to", the word belongs to the one before it.
                let is_bound = placed.tokens.start > self.body
                    && self.roles[placed.tokens.start - 1] == Role::Free
                    && *effect == Effect::Action(Action::Starting);
                if !(is_weak && (is_outranked || is_bound)) {
                    context.set(effect.counted(placed.number), Some(&self.bytes(&placed.tokens)));
                }
            }
        }
        context
    }

    fn is_weak(&self, placed: &PlacedCue) -> bool {
        placed.tokens.len() == 1 && is_listed("weak", &self.tokens[placed.tokens.start].plain)
    }

    /// Whether only soft words part the context's cue from `placed`.
    fn is_directly_after(&self, context: &Context, placed: &PlacedCue) -> bool {
        let end = context.cue.as_ref().map_or(0, |cue| self.tokens_in(cue).end);
        end <= placed.tokens.start
            && self.roles[end..placed.tokens.start].iter().all(|role| *role == Role::Soft)
    }

    /// How many tokens part them, if the cue reaches the target.
    fn distance(&self, placed: &PlacedCue, target: &Target, has_schedule: bool) -> Option<usize> {
        let PlacedCue { cue, tokens, .. } = placed;
        let is_ahead = tokens.end <= target.tokens.start;
        if !cue.touches(target.kind) || (!is_ahead && tokens.start < target.tokens.end) {
            return None;
        }
        let reach = match cue.direction {
            Direction::Ahead | Direction::Behind if is_ahead != (cue.direction == Direction::Ahead) => {
                return None;
            }
            Direction::Either if self.leans_back(placed, target.kind) == is_ahead => return None,
            Direction::Either if is_ahead => self.reach_ahead(placed, target.kind),
            Direction::Either if cue.is_of_time() && matches!(target.kind, Kind::Value | Kind::Day) => {
                Reach::One
            }
            Direction::Either
                if cue.is_of_time() && target.kind == Kind::Drug && !cue.effects.contains(&Effect::Home) =>
            {
                Reach::Next
            }
            Direction::Either => cue.reach.min(Reach::Clause),
            // "Her sister, a woman of 70, takes" is all about the sister.
            _ if cue.effects == [Effect::Anothers(true)]
                && self.only_soft(self.body.min(tokens.start)..tokens.start)
                && self.is(tokens.end, ",") =>
            {
                Reach::Sentence
            }
            _ => cue.reach,
        };
        let between =
            if is_ahead { tokens.end..target.tokens.start } else { target.tokens.end..tokens.start };
        let ends_a_drug = cue
            .effects
            .iter()
            .any(|it| matches!(it, Effect::Action(Action::Stopping | Action::Holding | Action::Discussed)));
        // "Off vanc, cefepime 2 g q8h" is no list of stopped drugs.
        let is_listed = !(has_schedule && ends_a_drug && is_ahead);
        let says_if_taken = |it: &Effect| {
            matches!(
                it,
                Effect::Action(
                    Action::Continuing
                        | Action::Stopping
                        | Action::Holding
                        | Action::Changed
                        | Action::Started
                        | Action::Resuming
                )
            )
        };
        let is_parted = !is_ahead
            && target.kind == Kind::Drug
            && self.follows(tokens.start, ",")
            && !cue.effects.iter().any(says_if_taken);
        // "Given" before a reason gives no drug.
        let is_preposition =
            !is_ahead && self.roles[tokens.start] == Role::Pause && !self.ends_a_verb(tokens.end);
        if is_parted || is_preposition {
            return None;
        }
        let is_aside = self.depths[tokens.start] > self.depths[target.tokens.start];
        (self.is_open_way(between.clone(), reach, target.kind, is_ahead, is_listed)
            && (!is_aside || (!is_ahead && self.fills_its_brackets(placed, target.kind))))
        .then(|| {
            between
                .filter(|&at| {
                    self.roles[at] != Role::Claimed(target.kind)
                        && !["and", "/", "+"].iter().any(|it| self.is(at, it))
                })
                .count()
        })
    }

    fn ends_a_verb(&self, end: usize) -> bool {
        let is_adverb =
            |it: &PlacedCue| it.tokens.start == end && it.cue.is_of_time() && it.cue.touches(Kind::Drug);
        self.tokens.get(end).is_none_or(|next| !next.is_word() || is_listed("preposition", &next.plain))
            || self.cues.iter().any(is_adverb)
    }

    /// Whether a cue that may go either way belongs to what stands before it.
    fn leans_back(&self, placed: &PlacedCue, kind: Kind) -> bool {
        let PlacedCue { cue, tokens, .. } = placed;
        let others = || self.found.iter().filter(move |found| found.kind == kind).map(|found| &found.tokens);
        let before = others().filter(|it| it.end <= tokens.start).map(|it| it.end).max();
        let after = others().filter(|it| it.start >= tokens.end).map(|it| it.start).min();
        let Some(before) = before else { return false };
        let leads_to =
            |reach| after.is_some_and(|after| self.is_open_way(tokens.end..after, reach, kind, true, false));
        let gap = before..tokens.start;
        let is_parted =
            gap.clone().any(|at| self.roles[at] == Role::Comma || self.is(at, "(") || self.is(at, "and"));
        let is_before_a_word =
            self.roles.get(tokens.end) == Some(&Role::Free) && self.tokens[tokens.end].is_word();
        // In "Cr 1.5 from peak 2.1" and "is now 1.3", the words before the cue lead on to the next value.
        let leads_on = kind == Kind::Value
            && leads_to(Reach::One)
            && (self.tokens[gap.clone()].iter().any(|it| is_listed("onward", &it.plain))
                || self.found.iter().any(|it| Some(it.tokens.start) == after && it.follows.is_some())
                    && self.tokens[tokens.end..after.unwrap_or(0)]
                        .iter()
                        .all(|it| !is_listed("series", &it.plain) && !it.is("(") && !it.is("→")));
        if is_parted {
            !leads_to(Reach::Clause)
                && !is_before_a_word
                && (self.ends_clause(tokens.end) || !cue.is_of_time())
        } else if self.is_open_way(gap.clone(), Reach::Next, kind, false, false) {
            let qualifies_next =
                is_before_a_word && kind == Kind::Word && !gap.is_empty() && self.is_claimed(gap.end - 1);
            !leads_on && !qualifies_next
        } else {
            !leads_to(Reach::Clause)
        }
    }

    /// A time covers the rest of its sentence only if it opens a statement.
    fn reach_ahead(&self, placed: &PlacedCue, kind: Kind) -> Reach {
        let PlacedCue { cue, tokens, .. } = placed;
        if !cue.is_of_time() || cue.reach < Reach::Sentence {
            return cue.reach;
        }
        let next = self.found.iter().filter(|it| it.kind == kind && it.tokens.start >= tokens.end);
        let next = next.min_by_key(|it| it.tokens.start);
        let opens = (self.body.min(tokens.start)..tokens.start).all(|at| self.roles[at] == Role::Soft);
        let is_of_the_past = matches!(cue.effects[..], [Effect::Time(When::Admission | When::Remote), ..]);
        match next {
            Some(next) if next.follows.is_some() => Reach::One,
            _ if opens || is_of_the_past => Reach::Sentence,
            Some(next) if self.is_open_way(tokens.end..next.tokens.start, Reach::Next, kind, true, false) => {
                Reach::Sentence
            }
            _ => Reach::Clause,
        }
    }

    /// "(held)" and "(on 3/4)" speak of what stands before them; "(home dose 20 mg)" does not.
    fn fills_its_brackets(&self, placed: &PlacedCue, kind: Kind) -> bool {
        let is_inside = |at: &usize| self.depths[*at] >= self.depths[placed.tokens.start];
        let before = (0..placed.tokens.start).rev().take_while(is_inside).take_while(|&at| !self.is(at, ")"));
        let after = (placed.tokens.end..self.len()).take_while(is_inside).take_while(|&at| !self.is(at, "("));
        before.chain(after).all(|at| match self.roles[at] {
            Role::Claimed(other) => other != kind,
            Role::Free => !placed.cue.is_of_time(),
            _ => true,
        })
    }

    fn is_open_way(
        &self,
        between: Range<usize>,
        reach: Reach,
        kind: Kind,
        is_ahead: bool,
        is_listed: bool,
    ) -> bool {
        let depth_at = |at: usize| self.depths.get(at).copied().unwrap_or(0);
        let depth = depth_at(between.start.saturating_sub(1)).max(depth_at(between.end));
        let mut has_left_brackets = false;
        // A measure with a value of its own ends a list of names.
        let holds = |kind| self.roles[between.clone()].contains(&Role::Claimed(kind));
        if kind == Kind::Word && reach <= Reach::Next && holds(Kind::Word) && holds(Kind::Value) {
            return false;
        }
        between.clone().filter(|&at| self.depths[at] <= depth).all(|at| {
            has_left_brackets |=
                is_ahead && self.is(at, ")") && depth_at(between.start.saturating_sub(1)) > 0;
            match (self.roles[at], reach) {
                _ if has_left_brackets => false,
                (Role::Turn, _) => false,
                (_, Reach::Sentence | Reach::Section) => true,
                (Role::Comma, Reach::One) => false,
                (Role::Comma, _) => {
                    // "Apixaban, continue", but not "hydrocortisone 50 q6h, would taper".
                    let is_before_the_cue = !is_ahead
                        && self.only_soft(at + 1 + usize::from(self.is(at + 1, "which"))..between.end)
                        && (kind != Kind::Drug
                            || (at + 1 == between.end || self.is(at + 1, "which")) && reach == Reach::Next);
                    (is_before_the_cue && reach <= Reach::Clause)
                        || (is_ahead
                            && reach >= Reach::Clause
                            && self.depths[at] > depth_at(between.start.saturating_sub(1)))
                        || (is_listed && self.parts_a_list(at, kind, reach, is_ahead))
                }
                // "From" leads to a value, and "for" to a drug or a goal.
                (Role::Pause, _) => {
                    reach == Reach::List
                        || (!is_ahead && kind == Kind::Drug && self.is(at, "which"))
                        || (kind == Kind::Value && (self.is(at, "from") || self.is(at, "for")) && is_ahead)
                }
                (Role::Soft, _) => true,
                (Role::Claimed(other), Reach::One | Reach::Next) => {
                    self.is_see_through(at, other, kind, reach)
                }
                (Role::Free, Reach::One | Reach::Next) => false,
                (Role::Claimed(_) | Role::Free, _) => true,
            }
        })
    }

    fn is_see_through(&self, at: usize, other: Kind, kind: Kind, reach: Reach) -> bool {
        match (kind, other) {
            // A measure's name stands between a cue and its value.
            (Kind::Value, Kind::Drug) => self.tokens[at].figures().is_none() && self.is(at + 1, "and"),
            (Kind::Value, Kind::Word) | (Kind::Word, Kind::Value) | (Kind::Drug, Kind::Day) => true,
            (_, Kind::Other) => self.tokens[at].figures().is_none(),
            _ => kind == other && reach == Reach::Next,
        }
    }

    fn only_soft(&self, tokens: Range<usize>) -> bool {
        self.roles.get(tokens).is_none_or(|roles| roles.iter().all(|role| *role == Role::Soft))
    }

    /// Whether the comma stands between two items of one list.
    fn parts_a_list(&self, comma: usize, kind: Kind, reach: Reach, is_ahead: bool) -> bool {
        let is_item = |at: usize| {
            self.roles[at] == Role::Claimed(kind)
                || (kind == Kind::Value && self.roles[at] == Role::Claimed(Kind::Word))
        };
        let has_own_cue = |at: usize| {
            let is_verb = |it: &Effect| !matches!(it, Effect::Home);
            self.cues
                .iter()
                .any(|it| it.tokens.start == at && it.cue.touches(kind) && it.cue.effects.iter().any(is_verb))
        };
        let next = (comma + 1..self.len()).find(|&at| self.roles[at] != Role::Soft || has_own_cue(at));
        let follows_item =
            (0..comma).rev().find(|&at| self.depths[at] <= self.depths[comma]).is_some_and(is_item);
        let has_conjunction = |word| {
            (comma..self.len()).take_while(|&at| self.roles[at] != Role::Turn).any(|at| self.is(at, word))
        };
        match reach {
            Reach::List if has_conjunction("or") || has_conjunction("nor") => true,
            Reach::List if kind == Kind::Other => {
                next.is_some_and(|next| !has_own_cue(next) && !self.is(comma + 1, "and"))
            }
            // "Cr 1.2, WBC stable" is no list; "A, B and C were held" is.
            _ if !is_ahead || kind == Kind::Word => {
                follows_item && next.is_some_and(is_item) && (has_conjunction("and") || has_conjunction("or"))
            }
            _ => next.is_some_and(is_item) && (follows_item || reach == Reach::Clause),
        }
    }
}
