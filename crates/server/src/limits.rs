//! Every bound on what a caller can make the server hold.

/// The size of a request's body.
pub const REQUEST_BYTES: usize = 16 << 20;
/// The length of the note being written, in code points.
pub const NOTE_CHARACTERS: usize = 200_000;
/// The length of a note type or a search, in code points.
pub const LABEL_CHARACTERS: usize = 200;
/// The length of a dot phrase's template, in code points.
pub const PHRASE_CHARACTERS: usize = 20_000;
/// Open notes that keep their model state between requests, at up to 100 MB each.
pub const LIVE_NOTES: usize = 4;
/// Open notes that also keep what checking them has read, at up to 100 MB each.
pub const LIVE_REVIEWERS: usize = 2;
/// Open notes in all. Past this or `KEPT_CHART_BYTES`, the least recently used is closed.
pub const OPEN_NOTES: usize = 256;
/// The memory that the open notes' charts take together.
pub const KEPT_CHART_BYTES: usize = 256 << 20;
/// Keystrokes and chart readings at once. With two, reading one chart does not hold up another note's keystrokes.
pub const MODEL_CALLS: usize = 2;
/// Checks and surprise readings at once.
pub const CHECKS: usize = 2;
/// Drafts at once. They have their own permit, so that none waits for a long check.
pub const DRAFTS: usize = 1;
