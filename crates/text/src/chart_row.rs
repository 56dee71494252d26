use jiff::civil::DateTime;
use notewright_chart::{Chart, Ending, Sex};

/// The row of the chart that a finding or a drafted fact rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChartRow {
    pub section: Section,
    /// In that section's list; zero for the patient.
    pub index: usize,
    /// The row in a few words.
    pub text: String,
}

/// The same without its words.
pub type Row = (Section, usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Patient,
    Medications,
    PastOrders,
    HomeMedications,
    Procedures,
    Microbiology,
    Allergies,
    Problems,
    Labs,
    Vitals,
    Notes,
}

impl ChartRow {
    pub fn new(chart: &Chart, section: Section, index: usize) -> Self {
        let text = match section {
            Section::Patient => {
                let parts = [
                    chart.spoken_age().map(|age| age.to_string()),
                    chart.sex.map(|sex| sex_word(sex).to_owned()),
                    chart.pronouns.map(|pronouns| pronouns.to_string()),
                    chart.admitted.map(|time| time.strftime("admitted %F %R").to_string()),
                ];
                parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
            }
            Section::Medications => chart.medications[index].to_string(),
            Section::PastOrders => {
                let past = &chart.past_orders[index];
                timed(format!("{} ({})", past.order, ending_word(past.status)), past.end)
            }
            Section::HomeMedications => format!("{} (at home)", chart.home_medications[index]),
            Section::Procedures => timed(&chart.procedures[index].name, chart.procedures[index].time),
            Section::Microbiology => {
                let culture = &chart.microbiology[index];
                timed(format!("{}: {}", culture.specimen, culture.result), culture.time)
            }
            Section::Allergies => chart.allergies[index].clone(),
            Section::Problems => chart.problems[index].clone(),
            Section::Labs => timed(&chart.labs[index], chart.labs[index].time),
            Section::Vitals => timed(&chart.vitals[index], chart.vitals[index].time),
            Section::Notes => {
                let note = &chart.notes[index];
                format!("Earlier note ({})", timed(&note.note_type, note.time))
            }
        };
        Self { section, index, text }
    }
}

pub fn sex_word(sex: Sex) -> &'static str {
    match sex {
        Sex::Female => "female",
        Sex::Male => "male",
    }
}

pub fn ending_word(ending: Ending) -> &'static str {
    match ending {
        Ending::Held => "held",
        Ending::Stopped => "stopped",
    }
}

fn timed(what: impl std::fmt::Display, time: Option<DateTime>) -> String {
    format!("{what}{}", time.map(|time| time.strftime(", %F %R").to_string()).unwrap_or_default())
}
