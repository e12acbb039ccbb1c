//! A robot's outline, and how it moves.

pub(crate) mod drivable;
mod drive;
mod outline;
pub(crate) mod polygon;

pub use drivable::Undrivable;
pub use drive::Drive;
pub use outline::{MAX_CORNERS, MAX_OUTLINE_REACH, Outline};
