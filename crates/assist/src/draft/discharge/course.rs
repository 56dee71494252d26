//! The hospital course: the presentation, and for each problem the sentences that tell most, by day.

use std::cmp::Reverse;

use notewright_text::{Section, Standing};

use super::problems::Story;
use super::statement::Statement;
use super::stay::Stay;
use super::{antibiotics, bedside, cultures, events, trends};
use crate::draft::Piece;
use crate::draft::fields::join;

const HEADING: &str = "Hospital course:\n";
/// How many sentences the first problem gets, each further one, and what fits none.
const MOST_FOR_FIRST: usize = 4;
const MOST_FOR_FURTHER: usize = 3;
const MOST_FOR_OTHERS: usize = 1;
/// The same for a stay whose notes name no problems.
const MOST_FOR_PROSE: usize = 4;
/// Where the notes have no more sentences than this, none is passed over for telling little.
const FEW: usize = 14;

pub fn write(stay: &Stay, story: &Story) -> Vec<Piece> {
    let mut said: Vec<_> = story.reason.iter().chain(&story.presentation).collect();
    let mut trended = Vec::new();
    let events: Vec<_> =
        events::all(stay, story).into_iter().filter(|it| stay.bears_out(HEADING, &it.text)).collect();
    let mut courses = antibiotics::write(stay);
    // Where a note says only that a drug was held or stopped, the orders say it better.
    let is_charted = |drug: &String| {
        events.iter().any(|it| it.problem.is_some() && it.drug.as_ref() == Some(drug))
            || courses.iter().any(|it| it.text == *drug)
    };
    // So does the list of medications, of a home drug that was being held on some day.
    let is_usual = |drug: &String| {
        stay.known
            .facts
            .orders
            .iter()
            .any(|it| it.standing == Standing::Home && it.ingredients.contains(drug))
    };
    let adds = |it: &&Statement| {
        it.only_of.is_empty()
            || !it.only_of.iter().all(|drug| is_charted(drug) || !it.is_lasting && is_usual(drug))
    };
    let is_sparse =
        story.others.len() + story.problems.iter().map(|it| it.statements.len()).sum::<usize>() <= FEW;
    let is_prose = story.problems.iter().all(|it| it.listed.is_some());
    let limits = |least, most| if is_sparse && is_prose { (0, FEW) } else { (least, most) };
    // For each problem, its parts.
    let mut parts = Vec::new();
    for (place, problem) in story.problems.iter().enumerate() {
        let (least, most) = limits(1, if place == 0 { MOST_FOR_FIRST } else { MOST_FOR_FURTHER });
        parts.push(vec![tell(
            stay,
            &choose(stay, problem.statements.iter().filter(adds), least, most, &mut said),
        )]);
    }
    let (least, most) = limits(2, if is_prose { MOST_FOR_PROSE } else { MOST_FOR_OTHERS });
    let others = tell(stay, &choose(stay, story.others.iter().filter(adds), least, most, &mut said));
    let opening = presentation(stay, story);
    let told = text_of(parts.iter().flatten().chain([&opening, &others]));

    let last_day = stay.notes.last().map(|it| it.day);
    let (document, mut since) = (stay.known.facts.reader.read(&told), Vec::new());
    let is_named = |drug: &String| {
        document.mentions().any(|it| it.2.drug().is_some_and(|it| it.ingredients.contains(drug)))
    };
    for event in events {
        let is_late = last_day.is_some_and(|last| event.day > last);
        let sentence = vec![stay.charted(event.text, event.row)];
        match event.problem {
            Some(at) if is_late || !event.drug.as_ref().is_some_and(is_named) => parts[at].push(sentence),
            None if is_late => since.push(sentence),
            _ => {}
        }
    }
    let mut grown = join(cultures::untold(stay, &told), " ");
    if let Some(at) = story.infection() {
        parts[at].push(std::mem::take(&mut grown));
        parts[at].extend(
            labelled("Antibiotics: ", std::mem::take(&mut courses))
                .map(|it| [it, vec![Piece::structure(".")]].concat()),
        );
    }
    let mut lines = Vec::new();
    let so_far = |lines: &[Vec<Piece>]| format!("{HEADING}{}", text_of([&opening].into_iter().chain(lines)));
    for (problem, mut parts) in story.problems.iter().zip(parts) {
        let from = trended.len();
        for measure in &problem.measures {
            if !trended.contains(measure) {
                trended.push(measure.clone());
            }
        }
        // First, so that no sentence's date is taken for theirs.
        let before = format!("{}# {}: ", so_far(&lines), problem.names.join("; "));
        parts.insert(0, trends::write(stay, &trended[from..], &before));
        parts.retain(|it| !it.is_empty());
        if parts.is_empty() && problem.is_reason {
            parts.push(vec![Piece::blank()]);
        }
        if !parts.is_empty() {
            let title = vec![Piece::structure("# "), problem.title(stay), Piece::structure(": ")];
            lines.push([title, join(parts, " ")].concat());
        }
    }
    lines.extend(labelled("Other events: ", others));
    lines.extend(labelled("Addenda: ", dated(stay, HEADING, &story.addenda.iter().collect::<Vec<_>>())));
    let striking = trends::striking(stay, &trended, &(so_far(&lines) + "Other results: "));
    lines.extend(labelled("Other results: ", striking));
    let negative_day = story.negatives.last().map(|it| it.day);
    let negatives: Vec<_> =
        story.negatives.iter().filter(|it| Some(it.day) == negative_day).take(MOST_FOR_FURTHER).collect();
    lines.extend(labelled("Microbiology as of ", dated(stay, HEADING, &negatives)));
    lines.extend(labelled("Antibiotics: ", courses));
    lines.extend(labelled("Cultures: ", grown));
    // The chart tells only part of the days since the last note.
    if let Some(last) = last_day.filter(|last| *last < stay.today) {
        since.push(vec![Piece::blank()]);
        lines.extend(labelled(&format!("Since {}: ", stay.date(last)), join(since, " ")));
    }
    let arrival = labelled("On admission: ", bedside::on_arrival(stay, HEADING, &trended, &told));
    let opening = if opening.is_empty() { vec![Piece::blank()] } else { opening };
    join([opening].into_iter().chain(arrival).chain(lines), "\n")
}

