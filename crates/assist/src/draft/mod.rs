//! Draft: the rest of a note, in the site's structure, with nothing in it that nobody has recorded.
//!
//! A language model left to write freely would make up a history and an examination, and no filter could
//! tell. So every piece is a heading, a row of the chart, the patient's own earlier text, the site's usual
//! wording, or a blank.

mod carry;
mod discharge;
mod fields;
pub mod follow_up;
mod introduction;
mod outline;
mod phrases;
mod resume;
mod template;
mod update;
mod values;

use notewright_chart::Chart;
use notewright_model::ModelError;
use notewright_text::{ChartRow, Document, Section, Topic, sections, sex_word};

use crate::check::Reading;
use crate::known::Known;
use crate::rule::Cursor;
use carry::Carrier;
use fields::{List, join};
pub use follow_up::update_pasted;
use outline::Heading;
pub use outline::{OutlineCounter, Outlines};
pub use phrases::{BUILT_IN_PHRASES, FIELDS, expand, expand_within, has_unknown_field};
use template::Template;

pub const BLANK: &str = "***";
const MOST_PROBLEMS_ASSESSED: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub text: String,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Headings, punctuation and linking words.
    Structure,
    Chart(ChartRow),
    /// From this earlier note of the patient, and so perhaps no longer true.
    Carried(ChartRow),
    /// Carried from this note's examination, which nobody has confirmed today.
    Unconfirmed(ChartRow),
    /// The site's usual wording for such a note.
    Usual,
    /// In the place of earlier wording. Its text may be a blank, or empty where words were struck.
    Revised(Revision),
    Blank,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    /// Empty for an addition.
    pub was: String,
    /// A short sentence for the clinician.
    pub reason: String,
    pub row: Option<ChartRow>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Note,
    Section,
}

/// Why a draft ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    EndOfNote,
    EndOfSection,
    NothingToAdd,
    Cancelled,
}

pub struct Drafter<'a> {
    pub note_type: &'a str,
    pub author: Option<&'a str>,
    pub chart: &'a Chart,
    pub known: &'a Known,
    pub outlines: &'a Outlines,
    pub reading: &'a mut Reading,
}

/// The note as it grows.
struct Page<'a> {
    text: String,
    template: Option<&'a Template>,
    carrier: Carrier<'a>,
    /// The chart's lists that have a heading of their own, and those that are on the page already.
    headed: Vec<List>,
    written: Vec<List>,
}

