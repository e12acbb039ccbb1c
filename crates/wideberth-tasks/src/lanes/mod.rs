//! Graphs of lanes: checking anyone's, and making one for a site. Lengths are in metres.

mod check;
mod driving;
mod findings;
mod graph;
mod laying;
mod make;
mod network;
mod reach;
mod segments;
mod tidy;

pub use check::check_lanes;
pub use findings::{Finding, FindingKind};
pub use graph::{Facing, Lane, LaneGraph, LaneNode, MAX_LANES};
pub use make::{MAX_LANE_PLACES, MadeLanes, make_lanes};
