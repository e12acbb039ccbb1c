//! How many cells make a block of the coarse graph.

/// Cells finer than this many metres make blocks of 8 x 8, and others of 4 x 4. Blocks much wider
/// than a robot choose the wrong side of a pillar.
const FINE_CELLS: f64 = 0.04;

/// A block is `1 << shift` cells wide on a map of this resolution.
pub(super) fn shift_for(resolution: f64) -> u32 {
    if resolution < FINE_CELLS { 3 } else { 2 }
}
