//! Which headings a first note goes on with: the site's, or built-in ones.

use std::collections::{BTreeMap, BTreeSet};

use notewright_chart::{Note, Person, are_enough_people};
use notewright_text::{Document, NoteSection, Topic, sections, title_has};
use serde::{Deserialize, Serialize};

use super::fields::List;
use super::template::{Template, TemplateCounter};
use crate::known::Known;
use crate::rule::Cursor;

/// A heading belongs to a site's outline if one patient in so many has it.
const RAREST_HEADING: usize = 12;
/// Fewer headings than this are no structure to follow.
const FEWEST_HEADINGS: usize = 3;
const MOST_HEADINGS: usize = 40;

/// For a site that has taught nothing: words of the note type, and the headings. The last one fits any type.
const USUAL: [(&str, &str); 6] = [
    (
        "discharge",
        "DISCHARGE DIAGNOSES, HOSPITAL COURSE, ALLERGIES, LABS, DISCHARGE MEDICATIONS, CONDITION, FOLLOW-UP",
    ),
    (
        "operative operation procedure surgery",
        "PREOPERATIVE DIAGNOSIS, POSTOPERATIVE DIAGNOSIS, PROCEDURE, ANESTHESIA, INDICATIONS, FINDINGS, DESCRIPTION, COMPLICATIONS",
    ),
    ("radiology imaging echo ecg", "EXAMINATION, INDICATION, COMPARISON, FINDINGS, IMPRESSION"),
    ("nursing", "SUBJECTIVE, VITAL SIGNS, MEDICATIONS, ALLERGIES, ASSESSMENT, PLAN"),
    (
        "admission consult consultation history h&p emergency",
        "CHIEF COMPLAINT, HISTORY OF PRESENT ILLNESS, PAST MEDICAL HISTORY, HOME MEDICATIONS, MEDICATIONS, ALLERGIES, SOCIAL HISTORY, VITAL SIGNS, PHYSICAL EXAMINATION, LABS, ASSESSMENT AND PLAN",
    ),
    ("", "SUBJECTIVE, MEDICATIONS, ALLERGIES, VITAL SIGNS, PHYSICAL EXAMINATION, LABS, ASSESSMENT AND PLAN"),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Heading {
    pub title: String,
    pub label: String,
    pub breaks_before: usize,
    /// None for a heading that only gathers those below it.
    pub space_before_body: Option<String>,
}

/// The site's usual headings and passages, by note type.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Outlines {
    headings: BTreeMap<String, Vec<Heading>>,
    templates: BTreeMap<String, Vec<Template>>,
}

const FORMAT_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Versioned {
        format_version: u32,
        headings: BTreeMap<String, Vec<Heading>>,
        templates: BTreeMap<String, Vec<Template>>,
    },
    /// The first format had no number.
    Headings(BTreeMap<String, Vec<Heading>>),
}

impl TryFrom<Stored> for Outlines {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        match stored {
            Stored::Versioned { format_version: FORMAT_VERSION, headings, templates } => {
                Ok(Self { headings, templates })
            }
            Stored::Versioned { .. } => Err("the outlines are from a newer release"),
            Stored::Headings(headings) => Ok(Self { headings, templates: BTreeMap::new() }),
        }
    }
}

impl From<Outlines> for Stored {
    fn from(Outlines { headings, templates }: Outlines) -> Self {
        Self::Versioned { format_version: FORMAT_VERSION, headings, templates }
    }
}

impl Outlines {
    pub(super) fn templates(&self, note_type: &str) -> &[Template] {
        self.templates.get(&type_key(note_type)).map_or(&[], Vec::as_slice)
    }
}

#[derive(Default)]
pub struct OutlineCounter {
    /// By note type, the headings of each patient's newest note of that type.
    headings: BTreeMap<String, Vec<(Person, Vec<Heading>)>>,
    templates: TemplateCounter,
}

impl OutlineCounter {
    /// `notes` are newest first. Where a name or a number was taken out, they have a control character.
    pub fn add_patient(&mut self, person: &Person, notes: &[Note]) {
        let mut types = BTreeSet::new();
        for note in notes.iter().filter(|note| types.insert(type_key(&note.note_type))) {
            let outline = (person.clone(), distinct_headings(&note.text));
            self.headings.entry(type_key(&note.note_type)).or_default().push(outline);
        }
        self.templates.add_patient(person, notes);
    }

    pub fn finish(self) -> Outlines {
        let typical =
            |(note_type, all): (String, Vec<_>)| Some((note_type, most_typical(&all, FEWEST_HEADINGS)?));
        Outlines {
            headings: self.headings.into_iter().filter_map(typical).collect(),
            templates: self.templates.finish(),
        }
    }
}

pub fn distinct_headings(text: &str) -> Vec<Heading> {
    let mut titles = BTreeSet::new();
    headings(text).into_iter().filter(|heading| titles.insert(heading.title.clone())).collect()
}

