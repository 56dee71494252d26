use notewright_chart::{Chart, Measurement, Sex};

/// The row of the chart that a finding or a drafted fact rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChartRow {
    pub section: Section,
    /// In that section's list; zero for the patient.
    pub index: usize,
    /// The row in a few words.
    pub text: String,
}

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
    pub(crate) fn new(chart: &Chart, section: Section, index: usize) -> Self {
        let text = match section {
            Section::Patient => {
                let age = chart.age.map(|age| format!("{age} years"));
                age.into_iter()
                    .chain(chart.sex.map(|sex| sex_word(sex).to_owned()))
                    .collect::<Vec<_>>()
                    .join(", ")
            }
            Section::Medications => chart.medications[index].to_string(),
            Section::PastOrders => chart.past_orders[index].order.to_string(),
            Section::HomeMedications => chart.home_medications[index].to_string(),
            Section::Procedures => chart.procedures[index].name.clone(),
            Section::Microbiology => chart.microbiology[index].result.clone(),
            Section::Allergies => chart.allergies[index].clone(),
            Section::Problems => chart.problems[index].clone(),
            Section::Labs => describe(&chart.labs[index]),
            Section::Vitals => describe(&chart.vitals[index]),
            Section::Notes => {
                let note = &chart.notes[index];
                let time = note.time.map(|time| time.strftime(", %F %R").to_string());
                format!("Earlier note ({}{})", note.note_type, time.unwrap_or_default())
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

fn describe(measurement: &Measurement) -> String {
    let time = measurement.time.map(|time| time.strftime(", %F %R").to_string());
    format!("{measurement}{}", time.unwrap_or_default())
}
