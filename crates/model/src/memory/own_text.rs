//! This patient's text: the chart, earlier notes and the note so far.

use super::Followers;
use crate::Token;

const LONGEST_ORDER: usize = 48;
/// How far back a token counts as being in use, whatever precedes it.
const RECENT_TOKENS: usize = 2048;

/// What followed the last zero, one and two tokens of `text` earlier in it, and the longest match beyond.
pub fn recall(text: &[Token]) -> [Followers; 4] {
    let (mut one, mut two, mut longest) = (Vec::new(), Vec::new(), Vec::new());
    let mut longest_order = 3;
    let last = text.last();
    for next in (1..text.len()).filter(|&next| Some(&text[next - 1]) == last) {
        let matching = text[..next].iter().rev().zip(text.iter().rev()).take(LONGEST_ORDER);
        let order = matching.take_while(|(earlier, now)| earlier == now).count();
        one.push(text[next]);
        if order >= 2 {
            two.push(text[next]);
        }
        if order > longest_order {
            longest_order = order;
            longest.clear();
        }
        if order == longest_order {
            longest.push(text[next]);
        }
    }
    let recent = text[text.len().saturating_sub(RECENT_TOKENS)..].to_vec();
    [tally(0, recent), tally(1, one), tally(2, two), tally(longest_order, longest)]
}

fn tally(order: usize, mut tokens: Vec<Token>) -> Followers {
    tokens.sort_unstable();
    let counts = tokens.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as f32)).collect();
    Followers { order, occasions: tokens.len() as f32, counts }
}
