//! A request of a robot that has a shape, or cannot move sideways.

mod assemble;
mod attempt;
mod ends;
mod explain;
mod offers;
pub(crate) mod way_out;

pub(super) use attempt::Attempt;
