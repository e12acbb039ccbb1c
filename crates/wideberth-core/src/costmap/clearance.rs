//! Exact distances from points and segments to the obstacles' squares. Nothing here samples.
//!
//! A segment is walked in strides that the distance field proves clear. Where the field says
//! that an obstacle is close, the area within the radius of the next piece (a capsule) is
//! compared with the obstacle bits, row by row.

use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::{ControlFlow, Range};

use super::field::DistanceField;
use crate::map::GridPoint;
use crate::robot::polygon::project;
use crate::tolerance::{SAFETY_MARGIN, TINY};

/// The radius of a segment that may pass as close as it likes but must not touch, in cells.
pub(crate) const TOUCH_DISTANCE: f64 = 1e-9;

/// A run of obstacle cells in one padded row.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) xs: Range<usize>,
    pub(crate) y: usize,
}

impl Block {
    #[inline]
    fn bounds(&self) -> (GridPoint, GridPoint) {
        let left = self.xs.start as u32;
        let right = self.xs.end as u32;
        let y = f64::from(self.y as u32);
        (GridPoint::new(left.into(), y), GridPoint::new(right.into(), y + 1.0))
    }

    /// Anticlockwise from the lowest and leftmost.
    #[inline]
    pub(crate) fn corners(&self) -> [GridPoint; 4] {
        let (low, high) = self.bounds();
        [low, GridPoint::new(high.x, low.y), high, GridPoint::new(low.x, high.y)]
    }

    /// Its point nearest to `position`.
    #[inline]
    pub(crate) fn nearest(&self, position: GridPoint) -> GridPoint {
        let (low, high) = self.bounds();
        GridPoint::new(position.x.max(low.x).min(high.x), position.y.max(low.y).min(high.y))
    }

    /// Its distance to the segment `a`-`b`, and the segment's point nearest to it.
    pub(crate) fn distance_to(&self, a: GridPoint, b: GridPoint) -> (f64, GridPoint) {
        let (low, high) = self.bounds();
        let along = b - a;
        let mut enter = 0.0f64;
        let mut leave = 1.0f64;
        for axis in 0..2 {
            if along[axis] != 0.0 {
                let [p, q] = [low[axis], high[axis]].map(|edge| (edge - a[axis]) / along[axis]);
                enter = enter.max(p.min(q));
                leave = leave.min(p.max(q));
            } else if a[axis] < low[axis] || a[axis] > high[axis] {
                leave = -1.0;
            }
        }
        if enter <= leave {
            return (0.0, a + along * enter);
        }
        // Two convex shapes that do not meet are nearest at a corner of one of them.
        let mut best = ((self.nearest(a) - a).norm_squared(), a);
        let mut consider = |on_block: GridPoint, on_segment: GridPoint| {
            let squared = (on_block - on_segment).norm_squared();
            if squared < best.0 {
                best = (squared, on_segment);
            }
        };
        consider(self.nearest(b), b);
        for corner in [low, high, GridPoint::new(low.x, high.y), GridPoint::new(high.x, low.y)] {
            consider(corner, project(corner, a, b));
        }
        (best.0.sqrt(), best.1)
    }
}

/// Where a path comes nearest to an obstacle.
#[derive(Clone, Debug)]
pub(crate) struct Nearest {
    /// In cells.
    pub(crate) distance: f64,
    /// The path's point.
    pub(crate) at: GridPoint,
    pub(crate) block: Block,
}

/// All that lies within `radius` of a segment, which runs upwards from `low` to `high`.
pub(crate) struct Capsule {
    low: GridPoint,
    high: GridPoint,
    radius: f64,
    /// From the segment to the capsule's straight right side.
    side: GridPoint,
    per_row: f64,
}

impl Capsule {
    #[inline]
    pub(crate) fn new(a: GridPoint, b: GridPoint, radius: f64) -> Self {
        let (low, high) = if a.y <= b.y { (a, b) } else { (b, a) };
        let along = high - low;
        let side = GridPoint::new(along.y, -along.x) * (radius / along.norm().max(TINY));
        Self { low, high, radius, side, per_row: 1.0 / along.y.max(TINY) }
    }

    /// Its right (`sign` 1) or left (-1) extreme between the heights `bottom` and `top`.
    ///
    /// A capsule is convex, so that is at the height nearest to its outermost end.
    #[inline]
    pub(crate) fn edge(&self, sign: f64, bottom: f64, top: f64) -> f64 {
        let outermost = if sign * self.high.x > sign * self.low.x { self.high } else { self.low };
        let y = outermost.y.max(bottom).min(top);
        let t = (y - self.low.y - sign * self.side.y) * self.per_row;
        if 0.0 < t && t < 1.0 {
            return self.low.x + t * (self.high.x - self.low.x) + sign * self.side.x;
        }
        let end = if t <= 0.0 { self.low } else { self.high };
        end.x + sign * (self.radius * self.radius - (y - end.y) * (y - end.y)).max(0.0).sqrt()
    }

    /// The columns that it touches in the rows `ys`, of `width` in all.
    #[inline]
    fn columns(&self, ys: Range<usize>, width: usize) -> Range<usize> {
        let bottom = f64::from(ys.start as u32);
        let top = f64::from(ys.end as u32);
        let right = (self.edge(1.0, bottom, top) + 1.0) as u32 as usize;
        self.edge(-1.0, bottom, top) as u32 as usize..right.min(width)
    }
}

