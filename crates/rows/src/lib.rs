//! What the readers of every format share: times, limits, and the rules that make a source's values into
//! rows. Knows nothing of any format's files, or of SQL.

pub mod clock;
mod date_order;
pub mod facts;
pub mod item;
pub mod limits;
mod place;
pub mod sig;
pub mod time;

pub use date_order::DateOrder;
pub use place::{Place, printable, quoted};
