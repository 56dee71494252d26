//! Left and right, with the part of the body that they belong to.

use std::ops::Range;
use std::sync::LazyLock;

use notewright_chart::lexer::lex;
use notewright_chart::lexicon::Lexicon;

use crate::cues::{CUES, Entry, Kind};
use crate::sentence::Sentence;
use crate::words::is_listed;
use crate::{Claim, Part, Side};

#[derive(Clone, Copy, PartialEq)]
enum Term {
    /// With the region that the word holds too, as "RLL" does.
    Side(Option<bool>, Option<Part>),
    Vague,
    Part(Part),
    Amputation,
    Nothing,
}

static TERMS: LazyLock<Lexicon<Term>> = LazyLock::new(|| {
    Lexicon::from_table(include_str!("../../data/sides.txt"), |head| {
        let part = |kind, region, limb| Term::Part(Part { region, limb, is_ailment: kind == "ailment" });
        Some(match head.split(' ').collect::<Vec<_>>()[..] {
            ["side", side] => Term::Side(Some(side == "left"), None),
            ["side", side, region, ..] => {
                let limb = head.split_once(" > ").map_or(region, |(_, limb)| limb);
                Term::Side(
                    Some(side == "left"),
                    Some(Part { region, limb, is_ailment: region == "neck-vein" }),
                )
            }
            ["vague"] => Term::Vague,
            ["both"] => Term::Side(None, None),
            ["amputation"] => Term::Amputation,
            ["nothing"] => Term::Nothing,
            [kind, region] => part(kind, region, region),
            [kind, region, ">", limb] => part(kind, region, limb),
            _ => return None,
        })
    })
});

/// So many words after a side may still name its part.
const LONGEST_PHRASE: usize = 6;

pub fn find(sentence: &mut Sentence) {
    for (tokens, terms) in sentence.scan(&TERMS) {
        let Term::Side(is_left, own) = terms[0] else { continue };
        let after = part_after(sentence, tokens.end);
        let is_letter = sentence.tokens[tokens.start].text.len() == 1;
        let follows_number = tokens.start > 0
            && sentence.tokens[tokens.start - 1].figures().is_some()
            && sentence.is(tokens.start, "l");
        // A letter is a side only before a part, or while it is being typed.
        let stands_apart = !sentence.tokens[tokens.start].is_joined
            || sentence.follows(tokens.start, "(")
            || sentence.follows(tokens.start, "#")
            || (sentence.follows(tokens.start, "/")
                && after.as_ref().is_some_and(|(at, _)| at.start == tokens.end));
        let is_apart = stands_apart
            && sentence
                .tokens
                .get(tokens.end)
                .is_none_or(|next| !next.is_joined || next.is(")") || (next.is("-") && after.is_some()));
        if is_letter
            && (!is_apart
                || (after.is_none() && (follows_number || !sentence.tokens[tokens.start].is_capitalized()))
                || follows_number
                    && sentence.tokens[tokens.start - 1].text.len() < 3
                    && !sentence.follows(tokens.start - 1, "/"))
        {
            continue;
        }
        let before = || part_before(sentence, tokens.start);
        // In "the fistula in the left forearm" it is the fistula.
        let ailment = before()
            .filter(|(_, part)| part.is_ailment && after.as_ref().is_none_or(|(_, it)| !it.is_ailment));
        let named = ailment
            .or(after.filter(|(_, part)| {
                own.is_none_or(|own| part.is_ailment || part.limb == own.limb && own.region == own.limb)
            }))
            .or_else(before);
        let words = sentence.tokens[tokens.end..].iter().take_while(|it| !it.is_sign()).take(3).enumerate();
        let words = words.take_while(|(at, _)| {
            sentence.look_up(&CUES, tokens.end + at).is_none_or(|it| {
                it.meanings.iter().all(|it| it.cue().is_some_and(|cue| cue.kinds == [Kind::Side]))
            })
        });
        let is_telling =
            |at: usize| sentence.starts(&TERMS, tokens.end + at, |term| *term == Term::Vague).is_none();
        let word = words
            .filter(|(at, it)| it.is_word() && it.text.len() > 2 && is_telling(*at))
            .map(|(_, it)| it.plain.to_string())
            .next();
        let statement = named
            .as_ref()
            .map_or(tokens.clone(), |(at, _)| at.start.min(tokens.start)..at.end.max(tokens.end));
        let statement = sentence.bytes(&statement);
        // In "EVH left leg" the word before says that it is the ill side.
        let follows_ailment = sentence
            .ends(&TERMS, tokens.start, |term| matches!(term, Term::Part(Part { is_ailment: true, .. })))
            .is_some();
        let part = named
            .map(|(_, part)| part)
            .or(own)
            .map(|part| Part { is_ailment: part.is_ailment || follows_ailment, ..part });
        if is_left.is_none() {
            sentence.note(tokens, Kind::Side, Claim::Side(Side { is_left, part, word })).statement =
                statement;
        } else {
            sentence.add(tokens, Kind::Side, Claim::Side(Side { is_left, part, word })).statement = statement;
        }
    }
}

