//! A zone's polygon on the padded grid: the cells under it, and the parts of a segment inside it.

use std::ops::Range;

use crate::map::{CellRect, GridPoint};
use crate::robot::polygon;
use crate::tolerance::NO_CHANGE;

#[derive(Clone, Debug)]
pub(crate) struct Area {
    pub(crate) corners: Vec<GridPoint>,
    low: GridPoint,
    high: GridPoint,
}

/// The cells that overlap the span from `low` to `high`, among `all`.
fn cells_between(low: f64, high: f64, all: &Range<usize>) -> Range<usize> {
    let end = (high.ceil() as usize).clamp(all.start, all.end);
    (low as usize).clamp(all.start, end)..end
}

impl Area {
    pub(super) fn new(corners: Vec<GridPoint>) -> Self {
        let [low, high] = polygon::bounds(&corners);
        Self { corners, low, high }
    }

    /// The cells of `window` that its box overlaps.
    pub(crate) fn cells(&self, window: &CellRect) -> CellRect {
        CellRect {
            xs: cells_between(self.low.x, self.high.x, &window.xs),
            ys: cells_between(self.low.y, self.high.y, &window.ys),
        }
    }

    /// The runs of cells among `xs` in row `y` whose centres are inside.
    pub(crate) fn runs(&self, y: usize, xs: &Range<usize>) -> Vec<Range<usize>> {
        let height = y as f64 + 0.5;
        if !(self.low.y..=self.high.y).contains(&height) {
            return Vec::new();
        }
        let crossing = polygon::edges(&self.corners)
            .filter(|(from, to)| (from.y > height) != (to.y > height))
            .map(|(from, to)| from.x + (height - from.y) * (to.x - from.x) / (to.y - from.y));
        let column = |x: f64| ((x - 0.5).ceil() as usize).clamp(xs.start, xs.end);
        let mut columns: Vec<usize> = crossing.map(column).collect();
        columns.sort_unstable();
        columns.as_chunks().0.iter().map(|&[first, end]| first..end).collect()
    }

    /// Calls `visit` with each edge, and each run of cells of `window` that lies within `margin`
    /// of it along both axes. With a negative margin, the edge must reach that far into a cell.
    pub(crate) fn along_edges(
        &self,
        window: &CellRect,
        margin: f64,
        mut visit: impl FnMut((GridPoint, GridPoint), usize, Range<usize>),
    ) {
        for (from, to) in polygon::edges(&self.corners) {
            let (low, high) = (from.inf(&to), from.sup(&to));
            for y in cells_between(low.y - margin, high.y + margin, &window.ys) {
                let x_at = |height: f64| {
                    from.x + (to.x - from.x) * ((height - from.y) / (to.y - from.y)).clamp(0.0, 1.0)
                };
                let [a, b] = match high.y - low.y < NO_CHANGE {
                    true => [low.x, high.x],
                    false => [y as f64 - margin, y as f64 + 1.0 + margin].map(x_at),
                };
                let xs = cells_between(a.min(b) - margin, a.max(b) + margin, &window.xs);
                visit((from, to), y, xs);
            }
        }
    }

    /// Whether the box around a segment meets its own.
    #[inline]
    pub(super) fn is_near(&self, a: GridPoint, b: GridPoint) -> bool {
        a.sup(&b).add_scalar(NO_CHANGE) >= self.low && a.inf(&b).add_scalar(-NO_CHANGE) <= self.high
    }

    /// Whether it meets the box with these two corners.
    pub(super) fn meets_box(&self, [low, high]: [GridPoint; 2]) -> bool {
        let corners = [low, GridPoint::new(high.x, low.y), high, GridPoint::new(low.x, high.y)];
        self.is_near(low, high)
            && (self.corners[0] >= low && self.corners[0] <= high
                || polygon::edges(&corners).any(|(from, to)| !self.parts(from, to).is_empty()))
    }

    /// The distance from a position to it; 0 inside.
    pub(super) fn distance(&self, position: GridPoint) -> f64 {
        (-polygon::depth(&self.corners, position)).max(0.0)
    }

    /// The parts of the segment `a`-`b` that are inside it or on its boundary, as shares of the way.
    pub(super) fn parts(&self, a: GridPoint, b: GridPoint) -> Vec<Range<f64>> {
        if !self.is_near(a, b) {
            return Vec::new();
        }
        let along = b - a;
        let side = |corner: &GridPoint| along.perp(&(corner - a));
        let margin = NO_CHANGE * along.amax();
        if self.corners.iter().all(|at| side(at) > margin)
            || self.corners.iter().all(|at| side(at) < -margin)
        {
            return Vec::new();
        }
        // A cut too many does no harm, so each is made where the line of an edge crosses.
        let cuts = polygon::edges(&self.corners)
            .map(|(from, to)| (from - a).perp(&(to - from)) / along.perp(&(to - from)))
            .filter(|share| 0.0 < *share && *share < 1.0);
        let mut cuts: Vec<f64> = cuts.chain([0.0, 1.0]).collect();
        cuts.sort_unstable_by(f64::total_cmp);
        let is_inside = |part: &Range<f64>| {
            self.distance(a.lerp(&b, part.start.midpoint(part.end))) < NO_CHANGE
        };
        cuts.windows(2).map(|pair| pair[0]..pair[1]).filter(is_inside).collect()
    }
}
