//! Open notes: the assistant at work on one chart.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use jiff::civil::DateTime;
use notewright_engine::serving::{Basis, Caller};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::patients::view;
use super::refusals::Refusals;
use crate::app::Shared;
use crate::limits::{LABEL_CHARACTERS, NOTE_CHARACTERS};
use crate::problem::Problem;
use crate::request::{Body, Id, check_length};
use crate::wire::{ChartBody, Scalar, or_default};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new().routes(routes!(open_note)).routes(routes!(complete)).routes(routes!(close_note))
}

/// Give either `patient` or `chart`.
#[derive(Deserialize, ToSchema)]
struct NewNote {
    #[schema(example = "Progress")]
    note_type: String,
    /// The id in the export.
    #[schema(value_type = Option<String>)]
    patient: Option<Scalar>,
    /// The time of the patient's chart, on the hospital's clock. The default is as for /v1/patients/chart.
    /// Either way, the note takes up new rows within seconds.
    #[schema(value_type = Option<String>, example = "2031-03-04T06:10")]
    at: Option<DateTime>,
    /// How far back the chart reaches: recent, all, or a length such as 30d. The default is the server's.
    window: Option<String>,
    /// As for /v1/patients/chart.
    #[serde(default, deserialize_with = "or_default")]
    latest: bool,
    chart: Option<ChartBody>,
    /// Whether to read the chart for completion now, and not at the first keystroke. The default is
    /// true, except after a note that was only checked or drafted.
    warm: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct OpenedNote {
    id: String,
}

/// The text on each side of the cursor.
#[derive(Deserialize, ToSchema)]
struct Cursor {
    before: String,
    #[serde(default, deserialize_with = "or_default")]
    after: String,
}

#[derive(Serialize, ToSchema)]
struct Completion {
    /// What to insert. Empty when unsure, or when a newer request on this note overtook this one.
    text: String,
}

/// Opens a note, and answers while the assistant is still reading the chart.
#[utoipa::path(post, path = "/v1/notes", request_body = NewNote, responses((status = OK, body = OpenedNote), Refusals))]
async fn open_note(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Body(note): Body<NewNote>,
) -> Result<Json<OpenedNote>, Problem> {
    check_length("note type", &[&note.note_type], LABEL_CHARACTERS)?;
    let basis = match (note.patient, note.chart, note.at) {
        (Some(patient), None, at) => {
            Basis::Patient { id: patient.into(), view: view(at, note.window.as_deref(), note.latest)? }
        }
        (None, Some(_), _) if note.window.is_some() => {
            return Err(Problem::bad_request("`window` goes with `patient`, not with `chart`."));
        }
        (None, Some(chart), None) => Basis::Chart(Box::new(chart.into())),
        (None, Some(_), Some(_)) => {
            return Err(Problem::bad_request("`at` goes with `patient`, not with `chart`."));
        }
        _ => return Err(Problem::bad_request("Give either `patient` or `chart`.")),
    };
    Ok(Json(OpenedNote { id: app.site.open_notes.open(&caller, note.note_type, basis, note.warm).await? }))
}

/// Suggests what to insert at the cursor.
#[utoipa::path(
    post, path = "/v1/notes/{id}/complete", params(("id" = String, Path)), request_body = Cursor,
    responses((status = OK, body = Completion), Refusals)
)]
async fn complete(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(Cursor { before, after }): Body<Cursor>,
) -> Result<Json<Completion>, Problem> {
    check_length("note", &[&before, &after], NOTE_CHARACTERS)?;
    Ok(Json(Completion { text: app.site.open_notes.complete(&caller, &id, before, after).await? }))
}

/// Discards an open note.
#[utoipa::path(delete, path = "/v1/notes/{id}", params(("id" = String, Path)), responses((status = NO_CONTENT), Refusals))]
async fn close_note(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
) -> Result<StatusCode, Problem> {
    app.site.open_notes.close(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
