use std::fmt;
use std::time::Duration;

use nalgebra::Point2;

use super::route::Route;
use crate::unit::InUnit;
use crate::{Algorithm, Outline, Path, Unit};

/// A path that has passed the [`check`](crate::check), and its figures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// From the exact start to the exact goal, or to where the goal was moved.
    pub path: Path,
    /// For each waypoint, the index of the pose at which the path passes it.
    pub waypoints: Vec<usize>,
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
    /// Where the robot is when it comes that near.
    pub tightest: Option<Point2<f64>>,
    /// How far the goal was moved within the tolerance, in metres.
    pub goal_moved: f64,
    /// Whether any part of the robot passes over unknown cells.
    pub crosses_unknown: bool,
    /// How many nodes the search expanded.
    pub expanded: usize,
    /// The time for search, shaping and verification.
    pub planning_time: Duration,
    /// The part of `planning_time` that the search took.
    pub search_time: Duration,
    pub(crate) route: Route,
}

impl Plan {
    /// The polygon that was swept along it; `None` for a round robot.
    pub fn outline(&self) -> Option<&Outline> {
        self.route.robot.outline()
    }

    /// Appends a plan that begins where this one ends. The joint is no waypoint.
    pub fn join(&mut self, next: Self) {
        let before = self.path.poses.len() - 1;
        self.waypoints.extend(next.waypoints.iter().map(|index| before + index));
        self.path.join(next.path);
        self.length += next.length;
        self.duration += next.duration;
        self.cost += next.cost;
        self.grid_cost += next.grid_cost;
        self.expanded += next.expanded;
        self.planning_time += next.planning_time;
        self.search_time += next.search_time;
        for zone in next.zones {
            if !self.zones.contains(&zone) {
                self.zones.push(zone);
            }
        }
        if next.min_clearance < self.min_clearance {
            (self.min_clearance, self.tightest) = (next.min_clearance, next.tightest);
        }
        self.optimal = false;
        self.guaranteed &= next.guaranteed;
        self.crosses_unknown |= next.crosses_unknown;
        self.goal_moved = next.goal_moved;
        self.route.legs.extend(next.route.legs);
    }

    /// Its figures for a map in this unit.
    pub fn in_unit(&self, unit: Unit) -> impl fmt::Display + '_ {
        InUnit(self, unit)
    }
}

/// Its figures in a line, without its time.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, Unit::Metres)
    }
}

impl fmt::Display for InUnit<'_, Plan> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write(f, self.1)
    }
}

impl Plan {
    fn write(&self, f: &mut fmt::Formatter<'_>, unit: Unit) -> fmt::Result {
        let poses = |count: usize| format!("{count} pose{}", if count == 1 { "" } else { "s" });
        let clearance = self
            .min_clearance
            .map_or("no obstacles".into(), |least| format!("clearance {least:.3} {unit}"));
        write!(
            f,
            "length {:.2} {unit}, {clearance}, {}",
            self.length,
            poses(self.path.poses.len())
        )?;
        if let count @ 1.. = self.path.cusps().len() {
            write!(f, ", {count} cusp{}", if count == 1 { "" } else { "s" })?;
        }
        if !self.zones.is_empty() {
            write!(f, "; {:.1} s, through `{}`", self.duration, self.zones.join("`, `"))?;
        }
        if self.path.escape_poses > 0 {
            write!(
                f,
                "; the start is too near an obstacle, and is led out over {}",
                poses(self.path.escape_poses)
            )?;
        }
        if self.goal_moved > 0.0 {
            write!(f, "; the goal moved {:.2} {unit}", self.goal_moved)?;
        }
        if self.crosses_unknown {
            write!(f, "; it crosses unknown space")?;
        }
        // The default searches never promise that, so it would be said of every path.
        if !self.optimal && ![Algorithm::Fast, Algorithm::HybridAStar].contains(&self.algorithm) {
            write!(f, "; not guaranteed optimal")?;
        }
        if !self.guaranteed {
            write!(f, "; it may cut corners, which is outside the guarantee of clearance")?;
        }
        Ok(())
    }
}
