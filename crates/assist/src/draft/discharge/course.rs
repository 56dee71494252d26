//! The hospital course: the presentation, and for each problem the sentences that tell most, by day.

use std::cmp::Reverse;

use notewright_text::{Claim, Growth, Section};

use super::antibiotics;
use super::problems::Story;
use super::statement::Statement;
use super::stay::Stay;
use super::trends;
use crate::draft::Piece;
use crate::draft::fields::join;

const HEADING: &str = "Hospital course:\n";
/// How many sentences the first problem gets, each further one, and what fits none.
const MOST_FOR_FIRST: usize = 5;
const MOST_FOR_FURTHER: usize = 3;
const MOST_FOR_OTHERS: usize = 3;
/// The same for a stay whose notes name no problems.
const MOST_FOR_PROSE: usize = 14;

pub fn write(stay: &Stay, story: &Story) -> Vec<Piece> {
    let opening = presentation(stay, story);
    let mut lines = vec![if opening.is_empty() { vec![Piece::blank()] } else { opening }];
    let mut said: Vec<_> = story.reason.iter().collect();
    let mut trended = Vec::new();
    for (place, problem) in story.problems.iter().enumerate() {
        let most = if place == 0 { MOST_FOR_FIRST } else { MOST_FOR_FURTHER };
        let mut parts = vec![tell(stay, &choose(stay, &problem.statements, 1, most, &mut said))];
        for measure in &problem.measures {
            if !trended.contains(measure) {
                trended.push(measure.clone());
                parts.push(trends::trend(stay, measure));
            }
        }
        parts.retain(|it| !it.is_empty());
        if !parts.is_empty() {
            let name = stay.carried(problem.names.join("; "), problem.last.0);
            lines.push(
                [vec![Piece::structure("# "), name, Piece::structure(": ")], join(parts, " ")].concat(),
            );
        }
    }
    let (least, most) = if story.problems.is_empty() { (0, MOST_FOR_PROSE) } else { (2, MOST_FOR_OTHERS) };
    let others = choose(stay, &story.others, least, most, &mut said);
    let others = if story.problems.is_empty() { dated(stay, HEADING, &others) } else { tell(stay, &others) };
    let lead = if story.problems.is_empty() { "" } else { "Other events: " };
    let labelled = |label: &str, pieces: Vec<Piece>| {
        (!pieces.is_empty()).then(|| [vec![Piece::structure(label)], pieces].concat())
    };
    lines.extend(labelled(lead, others));
    lines.extend(labelled("Addenda: ", dated(stay, HEADING, &story.addenda.iter().collect::<Vec<_>>())));
    lines.extend(labelled("Other results: ", trends::striking(stay, &trended)));
    let last_day = story.negatives.last().map(|it| it.day);
    let negatives: Vec<_> =
        story.negatives.iter().filter(|it| Some(it.day) == last_day).take(MOST_FOR_OTHERS).collect();
    lines.extend(labelled("Microbiology as of ", dated(stay, HEADING, &negatives)));
    lines.extend(labelled("Antibiotic courses: ", antibiotics::write(stay)));
    let told: String = lines.iter().flatten().map(|it| it.text.as_str()).collect();
    lines.extend(labelled("Cultures: ", untold_cultures(stay, &told)));
    // The days since the last note are the writer's to tell.
    if let Some(last) = stay.notes.last().filter(|last| last.day < stay.today) {
        lines.push(vec![Piece::structure(format!("Since {}: ", stay.date(last.day))), Piece::blank()]);
    }
    join(lines, "\n")
}

pub fn presentation(stay: &Stay, story: &Story) -> Vec<Piece> {
    dated(stay, HEADING, &story.presentation.iter().collect::<Vec<_>>())
}

/// The weightiest that repeat nothing, in order of time. Of two alike, the first dates the event.
fn choose<'a>(
    stay: &Stay,
    all: &'a [Statement],
    least: usize,
    most: usize,
    said: &mut Vec<&'a Statement>,
) -> Vec<&'a Statement> {
    let mut ranked: Vec<_> = all.iter().enumerate().filter(|(_, it)| it.weight >= least).collect();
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
    let (mut parts, mut day) = (Vec::new(), None);
    for statement in statements {
        let (date, sentence) = (format!("{}: ", stay.date(statement.day)), statement.sentence());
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

/// What grew in this stay, and is not in `told`.
fn untold_cultures(stay: &Stay, told: &str) -> Vec<Piece> {
    let organisms = |text: &str| {
        let document = stay.known.facts.reader.read(text);
        let grown =
            document.mentions().filter(|it| it.2.context.is_fact()).filter_map(|it| match &it.2.claim {
                Claim::Culture(culture) if culture.growth != Growth::Negative => culture.organism,
                _ => None,
            });
        grown.collect::<Vec<_>>()
    };
    let mut named = organisms(told);
    let mut items = Vec::new();
    for (index, culture) in stay.chart.microbiology.iter().enumerate() {
        let Some(time) = culture.time.filter(|&time| stay.has(time)) else { continue };
        let grown = organisms(&culture.result);
        if grown.iter().any(|one| !one.is_target && !named.iter().any(|other| one.may_be(*other))) {
            named.extend(grown);
            let text = format!(
                "{} {}: {}",
                culture.specimen.trim(),
                stay.date(time.date()),
                culture.result.trim_end_matches('.')
            );
            items.push(vec![stay.charted(text, (Section::Microbiology, index))]);
        }
    }
    join(items, "; ")
}
