//! What is new on the chart, and nowhere in the note.

use notewright_text::NewsKind;

use super::{Omission, Review};

/// More would not be read.
const MOST_OMISSIONS: usize = 5;

pub fn find(review: &Review) -> Vec<Omission> {
    let facts = &review.known.facts;
    let untold = facts
        .news()
        .into_iter()
        .filter(|news| !review.statements.iter().any(|it| facts.tells_of(it.mention, news)));
    let omission = |news: notewright_text::News| {
        let (kind, what) = match news.kind {
            NewsKind::Critical => ("result", "A critical result"),
            NewsKind::Changed => ("result", "A sharply changed result"),
            NewsKind::Culture => ("culture", "A positive culture"),
            NewsKind::Stopped => ("stopped", "An order that has ended"),
            NewsKind::Started => ("started", "A new order"),
        };
        Omission {
            kind,
            message: format!("{what} is not mentioned: {}", news.sentence),
            text: news.sentence,
            evidence: review.rows(news.rows),
        }
    };
    untold.take(MOST_OMISSIONS).map(omission).collect()
}
