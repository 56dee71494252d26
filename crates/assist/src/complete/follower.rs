//! On a follow-up note, the last note brought up to date is a further memory. It needs no network.

use std::ops::Range;

use super::choice::{self, first_word, is_word_character};
use super::habit::Doubt;
use super::place::{Track, words};
use super::search::Candidate;
use super::{NOTE_BYTES, Suggestion, worsening};
use crate::draft::{BLANK, Extent, Origin, follow_up};
use crate::known::Known;
use crate::rule::Cursor;

/// The weights of `signs` in the log odds of the draft's next word: where it goes on from a match, and where
/// the place has just been found, with that of the place's own log odds. Fitted on 24 model-written ward notes.
const GOING_ON: [f32; 7] = [-0.73, 0.92, -0.98, -1.13, 0.03, 0.34, 0.0];
const JUST_FOUND: ([f32; 7], f32) = ([-1.04, 0.03, 1.46, 1.15, 0.77, 0.27, 1.38], 0.53);
/// In bytes of match: from the first the place is beyond doubt, and past the second more says nothing.
const FIRM_MATCH: usize = 40;
const LONGEST_MATCH: usize = 200;
const LONGEST_RUN: usize = 240;
/// The draft speaks from the first confidence if the search found nothing, and overrules it from the second.
const LEAST_ALONE: f32 = 0.6;
pub const SURE: f32 = 0.85;

pub struct Follower {
    track: Track,
    /// The bytes that hold the last note's examination.
    unconfirmed: Vec<Range<usize>>,
    is_worse: bool,
}

impl Follower {
    /// None if there is no note to follow, or it is longer than completion looks.
    pub fn new(known: &Known, note_type: &str) -> Option<Self> {
        let last = &known.facts.chart.notes[follow_up::followed(known, note_type, None)?];
        if last.text.len() > NOTE_BYTES {
            return None;
        }
        let (mut text, mut unconfirmed) = (String::new(), Vec::new());
        for piece in follow_up::write(known, note_type, None, "", Extent::Note)? {
            let start = text.len();
            text += &piece.text;
            if matches!(piece.origin, Origin::Unconfirmed(_)) {
                unconfirmed.push(start..text.len());
            }
        }
        // A blank may touch a result's own asterisk.
        let stars =
            text.as_bytes().windows(BLANK.len()).enumerate().filter(|(_, it)| *it == BLANK.as_bytes());
        let mut blanks: Vec<_> = stars.map(|(start, _)| start..start + BLANK.len()).collect();
        let is_worse = worsening::is_worse_since(&known.facts, last);
        if is_worse {
            blanks.extend(unconfirmed.iter().cloned());
        }
        Some(Self { track: Track::new(text, |word| overlaps(&blanks, &word)), unconfirmed, is_worse })
    }

    pub fn bytes(&self) -> usize {
        self.track.bytes()
    }

    /// Whether `text` holds more than a word of the last examination of a patient who is worse now.
    /// The memory of the patient's own text would offer that too.
    pub fn withholds(&self, text: &str) -> bool {
        if !self.is_worse {
            return false;
        }
        // A run may begin before the examination or go on past it, so each two words in a row are looked for.
        let words: Vec<_> = words(text).collect();
        let mut pairs = words.windows(2).map(|pair| text[pair[0].start..pair[1].end].trim());
        pairs.any(|pair| self.unconfirmed.iter().any(|bytes| self.track.text()[bytes.clone()].contains(pair)))
    }

    /// The best run of the draft, if it is to be shown in place of `rival`, the best of the search's `found`.
    pub fn suggest(
        &self,
        (cursor, before, after): (&Cursor, &str, &str),
        doubts: &[Doubt],
        (found, rival): (&[Candidate], Option<&Suggestion>),
        threshold: f32,
    ) -> Option<Suggestion> {
        let place = self.track.place(before, after)?;
        let (behind, ahead) = self.track.text().split_at(place.byte);
        let matched = behind.bytes().rev().zip(before.bytes().rev()).take_while(|(a, b)| a == b).count();
        let word = first_word(ahead);
        let mut chances = self.chances(place.byte, matched, place.chance);
        let first = chances.first()?.1;
        let agreeing = found.iter().filter(|it| first_word(&it.text) == word).map(|it| it.probability);
        let agreed = agreeing.fold(first, f32::max);
        chances.iter_mut().for_each(|(_, chance)| *chance *= agreed / first);
        for Doubt { rest, factor } in doubts {
            doubt(&mut chances, ahead, rest, *factor);
        }
        let opening = chances.first()?.1;

        let room = room_before(ahead, after);
        let ends = chances.iter().filter(|(length, _)| *length <= room && is_a_stop(&ahead[*length..]));
        let mut runs: Vec<_> = ends
            .map(|&(length, probability)| Candidate { text: ahead[..length].to_owned(), probability })
            .collect();
        // The network may know how a line goes on past a blank, or better than a place that is just found.
        let longest = runs.last()?.text.clone();
        let is_further = |it: &&Candidate| {
            (it.text.starts_with(&longest) || (matched <= FIRM_MATCH && first_word(&it.text) == word))
                && !doubts.iter().any(|doubt| it.text.starts_with(&doubt.rest))
        };
        let further = found.iter().filter(is_further);
        runs.extend(further.map(|it| Candidate { text: it.text.clone(), probability: it.probability }));
        runs.retain(|run| !run.text.contains(BLANK) && !choice::repeats(&run.text, after));
        // No run ends within "10.2", but its confidence is still that of its first word.
        if word.len() < longest.len() && word.chars().nth(1).is_some() && !is_a_stop(&ahead[word.len()..]) {
            runs.push(Candidate { text: word.to_owned(), probability: opening });
        }

        // Bytes of the note with the run, which must be the draft's own and no finding of an earlier day.
        let is_drafted = |sentence: usize, fact: Range<usize>| {
            let in_draft = |byte: usize| byte + place.byte - before.len();
            sentence + matched >= before.len()
                && fact.start >= sentence
                && fact.end <= before.len() + longest.len()
                && !overlaps(&self.unconfirmed, &(in_draft(fact.start)..in_draft(fact.end)))
        };
        let is_allowed = |text: &str| match ahead.strip_prefix(text) {
            Some(rest) => is_a_stop(rest) && cursor.allows_vouched(text, &is_drafted),
            None if text.starts_with(&longest) => cursor.allows_vouched(text, &is_drafted),
            None => cursor.allows(text),
        };
        // The first word can be taken alone, and "Enoxaparin" is false where "Enoxaparin not ordered" is true.
        if cursor.names_a_drug(word) && !cursor.allows_vouched(word, &is_drafted) {
            return None;
        }
        let least = match rival {
            Some(rival) if first_word(&rival.text) == word => threshold,
            _ if found.is_empty() => threshold.max(LEAST_ALONE),
            // The search knows the last note too, so its dissent counts.
            _ => threshold.max(SURE),
        };
        let best = choice::best(&runs, least, is_allowed)?;
        // Rounding must not decide where both have their confidence from the search.
        rival.is_none_or(|it| best.confidence >= SURE.min(it.confidence) - 1e-3).then_some(best)
    }

