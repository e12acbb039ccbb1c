//! How much rounding is allowed for. Lengths are in cells.

/// Two positions this near to each other are the same position.
pub(crate) const SAME_PLACE: f64 = 1e-6;
/// A path is changed only for a gain of this much, in its price or in where it ends.
pub(crate) const NOTICEABLE: f64 = 0.5;
/// A change in a length or a price below this is rounding, and no gain.
pub(crate) const NO_CHANGE: f64 = 1e-9;
/// What the planner keeps beyond the check's clearance, so that rounding cannot fail its paths.
pub(crate) const SAFETY_MARGIN: f64 = 1e-10;
/// The error of a few operations on lengths that should be equal.
pub(crate) const ROUNDING: f64 = 1e-12;
/// Stands in for a zero that is divided by.
pub(crate) const TINY: f64 = 1e-300;
