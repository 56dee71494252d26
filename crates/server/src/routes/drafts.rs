//! Drafts: the notes that the editor saves to the workspace as they are typed.

use std::cmp::Reverse;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use jiff::Timestamp;
use jiff::civil::DateTime;
use notewright_store::{Action, Draft, StoredDraft, Subject};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Refusals;
use super::patients::PatientBody;
use super::signing::DeliveryBody;
use crate::access::Caller;
use crate::limits::{LABEL_CHARACTERS, NOTE_CHARACTERS};
use crate::problem::Problem;
use crate::request::{Body, Id, check_length};
use crate::site::{Services, Site};
use crate::wire::or_default;

const RECENT_DRAFTS: u32 = 10;
const EXCERPT_CHARACTERS: usize = 120;

pub fn routes() -> OpenApiRouter<Services> {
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
    #[serde(skip_deserializing)]
    #[schema(read_only)]
    author: String,
    /// On the hospital's clock. Null until the note is signed.
    #[serde(skip_deserializing)]
    #[schema(value_type = Option<String>, read_only)]
    signed_at: Option<DateTime>,
    #[serde(skip_deserializing)]
    #[schema(read_only)]
    delivery: Option<DeliveryBody>,
}

/// What the editor knows about a span of the text.
#[derive(Serialize, Deserialize, ToSchema)]
struct Mark {
    /// In code points.
    start: usize,
    /// Exclusive.
    end: usize,
    kind: MarkKind,
    /// The source of a chart or carried span, or the kind and message of a dismissed finding or omission.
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
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Body(search): Body<DraftSearch>,
) -> Result<Json<FoundDrafts>, Problem> {
    let drafts = site.blocking(move |site| {
        let patient = search.patient.or(caller.launch.as_ref().map(|launch| launch.subject.patient.clone()));
        let subject = patient.map(|id| site.subject(&caller, &id)).transpose()?;
        site.audit.record(&caller.user, Action::ListNotes, subject.as_ref(), "")?;
        let found = match subject {
            Some(subject) => drafts_about(site, &caller, subject)?,
            None => site.notebook.lock().recent_drafts(&caller.user.id, RECENT_DRAFTS)?,
        };
        let summary = |StoredDraft { id, draft, saved, delivery, .. }| {
            Ok(FoundDraft {
                id,
                patient: site.demographics(&caller.user, &draft.subject)?.into(),
                author: draft.author.name,
                note_type: draft.note_type,
                excerpt: draft.text.chars().take(EXCERPT_CHARACTERS).collect(),
                saved_at: saved,
                signed: delivery.is_some(),
                amends: draft.amends,
                delivery: delivery.map(Into::into),
            })
        };
        found.into_iter().map(summary).collect()
    });
    Ok(Json(FoundDrafts { drafts: drafts.await? }))
}

/// Gives a draft.
#[utoipa::path(
    get, path = "/v1/drafts/{id}", params(("id" = String, Path)),
    responses((status = OK, body = DraftBody), Refusals)
)]
async fn read_draft(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
) -> Result<Json<DraftBody>, Problem> {
    site.blocking(move |site| {
        let (StoredDraft { draft, signed, delivery, .. }, subject) = existing_draft(site, &caller, &id)?;
        site.audit.record(&caller.user, Action::ReadNote, Some(&subject), &id)?;
        let Draft { author, amends, note_type, text, marks, revision, .. } = draft;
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
    })
    .await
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
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(DraftBody { patient, note_type, text, revision, marks, amends, .. }): Body<DraftBody>,
) -> Result<Json<Revision>, Problem> {
    check_length("note type", &[&note_type], LABEL_CHARACTERS)?;
    check_length("note", &[&text], NOTE_CHARACTERS)?;
    let length = text.chars().count();
    if marks.iter().any(|mark| mark.start >= mark.end || mark.end > length) {
        return Err(Problem::bad_request("In marks: expected spans of the text."));
    }
    let marks = json!(marks).to_string();
    let saved = site.blocking(move |site| {
        let present = site.subject(&caller, &patient)?;
        let about_present =
            |id| visible_draft(site, &caller, id).map(|it| it.filter(|(_, subject)| *subject == present));
        if let Some(amended) = &amends
            && about_present(amended)?.is_none_or(|(amended, _)| amended.signed.is_none())
        {
            return Err(Problem::bad_request(
                "In amends: expected the id of a signed note on the same patient.",
            ));
        }
        // A draft stays under the id that its patient had before a merge.
        let subject = about_present(&id)?.map_or(present.clone(), |(stored, _)| stored.draft.subject);
        let draft = Draft { author: caller.user.clone(), subject, amends, note_type, text, marks, revision };
        let record = || site.audit.record(&caller.user, Action::SaveNote, Some(&present), &id);
        Ok(site.notebook.lock().save_draft(&id, &draft, record)??)
    });
    Ok(Json(Revision { revision: saved.await? }))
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
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(Revision { revision }): Body<Revision>,
) -> Result<StatusCode, Problem> {
    site.blocking(move |site| {
        if let Some((_, subject)) = visible_draft(site, &caller, &id)? {
            let record = || site.audit.record(&caller.user, Action::DeleteNote, Some(&subject), &id);
            site.notebook.lock().delete_draft(&id, (&caller.user, revision), record)??;
        }
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

/// Records that the caller took a note's text out of the editor, as by copying it.
#[utoipa::path(post, path = "/v1/drafts/{id}/export", params(("id" = String, Path)), responses((status = NO_CONTENT), Refusals))]
async fn record_export(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
) -> Result<StatusCode, Problem> {
    site.blocking(move |site| {
        let (_, subject) = existing_draft(site, &caller, &id)?;
        site.audit.record(&caller.user, Action::ExportNote, Some(&subject), &id)?;
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

pub(super) fn existing_draft(
    site: &Site,
    caller: &Caller,
    id: &str,
) -> Result<(StoredDraft, Subject), Problem> {
    visible_draft(site, caller, id)?.ok_or_else(Problem::no_such_note)
}

/// A note with its patient's present id. It is refused if it is another user's and unsigned, or beyond the
/// caller's patients.
fn visible_draft(site: &Site, caller: &Caller, id: &str) -> Result<Option<(StoredDraft, Subject)>, Problem> {
    let Some(stored) = site.notebook.lock().draft(id)? else { return Ok(None) };
    let Draft { author, subject, .. } = &stored.draft;
    let is_in_reach =
        caller.launch.as_ref().map_or(subject.ehr.is_none(), |launch| launch.subject == *subject);
    if !is_in_reach || stored.signed.is_none() && author.id != caller.user.id {
        return Err(site.deny(caller, subject, id, Problem::no_such_note()));
    }
    let subject = site.subject(caller, &subject.patient)?;
    Ok(Some((stored, subject)))
}

fn drafts_about(site: &Site, caller: &Caller, subject: Subject) -> Result<Vec<StoredDraft>, Problem> {
    let subjects = if subject.ehr.is_some() {
        vec![subject]
    } else {
        let key = site.stored_patient(&subject.patient)?.key;
        site.workspace.lock().subjects_of(key)?
    };
    let mut drafts = Vec::new();
    for subject in &subjects {
        drafts.extend(site.notebook.lock().drafts_about(subject, &caller.user.id)?);
    }
    drafts.sort_by_key(|draft| Reverse(draft.saved));
    Ok(drafts)
}
