use std::collections::{HashMap, HashSet};
use std::str::FromStr;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::quantity::Quantity;
use crate::{Kind, Measurement};

/// How far back a chart reaches. Orders, allergies, problems and procedures do not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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

/// Leaves each vital sign its latest values, and the lowest and highest of the last 24 hours. A note gives that
/// range, and a monitor's latest values cover only the last hours.
pub(crate) fn thin_vitals(vitals: &mut Vec<Measurement>, at: DateTime) {
    let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, vital) in vitals.iter().enumerate() {
        places.entry(&vital.name).or_default().push(place);
    }
    let day_before = Some(at.saturating_sub(SignedDuration::from_hours(24)));
    let mut kept = HashSet::new();
    for places in places.values() {
        kept.extend(places.iter().rev().take(Window::RECENT_VALUES).copied());
        let ranges = crate::MeasureKey::of_chart_name(&vitals[places[0]].name).ranges();
        let of_day = places.iter().rev().filter(|&&place| vitals[place].time >= day_before);
        let of_day: Vec<_> = of_day.filter_map(|&place| Some((place, vitals[place].quantity()?))).collect();
        let upper = |it: &Quantity| match ranges {
            Some(ranges) => Some(ranges.scale_of(it)?.to_first_unit(it.number)),
            None => Some(it.number),
        };
        for half in [&upper as &dyn Fn(&Quantity) -> Option<f64>, &|it| it.lower] {
            let numbers = of_day.iter().filter_map(|(place, it)| Some((*place, half(it)?)));
            // Of equal values the latest, which may be kept anyway.
            let least =
                |sign: f64| numbers.clone().min_by(|one, other| (sign * one.1).total_cmp(&(sign * other.1)));
            kept.extend([1.0, -1.0].into_iter().filter_map(least).map(|(place, _)| place));
        }
    }
    let mut places = 0..;
    vitals.retain(|_| places.next().is_some_and(|place| kept.contains(&place)));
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
