//! The notes that the editor saves to the workspace as they are typed. The interface calls them drafts.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use jiff::Timestamp;
use jiff::civil::DateTime;
use notewright_chart::Patient;
use notewright_engine::serving::{Caller, Edit};
use notewright_store::{NoteContent, SavedNote};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::patients::PatientBody;
use super::refusals::Refusals;
use super::signing::DeliveryBody;
use crate::app::Shared;
use crate::limits::{LABEL_CHARACTERS, NOTE_CHARACTERS};
use crate::problem::Problem;
use crate::request::{Body, Id, check_length};
use crate::wire::{ignored, or_default};

const EXCERPT_CHARACTERS: usize = 120;

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(list_drafts))
        .routes(routes!(read_draft, save_draft))
        .routes(routes!(delete_draft))
        .routes(routes!(record_export))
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
    /// For an addendum, the id of the signed note that it adds to.
    amends: Option<String>,
    #[serde(default, deserialize_with = "ignored")]
    #[schema(read_only)]
    author: String,
    /// On the hospital's clock. Null until the note is signed.
    #[serde(default, deserialize_with = "ignored")]
    #[schema(value_type = Option<String>, read_only)]
    signed_at: Option<DateTime>,
    #[serde(default, deserialize_with = "ignored")]
    #[schema(read_only)]
    delivery: Option<DeliveryBody>,
}

/// What the editor knows about a span of the text.
#[derive(Serialize, Deserialize, ToSchema)]
struct Mark {
    /// In code points.
    start: usize,
    /// Exclusive. Only a change may be empty: its words were struck.
    end: usize,
    kind: MarkKind,
    /// The source of the span, or the kind and message of a dismissed finding or omission.
    #[serde(default)]
    label: String,
    /// The wording that a change replaced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    was: Option<String>,
    /// Why a change was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl Mark {
    fn lies_within(&self, length: usize) -> bool {
        let is_change = matches!(self.kind, MarkKind::Revised | MarkKind::Updated);
        self.end <= length && (self.start < self.end || is_change && self.start == self.end)
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum MarkKind {
    /// Written by the assistant, and not yet accepted.
    Drafted,
    Chart,
    Carried,
    /// A carried examination.
    Unconfirmed,
    /// The site's usual wording.
    Usual,
    /// A change in drafted text.
    Revised,
    /// A change in the clinician's own text.
    Updated,
    Dismissed,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct Revision {
    revision: u32,
}

#[derive(Deserialize, ToSchema)]
struct DraftSearch {
    /// With a patient, their signed notes and the caller's unsigned ones. Without, all of the caller's unsigned
    /// notes, and then their last ten signed ones.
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
    author: String,
    /// Whether the caller wrote it.
    own: bool,
    note_type: String,
    excerpt: String,
    #[schema(value_type = String, format = DateTime)]
    saved_at: Timestamp,
    signed: bool,
    amends: Option<String>,
    delivery: Option<DeliveryBody>,
}

/// Lists drafts.
#[utoipa::path(
    post, path = "/v1/drafts/search", request_body = DraftSearch,
    responses((status = OK, body = FoundDrafts), Refusals)
)]
async fn list_drafts(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Body(search): Body<DraftSearch>,
) -> Result<Json<FoundDrafts>, Problem> {
    let user = caller.user.id.clone();
    let found = app.call(move |site| site.saved_notes.list(&caller, search.patient.as_deref())).await?;
    let summary = |(SavedNote { id, content, saved, delivery, .. }, patient): (_, Patient)| FoundDraft {
        id,
        patient: patient.into(),
        own: content.author.id == user,
        author: content.author.name,
        note_type: content.note_type,
        excerpt: content.text.chars().take(EXCERPT_CHARACTERS).collect(),
        saved_at: saved,
        signed: delivery.is_some(),
        amends: content.amends,
        delivery: delivery.map(Into::into),
    };
    Ok(Json(FoundDrafts { drafts: found.into_iter().map(summary).collect() }))
}

/// Gives a draft.
#[utoipa::path(
    get, path = "/v1/drafts/{id}", params(("id" = String, Path)),
    responses((status = OK, body = DraftBody), Refusals)
)]
async fn read_draft(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
) -> Result<Json<DraftBody>, Problem> {
    let (SavedNote { content, signed, delivery, .. }, subject) =
        app.call(move |site| site.saved_notes.read(&caller, &id)).await?;
    let NoteContent { author, amends, note_type, text, marks, revision, .. } = content;
    let marks = serde_json::from_str(&marks)
        .map_err(|_| Problem::internal("The workspace failed.", "a note's marks cannot be read"))?;
    let (patient, author, delivery) = (subject.patient, author.name, delivery.map(Into::into));
    Ok(Json(DraftBody {
        patient,
        note_type,
        text,
        revision,
        marks,
        amends,
        author,
        signed_at: signed,
        delivery,
    }))
}

/// Saves a draft under an id that the caller chose, and answers once it is on the disk.
#[utoipa::path(
    put, path = "/v1/drafts/{id}", params(("id" = String, Path)), request_body = DraftBody,
    responses(
        (status = OK, body = Revision),
        (status = CONFLICT, body = Problem, description = "Another window has changed, deleted or signed the draft."),
        Refusals
    )
)]
async fn save_draft(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(DraftBody { patient, note_type, text, revision, marks, amends, .. }): Body<DraftBody>,
) -> Result<Json<Revision>, Problem> {
    check_length("note type", &[&note_type], LABEL_CHARACTERS)?;
    check_length("note", &[&text], NOTE_CHARACTERS)?;
    let length = text.chars().count();
    if !marks.iter().all(|mark| mark.lies_within(length)) {
        return Err(Problem::bad_request("In marks: expected spans of the text."));
    }
    let edit = Edit { patient, amends, note_type, text, marks: json!(marks).to_string(), revision };
    Ok(Json(Revision { revision: app.call(move |site| site.saved_notes.save(&caller, &id, edit)).await? }))
}

/// Deletes a draft that is still at this revision.
#[utoipa::path(
    post, path = "/v1/drafts/{id}/delete", params(("id" = String, Path)), request_body = Revision,
    responses(
        (status = NO_CONTENT),
        (status = CONFLICT, body = Problem, description = "Another window has changed or signed the draft."),
        Refusals
    )
)]
async fn delete_draft(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(Revision { revision }): Body<Revision>,
) -> Result<StatusCode, Problem> {
    app.call(move |site| site.saved_notes.delete(&caller, &id, revision)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Records that the caller took a note's text out of the editor, as by copying it.
#[utoipa::path(post, path = "/v1/drafts/{id}/export", params(("id" = String, Path)), responses((status = NO_CONTENT), Refusals))]
async fn record_export(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
) -> Result<StatusCode, Problem> {
    app.call(move |site| site.saved_notes.record_export(&caller, &id)).await?;
    Ok(StatusCode::NO_CONTENT)
}
