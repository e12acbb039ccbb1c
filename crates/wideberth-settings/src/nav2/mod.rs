//! Nav2's parameters in Wideberth's terms. The defaults here are those of Nav2's code, which a
//! file that leaves a key out relies on.

mod costmap;
mod planner;
mod plugins;
mod steering;
mod translation;

pub(crate) use costmap::translate;
pub(crate) use planner::{UNUSED_DEFAULTS, default_tolerance, note_on};
pub(crate) use steering::infer;
pub(crate) use translation::Translated;
