use super::{Place, Verdict};
use crate::words::Wording;

/// A side is supported together with what it belongs to: "left knee" says nothing of an arm.
pub fn judge(place: &Place) -> Verdict {
    let other = match place.word().lower.as_str() {
        "left" => "right",
        "right" => "left",
        "rt" | "lt" | "rue" | "lue" | "rle" | "lle" | "ruq" | "luq" | "rlq" | "llq" | "rul" | "lul"
        | "rml" | "rll" | "lll" | "rij" | "lij" => {
            return Some(place.is_in_note(0, 0));
        }
        // The eyes.
        "od" | "os" if place.word().is_all_capitals() => return Some(place.is_in_note(0, 0)),
        "r" | "l" if place.word().is_capitalized() && stands_alone(place) => {
            return Some(place.is_in_note(1, 1));
        }
        _ => return None,
    };
    // Two letters leave no doubt about which side is meant.
    if place.typed().len() >= 2 {
        return Some(true);
    }
    let Some(part) = place.next() else { return Some(false) };
    // "Left lower" may be a lobe or a leg.
    let length = if part.is("upper lower sided anterior posterior lateral medial") { 2 } else { 1 };
    let phrase = place.phrase(0, length);
    let opposite = phrase[1..].iter().fold(other.to_owned(), |opposite, word| opposite + " " + &word.lower);
    let note = &place.passage.note;
    let says = |text: &Wording| text.has(phrase) && !text.has_text(&opposite);
    Some(phrase.len() > length && !note.has_text(&opposite) && (says(note) || says(&place.known.history)))
}

/// "R knee", but not "L4", "R/O" or "2 L".
fn stands_alone(place: &Place) -> bool {
    let is_litres = place.previous().is_some_and(|previous| previous.word().is_number());
    place.word().gap.ends_with(' ') && !is_litres && place.next().is_none_or(|next| next.word().gap == " ")
}
