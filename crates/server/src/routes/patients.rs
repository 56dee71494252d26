//! Patients and their charts. Names and ids travel in bodies, because URLs end up in logs and histories.

use axum::extract::State;
use axum::{Extension, Json};
use jiff::civil::DateTime;
use notewright_chart::{Part, Patient};
use notewright_connect::Gap;
use notewright_engine::serving::{Caller, PatientChart, View, Warning};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::refusals::Refusals;
use crate::app::Shared;
use crate::limits::LABEL_CHARACTERS;
use crate::problem::Problem;
use crate::request::{Body, check_length};
use crate::wire::{ChartBody, Overview, Scalar, SexBody, or_default};

const MOST_PATIENTS: usize = 50;

pub fn routes() -> OpenApiRouter<Shared> {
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
    /// The message of each gap.
    warnings: Vec<String>,
    /// Why the chart may lack something.
    gaps: Vec<GapBody>,
    /// Opaque. It changes when the rows of this view change, and not merely because the clock moved.
    version: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    overview: Option<Overview>,
}

#[derive(Serialize, ToSchema)]
struct GapBody {
    kind: GapKind,
    /// What may lack rows: allergies, problems, orders, home_medications, doses, labs, vitals, pronouns, stays,
    /// procedures, notes or reports. Null if that is not known.
    #[schema(value_type = Option<String>)]
    part: Option<Part>,
    message: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum GapKind {
    /// The EHR did not answer a search in full.
    Unread,
    /// Some rows could not be fetched or understood.
    LeftOut,
    OlderNotes,
    /// Another record may be the same person's.
    Duplicate,
}

#[derive(Serialize, ToSchema)]
struct ChartVersion {
    /// As in the reply of /v1/patients/chart.
    version: String,
}

#[derive(Serialize, ToSchema)]
struct NoteTypes {
    /// The workspace's own, the most frequent first, and then common ones that it lacks. After a launch,
    /// those that the site has given codes, and the common ones.
    note_types: Vec<String>,
}

/// Finds patients. After a launch, it finds only the launched one.
#[utoipa::path(
    post, path = "/v1/patients/search", request_body = PatientSearch,
    responses((status = OK, body = FoundPatients), Refusals)
)]
async fn search_patients(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Body(PatientSearch { text }): Body<PatientSearch>,
) -> Result<Json<FoundPatients>, Problem> {
    check_length("search", &[&text], LABEL_CHARACTERS)?;
    let found = app.call(move |site| site.charts.search(&caller, &text, MOST_PATIENTS + 1)).await?;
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
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Body(request): Body<ChartRequest>,
) -> Result<Json<ChartReply>, Problem> {
    let view = view(request.at, request.window.as_deref(), request.latest)?;
    // Laying out a large chart takes too long for the thread of the sockets.
    app.call(move |site| {
        let (PatientChart { patient, at, chart, warnings, surroundings }, version) =
            site.charts.read(&caller, &String::from(request.patient), view, request.overview)?;
        let overview = surroundings.map(|around| Overview::new(&chart, at, around));
        let (patient, version) = (patient.into(), version.to_string());
        let (gaps, warnings) = warnings.iter().map(|it| (it.into(), it.to_string())).unzip();
        Ok(Json(ChartReply { patient, at, chart: chart.into(), warnings, gaps, version, overview }))
    })
    .await
}

/// Gives only the chart's version. It is not audited as a reading, and does not keep a session alive.
#[utoipa::path(
    post, path = "/v1/patients/version", request_body = ChartRequest,
    responses((status = OK, body = ChartVersion), Refusals)
)]
async fn version(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Body(request): Body<ChartRequest>,
) -> Result<Json<ChartVersion>, Problem> {
    let view = view(request.at, request.window.as_deref(), request.latest)?;
    let version = app.call(move |site| site.charts.version(&caller, &String::from(request.patient), view));
    Ok(Json(ChartVersion { version: version.await?.to_string() }))
}

/// Lists the note types to choose from.
#[utoipa::path(get, path = "/v1/note-types", responses((status = OK, body = NoteTypes), Refusals))]
async fn note_types(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<NoteTypes>, Problem> {
    Ok(Json(NoteTypes { note_types: app.call(move |site| site.patients.note_types(&caller)).await? }))
}

pub fn view(at: Option<DateTime>, window: Option<&str>, is_latest: bool) -> Result<View, Problem> {
    let window = window.map(str::parse).transpose();
    let window = window.map_err(|cause| Problem::bad_request(format!("In window: {cause}.")))?;
    Ok(View { at, window, is_latest })
}

impl From<&Warning> for GapBody {
    fn from(warning: &Warning) -> Self {
        let (kind, part) = match warning {
            Warning::Gap(gap @ Gap::Search { .. }) => (GapKind::Unread, gap.part()),
            Warning::Gap(gap) => (GapKind::LeftOut, gap.part()),
            Warning::OlderNotes(_) => (GapKind::OlderNotes, Some(Part::Notes)),
            Warning::Duplicate(_) => (GapKind::Duplicate, None),
        };
        Self { kind, part, message: warning.to_string() }
    }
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
