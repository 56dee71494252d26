//! The stay's sentences, gathered by problem although each day words its headings anew.

use notewright_chart::{DrugClass, MeasureKey};
use notewright_text::{
    Claim, Excerpt, Label, Section, Sign, Stretch, Tell, is_concern_of, is_system, stretches, subject_words,
};

use super::admission::{introduces, presentation, reason};
use super::cultures;
use super::statement::{Statement, clauses};
use super::stay::{Stay, StayNote};
use crate::draft::Piece;

/// A word of so many letters may be another cut short, as "rhabdo" is. "Hyper" is too few.
const LEAST_STEM: usize = 6;

#[derive(Default)]
pub struct Story {
    pub presentation: Vec<Statement>,
    /// Why the patient was admitted, as last written.
    pub reason: Option<Statement>,
    /// The words that open the admission note's assessment.
    pub assessed: Vec<String>,
    pub code: Option<Statement>,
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
    /// Its place on the chart's list, if no note has a heading for it.
    pub listed: Option<usize>,
    /// The patient was admitted for it, so the course has its line whatever the notes say of it.
    pub is_reason: bool,
    /// The ingredients named under it, as often as they are.
    pub drugs: Vec<String>,
    pub words: Vec<String>,
    pub measures: Vec<MeasureKey>,
    /// The words under it.
    vocabulary: Vec<String>,
    pub statements: Vec<Statement>,
}

impl Problem {
    pub fn title(&self, stay: &Stay) -> Piece {
        match self.listed {
            Some(index) => stay.charted(self.names.join("; "), (Section::Problems, index)),
            None => stay.carried(self.names.join("; "), self.last.0),
        }
    }
}

