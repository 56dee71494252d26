//! Puts a page's letters into words and lines by where they stand, whatever order they were drawn in.

use std::collections::BTreeMap;

use hayro_interpret::kurbo::Affine;

use super::marks::Letter;
use crate::Unreadable;
use crate::layout::Lines;

/// Gaps, in units of the font's size.
const WORD_GAP: f64 = 0.15;
const COLUMN_GAP: f64 = 0.9;
const PARAGRAPH_PITCH: f64 = 1.7;
/// Lines this far apart are one, as a superscript and its line are.
const SAME_LINE: f64 = 0.5;
const WIDEST_LINE: f64 = 200.0;

struct Word {
    text: String,
    left: f64,
    right: f64,
    baseline: f64,
    size: f64,
    is_struck: bool,
}

/// Slanted writing, such as a watermark, follows the rest, so that it cuts no line.
pub fn text(letters: &[Letter]) -> Result<String, Unreadable> {
    let mut by_degrees: BTreeMap<(u32, i32), Vec<Word>> = BTreeMap::new();
    for letter in letters {
        let degrees = (letter.direction.atan2().to_degrees() / 15.0).round() as i32 * 15;
        add(by_degrees.entry((degrees.unsigned_abs(), degrees)).or_default(), letter, degrees);
    }
    let mut lines = Lines::default();
    by_degrees.into_values().for_each(|words| write_lines(words, &mut lines));
    lines.finish()
}

fn add(words: &mut Vec<Word>, letter: &Letter, degrees: i32) {
    let origin = Affine::rotate(-f64::from(degrees).to_radians()) * letter.origin;
    let Letter { size, is_struck, .. } = *letter;
    let ligatures = ["ff", "fi", "fl", "ffi", "ffl"];
    let text = letter.text.chars().map(|c| match c {
        'ﬀ'..='ﬄ' => ligatures[c as usize - 'ﬀ' as usize].to_owned(),
        c => c.to_string(),
    });
    let continues = |word: &&mut Word| {
        (origin.x - word.right).abs() < WORD_GAP * size
            && (origin.y - word.baseline).abs() < 0.1 * size
            && word.is_struck == is_struck
    };
    let right = origin.x + letter.width;
    match words.last_mut().filter(continues) {
        // A space is the gap that it leaves.
        _ if letter.text.trim().is_empty() => {}
        Some(word) => {
            word.text.extend(text);
            word.right = right;
        }
        None => words.push(Word {
            text: text.collect(),
            left: origin.x,
            right,
            baseline: origin.y,
            size,
            is_struck,
        }),
    }
}

fn write_lines(mut words: Vec<Word>, lines: &mut Lines) {
    let margin = words.iter().map(|word| word.left).fold(f64::INFINITY, f64::min);
    // Narrower than most letters, so that a cell's words end before the next column starts.
    let pitch = 0.4 * words.iter().map(|word| word.size).sum::<f64>() / words.len() as f64;
    words.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let (mut rest, mut above) = (words.as_mut_slice(), f64::NEG_INFINITY);
    while let Some(&Word { baseline: top, size, .. }) = rest.first() {
        let is_beside = |word: &&Word| word.baseline - top <= SAME_LINE * word.size.max(size).min(1.5 * size);
        let count = rest.iter().take_while(is_beside).count().max(1);
        let (line, below) = rest.split_at_mut(count);
        if top - above > PARAGRAPH_PITCH * size {
            lines.end_paragraph();
        }
        above = line[count - 1].baseline;
        line.sort_by(|a, b| a.left.total_cmp(&b.left));
        write_line(line, |word| ((word.left - margin) / pitch).min(WIDEST_LINE) as usize, lines);
        rest = below;
    }
}

/// A PDF marks no cells, so wide gaps are kept as spaces: a value then stays under its heading.
fn write_line(line: &[Word], column_of: impl Fn(&Word) -> usize, lines: &mut Lines) {
    let (mut before, mut column): (Option<&Word>, usize) = (None, 0);
    for word in line {
        // Some programs make bold by drawing twice.
        if before.is_some_and(|it| it.text == word.text && word.left - it.left < 0.1 * word.size) {
            continue;
        }
        let spaces = match before.map(|before| (word.left - before.right) / word.size) {
            None => column_of(word),
            Some(gap) if gap > COLUMN_GAP => column_of(word).saturating_sub(column).max(2),
            Some(gap) => usize::from(gap.abs() > WORD_GAP),
        };
        let continues_strike = word.is_struck && spaces < 2 && before.is_some_and(|it| it.is_struck);
        if !continues_strike {
            let text = if word.is_struck { crate::STRUCK_OUT } else { &word.text };
            lines.write(&" ".repeat(spaces), false);
            lines.write(text, before.is_some_and(|it| it.baseline - word.baseline > 0.15 * it.size));
            column += spaces + text.chars().count();
        }
        before = Some(word);
    }
    lines.end_line();
}
