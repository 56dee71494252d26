//! CDA files, each of which names its own patient, time, type and author. Their folders count for nothing.

use notewright_chart::{Fact, Patient};
use notewright_documents::{Document, Identifier, Subject};
use notewright_store::RowKey;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Place, Result, quoted};
use crate::sink::{Item, Message, NO_TEXT, Sink, UNDATED_NOTES};
use crate::source::SourceFile;
use crate::{facts, time};

const SOCIAL_SECURITY: &str = "2.16.840.1.113883.4.1";
const NO_PATIENT: &str =
    "a note in CDA whose header does not identify its patient; export it with the patient's id";

#[derive(Default)]
pub struct Documents {
    /// For each patient's id: who gave it out, and whether that document also had a name and a birth date.
    authorities: FxHashMap<String, (String, bool)>,
    replaced: Vec<RowKey>,
}

impl Documents {
    pub fn read(&mut self, file: &SourceFile, document: Document, sink: &mut Sink) -> Result<()> {
        let header = document.header.unwrap_or_default();
        let Some((id, authority)) = patient_id(&header.patient, file) else {
            return sink.send(Message::UnreadFile { file: file.path.clone(), reason: NO_PATIENT });
        };
        let is_described = header.patient.name.is_some() && header.patient.birth.is_some();
        let first = self.authorities.entry(id.clone()).or_insert((authority.clone(), is_described));
        // Where both documents describe the person, the store compares them.
        if first.0 != authority && !(first.1 && is_described) && !sink.context.options.same_patients {
            let doubt =
                "two organizations gave it out, and no name and date of birth show that both mean one person";
            let collision = notewright_store::Error::Collision { id, doubt };
            return Err(Error::Collision { file: file.path.clone(), collision });
        }

        let clock = sink.context.clock;
        let parse = |text: &String| {
            let spelled = time::parse(text, None);
            spelled
                .map(|it| clock.local(it))
                .map_err(|cause| file.error(format!("{} in its header {cause}", quoted(text))))
        };
        let time = header.time.as_ref().map(parse).transpose()?;
        let written = header.written.iter().map(parse).collect::<Result<Vec<_>>>()?;
        let finished = written.into_iter().chain(time).max_by_key(|moment| moment.end);
        let patient = Patient {
            id: id.clone(),
            name: header.patient.name,
            sex: header.patient.sex.as_deref().and_then(facts::sex),
            birth: header.patient.birth.as_ref().map(parse).transpose()?.map(facts::birth),
            ..Patient::default()
        };
        sink.push(&file.path, Place::row(1), Item::patient(patient))?;

        let space = sink.key_space("CDA");
        // Some systems give one id to all kinds of document.
        let note_type = header.note_type.unwrap_or_default();
        let key_of =
            |it: &Identifier| RowKey::of(&space, &format!("{id} {note_type} {} {}", it.root, it.extension));
        // A root alone may be the id of the system, which all of its documents share.
        let own_id = header.id.as_ref().filter(|it| !it.extension.is_empty() || it.root.contains('-'));
        let key = own_id.map_or_else(|| RowKey::derived(&[&space, &id, &document.text]), key_of);
        self.replaced.extend(header.replaces.iter().map(key_of).filter(|replaced| *replaced != key));
        let item = match facts::note_of_plain_text(&note_type, &document.text) {
            Some(Fact::Note(mut note)) => {
                (note.author, note.is_addendum) = (header.author, header.is_addendum);
                Item::row(
                    &id,
                    key,
                    Some(facts::event_or_undated(time, finished, clock.now, Fact::Note(note))),
                )
            }
            _ => Item::retraction(&id, key, NO_TEXT),
        };
        if finished.is_none() {
            sink.remark(UNDATED_NOTES);
        }
        sink.push(&file.path, Place::row(1), item)?;
        sink.weigh(document.text.len());
        Ok(())
    }

    /// Takes off the record what later versions replace, in whichever order the files came.
    pub fn finish(self, sink: &mut Sink) -> Result<()> {
        self.replaced.into_iter().try_for_each(|key| sink.send(Message::Retract(key)))
    }
}

/// The id and who gave it out. Of several, the one that the file's folder is named for, or else the first.
fn patient_id(patient: &Subject, file: &SourceFile) -> Option<(String, String)> {
    // A root alone is an id only as a UUID. Otherwise it names an organization, and all of its patients.
    let ids = patient.ids.iter().filter_map(|id| match (id.extension.as_str(), id.root.as_str()) {
        (_, SOCIAL_SECURITY) => None,
        ("", root) => root.contains('-').then_some((root, root)),
        own => Some(own),
    });
    let named = ids.clone().find(|(id, _)| file.folders.iter().any(|folder| folder.trim() == *id));
    if let Some((id, authority)) = named.or(ids.clone().next()) {
        return Some((id.to_owned(), authority.to_owned()));
    }
    // An id shows in addresses and lists, where a social security number must not.
    let number = patient.ids.iter().find(|id| id.root == SOCIAL_SECURITY && !id.extension.is_empty())?;
    let person =
        [&number.extension, patient.name.as_ref()?, patient.birth.as_ref()?].map(String::as_str).join("\n");
    Some((format!("cda-{:016x}", xxh3_64(person.as_bytes())), SOCIAL_SECURITY.to_owned()))
}
