//! A figure that the reader ties to no measure, as in "Potassium, which we drew late, ran 5.4" and "HyperK. 5.3
//! from 5.9." If it is an outdated result of a measure that is named beside it, it moves on or becomes a blank.

use notewright_chart::MeasureKey;
use notewright_chart::lexer::lex;
use notewright_chart::quantity::Quantity;
use notewright_text::{ChartedValue, Claim, Line, Mention, When};

use super::figures::Stated;
use super::{Changes, Then, shifted};

/// A sentence of so few words is the title of the next.
const TITLE_WORDS: usize = 3;

pub fn revise(then: &Then, changes: &mut Changes) {
    for (start, line, mention) in then.document.mentions().filter(|it| is_stray(then, it.2)) {
        let Some((quantity, _)) = Quantity::read(&lex(&line.text[mention.span.clone()])) else { continue };
        // "CKD 3" is a name.
        let is_whole = quantity.decimals == 0;
        let lead = lex(&line.text[mention.sentence.start.min(mention.span.start)..mention.span.start]);
        if is_whole && lead.last().is_some_and(|it| it.is_word() && it.is_all_capitals()) {
            continue;
        }
        for measure in measures_beside(line, mention, is_whole) {
            let all = then.facts.results_of(measure);
            let is_it =
                |it: &&ChartedValue| (it.quantity.number - quantity.number).abs() <= quantity.tolerance();
            let source = all.iter().filter(|it| then.could_know(it)).rfind(is_it);
            let Some((source, latest)) = source.zip(all.last()).filter(|(it, latest)| it.row != latest.row)
            else {
                continue;
            };
            let last_known = all.iter().rfind(|it| then.could_know(it));
            let was_latest =
                then.calendar.written.is_some() && last_known.is_some_and(|it| it.row == source.row);
            let bytes = shifted(start, &mention.span);
            if was_latest && mention.span.start == mention.sentence.start && latest.days_ago == 0 {
                changes.put(bytes, &latest.text, "The latest result.", Some(latest.row));
            } else {
                let reason =
                    format!("This is an earlier {}; the latest is {}.", measure.as_str(), latest.text);
                changes.blank(bytes, reason, Some(latest.row));
            }
        }
    }
}

/// The "30" of "BUN and creatinine were 30 and 2" is read as a creatinine that never was.
fn is_stray(then: &Then, mention: &Mention) -> bool {
    let is_astray =
        |it: Stated| mention.context.is_fact() && it.among(then.facts.results_of(it.measure)).is_none();
    mention.claim == Claim::Number || Stated::of(mention).is_some_and(is_astray)
}

/// Those that its sentence, or else the title before it, names without a value. Beside an illness, a small
/// whole number is its stage or its type.
fn measures_beside<'a>(line: &'a Line, mention: &Mention, is_whole: bool) -> Vec<&'a MeasureKey> {
    let named = |sentence: std::ops::Range<usize>| {
        line.mentions.iter().filter(move |it| it.sentence == sentence && !it.measures().is_empty())
    };
    let title = line.mentions.iter().map(|it| &it.sentence).rfind(|it| {
        line.text.get(it.end..mention.sentence.start).is_some_and(|gap| gap.trim().is_empty())
            && lex(&line.text[(*it).clone()]).iter().filter(|it| it.is_word()).count() <= TITLE_WORDS
    });
    let is_bare = named(mention.sentence.clone()).next().is_none();
    let beside = named(title.filter(|_| is_bare).unwrap_or(&mention.sentence).clone());
    let is_stage = |it: &&Mention| {
        is_whole && mention.span.len() == 1 && matches!(&it.claim, Claim::Judgement(it) if it.level.is_some())
    };
    let is_undated = |it: &&Mention| it.context.is_fact() && it.context.time == When::Unstated;
    let has_value =
        |measure: &MeasureKey| beside.clone().filter_map(Stated::of).any(|it| it.measure == measure);
    beside
        .clone()
        .filter(is_undated)
        .filter(|it| !is_stage(it))
        .flat_map(Mention::measures)
        .filter(|it| !has_value(it))
        .collect()
}
