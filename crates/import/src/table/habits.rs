//! Settles an ambiguous date or number from how the rest of the table writes them.

use super::{Context, Table};
use crate::DateOrder;
use crate::error::{Error, Result};
use crate::time;

/// Counts of cells that can be read in only one way.
#[derive(Default)]
pub struct Habits {
    day_first: u64,
    month_first: u64,
    decimal_commas: u64,
    decimal_points: u64,
}

/// Where decimals follow a comma.
pub const THOUSANDS_MARKS: [char; 3] = ['.', '\u{a0}', '\u{202f}'];

/// The last comma or point of the number with which a cell starts.
pub enum Mark {
    /// As in "4,1" or "1.234,5".
    DecimalComma,
    DecimalPoint,
    /// As in "1,025" or "5.000".
    DecimalOrThousands,
    None,
}

pub fn mark_in(text: &str) -> Mark {
    let Some(at) = text.bytes().rposition(|byte| matches!(byte, b',' | b'.')) else { return Mark::None };
    let whole = text[..at].trim_start_matches(['<', '>', '=', '-', ' ']);
    let fraction = text[at + 1..].split(' ').next().unwrap_or_default();
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    match (is_digits(fraction), fraction.len(), text.as_bytes()[at]) {
        (true, 3, _) if whole.len() <= 3 && whole != "0" && is_digits(whole) => Mark::DecimalOrThousands,
        (true, _, b'.') if is_digits(whole) => Mark::DecimalPoint,
        (true, _, b',') if whole.split(THOUSANDS_MARKS).all(is_digits) => Mark::DecimalComma,
        _ => Mark::None,
    }
}

impl Habits {
    pub fn decimal_comma(&self) -> bool {
        self.decimal_commas > self.decimal_points
    }

    fn observe(&mut self, cell: &str) {
        match cell
            .get(..3)
            .filter(|start| start.contains(['/', '-']))
            .and_then(|_| time::order_shown_by(cell))
        {
            Some(DateOrder::DayFirst) => self.day_first += 1,
            Some(DateOrder::MonthFirst) => self.month_first += 1,
            None => match mark_in(cell) {
                Mark::DecimalComma => self.decimal_commas += 1,
                Mark::DecimalPoint => self.decimal_points += 1,
                Mark::DecimalOrThousands | Mark::None => {}
            },
        }
    }
}

impl Table {
    /// Reads the table's first rows once more, the first time that a cell is ambiguous.
    pub(super) fn habits(&self) -> Result<&Habits> {
        if let Some(habits) = self.habits.get() {
            return Ok(habits);
        }
        let mut habits = Habits::default();
        let read = self.read_records(&mut |place, record, not_data| {
            let short_cells = record.iter().filter(|cell| cell.len() < 40 && not_data.is_none());
            short_cells
                .filter_map(|cell| str::from_utf8(cell).ok())
                .for_each(|cell| habits.observe(cell.trim()));
            if place.row < 100_000 { Ok(()) } else { Err(Error::Stopped) }
        });
        match read {
            Ok(()) | Err(Error::Stopped) => Ok(self.habits.get_or_init(|| habits)),
            Err(error) => Err(error),
        }
    }

    /// From the table's own dates, or else from those of the tables in the same folder.
    pub(super) fn date_order(&self, context: &Context) -> Result<Option<DateOrder>> {
        let own = self.habits()?;
        let (mut day_first, mut month_first) = (own.day_first, own.month_first);
        if day_first + month_first == 0 {
            let folder =
                |table: &Table| std::path::Path::new(&table.file.path).parent().map(ToOwned::to_owned);
            for table in context.tables.iter().filter(|table| folder(table) == folder(self)) {
                day_first += table.habits()?.day_first;
                month_first += table.habits()?.month_first;
            }
        }
        Ok(match (day_first, month_first) {
            (1.., 0) => Some(DateOrder::DayFirst),
            (0, 1..) => Some(DateOrder::MonthFirst),
            _ => None,
        })
    }
}
