//! What a sensor saw, and which cells that marks and clears.

use std::ops::RangeInclusive;
use std::time::Duration;

use nalgebra::{Isometry3, Point2, Point3, Vector3};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::options::{ObstacleOptions, SourceOptions};
use crate::rays::{Caster, Line};
use crate::tiles::{Key, Tiles};
use crate::view::View;

/// A level scan at a limiting height is within it, whatever rounding does to its points.
const HEIGHT_TOLERANCE: f64 = 1e-6;

/// A scan or a point cloud.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Observation {
    /// When it was made. Only [`SourceOptions::persistence`] looks at this.
    pub time: Duration,
    /// Where the frame of its points lies in the costmap's frame.
    pub frame: Isometry3<f64>,
    /// Where its rays start, in the costmap's frame.
    pub origin: Point3<f64>,
    /// Where rays met something.
    pub hits: Vec<Point3<f32>>,
    /// Where rays that met nothing reach the sensor's limit.
    pub misses: Vec<Point3<f32>>,
}

impl Observation {
    /// One without points, from a sensor at the origin of `frame`.
    pub fn new(frame: Isometry3<f64>) -> Self {
        let origin = frame.translation.vector.into();
        Self { time: Duration::ZERO, frame, origin, hits: Vec::new(), misses: Vec::new() }
    }
}

/// Why an observation did less than its source is meant to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blindness {
    /// None of its hits lies at a height that is marked.
    OutsideHeights,
    /// The sensor is off the costmap, or above or below the columns, where it clears nothing.
    CannotClear,
}

/// The voxels that were hit in one cell, with the outermost of those hits. When the map's cells
/// shift, these real positions are marked again, so that an obstacle neither grows nor drifts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hits {
    pub(super) voxels: u32,
    pub(super) outermost: [Point2<f64>; 4],
}

impl Hits {
    pub(super) fn at(point: Point2<f64>, voxels: u32) -> Self {
        Self { voxels, outermost: [point; 4] }
    }

    #[inline]
    pub(super) fn merge(&mut self, other: &Self) {
        self.voxels |= other.voxels;
        let sides = [(0, -1.0), (0, 1.0), (1, -1.0), (1, 1.0)];
        for ((own, theirs), (axis, sign)) in
            self.outermost.iter_mut().zip(other.outermost).zip(sides)
        {
            if sign * theirs[axis] > sign * own[axis] {
                *own = theirs;
            }
        }
    }
}

/// Hits by their cell.
#[derive(Clone, Debug, Default)]
pub(super) struct Marks(pub(super) FxHashMap<Key, Hits>);

impl Marks {
    #[inline]
    pub(super) fn add(&mut self, key: Key, hits: Hits) {
        self.0.entry(key).and_modify(|known| known.merge(&hits)).or_insert(hits);
    }

    /// The same hits among the cells of another view.
    pub(super) fn regridded(&self, view: &View) -> Self {
        let mut marks = Self::default();
        for hits in self.0.values() {
            for point in hits.outermost {
                marks.add(view.key_at(point), Hits::at(point, hits.voxels));
            }
        }
        marks
    }
}

/// An observation as cells. A layer without voxels uses the lowest one.
#[derive(Clone, Debug, Default)]
pub(super) struct Trace {
    pub(super) marks: Marks,
    /// The voxels that its rays pass.
    pub(super) passed: Tiles<u32>,
    /// The voxels of hits that are too far or too near to mark. Something is there all the same.
    pub(super) unmarked: FxHashMap<Key, u32>,
    pub(super) blindness: Option<Blindness>,
}

impl Trace {
    pub(super) fn new(
        observation: &Observation,
        source: &SourceOptions,
        layer: &ObstacleOptions,
        view: &View,
    ) -> Self {
        let on_grid = |point: &Point3<f64>| {
            let [x, y] = view.geometry.to_grid(point.xy());
            Vector3::new(x, y, point.z)
        };
        let caster =
            Caster::new(&view.geometry, on_grid(&observation.origin), &source.raytrace_range);
        let can_clear = caster
            .as_ref()
            .is_some_and(|caster| layer.voxels.is_none_or(|voxels| caster.is_among(&voxels)));
        let caster = caster.filter(|_| source.clearing);

        let hits = observation.hits.iter().map(|point| (point, true));
        let misses = observation.misses.iter().filter(|_| source.misses_clear);
        let frame = observation.frame.to_matrix();
        let mut trace = Self::default();
        // A dense cloud has many points to a cell, and each line needs drawing only once.
        let mut lines = FxHashSet::<Line>::default();
        for (point, is_hit) in hits.chain(misses.map(|point| (point, false))) {
            let point = Point3::from((frame * point.cast::<f64>().to_homogeneous()).xyz());
            if !is_within(&source.heights, point.z) || !(point.x + point.y).is_finite() {
                continue;
            }
            let end = on_grid(&point);
            match (&caster, &layer.voxels) {
                (None, _) => {}
                (Some(caster), None) => lines.extend(caster.flat(end)),
                (Some(caster), Some(voxels)) => {
                    lines.extend(caster.through_voxels(voxels, end).into_iter().flatten());
                }
            }
            if is_hit && source.marking && is_within(&layer.heights, point.z) {
                let key = view.key_on_grid([end.x, end.y]);
                trace.add_hit(key, point, point - observation.origin, source, layer);
            }
        }
        for line in lines {
            let cells = line.cells().map(|[x, y, voxel]| (view.key([x.into(), y.into()]), voxel));
            trace.passed.change_each(cells, |_, passed, voxel| *passed |= 1 << voxel);
        }

        let sees_nothing = trace.marks.0.is_empty() && trace.unmarked.is_empty();
        if source.marking && sees_nothing && !observation.hits.is_empty() {
            trace.blindness = Some(Blindness::OutsideHeights);
        } else if source.clearing && !can_clear {
            trace.blindness = Some(Blindness::CannotClear);
        }
        trace
    }

    #[inline]
    fn add_hit(
        &mut self,
        key: Key,
        point: Point3<f64>,
        ray: Vector3<f64>,
        source: &SourceOptions,
        layer: &ObstacleOptions,
    ) {
        let (voxel, range) = match &layer.voxels {
            Some(voxels) => ((voxels.level(point.z) as u32).min(voxels.count), ray.norm()),
            None => (0, ray.xy().norm()),
        };
        if source.obstacle_range.contains(&range) {
            self.marks.add(key, Hits::at(point.xy(), 1 << voxel));
        } else {
            *self.unmarked.entry(key).or_default() |= 1 << voxel;
        }
    }
}

#[inline]
fn is_within(heights: &RangeInclusive<f64>, height: f64) -> bool {
    heights.start() - HEIGHT_TOLERANCE <= height && height <= heights.end() + HEIGHT_TOLERANCE
}
