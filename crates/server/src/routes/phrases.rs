//! Dot phrases: templates with chart fields and blanks. Each user has their own, for all patients.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use notewright_engine::serving::{Caller, DotPhrase};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::refusals::Refusals;
use crate::app::Shared;
use crate::limits::PHRASE_CHARACTERS;
use crate::problem::Problem;
use crate::request::{Body, Id, check_length};
use crate::wire::Drafted;

pub fn routes() -> OpenApiRouter<Shared> {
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
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Phrases>, Problem> {
    let phrases = app.call(move |site| site.dot_phrases.list(&caller)).await?;
    let body = |DotPhrase { name, template, is_built_in }| Phrase { name, template, built_in: is_built_in };
    Ok(Json(Phrases { phrases: phrases.into_iter().map(body).collect() }))
}

/// Saves a phrase under the name `id`, in place of any earlier one. It must hold no patient's details.
#[utoipa::path(
    put, path = "/v1/phrases/{id}", params(("id" = String, Path)), request_body = Template,
    responses((status = NO_CONTENT), Refusals)
)]
async fn save_phrase(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(name): Id,
    Body(Template { template }): Body<Template>,
) -> Result<StatusCode, Problem> {
    check_length("phrase", &[&template], PHRASE_CHARACTERS)?;
    app.call(move |site| site.dot_phrases.save(&caller, &name, &template)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Deletes a saved phrase, if it is there.
#[utoipa::path(delete, path = "/v1/phrases/{id}", params(("id" = String, Path)), responses((status = NO_CONTENT), Refusals))]
async fn delete_phrase(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(name): Id,
) -> Result<StatusCode, Problem> {
    app.call(move |site| site.dot_phrases.delete(&caller, &name)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Fills in a template from an open note's chart.
#[utoipa::path(
    post, path = "/v1/notes/{id}/expand", params(("id" = String, Path)), request_body = Template,
    responses((status = OK, body = Drafted), Refusals)
)]
async fn expand_phrase(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(Template { template }): Body<Template>,
) -> Result<Json<Drafted>, Problem> {
    check_length("phrase", &[&template], PHRASE_CHARACTERS)?;
    Ok(Json(Drafted::new(app.site.open_notes.expand(&caller, &id, template).await?, None)))
}
