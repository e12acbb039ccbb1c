//! A zone's polygon on the padded grid: the cells under it, and the parts of a segment inside it.

use std::f64::consts::FRAC_1_SQRT_2;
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

/// The part of the segment `a`-`b` that is within `radius` of an edge, as shares of the way. That
/// region is a strip and two discs, and is convex, so their parts join into one.
fn part_beside(
    a: GridPoint,
    b: GridPoint,
    (from, to): (GridPoint, GridPoint),
    radius: f64,
) -> Option<Range<f64>> {
    let along = b - a;
    if along.norm() < NO_CHANGE {
        return ((polygon::project(a, from, to) - a).norm() < radius).then_some(0.0..1.0);
    }
    let in_disc = |centre: GridPoint| {
        let nearest = (centre - a).dot(&along) / along.norm_squared();
        let missed_by = (a + along * nearest - centre).norm_squared();
        let half = ((radius * radius - missed_by).max(0.0) / along.norm_squared()).sqrt();
        nearest - half..nearest + half
    };
    let between = |axis: GridPoint, low: f64, high: f64| {
        let (first, rate) = ((a - from).dot(&axis), along.dot(&axis));
        if rate.abs() < NO_CHANGE {
            return if low < first && first < high { 0.0..1.0 } else { 0.0..0.0 };
        }
        let [p, q] = [low, high].map(|bound| (bound - first) / rate);
        p.min(q)..p.max(q)
    };
    let direction = (to - from).normalize();
    let lengthwise = between(direction, 0.0, (to - from).norm());
    let across = between(polygon::left_of(direction), -radius, radius);
    let in_strip = lengthwise.start.max(across.start)..lengthwise.end.min(across.end);
    let pieces = [in_disc(from), in_disc(to), in_strip].into_iter().filter(|part| !part.is_empty());
    let whole = pieces.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
    Some(whole.start.max(0.0)..whole.end.min(1.0)).filter(|part| !part.is_empty())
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

    pub(super) fn holds(&self, position: GridPoint) -> bool {
        self.is_near(position, position) && polygon::contains(&self.corners, position)
    }

    /// Whether it overlaps a polygon.
    pub(super) fn meets(&self, corners: &[GridPoint]) -> bool {
        let [low, high] = polygon::bounds(corners);
        self.is_near(low, high)
            && (polygon::contains(corners, self.corners[0])
                || polygon::edges(corners).any(|(from, to)| !self.parts(from, to).is_empty()))
    }

    /// The parts of the segment `a`-`b` that are within `radius` of it. They may overlap.
    pub(super) fn parts_within(&self, a: GridPoint, b: GridPoint, radius: f64) -> Vec<Range<f64>> {
        if !self.is_near(a.inf(&b).add_scalar(-radius), a.sup(&b).add_scalar(radius)) {
            return Vec::new();
        }
        let mut parts = self.parts(a, b);
        if parts.first() == Some(&(0.0..1.0)) {
            return parts;
        }
        parts.extend(
            polygon::edges(&self.corners).filter_map(|edge| part_beside(a, b, edge, radius)),
        );
        parts
    }

    /// The runs of cells among `xs` in row `y` that have a point within `radius` of it, and a few
    /// more. They may overlap.
    pub(super) fn runs_within(
        &self,
        y: usize,
        xs: &Range<usize>,
        radius: f64,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        let [a, b] = [xs.start, xs.end].map(|x| GridPoint::new(x as f64, y as f64 + 0.5));
        let column = move |share: f64| (a.lerp(&b, share).x - 0.5).ceil() as usize;
        let parts = self.parts_within(a, b, radius + FRAC_1_SQRT_2).into_iter();
        parts.map(move |part| column(part.start)..column(part.end))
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
        // Most steps of a path are short, and cross no edge.
        let is_clear_of = |(from, to): (GridPoint, GridPoint)| {
            let ([p, q], margin) = (
                [a, b].map(|end| (to - from).perp(&(end - from))),
                NO_CHANGE * (to - from).abs().sum(),
            );
            p.min(q) > margin || p.max(q) < -margin
        };
        if polygon::edges(&self.corners).all(is_clear_of) {
            return Vec::from_iter(polygon::contains(&self.corners, a).then_some(0.0..1.0));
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
