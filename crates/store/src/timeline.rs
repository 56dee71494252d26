//! Whether a record runs on today's clock or is date-shifted, and where it ends. An import decides both, so
//! that neither a stray row, nor a signature, nor a wrong clock can move a chart afterwards.

use std::cmp::Reverse;

use jiff::civil::{DateTime, date};
use notewright_chart::{Birth, Kind, last_second_of};
use rusqlite::{Connection, OptionalExtension, params};

use crate::Result;
use crate::columns::{from_seconds, to_seconds};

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
        let mut statement =
            connection.prepare_cached("SELECT shifted, record_end FROM patients WHERE key = ?")?;
        let (shifted, end) =
            statement.query_row([patient], |row| row.try_into()).optional()?.unwrap_or_default();
        Ok(Timeline { shifted, end })
    }

    pub fn shifted_end(&self) -> Option<DateTime> {
        self.end.filter(|_| self.shifted == Some(true)).map(from_seconds)
    }

    pub fn save(&self, connection: &Connection, patient: i64) -> Result<()> {
        let update = "UPDATE patients SET shifted = ?1, record_end = ?2
                      WHERE key = ?3 AND (shifted, record_end) IS NOT (?1, ?2)";
        connection.prepare_cached(update)?.execute(params![self.shifted, self.end, patient])?;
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
    let query = "SELECT CAST(value AS INTEGER) FROM settings WHERE name = 'last_import'";
    Ok(connection.prepare_cached(query)?.query_row([], |row| row.get(0)).optional()?)
}

pub(crate) fn set_last_import(connection: &Connection, now: DateTime) -> Result<()> {
    connection.execute("INSERT OR REPLACE INTO settings VALUES ('last_import', ?)", [to_seconds(now)])?;
    Ok(())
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
        let mut statement = connection.prepare_cached("SELECT birth FROM patients WHERE key = ?")?;
        let birth: Option<String> = statement.query_row([patient], |row| row.get(0))?;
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
    let mut statement = connection.prepare_cached(
        "SELECT known FROM entries WHERE patient = ? AND kind = ? AND known > ? AND known <= ? AND time IS NOT NULL
         AND id NOT IN (SELECT entry FROM signed_notes) ORDER BY known DESC LIMIT 1",
    )?;
    let mut found = Vec::new();
    for kind in Kind::ALL {
        let (after, until) = span(kind);
        let mut until = until.min(to_seconds(DateTime::MAX) - 1);
        for _ in 0..days {
            let known = statement.query_row([patient, kind as i64, after, until], |row| row.get::<_, i64>(0));
            let Some(known) = known.optional()? else { break };
            found.push(Witness { kind, known });
            until = known - known.rem_euclid(DAY) - 1;
        }
    }
    found.sort_by_key(|it| Reverse(it.known));
    Ok(found)
}

/// As opposed to what can be planned.
fn is_observed(kind: Kind) -> bool {
    matches!(kind, Kind::Note | Kind::Lab | Kind::Vital | Kind::Culture | Kind::Administration)
}