impl DistanceField {
    /// Calls `hit` with every run of obstacles within `radius` of the segment `a`-`b`.
    #[inline]
    pub(crate) fn blocks_near(
        &self,
        a: GridPoint,
        b: GridPoint,
        radius: f64,
        mut hit: impl FnMut(Block) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let capsule = Capsule::new(a, b, radius);
        let bounds = ((a.x.min(b.x) - radius) as u32 as usize)
            ..((a.x.max(b.x) + radius + 1.0) as u32 as usize).min(self.width);
        let mut y = (capsule.low.y - radius) as u32 as usize;
        let end = ((capsule.high.y + radius + 1.0) as u32 as usize).min(self.height);
        while y < end {
            let rows = y..((y | 63) + 1).min(end);
            y = rows.end;
            if radius > 32.0 {
                let xs = capsule.columns(rows.clone(), self.width);
                if !self.tiles.any(rows.start / 64, xs.start / 64..xs.end.div_ceil(64)) {
                    continue;
                }
            }
            for y in rows.filter(|&y| self.obstacles.any(y, bounds.clone())) {
                for xs in self.obstacles.runs(y, capsule.columns(y..y + 1, self.width)) {
                    hit(Block { xs, y })?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// No obstacle is nearer to `position` than this.
    #[inline]
    pub(crate) fn at_least(&self, position: GridPoint) -> f64 {
        let centre = position.map(|value| f64::from(value as u32) + 0.5);
        f64::from(self.squared_at(position)).sqrt() * 0.5 - (position - centre).norm()
    }

    /// About the distance from a position on the map to the nearest obstacle, as the four
    /// centres around it have it.
    #[inline(always)]
    pub(crate) fn roughly(&self, position: GridPoint) -> f64 {
        let [x, y] = [position.x as f32 - 0.5, position.y as f32 - 0.5];
        let (column, row) = (x as i32, y as i32);
        let index = row as usize * self.width + column as usize;
        let (right, up) = (x - column as f32, y - row as f32);
        let (lower, upper) =
            (&self.squared[index..index + 2], &self.squared[index + self.width..][..2]);
        let root = |squared: u16| f32::from(squared).sqrt();
        let lower = root(lower[0]) * (1.0 - right) + root(lower[1]) * right;
        let upper = root(upper[0]) * (1.0 - right) + root(upper[1]) * right;
        f64::from(lower + (upper - lower) * up) / 2.0
    }

    /// Calls `close` with each piece of `a`-`b` that the field cannot prove `radius` clear.
    /// `close` returns the radius to go on with.
    #[inline]
    fn stride(
        &self,
        a: GridPoint,
        b: GridPoint,
        mut radius: f64,
        mut close: impl FnMut(GridPoint, GridPoint, f64) -> ControlFlow<(), f64>,
    ) -> ControlFlow<()> {
        // Most segments are short and far from all obstacles, which shows without a root.
        let farthest = radius + FRAC_1_SQRT_2 + (b - a).abs().sum();
        if f64::from(self.squared_at(a)) > 4.0 * farthest * farthest {
            return ControlFlow::Continue(());
        }
        let length = (b - a).norm();
        let direction = (b - a) / length.max(TINY);
        let mut done = 0.0;
        loop {
            let here = a + direction * done;
            let room = self.at_least(here) - radius;
            if room >= (length - done).min(2.0) {
                done += room;
            } else {
                done += (4.0 * radius).max(24.0);
                radius = close(here, if done < length { a + direction * done } else { b }, radius)?;
            }
            if done >= length {
                return ControlFlow::Continue(());
            }
        }
    }

    /// Whether all of the segment `a`-`b`, which lies on the map, keeps `radius` from obstacles.
    pub(crate) fn is_clear(&self, a: GridPoint, b: GridPoint, radius: f64) -> bool {
        let close = |from, to, radius| {
            self.blocks_near(from, to, radius, |_| ControlFlow::Break(()))?;
            ControlFlow::Continue(radius)
        };
        self.stride(a, b, radius, close).is_continue()
    }

    /// Where a polyline on the map comes nearest to an obstacle; `None` if there is no obstacle.
    pub(crate) fn nearest(&self, path: &[GridPoint]) -> Option<Nearest> {
        let start = *path.iter().min_by_key(|&&position| self.squared_at(position))?;
        // A capped distance is only a lower bound, so the look widens until it meets something.
        let mut radius = f64::from(self.squared_at(start)).sqrt() * 0.5 + 1.0;
        let mut best = None;
        while best.is_none() {
            if radius > 2.0 * (self.width + self.height + self.cap) as f64 {
                return None;
            }
            self.improve(start, start, radius, &mut best);
            radius *= 1.25;
        }
        // Ties along a straight wall are no improvement, and would each cost a measurement.
        let below = |best: &Option<Nearest>| {
            best.as_ref().map_or(0.0, |best| best.distance - SAFETY_MARGIN)
        };
        for leg in path.windows(2) {
            let _ = self.stride(leg[0], leg[1], below(&best), |from, to, radius| {
                if radius <= 0.0 {
                    return ControlFlow::Break(());
                }
                self.improve(from, to, radius, &mut best);
                ControlFlow::Continue(below(&best))
            });
        }
        best
    }

    fn improve(&self, a: GridPoint, b: GridPoint, radius: f64, best: &mut Option<Nearest>) {
        let _ = self.blocks_near(a, b, radius, |block| {
            let (distance, at) = block.distance_to(a, b);
            if best.as_ref().is_none_or(|best| distance < best.distance) {
                *best = Some(Nearest { distance, at, block });
            }
            ControlFlow::Continue(())
        });
    }

    /// The runs of obstacles within `radius` of `position`.
    pub(crate) fn blocks_around(&self, position: GridPoint, radius: f64) -> Vec<Block> {
        let mut blocks = Vec::new();
        let _ = self.blocks_near(position, position, radius, |block| {
            blocks.push(block);
            ControlFlow::Continue(())
        });
        blocks
    }
}
