//! The map as it is given: its place in the world and what each cell holds.

mod geometry;
mod grid;

pub(crate) use geometry::Spot;
pub use geometry::{Cell, CellRect, Geometry, MAX_CELLS, MAX_SIDE, Pose};
pub(crate) use grid::code;
pub use grid::{Occupancy, OccupancyGrid};
