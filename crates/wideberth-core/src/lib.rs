//! Plans paths on an occupancy grid that keep a robot's radius from every obstacle along their
//! whole length, or says why there is none. No I/O and no ROS.
//!
//! ```
//! use wideberth_core::*;
//!
//! // A room of 5 m x 5 m in cells of 5 cm, with a block in the middle.
//! let mut grid = OccupancyGrid::free(Geometry::new(100, 100, 0.05, Pose::default())?);
//! grid.fill(&CellRect { xs: 40..60, ys: 40..60 }, Occupancy::Occupied);
//! let costmap = Costmap::new(grid, &CostmapOptions::for_radius(0.22))?;
//! let request = Request::new(Pose::new(0.5, 2.5, 0.0), Pose::new(4.5, 2.5, 0.0));
//! let plan = Planner::new().plan(&costmap, &request)?;
//! assert!(plan.min_clearance >= Some(0.22));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The guarantee
//!
//! An obstacle is the whole closed square of a blocked cell. Every point of every segment of a
//! [`Plan`] is at least the radius from every obstacle, to a micrometre; at radius 0 it touches
//! none. For a robot with an [`Outline`], no point of that is ever inside an obstacle while the
//! robot moves linearly in x, y and yaw from pose to pose. No step runs against a one-way
//! [`Zone`]. The exceptions are explicit: [`Path::escape_poses`], and the corner cutting that
//! [`SearchOptions`] offers for teaching. Where there is no such path, the [`Failure`] says what
//! is in the way.

mod check;
mod choice;
mod costmap;
mod error;
mod escape;
mod limits;
mod live;
mod map;
mod pages;
mod path;
mod plan;
mod robot;
mod search;
mod smoothing;
mod steer;
mod tolerance;
mod traffic;
mod unit;
mod zones;

pub use check::{Passage, Rule, Verdict, Violation, check, passage, with_escape};
pub use costmap::{Clearance, Costmap, CostmapOptions, MAX_RADIUS_CELLS, Objective, Unknown};
pub use error::Error;
pub use limits::{MAX_CELLS, MAX_SIDE};
pub use live::{Advice, Change, Fleet, LiveMap, Revision, Tracker};
pub use map::{
    Cell, CellRect, Geometry, LETHAL_THRESHOLD, Occupancy, OccupancyGrid, Pose, RESOLUTIONS, code,
    wrapped,
};
pub use nalgebra::Point2;
pub use path::Path;
pub use plan::{
    Bottleneck, Cause, Failure, GoalHeading, Misfit, Plan, PlanOptions, Planner, PlannerPool,
    Request, Status, Trap, plan_batch, plan_matrix, traps,
};
pub use robot::{Drive, MAX_CORNERS, MAX_OUTLINE_REACH, Outline, Robot, Undrivable};
pub use search::{
    Algorithm, Cancel, Heuristic, Itinerary, Neighbours, Roadmap, SearchOptions, Step, StepCosts,
    Ties,
};
pub use smoothing::{KeepSide, PathShape};
pub use traffic::{
    Agent, Course, DispatchOptions, Dispatcher, Hold, Journey, MAX_ROBOTS, Notice, Round, Routes,
    TrafficFault, plan_traffic, plan_traffic_with_progress, verify_holds,
};
pub use unit::Unit;
pub use zones::{Approach, MAX_ZONE_CORNERS, MAX_ZONES, Station, Zone, ZoneKind, Zones};

#[cfg(test)]
mod tests;
