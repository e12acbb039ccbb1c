//! Leads a start that is too near an obstacle, or inside a keep-out zone, out to safety.

mod detour;
pub(crate) mod disc;
pub(crate) mod steered;

pub(crate) use detour::keep_out_detour;
