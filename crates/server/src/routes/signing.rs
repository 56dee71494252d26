//! Signing a note, which sends it to its chart.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use jiff::civil::DateTime;
use notewright_connect::Encounter;
use notewright_engine::serving::{self, Caller, Prospects};
use notewright_store::{Delivery, DeliveryState};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::refusals::Refusals;
use crate::app::Shared;
use crate::limits::LABEL_CHARACTERS;
use crate::problem::Problem;
use crate::request::{Body, Id, check_length};
use crate::wire::or_default;

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new().routes(routes!(sign_draft)).routes(routes!(deliver_again)).routes(routes!(filing))
}

#[derive(Deserialize, ToSchema)]
struct Signing {
    /// The revision that the signer has read.
    revision: u32,
    /// Sign even if the text still holds a `***` blank.
    #[serde(default, deserialize_with = "or_default")]
    allow_blanks: bool,
    /// After a launch, the id of an encounter from /v1/filing, in place of the launch's.
    encounter: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct Redelivery {
    /// What the author saw in the EHR. True ends the matter, and false sends the note. Without it, a note that is
    /// `in_doubt` is only looked for again.
    in_chart: Option<bool>,
    /// As when signing.
    encounter: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct FilingRequest {
    note_type: String,
}

#[derive(Serialize, ToSchema)]
struct Filing {
    /// What would keep such a note out of the EHR.
    obstacles: Vec<ObstacleBody>,
    /// The id of the launch's encounter.
    encounter: Option<String>,
    /// The patient's: those under way, and then the latest first.
    encounters: Vec<EncounterBody>,
}

#[derive(Serialize, ToSchema)]
struct ObstacleBody {
    /// no_encounter, no_code, no_write_scope or no_create.
    kind: &'static str,
    message: String,
}

#[derive(Serialize, ToSchema)]
struct EncounterBody {
    id: String,
    name: String,
    #[schema(value_type = Option<String>)]
    start: Option<DateTime>,
    under_way: bool,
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
    /// What went wrong last, if anything. It may quote the EHR, and only the note's author gets it.
    problem: Option<String>,
    /// It is refused, but an earlier attempt may have reached the EHR. Its author should look there.
    in_doubt: bool,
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
    Body(Signing { revision, allow_blanks, encounter }): Body<Signing>,
) -> Result<Json<Signature>, Problem> {
    let signature = serving::Signature { revision, may_have_blanks: allow_blanks, encounter };
    let signed_at = app.call(move |site| site.signing.sign(&caller, &id, signature)).await?;
    Ok(Json(Signature { signed_at }))
}

/// Puts the caller's own refused note back on its way.
#[utoipa::path(
    post, path = "/v1/drafts/{id}/deliver", params(("id" = String, Path)), request_body = Redelivery,
    responses((status = NO_CONTENT), Refusals)
)]
async fn deliver_again(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(Redelivery { in_chart, encounter }): Body<Redelivery>,
) -> Result<StatusCode, Problem> {
    app.call(move |site| site.signing.deliver_again(&caller, &id, in_chart, encounter)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Says, before a note is written, whether the launching EHR would take it. Without a launch, nothing is in the way.
#[utoipa::path(post, path = "/v1/filing", request_body = FilingRequest, responses((status = OK, body = Filing), Refusals))]
async fn filing(
    State(app): State<Shared>,
    Extension(caller): Extension<Caller>,
    Body(FilingRequest { note_type }): Body<FilingRequest>,
) -> Result<Json<Filing>, Problem> {
    check_length("note type", &[&note_type], LABEL_CHARACTERS)?;
    let Prospects { obstacles, encounter, encounters } =
        app.call(move |site| site.signing.prospects(&caller, &note_type)).await?;
    let choice = |Encounter { id, name, start, is_under_way }| EncounterBody {
        id,
        name,
        start,
        under_way: is_under_way,
    };
    Ok(Json(Filing {
        obstacles: obstacles
            .into_iter()
            .map(|it| ObstacleBody { kind: it.into(), message: it.to_string() })
            .collect(),
        encounter,
        encounters: encounters.into_iter().map(choice).collect(),
    }))
}

impl From<Delivery> for DeliveryBody {
    fn from(delivery: Delivery) -> Self {
        let (in_doubt, Delivery { state, detail, .. }) = (delivery.is_in_doubt(), delivery);
        let has_problem = state != DeliveryState::Delivered && !detail.is_empty();
        Self { state: state.name(), problem: has_problem.then_some(detail), in_doubt }
    }
}
