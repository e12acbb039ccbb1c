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
    #[error("{0} robots are past the limit of {most}", most = wideberth_core::MAX_ROBOTS)]
    TooManyRobots(usize),
    #[error("{count} different kinds of robot are past the limit of {most} on this map")]
    TooManyKinds { count: usize, most: usize },
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
