//! What is new and has no place in the note, under the problem that it most likely belongs to.

use notewright_chart::lexer::{Token, lex};
use notewright_text::{
    Action, Claim, Mention, NewsKind, Passage, Role, Row, Section, Sign, Wording, is_concern_of, may_concern,
    share_a_concern,
};

use super::super::results::Calendar;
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
    let calendar = Calendar::of(facts, old.text, old.written);
    let styled = |sentence: &str| {
        let dates = facts.chart.microbiology.iter().filter_map(|it| Some(it.time?.date()));
        let sentence = sentence.split_whitespace().collect::<Vec<_>>().join(" ");
        dates.fold(sentence, |it, date| {
            it.replace(&format!("({date})"), &format!("({})", calendar.write(date)))
        })
    };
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
        Some(Addition { sentence: styled(&news.sentence), subject: facts.subject_of(news), reason, row })
    });
    let wording = Wording::of(old.text);
    let procedures = facts.chart.procedures.iter().enumerate().filter_map(|(index, it)| {
        let sentence =
            format!("{} ({}).", it.name, calendar.write(it.time.filter(|time| *time > written)?.date()));
        let (reason, row) = ("This procedure is new.", (Section::Procedures, index));
        (!wording.has(&sentence)).then_some(Addition { sentence, subject: "", reason, row })
    });
    let (weighty, orders): (Vec<_>, Vec<_>) = untold.partition(|it| it.row.0 != Section::Medications);
    let plan: Vec<_> = passages.iter().filter(|it| it.role == Some(Role::Plan)).collect();
    // A note by systems, or in prose, has no heading for its plan.
    let untitled = || {
        passages.iter().skip(1).filter(|it| it.role.is_none_or(|it| it != Role::Story && !it.lists_drugs()))
    };
    let is_blanked = |it: &Passage| {
        let is_edited = |at: usize| !edits.is_free(&(at..at + 1));
        it.sentences.first().is_some_and(|first| is_edited(first.start) && is_edited(first.end - 1))
    };
    let plan = if plan.is_empty() { untitled().filter(|it| !is_blanked(it)).collect() } else { plan };
    for addition in weighty.into_iter().chain(procedures).chain(orders).take(MOST_ADDITIONS) {
        let (place, text) = Some(place_of(old, &plan, &addition))
            .filter(|(place, _)| edits.is_free(&(*place..*place)))
            .unwrap_or_else(|| (old.text.len(), format!("\n{}", addition.sentence)));
        old.replace(edits, place..place, &text, why(addition.reason, addition.row));
    }
}

/// Where it goes, and its text there.
fn place_of(old: &Old, plan: &[&Passage], addition: &Addition) -> (usize, String) {
    let text = |it: &Passage| &old.text[it.bytes.clone()];
    let Some(problem) = problem_of(old, plan, addition) else {
        if let Some(first) = plan.iter().rev().take_while(|it| is_closing(old, it)).last() {
            return (
                first.bytes.start,
                format!("{}{}\n", bullet(old, first).unwrap_or_default(), addition.sentence),
            );
        }
        let end = plan.last().map_or(old.text.trim_end().len(), |it| it.bytes.end);
        let mark = plan.last().and_then(|it| bullet(old, it)).unwrap_or_default();
        return (end, format!("\n{mark}{}", addition.sentence));
    };
    // A problem's lines run to a gap or to the next title, but two titles in a row share theirs.
    let is_title = |it: &Passage| bullet(old, it).is_none() && it.body > it.bytes.start;
    let is_bare = |it: &Passage| text(it).starts_with('#') && it.sentences.len() <= 1 && it.body == it.start;
    let goes_on = |pair: &&[&Passage]| {
        let has_gap = old.text[pair[0].bytes.end..pair[1].bytes.start].matches('\n').count() > 1;
        !has_gap && !is_closing(old, pair[1]) && (!is_title(pair[1]) || is_bare(pair[0]) && is_bare(pair[1]))
    };
    let last = plan[problem + plan[problem..].windows(2).take_while(goes_on).count()];
    let lead = match bullet(old, last) {
        Some(mark) => format!("\n{mark}"),
        None if text(last).ends_with('.') => " ".to_owned(),
        None => format!("\n{}", plan.iter().find_map(|it| bullet(old, it)).unwrap_or_default()),
    };
    (last.bytes.end, lead + &addition.sentence)
}

/// The line whose title fits it. Or else one with a drug for the same problem or, for a procedure, the one line
/// that has a word of its name.
fn problem_of(old: &Old, plan: &[&Passage], addition: &Addition) -> Option<usize> {
    let is_summary =
        |it: &Passage| mentions_in(old, &it.bytes).any(|(_, it)| matches!(it.claim, Claim::Age(_)));
    let is_heading = |it: &Passage| it.is_heading && it.role == Some(Role::Plan);
    let problems = || plan.iter().enumerate().filter(|(_, it)| !is_heading(it) && !is_summary(it));
    let (words, is_procedure) = (lex(&addition.sentence), addition.row.0 == Section::Procedures);
    let subjects: Vec<&str> =
        if is_procedure { words.iter().map(|it| &*it.plain).collect() } else { vec![addition.subject] };
    let titled = |fits: fn(&str, &str) -> bool| {
        let mut fitting = problems().filter(|(_, it)| {
            let end =
                if it.body > it.start { it.body } else { it.sentences.first().map_or(it.body, |it| it.end) };
            bullet(old, it).is_none()
                && subjects.iter().any(|subject| fits(subject, &old.text[it.start..end]))
        });
        // Outside a plan, the earlier of two lines on one system is its examination.
        let is_planned = plan.iter().all(|it| it.role == Some(Role::Plan));
        if is_planned { fitting.next() } else { fitting.next_back() }.map(|(at, _)| at)
    };
    let named = || {
        let is_telling =
            |it: &&Token| it.is_word() && it.text.len() > if it.is_all_capitals() { 2 } else { 5 };
        words.iter().filter(is_telling).find_map(|word| {
            let mut naming =
                problems().filter(|(_, it)| Wording::of(&old.text[it.bytes.clone()]).has(word.text));
            naming.next().filter(|_| naming.next().is_none()).map(|(at, _)| at)
        })
    };
    let beside_its_like = || {
        let is_alike = |it: &Mention| {
            let ingredients =
                it.drug().filter(|_| it.context.action != Some(Action::Allergen)).map(|it| &it.ingredients);
            ingredients.into_iter().flatten().any(|it| share_a_concern(addition.subject, it))
        };
        plan.iter().position(|it| !is_heading(it) && mentions_in(old, &it.bytes).any(|(_, it)| is_alike(it)))
    };
    if is_procedure {
        named().or_else(|| titled(may_concern))
    } else {
        titled(is_concern_of).or_else(|| titled(may_concern)).or_else(beside_its_like)
    }
}

fn is_closing(old: &Old, passage: &Passage) -> bool {
    let text = &old.text[passage.bytes.clone()];
    Sign::Credential.is_in(text) && passage.sentences.len() <= 2
        || [Sign::Signing, Sign::Closing, Sign::Visit].iter().any(|sign| sign.opens(text))
}

/// With its indent. A problem's number or "#" is none.
fn bullet<'a>(old: &Old<'a>, passage: &Passage) -> Option<&'a str> {
    let mark = &old.text[passage.bytes.start..passage.start];
    (!mark.trim().is_empty() && !mark.contains(|it: char| it == '#' || it.is_numeric())).then_some(mark)
}
