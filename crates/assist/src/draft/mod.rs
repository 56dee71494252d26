//! Draft: the rest of a note, in the site's structure, with nothing in it that nobody has recorded.
//!
//! A language model left to write freely would make up a history and an examination, and no filter could
//! tell. So every piece is a heading, a row of the chart, the patient's own earlier text, or a blank.

mod carry;
mod discharge;
mod fields;
mod follow_up;
mod introduction;
mod outline;
mod resume;
mod update;

use notewright_chart::Chart;
use notewright_model::ModelError;
use notewright_text::{ChartRow, Document, Section, Topic, sections, sex_word};

use crate::check::Reading;
use crate::known::Known;
use crate::rule::Cursor;
pub use fields::{BUILT_IN_PHRASES, expand};
use fields::{List, join};
pub use follow_up::update_pasted;
use outline::Heading;
pub use outline::{OutlineCounter, Outlines};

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
struct Page {
    text: String,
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
        let mut headings = outline::remaining(self.outlines, self.note_type, self.known, &typed_titles);
        let all_titles =
            typed_titles.iter().copied().chain(headings.iter().map(|heading| heading.title.as_str()));
        let mut page = Page {
            text: before.to_owned(),
            headed: all_titles.filter_map(|title| List::of(Topic::of(title))).collect(),
            written: typed
                .iter()
                .filter(|it| !it.body.is_empty())
                .filter_map(|it| List::of(Topic::of(&it.title)))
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
            Some(current) => self.rest_of_body(&current.title, &before[current.body.clone()], before),
            None if before.trim().is_empty() => Vec::new(),
            None => {
                // Prose without a heading stands for the note's opening story.
                let story = headings.iter().position(|heading| Topic::of(&heading.title) == Topic::Story);
                headings.drain(..story.map_or(0, |story| story + 1));
                self.rest_of_body("", before, before)
            }
        };
        if extent == Extent::Section {
            headings.truncate(usize::from(before.trim().is_empty()));
        }
        let mut headings = headings.into_iter();
        loop {
            for piece in pieces.into_iter().filter(|piece| !piece.text.is_empty()) {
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
        let topic = Topic::of(title);
        let mut list = |list: List| {
            let is_new = !page.written.contains(&list)
                && (List::of(topic) == Some(list) || !page.headed.contains(&list));
            page.written.push(list);
            if is_new { list.write(self.chart, is_on_own_line) } else { Vec::new() }
        };
        let carried = || carry::section(self.known, self.note_type, title, "");
        let or_blank = |pieces: Vec<Piece>| if pieces.is_empty() { vec![Piece::blank()] } else { pieces };
        let parts = match topic {
            _ if let Some(value) = self.expected_value(&text) => vec![value],
            Topic::Story => vec![introduction::write(self.known, self.reading, &text)?, vec![Piece::blank()]],
            Topic::Problems => {
                vec![Some(list(List::Problems)).filter(|it| !it.is_empty()).unwrap_or_else(carried)]
            }
            Topic::Medications | Topic::Allergies | Topic::Labs | Topic::Vitals => {
                List::of(topic).map(list).into_iter().collect()
            }
            Topic::Examination => vec![list(List::Vitals), or_blank(carried())],
            Topic::Objective => vec![list(List::Vitals), or_blank(carried()), list(List::Labs)],
            Topic::Assessment => vec![
                Some(carried()).filter(|it| !it.is_empty()).unwrap_or_else(|| self.problems_to_assess(&text)),
            ],
            Topic::Lasting => vec![carried()],
            Topic::Passing => Vec::new(),
        };
        let separator = if topic == Topic::Story { " " } else { "\n" };
        let body = or_blank(join(parts.into_iter().filter(|part| !part.is_empty()), separator));
        Ok([Piece::structure(lead)].into_iter().chain(body).collect())
    }

    fn rest_of_body(&self, title: &str, typed: &str, text: &str) -> Vec<Piece> {
        let topic = Topic::of(title);
        let carried = carry::section(
            self.known,
            self.note_type,
            title,
            &text[text.trim_end().len() - typed.trim_end().len()..],
        );
        let is_carried =
            matches!(topic, Topic::Examination | Topic::Objective | Topic::Assessment | Topic::Lasting);
        if is_carried && !carried.is_empty() {
            return carried;
        }
        let is_finished =
            text.trim_end_matches(' ').ends_with(['.', '!', '?', '\n']) || text.trim_end().ends_with(BLANK);
        let space = Piece::structure(if text.ends_with(char::is_whitespace) { "" } else { " " });
        if let Some(value) = self.expected_value(text) {
            return [value, vec![Piece::structure(" "), Piece::blank()]].concat();
        }
        let unlisted = List::of(topic).map(|list| list.unlisted(self.known, typed)).unwrap_or_default();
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

impl Piece {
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
