//! Whole tasks for robots: a shift, a tour of places, the coverage of a floor, and lanes. All of it
//! stands on the public interface of `wideberth-core`.

mod coverage;
mod error;
mod lanes;
mod ordering;
mod shift;
mod tour;
mod trips;

pub use coverage::{
    Coverage, CoverageRequest, CoveredFloor, MissCause, Missed, Tool, cover, measure_coverage,
};
pub use error::Error;
pub use lanes::{
    Facing, Finding, FindingKind, Lane, LaneGraph, LaneNode, MAX_LANE_PLACES, MAX_LANES, MadeLanes,
    check_lanes, make_lanes,
};
pub use shift::{Activity, Delivery, Job, JobOutcome, MAX_JOBS, Shift, ShiftRobot, TICK, Workload};
pub use tour::{MAX_STOPS, Tour, best_order, tour};
