//! Checking and drafting an open note.

use std::convert::Infallible;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use notewright_assist::Extent;
use notewright_engine::serving::{Caller, DraftEvent};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::refusals::Refusals;
use crate::app::Shared;
use crate::limits::NOTE_CHARACTERS;
use crate::problem::Problem;
use crate::request::{Body, Id, check_length};
use crate::wire::{Drafted, Findings, PieceBody, Surprises, or_default, stop_name};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(check))
        .routes(routes!(surprise))
        .routes(routes!(draft))
        .routes(routes!(update))
}

#[derive(Deserialize, ToSchema)]
struct NoteText {
    text: String,
}

#[derive(Deserialize, ToSchema)]
struct CheckRequest {
    text: String,
    /// Read the patient's chart again first, from the EHR too. If that fails, so does the check.
    #[serde(default, deserialize_with = "or_default")]
    fresh: bool,
    /// Leave out the model's findings. The reply then waits for no other check, and overtakes none.
    #[serde(default, deserialize_with = "or_default")]
    rules_only: bool,
}

#[derive(Deserialize, ToSchema)]
struct DraftRequest {
    /// The note so far.
    #[serde(default, deserialize_with = "or_default")]
    before: String,
    /// note (the default) or section.
    #[serde(default, deserialize_with = "extent")]
    #[schema(value_type = Option<String>)]
    extent: Option<Extent>,
    /// Answer with a line of JSON for each piece, as it is written.
    #[serde(default, deserialize_with = "or_default")]
    stream: bool,
}

/// A streamed draft is any number of pieces, and then why it stopped or failed.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum DraftLine {
    Piece { piece: PieceBody },
    Stopped { stopped: &'static str },
    Failed(Problem),
}

/// Finds what differs from the chart, what is very unlikely, and what the note leaves out.
#[utoipa::path(
    post, path = "/v1/notes/{id}/check", params(("id" = String, Path)), request_body = CheckRequest,
    responses(
        (status = OK, body = Findings),
        (status = CONFLICT, body = Problem, description = "A newer check of this note overtook this one."),
        Refusals
    )
)]
async fn check(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(CheckRequest { text, fresh, rules_only }): Body<CheckRequest>,
) -> Result<Json<Findings>, Problem> {
    check_length("note", &[&text], NOTE_CHARACTERS)?;
    let (notes, shared) = (&app.site.open_notes, text.as_str().into());
    let checked = if rules_only {
        notes.check_by_rules(&caller, &id, shared, fresh).await?
    } else {
        notes.check(&caller, &id, shared, fresh).await?
    };
    Ok(Json(Findings::new(&text, checked)))
}

/// Says how surprising each word is to the model, and what it expected there.
#[utoipa::path(
    post, path = "/v1/notes/{id}/surprise", params(("id" = String, Path)), request_body = NoteText,
    responses(
        (status = OK, body = Surprises),
        (status = CONFLICT, body = Problem, description = "A newer request overtook this one."),
        Refusals
    )
)]
async fn surprise(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(NoteText { text }): Body<NoteText>,
) -> Result<Json<Surprises>, Problem> {
    check_length("note", &[&text], NOTE_CHARACTERS)?;
    let words = app.site.open_notes.surprise(&caller, &id, text.as_str().into()).await?;
    Ok(Json(Surprises::new(&text, words)))
}

/// Writes the rest of the note or of its last section. Hanging up cancels it.
#[utoipa::path(
    post, path = "/v1/notes/{id}/draft", params(("id" = String, Path)), request_body = DraftRequest,
    responses(
        (status = OK, content((Drafted = "application/json"), (DraftLine = "application/x-ndjson"))),
        Refusals
    )
)]
async fn draft(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(DraftRequest { before, extent, stream }): Body<DraftRequest>,
) -> Result<Response, Problem> {
    check_length("note", &[&before], NOTE_CHARACTERS)?;
    let mut events = app.site.open_notes.draft(&caller, &id, before, extent.unwrap_or(Extent::Note)).await?;
    if stream {
        let lines = futures_util::stream::poll_fn(move |context| {
            let line = |event| Ok::<_, Infallible>(format!("{}\n", json!(DraftLine::from(event))));
            events.poll_recv(context).map(|event| event.map(line))
        });
        let body = axum::body::Body::from_stream(lines);
        return Ok(([(CONTENT_TYPE, "application/x-ndjson")], body).into_response());
    }
    let (mut pieces, mut stop) = (Vec::new(), None);
    while let Some(event) = events.recv().await {
        match event {
            DraftEvent::Piece(piece) => pieces.push(piece),
            DraftEvent::End(end) => stop = Some(end?),
        }
    }
    Ok(Json(Drafted::new(pieces, stop)).into_response())
}

/// Brings earlier text up to date. Only the `revised` pieces differ from it.
#[utoipa::path(
    post, path = "/v1/notes/{id}/update", params(("id" = String, Path)), request_body = NoteText,
    responses((status = OK, body = Drafted), Refusals)
)]
async fn update(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(NoteText { text }): Body<NoteText>,
) -> Result<Json<Drafted>, Problem> {
    check_length("note", &[&text], NOTE_CHARACTERS)?;
    let pieces = app.site.open_notes.bring_up_to_date(&caller, &id, text.into()).await?;
    Ok(Json(Drafted::new(pieces, None)))
}

impl From<DraftEvent> for DraftLine {
    fn from(event: DraftEvent) -> Self {
        match event {
            DraftEvent::Piece(piece) => Self::Piece { piece: piece.into() },
            DraftEvent::End(Ok(stop)) => Self::Stopped { stopped: stop_name(stop) },
            DraftEvent::End(Err(error)) => Self::Failed(error.into()),
        }
    }
}

fn extent<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<Extent>, D::Error> {
    match Option::<String>::deserialize(input)?.as_deref() {
        None => Ok(None),
        Some("note") => Ok(Some(Extent::Note)),
        Some("section") => Ok(Some(Extent::Section)),
        Some(_) => Err(serde::de::Error::custom("expected note or section")),
    }
}
