use jiff::civil::DateTime;
use notewright_chart::{Chart, Kind, Patient, Record, Stay, Window, last_second_of};

use crate::columns::{ENTRY_COLUMNS, PATIENT_COLUMNS, from_seconds, read_entry, read_patient, to_seconds};
use crate::sql::{Row, params};
use crate::timeline::Timeline;
use crate::{Result, Workspace};

/// A monitor writes hundreds of thousands of rows in a long stay.
const MOST_ROWS_SURVEYED: usize = 10_000;

/// The workspace's own number for a patient: `patients.key`. Never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PatientKey(pub i64);

#[derive(Clone, Debug, PartialEq)]
pub struct StoredPatient {
    pub key: PatientKey,
    pub patient: Patient,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredNote {
    pub note_type: String,
    pub text: String,
    /// The time of the chart that the note's author saw. That chart does not hold the note.
    pub chart_time: DateTime,
}

/// Stored rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub patients: u64,
    entries: [u64; Kind::ALL.len()],
}

impl Counts {
    pub fn of(&self, kind: Kind) -> u64 {
        self.entries[kind as usize - 1]
    }
}

impl Workspace {
    pub fn counts(&self) -> Result<Counts> {
        let _snapshot = self.connection.snapshot()?;
        let query = "SELECT count(*) FROM patients WHERE merged_into IS NULL";
        let patients = self.connection.one(query, &[], Row::first).map(i64::unsigned_abs)?;
        let mut counts = Counts { patients, ..Counts::default() };
        let query = "SELECT kind, CAST(sum(entries) AS BIGINT) FROM tallies WHERE kind > 0 GROUP BY kind";
        for (kind, sum) in self.connection.all(query, &[], Row::tuple::<(u8, i64)>)? {
            counts.entries.get_mut(usize::from(kind) - 1).into_iter().for_each(|it| *it = sum.unsigned_abs());
        }
        Ok(counts)
    }

    /// Finds a patient by the id in the export. The id of a merged record finds the surviving one.
    pub fn patient(&self, id: &str) -> Result<Option<StoredPatient>> {
        let query = format!(
            "SELECT {PATIENT_COLUMNS}, key FROM patients
             WHERE key = (SELECT coalesce(merged_into, key) FROM patients WHERE id = ?)"
        );
        let read =
            |row: &Row| Ok(StoredPatient { key: PatientKey(row.get(7)?), patient: read_patient(row)? });
        self.connection.optional(&query, params![id], read)
    }

    /// The chart as it was known at `at`. A patient who is no longer stored has an empty one.
    pub fn chart(&self, patient: PatientKey, at: DateTime, window: Window) -> Result<Chart> {
        self.chart_of(patient, at, window, |kind| window.most_rows(kind))
    }

    /// The chart without a window, as far as the latest 10,000 rows of each kind of result or note reach. It tells
    /// what a window leaves out, and has no orders.
    pub fn survey(&self, patient: PatientKey, at: DateTime) -> Result<Chart> {
        let most = |kind| match kind {
            Kind::Note | Kind::Lab | Kind::Vital | Kind::Culture | Kind::Stay => Some(MOST_ROWS_SURVEYED),
            _ => Some(0),
        };
        self.chart_of(patient, at, Window::All, most)
    }

    /// Those that had begun by `present`, oldest first.
    pub fn stays(&self, patient: PatientKey, present: DateTime) -> Result<Vec<Stay>> {
        let most = |kind| (!matches!(kind, Kind::Stay | Kind::Medication)).then_some(0);
        Ok(self.record(patient, present, Window::All, most)?.stays(present))
    }

    /// The time of a chart when none is asked for: the present. A date-shifted record has none, and opens within
    /// its last stay and never after the patient's death.
    pub fn default_time(&self, patient: PatientKey) -> Result<DateTime> {
        let Some(end) = Timeline::of(&self.connection, patient.0)?.shifted_end() else {
            return self.present(patient);
        };
        let last_stay = self.stays(patient, end)?.pop();
        Ok(last_stay.map_or(self.demographics(patient)?.alive_until(end), |stay| stay.opens_at))
    }

    /// Now, unless the patient has died or the record is date-shifted. Then it is the end of the record.
    pub fn present(&self, patient: PatientKey) -> Result<DateTime> {
        let (timeline, clock) = (Timeline::of(&self.connection, patient.0)?, self.signing_time(patient)?);
        let death = self.demographics(patient)?.death.filter(|death| *death <= last_second_of(clock));
        Ok(match death.filter(|_| timeline.shifted_end().is_none()) {
            Some(death) => timeline.end.map_or(death, |end| from_seconds(end).max(death)),
            None => clock,
        })
    }

