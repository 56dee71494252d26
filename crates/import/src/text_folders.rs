//! A file per note. Its folder's name is the patient's id, unless it is CDA and names its own patient.

use std::io::Read;
use std::sync::LazyLock;

use notewright_documents::{Document, Format, Unreadable};
use notewright_store::RowKey;
use regex::Regex;

use crate::error::{Place, Result, quoted};
use crate::sink::{Item, Message, NO_TEXT, Sink, UNDATED_NOTES};
use crate::source::SourceFile;
use crate::{cda, facts, limits, time};

const TWIN: &str = "the same note as a file of the same name in another format";
const WRAPPED_CDA: &str = "a note in CDA that is wrapped in base64 or a long comment; save it as plain XML";

/// A date, and perhaps a time, in a file's name.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"\d{4}[-._]\d\d?[-._]\d\d?|(?:19|2[0-2])\d\d[01]\d[0-3]\d|\d\d?[-.]\d\d?[-.]\d{4}";
    let clock = r"[T _-]?((?:[01]\d|2[0-3])[-:.h]?[0-5]\d(?:[-:.]?[0-5]\d)?)";
    Regex::new(&format!(r"(?:^|\D)(({date})(?:{clock})?)(?:\D|$)")).expect("the pattern is a constant")
});

/// For a file that may be a note in another format than plain text: whether it can be read.
pub fn recognize(file: &SourceFile) -> Result<Option<Result<(), &'static str>>> {
    let extension = file.extension.as_str();
    if matches!(extension, "csv" | "tsv" | "tab" | "psv" | "json" | "jsonl" | "ndjson") {
        return Ok(None);
    }
    let head = file.head()?;
    let read = match (Format::of(&head), extension) {
        (Ok(Format::Rtf | Format::Pdf | Format::Cda), _) => Ok(()),
        (Err(Unreadable::Word), "doc" | "docx" | "docm" | "odt" | "pages") => Err(Unreadable::Word),
        // Many other kinds of file are such archives.
        (Err(Unreadable::Word), _) => return Ok(None),
        (Err(unreadable), _) => Err(unreadable),
        (_, "rtf" | "pdf" | "html" | "htm" | "xhtml") | (Ok(Format::Html), "doc") => Ok(()),
        (_, "xml" | "cda" | "ccd" | "ccda") => Err(Unreadable::OtherXml),
        (_, "hl7") => Err(Unreadable::Hl7V2),
        (_, "bmp" | "heic" | "webp" | "dcm") => Err(Unreadable::Image),
        (_, "wav" | "mp3" | "m4a" | "mp4") => Err(Unreadable::Recording),
        _ => return Ok(None),
    };
    Ok(Some(read.map_err(Unreadable::reason)))
}

/// Separates notes from other text files, and leaves each note with its patient's folder first.
/// `alone` says that the import has nothing else, so that the text files must be what was meant.
pub fn sort_out(files: Vec<SourceFile>, alone: bool) -> Result<(Vec<SourceFile>, Vec<SourceFile>)> {
    let is_about_the_export = |file: &SourceFile| {
        ["readme", "license", "licence", "changelog", "sha256sums"]
            .contains(&file.stem.to_lowercase().as_str())
            || (file.stem == "index" && !is_plain(file))
    };
    let (self_naming, files): (Vec<_>, Vec<_>) = files.into_iter().partition(names_its_patient);
    let alone = alone && self_naming.is_empty();
    let (mut notes, mut others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| !file.folders.is_empty() && !is_about_the_export(file));
    if let Some(loose) = others.iter().find(|file| alone && notes.is_empty() && !is_about_the_export(file)) {
        return Err(loose.error(
            "nothing says which patient this text is about. Put each patient's files in a folder named \
             after the patient's id, and import the folder that holds those folders",
        ));
    }
    for notes in notes.chunk_by_mut(|a, b| a.root == b.root) {
        // Folders that only wrap the patients' folders, as an archive's top folder does.
        while let Some(wrapper) = notes[0].folders.first().cloned()
            && notes.iter().all(|note| {
                note.folders[0] == wrapper && note.folders.get(1).is_some_and(|it| !DATE.is_match(it))
            })
        {
            notes.iter_mut().for_each(|note| drop(note.folders.remove(0)));
        }
    }
    let is_deep = |note: &SourceFile| note.folders[1..].iter().any(|folder| !DATE.is_match(folder));
    if let Some(deep) = notes.iter().find(|note| alone && is_deep(note)) {
        return Err(deep.error(format!(
            "it is unclear whether folder {} or {} is the patient. Import a folder that holds one folder of files per patient",
            quoted(&deep.folders[0]),
            quoted(&deep.folders[1]),
        )));
    }
    others.extend(notes.extract_if(.., |note| is_deep(note)));
    notes.extend(self_naming);
    Ok((notes, others))
}

