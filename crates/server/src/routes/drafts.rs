//! Drafts: the notes that the editor saves to the workspace as they are typed.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use jiff::Timestamp;
use notewright_store::{Draft, DraftSummary};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::patients::PatientBody;
use super::{Refusals, Services};
use crate::limits::{LABEL_CHARACTERS, NOTE_CHARACTERS};
use crate::problem::Problem;
use crate::records::find_patient;
use crate::request::{Body, Id, check_length};

const RECENT_DRAFTS: u32 = 10;

pub fn routes() -> OpenApiRouter<Services> {
    OpenApiRouter::new()
        .routes(routes!(list_drafts))
        .routes(routes!(read_draft, save_draft))
        .routes(routes!(delete_draft))
}

#[derive(Serialize, Deserialize, ToSchema)]
struct DraftBody {
    patient: String,
    note_type: String,
    text: String,
    /// When saving, the revision that this text was edited from: 0 for a new draft.
    revision: u32,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct Revision {
    revision: u32,
}

#[derive(Deserialize, ToSchema)]
struct DraftSearch {
    /// With a patient, all of their drafts. Without, the ten last saved.
    patient: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct FoundDrafts {
    /// The last saved first.
    drafts: Vec<FoundDraft>,
}

#[derive(Serialize, ToSchema)]
struct FoundDraft {
    id: String,
    patient: PatientBody,
    note_type: String,
    excerpt: String,
    #[schema(value_type = String, format = DateTime)]
    saved_at: Timestamp,
}

/// Lists drafts.
#[utoipa::path(
    post, path = "/v1/drafts/search", request_body = DraftSearch,
    responses((status = OK, body = FoundDrafts), Refusals)
)]
async fn list_drafts(
    State(services): State<Services>,
    Body(search): Body<DraftSearch>,
) -> Result<Json<FoundDrafts>, Problem> {
    let found = services.records.read(move |workspace| match search.patient {
        Some(id) => Ok(workspace.drafts(Some(find_patient(workspace, &id)?.key), u32::MAX)?),
        None => Ok(workspace.drafts(None, RECENT_DRAFTS)?),
    });
    let drafts = found.await?.into_iter().map(|DraftSummary { id, patient, note_type, excerpt, saved }| {
        FoundDraft { id, patient: patient.into(), note_type, excerpt, saved_at: saved }
    });
    Ok(Json(FoundDrafts { drafts: drafts.collect() }))
}

/// Gives a draft.
#[utoipa::path(
    get, path = "/v1/drafts/{id}", params(("id" = String, Path)),
    responses((status = OK, body = DraftBody), Refusals)
)]
async fn read_draft(State(services): State<Services>, Id(id): Id) -> Result<Json<DraftBody>, Problem> {
    let found = services.records.read(move |workspace| Ok(workspace.draft(&id)?)).await?;
    let (Draft { note_type, text, revision, .. }, patient) =
        found.ok_or_else(|| Problem::not_found("The workspace has no such note."))?;
    Ok(Json(DraftBody { patient, note_type, text, revision }))
}

/// Saves a draft under an id that the caller chose, and answers once it is on the disk.
#[utoipa::path(
    put, path = "/v1/drafts/{id}", params(("id" = String, Path)), request_body = DraftBody,
    responses(
        (status = OK, body = Revision),
        (status = CONFLICT, body = Problem, description = "Someone else has changed or deleted the draft."),
        Refusals
    )
)]
async fn save_draft(
    State(services): State<Services>,
    Id(id): Id,
    Body(DraftBody { patient, note_type, text, revision }): Body<DraftBody>,
) -> Result<Json<Revision>, Problem> {
    check_length("note type", &[&note_type], LABEL_CHARACTERS)?;
    check_length("note", &[&text], NOTE_CHARACTERS)?;
    let saved = services.records.write(move |workspace| {
        let patient = find_patient(workspace, &patient)?.key;
        Ok(workspace.save_draft(&id, &Draft { patient, note_type, text, revision })??)
    });
    Ok(Json(Revision { revision: saved.await? }))
}

/// Deletes a draft that is still at this revision.
#[utoipa::path(
    post, path = "/v1/drafts/{id}/delete", params(("id" = String, Path)), request_body = Revision,
    responses(
        (status = NO_CONTENT),
        (status = CONFLICT, body = Problem, description = "Someone else has changed the draft."),
        Refusals
    )
)]
async fn delete_draft(
    State(services): State<Services>,
    Id(id): Id,
    Body(Revision { revision }): Body<Revision>,
) -> Result<StatusCode, Problem> {
    services.records.write(move |workspace| Ok(workspace.delete_draft(&id, revision)??)).await?;
    Ok(StatusCode::NO_CONTENT)
}
