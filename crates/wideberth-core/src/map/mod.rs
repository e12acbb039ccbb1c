//! The map as it is given: its place in the world and what each cell holds.

mod geometry;
mod grid;

pub(crate) use geometry::GridPoint;
pub use geometry::{Cell, CellRect, Geometry, Pose, RESOLUTIONS, wrapped};
pub use grid::{LETHAL_THRESHOLD, Occupancy, OccupancyGrid, code};
