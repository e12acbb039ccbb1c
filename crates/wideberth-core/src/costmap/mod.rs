//! From a map to what a search needs: distances, safe nodes, weights and components.

pub(crate) mod bans;
pub(crate) mod bits;
mod block_size;
pub(crate) mod blocks;
pub(crate) mod clearance;
pub(crate) mod components;
pub(crate) mod field;
pub(crate) mod inflation;
pub(crate) mod node_grid;
mod options;
mod query;
mod raster;
mod snapshot;
pub(crate) mod weights;
pub(crate) mod world;

pub use options::{CostmapOptions, MAX_RADIUS_CELLS, Objective, Unknown};
pub use query::Clearance;
pub use snapshot::Costmap;
