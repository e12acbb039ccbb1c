//! A request for a path, and what comes of it.

use std::sync::Arc;

use wideberth_core::{Failure, Plan, Pose};
use wideberth_nav2::ErrorCode;
use wideberth_settings::Settings;

use crate::transforms::Stamped;

/// A client's request for a path.
#[derive(Clone, Debug, Default)]
pub struct Ask {
    /// The start; `None` for where the robot is.
    pub start: Option<Stamped>,
    /// The waypoints, then the goal.
    pub goals: Vec<Stamped>,
    /// The name of a profile; empty for the only one.
    pub profile: Option<String>,
    /// In place of the profile's tolerance.
    pub tolerance: Option<f64>,
}

/// Why a request has no path.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// No usable map has arrived.
    #[error("no map has arrived yet")]
    NoMap,
    /// A pose cannot be placed on the map.
    #[error("{0}")]
    Transform(String),
    /// The request is malformed.
    #[error("{0}")]
    Invalid(String),
    /// No profile has the name asked for.
    #[error("{0}")]
    UnknownProfile(String),
    /// The request names no goal.
    #[error("the request holds no goal")]
    NoGoals,
    /// Too many requests wait, or the map changes under every path.
    #[error("{0}")]
    Busy(&'static str),
    /// The planner panicked.
    #[error("the planner crashed on this request; please report this bug")]
    Crashed,
    /// The planner found none.
    #[error(transparent)]
    Failed(Failure),
    /// The costmap lacks something that it needs, which this names.
    #[error("the costmap is not current: waited in vain for {0}")]
    NotCurrent(String),
    /// A newer request of its queue took its place.
    #[error("preempted by a newer goal")]
    Preempted,
}

impl Refusal {
    /// A word for it, as the command line's `status`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::NoMap => "no_map",
            Self::Transform(_) => "transform_error",
            Self::Invalid(_) | Self::UnknownProfile(_) | Self::NoGoals => "invalid_request",
            Self::Busy(_) | Self::Preempted => "busy",
            Self::NotCurrent(_) => "not_current",
            Self::Crashed => "crashed",
            Self::Failed(failure) => failure.status.name(),
        }
    }

    /// Its error code in Nav2. See [`ErrorCode::of`] for `all_sensed`.
    pub fn nav2_code(&self, all_sensed: bool) -> ErrorCode {
        match self {
            Self::Invalid(_) | Self::Crashed | Self::Preempted => ErrorCode::Unknown,
            Self::UnknownProfile(_) => ErrorCode::InvalidPlanner,
            Self::Transform(_) => ErrorCode::TfError,
            Self::NoMap | Self::NotCurrent(_) | Self::Busy(_) => ErrorCode::Timeout,
            Self::NoGoals => ErrorCode::NoViapointsGiven,
            Self::Failed(failure) => ErrorCode::of(failure, all_sensed),
        }
    }
}

/// The answer to a goal or a request.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The map's frame.
    pub frame: String,
    /// The start and the goal in that frame, once they were known.
    pub ends: Option<[Pose; 2]>,
    /// The radius of the robot, or of the disc that encloses it.
    pub radius: f64,
    /// The path, or why there is none.
    pub result: Result<Arc<Plan>, Refusal>,
    /// The path's figures, or the explanation.
    pub message: String,
}

impl Answer {
    pub(crate) fn new(
        result: Result<Plan, Refusal>,
        ends: Option<[Pose; 2]>,
        radius: f64,
        frame: &str,
        settings: &Settings,
    ) -> Self {
        let message = match &result {
            Ok(plan) => plan.to_string(),
            Err(Refusal::Failed(failure)) => {
                format!("{}: {failure}{}", failure.status, settings.hint(failure))
            }
            Err(refusal) => refusal.to_string(),
        };
        Self { frame: frame.into(), ends, radius, result: result.map(Arc::new), message }
    }

    /// A failure's line in the log. The planner's own begin with their status.
    pub(crate) fn complaint(&self) -> String {
        match self.result {
            Err(Refusal::Failed(_)) => self.message.clone(),
            _ => format!("no path: {}", self.message),
        }
    }
}