    /// The distinct names of stored medications, the most frequent first.
    pub fn medication_names(&self) -> Result<Vec<String>> {
        self.names(&[Kind::Medication, Kind::Administration, Kind::HomeMedication])
    }

    /// Imported drug names, each with its ingredients.
    pub fn drug_names(&self) -> Result<Vec<(String, Vec<String>)>> {
        self.connection.all("SELECT name, ingredients FROM drug_names ORDER BY 1, 2", &[], |row| {
            Ok((row.get(0)?, row.get::<String>(1)?.split(';').map(str::to_owned).collect()))
        })
    }

    pub fn patients_with_notes(&self) -> Result<Vec<PatientKey>> {
        let query =
            "SELECT key FROM patients WHERE EXISTS (SELECT 1 FROM entries WHERE patient = key AND kind = ?)
                     ORDER BY key";
        self.connection.all(query, params![Kind::Note as i64], |row| row.get(0).map(PatientKey))
    }

    /// A patient's notes, newest first, ending with the one that brings their text to `byte_limit`.
    pub fn notes_newest_first(&self, patient: PatientKey, byte_limit: usize) -> Result<Vec<StoredNote>> {
        let query = "SELECT name, value, CASE WHEN time < known THEN time ELSE known END - 1 FROM entries
                     WHERE patient = ? AND kind = ? ORDER BY known DESC, id DESC";
        let (mut notes, mut bytes) = (Vec::new(), 0);
        self.connection.each(query, params![patient.0, Kind::Note as i64], |row| {
            if bytes < byte_limit {
                let (note_type, text, seconds): (_, String, _) = Row::tuple(row)?;
                bytes += text.len();
                notes.push(StoredNote { note_type, text, chart_time: from_seconds(seconds) });
            }
            Ok::<_, crate::Error>(bytes < byte_limit)
        })?;
        Ok(notes)
    }

    /// Empty for a patient who is no longer stored.
    pub fn demographics(&self, patient: PatientKey) -> Result<Patient> {
        let query = format!("SELECT {PATIENT_COLUMNS} FROM patients WHERE key = ?");
        Ok(self.connection.optional(&query, params![patient.0], read_patient)?.unwrap_or_default())
    }

    fn chart_of(
        &self,
        patient: PatientKey,
        at: DateTime,
        window: Window,
        most_rows: impl Fn(Kind) -> Option<usize>,
    ) -> Result<Chart> {
        let _snapshot = self.connection.snapshot()?;
        let mut record = self.record(patient, at, window, most_rows)?;
        record.entries.extend(self.notes_signed_ahead(patient, at)?);
        let mut chart = record.chart_at(at, window);
        self.put_in_order_of_signing(patient, &mut chart.notes)?;
        Ok(chart)
    }

    /// The query only spares reading what `chart_at` would leave out anyway.
    fn record(
        &self,
        patient: PatientKey,
        at: DateTime,
        window: Window,
        most_rows: impl Fn(Kind) -> Option<usize>,
    ) -> Result<Record> {
        let _snapshot = self.connection.snapshot()?;
        let mut record = Record { patient: self.demographics(patient)?, entries: Vec::new() };
        let query = format!(
            "SELECT {ENTRY_COLUMNS} FROM entries
             WHERE patient = ?1 AND kind = ?2 AND known BETWEEN ?3 AND ?4 AND (?6 OR until IS NULL OR until >= ?4)
             ORDER BY known DESC, id DESC LIMIT ?5"
        );
        for kind in Kind::ALL.into_iter().filter(|&kind| most_rows(kind) != Some(0)) {
            let earliest = to_seconds(window.earliest(kind, at));
            let most = most_rows(kind).map_or(i64::MAX, |most| most as i64);
            let parameters =
                params![patient.0, kind as i64, earliest, to_seconds(at), most, kind.matters_once_ended()];
            record.entries.extend(self.connection.all(&query, parameters, |row| read_entry(kind, row))?);
        }
        record.entries.reverse();
        Ok(record)
    }

    pub(crate) fn names(&self, kinds: &[Kind]) -> Result<Vec<String>> {
        let kinds: Vec<String> = kinds.iter().map(|&kind| (kind as i64).to_string()).collect();
        let query = format!(
            "SELECT name FROM tallies WHERE kind IN ({}) AND name <> ''
             GROUP BY name ORDER BY sum(entries) DESC, name",
            kinds.join(", ")
        );
        self.connection.all(&query, &[], Row::first)
    }
}
