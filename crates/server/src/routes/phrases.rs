//! Dot phrases: templates with chart fields and blanks. Each user has their own, for all patients.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use notewright_assist::{BUILT_IN_PHRASES, expand};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Refusals;
use crate::access::Caller;
use crate::limits::{NOTE_CHARACTERS, PHRASE_CHARACTERS};
use crate::problem::Problem;
use crate::request::{Body, Id, check_length, too_long};
use crate::site::Services;
use crate::wire::Drafted;

pub fn routes() -> OpenApiRouter<Services> {
    OpenApiRouter::new()
        .routes(routes!(list_phrases))
        .routes(routes!(save_phrase, delete_phrase))
        .routes(routes!(expand_phrase))
}

#[derive(Serialize, ToSchema)]
struct Phrases {
    /// By name.
    phrases: Vec<Phrase>,
}

#[derive(Serialize, ToSchema)]
struct Phrase {
    /// Without the dot.
    name: String,
    template: String,
    built_in: bool,
}

#[derive(Deserialize, ToSchema)]
struct Template {
    #[schema(example = "Potassium {lab:K} on {meds}. Plan: ***")]
    template: String,
}

/// Lists the built-in phrases and the caller's own.
#[utoipa::path(get, path = "/v1/phrases", responses((status = OK, body = Phrases), Refusals))]
async fn list_phrases(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Phrases>, Problem> {
    let saved = site.blocking(move |site| Ok(site.notebook.lock().dot_phrases(&caller.user.id)?)).await?;
    let built_in = BUILT_IN_PHRASES.map(|(name, template)| (name.into(), template.into()));
    let phrase = |built_in| move |(name, template)| Phrase { name, template, built_in };
    let mut phrases: Vec<_> =
        built_in.into_iter().map(phrase(true)).chain(saved.into_iter().map(phrase(false))).collect();
    phrases.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(Json(Phrases { phrases }))
}

/// Saves a phrase under the name `id`, in place of any earlier one. It must hold no patient's details.
#[utoipa::path(
    put, path = "/v1/phrases/{id}", params(("id" = String, Path)), request_body = Template,
    responses((status = NO_CONTENT), Refusals)
)]
async fn save_phrase(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Id(name): Id,
    Body(Template { template }): Body<Template>,
) -> Result<StatusCode, Problem> {
    let name = own_name(&name)?;
    check_length("phrase", &[&template], PHRASE_CHARACTERS)?;
    if template.trim().is_empty() {
        return Err(Problem::bad_request("A phrase needs some text."));
    }
    let template = template.replace("\r\n", "\n");
    site.blocking(move |site| Ok(site.notebook.lock().save_dot_phrase(&caller.user.id, &name, &template)?))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Deletes a saved phrase, if it is there.
#[utoipa::path(delete, path = "/v1/phrases/{id}", params(("id" = String, Path)), responses((status = NO_CONTENT), Refusals))]
async fn delete_phrase(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Id(name): Id,
) -> Result<StatusCode, Problem> {
    let name = own_name(&name)?;
    site.blocking(move |site| Ok(site.notebook.lock().delete_dot_phrase(&caller.user.id, &name)?)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Fills in a template from an open note's chart.
#[utoipa::path(
    post, path = "/v1/notes/{id}/expand", params(("id" = String, Path)), request_body = Template,
    responses((status = OK, body = Drafted), Refusals)
)]
async fn expand_phrase(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(Template { template }): Body<Template>,
) -> Result<Json<Drafted>, Problem> {
    check_length("phrase", &[&template], PHRASE_CHARACTERS)?;
    let note = site.notes.kept(&caller, &id)?;
    let expanded = tokio::task::spawn_blocking(move || {
        // Measured a field at a time, since a short template can repeat a long note a thousand times.
        let mut length = 0;
        for piece in template.split_inclusive('}').flat_map(|part| expand(part, &note.chart)) {
            length += piece.text.chars().count();
            if length > NOTE_CHARACTERS {
                return Err(too_long("expanded phrase", NOTE_CHARACTERS));
            }
        }
        Ok(Json(Drafted::new(expand(&template, &note.chart), None)))
    });
    expanded.await?
}

/// A name that began with a digit would open the menu in ".5 mg".
fn own_name(name: &str) -> Result<String, Problem> {
    let name = name.to_ascii_lowercase();
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return Err(Problem::bad_request("A phrase's name starts with a letter."));
    }
    if BUILT_IN_PHRASES.iter().any(|(built_in, _)| *built_in == name) {
        return Err(Problem::bad_request("That name belongs to a built-in phrase."));
    }
    Ok(name)
}
