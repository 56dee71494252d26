//! Who is calling, from where, and how often they may.

mod admission;
mod admit;
mod origin;
mod token;

pub use admission::Admission;
pub use admit::{admit, bearer_token};
pub use origin::guard;
pub use token::Token;
