//! Reads a note line by line. A line depends on those before it only through a small scope, so an edit costs
//! its own line.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use jiff::civil::Date;
use notewright_chart::lexer::{Token, lex};
use notewright_chart::lexicon::Lexicon;
use notewright_chart::{Chart, DrugNames, MeasureKey};

use crate::claims::{self, Others, Table};
use crate::cues::{Cue, Kind, Reach};
use crate::layout::{self, Opening};
use crate::reach::Target;
use crate::sentence::Sentence;
use crate::{Context, Mention};

/// Knows the names on one chart, and no other of its facts.
pub struct Reader {
    pub(crate) drugs: DrugNames,
    /// The ingredients on the chart, which settle shorthand such as "levo".
    pub(crate) charted_drugs: Vec<String>,
    /// The chart's own names for its tests.
    pub(crate) charted_measures: Lexicon<MeasureKey>,
    pub(crate) today: Option<Date>,
}

#[derive(Clone, Default)]
pub struct Document {
    /// Each with the byte that it starts at.
    pub lines: Vec<(usize, Arc<Line>)>,
}

pub struct Line {
    pub text: String,
    /// In the order of their spans.
    pub mentions: Vec<Mention>,
    before: Scope,
    after: Scope,
    is_open: bool,
}

/// What a line leaves to those after it.
#[derive(Clone, Default, PartialEq)]
struct Scope {
    section: Vec<&'static Cue>,
    list: Vec<&'static Cue>,
    /// The list has had a line, so a blank one ends it.
    has_items: bool,
    table: Table,
    others: Others,
}

impl Reader {
    /// For text that has no chart.
    pub fn new(drugs: DrugNames) -> Self {
        Self { drugs, charted_drugs: Vec::new(), charted_measures: Lexicon::default(), today: None }
    }

    pub fn for_chart(chart: &Chart, drugs: &DrugNames) -> Self {
        let mut reader = Self::new(drugs.clone());
        let past = chart.past_orders.iter().map(|past| &past.order);
        for order in chart.medications.iter().chain(past).chain(&chart.home_medications) {
            reader.drugs.add_ordered(&order.name);
            reader.charted_drugs.extend(reader.drugs.ingredients_of_order(&order.name));
        }
        let tested = chart.microbiology.iter().flat_map(|culture| &culture.susceptibilities);
        reader.charted_drugs.extend(tested.flat_map(|it| drugs.ingredients_of_order(&it.drug)));
        let mut names: Vec<_> = chart.labs.iter().chain(&chart.vitals).map(|result| &result.name).collect();
        names.sort_unstable();
        names.dedup();
        for key in names.into_iter().map(|name| MeasureKey::of_chart_name(name)) {
            claims::add_charted_measure(&mut reader.charted_measures, key);
        }
        Self { today: chart.now().map(|now| now.date()), ..reader }
    }

    pub fn drugs(&self) -> &DrugNames {
        &self.drugs
    }

    pub fn read(&self, text: &str) -> Document {
        self.reread(&Document::default(), text)
    }

    /// The same as `read`, but it takes each unchanged line from `old`.
    pub fn reread(&self, old: &Document, text: &str) -> Document {
        self.read_as_of(self.today, old, text)
    }

    /// For a note that was written on another day.
    pub fn read_as_of(&self, today: Option<Date>, old: &Document, text: &str) -> Document {
        let known: HashMap<&str, &Arc<Line>> =
            old.lines.iter().map(|(_, line)| (line.text.as_str(), line)).collect();
        let mut scope = Scope::default();
        let read = |bytes: Range<usize>| {
            let (is_open, text) = (bytes.end == text.len(), &text[bytes.clone()]);
            let kept = known.get(text).filter(|line| line.before == scope && line.is_open == is_open);
            let line = kept.map_or_else(
                || Arc::new(self.line(text, scope.clone(), is_open, today, &mut |_, _| ())),
                |&line| line.clone(),
            );
            scope = line.after.clone();
            (bytes.start, line)
        };
        Document { lines: layout::lines(text).into_iter().map(read).collect() }
    }

