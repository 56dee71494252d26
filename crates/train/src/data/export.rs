//! The paper's examples as Parquet, for other tools.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use notewright_learn::{Cohort, Corpus, Progress, Split};
use notewright_model::Token;
use notewright_model::paper_context::{Classes, spell};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int32Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

use super::{Encoder, Selection};
use crate::TrainError;
use crate::files::{self, NewFile};

const ROWS_PER_GROUP: usize = 8192;
const SCHEMA: &str = "message example {
    required binary patient (STRING);
    required binary note_type (STRING);
    required binary context (STRING);
    required binary note (STRING);
    required group context_tokens (LIST) { repeated group list { required int32 element; } }
    required group note_tokens (LIST) { repeated group list { required int32 element; } }
}";

/// The schema's columns, in order. Neither list is empty.
struct Row {
    texts: [String; 4],
    tokens: [Vec<Token>; 2],
}

/// Writes `tokenizer.json` and a file for each split into an empty folder. Returns the splits' sizes.
pub fn export<S: Corpus>(
    site: &S,
    selection: &Selection,
    classes: Classes,
    vocabulary_size: usize,
    folder: &Path,
    progress: Progress,
) -> Result<Vec<(Split, usize)>, S::Error>
where
    S::Error: From<TrainError>,
{
    files::create_folder(folder)?;
    if folder.read_dir().map_err(TrainError::file(folder))?.next().is_some() {
        return Err(TrainError::Occupied(folder.to_owned()).into());
    }
    let encoder = Encoder::paper(site, selection, vocabulary_size, folder, progress)?;
    let mut sizes = Vec::new();
    for split in [Split::Train, Split::Validation, Split::Test] {
        let path = folder.join(split.name()).with_extension("parquet");
        let (mut file, cohort) = (NewFile::create(&path)?, Cohort::of(site, selection.seed, &[split])?);
        let mut writer = open(&mut file.writer).map_err(TrainError::damaged(&path))?;
        let (mut rows, mut count) = (Vec::new(), 0);
        cohort.visit(usize::MAX, selection.seed, |note, patients_done| {
            progress(split.name(), patients_done, cohort.patients());
            let encoded = encoder.encode(&note)?;
            let mut context = classes.join(&encoded.context);
            context.pop();
            let texts = [
                site.patient(note.patient)?.id,
                note.note_type,
                spell(encoder.vocabulary(), &context),
                note.text,
            ];
            rows.push(Row { texts, tokens: [context, encoded.note] });
            count += 1;
            if rows.len() == ROWS_PER_GROUP {
                write_group(&mut writer, &std::mem::take(&mut rows)).map_err(TrainError::damaged(&path))?;
            }
            Ok(())
        })?;
        write_group(&mut writer, &rows).and_then(|()| writer.close()).map_err(TrainError::damaged(&path))?;
        file.finish()?;
        sizes.push((split, count));
    }
    Ok(sizes)
}

fn open<W: Write + Send>(file: W) -> Result<SerializedFileWriter<W>, ParquetError> {
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    SerializedFileWriter::new(file, Arc::new(parse_message_type(SCHEMA)?), Arc::new(properties))
}

fn write_group<W: Write + Send>(
    writer: &mut SerializedFileWriter<W>,
    rows: &[Row],
) -> Result<(), ParquetError> {
    if rows.is_empty() {
        return Ok(());
    }
    let mut group = writer.next_row_group()?;
    for column in 0..4 {
        let texts: Vec<ByteArray> = rows.iter().map(|row| row.texts[column].as_str().into()).collect();
        write_column::<ByteArrayType, W>(&mut group, &texts, None)?;
    }
    for column in 0..2 {
        let items = rows.iter().flat_map(|row| row.tokens[column].iter().enumerate());
        let (tokens, repeats): (Vec<_>, Vec<_>) =
            items.map(|(place, token)| (token.cast_signed(), i16::from(place > 0))).unzip();
        write_column::<Int32Type, W>(&mut group, &tokens, Some(&repeats))?;
    }
    group.close().map(drop)
}

fn write_column<T: DataType, W: Write + Send>(
    group: &mut SerializedRowGroupWriter<W>,
    values: &[T::T],
    repeats: Option<&[i16]>,
) -> Result<(), ParquetError> {
    let mut column = group.next_column()?.ok_or(ParquetError::General("the schema lacks a column".into()))?;
    column.typed::<T>().write_batch(values, repeats.map(|_| vec![1; values.len()]).as_deref(), repeats)?;
    column.close()
}
