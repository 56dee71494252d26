//! Whether a record runs on today's clock or is date-shifted, and where it ends. An import decides both, so
//! that neither a stray row, nor a signature, nor a wrong clock can move a chart afterwards.

use std::cmp::Reverse;
use std::sync::LazyLock;

use jiff::civil::{DateTime, date};
use notewright_chart::{Birth, Kind, last_second_of};

use crate::Result;
use crate::columns::{from_seconds, to_seconds};
use crate::sql::{Connection, Row, ToSql, params};
use crate::workspace::{set, setting};

const DAY: i64 = 24 * 3600;
const YEAR: i64 = 365 * DAY;
/// The hospital's clock may be this far ahead of a computer that keeps UTC.
const ZONES: i64 = 14 * 3600;
/// No record is silent for so long and then has a single row, and no workspace goes so long without an import.
const LONG_SILENCE: i64 = 10 * YEAR;
/// A slip of the finger may be repeated, but not on more days than this.
const MOST_STRAY_DAYS: usize = 3;
const MOST_PATIENTS_WEIGHED: usize = 500;
/// Where de-identified collections put their records.
const FAR_FUTURE: DateTime = date(2100, 1, 1).at(0, 0, 0, 0);

/// How far a record's rows can be believed.
#[derive(Clone, Copy, Debug)]
pub struct Horizon {
    observed: i64,
    planned: i64,
}

pub(crate) struct Timeline {
    /// None while the record has nothing to go by.
    pub shifted: Option<bool>,
    pub end: Option<i64>,
}

/// A day on which a record has rows of a kind. Those rows may share one mistake, so they count once.
#[derive(Clone, Copy)]
struct Witness {
    kind: Kind,
    known: i64,
}

impl Horizon {
    /// What a record on today's clock can hold. An order or a stay may be planned a year ahead.
    pub fn at(now: DateTime) -> Horizon {
        let observed = (to_seconds(now) + ZONES).max(to_seconds(last_second_of(now)));
        Horizon { observed, planned: observed + YEAR }
    }

    pub fn excludes(self, kind: Kind, known: DateTime) -> bool {
        to_seconds(known) > self.of(kind)
    }

    fn of(self, kind: Kind) -> i64 {
        if is_observed(kind) { self.observed } else { self.planned }
    }
}

impl Timeline {
    pub fn of(connection: &Connection, patient: i64) -> Result<Timeline> {
        let query = "SELECT shifted, record_end FROM patients WHERE key = ?";
        let (shifted, end) = connection.optional(query, params![patient], Row::tuple)?.unwrap_or_default();
        Ok(Timeline { shifted, end })
    }

    pub fn shifted_end(&self) -> Option<DateTime> {
        self.end.filter(|_| self.shifted == Some(true)).map(from_seconds)
    }

    pub fn save(&self, connection: &Connection, patient: i64) -> Result<()> {
        let update = "UPDATE patients SET shifted = ?1, record_end = ?2
                      WHERE key = ?3 AND (shifted IS DISTINCT FROM ?1 OR record_end IS DISTINCT FROM ?2)";
        connection.execute(update, params![self.shifted, self.end, patient])?;
        Ok(())
    }
}

/// Settles the timelines of one export's patients. Gives the horizon of each whose record is date-shifted.
pub(crate) fn settle(
    connection: &Connection,
    patients: &[i64],
    now: DateTime,
) -> Result<Vec<(i64, Horizon)>> {
    let today = Horizon::at(now);
    let is_shifted = are_shifted(connection, patients, today)?;
    let mut shifted = Vec::new();
    for &patient in patients {
        let was_shifted = Timeline::of(connection, patient)?.shifted;
        let may_be_shifted = is_shifted && was_shifted != Some(false);
        let end = if may_be_shifted { end_without_strays(connection, patient)? } else { None };
        let timeline = match end.filter(|end| *end > today.observed) {
            Some(end) => {
                shifted.push((patient, Horizon { observed: end, planned: end }));
                Timeline { shifted: Some(true), end: Some(end) }
            }
            None => {
                let past = witnesses(connection, patient, |_| (i64::MIN, today.observed), 1)?;
                let end = past.iter().find(|it| is_observed(it.kind)).map(|it| it.known);
                // Old diagnoses alone may be the history of a shifted record whose other tables are yet to come.
                Timeline { shifted: end.map(|_| false), end }
            }
        };
        timeline.save(connection, patient)?;
    }
    Ok(shifted)
}

/// The computer's clock, unless it has jumped far beyond the last import. Then the time of that.
pub(crate) fn believed(connection: &Connection, now: DateTime) -> Result<DateTime> {
    let imported = last_import(connection)?.filter(|imported| to_seconds(now) > imported + LONG_SILENCE);
    Ok(imported.map_or(now, from_seconds))
}

