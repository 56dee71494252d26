//! What is new and has no place in the note, under the problem that it most likely belongs to.

use notewright_chart::lexer::{Token, lex};
use notewright_text::{Claim, NewsKind, Passage, Role, Row, Section, Sign, Wording, is_concern_of};

use super::{Edits, Old, mentions_in, shifted, why};

/// More would not be read.
const MOST_ADDITIONS: usize = 4;

struct Addition<'a> {
    sentence: String,
    subject: &'a str,
    reason: &'static str,
    row: Row,
}

pub fn revise(old: &Old, passages: &[Passage], edits: &mut Edits) {
    let (facts, Some(written)) = (&old.known.facts, old.written) else { return };
    let news = facts.news_since(old.written);
    let untold = news.iter().filter_map(|news| {
        let reason = match news.kind {
            NewsKind::Critical => "This critical result is new.",
            NewsKind::Culture => "This culture has grown.",
            NewsKind::Started => "This is a new order.",
            NewsKind::Changed | NewsKind::Stopped => return None,
        };
        // "If it stays high, start amlodipine" does not say that it was started, nor does a blank.
        let is_told = old.document.mentions().any(|(start, _, it)| {
            let stays = edits.is_free(&shifted(start, &it.span));
            stays && !it.context.is_conditional && facts.tells_of(it, news)
        });
        let row = *news.rows.first().filter(|row| !is_told && !edits.cites(**row))?;
        Some(Addition {
            sentence: news.sentence.split_whitespace().collect::<Vec<_>>().join(" "),
            subject: facts.subject_of(news),
            reason,
            row,
        })
    });
    let wording = Wording::of(old.text);
    let procedures = facts.chart.procedures.iter().enumerate().filter_map(|(index, it)| {
        let sentence = format!("{} ({}).", it.name, it.time.filter(|time| *time > written)?.date());
        let (reason, row) = ("This procedure is new.", (Section::Procedures, index));
        (!wording.has(&sentence)).then_some(Addition { sentence, subject: "", reason, row })
    });
    let (weighty, orders): (Vec<_>, Vec<_>) = untold.partition(|it| it.row.0 != Section::Medications);
    let plan: Vec<_> = passages.iter().filter(|it| it.role == Some(Role::Plan)).collect();
    for addition in weighty.into_iter().chain(procedures).chain(orders).take(MOST_ADDITIONS) {
        let (place, lead) = place_of(old, &plan, &addition);
        let place = if edits.is_free(&(place..place)) { place } else { old.text.len() };
        old.replace(
            edits,
            place..place,
            &format!("{lead}{}", addition.sentence),
            why(addition.reason, addition.row),
        );
    }
}

/// Where it goes, and what leads up to it.
fn place_of(old: &Old, plan: &[&Passage], addition: &Addition) -> (usize, String) {
    let text = |it: &Passage| &old.text[it.bytes.clone()];
    let Some(problem) = problem_of(old, plan, addition) else {
        let last =
            plan.iter().rfind(|it| !Sign::Credential.is_in(text(it)) && !Sign::Signing.opens(text(it)));
        let end = last.map_or(old.text.trim_end().len(), |it| it.bytes.end);
        return (end, format!("\n{}", last.and_then(|it| bullet(old, it)).unwrap_or_default()));
    };
    // A problem's lines run to a gap or to the next title, but two titles in a row share theirs.
    let is_title = |it: &Passage| bullet(old, it).is_none() && it.body > it.bytes.start;
    let is_bare = |it: &Passage| text(it).starts_with('#') && it.sentences.len() <= 1 && it.body == it.start;
    let goes_on = |pair: &&[&Passage]| {
        let has_gap = old.text[pair[0].bytes.end..pair[1].bytes.start].matches('\n').count() > 1;
        !has_gap && (!is_title(pair[1]) || is_bare(pair[0]) && is_bare(pair[1]))
    };
    let last = plan[problem + plan[problem..].windows(2).take_while(goes_on).count()];
    let lead = match bullet(old, last) {
        Some(mark) => format!("\n{mark}"),
        None if text(last).ends_with('.') => " ".to_owned(),
        None => format!("\n{}", plan.iter().find_map(|it| bullet(old, it)).unwrap_or_default()),
    };
    (last.bytes.end, lead)
}

/// The plan's line whose title fits it or, for a procedure, the one line that has a word of its name.
fn problem_of(old: &Old, plan: &[&Passage], addition: &Addition) -> Option<usize> {
    let is_summary =
        |it: &Passage| mentions_in(old, &it.bytes).any(|(_, it)| matches!(it.claim, Claim::Age(_)));
    let problems = || plan.iter().enumerate().filter(|(_, it)| !it.is_heading && !is_summary(it));
    if addition.row.0 == Section::Procedures {
        let is_telling =
            |it: &Token| it.is_word() && it.text.len() > if it.is_all_capitals() { 2 } else { 5 };
        return lex(&addition.sentence).into_iter().filter(is_telling).find_map(|word| {
            let mut naming =
                problems().filter(|(_, it)| Wording::of(&old.text[it.bytes.clone()]).has(word.text));
            naming.next().filter(|_| naming.next().is_none()).map(|(at, _)| at)
        });
    }
    let fits = |(_, it): &(usize, &&Passage)| {
        let end =
            if it.body > it.start { it.body } else { it.sentences.first().map_or(it.body, |it| it.end) };
        bullet(old, it).is_none() && is_concern_of(addition.subject, &old.text[it.start..end])
    };
    problems().find(fits).map(|(at, _)| at)
}

/// With its indent. A problem's number or "#" is none.
fn bullet<'a>(old: &Old<'a>, passage: &Passage) -> Option<&'a str> {
    let mark = &old.text[passage.bytes.start..passage.start];
    (!mark.trim().is_empty() && !mark.contains(|it: char| it == '#' || it.is_numeric())).then_some(mark)
}