/// The outline that overlaps most with the others, without the headings that few people have. A real
/// note's is coherent, where the commonest headings together would hold synonyms.
pub fn most_typical(outlines: &[(Person, Vec<Heading>)], fewest_headings: usize) -> Option<Vec<Heading>> {
    let mut holders: BTreeMap<&str, Vec<&Person>> = BTreeMap::new();
    for (person, headings) in outlines {
        headings.iter().for_each(|heading| holders.entry(&heading.title).or_default().push(person));
    }
    let usual_length = holders.values().map(Vec::len).sum::<usize>() as f32 / outlines.len() as f32;
    holders.retain(|_, all| {
        all.len() >= outlines.len() / RAREST_HEADING && are_enough_people(all.iter().copied())
    });
    let count = |heading: &Heading| holders.get(heading.title.as_str()).map_or(0, Vec::len);
    let overlap = |outline: &Vec<Heading>| {
        outline.iter().map(count).sum::<usize>() as f32 / (outline.len() as f32 + usual_length)
    };
    let common = outlines
        .iter()
        .map(|(_, outline)| outline.iter().filter(|heading| count(heading) > 0).cloned().collect());
    common
        .filter(|headings: &Vec<_>| headings.len() >= fewest_headings)
        .max_by(|one, other| overlap(one).total_cmp(&overlap(other)))
}

/// The headings after those that are `typed`, none of them twice.
pub fn remaining(
    outlines: &Outlines,
    template: Option<&Template>,
    note_type: &str,
    known: &Known,
    typed: &[&str],
) -> Vec<Heading> {
    let note_type = type_key(note_type);
    let site = template.map(|it| &it.headings).or(outlines.headings.get(&note_type));
    let outline = site.cloned().unwrap_or_else(|| {
        let is_empty = |heading: &Heading| {
            known.facts.chart.home_medications.is_empty()
                && !known.facts.lacks(notewright_chart::Part::HomeMedications)
                && List::under(&heading.title, &known.facts.reader) == Some(List::HomeMedications)
        };
        usual(&note_type).into_iter().filter(|heading| !is_empty(heading)).collect()
    });
    let mut headings = after(outline, typed);
    // A heading can state a fact too, as "LEFT KNEE:" and "Warfarin:" do.
    let start = Cursor::new(known, "", &Document::default());
    let is_current = |label: &str| {
        let document = known.facts.reader.read(label);
        let mut drugs =
            document.mentions().filter_map(|(_, _, it)| it.drug()).filter(|it| it.class.is_none());
        drugs.all(|drug| known.facts.orders_of(drug).any(|order| order.is_active()))
    };
    let mut seen: BTreeSet<String> = typed.iter().map(|&title| title.to_owned()).collect();
    headings.retain(|it| {
        is_current(&it.label) && start.allows(&it.label.to_uppercase()) && seen.insert(it.title.clone())
    });
    headings.truncate(MOST_HEADINGS);
    headings
}

pub fn type_key(note_type: &str) -> String {
    note_type.trim().to_lowercase()
}

/// What follows the last heading that the note already has, under that title or another for the same topic.
fn after(mut outline: Vec<Heading>, typed: &[&str]) -> Vec<Heading> {
    let is_typed = |heading: &Heading| {
        let topic = Topic::of(&heading.title);
        let is_distinct = !matches!(topic, Topic::Lasting | Topic::Passing) && heading.title != "plan";
        typed.iter().any(|&title| title == heading.title || (is_distinct && Topic::of(title) == topic))
    };
    outline.split_off(outline.iter().rposition(is_typed).map_or(0, |last| last + 1))
}

fn usual(note_type: &str) -> Vec<Heading> {
    let labels = USUAL
        .iter()
        .find(|(words, _)| words.is_empty() || title_has(&note_type.replace('/', " "), words))
        .map_or("", |it| it.1);
    headings(&labels.split(", ").map(|label| format!("\n\n{label}:\n-")).collect::<String>())
}

fn headings(text: &str) -> Vec<Heading> {
    let sections = sections(text);
    let heading = |(number, section): (usize, &NoteSection)| {
        let before = &text[..section.label.start];
        let space = &text[section.label.end..section.body.start];
        let gathers_others = section.body.is_empty()
            && number + 1 < sections.len()
            && !text[section.label.end..].starts_with("\n\n");
        let breaks = |space: &str| space.matches('\n').count().min(2);
        let plain_space = if text[..section.label.end].ends_with(':') {
            " ".repeat(space.len().clamp(1, 2))
        } else {
            "\n".to_owned()
        };
        Heading {
            title: section.title.clone(),
            label: text[section.label.clone()].to_owned(),
            breaks_before: if number == 0 { 2 } else { breaks(&before[before.trim_end().len()..]) },
            space_before_body: (!gathers_others)
                .then(|| if space.contains('\n') { "\n".repeat(breaks(space)) } else { plain_space }),
        }
    };
    sections.iter().enumerate().map(heading).collect()
}
