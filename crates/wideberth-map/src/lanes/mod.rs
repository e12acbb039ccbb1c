//! Files of lanes: Nav2's route graphs, Open-RMF's buildings and nav graphs, and VDMA's LIF.

mod element;
mod file;
mod lif;
mod nav2;
mod nurbs;
mod reading;
mod rmf;

pub(crate) use file::parse_lanes;
pub use file::{LaneFormat, write_lanes};
pub use reading::LaneChoice;
