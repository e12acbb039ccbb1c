//! What goes into the service, and what comes out.

use std::sync::Arc;
use std::time::Duration;

use wideberth_core::{
    Cause, Cell, Costmap, Failure, Occupancy, OccupancyGrid, Plan, Point2, Pose, Status,
};

use super::{Area, Finished, Job, Observation, Stamped};
use crate::settings::Level;
use crate::wire::Topic;

/// The time of an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Now {
    /// By the ROS clock, which stamps are compared with. It can stand still, or jump back.
    pub ros: Duration,
    /// By a clock that only goes forward, which waits are measured by.
    pub steady: Duration,
}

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

/// Something that happened.
#[allow(missing_docs, reason = "the fields are named by their variants")]
pub enum Event {
    /// A whole map.
    Map { frame: String, grid: OccupancyGrid },
    /// A rectangle of the map.
    MapUpdate { corner: Cell, patch: OccupancyGrid },
    /// A keep-out mask, which replaces the last one from the same source.
    KeepOut { source: usize, frame: String, mask: OccupancyGrid },
    /// Terrain costs.
    CostMask(OccupancyGrid),
    /// A scan or a cloud from one of the settings' sources.
    Observation { source: usize, observation: Observation },
    /// Sensed obstacles are to be forgotten. No later request sees them.
    Clear(Area),
    /// Child frames, each with its pose in its parent.
    Transforms { links: Vec<(String, Stamped)>, is_static: bool },
    /// A goal for one of the settings' robots, which stands until the next.
    Goal { robot: usize, pose: Stamped },
    /// Where a robot is that TF does not know.
    InitialPose { robot: usize, pose: Stamped },
    /// The robot's new outline.
    Footprint(Vec<[f64; 2]>),
    /// A request, which gets exactly one [`Effect::Reply`] unless it is cancelled.
    Request { id: u64, ask: Ask },
    /// A request is no longer wanted.
    Cancel { id: u64 },
    /// A message that could not be used.
    Malformed { topic: Topic, cause: String },
    /// A job is done.
    Finished(Finished),
    /// Time has passed. It should come about every 50 ms.
    Tick,
}

impl Event {
    /// The events for the files that the parameters `map_file`, `keep_out` and `cost_mask` name.
    pub fn of_files(
        map: Option<OccupancyGrid>,
        keep_out: Option<OccupancyGrid>,
        cost_mask: Option<OccupancyGrid>,
    ) -> Vec<Self> {
        let keep_out =
            keep_out.map(|mask| Self::KeepOut { source: usize::MAX, frame: String::new(), mask });
        let map = map.map(|grid| Self::Map { frame: String::new(), grid });
        [keep_out, cost_mask.map(Self::CostMask), map].into_iter().flatten().collect()
    }
}

/// Why a request has no path.
#[derive(Clone, Debug, thiserror::Error)]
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
}

impl Refusal {
    /// A word for it, as the command line's `status`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::NoMap => "no_map",
            Self::Transform(_) => "transform_error",
            Self::Invalid(_) | Self::UnknownProfile(_) | Self::NoGoals => "invalid_request",
            Self::Busy(_) => "busy",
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
            Self::Invalid(_) | Self::Crashed => 0,
            Self::UnknownProfile(_) => 1,
            Self::Transform(_) => 2,
            Self::NoMap | Self::Busy(_) => 7,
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
    /// The robot's radius.
    pub radius: f64,
    /// The path, or why there is none.
    pub result: Result<Arc<Plan>, Refusal>,
    /// The path's figures, or the explanation.
    pub message: String,
}

/// Something for the driver to do.
#[allow(missing_docs, reason = "the fields are named by their variants")]
pub enum Effect {
    /// Run this elsewhere.
    Work(Job),
    /// Publish a robot's path; an empty one if it has none.
    Route { robot: usize, answer: Answer },
    /// Answer a request.
    Reply { id: u64, answer: Answer },
    /// Publish the costmap.
    Costmap { frame: String, costmap: Costmap },
    /// Publish the centres of the cells that a search expanded, each `size` wide.
    Explored { frame: String, size: f64, cells: Vec<Point2<f64>> },
    /// Tell the user.
    Log(Level, String),
}
