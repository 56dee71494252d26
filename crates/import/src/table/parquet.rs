//! Parquet files, as rows of text.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use csv::ByteRecord;
use jiff::civil::date;
use jiff::{SignedDuration, Timestamp};
use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::OnRecord;
use crate::error::{Error, Place, Result};
use crate::limits;
use crate::source::SourceFile;

pub fn column_names(file: &SourceFile) -> Result<Vec<String>> {
    let reader = open(file)?;
    Ok(reader
        .metadata()
        .file_metadata()
        .schema()
        .get_fields()
        .iter()
        .map(|field| field.name().to_owned())
        .collect())
}

pub fn read(file: &SourceFile, on_record: OnRecord) -> Result<()> {
    let reader = open(file)?;
    let metadata = reader.metadata().file_metadata();
    let types: Vec<_> =
        metadata.schema().get_fields().iter().map(|it| it.get_basic_info().logical_type_ref()).collect();
    let bytes_per_row = file.on_disk().map_or(0, |_| file.size / metadata.num_rows().unsigned_abs().max(1));
    let mut rows = guarded(|| reader.get_row_iter(None)).map_err(|cause| file.error(cause))?;
    let mut record = ByteRecord::new();
    for place in (1..).map(Place::row) {
        let failed = |cause: String| Error::row(&file.path, place, cause);
        let Some(row) = guarded(|| rows.next().transpose()).map_err(failed)? else { break };
        record.clear();
        for ((_, field), logical_type) in row.get_column_iter().zip(&types) {
            match field {
                Field::Str(text) => record.push_field(text.as_bytes()),
                Field::Bytes(bytes) => record.push_field(bytes.data()),
                other => record.push_field(text_of(other, *logical_type).as_bytes()),
            }
        }
        if record.as_slice().len() as u64 > limits::ROW_BYTES {
            return Err(failed(limits::too_large("the row", limits::ROW_BYTES).to_string()));
        }
        file.advance(bytes_per_row);
        on_record(place, &record, None)?;
    }
    Ok(())
}

fn open(file: &SourceFile) -> Result<Box<dyn FileReader>> {
    let reader: Box<dyn FileReader> = match file.on_disk() {
        Some(path) => {
            let opened = File::open(path).map_err(|cause| file.error(cause))?;
            Box::new(guarded(|| SerializedFileReader::new(opened)).map_err(|cause| file.error(cause))?)
        }
        None => {
            let what = "Parquet inside an archive (unpack it first)";
            let bytes = file.open(|it| {
                limits::read_whole(it, what, limits::DOCUMENT_BYTES).map_err(|it| file.error(it))
            })?;
            Box::new(
                guarded(|| SerializedFileReader::new(bytes::Bytes::from(bytes)))
                    .map_err(|it| file.error(it))?,
            )
        }
    };
    let columns = reader.metadata().row_groups().iter().flat_map(|group| group.columns());
    let unpacked =
        columns.fold(0_u64, |sum, column| sum.saturating_add(column.uncompressed_size().unsigned_abs()));
    limits::check_expansion(file.size, unpacked).map_err(|cause| file.error(cause))?;
    Ok(reader)
}

/// The row reader panics on some damaged pages and on types that it does not know.
fn guarded<T>(read: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(read)) {
        Ok(result) => {
            result.map_err(|cause| format!("the Parquet file is truncated, damaged or unsupported ({cause})"))
        }
        Err(_) => Err("the Parquet file is damaged, or has a type of column that cannot be read".to_owned()),
    }
}

fn text_of(field: &Field, logical_type: Option<&LogicalType>) -> String {
    let stamp = match logical_type {
        Some(LogicalType::Timestamp(stamp)) => Some(stamp),
        _ => None,
    };
    let time = |second: i64| {
        let zone = if stamp.is_some_and(|stamp| stamp.is_adjusted_to_u_t_c) { "Z" } else { "" };
        Timestamp::from_second(second)
            .map_or(second.to_string(), |it| format!("{}{zone}", it.strftime("%F %T")))
    };
    match *field {
        Field::Null => String::new(),
        Field::Float(number) => number.to_string(),
        Field::Double(number) => number.to_string(),
        Field::Date(days) => {
            date(1970, 1, 1).saturating_add(SignedDuration::from_hours(i64::from(days) * 24)).to_string()
        }
        Field::TimestampMillis(count) => time(count.div_euclid(1_000)),
        Field::TimestampMicros(count) => time(count.div_euclid(1_000_000)),
        Field::Long(count) if stamp.is_some_and(|it| it.unit == TimeUnit::NANOS) => {
            time(count.div_euclid(1_000_000_000))
        }
        Field::Decimal(_) => field.to_string().trim_end_matches('.').to_owned(),
        _ => field.to_string(),
    }
}
