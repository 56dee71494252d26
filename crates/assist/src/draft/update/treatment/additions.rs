//! What is new and has no place in the note, under the problem that it most likely belongs to.

use notewright_text::{NewsKind, Passage, Role, Row, Section, Wording, is_concern_of};

use super::{Edits, Old, why};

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
            let stays = edits.is_free(&super::shifted(start, &it.span));
            stays && !it.context.is_conditional && facts.tells_of(it, news)
        });
        let row = *news.rows.first().filter(|row| !is_told && !edits.cites(**row))?;
        Some(Addition { sentence: news.sentence.clone(), subject: facts.subject_of(news), reason, row })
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
        let (place, lead) = place_of(old, &plan, addition.subject);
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
fn place_of(old: &Old, plan: &[&Passage], subject: &str) -> (usize, String) {
    let bullet = |it: &Passage| {
        let mark = &old.text[it.bytes.start..it.start];
        (!mark.trim().is_empty() && !mark.contains(|it: char| it == '#' || it.is_numeric())).then_some(mark)
    };
    let names_it = |it: &&Passage| {
        let end =
            if it.body > it.start { it.body } else { it.sentences.first().map_or(it.body, |it| it.end) };
        let is_summary = super::mentions_in(old, &it.bytes)
            .any(|(_, it)| matches!(it.claim, notewright_text::Claim::Age(_)));
        !it.is_heading
            && !is_summary
            && bullet(it).is_none()
            && is_concern_of(subject, &old.text[it.start..end])
    };
    let Some(problem) = plan.iter().position(names_it) else {
        let last = plan.iter().rev().find(|it| {
            !notewright_text::Sign::Credential.is_in(&old.text[it.bytes.clone()])
                && !notewright_text::Sign::Signing.opens(&old.text[it.bytes.clone()])
        });
        let end = last.map_or(old.text.trim_end().len(), |it| it.bytes.end);
        return (end, format!("\n{}", last.and_then(|it| bullet(it)).unwrap_or_default()));
    };
    // A problem's lines run to a gap, or to the next problem that follows some text of its own.
    let is_title = |it: &Passage| bullet(it).is_none() && (it.body > it.bytes.start);
    let mut last = plan[problem];
    for next in &plan[problem + 1..] {
        let is_twin = is_title(last)
            && last.sentences.len() <= 1
            && old.text[next.bytes.clone()].starts_with('#')
            && last.body == last.start;
        if next.bytes.start > last.bytes.end + 2
            || old.text[last.bytes.end..next.bytes.start].matches('\n').count() > 1
            || is_title(next) && !is_twin
        {
            break;
        }
        last = next;
    }
    let lead = match bullet(last) {
        Some(mark) => format!("\n{mark}"),
        None if old.text[last.bytes.clone()].trim_end().ends_with('.') => " ".to_owned(),
        None => format!("\n{}", plan.iter().find_map(|it| bullet(it)).unwrap_or_default()),
    };
    (last.bytes.end, lead)
}
