//! The largest map.

/// The most cells in a map: 16,384 × 16,384.
pub const MAX_CELLS: usize = 16_384 * 16_384;
/// The most cells along one side of a map.
pub const MAX_SIDE: usize = 32_000;