/// In "left arm PICC" it is the device, and in "left foot ulcer" the foot.
fn part_after(sentence: &Sentence, start: usize) -> Option<(Range<usize>, Part)> {
    let (mut best, mut at): (Option<(Range<usize>, Part)>, _) =
        (None, start + usize::from(sentence.is(start, ")")));
    while at < sentence.len().min(start + LONGEST_PHRASE) {
        let token = &sentence.tokens[at];
        let part = TERMS.longest(&sentence.tokens[at..]).and_then(|found| {
            found.meanings.iter().find_map(|term| match term {
                Term::Part(part) => Some((at..at + found.length, *part)),
                _ => None,
            })
        });
        let is_end = (token.is_sign() && !(token.is("-") && token.is_joined))
            || sentence.starts(&TERMS, at, |term| matches!(term, Term::Side(..))).is_some()
            || is_listed("part-end", &token.plain)
            || sentence.starts(&CUES, at, |entry| matches!(entry, Entry::Pause | Entry::Turn)).is_some();
        match part {
            Some((tokens, part)) => {
                at = tokens.end;
                let is_narrower = |old: &Part| {
                    (part.is_ailment
                        && !old.is_ailment
                        && part.region != "body-half"
                        && part.region != "pleura")
                        || (old.region == old.limb && part.limb == old.limb)
                };
                match &mut best {
                    Some((old_tokens, old)) if is_narrower(old) => (old_tokens.end, *old) = (at, part),
                    Some(_) => {}
                    None => best = Some((tokens, part)),
                }
            }
            None if is_end => break,
            None => at += 1,
        }
    }
    best
}

/// "Nephrostomy tube on the left" and "knee, left".
fn part_before(sentence: &Sentence, side: usize) -> Option<(Range<usize>, Part)> {
    let is_led = sentence.follows(side, "the")
        && (sentence.follows(side - 1, "on") || sentence.follows(side - 1, "in"))
        || sentence.follows(side, "on")
        || ((sentence.follows(side, ",") || sentence.follows(side, "(")) && sentence.ends_clause(side + 1));
    let start = (side.saturating_sub(LONGEST_PHRASE)..side.saturating_sub(1))
        .rev()
        .take_while(|&at| !sentence.is(at, ","))
        .last()
        .filter(|_| is_led)?;
    TERMS.read_all(&sentence.tokens[start..side]).into_iter().rev().find_map(|(term, at)| match term {
        Term::Part(part) => Some((start + at.start..start + at.end, *part)),
        _ => None,
    })
}

pub fn is_part_after_side(sentence: &Sentence, at: usize) -> bool {
    sentence.ends(&TERMS, at, |term| matches!(term, Term::Side(..))).is_some()
        && sentence.starts(&TERMS, at, |term| matches!(term, Term::Part(_))).is_some()
}

pub fn names_amputation(text: &str) -> bool {
    let tokens = lex(text);
    (0..tokens.len()).any(|at| {
        TERMS.longest(&tokens[at..]).is_some_and(|found| found.meanings.contains(&Term::Amputation))
    })
}
