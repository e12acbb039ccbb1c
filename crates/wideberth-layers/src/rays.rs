//! The cells and voxels that a sensor's ray clears. They are the ones that Nav2 clears, so that
//! the two agree on what is gone.

use std::ops::RangeInclusive;

use nalgebra::{Vector2, Vector3};

use crate::options::VoxelOptions;
use wideberth_core::Geometry;

/// A voxel layer's ray stops this many cells short of its hit.
const VOXEL_RAY_MARGIN: f64 = 2.0;
/// A ray that leaves through the columns' top ends this many metres under it.
const TOP_MARGIN: f64 = 0.01;
/// A length in cells that is over a whole number by no more than this is that number.
const LENGTH_ROUNDING: f64 = 1e-6;

/// A line of cells as Bresenham draws it, cut off after `steps` steps. The third axis is the voxel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Line {
    from: [i32; 3],
    along: [i32; 3],
    steps: i32,
}

impl Line {
    /// The first `share` of the line from `from` to `to`.
    pub(super) fn new(from: [i32; 3], to: [i32; 3], share: f64) -> Self {
        let along = [0, 1, 2].map(|axis| to[axis] - from[axis]);
        Self { from, along, steps: (share.min(1.0) * f64::from(longest(along))) as i32 }
    }

    /// Each axis moves on whenever its share of the way passes the middle of a cell.
    #[inline]
    pub(super) fn cells(self) -> impl Iterator<Item = [i32; 3]> {
        let length = longest(self.along).max(1);
        let (mut cell, mut carried) = (self.from, [length / 2; 3]);
        (0..self.steps + 1).map(move |_| {
            let here = cell;
            for axis in 0..3 {
                carried[axis] += self.along[axis].abs();
                let moves = i32::from(carried[axis] >= length);
                carried[axis] -= moves * length;
                cell[axis] += moves * self.along[axis].signum();
            }
            here
        })
    }
}

fn longest(along: [i32; 3]) -> i32 {
    along[0].abs().max(along[1].abs()).max(along[2].abs())
}

/// Makes the lines of one observation. Positions are in cells on the costmap; heights in metres.
pub(super) struct Caster {
    origin: Vector3<f64>,
    size: Vector2<f64>,
    resolution: f64,
    /// The source's raytrace range, in whole cells.
    near: f64,
    far: f64,
}

impl Caster {
    /// `None` for a sensor that is off the costmap, whose rays clear nothing.
    pub(super) fn new(
        geometry: &Geometry,
        origin: Vector3<f64>,
        range: &RangeInclusive<f64>,
    ) -> Option<Self> {
        let size = Vector2::new(geometry.width() as f64, geometry.height() as f64);
        let resolution = geometry.resolution();
        let cells = |metres: &f64| (metres / resolution - LENGTH_ROUNDING).ceil().max(0.0);
        let is_inside = (0..2).all(|axis| (0.0..size[axis]).contains(&origin[axis]));
        let near = cells(range.start());
        let far = cells(range.end());
        is_inside.then_some(Self { origin, size, resolution, near, far })
    }

    /// The share of the way to `end` that lies over the costmap.
    #[inline]
    fn share_on_map(&self, end: Vector3<f64>) -> f64 {
        let share = |axis: usize| {
            let inside = end[axis].clamp(0.0, self.size[axis]);
            if inside == end[axis] {
                1.0
            } else {
                (inside - self.origin[axis]) / (end[axis] - self.origin[axis])
            }
        };
        share(0).min(share(1))
    }

    /// The cell under a point that is on the costmap or on its edge.
    #[inline]
    fn cell(&self, point: Vector3<f64>, voxel: i32) -> [i32; 3] {
        let [x, y] = [0, 1].map(|axis| point[axis].clamp(0.0, self.size[axis] - 1.0) as i32);
        [x, y, voxel]
    }

    #[inline]
    fn towards(&self, end: Vector3<f64>, share: f64) -> Vector3<f64> {
        if share == 1.0 { end } else { self.origin + (end - self.origin) * share }
    }

    /// The ray of a layer without voxels, which ends in the cell of its hit.
    #[inline]
    pub(super) fn flat(&self, end: Vector3<f64>) -> Option<Line> {
        let from = self.cell(self.origin, 0);
        let to = self.cell(self.towards(end, self.share_on_map(end)), 0);
        let along = Vector3::from([0, 1, 2].map(|axis| f64::from(to[axis] - from[axis])));
        let length = along.norm();
        if length < self.near {
            return None;
        }
        let start = Vector3::from(from).cast::<f64>() + along / length.max(1.0) * self.near;
        Some(Line::new(self.cell(start, 0), to, self.far / length.max(1.0)))
    }

    /// Whether the sensor is at a height within the columns.
    pub(super) fn is_among(&self, voxels: &VoxelOptions) -> bool {
        (0.0..f64::from(voxels.count)).contains(&voxels.level(self.origin.z))
    }

    /// The ray's part within the columns, and its part above them.
    #[inline]
    pub(super) fn through_voxels(
        &self,
        voxels: &VoxelOptions,
        hit: Vector3<f64>,
    ) -> [Option<Line>; 2] {
        let along = hit - self.origin;
        let cells = Vector3::new(along.x, along.y, along.z / self.resolution).norm();
        let end = self.towards(hit, (1.0 - VOXEL_RAY_MARGIN / cells).max(0.0));
        [self.within_columns(voxels, end), self.above_columns(voxels, end)]
    }

    #[inline]
    fn within_columns(&self, voxels: &VoxelOptions, end: Vector3<f64>) -> Option<Line> {
        if !self.is_among(voxels) {
            return None;
        }
        let share_to = |height: f64| ((height - self.origin.z) / (end.z - self.origin.z)).max(0.0);
        let share = match end.z {
            height if height > voxels.top() => share_to(voxels.top() - TOP_MARGIN),
            height if height < voxels.bottom => share_to(voxels.bottom),
            _ => 1.0,
        };
        let end = self.towards(end, share.min(self.share_on_map(end)));
        let [from, to] = [self.origin, end].map(|at| Vector3::new(at.x, at.y, voxels.level(at.z)));
        let length = (to - from).norm();
        if length.floor() < self.near {
            return None;
        }
        let start = from + (to - from) / length.max(1.0) * self.near;
        let voxel =
            |at: Vector3<f64>| self.cell(at, (at.z as i32).clamp(0, voxels.count as i32 - 1));
        Some(Line::new(voxel(start), voxel(to), self.far / length.max(f64::MIN_POSITIVE)))
    }

    #[inline]
    fn above_columns(&self, voxels: &VoxelOptions, end: Vector3<f64>) -> Option<Line> {
        let starts_above = self.origin.z >= voxels.top();
        let ends_above = end.z >= voxels.top();
        if !starts_above && !ends_above {
            return None;
        }
        let crossing = (voxels.top() - self.origin.z) / (end.z - self.origin.z);
        let length = (end - self.origin).xy().norm().max(1.0);
        let first = if starts_above { 0.0 } else { crossing }.max(self.near / length);
        let last = if ends_above { 1.0 } else { crossing }.min(self.far / length);
        let last = last.min(self.share_on_map(end));
        let voxel = |share| self.cell(self.towards(end, share), voxels.count as i32);
        (first <= last).then(|| Line::new(voxel(first), voxel(last), 1.0))
    }
}

impl VoxelOptions {
    /// A height in voxels above the columns' foot.
    #[inline]
    pub(super) fn level(&self, height: f64) -> f64 {
        (height - self.bottom) / self.size
    }

    fn top(&self) -> f64 {
        self.bottom + f64::from(self.count) * self.size
    }
}