pub(crate) fn last_import(connection: &Connection) -> Result<Option<i64>> {
    Ok(setting(connection, "last_import")?.and_then(|seconds| seconds.parse().ok()))
}

pub(crate) fn set_last_import(connection: &Connection, now: DateTime) -> Result<()> {
    set(connection, "last_import", &to_seconds(now).to_string())
}

/// Weighs the patients' whole records, so that a later export of one row cannot outvote them.
fn are_shifted(connection: &Connection, patients: &[i64], today: Horizon) -> Result<bool> {
    let (mut past, mut future, mut is_anyone_born) = (0, Vec::new(), false);
    for &patient in patients.iter().step_by(patients.len().div_ceil(MOST_PATIENTS_WEIGHED).max(1)) {
        past += witnesses(connection, patient, |_| (i64::MIN, today.observed), MOST_STRAY_DAYS)?.len();
        let ahead = witnesses(connection, patient, |kind| (today.of(kind), i64::MAX), MOST_STRAY_DAYS)?;
        if Timeline::of(connection, patient)?.shifted == Some(false) {
            past += ahead.len();
            continue;
        }
        future.extend(ahead.iter().map(|it| from_seconds(it.known).year()));
        let birth: Option<String> =
            connection.one("SELECT birth FROM patients WHERE key = ?", params![patient], Row::first)?;
        match birth.and_then(|birth| birth.parse::<Birth>().ok()) {
            Some(birth) if birth.year > from_seconds(today.observed).year() => future.push(birth.year),
            birth => is_anyone_born |= birth.is_some(),
        }
    }
    Ok(match future[..] {
        [only] => past == 0 && !is_anyone_born && only >= FAR_FUTURE.year(),
        _ => future.len() > 2 * past,
    })
}

/// A few rows of one kind, long after all else, are strays.
fn end_without_strays(connection: &Connection, patient: i64) -> Result<Option<i64>> {
    let latest = |days| witnesses(connection, patient, |_| (i64::MIN, i64::MAX), days);
    if let [last, other, ..] = latest(1)?[..]
        && last.known - other.known <= LONG_SILENCE
    {
        return Ok(Some(last.known));
    }
    let days = latest(3 * MOST_STRAY_DAYS)?;
    let mut rest = &days[..];
    while let Some(gap) = rest.windows(2).position(|pair| pair[0].known - pair[1].known > LONG_SILENCE) {
        let (after, before) = rest.split_at(gap + 1);
        let observed_before = before.iter().filter(|it| is_observed(it.kind)).count();
        if after.len() > MOST_STRAY_DAYS.min(observed_before)
            || after.iter().any(|it| it.kind != after[0].kind)
        {
            break;
        }
        rest = before;
    }
    Ok(rest.first().map(|it| it.known))
}

/// The last `days` of each kind within its span, which excludes its start; the latest first.
fn witnesses(
    connection: &Connection,
    patient: i64,
    span: impl Fn(Kind) -> (i64, i64),
    days: usize,
) -> Result<Vec<Witness>> {
    // One query for all kinds, since each may be a round trip.
    static LATEST_OF_EACH: LazyLock<String> = LazyLock::new(|| {
        let latest = |(place, kind): (usize, &Kind)| {
            format!(
                "(SELECT known FROM entries WHERE patient = ?1 AND kind = {} AND known > ?{} AND known <= ?{}
                  AND time IS NOT NULL AND NOT EXISTS (SELECT 1 FROM signed_notes WHERE entry = id)
                  ORDER BY known DESC LIMIT 1)",
                *kind as i64,
                2 * place + 2,
                2 * place + 3
            )
        };
        format!("SELECT {}", Vec::from_iter(Kind::ALL.iter().enumerate().map(latest)).join(", "))
    });
    let mut spans =
        Kind::ALL.map(span).map(|(after, until)| [after, until.min(to_seconds(DateTime::MAX) - 1)]);
    let mut found = Vec::new();
    for _ in 0..days {
        let parameters: Vec<_> =
            [&patient].into_iter().chain(spans.as_flattened()).map(|it| it as &dyn ToSql).collect();
        let read = |row: &Row| (0..Kind::ALL.len()).map(|place| row.get(place)).collect();
        let latest: Vec<Option<i64>> = connection.one(&LATEST_OF_EACH, &parameters, read)?;
        for ((kind, [after, until]), known) in Kind::ALL.into_iter().zip(&mut spans).zip(&latest) {
            found.extend(known.map(|known| Witness { kind, known }));
            *until = known.map_or(*after, |known| known - known.rem_euclid(DAY) - 1);
        }
        if latest.iter().all(Option::is_none) {
            break;
        }
    }
    found.sort_by_key(|it| Reverse(it.known));
    Ok(found)
}

/// As opposed to what can be planned.
fn is_observed(kind: Kind) -> bool {
    matches!(kind, Kind::Note | Kind::Lab | Kind::Vital | Kind::Culture | Kind::Administration)
}
