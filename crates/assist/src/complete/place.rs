//! Finds the clinician's place in a draft that they follow, leave and come back to.
//!
//! A hidden Markov model over the draft's words: the writer is either at one of them, or away in words of
//! their own, having left at one. A long match, the section and the last place all weigh in that way.

use std::collections::HashMap;
use std::ops::Range;

use super::choice::is_word_character;

/// So many of the last words decide the place, which bounds a keystroke's work.
const WORDS_READ: usize = 128;
/// The chance that one who is at a word writes it: within a sentence, at the start of one, and of a line.
const KEPT: [f32; 3] = [0.955, 0.8, 0.85];
/// The chance of coming back at the next such word.
const RETURN: [f32; 3] = [0.015, 0.04, 0.05];
/// What is left of that chance for each word passed over, and at the start of a line for each line.
const PAST_A_WORD: f32 = 0.88;
const PAST_A_LINE: f32 = 0.3;
/// The chance of going on at any other word.
const LEAP: f32 = 0.04;
/// The odds of a place grow so much if the text after the cursor comes within so many words of it.
const LEADS_TO_AFTER: (f32, usize) = (3.0, 12);

#[derive(Clone, Copy, PartialEq)]
enum Opens {
    Nothing,
    Sentence,
    Line,
}

struct Word {
    /// With the white space before it.
    bytes: Range<usize>,
    /// Equal for equal words, whatever their white space.
    spelling: usize,
    opens: Opens,
    is_blank: bool,
}

pub struct Track {
    text: String,
    words: Vec<Word>,
    spellings: HashMap<String, usize>,
}

/// Where the draft goes on from the cursor.
pub struct Place {
    pub byte: usize,
    /// That the note goes on with the draft's next word.
    pub chance: f32,
}

/// For each word of the draft, the chance of being at it and of having left at it.
struct Belief {
    at: Vec<f32>,
    away: Vec<f32>,
}

