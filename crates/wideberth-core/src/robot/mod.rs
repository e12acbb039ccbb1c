//! A robot's outline, and how it moves.

mod drivable;
mod drive;
mod model;
mod outline;
pub(crate) mod polygon;

pub use drivable::Undrivable;
pub use drive::Drive;
pub use model::Robot;
pub use outline::{MAX_CORNERS, MAX_OUTLINE_REACH, Outline};
