//! Where the rows go.

use notewright_chart::RowKey;
pub use notewright_rows::item::*;

use crate::error::Place;

/// Takes one item for each resource. Patients come before their rows.
pub trait Sink<E> {
    /// `bytes` is about the memory that the item takes.
    fn push(&mut self, file: &str, place: Place, item: Item, bytes: usize) -> Result<(), E>;

    /// The source has made two patients one.
    fn merge(&mut self, replaced: String, survivor: String) -> Result<(), E>;

    /// For a row that the export withdraws without holding it.
    fn retract(&mut self, key: RowKey) -> Result<(), E>;

    /// Something that the user should know of the whole export.
    fn remark(&mut self, remark: &str);

    /// Called now and then during the first pass, which yields nothing.
    fn show_progress(&self) {}
}
