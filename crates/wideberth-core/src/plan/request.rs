use std::time::{Duration, Instant};

use crate::choice::choice;
use crate::search::Interrupt;
use crate::{Algorithm, Cancel, Error, KeepSide, PathShape, Pose, SearchOptions};

choice! {
    /// Which way the robot faces at its goal.
    GoalHeading {
        /// As the goal does.
        Exact = "exact",
        /// As the goal does, or the opposite way.
        Either = "either",
        /// Whichever way it arrives.
        Any = "any",
    }
}

/// How to plan, apart from what the costmap fixes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlanOptions {
    /// Default [`PathShape::Smooth`].
    pub shape: PathShape,
    /// Default [`Algorithm::Auto`].
    pub algorithm: Algorithm,
    /// The textbook's choices for that search.
    pub search: SearchOptions,
    /// Metres that a blocked or unreachable goal may move. Default 0.
    pub tolerance: f64,
    /// Where the goal's own side of a wall has no such place, let it move to the other side, as
    /// Nav2's planners do. A goal inside a wall moves to the robot's side. Default false.
    pub tolerance_through_walls: bool,
    /// A robot that steers is not sent round a manoeuvre if it can simply get within `tolerance` of
    /// its goal, and within this many radians of its yaw. Default 0, which is off.
    pub yaw_tolerance: f64,
    /// The most metres by which it may miss its goal so, whatever `tolerance` is. Default no limit.
    pub arrival_distance: f64,
    /// The metres of spare room that a goal which must move is given, as far as `tolerance` allows.
    /// A controller does not drive right up to an obstacle. Default 0.
    pub moved_goal_room: f64,
    /// For a smooth path. Default [`KeepSide::None`].
    pub keep_side: KeepSide,
    /// Default [`GoalHeading::Exact`].
    pub goal_heading: GoalHeading,
    /// End facing the direction of arrival, not the goal's heading. Default false.
    pub use_final_approach_orientation: bool,
    /// Let a robot inside a keep-out zone leave it by the shortest way. Default false.
    pub leave_keep_out: bool,
    /// Work out why there is no path, which takes a few searches' time. Default true.
    pub explain: bool,
    /// The share by which the last route may be dearer than the best before a replan leaves it.
    /// Default 0.05; 0 is strictly optimal.
    pub replan_margin: f64,
    /// Give every shape about one pose a cell, which controllers need. Default false.
    pub dense: bool,
    /// Where there is such a path, also keep a polygon's outline clear as a checker on a grid draws
    /// it, with each corner rounded to a cell. Default false.
    pub clears_drawn_outline: bool,
    /// Give up after this long, unless a replan's old route is still safe. Default never.
    pub timeout: Option<Duration>,
    /// The most poses of one search with headings, where one try among many need not be thorough.
    pub most_poses: Option<usize>,
}

impl Default for PlanOptions {
    fn default() -> Self {
        Self {
            shape: PathShape::Smooth,
            algorithm: Algorithm::Auto,
            search: SearchOptions::default(),
            tolerance: 0.0,
            tolerance_through_walls: false,
            yaw_tolerance: 0.0,
            arrival_distance: f64::INFINITY,
            moved_goal_room: 0.0,
            keep_side: KeepSide::None,
            goal_heading: GoalHeading::Exact,
            use_final_approach_orientation: false,
            leave_keep_out: false,
            explain: true,
            replan_margin: 0.05,
            dense: false,
            clears_drawn_outline: false,
            timeout: None,
            most_poses: None,
        }
    }
}

impl PlanOptions {
    /// Refuses values that make no sense. A planner takes such a tolerance or margin as 0.
    pub fn validate(&self) -> Result<(), Error> {
        Error::check_range("tolerance", self.tolerance, 0.0, 1e6)?;
        Error::check_range("yaw_tolerance", self.yaw_tolerance, 0.0, 3.2)?;
        Error::check_range("replan_margin", self.replan_margin, 0.0, 10.0)
    }
}

/// A path that is asked for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// Where the robot is.
    pub start: Pose,
    /// Poses to pass on the way, in order. A disc ignores their headings.
    pub via: Vec<Pose>,
    /// Where it should end.
    pub goal: Pose,
    /// The stops at which the robot may face any way, counted from 0 for the start. For the goal,
    /// [`PlanOptions::use_final_approach_orientation`] says the same.
    pub any_yaw: Vec<usize>,
    /// How to plan.
    pub options: PlanOptions,
    /// Ends the plan early, from another thread.
    pub cancel: Option<Cancel>,
}

impl Request {
    /// A request with the default options.
    pub fn new(start: Pose, goal: Pose) -> Self {
        Self {
            start,
            via: Vec::new(),
            goal,
            any_yaw: Vec::new(),
            options: PlanOptions::default(),
            cancel: None,
        }
    }

    /// The same request with other options.
    #[must_use]
    pub fn with_options(self, options: PlanOptions) -> Self {
        Self { options, ..self }
    }

    /// Whether the robot may face any way at a stop, counted from 0 for the start.
    pub fn has_any_yaw(&self, stop: usize) -> bool {
        let PlanOptions { use_final_approach_orientation, goal_heading, .. } = self.options;
        let ends_anyhow = use_final_approach_orientation || goal_heading == GoalHeading::Any;
        self.any_yaw.contains(&stop) || (stop == self.via.len() + 1 && ends_anyhow)
    }

    /// The same for every stop.
    pub(crate) fn any_yaws(&self) -> Vec<bool> {
        let mut all = vec![false; self.via.len() + 1];
        self.any_yaw
            .iter()
            .filter(|&&stop| stop <= self.via.len())
            .for_each(|&stop| all[stop] = true);
        all.push(self.has_any_yaw(self.via.len() + 1));
        all
    }

    /// When a plan that `began` then should give up.
    pub(crate) fn interrupt(&self, began: Instant) -> Interrupt<'_> {
        let deadline = self.options.timeout.and_then(|timeout| began.checked_add(timeout));
        Interrupt { cancel: self.cancel.as_ref(), deadline }
    }

    /// Where each leg should end.
    pub(crate) fn stops(&self) -> impl Iterator<Item = &Pose> {
        self.via.iter().chain([&self.goal])
    }
}
