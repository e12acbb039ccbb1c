//! From a path on the grid to one that a robot can drive.
//!
//! Every step here keeps a change only if the new segments pass the exact test, so the worst
//! that can happen is that the grid's path stays as it is.

mod corner;
mod poses;
mod price;
mod side;
mod smooth;
mod spread;
mod stages;
mod taut;

pub(crate) use poses::{Spacing, append_poses, length, subdivided};
pub(crate) use price::Pricer;
pub use side::KeepSide;
pub(crate) use side::{kept_to_a_side, offsets_to_keep};
pub use stages::PathShape;
pub(crate) use stages::{reshape, rounded};
