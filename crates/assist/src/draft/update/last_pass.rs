//! Whatever Check would still find in a revised text becomes a blank, with the finding as its reason.

use crate::check::{Finding, Review};
use crate::draft::{BLANK, Origin, Piece, Revision};
use crate::known::Known;

/// A blank can change how its neighbours read, but seldom more than once.
const MOST_ROUNDS: usize = 8;

pub fn blank_findings(known: &Known, mut pieces: Vec<Piece>) -> Vec<Piece> {
    for _ in 0..MOST_ROUNDS {
        let text: String = pieces.iter().map(|it| it.text.as_str()).collect();
        let read = |text: &str| Review::new(known, text, &known.facts.reader.read(text)).by_rules().findings;
        // A last line reads differently while it is still being typed.
        let mut findings = read(&format!("{text}\n"));
        if findings.is_empty() {
            findings = read(&text);
        }
        if findings.is_empty() {
            break;
        }
        for finding in findings.iter().rev() {
            pieces = blank(pieces, finding);
        }
    }
    pieces
}

fn blank(pieces: Vec<Piece>, finding: &Finding) -> Vec<Piece> {
    let (mut all, mut start, mut blank) = (Vec::new(), 0, BLANK);
    let why = |was: &str| {
        let (reason, row) = (finding.message.clone(), finding.evidence.first().cloned());
        Origin::Revised(Revision { was: was.to_owned(), reason, row })
    };
    for piece in pieces {
        let within = |at: usize| at.saturating_sub(start).min(piece.text.len());
        let (from, to) = (within(finding.bytes.start), within(finding.bytes.end));
        start += piece.text.len();
        if from == to {
            all.push(piece);
            continue;
        }
        let (head, tail, blank) = (&piece.text[..from], &piece.text[to..], std::mem::take(&mut blank));
        if let Origin::Revised(revision) = &piece.origin {
            all.push(Piece { text: format!("{head}{blank}{tail}"), origin: why(&revision.was) });
        } else {
            let kept = |text: &str| {
                (!text.is_empty()).then(|| Piece { text: text.into(), origin: piece.origin.clone() })
            };
            all.extend(kept(head));
            all.push(Piece { text: blank.into(), origin: why(&piece.text[from..to]) });
            all.extend(kept(tail));
        }
    }
    all
}
