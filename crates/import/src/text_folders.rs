//! A folder of text files per patient. The folder's name is the patient's id.

use std::sync::LazyLock;

use notewright_store::RowKey;
use regex::Regex;

use crate::error::{Place, Result, quoted};
use crate::sink::{Item, NO_TEXT, Sink, UNDATED_NOTES};
use crate::source::SourceFile;
use crate::{facts, limits, time};

/// A date, and perhaps a time, in a file's name.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"\d{4}[-._]\d\d?[-._]\d\d?|(?:19|2[0-2])\d\d[01]\d[0-3]\d|\d\d?[-.]\d\d?[-.]\d{4}";
    let clock = r"[T _-]?((?:[01]\d|2[0-3])[-:.h]?[0-5]\d(?:[-:.]?[0-5]\d)?)";
    Regex::new(&format!(r"(?:^|\D)(({date})(?:{clock})?)(?:\D|$)")).expect("the pattern is a constant")
});

/// Separates notes from other text files, and leaves each note with its patient's folder first.
/// `alone` says that the import has nothing else, so that the text files must be what was meant.
pub fn sort_out(files: Vec<SourceFile>, alone: bool) -> Result<(Vec<SourceFile>, Vec<SourceFile>)> {
    let is_about_the_export = |file: &SourceFile| {
        ["readme", "license", "licence", "changelog", "sha256sums"]
            .contains(&file.stem.to_lowercase().as_str())
    };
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
    Ok((notes, others))
}

pub fn read(files: &[SourceFile], sink: &mut Sink) -> Result<()> {
    let space = sink.key_space("text file");
    for file in files {
        let patient = file.folders[0].trim();
        let name =
            file.folders[1..].iter().chain([&file.stem]).map(String::as_str).collect::<Vec<_>>().join(" ");
        let key = RowKey::derived(&[&space, patient, &name]);
        let dated = DATE.captures(&name);
        let time = dated.as_ref().map(|parts| {
            let spelled = format!("{} {}", &parts[2], parts.get(3).map_or("", |clock| clock.as_str()));
            let parsed = time::parse(spelled.trim(), sink.context.options.date_order);
            parsed.map_err(|cause| file.error(format!("{} in its name {cause}", quoted(&parts[1]))))
        });
        let text = file.read_text("the note", limits::ROW_BYTES)?;
        let time = time.transpose()?.map(|time| time.moment);
        if time.is_none() {
            sink.remark(UNDATED_NOTES);
        }
        let item = match facts::note(&note_type(&name), &text) {
            Some(note) => Item::row(
                patient,
                key,
                Some(facts::event_or_undated(time, None, sink.context.clock.now, note)),
            ),
            None => Item::retraction(patient, key, NO_TEXT),
        };
        sink.push(&file.path, Place::row(1), item)?;
        sink.weigh(text.len());
    }
    Ok(())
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
