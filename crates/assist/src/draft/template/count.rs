//! Gathers a sample of the notes of each type and each procedure, and finds their templates.

use std::collections::{BTreeMap, BTreeSet};

use notewright_chart::{DrugNames, Note, Person, are_enough_people};
use notewright_text::{Reader, names_a_procedure, sections};

use super::{Name, Template, name_at_start, passage, procedure};
use crate::draft::fields::List;
use crate::draft::outline::{distinct_headings, most_typical, type_key};

/// Patients come in a random order, and so many show what most notes have.
const NOTES_SAMPLED: usize = 48;
const BYTES_PER_NOTE: usize = 12 << 10;
/// Bounds time and memory, however many types and procedures a site has.
const MOST_BYTES: usize = 32 << 20;

pub struct TemplateCounter {
    reader: Reader,
    /// By note type and procedure, with one note at most of each patient.
    samples: BTreeMap<(String, Name), Vec<(Person, String)>>,
    bytes: usize,
}

impl Default for TemplateCounter {
    fn default() -> Self {
        Self { reader: Reader::new(DrugNames::built_in()), samples: BTreeMap::new(), bytes: 0 }
    }
}

impl TemplateCounter {
    /// `notes` are newest first.
    pub fn add_patient(&mut self, person: &Person, notes: &[Note]) {
        let mut given = BTreeSet::new();
        for note in notes.iter().filter(|note| !note.is_addendum) {
            if self.bytes >= MOST_BYTES {
                return;
            }
            let text = &note.text[..note.text.floor_char_boundary(BYTES_PER_NOTE)];
            let own = (type_key(&note.note_type), procedure(&self.reader, text).unwrap_or_default());
            // A procedure counts once towards its type, or the commonest would be offered for all the others.
            let general = (!self.samples.contains_key(&own)).then(|| (own.0.clone(), Name::new()));
            for group in [own].into_iter().chain(general).filter(|group| given.insert(group.clone())) {
                let sample = self.samples.entry(group).or_default();
                if sample.len() < NOTES_SAMPLED {
                    sample.push((person.clone(), text.to_owned()));
                    self.bytes += text.len();
                }
            }
        }
    }

    /// By note type.
    pub fn finish(self) -> BTreeMap<String, Vec<Template>> {
        let mut templates = BTreeMap::<_, Vec<_>>::new();
        for ((note_type, procedure), sample) in &self.samples {
            if let Some(template) = self.template(procedure, sample) {
                templates.entry(note_type.clone()).or_default().push(template);
            }
        }
        templates
    }

    fn template(&self, procedure: &Name, sample: &[(Person, String)]) -> Option<Template> {
        if !are_enough_people(sample.iter().map(|(person, _)| person)) {
            return None;
        }
        let mut by_title = BTreeMap::<String, Vec<(&Person, &str)>>::new();
        for (person, text) in sample {
            for (title, body) in self.bodies(text) {
                by_title.entry(title).or_default().push((person, body));
            }
        }
        let shared = |(title, bodies): (String, Vec<_>)| {
            let passage = passage::shared(&self.reader, &bodies, sample.len() / 2 + 1)?;
            List::under(&title, &self.reader).is_none().then_some((title, passage))
        };
        let passages: BTreeMap<_, _> = by_title.into_iter().filter_map(shared).collect();
        (!passages.is_empty()).then(|| {
            let outlines: Vec<_> =
                sample.iter().map(|(person, text)| (person.clone(), distinct_headings(text))).collect();
            let headings = most_typical(&outlines, 1).unwrap_or_default();
            Template { procedure: procedure.clone(), headings, passages }
        })
    }

    /// The longest text under each title, without the procedure's name.
    fn bodies<'a>(&self, text: &'a str) -> BTreeMap<String, &'a str> {
        let sections = sections(text);
        let opening = text[..sections.first().map_or(text.len(), |first| first.label.start)].trim();
        let mut bodies = BTreeMap::from([(String::new(), opening)]);
        for section in sections {
            let body = &text[section.body];
            let name = names_a_procedure(&section.title).then(|| name_at_start(&self.reader, body)).flatten();
            let body = body[name.map_or(0, |(_, length)| length)..].trim_start();
            let longest = bodies.entry(section.title).or_default();
            if body.len() > longest.len() {
                *longest = body;
            }
        }
        bodies
    }
}
