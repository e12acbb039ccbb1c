//! The obstacles under a convex polygon, row by row.

use std::ops::{ControlFlow, Range};

use super::bits::words_of;
use super::clearance::Block;
use super::field::DistanceField;
use crate::map::GridPoint;
use crate::tolerance::NO_CHANGE;

/// One side of a convex polygon, walked upwards from its lowest corner to its highest.
struct Side<'a> {
    hull: &'a [GridPoint],
    /// 1 for the right side, and -1 for the left.
    sign: f64,
    /// The upper corner of the edge in use, and its index.
    upper: GridPoint,
    index: usize,
    top: usize,
    slope: f64,
    /// The height of its outermost corner.
    outermost: f64,
}

impl<'a> Side<'a> {
    #[inline]
    fn new(hull: &'a [GridPoint], top: usize, sign: f64) -> Self {
        let outer = |a: GridPoint, b: &GridPoint| if sign * b.x > sign * a.x { *b } else { a };
        let outermost = hull.iter().fold(hull[0], outer).y;
        Self { hull, sign, upper: hull[0], index: 0, top, slope: 0.0, outermost }
    }

    /// Its extreme between two heights, which is at the height nearest to its outermost corner.
    /// The heights may only rise from call to call.
    #[inline]
    fn extreme(&mut self, bottom: f64, top: f64) -> f64 {
        let y = self.outermost.max(bottom).min(top);
        let mut flat = f64::NEG_INFINITY;
        while self.upper.y <= y && self.index != self.top {
            let lower = self.upper;
            let count = self.hull.len();
            self.index = (self.index + if self.sign > 0.0 { 1 } else { count - 1 }) % count;
            self.upper = self.hull[self.index];
            let along = self.upper - lower;
            self.slope = if along.y > NO_CHANGE { along.x / along.y } else { 0.0 };
            if lower.y >= bottom {
                flat = flat.max(self.sign * lower.x);
            }
        }
        let x = self.upper.x - (self.upper.y - y).max(0.0) * self.slope;
        self.sign * flat.max(self.sign * x)
    }
}

impl DistanceField {
    /// Whether the tiles that lie within `room` of a position along each axis hold no obstacle.
    pub(crate) fn is_open_around(&self, position: GridPoint, room: f64) -> bool {
        let tiles = |middle: f64, size: usize| {
            words_of(&((middle - room) as usize..((middle + room) as usize + 1).min(size)))
        };
        !tiles(position.y, self.height)
            .any(|row| self.tiles.any(row, tiles(position.x, self.width)))
    }

    /// Calls `hit` with every run of obstacles within `margin`, along each axis, of a convex
    /// polygon. Its corners run anticlockwise from the lowest.
    #[inline]
    pub(crate) fn blocks_in<B>(
        &self,
        hull: &[GridPoint],
        margin: f64,
        mut hit: impl FnMut(Block) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.rows_in(
            hull,
            margin,
            |y, xs| self.obstacles.any(y, xs),
            |y, xs| self.obstacles.runs(y, xs).try_for_each(|xs| hit(Block { xs, y })),
        )
    }

    /// Calls `visit` with the padded cells of each row that lie so near to such a polygon. It skips
    /// the rows of the polygon's box in which `may_matter` finds nothing.
    #[inline]
    pub(crate) fn rows_in<B>(
        &self,
        hull: &[GridPoint],
        margin: f64,
        may_matter: impl Fn(usize, Range<usize>) -> bool,
        mut visit: impl FnMut(usize, Range<usize>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        // An edge that is all but level then never decides which row a corner is in.
        let margin = margin.max(0.0) + 4.0 * NO_CHANGE;
        let span = |low: f64, high: f64, size: usize| {
            (low - margin) as u32 as usize..((high + margin + 1.0) as u32 as usize).min(size)
        };
        let [low, high] = crate::robot::polygon::bounds(hull);
        let top = hull.iter().position(|corner| corner.y == high.y).unwrap_or(0);
        let (mut left, mut right) = (Side::new(hull, top, -1.0), Side::new(hull, top, 1.0));
        let columns = span(low.x, high.x, self.width);
        for y in span(low.y, high.y, self.height) {
            if !may_matter(y, columns.clone()) {
                continue;
            }
            let bottom = f64::from(y as u32) - margin;
            let top = f64::from(y as u32) + 1.0 + margin;
            let xs = span(left.extreme(bottom, top), right.extreme(bottom, top), self.width);
            visit(y, xs)?;
        }
        ControlFlow::Continue(())
    }
}
