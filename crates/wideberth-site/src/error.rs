use std::path::Path;

use wideberth_settings::SettingsError;

/// Why a map cannot be set up for a robot.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] wideberth_map::Error),
    #[error(transparent)]
    Option(#[from] SettingsError),
    #[error(transparent)]
    Planner(#[from] wideberth_core::Error),
    #[error(transparent)]
    Task(#[from] wideberth_tasks::Error),
    #[error("{0} robots are past the limit of {most}", most = wideberth_core::MAX_ROBOTS)]
    TooManyRobots(usize),
    #[error("{count} different kinds of robot are past the limit of {most} on this map")]
    TooManyKinds { count: usize, most: usize },
    /// A place, an area or a file that the user named, and that cannot be used here.
    #[error("{0}")]
    Refused(String),
}

impl Error {
    /// Blames a file, and perhaps a line of it, unless another file is to blame.
    pub(crate) fn in_file(self, path: &Path, line: Option<usize>) -> Self {
        Self::File(match (self, line) {
            (Self::File(error), _) => error,
            (cause, Some(line)) => wideberth_map::Error::at(path, line, cause),
            (cause, None) => wideberth_map::Error::new(path, cause),
        })
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
