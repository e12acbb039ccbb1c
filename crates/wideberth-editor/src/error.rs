/// Why the editor cannot do what it was asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Site(#[from] wideberth_site::Error),
    #[error(transparent)]
    File(#[from] wideberth_map::Error),
    #[error("the request cannot be read: {0}")]
    Request(#[from] serde_json::Error),
    #[error("{0}")]
    Refused(String),
}

impl Error {
    /// For a draft, which has no lines and is no file yet.
    pub(crate) fn of_a_draft(self, site: &std::path::Path) -> Self {
        match self {
            Self::File(error) | Self::Site(wideberth_site::Error::File(error))
                if error.path == site =>
            {
                Self::Refused(error.cause)
            }
            other => other,
        }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
