/// Why a task cannot be begun, or was not finished.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of its range.
    #[error(transparent)]
    Option(#[from] wideberth_core::Error),
    /// What was asked for makes no sense on this site.
    #[error("{0}")]
    Refused(String),
    /// The robot cannot set off, get to its work, or get to where it should end.
    #[error(transparent)]
    NoPath(#[from] Box<wideberth_core::Failure>),
    /// It was stopped by its caller.
    #[error("it was cancelled")]
    Cancelled,
}
