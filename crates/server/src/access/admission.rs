//! How often and how many at once.

use std::num::NonZeroU32;

use axum::http::StatusCode;
use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, Quota, RateLimiter};
use notewright_engine::serving::{self, Caller, Role};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::token::Token;
use crate::limits::{Limits, REQUESTS};
use crate::problem::Problem;

/// Of all browsers together. Each makes the server call another system.
const SIGN_IN_STEPS_PER_SECOND: NonZeroU32 = NonZeroU32::new(50).unwrap();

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

    pub fn is_single_user(&self, given: &str) -> bool {
        self.token.as_ref().is_some_and(|token| token.is(given))
    }

    pub fn admit(&self, caller: &Caller) -> Result<SemaphorePermit<'_>, Problem> {
        let rates = if caller.role == Role::Person { &self.people } else { &self.tokens };
        rates.check_key(&caller.user.id).map_err(|_| too_often())?;
        Ok(self.under_way.try_acquire().map_err(|_| serving::Error::Busy)?)
    }

    pub fn admit_sign_in(&self) -> Result<SemaphorePermit<'_>, Problem> {
        self.sign_ins.check().map_err(|_| too_often())?;
        Ok(self.sign_ins_under_way.try_acquire().map_err(|_| serving::Error::Busy)?)
    }

    pub fn drop_idle(&self) {
        self.people.retain_recent();
        self.tokens.retain_recent();
    }
}

fn too_often() -> Problem {
    Problem::new(StatusCode::TOO_MANY_REQUESTS, "Too many requests. Wait a second, and try again.")
}