pub fn read(files: &[SourceFile], sink: &mut Sink) -> Result<()> {
    let (in_folders, self_naming): (Vec<_>, Vec<_>) = files.iter().partition(|file| !names_its_patient(file));
    let mut cda = cda::Documents::default();
    for file in self_naming {
        match document(file, sink)? {
            Ok(document) => cda.read(file, document, sink)?,
            Err(reason) => sink.send(Message::UnreadFile { file: file.path.clone(), reason })?,
        }
    }
    cda.finish(sink)?;
    // Files that differ only in their extensions may be one note, which is kept as its plain text.
    for twins in in_folders.chunk_by(|a, b| a.folders == b.folders && a.stem == b.stem) {
        let (mut twins, mut seen) = (twins.to_vec(), Vec::new());
        twins.sort_by_key(|file| !is_plain(file));
        twins.into_iter().try_for_each(|file| read_note(file, &mut seen, sink))?;
    }
    Ok(())
}

/// `seen` has the letters and digits of the file's twins.
fn read_note(file: &SourceFile, seen: &mut Vec<String>, sink: &mut Sink) -> Result<()> {
    let patient = file.folders[0].trim();
    let name = file.folders[1..].iter().chain([&file.stem]).map(String::as_str).collect::<Vec<_>>().join(" ");
    let key_name = if is_plain(file) { name.clone() } else { format!("{name}.{}", file.extension) };
    let key = RowKey::derived(&[&sink.key_space("text file"), patient, &key_name]);
    let text = match document(file, sink)? {
        // Its header lay beyond what was looked at, and the folder must not decide whose it is.
        Ok(document) if document.header.is_some() => {
            return sink.send(Message::UnreadFile { file: file.path.clone(), reason: WRAPPED_CDA });
        }
        Ok(document) => document.text,
        Err(reason) => {
            if is_plain(file) {
                sink.send(Message::Retract(key))?;
            }
            return sink.send(Message::UnreadFile { file: file.path.clone(), reason });
        }
    };
    let time = DATE.captures(&name).map(|parts| {
        let spelled = format!("{} {}", &parts[2], parts.get(3).map_or("", |clock| clock.as_str()));
        let parsed = time::parse(spelled.trim(), sink.context.options.date_order);
        parsed.map_err(|cause| file.error(format!("{} in its name {cause}", quoted(&parts[1]))))
    });
    let time = time.transpose()?.map(|time| time.moment);
    if time.is_none() {
        sink.remark(UNDATED_NOTES);
    }
    let letters: String = text.chars().filter(|c| c.is_alphanumeric()).collect();
    let item = match facts::note_of_plain_text(&note_type(&name), &text) {
        Some(_) if !is_plain(file) && seen.contains(&letters) => Item::retraction(patient, key, TWIN),
        Some(note) => {
            Item::row(patient, key, Some(facts::event_or_undated(time, None, sink.context.clock.now, note)))
        }
        None => Item::retraction(patient, key, NO_TEXT),
    };
    seen.push(letters);
    sink.push(&file.path, Place::row(1), item)?;
    sink.weigh(text.len());
    Ok(())
}

/// The file's text, or the reason why it has none.
fn document(file: &SourceFile, sink: &mut Sink) -> Result<Result<Document, &'static str>> {
    let read = if is_plain(file) && matches!(Format::of(&file.head()?), Ok(Format::Text)) {
        let text = file.read_text("the note", limits::ROW_BYTES)?;
        notewright_documents::read(text.as_bytes(), "text/plain; charset=utf-8")
    } else {
        let mut bytes = Vec::new();
        let most = notewright_documents::DOCUMENT_BYTES as u64 + 1;
        file.open(|all| all.take(most).read_to_end(&mut bytes).map_err(|cause| file.error(cause)))?;
        let charset = file.encoding().map_or("", |encoding| encoding.name());
        notewright_documents::read(&bytes, &format!("{}; charset={charset}", file.extension))
    };
    if read.as_ref().is_ok_and(|it| it.is_partial) {
        sink.remark(format!(
            "{}: scanned pages or attachments were not read; the note says where.",
            file.path
        ));
    }
    if read.as_ref().is_ok_and(|it| it.has_bad_bytes) {
        sink.remark(format!("{}: some characters could not be read, and show as \u{fffd}.", file.path));
    }
    Ok(read.map_err(Unreadable::reason))
}

fn is_plain(file: &SourceFile) -> bool {
    matches!(file.extension.as_str(), "txt" | "text" | "md")
}

/// A file that cannot be opened gets its error when it is read.
fn names_its_patient(file: &SourceFile) -> bool {
    file.head().is_ok_and(|head| notewright_documents::names_its_patient(&head))
}

/// Note types are offered for every patient, so only words known to name a kind of note are kept:
/// the rest of a file's name may be a person's.
fn note_type(name: &str) -> String {
    const WORDS: &str = "admission anesthesia clinic consult consultation discharge ecg echo emergency history imaging \
        letter note nursing nutrition operative pathology pharmacy physical physician procedure progress radiology \
        referral report soap summary therapy transfer visit";
    let name = name.to_lowercase();
    let words: Vec<&str> = name
        .split(|c: char| !c.is_alphabetic())
        .filter(|it| WORDS.split(' ').any(|word| word == *it))
        .collect();
    let mut note_type = words.join(" ");
    note_type.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    note_type
}
