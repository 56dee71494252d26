use utoipa::IntoResponses;

use crate::problem::Problem;

/// What any route may answer in place of its result.
#[derive(IntoResponses)]
#[expect(dead_code, reason = "only describes the replies that `Problem` makes")]
pub enum Refusals {
    /// The request is malformed, not allowed, too large, or names something that is not there.
    #[response(status = "4XX")]
    Refused(Problem),
    /// The server is busy, or it or the EHR failed.
    #[response(status = "5XX")]
    Failed(Problem),
}
