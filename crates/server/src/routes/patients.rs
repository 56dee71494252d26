//! Patients and their charts. Names and ids travel in bodies, because URLs end up in logs and histories.

use axum::extract::State;
use axum::{Extension, Json};
use jiff::civil::DateTime;
use notewright_chart::Patient;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Refusals;
use crate::access::Caller;
use crate::charts::{PatientChart, View};
use crate::limits::LABEL_CHARACTERS;
use crate::problem::Problem;
use crate::request::{Body, check_length};
use crate::site::Services;
use crate::wire::{ChartBody, Overview, Scalar, SexBody, or_default};
use notewright_store::Action;

const MOST_PATIENTS: usize = 50;
const MOST_NOTE_TYPES: usize = 100;
/// Offered where the workspace has no note type with this word in it.
const COMMON_NOTE_TYPES: [&str; 5] = ["Progress", "Admission", "Consult", "Procedure", "Discharge"];

pub fn routes() -> OpenApiRouter<Services> {
    OpenApiRouter::new()
        .routes(routes!(search_patients))
        .routes(routes!(chart))
        .routes(routes!(version))
        .routes(routes!(note_types))
}

#[derive(Serialize, ToSchema)]
pub struct PatientBody {
    /// As in the export.
    id: String,
    name: Option<String>,
    sex: Option<SexBody>,
    /// As exact as the export: 1950, 1950-03 or 1950-03-04.
    born: Option<String>,
    /// The date of death.
    died: Option<String>,
    record_number: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct PatientSearch {
    /// Parts of a name, id or record number. Empty text matches everyone.
    text: String,
}

#[derive(Serialize, ToSchema)]
struct FoundPatients {
    /// The best 50 matches, the best first.
    patients: Vec<PatientBody>,
    /// Whether others match too.
    more: bool,
}

#[derive(Deserialize, ToSchema)]
struct ChartRequest {
    #[schema(value_type = String)]
    patient: Scalar,
    /// On the hospital's clock. The default is now, or within the last stay of a de-identified record.
    #[schema(value_type = Option<String>, example = "2031-03-04T06:10")]
    at: Option<DateTime>,
    /// How far back the chart reaches: recent, all, or a length such as 30d. The default is the server's.
    window: Option<String>,
    /// Without `at`, whether to give the latest chart of a de-identified record, and not that of its last stay.
    #[serde(default, deserialize_with = "or_default")]
    latest: bool,
    /// Whether to add the `overview`.
    #[serde(default, deserialize_with = "or_default")]
    overview: bool,
}

#[derive(Serialize, ToSchema)]
struct ChartReply {
    patient: PatientBody,
    #[schema(value_type = String)]
    at: DateTime,
    chart: ChartBody,
    /// A sentence for each part that the EHR did not give in full.
    warnings: Vec<String>,
    /// Opaque. It changes when the rows of this view change, and not merely because the clock moved.
    version: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    overview: Option<Overview>,
}

#[derive(Serialize, ToSchema)]
struct ChartVersion {
    /// As in the reply of /v1/patients/chart.
    version: String,
}

#[derive(Serialize, ToSchema)]
struct NoteTypes {
    /// The workspace's own, the most frequent first, and then common ones that it lacks. After a launch,
    /// only the common ones.
    note_types: Vec<String>,
}

/// Finds patients. After a launch, it finds only the launched one.
#[utoipa::path(
    post, path = "/v1/patients/search", request_body = PatientSearch,
    responses((status = OK, body = FoundPatients), Refusals)
)]
async fn search_patients(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Body(PatientSearch { text }): Body<PatientSearch>,
) -> Result<Json<FoundPatients>, Problem> {
    check_length("search", &[&text], LABEL_CHARACTERS)?;
    let found = site.blocking(move |site| {
        if let Some(launch) = &caller.launch {
            return Ok(vec![site.demographics(&caller.user, &launch.subject)?]);
        }
        site.audit.record(&caller.user, Action::SearchPatients, None, "")?;
        Ok(site.workspace.lock().search_patients(&text, MOST_PATIENTS + 1)?)
    });
    let found = found.await?;
    let more = found.len() > MOST_PATIENTS;
    Ok(Json(FoundPatients {
        patients: found.into_iter().take(MOST_PATIENTS).map(Into::into).collect(),
        more,
    }))
}

/// Gives a patient's chart as it was known at a time.
#[utoipa::path(
    post, path = "/v1/patients/chart", request_body = ChartRequest,
    responses((status = OK, body = ChartReply), Refusals)
)]
async fn chart(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Body(request): Body<ChartRequest>,
) -> Result<Json<ChartReply>, Problem> {
    let view = View {
        is_latest: request.latest,
        has_surroundings: request.overview,
        ..View::new(request.at, request.window.as_deref())?
    };
    site.blocking(move |site| {
        let PatientChart { patient, at, chart, warnings, surroundings } =
            site.chart(&caller, &String::from(request.patient), &view)?;
        let overview = surroundings.map(|around| Overview::new(&chart, at, around));
        let version = version_of(&chart);
        Ok(Json(ChartReply { patient: patient.into(), at, chart: chart.into(), warnings, version, overview }))
    })
    .await
}

/// Gives only the chart's version. It is not audited as a reading, and does not keep a session alive.
#[utoipa::path(
    post, path = "/v1/patients/version", request_body = ChartRequest,
    responses((status = OK, body = ChartVersion), Refusals)
)]
async fn version(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Body(request): Body<ChartRequest>,
) -> Result<Json<ChartVersion>, Problem> {
    let view = View { is_latest: request.latest, ..View::new(request.at, request.window.as_deref())? };
    let read = site.blocking(move |site| site.chart(&caller, &String::from(request.patient), &view)).await?;
    Ok(Json(ChartVersion { version: version_of(&read.chart) }))
}

fn version_of(chart: &notewright_chart::Chart) -> String {
    use std::hash::{DefaultHasher, Hash, Hasher};
    let mut hasher = DefaultHasher::new();
    format!("{:?}", notewright_chart::Chart { at: None, ..chart.clone() }).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Lists the note types to choose from.
#[utoipa::path(get, path = "/v1/note-types", responses((status = OK, body = NoteTypes), Refusals))]
async fn note_types(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<NoteTypes>, Problem> {
    let mut note_types = match caller.launch {
        // An imported note's title may name its patient, whom a launched session must not see.
        Some(_) => Vec::new(),
        None => site.blocking(|site| Ok(site.workspace.lock().note_types()?)).await?,
    };
    note_types.retain(|name| name.chars().count() <= LABEL_CHARACTERS && !name.ends_with(" addendum"));
    note_types.truncate(MOST_NOTE_TYPES);
    let own = note_types.join(" ").to_lowercase();
    note_types.extend(
        COMMON_NOTE_TYPES.into_iter().filter(|name| !own.contains(&name.to_lowercase())).map(String::from),
    );
    Ok(Json(NoteTypes { note_types }))
}

impl From<Patient> for PatientBody {
    fn from(patient: Patient) -> Self {
        Self {
            id: patient.id,
            name: patient.name,
            sex: patient.sex.map(Into::into),
            born: patient.birth.map(|birth| birth.to_string()),
            died: patient.death.map(|death| death.date().to_string()),
            record_number: patient.record_number,
        }
    }
}
