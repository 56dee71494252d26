//! Who is calling, and how often they may.

mod origin;
mod token;

use std::num::NonZeroU32;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, Quota, RateLimiter};
use jiff::Timestamp;
use notewright_store::{Launch, Session, User};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::limits::{Limits, REQUESTS};
use crate::problem::Problem;
use crate::site::{Services, Site};
pub use origin::guard;
pub use token::{Token, random_id};

/// Of all browsers together. Each makes the server call another system.
const SIGN_IN_STEPS_PER_SECOND: NonZeroU32 = NonZeroU32::new(50).unwrap();

#[derive(Clone)]
pub struct Caller {
    pub user: User,
    /// Confines the caller to one patient.
    pub launch: Option<Launch>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Has signed in.
    Person,
    /// Holds the single user's token or an API token.
    Token,
    /// Holds a token for the metrics alone.
    Monitor,
}

pub struct Admission {
    /// The single user's.
    token: Option<Token>,
    people: DefaultKeyedRateLimiter<String>,
    tokens: DefaultKeyedRateLimiter<String>,
    sign_ins: DefaultDirectRateLimiter,
    /// Apart, so that strangers cannot use up the places of those who have signed in.
    under_way: Semaphore,
    sign_ins_under_way: Semaphore,
}

impl Admission {
    pub fn new(token: Option<Token>, limits: Limits) -> Self {
        let quota = |rate: NonZeroU32| Quota::per_second(rate).allow_burst(rate.saturating_add(rate.get()));
        Self {
            token,
            people: RateLimiter::keyed(quota(limits.requests_per_second)),
            tokens: RateLimiter::keyed(quota(limits.token_requests_per_second)),
            sign_ins: RateLimiter::direct(quota(SIGN_IN_STEPS_PER_SECOND)),
            under_way: Semaphore::new(REQUESTS),
            sign_ins_under_way: Semaphore::new(REQUESTS / 4),
        }
    }

    pub fn admit_sign_in(&self) -> Result<SemaphorePermit<'_>, Problem> {
        self.sign_ins.check().map_err(|_| too_often())?;
        self.sign_ins_under_way.try_acquire().map_err(|_| Problem::busy())
    }

    pub fn drop_idle(&self) {
        self.people.retain_recent();
        self.tokens.retain_recent();
    }
}

/// Gives the routes behind it their `Caller`.
pub async fn admit(
    State(site): State<Services>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let given = bearer_token(request.headers()).to_owned();
    let caller = if site.admission.token.as_ref().is_some_and(|token| token.is(&given)) {
        Caller {
            user: User { id: "local".into(), name: "The single user".into() },
            launch: None,
            role: Role::Token,
        }
    } else {
        site.blocking(move |site| identify(site, &given)).await?
    };
    let is_for_metrics = request.uri().path() == "/metrics";
    if caller.role == if is_for_metrics { Role::Person } else { Role::Monitor } {
        return Err(Problem::new(StatusCode::FORBIDDEN, "This token is not for this route."));
    }
    let rates = if caller.role == Role::Person { &site.admission.people } else { &site.admission.tokens };
    rates.check_key(&caller.user.id).map_err(|_| too_often())?;
    let _place = site.admission.under_way.try_acquire().map_err(|_| Problem::busy())?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

pub fn bearer_token(headers: &HeaderMap) -> &str {
    let parts = header_text(headers, header::AUTHORIZATION).split_once(' ');
    parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, token)| token.trim())
}

/// Asks the database each time, so that revoking a token takes effect at once.
fn identify(site: &Site, token: &str) -> Result<Caller, Problem> {
    let mut access = site.access.lock();
    if let Some(Session { user, launch }) =
        access.resume_session(token, site.config.lifetimes(), Timestamp::now())?
    {
        return Ok(Caller { user, launch, role: Role::Person });
    }
    let error = "The access token is missing, wrong or expired. Send it as `Authorization: Bearer TOKEN`.";
    let token = access.api_token(token)?.ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, error))?;
    let role = if token.is_for_metrics { Role::Monitor } else { Role::Token };
    Ok(Caller { user: User { id: format!("token:{}", token.name), name: token.name }, launch: None, role })
}

fn too_often() -> Problem {
    Problem::new(StatusCode::TOO_MANY_REQUESTS, "Too many requests. Wait a second, and try again.")
}

fn header_text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
