//! A figure that the reader ties to no measure, as in "Potassium, which we drew late, ran 5.4". If it is an
//! outdated result of a measure that its sentence names, it becomes a blank.

use notewright_chart::lexer::lex;
use notewright_chart::quantity::Quantity;
use notewright_text::{Claim, Mention, When};

use super::figures::Stated;
use super::{Changes, Then, shifted};

pub fn revise(then: &Then, changes: &mut Changes) {
    for (start, line, mention) in then.document.mentions().filter(|it| it.2.claim == Claim::Number) {
        let Some((quantity, _)) = Quantity::read(&lex(&line.text[mention.span.clone()])) else { continue };
        let beside = || line.mentions.iter().filter(|it| it.sentence == mention.sentence);
        let is_undated = |it: &&Mention| it.context.is_fact() && it.context.time == When::Unstated;
        let named = beside().filter(is_undated).flat_map(Mention::measures);
        for measure in named.filter(|it| !beside().filter_map(Stated::of).any(|value| value.measure == *it)) {
            let all = then.facts.results_of(measure);
            let source = all.iter().rfind(|it| it.quantity.number == quantity.number);
            if let Some(latest) = all.last().filter(|latest| source.is_some_and(|it| it.row != latest.row)) {
                let reason =
                    format!("This is an earlier {}; the latest is {}.", measure.as_str(), latest.text);
                changes.blank(shifted(start, &mention.span), reason, Some(latest.row));
            }
        }
    }
}
