//! One row's cells, read as ids, times and numbers.

use std::borrow::Cow;

use csv::ByteRecord;
use notewright_store::RowKey;

use super::habits::{self, Mark};
use super::{Column, Context, Layout, Table};
use crate::error::{Error, Place, Result, quoted};
use crate::facts;
use crate::source::NOT_UTF8;
use crate::time::{self, Misspelled, Moment, Spelled};

pub struct Cells<'a> {
    pub place: Place,
    /// Why this is no row of data.
    pub not_data: Option<&'static str>,
    table: &'a Table,
    context: &'a Context<'a>,
    record: &'a ByteRecord,
    /// All cells end to end, checked once rather than one by one.
    text: Option<&'a str>,
}

impl<'a> Cells<'a> {
    pub(super) fn new(
        table: &'a Table,
        context: &'a Context<'a>,
        place: Place,
        record: &'a ByteRecord,
        not_data: Option<&'static str>,
    ) -> Cells<'a> {
        Cells { place, not_data, table, context, record, text: str::from_utf8(record.as_slice()).ok() }
    }

    pub fn byte_count(&self) -> usize {
        self.record.as_slice().len()
    }

    /// The file that holds the row, and its place there.
    pub fn origin(&self) -> (&'a str, Place) {
        match &self.table.layout {
            Layout::JsonFiles(files) => (&files[self.place.row as usize - 1].0.path, Place::row(1)),
            _ => (&self.table.file.path, self.place),
        }
    }

    /// Trimmed, and otherwise as written: "NA" may be sodium.
    pub fn verbatim(&self, column: Column) -> Result<&'a str> {
        Ok(self.untrimmed(column)?.trim())
    }

    pub fn untrimmed(&self, column: Column) -> Result<&'a str> {
        let Some(range) = column.0.and_then(|index| self.record.range(index)) else { return Ok("") };
        let cell = match self.text.and_then(|text| text.get(range.clone())) {
            Some(cell) => cell,
            None => {
                str::from_utf8(&self.record.as_slice()[range]).map_err(|_| self.error(column, NOT_UTF8))?
            }
        };
        // After ", " a quotation mark does not open a quoted field, so it is still there.
        Ok(cell.strip_prefix(" \"").and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell))
    }

    /// Empty too where a database or a statistics program wrote its word for nothing.
    pub fn text(&self, column: Column) -> Result<&'a str> {
        Ok(match self.verbatim(column)? {
            "NULL" | "null" | "\\N" | "NA" | "N/A" | "n/a" | "#N/A" | "<NA>" | "NaN" | "nan" | "NaT" => "",
            // As an id, a spreadsheet's error would make one patient of all who have it.
            "#REF!" | "#VALUE!" | "#NAME?" | "#NUM!" | "#NULL!" | "#DIV/0!" | "#ERROR!" => "",
            text => text,
        })
    }

    /// With U+FFFD for bytes that are not UTF-8. Owned only if there were any.
    pub fn lossy(&self, column: Column) -> Cow<'a, str> {
        let bytes = || column.0.and_then(|index| self.record.get(index)).unwrap_or_default();
        self.text(column).map_or_else(|_| String::from_utf8_lossy(bytes()), Cow::Borrowed)
    }

    pub fn id(&self, column: Column) -> Result<&'a str> {
        let id = self.text(column)?;
        if id.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(id);
        }
        if (id.contains("E+") || id.contains("e+")) && id.replace(',', ".").parse::<f64>().is_ok() {
            let cause = "is an id that a spreadsheet has rounded; export the column as text";
            return Err(self.error(column, format!("{} {cause}", quoted(id))));
        }
        if id.contains([',', '\u{a0}']) && facts::number(id).is_some() {
            let cause = "is an id that a spreadsheet has formatted as an amount; export the column as text";
            return Err(self.error(column, format!("{} {cause}", quoted(id))));
        }
        // A column of whole numbers with a gap in it becomes one of decimals in pandas.
        Ok(id.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(id))
    }

    /// From the row's id if it has one, and otherwise from these parts of it.
    pub fn key(&self, space: &str, id: Column, parts: impl FnOnce() -> String) -> Result<RowKey> {
        Ok(match self.id(id)? {
            "" => RowKey::derived(&[space, &parts()]),
            id => RowKey::of(space, id),
        })
    }

    pub fn is_true(&self, column: Column) -> Result<bool> {
        let flag = self.text(column)?;
        if flag.is_empty() {
            return Ok(false);
        }
        // A retraction that is not understood must not pass for none.
        match (flag.to_lowercase().as_str(), self.number(column)?) {
            ("true" | "t" | "yes" | "y" | "x", _) | (_, Some(1.0 | -1.0)) => Ok(true),
            ("false" | "f" | "no" | "n" | "none" | "-", _) | (_, Some(0.0)) => Ok(false),
            _ => Err(self
                .error(column, format!("{} is neither yes nor no; expected 1, 0 or nothing", quoted(flag)))),
        }
    }

    /// A result or a dose as written, but with a decimal point where the table has decimal commas.
    pub fn quantity(&self, column: Column) -> Result<Cow<'a, str>> {
        let text = self.text(column)?;
        let in_points = || text.replace(habits::THOUSANDS_MARKS, "").replace(',', ".").into();
        Ok(match habits::mark_in(text) {
            Mark::DecimalComma => in_points(),
            Mark::DecimalOrThousands if self.table.habits()?.decimal_comma() => in_points(),
            _ => text.into(),
        })
    }

    pub fn number(&self, column: Column) -> Result<Option<f64>> {
        Ok(facts::number(&self.quantity(column)?))
    }

    pub fn time(&self, column: Column) -> Result<Option<Moment>> {
        Ok(self.spelled(column, self.text(column)?)?.map(|time| self.context.clock.local(time)))
    }

    /// For a column in which midnight stands for an unknown time of day.
    pub fn day_or_time(&self, column: Column) -> Result<Option<Moment>> {
        self.day_or_time_in(column, self.text(column)?)
    }

    /// For a date whose time, or full date and time, may be in a second column.
    pub fn day_with_time(&self, day: Column, time: Column) -> Result<Option<Moment>> {
        match (self.day_or_time(day)?, self.text(time)?) {
            (Some(moment), clock) if time::is_time_of_day(clock) => {
                self.day_or_time_in(time, &format!("{} {clock}", moment.start.date()))
            }
            (moment, _) => Ok(self.day_or_time(time)?.or(moment)),
        }
    }

    /// The calendar date as written, whatever the zone.
    pub fn date(&self, column: Column) -> Result<Option<Moment>> {
        Ok(self.spelled(column, self.text(column)?)?.map(|time| time.moment))
    }

    pub fn error(&self, column: Column, cause: impl std::fmt::Display) -> Error {
        let header = column.0.map_or("", |index| &self.table.headers[index]);
        let (file, place) = self.origin();
        Error::row(file, place, format!("column {}: {cause}", header.escape_debug()))
    }

    fn day_or_time_in(&self, column: Column, text: &str) -> Result<Option<Moment>> {
        Ok(self.spelled(column, text)?.map(|time| match time.moment.midnight_as_day() {
            day if day != time.moment => day,
            _ => self.context.clock.local(time),
        }))
    }

    fn spelled(&self, column: Column, text: &str) -> Result<Option<Spelled>> {
        if matches!(text, "" | "-" | "None" | "unknown" | "Unknown") {
            return Ok(None);
        }
        let parsed = match time::parse(text, self.context.options.date_order) {
            Err(Misspelled::DayOrMonth) => time::parse(text, self.table.date_order(self.context)?),
            parsed => parsed,
        };
        parsed.map(Some).map_err(|cause| self.error(column, format!("{} {cause}", quoted(text))))
    }
}
