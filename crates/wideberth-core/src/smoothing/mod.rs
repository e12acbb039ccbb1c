//! From a path on the grid to one that a robot can drive.
//!
//! Every step here keeps a change only if the new segments pass the exact test, so the worst
//! that can happen is that the grid's path stays as it is.

mod corner;
mod poses;
mod price;
mod smooth;
mod spread;
mod stages;
mod taut;

pub(crate) use poses::{Spacing, append_poses, length};
pub(crate) use price::Pricer;
pub use stages::PathShape;
pub(crate) use stages::{reshape, rounded};