    /// What the cues make of any words of a line, such as a symptom that no table lists.
    pub fn context_of(&self, line: &Line, bytes: Range<usize>) -> Context {
        let mut context = Context::default();
        self.line(&line.text, line.before.clone(), line.is_open, self.today, &mut |sentence, headings| {
            let tokens = sentence.tokens_in(&bytes);
            if !tokens.is_empty() {
                context = sentence.context_of(&Target { tokens, kind: Kind::Other }, headings, None, false);
            }
        });
        context
    }

    fn line(
        &self,
        text: &str,
        before: Scope,
        is_open: bool,
        today: Option<Date>,
        inspect: &mut dyn FnMut(&Sentence, &[&Cue]),
    ) -> Line {
        let (tokens, mut scope, mut mentions) = (lex(text), before.clone(), Vec::new());
        scope.others.start_line(tokens.is_empty());
        if tokens.is_empty() {
            scope.table = Table::default();
            scope.list.retain(|_| !scope.has_items);
        }
        // The heading of a section that has its text on the same line.
        let mut inline: Vec<&Cue> = Vec::new();
        for range in layout::sentences(&tokens) {
            let (is_first, is_last) = (range.start == 0, range.end == tokens.len());
            let tokens: &[Token] = &tokens[range];
            let opening = layout::opening(tokens);
            let own = scope.enter(
                &opening,
                is_first,
                is_first && is_last && opening.body == tokens.len(),
                &mut inline,
            );
            let headings: Vec<&Cue> =
                scope.section.iter().chain(&scope.list).chain(&inline).chain(&own).copied().collect();
            let mut sentence = Sentence::new(text, tokens, opening.body, is_open && is_last);
            claims::read(
                self,
                &mut sentence,
                &opening,
                &headings,
                today,
                &mut scope.table,
                &mut scope.others,
            );
            inspect(&sentence, &headings);
            let bytes = sentence.bytes(&(0..tokens.len()));
            for found in sentence.found {
                mentions.extend(found.claims.into_iter().map(|(span, claim)| Mention {
                    span,
                    statement: found.statement.clone(),
                    sentence: bytes.clone(),
                    claim,
                    context: found.context.clone(),
                }));
            }
        }
        mentions.sort_by_key(|mention| mention.span.start);
        Line { text: text.to_owned(), mentions, before, after: scope, is_open }
    }
}

impl Scope {
    /// Takes in a sentence's label, and returns what holds for that sentence alone.
    fn enter(
        &mut self,
        opening: &Opening,
        is_first: bool,
        is_alone: bool,
        inline: &mut Vec<&'static Cue>,
    ) -> Vec<&'static Cue> {
        let (sections, lists): (Vec<_>, Vec<_>) =
            opening.headings.iter().partition(|cue| cue.reach == Reach::Section);
        let has_label = opening.body > opening.start;
        // Under "Discharge medications", "New:" and "Stop:" are still of the discharge.
        let is_subheading = lists.iter().any(|cue| cue.touches(Kind::Drug));
        let is_bulleted = opening.start > 0 && !opening.is_problem;
        if is_first && (opening.is_problem || (has_label && !is_bulleted && (is_alone || !is_subheading))) {
            self.list.retain(|cue| is_subheading && cue.effects.contains(&crate::context::Effect::Discharge));
        }
        if is_first && (!sections.is_empty() || (is_alone && has_label && !lists.is_empty())) {
            self.section.clear();
        }
        self.has_items = !(is_alone && has_label);
        if is_alone {
            self.section.extend(sections);
            self.list.extend(lists);
            return Vec::new();
        }
        if !sections.is_empty() {
            *inline = sections;
        }
        lists
    }
}

impl Document {
    /// Each with its line, and the byte that the line starts at.
    pub fn mentions(&self) -> impl DoubleEndedIterator<Item = (usize, &Line, &Mention)> {
        self.lines
            .iter()
            .flat_map(|(start, line)| line.mentions.iter().map(move |mention| (*start, &**line, mention)))
    }
}
