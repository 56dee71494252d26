//! Drafts: the notes that the editor saves to the workspace as they are typed, and their signing.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use jiff::Timestamp;
use jiff::civil::DateTime;
use notewright_assist::BLANK;
use notewright_store::{Draft, DraftConflict, DraftSummary};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::patients::PatientBody;
use super::{Refusals, Services};
use crate::limits::{LABEL_CHARACTERS, NOTE_CHARACTERS};
use crate::problem::Problem;
use crate::records::find_patient;
use crate::request::{Body, Id, check_length};
use crate::wire::or_default;

const RECENT_DRAFTS: u32 = 10;

pub fn routes() -> OpenApiRouter<Services> {
    OpenApiRouter::new()
        .routes(routes!(list_drafts))
        .routes(routes!(read_draft, save_draft))
        .routes(routes!(delete_draft))
        .routes(routes!(sign_draft))
}

#[derive(Serialize, Deserialize, ToSchema)]
struct DraftBody {
    patient: String,
    note_type: String,
    text: String,
    /// When saving, the revision that this text was edited from: 0 for a new draft.
    revision: u32,
    #[serde(default, deserialize_with = "or_default")]
    marks: Vec<Mark>,
    /// On the hospital's clock. Null until the note is signed.
    #[serde(skip_deserializing)]
    #[schema(value_type = Option<String>, read_only)]
    signed_at: Option<DateTime>,
}

/// What the editor knows about a span of the text.
#[derive(Serialize, Deserialize, ToSchema)]
struct Mark {
    /// In code points.
    start: usize,
    /// Exclusive.
    end: usize,
    kind: MarkKind,
    /// The source of a chart or carried span, or the kind of a dismissed finding.
    #[serde(default)]
    label: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum MarkKind {
    /// Written by the assistant, and not yet accepted.
    Drafted,
    Chart,
    Carried,
    Dismissed,
}

#[derive(Deserialize, ToSchema)]
struct Signing {
    /// The revision that the signer has read.
    revision: u32,
    /// Sign even if the text still holds a `***` blank.
    #[serde(default, deserialize_with = "or_default")]
    allow_blanks: bool,
}

#[derive(Serialize, ToSchema)]
struct Signature {
    /// On the hospital's clock. The patient's chart holds the note from then on.
    #[schema(value_type = String)]
    signed_at: DateTime,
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
    signed: bool,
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
    let drafts =
        found.await?.into_iter().map(|DraftSummary { id, patient, note_type, excerpt, saved, is_signed }| {
            FoundDraft { id, patient: patient.into(), note_type, excerpt, saved_at: saved, signed: is_signed }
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
    let (Draft { note_type, text, revision, marks, signed, .. }, patient) = found.ok_or_else(no_such_note)?;
    let marks = serde_json::from_str(&marks)
        .map_err(|_| Problem::internal("The workspace failed.", "a note's marks cannot be read"))?;
    Ok(Json(DraftBody { patient, note_type, text, revision, marks, signed_at: signed }))
}

/// Saves a draft under an id that the caller chose, and answers once it is on the disk.
#[utoipa::path(
    put, path = "/v1/drafts/{id}", params(("id" = String, Path)), request_body = DraftBody,
    responses(
        (status = OK, body = Revision),
        (status = CONFLICT, body = Problem, description = "Someone else has changed, deleted or signed the draft."),
        Refusals
    )
)]
async fn save_draft(
    State(services): State<Services>,
    Id(id): Id,
    Body(DraftBody { patient, note_type, text, revision, marks, .. }): Body<DraftBody>,
) -> Result<Json<Revision>, Problem> {
    check_length("note type", &[&note_type], LABEL_CHARACTERS)?;
    check_length("note", &[&text], NOTE_CHARACTERS)?;
    let length = text.chars().count();
    if marks.iter().any(|mark| mark.start >= mark.end || mark.end > length) {
        return Err(Problem::bad_request("In marks: expected spans of the text."));
    }
    let marks = json!(marks).to_string();
    let saved = services.records.write(move |workspace| {
        let patient = find_patient(workspace, &patient)?.key;
        Ok(workspace
            .save_draft(&id, &Draft { patient, note_type, text, revision, marks, signed: None })??)
    });
    Ok(Json(Revision { revision: saved.await? }))
}

/// Deletes a draft that is still at this revision.
#[utoipa::path(
    post, path = "/v1/drafts/{id}/delete", params(("id" = String, Path)), request_body = Revision,
    responses(
        (status = NO_CONTENT),
        (status = CONFLICT, body = Problem, description = "Someone else has changed or signed the draft."),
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

/// Signs a draft: it can no longer be changed, and joins the patient's chart as a note.
#[utoipa::path(
    post, path = "/v1/drafts/{id}/sign", params(("id" = String, Path)), request_body = Signing,
    responses(
        (status = OK, body = Signature),
        (status = CONFLICT, body = Problem, description = "Someone else has changed the draft."),
        (status = UNPROCESSABLE_ENTITY, body = Problem, description = "The note is empty, or has blanks left."),
        Refusals
    )
)]
async fn sign_draft(
    State(services): State<Services>,
    Id(id): Id,
    Body(Signing { revision, allow_blanks }): Body<Signing>,
) -> Result<Json<Signature>, Problem> {
    let signed = services.records.write(move |workspace| {
        let (draft, _) = workspace.draft(&id)?.ok_or_else(no_such_note)?;
        let refusal = |error| Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, error));
        if draft.revision != revision {
            Err(DraftConflict::Changed.into())
        } else if draft.text.trim().is_empty() {
            refusal("An empty note cannot be signed.")
        } else if draft.text.contains(BLANK) && !allow_blanks {
            refusal("The note has *** blanks left. Fill them in, or set `allow_blanks`.")
        } else {
            Ok(workspace.sign_draft(&id, revision)??)
        }
    });
    Ok(Json(Signature { signed_at: signed.await? }))
}

fn no_such_note() -> Problem {
    Problem::not_found("The workspace has no such note.")
}
