use std::fmt;
use std::time::Duration;

use nalgebra::Point2;

use super::PlanOptions;
use crate::map::GridPoint;
use crate::steer::Segment;
use crate::{Algorithm, CostmapOptions, Geometry, Outline, Pose};

/// A path that keeps the robot's radius from every obstacle.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// From the exact start to the exact goal, or to where the goal was moved.
    pub poses: Vec<Pose>,
    /// In metres.
    pub length: f64,
    /// In seconds, at the robot's speed and the slow zones'.
    pub duration: f64,
    /// The names of the zones that it passes, in the order in which it enters them. A slow zone
    /// counts when any part of the robot is in it, and any other when its centre is.
    pub zones: Vec<String>,
    /// What the objective charges for the path after its escape, in metres of open floor.
    pub cost: f64,
    /// What the search paid for its path before shaping, where a straight step across open
    /// floor costs 1, or 10 under [`StepCosts::TenFourteen`](crate::StepCosts::TenFourteen).
    pub grid_cost: f64,
    /// The search that the options come to on this costmap.
    pub algorithm: Algorithm,
    /// Whether that search and its options are sure to find the cheapest path on the grid.
    pub optimal: bool,
    /// Whether the guarantee of clearance holds. It does unless corner cutting was asked for.
    pub guaranteed: bool,
    /// The exact least distance to an obstacle after the escape, in metres. The map's edge
    /// counts, so a plan always has one. It is that of a disc's centre, and of the swept body of a robot that steers.
    pub min_clearance: Option<f64>,
    /// How many poses lead a start that was too near an obstacle out to safety. The guarantee
    /// holds for `poses[escape_poses..]`.
    pub escape_poses: usize,
    /// How far the goal was moved within the tolerance, in metres.
    pub goal_moved: f64,
    /// Whether any part of the robot passes over unknown cells.
    pub crosses_unknown: bool,
    /// The indices of the poses at which the robot changes between forwards and backwards.
    pub cusps: Vec<usize>,
    /// How many nodes the search expanded.
    pub expanded: usize,
    /// The time for search, shaping and verification.
    pub planning_time: Duration,
    /// The part of `planning_time` that the search took.
    pub search_time: Duration,
    pub(crate) route: Route,
}

impl Plan {
    /// The positions of its poses.
    pub fn positions(&self) -> impl Iterator<Item = Point2<f64>> + Clone + '_ {
        self.poses.iter().map(|pose| pose.position)
    }

    /// The polygon that was swept along it; `None` for a round robot.
    pub fn outline(&self) -> Option<&Outline> {
        self.route.legs.first()?.steered.as_ref()?.robot.outline()
    }

    /// The poses after the escape.
    pub fn guaranteed_poses(&self) -> &[Pose] {
        &self.poses[self.escape_poses.min(self.poses.len())..]
    }

    /// The total change of heading along the path, in radians, without the turn at the goal.
    pub fn turning(&self) -> f64 {
        let turn =
            |pair: &[Pose]| libm::remainder(pair[1].yaw - pair[0].yaw, std::f64::consts::TAU).abs();
        self.poses[..self.poses.len().saturating_sub(1)]
            .windows(2)
            .map(turn)
            .fold(0.0, |sum, turn| sum + turn)
    }
}

/// Its figures in a line, without its time.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let poses = |count: usize| format!("{count} pose{}", if count == 1 { "" } else { "s" });
        let clearance = self
            .min_clearance
            .map_or("no obstacles".into(), |least| format!("clearance {least:.3} m"));
        write!(f, "length {:.2} m, {clearance}, {}", self.length, poses(self.poses.len()))?;
        if let count @ 1.. = self.cusps.len() {
            write!(f, ", {count} cusp{}", if count == 1 { "" } else { "s" })?;
        }
        if !self.zones.is_empty() {
            write!(f, "; {:.1} s, through `{}`", self.duration, self.zones.join("`, `"))?;
        }
        if self.escape_poses > 0 {
            write!(
                f,
                "; the start is too near an obstacle, and is led out over {}",
                poses(self.escape_poses)
            )?;
        }
        if self.goal_moved > 0.0 {
            write!(f, "; the goal moved {:.2} m", self.goal_moved)?;
        }
        if self.crosses_unknown {
            write!(f, "; it crosses unknown space")?;
        }
        if !self.optimal {
            write!(f, "; not guaranteed optimal")?;
        }
        if !self.guaranteed {
            write!(f, "; it may cut corners, which is outside the guarantee of clearance")?;
        }
        Ok(())
    }
}

/// What a later plan needs of this one.
#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub(crate) costmap: u64,
    pub(crate) geometry: Geometry,
    pub(crate) options: PlanOptions,
    pub(crate) legs: Vec<Leg>,
}

/// The path to one waypoint, or to the goal.
#[derive(Clone, Debug)]
pub(crate) struct Leg {
    /// Where it was asked to end.
    pub(crate) asked: Point2<f64>,
    /// Its vertices, without the poses between them. For a robot that steers, the way of its core.
    pub(crate) outline: Vec<GridPoint>,
    /// Cells by which its end was moved.
    pub(crate) moved: f64,
    /// Its price, in cells of open floor.
    pub(crate) price: f64,
    /// At most how much of that a fresh plan would save.
    pub(crate) excess: f64,
    /// The cost of the grid path that it was shaped from, in cells; else its price.
    pub(crate) grid_cost: f64,
    pub(crate) steered: Option<Box<Steered>>,
}

/// The motions of a leg, and what they were planned for.
#[derive(Clone, Debug)]
pub(crate) struct Steered {
    pub(crate) asked: Pose,
    pub(crate) any_yaw: bool,
    pub(crate) robot: CostmapOptions,
    pub(crate) segments: Vec<Segment>,
}

impl Steered {
    /// Whether it leads to this goal, in motions that this robot can make.
    pub(crate) fn is_for(&self, goal: &Pose, any_yaw: bool, robot: &CostmapOptions) -> bool {
        /// In metres and radians: a goal is rounded on its way through the grid's frame.
        const SAME: f64 = 1e-7;
        let steering =
            |robot: &CostmapOptions| (robot.motion(), robot.turning_radius, robot.reverse);
        let turn = libm::remainder(goal.yaw - self.asked.yaw, std::f64::consts::TAU);
        (goal.position - self.asked.position).norm() < SAME
            && any_yaw == self.any_yaw
            && (any_yaw || turn.abs() < SAME)
            && steering(robot) == steering(&self.robot)
    }
}
