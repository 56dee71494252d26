//! Facts that the chart cannot judge, which pass only where the note or an earlier one has them already.

use notewright_chart::lexer::lex;
use notewright_text::{
    Action, Aspect, Claim, Comparison, Growth, Mention, Mood, NameKind, Side, When, Wording,
};

use super::{Added, Cursor};

impl Cursor<'_> {
    pub(super) fn is_said_already(&self, added: &Added, fact: &Comparison) -> bool {
        let Added { line, mention, .. } = added;
        let (facts, context) = (&self.known.facts, &mention.context);
        let statement = Wording::of(&line.text[mention.statement.start.min(fact.span.start)..fact.span.end]);
        let in_place = || words_before(&line.text, fact, 2);
        // What holds whatever the day, as a goal or a baseline does, may come from an earlier note.
        let is_lasting =
            context.is_conditional || context.mood == Mood::Limit || context.time == When::Remote;
        let is_repeated =
            |phrase: &Wording| self.note().holds(phrase) || (is_lasting && facts.history.holds(phrase));
        match (&mention.claim, fact.aspect) {
            (Claim::Drug(drug), Aspect::Drug) => self.typed_mentions(added).any(|it| {
                it.drug().is_some_and(|other| other.ingredients == drug.ingredients)
                    && it.context.action != Some(Action::Allergen)
                    && !it.context.is_anothers
            }),
            (Claim::Drug(drug), Aspect::Dose | Aspect::Route | Aspect::Frequency) => {
                // An earlier note's dose may have been changed since, so it counts only where no order gives one.
                let has_order =
                    facts.orders_of(drug).any(|order| order.dosing.dose.is_some() && !context.is_home);
                let is_change = matches!(context.action, Some(Action::Changing | Action::Changed))
                    || (has_order && (context.action == Some(Action::Starting) || context.is_discharge));
                !is_change && (is_repeated(&statement) || (!has_order && facts.history.holds(&statement)))
            }
            (Claim::Value { measure, .. }, _) => {
                let is_outranked =
                    facts.latest(measure).is_some() && context.is_fact() && context.time != When::Remote;
                !is_outranked
                    && is_repeated(&statement)
                    && (context.is_present() && context.is_fact() || is_repeated(&in_place()))
            }
            (Claim::Judgement(judgement), _) => {
                let is_diagnosis =
                    !judgement.is_adjective && judgement.level.is_some() && context.says.is_none();
                is_diagnosis
                    || context.is_conditional
                    || self.note().holds(&Wording::of(
                        &line.text
                            [mention.span.start.min(fact.span.start)..mention.span.end.max(fact.span.end)],
                    ))
            }
            (Claim::Culture(culture), _) if matches!(culture.growth, Growth::Named | Growth::Implied) => {
                self.note().holds(&statement) || facts.history.holds(&statement)
            }
            (Claim::Sex { sex, is_pronoun }, _) => {
                let mut so_far = self.typed_mentions(added).filter_map(|it| match it.claim {
                    Claim::Sex { sex, .. } => Some(sex),
                    _ => None,
                });
                facts.chart.sex.is_none()
                    && (*is_pronoun || !context.is_anothers)
                    && so_far.next() == Some(*sex)
                    && so_far.all(|it| it == *sex)
            }
            (Claim::Side(side), _) => self.has_side(added, side),
            (Claim::State { topic, state }, _) => self.may_be_in_state(added, topic, state),
            (Claim::Name(kind), _) => self.has_name(added, fact, *kind),
            (Claim::Amount, _) => {
                self.note().holds(&in_place())
                    || (mention.span.start < added.typed && self.note().holds(&statement))
            }
            (Claim::Age(_), _) => {
                facts.chart.age.is_none()
                    && !context.is_anothers
                    && self.note().holds(&Wording::of(&line.text[mention.statement.clone()]))
            }
            _ => self.note().holds(&in_place()),
        }
    }

    /// Those that the clinician wrote before the sentence's addition.
    fn typed_mentions(&self, added: &Added) -> impl DoubleEndedIterator<Item = &Mention> {
        let end = added.start + added.mention.span.start;
        self.document.mentions().filter(move |(start, _, it)| start + it.span.end <= end).map(|(_, _, it)| it)
    }

    /// The sides that the note has given the same part so far.
    pub(super) fn sides_given(&self, added: &Added, side: &Side) -> Vec<Option<bool>> {
        let region = |side: &Side| side.part.map(|it| it.region);
        let others = self.typed_mentions(added).filter_map(|it| match &it.claim {
            Claim::Side(other) if other.part.is_some() && region(other) == region(side) => {
                Some(other.is_left)
            }
            _ => None,
        });
        others.collect()
    }

    /// A side is supported together with what it belongs to: "left knee" says nothing of an arm.
    fn has_side(&self, added: &Added, side: &Side) -> bool {
        let Added { line, mention, .. } = added;
        let Some(is_left) = side.is_left else { return false };
        let others = self.sides_given(added, side);
        if !others.is_empty() {
            return others.iter().all(|other| *other == Some(is_left));
        }
        // A part that no table lists is known by its words, of which "left lower" is not enough.
        let words = lex(&line.text[mention.span.end..mention.sentence.end]);
        let words: Vec<_> = words.iter().take_while(|it| it.is_word()).take(2).map(|it| it.text).collect();
        let (own, other) = if is_left { ("left", "right") } else { ("right", "left") };
        let says = |text: &Wording| {
            text.has(&format!("{own} {}", words.join(" ")))
                && !text.has(&format!("{other} {}", words.join(" ")))
        };
        side.part.is_none()
            && words.len() == 2
            && (says(self.note())
                || says(&self.known.facts.history) && !self.note().has(&format!("{other} {}", words[0])))
    }

    /// A finding is likely wording. A state must not be another than the notes last gave, and a code status
    /// must be just that.
    fn may_be_in_state(&self, added: &Added, topic: &str, state: &str) -> bool {
        let state_of = |mention: &Mention| match mention.claim {
            Claim::State { topic: other, state } if other == topic && mention.context.is_fact() => {
                Some(state)
            }
            _ => None,
        };
        let in_notes = || {
            self.known
                .facts
                .earlier
                .iter()
                .find_map(|(_, note)| note.mentions().rev().find_map(|(_, _, it)| state_of(it)))
        };
        let last = || self.typed_mentions(added).rev().find_map(state_of).or_else(in_notes);
        state == "there"
            || !added.mention.context.is_fact()
            || last().map_or(topic != "code", |last| last == state)
    }

    fn has_name(&self, added: &Added, fact: &Comparison, kind: NameKind) -> bool {
        let word = &added.line.text[fact.span.clone()];
        let is_written =
            |phrase: &Wording| self.note().holds(phrase) || self.known.facts.history.holds(phrase);
        let is_known = || self.known.name.has(word) || is_written(&Wording::of(word));
        let is_begun = added.typed >= fact.span.start + 2;
        match kind {
            NameKind::OfPatient => {
                self.known.name.has(word) || is_written(&words_before(&added.line.text, fact, 1))
            }
            NameKind::OfAnother => is_written(&words_before(&added.line.text, fact, 1)),
            NameKind::Listed => is_known(),
            NameKind::Led => is_begun || is_known(),
            NameKind::Capitalized => {
                is_begun || self.known.is_ordinary_word(&word.to_lowercase()) || is_known()
            }
        }
    }
}

/// The fact with so many words before it.
fn words_before(line: &str, fact: &Comparison, count: usize) -> Wording {
    let from = line.floor_char_boundary(fact.span.start.saturating_sub(80));
    let tokens = lex(&line[from..fact.span.start]);
    let start = tokens
        .iter()
        .rev()
        .filter(|it| !it.is_sign())
        .take(count)
        .last()
        .map_or(fact.span.start, |it| from + it.start);
    Wording::of(&line[start..fact.span.end])
}
