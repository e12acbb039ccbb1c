//! Graphs of lanes: checking anyone's, and making one for a site. Lengths are in metres.

mod check;
mod clutter;
mod demand;
mod driving;
mod edit;
mod findings;
mod finish;
mod graph;
mod laying;
mod make;
mod network;
mod proposals;
mod reach;
mod routing;
mod segments;
mod simplify;
mod stops;
mod widen;

pub use check::check_lanes;
pub use findings::{Finding, FindingKind};
pub use graph::{Facing, Lane, LaneGraph, LaneNode, MAX_LANES};
pub use make::{MAX_LANE_PLACES, MadeLanes, make_lanes};
