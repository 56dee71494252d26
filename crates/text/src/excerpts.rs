//! A ward note as sentences, each under the problem or label that it was written under.

use std::ops::Range;

use notewright_chart::lexer::{Token, lex};

use crate::words::is_listed;
use crate::{Document, Label, Line, Mention, layout};

const MOST_LABEL_TOKENS: usize = 14;

pub struct Stretch<'a> {
    pub label: Option<Label>,
    /// The problems or the system, as written. Several where headings stand directly above each other.
    pub problems: Vec<&'a str>,
    pub sentences: Vec<Excerpt<'a>>,
}

#[derive(Clone)]
pub struct Excerpt<'a> {
    pub line: &'a Line,
    pub bytes: Range<usize>,
}

impl<'a> Excerpt<'a> {
    pub fn text(&self) -> &'a str {
        &self.line.text[self.bytes.clone()]
    }

    pub fn mentions(&self) -> impl Iterator<Item = &'a Mention> + use<'a> {
        let bytes = self.bytes.clone();
        self.line.mentions.iter().filter(move |it| bytes.contains(&it.span.start))
    }
}

/// How a line begins. Places count tokens.
struct Start {
    words: Range<usize>,
    body: usize,
    label: Option<Label>,
    is_bullet: bool,
    is_hashed: bool,
    is_numbered: bool,
    /// Its words are followed by a colon or a dash, and are no sentence.
    is_titled: bool,
}

impl Start {
    fn of(tokens: &[Token]) -> Self {
        let first = layout::opening(tokens).start;
        let is_hashed = tokens.first().is_some_and(|it| it.is("#"));
        let is_numbered = first > 0 && tokens[0].figures().is_some();
        let is_separator = |&at: &usize| {
            let is_clock =
                tokens[at - 1].figures().is_some() && tokens.get(at + 1).is_some_and(|it| it.is_joined);
            let is_spaced = tokens.get(at + 1).is_none_or(|it| !it.is_joined);
            tokens[at].is(":") && !is_clock
                || tokens[at].is("-") && !tokens[at].is_joined && is_spaced
                || tokens[at].is(".") && is_spaced
        };
        let separator = (first + 1..tokens.len().min(first + MOST_LABEL_TOKENS)).find(is_separator);
        let words = first..separator.unwrap_or(tokens.len());
        let is_prose = tokens[words.clone()].iter().any(|it| is_listed("verb", &it.plain));
        Self {
            label: Label::of_tokens(&tokens[words.clone()]),
            body: separator.map_or(tokens.len(), |at| at + 1),
            is_bullet: first > 0 && !is_hashed && !is_numbered,
            is_titled: !is_prose && separator.is_some_and(|at| !tokens[at].is(".")),
            words,
            is_hashed,
            is_numbered,
        }
    }
}

pub fn stretches(document: &Document) -> Vec<Stretch<'_>> {
    let lines: Vec<_> = document.lines.iter().map(|(_, line)| (&**line, lex(&line.text))).collect();
    let has_plan = lines.iter().any(|(_, tokens)| Start::of(tokens).label == Some(Label::Plan));
    let under = |label| Stretch { label, problems: Vec::new(), sentences: Vec::new() };
    let (mut all, mut current) = (Vec::new(), under(None));
    let (mut is_in_plan, mut follows_heading) = (false, false);
    for (number, (line, tokens)) in lines.iter().enumerate() {
        let start = Start::of(tokens);
        let mut open = |next| all.push(std::mem::replace(&mut current, next));
        let mut body = start.body;
        let was_heading = std::mem::take(&mut follows_heading);
        if start.words.is_empty() {
            if !current.sentences.is_empty() {
                all.push(std::mem::replace(&mut current, under(is_in_plan.then_some(Label::Plan))));
            }
            continue;
        } else if start.label.is_some() && !start.is_bullet {
            is_in_plan |= start.label == Some(Label::Plan);
            open(under(start.label));
        } else if start.is_hashed
            || is_in_plan && start.is_numbered
            || start.is_titled
                && !start.is_bullet
                && (is_in_plan || !has_plan && current.label.is_none() && number > 0)
        {
            if !(was_heading && start.is_hashed) {
                all.push(std::mem::replace(&mut current, under(Some(Label::Plan))));
            }
            current
                .problems
                .push(&line.text[tokens[start.words.start].start..tokens[start.words.end - 1].end()]);
            follows_heading = body == tokens.len();
        } else {
            body = start.words.start;
        }
        let rest = &tokens[body..];
        let excerpt =
            |it: Range<usize>| Excerpt { line, bytes: rest[it.start].start..rest[it.end - 1].end() };
        current.sentences.extend(layout::sentences(rest).into_iter().map(excerpt));
    }
    all.push(current);
    all
}

/// Whether a heading names an organ system, and so no diagnosis.
pub fn is_system(heading: &str) -> bool {
    let is_one = |it: &Token| is_listed("system", &it.plain) || is_listed("service", &it.plain);
    lex(heading).iter().filter(|it| it.is_word()).all(is_one)
}
