//! A request for a path, and what comes of it.

use std::sync::Arc;

use wideberth_core::{Cause, Failure, Occupancy, Plan, Pose, Status};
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

    /// Nav2's error code, counted from its `UNKNOWN`.
    ///
    /// Nav2 tries its recoveries only after `NO_VALID_PATH`, `TIMEOUT` and `UNKNOWN`, so that is
    /// what an end blocked by sensed obstacles gets. With `all_sensed`, any obstacle may be one.
    pub fn nav2_code(&self, all_sensed: bool) -> u16 {
        let sensed = |failure: &Failure| {
            all_sensed
                || failure
                    .obstacle
                    .as_ref()
                    .is_some_and(|obstacle| obstacle.kind == Some(Occupancy::Sensed))
        };
        match self {
            Self::Invalid(_) | Self::Crashed | Self::Preempted => 0,
            Self::UnknownProfile(_) => 1,
            Self::Transform(_) => 2,
            Self::NoMap | Self::NotCurrent(_) | Self::Busy(_) => 7,
            Self::NoGoals => 9,
            Self::Failed(failure) => match failure.status {
                _ if failure.cause == Cause::Unverified => 0,
                Status::StartOutsideMap => 3,
                Status::GoalOutsideMap => 4,
                Status::StartBlocked if !sensed(failure) => 5,
                Status::GoalBlocked if !sensed(failure) => 6,
                Status::Timeout => 7,
                _ => 8,
            },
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
                format!("{}: {}", failure.status, settings.explain(failure))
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