impl Story {
    pub fn of(stay: &Stay) -> Self {
        let mut story = Self::default();
        for &note in &stay.notes {
            let written = &stay.chart.notes[note.index];
            let mut all = stretches(note.document);
            if !written.is_addendum {
                all.iter_mut()
                    .for_each(|it| it.sentences.retain(|it| !it.is_attestation() || introduces(it)));
            }
            if story.presentation.is_empty() && Tell::AdmissionType.is_in(&written.note_type) {
                story.presentation = presentation(stay, note, &mut all);
                let plan = all.iter().filter(|it| it.label == Some(Label::Plan));
                let mut opening = plan
                    .flat_map(|it| it.problems.iter().copied().chain(it.sentences.iter().map(Excerpt::text)));
                story.assessed = opening.next().map(subject_words).unwrap_or_default();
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
        for (index, name) in stay.chart.problems.iter().enumerate() {
            let words = subject_words(name);
            if story.problems.iter().all(|it| shared(&it.words, &words) == 0) {
                let (names, measures) = (vec![name.clone()], measures_of(stay, name));
                story.problems.push(Problem {
                    names,
                    words,
                    measures,
                    listed: Some(index),
                    ..Problem::default()
                });
            }
        }
        story.put_reason_first();
        story.negatives = story.others.extract_if(.., |it| it.is_negative).collect();
        for statement in std::mem::take(&mut story.others) {
            match story.home_of(&statement) {
                Some(problem) => story.problems[problem].statements.push(statement),
                None => story.others.push(statement),
            }
        }
        story.problems.iter_mut().for_each(|it| it.statements.sort_by_key(|it| it.note));
        story
    }

    /// The problem that the reason names first, or else the team's first, and any other that is new in the reason.
    fn put_reason_first(&mut self) {
        let stated = self.reason.as_ref().map_or(&[][..], |it| &it.words);
        let names = |it: &Problem, word: &String| shared(&it.words, std::slice::from_ref(word)) > 0;
        let text = self.reason.as_ref().map_or("", |it| &it.text);
        let ends = text.match_indices(' ').map(|it| it.0).chain([text.len()]);
        let mut in_order = ends.flat_map(|end| subject_words(&text[..end]));
        let main = in_order.find_map(|word| self.problems.iter().position(|it| names(it, &word)));
        // A plan by system begins with the same one, whatever the illness.
        let is_by_system = self.problems.first().is_some_and(|it| it.names.iter().all(|it| is_system(it)));
        let main = main.or_else(|| self.named_by(&self.assessed).filter(|_| is_by_system));
        let history = self.presentation.first().map_or(&[][..], |it| &it.words);
        for (at, problem) in self.problems.iter_mut().enumerate() {
            let mut new = stated.iter().chain(&self.assessed).filter(|it| !history.contains(it));
            let is_headed = problem.listed.is_none() && !problem.names.iter().all(|it| is_system(it));
            problem.is_reason = main == Some(at)
                || is_headed && (main.is_none() && at == 0 || new.any(|word| names(problem, word)));
        }
        if let Some(main) = main {
            self.problems[..=main].rotate_right(1);
        }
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
        problem.drugs.extend(drugs.flat_map(|it| it.ingredients.clone()));
        let judged = passage
            .sentences
            .iter()
            .flat_map(Excerpt::mentions)
            .filter(|it| matches!(&it.claim, Claim::Judgement(it) if it.level.is_some()));
        problem.measures.extend(measures_of(stay, &heading));
        problem.measures.extend(judged.flat_map(|it| it.measures().to_vec()));
        problem
    }

    /// The one problem that scores most, if that is at least `least`.
    fn clear_best(&self, least: usize, score: &dyn Fn(&Problem) -> usize) -> Option<usize> {
        let scores: Vec<_> = self.problems.iter().map(score).collect();
        let best = scores.iter().max().filter(|&&best| best >= least)?;
        scores
            .iter()
            .position(|it| it == best)
            .filter(|_| scores.iter().filter(|it| *it == best).count() == 1)
    }

    pub fn named_by(&self, words: &[String]) -> Option<usize> {
        self.clear_best(1, &|it| shared(&it.words, words))
    }

    /// The stay's infection, unless it had several and so a culture or an antibiotic may belong to either.
    pub fn infection(&self) -> Option<usize> {
        let class = DrugClass::named("antibiotics")?;
        let is_treated = |it: &Problem| usize::from(it.drugs.iter().any(|it| class.has(it)));
        let is_named = |it: &Problem| usize::from(is_concern_of("culture", &it.names.join("; ")));
        self.clear_best(
            1,
            if self.problems.iter().any(|it| is_treated(it) > 0) { &is_treated } else { &is_named },
        )
    }

    /// The problem that a sentence names, or whose infection it is about, or whose words it uses.
    fn home_of(&self, statement: &Statement) -> Option<usize> {
        let least = 2.max(statement.words.len().div_ceil(3));
        self.named_by(&statement.words)
            .or_else(|| self.infection().filter(|_| statement.is_of_culture))
            .or_else(|| self.clear_best(least, &|it| shared(&it.vocabulary, &statement.words)))
    }

    fn add_loose_end(&mut self, stay: &Stay, note: StayNote, passage: &Stretch, sentence: &Excerpt) {
        let text = sentence.text();
        let is_last = stay.notes.last().is_some_and(|last| last.day == note.day);
        let is_plan = matches!(passage.label, Some(Label::Plan | Label::Disposition | Label::FollowUp));
        let whole = |text| Statement::whole(stay, note, text);
        let parts = || clauses(text).into_iter().map(|it| text[it].trim());
        let is_code = Tell::Code.is_in(text) && !sentence.mentions().any(|it| it.context.is_anothers);
        if is_code || passage.label == Some(Label::Code) && passage.sentences[0].text() == text {
            let last = parts().rfind(|it| Tell::Code.is_in(it)).filter(|_| {
                parts().filter(|it| Tell::Code.is_in(it)).count() == 1 && passage.label != Some(Label::Code)
            });
            self.code = Some(whole(last.unwrap_or(text)));
        }
        let is_wanted = passage.label == Some(Label::FollowUp)
            || is_plan && Tell::FollowUp.is_in(text) && !Tell::Event.is_in(text);
        let is_prose = passage.problems.is_empty() && matches!(passage.label, None | Some(Label::Plan));
        let is_leaving = passage.label == Some(Label::Disposition) && Tell::Destination.is_in(text)
            || is_prose && Tell::Leaving.is_in(text);
        if is_last && is_leaving && !is_wanted {
            // A labelled line outweighs a hope.
            if !is_prose && passage.sentences[0].text() == text {
                self.disposition.clear();
            }
            self.disposition.push(whole(text));
        }
        let wanted = match () {
            () if Tell::WardCare.is_in(text) && (is_wanted || is_last && is_plan) => {
                let lasts = |it: &&str| Tell::FollowUp.is_in(it) || Tell::Restriction.is_in(it);
                parts().filter(lasts).filter(|it| !Tell::WardCare.is_in(it)).collect()
            }
            () if is_wanted => vec![text],
            () if !is_last || !is_plan || !Tell::Restriction.is_in(text) => Vec::new(),
            () if Tell::Intent.is_in(text) => vec![text],
            () => parts().filter(|it| Tell::Restriction.is_in(it)).collect(),
        };
        for statement in wanted.into_iter().map(whole) {
            self.follow_up.retain(|it| !it.is_repeat_of([&statement]));
            self.follow_up.push(statement);
        }
        if is_last && passage.label != Some(Label::Disposition) && Tell::Unfinished.is_in(text) {
            // Once the laboratory has reported again, the chart knows better what is still out.
            let written = stay.chart.notes[note.index].time;
            let is_overtaken = cultures::current(stay)
                .iter()
                .any(|it| it.1.time > written && !cultures::is_open(&it.1.result));
            let is_of_culture = |text: &str| {
                let document = stay.known.facts.reader.read(text);
                Sign::Awaited.is_in(text)
                    || document.mentions().any(|it| matches!(it.2.claim, Claim::Culture(_)))
            };
            let awaited =
                parts().filter(|it| Tell::Unfinished.is_in(it) && !(is_overtaken && is_of_culture(it)));
            self.awaited.extend(awaited.map(whole));
        }
    }
}

/// The tests that a problem is followed by.
fn measures_of(stay: &Stay, name: &str) -> Vec<MeasureKey> {
    let named = stay.known.facts.reader.read(name);
    let tests = Tell::all_in(name).into_iter().filter_map(|(sign, _)| match sign {
        Tell::Test(name) => Some(MeasureKey::of_chart_name(name)),
        _ => None,
    });
    tests.chain(named.mentions().flat_map(|it| it.2.measures().to_vec())).collect()
}

pub fn shared(one: &[String], other: &[String]) -> usize {
    let is_stem = |short: &str, long: &str| short.len() >= LEAST_STEM && long.starts_with(short);
    other
        .iter()
        .filter(|word| one.iter().any(|it| it == *word || is_stem(it, word) || is_stem(word, it)))
        .count()
}
