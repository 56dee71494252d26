use std::str::FromStr;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::Kind;

/// How far back a chart reaches. Orders, allergies, problems and procedures do not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Window {
    /// The latest notes, and the latest values of each test from the last two years. Counting rows
    /// rather than hours suits both an ICU stay and yearly visits.
    #[default]
    Recent,
    /// Everything from this long before the chart's time.
    Last(SignedDuration),
    All,
}

impl Window {
    /// Values of one test, or cultures of one specimen type, on a recent chart.
    pub const RECENT_VALUES: usize = 12;
    pub const RECENT_NOTES: usize = 20;

    /// The oldest entry of this kind that a chart at `at` shows.
    pub fn earliest(self, kind: Kind, at: DateTime) -> DateTime {
        match (self, kind) {
            (Window::All, _)
            | (Window::Recent, Kind::Note)
            | (_, Kind::Medication | Kind::Administration | Kind::Allergy | Kind::Problem)
            | (_, Kind::Stay | Kind::HomeMedication | Kind::Procedure | Kind::Pronouns) => DateTime::MIN,
            (Window::Recent, _) => at.saturating_sub(SignedDuration::from_hours(730 * 24)),
            (Window::Last(length), _) => at.saturating_sub(length),
        }
    }

    /// How many of the last known entries of this kind a chart considers.
    pub fn most_rows(self, kind: Kind) -> Option<usize> {
        match (self, kind) {
            (Window::Recent, Kind::Note) => Some(Window::RECENT_NOTES),
            // A monitor writes thousands of rows a week.
            (Window::Recent, Kind::Vital) => Some(2000),
            _ => None,
        }
    }
}

impl FromStr for Window {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Window, &'static str> {
        const EXPECTED: &str = "a window is a length such as 24h, 30d, 6w or 2y, or \"recent\", or \"all\"";
        let text = text.trim().to_lowercase();
        let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let hours = match (count, unit.trim()) {
            ("", "all") => return Ok(Window::All),
            ("", "recent") => return Ok(Window::Recent),
            (_, "h" | "hour" | "hours") => 1,
            (_, "d" | "day" | "days") => 24,
            (_, "w" | "week" | "weeks") => 7 * 24,
            (_, "y" | "year" | "years") => 365 * 24,
            _ => return Err(EXPECTED),
        };
        let count: u32 = count.parse().map_err(|_| EXPECTED)?;
        Ok(Window::Last(SignedDuration::from_hours(i64::from(count) * hours)))
    }
}
