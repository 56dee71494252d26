//! The stay's sentences, gathered by problem although each day words its headings anew.

use notewright_chart::{DrugClass, MeasureKey};
use notewright_text::{Claim, Excerpt, Label, Stretch, Tell, stretches, subject_words};

use super::statement::{Statement, clauses};
use super::stay::{Stay, StayNote};

/// The presentation ends with the sentence that passes so many bytes.
const PRESENTATION_BYTES: usize = 140;

#[derive(Default)]
pub struct Story {
    pub presentation: Vec<Statement>,
    /// Why the patient was admitted, as last written.
    pub reason: Option<Statement>,
    pub disposition: Vec<Statement>,
    pub problems: Vec<Problem>,
    /// What was written under no problem, and fits none.
    pub others: Vec<Statement>,
    /// Cultures and tests that found nothing.
    pub negatives: Vec<Statement>,
    /// What addenda say. They may correct anything, so none is left out.
    pub addenda: Vec<Statement>,
    pub follow_up: Vec<Statement>,
    /// What the last note was waiting for.
    pub awaited: Vec<Statement>,
}

#[derive(Default)]
pub struct Problem {
    /// As last written, without the day's verdict.
    pub names: Vec<String>,
    /// The note that last had it, and its place there.
    pub last: (usize, usize),
    pub words: Vec<String>,
    pub measures: Vec<MeasureKey>,
    /// The words under it, and how often they name an antibiotic.
    vocabulary: Vec<String>,
    antibiotics: usize,
    pub statements: Vec<Statement>,
}

impl Story {
    pub fn of(stay: &Stay) -> Self {
        let mut story = Self::default();
        for &note in &stay.notes {
            let written = &stay.chart.notes[note.index];
            let mut all = stretches(note.document);
            if story.presentation.is_empty() && Tell::AdmissionType.is_in(&written.note_type) {
                story.presentation = presentation(stay, note, &mut all);
            }
            for (place, passage) in all.iter().enumerate() {
                passage.sentences.iter().for_each(|it| story.add_loose_end(stay, note, passage, it));
                let mut reasons = passage.sentences.iter().filter_map(|it| reason(stay, note, it));
                story.reason = reasons.next_back().or(story.reason.take());
                // Each day introduces the patient again.
                let is_known = !story.presentation.is_empty();
                let fresh = passage.sentences.iter().filter(|it| !(is_known && introduces(it)));
                let told = fresh.filter_map(|it| Statement::told(stay, note, it));
                match passage.label {
                    _ if written.is_addendum => story
                        .addenda
                        .extend(passage.sentences.iter().map(|it| Statement::whole(stay, note, it.text()))),
                    _ if !passage.problems.is_empty() => {
                        story.problem(stay, note, place, passage).statements.extend(told)
                    }
                    None | Some(Label::Events | Label::Plan | Label::Course) => story.others.extend(told),
                    _ => {}
                }
            }
        }
        // The last note's order is the team's order of weight.
        story.problems.sort_by_key(|it| (std::cmp::Reverse(it.last.0), it.last.1));
        let negative = |it: &Statement| it.is_of_culture && it.weight == 0;
        story.negatives = story.others.extract_if(.., |it| negative(it)).collect();
        for statement in std::mem::take(&mut story.others) {
            match story.home_of(&statement) {
                Some(problem) => story.problems[problem].statements.push(statement),
                None => story.others.push(statement),
            }
        }
        story.problems.iter_mut().for_each(|it| it.statements.sort_by_key(|it| it.note));
        story
    }

    /// The problem that a passage goes on with, or a new one.
    fn problem(&mut self, stay: &Stay, note: StayNote, place: usize, passage: &Stretch) -> &mut Problem {
        let heading = passage.problems.join("; ");
        let words = subject_words(&heading);
        let earlier = self.problems.iter().enumerate().rev().filter(|(_, it)| it.last.0 != note.index);
        let shares = earlier.map(|(at, it)| (shared(&it.words, &words), at));
        let at = shares.filter(|it| it.0 > 0).max_by_key(|it| it.0).map_or(self.problems.len(), |it| it.1);
        if at == self.problems.len() {
            self.problems.push(Problem::default());
        }
        let problem = &mut self.problems[at];
        problem.last = (note.index, place);
        problem.names.clear();
        for written in &passage.problems {
            let name = &written[clauses(written).swap_remove(0)];
            problem.names.push(Statement::whole(stay, note, name).text);
            if Tell::Finding.is_in(&written[name.len()..]) {
                // The heading names the problem already, unless it names several.
                let verdict = if passage.problems.len() == 1 {
                    written[name.len() + 1..].trim_start()
                } else {
                    written
                };
                problem.statements.push(Statement {
                    weight: 2,
                    is_lasting: !Tell::Passing.is_in(verdict),
                    ..Statement::whole(stay, note, verdict)
                });
            }
        }
        problem.words.extend(words);
        problem.vocabulary.extend(passage.sentences.iter().flat_map(|it| subject_words(it.text())));
        let drugs = passage.sentences.iter().flat_map(Excerpt::mentions).filter_map(|it| it.drug());
        let is_antibiotic =
            |name: &&String| DrugClass::named("antibiotics").is_some_and(|class| class.has(name));
        problem.antibiotics += drugs.flat_map(|it| &it.ingredients).filter(is_antibiotic).count();
        let named = stay.known.facts.reader.read(&heading);
        let tests = Tell::all_in(&heading).into_iter().filter_map(|(sign, _)| match sign {
            Tell::Test(name) => Some(MeasureKey::of_chart_name(name)),
            _ => None,
        });
        let judged = passage
            .sentences
            .iter()
            .flat_map(Excerpt::mentions)
            .filter(|it| matches!(&it.claim, Claim::Judgement(it) if it.level.is_some()));
        let mentions = named.mentions().map(|it| it.2).chain(judged);
        problem.measures.extend(tests.chain(mentions.flat_map(|it| it.measures().to_vec())));
        problem
    }

