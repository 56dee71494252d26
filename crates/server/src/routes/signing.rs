//! Signing a note, which sends it to its chart.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use jiff::civil::DateTime;
use notewright_assist::BLANK;
use notewright_store::{Action, Delivery, DeliveryState, DraftConflict, StoredDraft};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Refusals;
use super::drafts::existing_draft;
use crate::access::Caller;
use crate::problem::Problem;
use crate::request::{Body, Id};
use crate::site::{Services, Site};
use crate::wire::or_default;

pub fn routes() -> OpenApiRouter<Services> {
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
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
    Body(Signing { revision, allow_blanks }): Body<Signing>,
) -> Result<Json<Signature>, Problem> {
    site.blocking(move |site| {
        let (StoredDraft { draft, .. }, subject) = existing_draft(site, &caller, &id)?;
        let refusal = |error| Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, error));
        if draft.revision != revision {
            return Err(DraftConflict::Changed.into());
        } else if draft.text.trim().is_empty() {
            return refusal("An empty note cannot be signed.");
        } else if draft.text.contains(BLANK) && !allow_blanks {
            return refusal("The note has *** blanks left. Fill them in, or set `allow_blanks`.");
        }
        let filing =
            (site.signing_time(&subject)?, caller.launch.as_ref().map_or("", |launch| &launch.context));
        let record = || site.audit.record(&caller.user, Action::SignNote, Some(&subject), &id);
        let signed_at = site.notebook.lock().sign_draft(&id, (&caller.user, revision), filing, record)??;
        deliver(site);
        Ok(Json(Signature { signed_at }))
    })
    .await
}

/// Puts the caller's own refused note back on its way.
#[utoipa::path(post, path = "/v1/drafts/{id}/deliver", params(("id" = String, Path)), responses((status = NO_CONTENT), Refusals))]
async fn deliver_again(
    State(site): State<Services>,
    Extension(caller): Extension<Caller>,
    Id(id): Id,
) -> Result<StatusCode, Problem> {
    site.blocking(move |site| {
        let (StoredDraft { draft, .. }, _) = existing_draft(site, &caller, &id)?;
        if draft.author.id != caller.user.id {
            return Err(Problem::new(StatusCode::FORBIDDEN, "Only its author can send a note again."));
        }
        site.notebook.lock().deliver_again(&id)?;
        deliver(site);
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

fn deliver(site: &Site) {
    site.has_mail.notify_one();
    // A failure leaves the note in the queue, and the signature stands.
    site.file_due_notes().ok();
}

impl From<Delivery> for DeliveryBody {
    fn from(Delivery { state, detail, .. }: Delivery) -> Self {
        let has_problem = state != DeliveryState::Delivered && !detail.is_empty();
        Self { state: state.name(), problem: has_problem.then_some(detail) }
    }
}
