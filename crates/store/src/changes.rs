//! Tells a running server that the records have changed.
