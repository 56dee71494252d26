//! Tables of wordings, and how they are found in text.
//!
//! A table's entry is `meaning: wording, wording`, and may go on over indented lines. In a wording, `(a|b|)` is
//! a choice, `_` is any number, a `;` between words is a comma, `$name` is a choice that a line `$name = a|b` has defined, and a word with a
//! capital letter counts only in that case. Hyphens in the text do not matter, and its end counts as a full stop.

use std::collections::HashMap;

use crate::lexer::{Shape, Token, lex};

pub struct Lexicon<T> {
    nodes: Vec<Node<T>>,
}

pub struct Match<'l, T> {
    /// In tokens.
    pub length: usize,
    /// In the order of the table, and never empty.
    pub meanings: &'l [T],
}

struct Node<T> {
    plain: HashMap<String, usize>,
    exact: HashMap<String, usize>,
    /// Figures that touch the word before: "PO2" is not "PO 2".
    joined: HashMap<String, usize>,
    any_number: Option<usize>,
    meanings: Vec<T>,
}

impl<T> Default for Lexicon<T> {
    fn default() -> Self {
        Self { nodes: vec![Node::new()] }
    }
}

impl<T: Clone> Lexicon<T> {
    /// # Panics
    /// If `meaning` does not know an entry's. Tables are compiled in, and a test loads each.
    pub fn from_table(table: &'static str, meaning: impl Fn(&'static str) -> Option<T>) -> Self {
        let mut lexicon = Self::default();
        for (head, wordings) in entries(table) {
            let meaning = meaning(head).unwrap_or_else(|| panic!("\"{head}\" means nothing in its table"));
            wordings.iter().for_each(|wording| lexicon.insert(wording, meaning.clone()));
        }
        lexicon
    }
}

impl<T> Lexicon<T> {
    /// `wording` has no choices.
    pub fn insert(&mut self, wording: &str, meaning: T) {
        let tokens = lex(wording);
        let mut node = 0;
        for (index, token) in tokens.iter().enumerate() {
            let fresh = self.nodes.len();
            let here = &mut self.nodes[node];
            node = if token.is("_") {
                *here.any_number.get_or_insert(fresh)
            } else if is_part_of_a_word(&tokens, index) {
                *here.joined.entry(token.plain.to_string()).or_insert(fresh)
            } else if token.text.contains(char::is_uppercase) {
                *here.exact.entry(token.text.to_owned()).or_insert(fresh)
            } else {
                *here.plain.entry(token.plain.to_string()).or_insert(fresh)
            };
            if node == fresh {
                self.nodes.push(Node::new());
            }
        }
        if node > 0 {
            self.nodes[node].meanings.push(meaning);
        }
    }

    /// The longest wording that `tokens` begin with.
    pub fn longest(&self, tokens: &[Token]) -> Option<Match<'_, T>> {
        let (length, node) = self.follow(0, tokens, 0)?;
        Some(Match { length, meanings: &self.nodes[node].meanings })
    }

    /// The first meaning of that wording, and its length.
    pub fn read(&self, tokens: &[Token]) -> Option<(&T, usize)> {
        self.longest(tokens).map(|found| (&found.meanings[0], found.length))
    }

    /// The first meaning of each wording in `tokens`, with the token that it starts at and its length.
    pub fn read_all<'l>(&'l self, tokens: &[Token]) -> Vec<(&'l T, std::ops::Range<usize>)> {
        let (mut all, mut at) = (Vec::new(), 0);
        while at < tokens.len() {
            let found = self.read(&tokens[at..]);
            all.extend(found.map(|(meaning, length)| (meaning, at..at + length)));
            at += found.map_or(1, |(_, length)| length);
        }
        all
    }

    fn follow(&self, node: usize, tokens: &[Token], at: usize) -> Option<(usize, usize)> {
        let here = &self.nodes[node];
        let mut best = (!here.meanings.is_empty()).then_some((at, node));
        let Some(token) = tokens.get(at) else {
            return best.or(here
                .plain
                .get(".")
                .filter(|stop| !self.nodes[**stop].meanings.is_empty())
                .map(|stop| (at, *stop)));
        };
        let is_hyphen = at > 0 && token.is("-") && token.is_joined;
        let is_abbreviations_dot =
            at > 0 && token.is(".") && token.is_joined && tokens[at - 1].text.len() <= 4;
        let steps = [
            here.exact.get(token.text).copied(),
            here.joined.get(&*token.plain).copied().filter(|_| is_part_of_a_word(tokens, at)),
            here.plain.get(&*token.plain).copied(),
            here.any_number.filter(|_| token.number().is_some()),
            (is_hyphen || is_abbreviations_dot).then_some(node),
        ];
        for next in steps.into_iter().flatten() {
            let found = self.follow(next, tokens, at + 1).filter(|found| *found != (at + 1, node));
            if let Some(found) = found.filter(|found| best.is_none_or(|best| found.0 > best.0)) {
                best = Some(found);
            }
        }
        best
    }
}