impl Drafter<'_> {
    /// Hands each piece to `emit`, which returns false to cancel.
    pub fn draft(
        &mut self,
        before: &str,
        extent: Extent,
        emit: &mut dyn FnMut(Piece) -> bool,
    ) -> Result<Stop, ModelError> {
        let whole = discharge::write(self.known, self.note_type, before, extent)
            .or_else(|| follow_up::write(self.known, self.note_type, self.author, before, extent));
        if let Some(pieces) = whole {
            return Ok(match extent {
                _ if pieces.is_empty() => Stop::NothingToAdd,
                _ if !pieces.into_iter().all(&mut *emit) => Stop::Cancelled,
                Extent::Note => Stop::EndOfNote,
                Extent::Section => Stop::EndOfSection,
            });
        }
        let typed = sections(before);
        let typed_titles: Vec<_> = typed.iter().map(|section| section.title.as_str()).collect();
        let (known, outlines) = (self.known, self.outlines);
        let template = template::choose(outlines.templates(self.note_type), &known.facts.reader, before);
        let mut headings = outline::remaining(outlines, template, self.note_type, known, &typed_titles);
        let all_titles =
            typed_titles.iter().copied().chain(headings.iter().map(|heading| heading.title.as_str()));
        let mut page = Page {
            text: before.to_owned(),
            template,
            carrier: Carrier::new(known),
            headed: all_titles.filter_map(|title| List::under(title, &known.facts.reader)).collect(),
            written: typed
                .iter()
                .filter(|it| !it.body.is_empty())
                .filter_map(|it| List::under(&it.title, &known.facts.reader))
                .collect(),
        };
        let mut pieces = match typed.last() {
            Some(current) if current.body.is_empty() => {
                let space = if before.ends_with(char::is_whitespace) {
                    ""
                } else if before.ends_with(':') {
                    " "
                } else {
                    "\n"
                };
                self.body(&current.title, space, &mut page)?
            }
            Some(current) => self.rest_of_body(&current.title, &before[current.body.start..], &mut page),
            None if before.trim().is_empty() => page.usual(known, "", ""),
            None if template.is_some_and(|it| it.is_of_a_procedure()) => page.usual(known, "", before),
            None => {
                // Prose without a heading stands for the note's opening story.
                let story = headings.iter().position(|heading| Topic::of(&heading.title) == Topic::Story);
                headings.drain(..story.map_or(0, |story| story + 1));
                self.rest_of_body("", before, &mut page)
            }
        };
        if extent == Extent::Section {
            headings.truncate(usize::from(before.trim().is_empty() && pieces.is_empty()));
        }
        let mut headings = headings.into_iter();
        loop {
            for piece in
                pieces.into_iter().filter(|it| !it.text.is_empty() || matches!(it.origin, Origin::Revised(_)))
            {
                page.text += &piece.text;
                if !emit(piece) {
                    return Ok(Stop::Cancelled);
                }
            }
            let Some(heading) = headings.next() else { break };
            pieces = self.section(&heading, &mut page)?;
        }
        Ok(match extent {
            _ if page.text.len() == before.len() => Stop::NothingToAdd,
            Extent::Note => Stop::EndOfNote,
            Extent::Section => Stop::EndOfSection,
        })
    }

    fn section(&mut self, heading: &Heading, page: &mut Page) -> Result<Vec<Piece>, ModelError> {
        let has_breaks = page.text[page.text.trim_end().len()..].matches('\n').count();
        let breaks = if page.text.is_empty() { 0 } else { heading.breaks_before.saturating_sub(has_breaks) };
        let label = "\n".repeat(breaks) + &heading.label;
        match &heading.space_before_body {
            Some(space) => self.body(&heading.title, &(label + space), page),
            None => Ok(vec![Piece::structure(label)]),
        }
    }

    /// `lead` and then a whole section's text.
    fn body(&mut self, title: &str, lead: &str, page: &mut Page) -> Result<Vec<Piece>, ModelError> {
        let text = format!("{}{lead}", page.text);
        let is_on_own_line = text.ends_with('\n');
        let (topic, own_list) = (Topic::of(title), List::under(title, &self.known.facts.reader));
        let carried = if is_carried(topic) { page.carrier.section(title, "") } else { Vec::new() };
        let usual = page.usual(self.known, title, "");
        let mut list = |list: List| {
            let is_new =
                !page.written.contains(&list) && (own_list == Some(list) || !page.headed.contains(&list));
            page.written.push(list);
            if is_new { list.write(self.chart, is_on_own_line) } else { Vec::new() }
        };
        let or = |one: Vec<Piece>, other: Vec<Piece>| if one.is_empty() { other } else { one };
        let or_blank = |pieces: Vec<Piece>| or(pieces, vec![Piece::blank()]);
        let parts = match topic {
            _ if let Some(value) = self.expected_value(&text) => vec![value],
            Topic::Problems => vec![or(list(List::Problems), page.carrier.section(title, ""))],
            _ if let Some(own) = own_list => vec![list(own)],
            Topic::Story if usual.is_empty() => {
                vec![introduction::write(self.known, self.reading, &text)?, vec![Piece::blank()]]
            }
            Topic::Examination => vec![list(List::Vitals), or_blank(or(carried, usual))],
            Topic::Objective => vec![list(List::Vitals), or_blank(or(carried, usual)), list(List::Labs)],
            Topic::Assessment if carried.is_empty() => vec![self.problems_to_assess(&text), usual],
            _ => vec![or(carried, usual)],
        };
        let separator = if topic == Topic::Story { " " } else { "\n" };
        let body = or_blank(join(parts.into_iter().filter(|part| !part.is_empty()), separator));
        Ok([Piece::structure(lead)].into_iter().chain(body).collect())
    }

    /// `typed` is the section's text, up to the end of the page.
    fn rest_of_body(&self, title: &str, typed: &str, page: &mut Page) -> Vec<Piece> {
        let carried =
            if is_carried(Topic::of(title)) { page.carrier.section(title, typed) } else { Vec::new() };
        let rest = if carried.is_empty() { page.usual(self.known, title, typed) } else { carried };
        if !rest.is_empty() {
            return rest;
        }
        let text = page.text.as_str();
        let is_finished =
            text.trim_end_matches(' ').ends_with(['.', '!', '?', '\n']) || text.trim_end().ends_with(BLANK);
        let space = Piece::structure(if text.ends_with(char::is_whitespace) { "" } else { " " });
        if let Some(value) = self.expected_value(text) {
            return [value, vec![Piece::structure(" "), Piece::blank()]].concat();
        }
        let unlisted = List::under(title, &self.known.facts.reader)
            .map(|list| list.unlisted(self.known, typed))
            .unwrap_or_default();
        if !unlisted.is_empty() && (is_finished || text.trim_end().ends_with([',', ';'])) {
            return [vec![space], join(unlisted, if text.ends_with('\n') { "\n" } else { "; " })].concat();
        }
        if is_finished { Vec::new() } else { vec![space, Piece::blank()] }
    }

    fn expected_value(&self, text: &str) -> Option<Vec<Piece>> {
        // A list has a form of its own in a draft.
        let (rest, row) = Cursor::new(self.known, text, &Document::default())
            .answer()
            .filter(|(_, row)| row.0 != Section::Allergies)?;
        let sex = self.chart.sex.filter(|_| row.0 == Section::Patient && rest.ends_with("old"));
        let sex = sex.map(|sex| format!(" {}", sex_word(sex))).unwrap_or_default();
        Some(vec![Piece::from_chart(rest + &sex, self.known.row(row))])
    }

    /// Each problem with a blank after it, unless an earlier section has done so.
    fn problems_to_assess(&self, text: &str) -> Vec<Piece> {
        let problems = List::Problems.items(self.chart).into_iter().take(MOST_PROBLEMS_ASSESSED);
        let line =
            |problem: Piece| vec![Piece::structure("- "), problem, Piece::structure(": "), Piece::blank()];
        let lines = problems.filter(|problem| !text.contains(&format!("- {}: ", problem.text))).map(line);
        join(lines, "\n")
    }
}

impl Page<'_> {
    fn usual(&self, known: &Known, title: &str, typed: &str) -> Vec<Piece> {
        self.template.map(|it| it.offer(&known.facts.reader, title, typed)).unwrap_or_default()
    }
}

fn is_carried(topic: Topic) -> bool {
    matches!(topic, Topic::Examination | Topic::Objective | Topic::Assessment | Topic::Lasting)
}

impl Piece {
    /// `text` as its blanks, and the pieces of `origin` between them.
    fn around_blanks(text: &str, origin: &Origin) -> Vec<Self> {
        let parts =
            text.split(BLANK).map(|it| [Self::blank(), Self { text: it.into(), origin: origin.clone() }]);
        parts.flatten().skip(1).filter(|piece| !piece.text.is_empty()).collect()
    }

    fn structure(text: impl Into<String>) -> Self {
        Self { text: text.into(), origin: Origin::Structure }
    }

    fn from_chart(text: impl Into<String>, row: ChartRow) -> Self {
        Self { text: text.into(), origin: Origin::Chart(row) }
    }

    fn blank() -> Self {
        Self { text: BLANK.into(), origin: Origin::Blank }
    }
}