impl Track {
    /// `is_blank` says of a word's bytes whether the writer must fill them in.
    pub fn new(text: String, is_blank: impl Fn(Range<usize>) -> bool) -> Self {
        let mut spellings = HashMap::new();
        let word = |bytes: Range<usize>| {
            let (whole, fresh) = (&text[bytes.clone()], spellings.len());
            let body = whole.trim_start();
            let opens = match () {
                () if bytes.start == 0 || whole.contains('\n') => Opens::Line,
                () if body.len() < whole.len() && text[..bytes.start].ends_with('.') => Opens::Sentence,
                () => Opens::Nothing,
            };
            let is_blank = is_blank(bytes.end - body.len()..bytes.end);
            Word { spelling: *spellings.entry(body.to_owned()).or_insert(fresh), bytes, opens, is_blank }
        };
        let words = words(text.trim_end()).map(word).collect();
        Self { text, words, spellings }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn bytes(&self) -> usize {
        2 * self.text.len()
            + size_of_val(&self.words[..])
            + self.spellings.len() * size_of::<(String, usize)>()
    }

    /// The end of each word from `byte` up to a blank, with the chance that one who got so far writes it too.
    pub fn onward(&self, byte: usize) -> impl Iterator<Item = (usize, f32)> {
        let rest = self.words[self.words.partition_point(|it| it.bytes.end <= byte)..].iter();
        rest.take_while(|it| !it.is_blank).map(|it| (it.bytes.end, KEPT[it.opens as usize]))
    }

    pub fn place(&self, before: &str, after: &str) -> Option<Place> {
        let mut typed: Vec<_> = words(before).map(|it| &before[it]).collect();
        let begun = typed.pop_if(|it| it.ends_with(|it: char| it.is_whitespace() || is_word_character(it)));
        let begun = begun.unwrap_or_default();
        let (count, skipped) = (self.words.len(), typed.len().saturating_sub(WORDS_READ));
        let mut belief = Belief { at: vec![0.0; count + 1], away: vec![0.0; count + 1] };
        if skipped == 0 {
            belief.at[0] = 1.0;
        } else {
            belief.away.fill(1.0 / count.max(1) as f32);
        }
        for word in &typed[skipped..] {
            self.expect(&mut belief);
            self.observe(&mut belief, word);
        }
        self.expect(&mut belief);

        let leads_to_after = self.leading_to(after);
        let mut total = belief.away.iter().sum::<f32>() * chance_as_own(begun);
        // By what comes next: its weight in all, and its likeliest place with that one's weight.
        let mut next: HashMap<&str, (f32, usize, f32)> = HashMap::new();
        for (index, word) in self.words.iter().enumerate() {
            if word.is_blank || !self.text[word.bytes.clone()].starts_with(begun) {
                continue;
            }
            let mut weight = belief.at[index] * if leads_to_after[index] { LEADS_TO_AFTER.0 } else { 1.0 };
            total += weight;
            let byte = word.bytes.start + begun.len();
            let mut end = word.bytes.end;
            if byte == end {
                let Some((further, kept)) = self.onward(byte).next() else { continue };
                (end, weight) = (further, weight * kept);
            }
            let (sum, best, most) = next.entry(&self.text[byte..end]).or_insert((0.0, byte, 0.0));
            *sum += weight;
            if weight > *most {
                (*best, *most) = (byte, weight);
            }
        }
        let (sum, byte, _) = next.into_values().max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))?;
        (sum > 0.0).then(|| Place { byte, chance: sum / total })
    }

    /// Afterwards `at` is the chance of writing that word next, and `away` of writing one's own.
    fn expect(&self, Belief { at, away }: &mut Belief) {
        let end = self.words.len();
        away[end] += std::mem::take(&mut at[end]);
        for (index, word) in self.words.iter().enumerate() {
            let kept = if word.is_blank { 0.0 } else { at[index] * KEPT[word.opens as usize] };
            away[index] += at[index] - kept;
            at[index] = kept;
        }
        let leap = LEAP * away.iter().sum::<f32>() / end.max(1) as f32;
        let (mut by_word, mut by_line) = (0.0, 0.0);
        for (index, word) in self.words.iter().enumerate() {
            by_word += away[index];
            by_line += away[index];
            let is_line = word.opens == Opens::Line;
            if !word.is_blank {
                at[index] += leap + RETURN[word.opens as usize] * if is_line { by_line } else { by_word };
                by_word = significant(by_word * PAST_A_WORD);
            }
            if is_line {
                by_line = significant(by_line * PAST_A_LINE);
            }
        }
    }

    fn observe(&self, Belief { at, away }: &mut Belief, typed: &str) {
        let spelling = self.spellings.get(typed.trim_start()).copied();
        for (index, word) in self.words.iter().enumerate().rev() {
            at[index + 1] = match spelling == Some(word.spelling) {
                true if self.text[word.bytes.clone()] == *typed => at[index],
                true => 0.05 * at[index],
                false => 0.0,
            };
        }
        at[0] = 0.0;
        let own = chance_as_own(typed);
        away.iter_mut().for_each(|it| *it *= own);
        let total = at.iter().chain(&*away).sum::<f32>().max(f32::MIN_POSITIVE);
        at.iter_mut().chain(away).for_each(|it| *it = significant(*it / total));
    }

    /// For each word, whether the first words of `after` come soon after it.
    fn leading_to(&self, after: &str) -> Vec<bool> {
        let opening: Vec<_> =
            words(after).take(3).map(|it| self.spellings.get(after[it].trim_start()).copied()).collect();
        let mut leads = vec![false; self.words.len()];
        for (index, three) in self.words.windows(3).enumerate() {
            if three.iter().map(|it| Some(it.spelling)).eq(opening.iter().copied()) {
                leads[index.saturating_sub(LEADS_TO_AFTER.1)..index].fill(true);
            }
        }
        leads
    }
}

/// Each is any white space, then a run of word characters or one sign. The last may be white space alone.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let from = |start: usize| {
        let body = text[start..].trim_start();
        let length = match body.chars().next() {
            Some(sign) if !is_word_character(sign) => sign.len_utf8(),
            _ => body.find(|it| !is_word_character(it)).unwrap_or(body.len()),
        };
        (start < text.len()).then(|| start..text.len() - body.len() + length)
    };
    std::iter::successors(from(0), move |last| from(last.end))
}

/// Roughly, the chance that a word of the writer's own begins so.
fn chance_as_own(word: &str) -> f32 {
    let body = word.trim_start();
    let space = match () {
        () if word.is_empty() => 1.0,
        () if word.contains('\n') => 0.04,
        () if body.len() < word.len() => 0.65,
        () => 0.3,
    };
    let letters = match body.chars().next() {
        None => 1.0,
        Some('.' | ',') => 0.3,
        _ => [0.04, 0.2, 0.25, 0.4, 0.5, 0.6].iter().take(body.chars().count()).product(),
    };
    space * letters
}

/// Subnormal numbers are very slow to compute with.
fn significant(chance: f32) -> f32 {
    if chance < 1e-12 { 0.0 } else { chance }
}
