//! Gives an export's FHIR files to `notewright_fhir`, and its rows to the writer.

use notewright_chart::RowKey;
use notewright_fhir::Settings;
pub use notewright_fhir::{FORMAT, recognize};

use crate::error::{Error, Place, Result};
use crate::limits;
use crate::sink::{Item, Message, Sink};
use crate::source::SourceFile;
use crate::table::for_each_line;

pub fn read(files: &[SourceFile], sink: &mut Sink) -> Result<()> {
    let settings = Settings {
        clock: sink.context.clock,
        key_space: sink.key_space(FORMAT),
        same_patients: sink.context.options.same_patients,
        is_lenient: false,
    };
    notewright_fhir::read(files, &settings, sink)
}

impl notewright_fhir::Source for SourceFile {
    type Error = Error;

    fn path(&self) -> &str {
        &self.path
    }

    fn root(&self) -> usize {
        self.root
    }

    fn for_each_document(&self, on_json: &mut dyn FnMut(Option<u64>, &str) -> Result<()>) -> Result<()> {
        if matches!(self.extension.as_str(), "ndjson" | "jsonl") {
            for_each_line(self, limits::RESOURCE_BYTES, |line, json| on_json(Some(line.row), json))
        } else {
            on_json(None, &self.read_text("the JSON document", limits::DOCUMENT_BYTES)?)
        }
    }
}

impl notewright_fhir::Sink<Error> for Sink<'_> {
    fn push(&mut self, file: &str, place: Place, item: Item, bytes: usize) -> Result<()> {
        Sink::push(self, file, place, item)?;
        self.weigh(bytes);
        Ok(())
    }

    fn merge(&mut self, replaced: String, survivor: String) -> Result<()> {
        Sink::merge(self, replaced, survivor)
    }

    fn retract(&mut self, key: RowKey) -> Result<()> {
        self.send(Message::Retract(key))
    }

    fn remark(&mut self, remark: &str) {
        Sink::remark(self, remark);
    }

    fn show_progress(&self) {
        Sink::show_progress(self);
    }
}

impl From<notewright_fhir::Error> for Error {
    fn from(error: notewright_fhir::Error) -> Error {
        match error {
            notewright_fhir::Error::File { file, cause } => Error::file(&file, cause),
            notewright_fhir::Error::Row { file, place, cause } => Error::Row { file, place, cause },
            notewright_fhir::Error::Collision { file, id, doubt } => {
                Error::Collision { file, collision: notewright_store::Error::Collision { id, doubt } }
            }
            other @ notewright_fhir::Error::NoPatient => Error::Request(other.to_string()),
        }
    }
}
