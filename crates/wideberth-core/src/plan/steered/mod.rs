//! The motion model of a robot that has a shape, or cannot move sideways.

mod ends;
mod explain;
mod model;
mod offers;
mod widen;

pub(super) use model::SteeredModel;