fn labelled(label: &str, pieces: Vec<Piece>) -> Option<Vec<Piece>> {
    (!pieces.is_empty()).then(|| [vec![Piece::structure(label)], pieces].concat())
}

fn text_of<'a>(parts: impl Iterator<Item = &'a Vec<Piece>>) -> String {
    parts.flat_map(|part| part.iter().map(|it| it.text.as_str()).chain(["\n"])).collect()
}

pub fn presentation(stay: &Stay, story: &Story) -> Vec<Piece> {
    dated(stay, HEADING, &story.presentation.iter().collect::<Vec<_>>())
}

/// The weightiest that repeat nothing, in order of time. Of two alike, the first dates the event.
fn choose<'a>(
    stay: &Stay,
    all: impl Iterator<Item = &'a Statement>,
    least: usize,
    most: usize,
    said: &mut Vec<&'a Statement>,
) -> Vec<&'a Statement> {
    let mut ranked: Vec<_> = all.enumerate().filter(|(_, it)| it.weight >= least).collect();
    ranked.sort_by_key(|(_, it)| Reverse(it.weight));
    let mut chosen = Vec::new();
    for (place, statement) in ranked {
        let is_new = !statement.is_repeat_of(chosen.iter().map(|it: &(usize, &Statement)| it.1))
            && !said
                .iter()
                .any(|&it| it.words.len() > 2 && statement.words.len() > 2 && statement.is_repeat_of([it]));
        let lead = format!("{HEADING}{}: ", stay.date(statement.day));
        if chosen.len() < most && is_new && stay.bears_out(&lead, &statement.sentence()) {
            chosen.push((place, statement));
            said.push(statement);
        }
    }
    chosen.sort_by_key(|it| it.0);
    let is_outdone = |one: &Statement| {
        chosen.iter().any(|(_, it)| it.words.len() > one.words.len() && one.is_repeat_of([*it]))
    };
    chosen.iter().map(|it| it.1).filter(|it| !is_outdone(it)).collect()
}

/// Whatever could be taken for today's state has its date.
fn tell(stay: &Stay, statements: &[&Statement]) -> Vec<Piece> {
    let told = |it: &&Statement| {
        let (date, sentence) = (stay.date(it.day), it.sentence());
        let names_its_day = it
            .text
            .split([' ', ',', ';'])
            .collect::<Vec<_>>()
            .windows(date.split(' ').count())
            .any(|it| it.join(" ") == date);
        let with_date = format!("{} ({date}).", sentence.trim_end_matches('.'));
        let mut forms = (it.is_lasting || names_its_day).then_some(sentence).into_iter().chain([with_date]);
        forms.find(|form| stay.bears_out(HEADING, form)).map(|form| vec![stay.carried(form, it.note)])
    };
    join(statements.iter().filter_map(told), " ")
}

/// Each day's sentences after its date. One that would read as today's gets the date again, and one that the
/// chart speaks against even then is left out.
pub fn dated(stay: &Stay, heading: &str, statements: &[&Statement]) -> Vec<Piece> {
    dated_as(stay, heading, statements, |date| format!("{date}: "))
}

pub fn dated_as(
    stay: &Stay,
    heading: &str,
    statements: &[&Statement],
    lead: fn(&str) -> String,
) -> Vec<Piece> {
    let (mut parts, mut day) = (Vec::new(), None);
    for statement in statements {
        let (date, sentence) = (lead(&stay.date(statement.day)), statement.sentence());
        let piece = stay.carried(&sentence, statement.note);
        if day == Some(statement.day) && stay.bears_out(heading, &sentence) {
            parts.push(vec![piece]);
        } else if stay.bears_out(&format!("{heading}{date}"), &sentence) {
            parts.push(vec![stay.charted(date, (Section::Notes, statement.note)), piece]);
            day = Some(statement.day);
        }
    }
    join(parts, " ")
}
