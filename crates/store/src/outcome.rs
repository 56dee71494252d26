/// What writing a row or a patient did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Added,
    Updated,
    Unchanged,
    /// Left out: the patient is neither in the export nor in the workspace.
    UnknownPatient,
    /// Left out: the same row came before.
    Repeated,
    /// Left out: the workspace holds a newer version of the row, or its retraction.
    Outdated,
    /// Left out: an earlier import replaced or retracted this very version.
    Replaced,
    /// Left out: the patient was forgotten.
    Forgotten,
}
