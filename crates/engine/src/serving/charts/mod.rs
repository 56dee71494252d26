//! Charts: from the workspace, or live from the launching EHR.

mod live;
mod reader;
mod stored;
mod versions;
mod view;

pub(super) use live::LiveCharts;
pub use reader::Charts;
pub(super) use reader::Look;
pub use versions::Version;
pub(super) use view::{Holder, Source};
pub use view::{PatientChart, Surroundings, View, Warning};
