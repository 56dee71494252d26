use jiff::civil::DateTime;
use notewright_chart::{Culture, Ending, Measurement, Medication, Note, PastOrder, Sex, Window};
use notewright_engine::operating::{self, ChartAt, Moment};
use notewright_server::wire::ChartBody;
use notewright_store::{Location, Workspace};

use crate::output;

#[derive(clap::Args)]
pub struct Chart {
    /// The patient's id in the export
    patient: String,
    #[command(flatten)]
    when: ChartOptions,
    /// Print the chart as the HTTP interface takes it
    #[arg(long)]
    json: bool,
}

/// Which of an imported patient's charts to use.
#[derive(clap::Args)]
pub struct ChartOptions {
    /// As in 2031-03-04T15:30, on the hospital's clock unless it names a zone [default: now, or within
    /// the last stay of a record that lies in the future]
    #[arg(long, value_name = "TIME", value_parser = parse_moment)]
    at: Option<Moment>,
    /// How far back to look: recent, all, or a length such as 24h or 365d
    #[arg(long, default_value = "recent")]
    window: Window,
}

impl Chart {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let ChartAt { id, at, chart } =
            self.when.read(&Workspace::open_existing(location)?, &self.patient)?;
        if self.json {
            output::json(&ChartBody::from(chart))
        } else {
            output::text(&describe(&id, at, &chart))
        }
    }
}

impl ChartOptions {
    pub fn read(&self, workspace: &Workspace, id: &str) -> anyhow::Result<ChartAt> {
        operating::read_chart(workspace, id, self.at, self.window)
            .map_err(|error| naming_the_id(error, workspace.location(), id))
    }
}

/// Says whose record number an unknown id is. No command acts on a number, which several records may have.
pub fn naming_the_id(error: operating::Error, location: &Location, typed: &str) -> anyhow::Error {
    if !matches!(error, operating::Error::NoSuchPatient) {
        return error.into();
    }
    let ids = Workspace::open_existing(location).and_then(|it| it.ids_with_record_number(typed));
    match ids.as_deref() {
        Ok([]) | Err(_) => error.into(),
        Ok([id]) => anyhow::anyhow!("{error}. It is the record number of the patient with the id {id}"),
        Ok(ids) => {
            anyhow::anyhow!("{error}. It is the record number of those with the ids {}", ids.join(", "))
        }
    }
}

fn parse_moment(text: &str) -> Result<Moment, &'static str> {
    let moment = text.parse().map(Moment::Instant).or_else(|_| text.parse().map(Moment::WallClock));
    moment.map_err(|_| "expected a time such as 2031-03-04, 2031-03-04T15:30 or 2031-03-04T15:30-05:00")
}

fn describe(id: &str, at: DateTime, chart: &notewright_chart::Chart) -> String {
    let sex = chart.sex.map(|sex| if sex == Sex::Female { "female" } else { "male" }.to_owned());
    let age = chart.spoken_age().map(|age| age.to_string());
    let who = [
        Some(format!("Patient {id}")),
        chart.name.clone(),
        age,
        sex,
        chart.pronouns.map(|it| it.to_string()),
    ];
    let mut text = format!("{}\nAs known at {}\n", joined(who, ", "), when(Some(at)));
    if chart.admitted.is_some() {
        text += &format!("Admitted {}\n", when(chart.admitted));
    }
    let procedures = chart.procedures.iter().map(|it| format!("{}  {}", when(it.time), it.name));
    let sections = [
        ("Allergies", chart.allergies.clone()),
        ("Problems", chart.problems.clone()),
        ("Procedures", procedures.collect()),
        ("Medications", chart.medications.iter().map(order).collect()),
        ("Held and stopped", chart.past_orders.iter().map(past_order).collect()),
        ("Home medications", chart.home_medications.iter().map(order).collect()),
        ("Vital signs", chart.vitals.iter().map(measurement).collect()),
        ("Labs", chart.labs.iter().map(measurement).collect()),
        ("Microbiology", chart.microbiology.iter().map(culture).collect()),
        ("Notes", chart.notes.iter().map(note).collect()),
    ];
    for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        text += &format!("\n{title}\n  {}\n", lines.join("\n  "));
    }
    text
}

fn order(it: &Medication) -> String {
    let sig = it.sig.as_ref().map(|sig| format!("sig \"{sig}\""));
    joined([Some(it.to_string()), sig, it.start.map(|_| format!("from {}", when(it.start)))], ", ")
}

fn note(it: &Note) -> String {
    let addendum =
        (it.is_addendum && !it.note_type.to_lowercase().contains("addendum")).then(|| "addendum".into());
    let title = joined(
        [Some(it.note_type.clone()), addendum, it.author.as_ref().map(|name| format!("by {name}"))],
        " ",
    );
    format!("{}  {title}\n    {}\n", when(it.time), it.text.replace('\n', "\n    "))
}

fn past_order(it: &PastOrder) -> String {
    let status = match it.status {
        Ending::Held => "held",
        Ending::Stopped => "stopped",
    };
    joined([Some(format!("{}, {status}", order(&it.order))), it.end.map(|_| when(it.end))], " ")
}

fn culture(it: &Culture) -> String {
    let tested = it.susceptibilities.iter().map(|it| format!("\n    {}  {}", it.result.letter(), it.drug));
    format!("{}  {}: {}{}", when(it.time), it.specimen, it.result, tested.collect::<String>())
}

fn measurement(it: &Measurement) -> String {
    let result =
        joined([Some(it.value.clone()), it.unit.clone(), it.abnormal.then(|| "(abnormal)".to_owned())], " ");
    format!("{}  {}: {result}", when(it.time), it.name)
}

fn when(time: Option<DateTime>) -> String {
    time.map_or("undated".to_owned(), |time| time.strftime("%F %R").to_string())
}

fn joined(parts: impl IntoIterator<Item = Option<String>>, separator: &str) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(separator)
}