    /// The problem that a sentence names, or whose infection it is about, or whose words it uses.
    fn home_of(&self, statement: &Statement) -> Option<usize> {
        let clear_best = |least: usize, score: &dyn Fn(&Problem) -> usize| {
            let scores: Vec<_> = self.problems.iter().map(score).collect();
            let best = scores.iter().max().filter(|&&best| best >= least)?;
            scores
                .iter()
                .position(|it| it == best)
                .filter(|_| scores.iter().filter(|it| *it == best).count() == 1)
        };
        let is_treated = |it: &Problem| usize::from(statement.is_of_culture && it.antibiotics > 0);
        clear_best(1, &|it| shared(&it.words, &statement.words))
            .or_else(|| clear_best(1, &is_treated))
            .or_else(|| {
                clear_best(2.max(statement.words.len().div_ceil(3)), &|it| {
                    shared(&it.vocabulary, &statement.words)
                })
            })
    }

    fn add_loose_end(&mut self, stay: &Stay, note: StayNote, passage: &Stretch, sentence: &Excerpt) {
        let text = sentence.text();
        let is_last = stay.notes.last().is_some_and(|last| last.day == note.day);
        let is_plan = matches!(passage.label, Some(Label::Plan | Label::Disposition | Label::FollowUp));
        let is_wanted = passage.label == Some(Label::FollowUp)
            || is_plan && Tell::FollowUp.is_in(text) && !Tell::Event.is_in(text)
            || is_last && is_plan && Tell::Restriction.is_in(text);
        if is_last && passage.label == Some(Label::Disposition) && !is_wanted {
            self.disposition.push(Statement::whole(stay, note, text));
        }
        if is_wanted {
            let statement = Statement::whole(stay, note, text);
            self.follow_up.retain(|it| !it.is_repeat_of([&statement]));
            self.follow_up.push(statement);
        }
        if is_last && passage.label != Some(Label::Disposition) {
            let awaited =
                clauses(text).into_iter().map(|it| text[it].trim()).filter(|it| Tell::Unfinished.is_in(it));
            self.awaited.extend(awaited.map(|it| Statement::whole(stay, note, it)));
        }
    }
}

fn introduces(sentence: &Excerpt) -> bool {
    sentence.mentions().any(|it| matches!(it.claim, Claim::Age(_)) && !it.context.is_anothers)
}

fn reason(stay: &Stay, note: StayNote, sentence: &Excerpt) -> Option<Statement> {
    let text = Some(sentence.text()).filter(|_| introduces(sentence))?;
    let (_, lead) = Tell::all_in(text).into_iter().find(|it| it.0 == Tell::Reason)?;
    let rest = text[lead.end..].trim_start();
    let start = sentence.bytes.end - rest.len();
    // A count of days would be an old one.
    let end = sentence
        .mentions()
        .find(|it| matches!(it.claim, Claim::Day(_)) && it.span.start >= start)
        .map_or(rest.len(), |it| it.span.start - start);
    let end = clauses(rest).into_iter().take_while(|it| it.end <= end).last()?.end;
    Some(Statement::whole(stay, note, &rest[..end])).filter(|it| !it.words.is_empty())
}

pub fn shared(one: &[String], other: &[String]) -> usize {
    other.iter().filter(|word| one.contains(word)).count()
}

/// Takes the opening of the history: under its label, or else from where the patient is introduced.
fn presentation(stay: &Stay, note: StayNote, all: &mut [Stretch]) -> Vec<Statement> {
    let is_prose =
        |it: &Stretch| it.label.is_none() && it.sentences.iter().any(|it| it.text().ends_with('.'));
    let at = (all.iter().position(|it| it.label == Some(Label::Story)))
        .or_else(|| all.iter().position(|it| it.sentences.iter().any(introduces)))
        .or_else(|| all.iter().position(is_prose));
    let Some(sentences) = at.map(|at| &mut all[at].sentences) else { return Vec::new() };
    let mut bytes = 0;
    let count = sentences
        .iter()
        .take_while(|it| {
            let has_room = bytes < PRESENTATION_BYTES;
            bytes += it.bytes.len();
            has_room
        })
        .count();
    sentences.drain(..count).map(|it| Statement::whole(stay, note, it.text())).collect()
}