impl<T> Node<T> {
    fn new() -> Self {
        Self {
            plain: HashMap::new(),
            exact: HashMap::new(),
            joined: HashMap::new(),
            any_number: None,
            meanings: Vec::new(),
        }
    }
}

fn is_part_of_a_word(tokens: &[Token], at: usize) -> bool {
    at > 0 && tokens[at].is_joined && matches!(tokens[at].shape, Shape::Number(_)) && tokens[at - 1].is_word()
}

/// Each entry's meaning, with its wordings spelled out.
pub fn entries(table: &'static str) -> Vec<(&'static str, Vec<String>)> {
    let mut joined: Vec<(&str, String)> = Vec::new();
    for line in table.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        match joined.last_mut().filter(|_| line.starts_with(' ')) {
            Some((_, body)) => *body += &line[line.len() - line.trim_start().len() - 1..],
            None => {
                let separator = if line.starts_with('$') { " = " } else { ":" };
                let (head, body) = line.split_once(separator).unwrap_or((line, ""));
                joined.push((head, body.to_owned()));
            }
        }
    }
    let (mut choices, entries): (Vec<_>, Vec<_>) =
        joined.into_iter().partition(|(head, _)| head.starts_with('$'));
    // A choice may use those before it.
    choices.reverse();
    let spell_out = |body: String| {
        let body =
            choices.iter().fold(body, |body, (name, choice)| body.replace(name, &format!("({choice})")));
        body.split(", ")
            .flat_map(expand)
            .map(|wording| wording.replace(" ; ", " , "))
            .filter(|wording| !wording.trim().is_empty())
            .collect()
    };
    entries.into_iter().map(|(head, body)| (head, spell_out(body))).collect()
}

fn expand(pattern: &str) -> Vec<String> {
    let Some(open) = pattern.find('(') else { return vec![pattern.trim().to_owned()] };
    let (mut depth, mut start, mut options) = (0, open + 1, Vec::new());
    for (at, sign) in pattern.char_indices().skip_while(|&(at, _)| at < open) {
        depth += i32::from(sign == '(') - i32::from(sign == ')');
        if (sign == '|' && depth == 1) || depth == 0 {
            options.push(&pattern[start..at]);
            start = at + 1;
        }
        if depth == 0 {
            break;
        }
    }
    options
        .into_iter()
        .flat_map(|option| expand(&[&pattern[..open], option, &pattern[start..]].concat()))
        .collect()
}

#[test]
fn finds_the_longest_wording() {
    let table = "$unit = h|hours\n# A comment\nspan: (for|x) _ $unit,\n  over night\ngas: po2\nsymbol: K";
    let lexicon = Lexicon::from_table(table, Some);
    let read = |text| lexicon.read(&lex(text)).map(|(meaning, length)| (*meaning, length));
    assert_eq!(read("For two hours or so"), Some(("span", 3)));
    assert_eq!(read("x48h."), Some(("span", 3)));
    assert_eq!(read("over-night"), Some(("span", 3)));
    assert_eq!([read("pO2 80"), read("PO 2 tabs")], [Some(("gas", 2)), None]);
    assert_eq!([read("K 4"), read("k 4")], [Some(("symbol", 1)), None]);
}
