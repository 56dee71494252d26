use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, TimeZone};

/// What the hospital's clock shows at an instant. A later instant never gets an earlier time: when
/// the clocks go back, the hour that happens twice is shared between its two passes, half each.
pub fn wall_clock(instant: Timestamp, zone: &TimeZone) -> DateTime {
    let time = zone.to_datetime(instant);
    let AmbiguousOffset::Fold { before, after } = zone.to_ambiguous_timestamp(time).offset() else {
        return time;
    };
    let change = before.to_timestamp(time).ok().and_then(|first_pass| zone.following(first_pass).next());
    let Some(change) = change.map(|change| change.timestamp()) else { return time };
    let since_first_pass_began = instant.duration_since(change) + before.duration_since(after);
    after.to_datetime(change).saturating_add(since_first_pass_began / 2)
}
