//! The map as it is given: its place in the world and what each cell holds.

mod geometry;
mod grid;

pub use geometry::{Cell, CellRect, Geometry, Pose};
pub(crate) use geometry::{GridPoint, RESOLUTIONS};
pub(crate) use grid::code;
pub use grid::{Occupancy, OccupancyGrid};
