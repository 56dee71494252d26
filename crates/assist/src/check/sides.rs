//! Left and right in conflict: the note is about one side of a part, and once names the other.

use std::collections::BTreeMap;

use super::{Finding, FindingKind, Review, cased_like};
use crate::facts::Place;

const PAIRED_PARTS: &str = "knee hip shoulder ankle wrist elbow hand foot leg arm thigh calf forearm heel thumb eye ear \
    breast kidney ovary testicle testis femur tibia humerus radius clavicle hernia ureter pneumothorax nephrectomy mastectomy";
/// These show that the writer has both sides in mind.
const BOTH_IN_MIND: &str = "bilateral bilaterally both contralateral opposite other compared comparison than versus also \
    similar similarly likewise same too";
/// These describe the sound side, or an old matter.
const ASIDE: &str = "normal unremarkable intact negative nontender full no not without prior previous previously \
    ago old remote post";
/// Under these, the other side is there for completeness.
const SURVEYS: &str = "past history surgical family exam examination findings objective extremities musculoskeletal heent eyes ears";

struct Mention<'a> {
    side: Place<'a>,
    is_left: bool,
}

pub fn check(review: &Review) -> Vec<Finding> {
    let mut by_part: BTreeMap<&str, Vec<Mention>> = BTreeMap::new();
    for side in review.places() {
        if let Some((part, is_left)) = sided_part(&side) {
            by_part.entry(part).or_default().push(Mention { side, is_left });
        }
    }
    by_part.into_iter().filter_map(|(part, mentions)| conflict(review, part, &mentions)).collect()
}

fn sided_part<'a>(side: &Place<'a>) -> Option<(&'a str, bool)> {
    let is_left = side.is("left lt") || side.word().text == "L";
    let is_side = is_left || side.is("right rt") || side.word().text == "R";
    let is_litres =
        side.previous().is_some_and(|number| number.word().is_number() && side.word().text == "L");
    if !is_side || is_litres {
        return None;
    }
    let phrase = side.forwards().take(3).take_while(|word| word.word().is_joined());
    let part = phrase
        .take_while(|word| !word.is("and or of the to with in on his her"))
        .find(|word| word.is(PAIRED_PARTS))?;
    Some((&part.word().lower, is_left))
}

fn conflict(review: &Review, part: &str, mentions: &[Mention]) -> Option<Finding> {
    let (left, right): (Vec<_>, Vec<_>) = mentions.iter().partition(|mention| mention.is_left);
    // The side named once is the odd one; of one each, the later.
    let (odd, usual) = match (left.as_slice(), right.as_slice()) {
        ([_], [_]) => (&mentions[1], &mentions[0]),
        ([odd], [usual, ..]) | ([usual, ..], [odd]) => (*odd, *usual),
        _ => return None,
    };
    let plural = format!("{part} {part}s");
    let names_both = review
        .places()
        .any(|word| word.is("bilateral both") && word.forwards().take(3).any(|it| it.is(&plural)));
    let is_near = |mention: &Mention, list| {
        mention.side.backwards().chain(mention.side.forwards()).any(|word| word.is(list))
    };
    let is_aside = |mention: &Mention| {
        let is_survey = review.is_under(&mention.side, SURVEYS) && !review.is_under(&mention.side, "present");
        is_survey || is_near(mention, ASIDE)
    };
    let usual_name = if usual.is_left { "left" } else { "right" };
    let has_both = is_near(odd, BOTH_IN_MIND) || is_near(odd, usual_name);
    if names_both
        || has_both
        || is_aside(odd)
        || mentions.iter().filter(|it| it.is_left == usual.is_left).all(is_aside)
    {
        return None;
    }
    let word = odd.side.word();
    let fix = cased_like(word.text, if word.text.len() == 1 { &usual_name[..1] } else { usual_name });
    let message = format!("Elsewhere this note speaks of the {usual_name} {part}.");
    Some(Finding::new(word.bytes.clone(), FindingKind::Side, message).suggesting([fix]))
}