    /// The length of each run from `start`, word by word to a blank or the end of a line, with its chance.
    fn chances(&self, start: usize, matched: usize, place_chance: f32) -> Vec<(usize, f32)> {
        let text = self.track.text();
        let (mut chances, mut at, mut chance) = (Vec::new(), start, 1.0);
        for (end, _) in self.track.onward(start) {
            let is_next_line = text[at..end].contains('\n') && text[start..at].contains(is_word_character);
            if is_next_line || end - start > LONGEST_RUN {
                break;
            }
            let signs = signs(text, at..end, matched + at - start);
            let weigh =
                |weights: &[f32]| weights.iter().zip(signs).map(|(weight, sign)| weight * sign).sum::<f32>();
            let log_odds = if at > start || matched > FIRM_MATCH {
                weigh(&GOING_ON)
            } else {
                let place = place_chance.clamp(0.01, 0.99);
                weigh(&JUST_FOUND.0) + JUST_FOUND.1 * (place / (1.0 - place)).ln()
            };
            chance /= 1.0 + (-log_odds).exp();
            chances.push((end - start, chance));
            at = end;
        }
        chances
    }
}

/// What bears on whether a word is kept: a constant, the match so far, and whether it opens a line, opens a
/// sentence, is a stop, is a number, and is begun.
fn signs(text: &str, word: Range<usize>, matched: usize) -> [f32; 7] {
    let (behind, own) = (&text[..word.start], &text[word.clone()]);
    let gap = &text[behind.trim_end().len()..word.end - own.trim_start().len()];
    [
        1.0,
        (matched.min(LONGEST_MATCH) as f32).ln_1p(),
        gap.contains('\n').into(),
        (!gap.contains('\n') && !gap.is_empty() && behind.trim_end().ends_with('.')).into(),
        own.ends_with(['.', ',', ';']).into(),
        own.ends_with(char::is_numeric).into(),
        (behind.ends_with(is_word_character) && own.starts_with(is_word_character)).into(),
    ]
}

/// Makes it less likely by `factor` that the note goes on with `rest`, and so with any part of it.
fn doubt(chances: &mut [(usize, f32)], ahead: &str, rest: &str, factor: f32) {
    let doubted = chances.iter().find(|(length, _)| ahead[..*length] == *rest);
    let Some(lost) = doubted.map(|(_, chance)| chance * (1.0 - factor)) else { return };
    for (length, chance) in chances {
        *chance = if *length < rest.len() { *chance - lost } else { *chance * factor } / (1.0 - lost);
    }
}

/// How much of `ahead` fits before the text after the cursor takes over.
fn room_before(ahead: &str, after: &str) -> usize {
    let rest_of_line = after[..after.floor_char_boundary(LONGEST_RUN)].lines().next().unwrap_or_default();
    let Some(next) = words(rest_of_line.trim()).next().map(|it| &rest_of_line.trim()[it]) else {
        return ahead.len();
    };
    let mut in_reach = words(ahead).take_while(|it| it.start <= LONGEST_RUN);
    let meeting = in_reach.find(|it| ahead[it.clone()].trim_start() == next && !is_in_number(ahead, it));
    meeting.map_or(ahead.len(), |it| it.start)
}

fn is_in_number(text: &str, sign: &Range<usize>) -> bool {
    matches!(&text[sign.clone()], "." | ",")
        && text[..sign.start].ends_with(char::is_numeric)
        && text[sign.end..].starts_with(char::is_numeric)
}

/// Whether a run may end before `rest`: never within "10.2" or "c/d/i".
fn is_a_stop(rest: &str) -> bool {
    rest.trim_start_matches(['.', ',', ';', ':', ')']).chars().next().is_none_or(char::is_whitespace)
}

fn overlaps(all: &[Range<usize>], bytes: &Range<usize>) -> bool {
    all.iter().any(|it| it.start < bytes.end && bytes.start < it.end)
}
