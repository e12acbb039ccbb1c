use crate::map::GridPoint;
use crate::tolerance::ROUNDING;

/// No leg is made shorter than this, in cells: controllers read tiny steps as reversals.
pub(super) const SHORTEST_LEG: f64 = 0.6;

/// A vertex as seen from its neighbours.
pub(super) struct Corner {
    /// Unit vectors from the vertex along its legs.
    pub(super) back: GridPoint,
    pub(super) ahead: GridPoint,
    pub(super) back_length: f64,
    pub(super) ahead_length: f64,
}

impl Corner {
    #[inline]
    pub(super) fn new(before: GridPoint, vertex: GridPoint, after: GridPoint) -> Self {
        let back_length = (before - vertex).norm();
        let ahead_length = (after - vertex).norm();
        Self {
            back: (before - vertex) / back_length.max(ROUNDING),
            ahead: (after - vertex) / ahead_length.max(ROUNDING),
            back_length,
            ahead_length,
        }
    }

    /// Points into the bend. Its length is about the turn in radians, and 2 for a reversal.
    #[inline]
    pub(super) fn inward(&self) -> GridPoint {
        self.back + self.ahead
    }

    /// The tangent of half its turn. An arc touches its legs this many radii from the vertex.
    #[inline]
    pub(super) fn tangent(&self) -> f64 {
        (self.inward().norm_squared() / (self.back - self.ahead).norm_squared().max(ROUNDING))
            .sqrt()
    }

    /// Its turn, in radians.
    pub(super) fn angle(&self) -> f64 {
        2.0 * libm::atan(self.tangent())
    }
}
