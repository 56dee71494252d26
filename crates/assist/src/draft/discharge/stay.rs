//! Which rows and notes belong to this stay, and how its days are written.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use notewright_chart::Chart;
use notewright_text::{Document, Row, Section, Tell};

use crate::draft::{Origin, Piece};
use crate::known::Known;

/// The emergency department's work comes before the admission.
const BEFORE_ADMISSION: SignedDuration = SignedDuration::from_hours(12);

pub struct Stay<'a> {
    pub known: &'a Known,
    pub chart: &'a Chart,
    pub admitted: DateTime,
    pub today: Date,
    /// The doctors' notes, oldest first.
    pub notes: Vec<StayNote<'a>>,
    date_format: &'static str,
}

#[derive(Clone, Copy)]
pub struct StayNote<'a> {
    /// Its place on the chart.
    pub index: usize,
    pub day: Date,
    pub document: &'a Document,
}

impl<'a> Stay<'a> {
    pub fn of(known: &'a Known) -> Option<Self> {
        let chart = &known.facts.chart;
        let admitted = chart.admitted?;
        let today = chart.now().unwrap_or(admitted).date();
        let mut stay = Self { known, chart, admitted, today, notes: Vec::new(), date_format: "%b %-d" };
        for (index, document) in known.facts.earlier.iter().rev() {
            let note = &chart.notes[*index];
            let is_other = Tell::OtherType.is_in(&note.note_type) || Tell::SummaryType.is_in(&note.note_type);
            if let Some(time) = note.time.filter(|&time| stay.has(time) && !is_other) {
                stay.notes.push(StayNote { index: *index, day: time.date(), document });
            }
        }
        // "4/5" is another day in another country, so it is for teams who write it themselves.
        let is_month_first = |note: &StayNote| {
            let written = |day: Date| day.strftime("%-m/%-d").to_string();
            let days = [admitted.date(), note.day, note.day.yesterday().unwrap_or(note.day)];
            let mut words =
                chart.notes[note.index].text.split(|sign: char| !sign.is_ascii_digit() && sign != '/');
            words.any(|word| days.iter().any(|&day| day.day() != day.month() && written(day) == word))
        };
        if stay.notes.iter().any(is_month_first) {
            stay.date_format = "%-m/%-d";
        } else if stay
            .notes
            .iter()
            .any(|it| chart.notes[it.index].text.contains(&it.day.strftime("%B %-d").to_string()))
        {
            stay.date_format = "%B %-d";
        }
        Some(stay)
    }

    pub fn has(&self, time: DateTime) -> bool {
        self.admitted.duration_since(time) <= BEFORE_ADMISSION
    }

    pub fn is_admission_note(&self, (section, index): Row) -> bool {
        section == Section::Notes && Tell::AdmissionType.is_in(&self.chart.notes[index].note_type)
    }

    pub fn date(&self, day: Date) -> String {
        day.strftime(self.date_format).to_string()
    }

    pub fn charted(&self, text: impl Into<String>, row: Row) -> Piece {
        Piece::from_chart(text, self.known.row(row))
    }

    pub fn carried(&self, text: impl Into<String>, note: usize) -> Piece {
        Piece { text: text.into(), origin: Origin::Carried(self.known.row((Section::Notes, note))) }
    }

    /// Whether the chart has nothing against `text` where it follows `lead`.
    pub fn bears_out(&self, lead: &str, text: &str) -> bool {
        let facts = &self.known.facts;
        let document = facts.reader.read(&format!("{lead}{text}\n"));
        let mut own = document.mentions().filter(|(start, _, it)| start + it.span.start >= lead.len());
        own.all(|(_, line, mention)| !facts.compare(&line.text, mention).iter().any(|it| it.is_wrong()))
    }
}
