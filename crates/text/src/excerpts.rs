//! A ward note as sentences, each under the problem or label that it was written under.

use std::ops::Range;

use notewright_chart::lexer::{Token, lex};

use crate::words::is_listed;
use crate::{Claim, Document, Label, Line, Mention, Sign, Tell, layout};

const MOST_LABEL_TOKENS: usize = 14;
/// Of a note's title, or a signature.
const MOST_TITLE_WORDS: usize = 8;
/// Of a problem's name that opens a paragraph.
const MOST_NAME_TOKENS: usize = 6;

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

    /// It tells who saw or was told what, and nothing of the illness.
    pub fn is_attestation(&self) -> bool {
        let text = self.text();
        Sign::Visit.is_in(text) || Sign::Signing.opens(text) || Tell::Attestation.is_in(text)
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
    /// Its first sentence is a bare name, as in "Atrial fib. Rate is fine."
    is_named: bool,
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
            is_named: !is_prose
                && first == 0
                && words.len() <= MOST_NAME_TOKENS
                && tokens[words.clone()].iter().all(|it| it.figures().is_none())
                && separator.is_some_and(|at| tokens[at].is(".") && at + 1 < tokens.len())
                && layout::sentences(tokens).first().is_some_and(|it| it.end <= words.end + 1),
            words,
            is_hashed,
            is_numbered,
        }
    }
}

pub fn stretches(document: &Document) -> Vec<Stretch<'_>> {
    let lines: Vec<_> = document.lines.iter().map(|(_, line)| (&**line, lex(&line.text))).collect();
    let opens_with_name = |number: usize| {
        let (line, tokens) = &lines[number];
        let start = Start::of(tokens);
        let is_action = |it: &(Tell, _)| {
            matches!(
                it.0,
                Tell::Order | Tell::Event | Tell::Intent | Tell::Code | Tell::Pronoun | Tell::Attestation
            )
        };
        start.is_named && !Tell::all_in(&line.text[..tokens[start.words.end].start]).iter().any(is_action)
    };
    let plan = lines.iter().position(|(_, tokens)| Start::of(tokens).label == Some(Label::Plan));
    let has_plan = plan.is_some();
    // One such paragraph may be any short sentence. Several are a way of writing.
    let has_names =
        plan.is_some_and(|plan| (plan..lines.len()).filter(|&it| opens_with_name(it)).count() > 1);
    let under = |label| Stretch { label, problems: Vec::new(), sentences: Vec::new() };
    let (mut all, mut current) = (Vec::new(), under(None));
    let (mut is_in_plan, mut follows_heading) = (false, false);
    for (number, (line, tokens)) in lines.iter().enumerate() {
        let start = Start::of(tokens);
        let was_opening = current.sentences.is_empty() && current.problems.is_empty();
        let heads_system = start.is_titled
            && current.label != Some(Label::Examination)
            && is_system(&line.text[..tokens[start.words.end].start]);
        let mut open = |next| all.push(std::mem::replace(&mut current, next));
        let mut body = start.body;
        let was_heading = std::mem::take(&mut follows_heading);
        if start.words.is_empty() {
            if !current.sentences.is_empty() {
                all.push(std::mem::replace(&mut current, under(is_in_plan.then_some(Label::Plan))));
            }
            continue;
        } else if start.label.is_none() && is_title_or_signature(line, number, lines.len()) {
            continue;
        } else if start.label.is_some() && !start.is_bullet {
            is_in_plan |= start.label == Some(Label::Plan);
            open(under(start.label));
        } else if start.is_hashed
            || is_in_plan && start.is_numbered
            || is_in_plan && has_names && was_opening && opens_with_name(number)
            || start.is_titled
                && !start.is_bullet
                && (is_in_plan || !has_plan && number > 0 && (current.label.is_none() || heads_system))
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

fn is_title_or_signature(line: &Line, number: usize, count: usize) -> bool {
    let text = &line.text;
    let is_title = number == 0 && (Tell::Title.is_in(text) || Tell::AdmissionType.is_in(text));
    text.split_whitespace().count() <= MOST_TITLE_WORDS
        && !line.mentions.iter().any(|it| matches!(it.claim, Claim::Age(_) | Claim::Drug(_)))
        && !Tell::Reason.is_in(text)
        && (is_title || number + 2 >= count && Sign::Credential.is_in(text) && !Tell::FollowUp.is_in(text))
}

/// Whether a heading names an organ system, and so no diagnosis.
pub fn is_system(heading: &str) -> bool {
    let is_one = |it: &Token| is_listed("system", &it.plain) || is_listed("service", &it.plain);
    lex(heading).iter().filter(|it| it.is_word()).all(is_one)
}
