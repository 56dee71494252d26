//! Which headings a note goes on with: those of the patient's last note of its type, or the site's.

use std::collections::{BTreeMap, BTreeSet};

use notewright_chart::{Chart, Note};
use notewright_model::memory::FEWEST_PATIENTS;
use serde::{Deserialize, Serialize};

use super::topic::Topic;
use crate::facts::{self, Known};
use crate::sections::{NoteSection, sections, title_has};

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
        "CHIEF COMPLAINT, HISTORY OF PRESENT ILLNESS, PAST MEDICAL HISTORY, MEDICATIONS, ALLERGIES, SOCIAL HISTORY, VITAL SIGNS, PHYSICAL EXAMINATION, LABS, ASSESSMENT AND PLAN",
    ),
    ("", "SUBJECTIVE, MEDICATIONS, ALLERGIES, VITAL SIGNS, PHYSICAL EXAMINATION, LABS, ASSESSMENT AND PLAN"),
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Heading {
    pub title: String,
    pub label: String,
    pub breaks_before: usize,
    /// None for a heading that only gathers those below it.
    pub space_before_body: Option<String>,
}

/// By note type and title, the headings that follow it in three patients' notes or more, commonest first.
/// The empty title is the note's start, and None its end.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outlines(BTreeMap<String, BTreeMap<String, Vec<Option<Heading>>>>);

/// Counts patients for each note type, title and next heading.
#[derive(Default)]
pub struct OutlineCounter(BTreeMap<(String, String, Option<Heading>), u32>);

impl OutlineCounter {
    pub fn add_patient(&mut self, notes: &[Note]) {
        let mut steps = BTreeSet::new();
        for note in notes {
            let headings = headings(&note.text);
            let titles =
                [String::new()].into_iter().chain(headings.iter().map(|heading| heading.title.clone()));
            let followers = headings.iter().cloned().map(Some).chain((!headings.is_empty()).then_some(None));
            steps.extend(
                titles
                    .zip(followers)
                    .map(|(title, next)| (note.note_type.trim().to_lowercase(), title, next)),
            );
        }
        steps.into_iter().for_each(|step| *self.0.entry(step).or_default() += 1);
    }

    pub fn finish(self) -> Outlines {
        let mut steps: Vec<_> =
            self.0.into_iter().filter(|(_, patients)| *patients >= FEWEST_PATIENTS).collect();
        steps.sort_by_key(|(_, patients)| std::cmp::Reverse(*patients));
        let mut outlines = Outlines::default();
        for ((note_type, title, next), _) in steps {
            outlines.0.entry(note_type).or_default().entry(title).or_default().push(next);
        }
        outlines
    }
}

/// The headings after those that are `typed`, none of them twice.
pub fn remaining(
    outlines: &Outlines,
    note_type: &str,
    chart: &Chart,
    known: &Known,
    typed: &[&str],
) -> Vec<Heading> {
    let note_type = note_type.trim().to_lowercase();
    let is_enough = |headings: &Vec<Heading>| headings.len() >= FEWEST_HEADINGS;
    let own = chart
        .notes
        .iter()
        .rev()
        .find(|note| note.note_type.trim().to_lowercase() == note_type)
        .map(|note| headings(&note.text));
    let site = || Some(outlines.walk(&note_type, &[])).filter(is_enough);
    let mut headings = match (own.filter(is_enough), outlines.walk(&note_type, typed)) {
        (Some(own), _) => after(own, typed),
        (None, going_on) if !typed.is_empty() && !going_on.is_empty() => going_on,
        (None, _) => after(site().unwrap_or_else(|| usual(&note_type)), typed),
    };
    // A heading can state a fact too, as "LEFT KNEE:" and "Warfarin:" do.
    let is_current =
        |label: &str| known.drugs.mentions(label).iter().all(|drug| known.is_ordered(&drug.ingredients));
    let mut seen: BTreeSet<String> = typed.iter().map(|&title| title.to_owned()).collect();
    headings.retain(|it| {
        is_current(&it.label)
            && facts::allows(known, "", &it.label.to_uppercase())
            && seen.insert(it.title.clone())
    });
    headings.truncate(MOST_HEADINGS);
    headings
}

impl Outlines {
    fn walk(&self, note_type: &str, typed: &[&str]) -> Vec<Heading> {
        let mut headings: Vec<Heading> = Vec::new();
        let mut title = typed.last().copied().unwrap_or_default();
        while let Some(followers) = self.0.get(note_type).and_then(|by_title| by_title.get(title)) {
            let is_new = |next: &Heading| {
                !typed.contains(&next.title.as_str()) && headings.iter().all(|it| it.title != next.title)
            };
            let Some(Some(next)) = followers.iter().find(|next| next.as_ref().is_none_or(is_new)) else {
                break;
            };
            title = &next.title;
            headings.push(next.clone());
        }
        headings
    }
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
