//! Nav2's parameters in Wideberth's terms. The defaults here are those of Nav2's code, which a
//! file that leaves a key out relies on.

mod costmap;
mod driving;
mod planner;
mod plugins;
mod steering;
mod translation;

pub(crate) use costmap::{keys_read, translate};
pub(crate) use driving::{DRIVING_NODES, Driving};
pub(crate) use planner::{
    OF_THE_NODE, PLUGIN_CLASS, Section, UNUSED_DEFAULTS, is_harmless, is_lifted_to,
    lift_plugin_keys,
};
pub(crate) use steering::infer;
pub use translation::CostmapFacts;
pub(crate) use translation::Translated;
