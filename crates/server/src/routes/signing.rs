//! Signing a note, which sends it to its chart.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use jiff::civil::DateTime;
use notewright_engine::serving::Caller;
use notewright_store::{Delivery, DeliveryState};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::refusals::Refusals;
use crate::app::Shared;
use crate::problem::Problem;
use crate::request::{Body, Id};
use crate::wire::or_default;

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new().routes(routes!(sign_draft)).routes(routes!(deliver_again))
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
    /// On the hospital's clock.
    #[schema(value_type = String)]
    signed_at: DateTime,
}

/// How far a signed note is on its way to its chart.
#[derive(Serialize, ToSchema)]
pub(super) struct DeliveryBody {
    /// waiting, delivered or refused. A waiting note is tried again unasked.
    state: &'static str,
    /// What went wrong last, if anything.
    problem: Option<String>,
}

/// Signs a draft: it can no longer be changed, and joins the patient's chart as a note.
#[utoipa::path(
    post, path = "/v1/drafts/{id}/sign", params(("id" = String, Path)), request_body = Signing,
    responses(
        (status = OK, body = Signature),
        (status = CONFLICT, body = Problem, description = "Another window has changed the draft."),
        (status = UNPROCESSABLE_ENTITY, body = Problem, description = "The note is empty, or has blanks left."),
        Refusals
    )
)]
async fn sign_draft(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(Signing { revision, allow_blanks }): Body<Signing>,
) -> Result<Json<Signature>, Problem> {
    let signed_at = app.call(move |site| site.signing.sign(&caller, &id, revision, allow_blanks)).await?;
    Ok(Json(Signature { signed_at }))
}

/// Puts the caller's own refused note back on its way.
#[utoipa::path(post, path = "/v1/drafts/{id}/deliver", params(("id" = String, Path)), responses((status = NO_CONTENT), Refusals))]
async fn deliver_again(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
) -> Result<StatusCode, Problem> {
    app.call(move |site| site.signing.deliver_again(&caller, &id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

impl From<Delivery> for DeliveryBody {
    fn from(Delivery { state, detail, .. }: Delivery) -> Self {
        let has_problem = state != DeliveryState::Delivered && !detail.is_empty();
        Self { state: state.name(), problem: has_problem.then_some(detail) }
    }
}
