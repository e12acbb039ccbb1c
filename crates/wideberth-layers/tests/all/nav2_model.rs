//! The rules of Nav2's obstacle and voxel layers, written to be obvious. It shares no code with
//! the real layers. Cells are named by their place in the world, so a window needs no shifting.
#![allow(unreachable_pub)]

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use nalgebra::{Point2, Point3, Vector3};
use wideberth_layers::{ObstacleOptions, SourceOptions, VoxelOptions};

pub const CELL: f64 = 0.0625;
pub type Key = [i64; 2];

#[derive(Clone)]
pub struct Sighting {
    pub time: Duration,
    pub origin: Point3<f64>,
    pub points: Vec<Point3<f64>>,
}

/// The cells that the costmap covers.
#[derive(Clone, Copy)]
pub struct Extent {
    pub first: Key,
    pub size: i64,
}

impl Extent {
    fn holds(&self, key: Key) -> bool {
        (0..2).all(|axis| (0..self.size).contains(&(key[axis] - self.first[axis])))
    }

    /// The share of the way from `from` to `to` that lies inside.
    fn share_inside(&self, from: Point3<f64>, to: Point3<f64>) -> f64 {
        let share = |axis: usize| {
            let low = self.first[axis] as f64 * CELL;
            let inside = to[axis].clamp(low + 1e-9, low + self.size as f64 * CELL - 1e-9);
            if inside == to[axis] { 1.0 } else { (inside - from[axis]) / (to[axis] - from[axis]) }
        };
        share(0).min(share(1))
    }
}

pub fn key_of(point: Point2<f64>) -> Key {
    [(point.x / CELL).floor() as i64, (point.y / CELL).floor() as i64]
}

/// The first `share` of a line of cells: on each axis, the cell nearest to the true line.
fn line(from: [i64; 3], to: [i64; 3], share: f64) -> Vec<[i64; 3]> {
    let longest = (0..3).map(|axis| (to[axis] - from[axis]).abs()).max().unwrap();
    let cell = |step: i64| {
        [0, 1, 2].map(|axis| {
            let along = to[axis] - from[axis];
            from[axis] + along.signum() * ((step * along.abs() + longest / 2) / longest.max(1))
        })
    };
    (0..=(share.min(1.0) * longest as f64) as i64).map(cell).collect()
}

/// A convex outline as Nav2 fills it: each column between its lowest and highest drawn cell.
pub fn cells_under(corners: &[Point2<f64>]) -> BTreeSet<Key> {
    let cell = |index: usize| key_of(corners[index % corners.len()]);
    let edge = |index| {
        line([cell(index)[0], cell(index)[1], 0], [cell(index + 1)[0], cell(index + 1)[1], 0], 1.0)
    };
    let drawn: Vec<_> = (0..corners.len()).flat_map(edge).collect();
    let pairs = drawn.iter().flat_map(|low| drawn.iter().map(move |high| (low, high)));
    pairs
        .filter(|(low, high)| low[0] == high[0])
        .flat_map(|(low, high)| (low[1]..=high[1]).map(|y| [low[0], y]))
        .collect()
}

pub struct Layer {
    pub options: ObstacleOptions,
    buffers: Vec<Vec<Sighting>>,
    voxels: BTreeMap<Key, BTreeSet<i64>>,
    pub lethal: BTreeSet<Key>,
}

impl Layer {
    pub fn new(options: ObstacleOptions) -> Self {
        let buffers = vec![Vec::new(); options.sources.len()];
        Self { options, buffers, voxels: BTreeMap::new(), lethal: BTreeSet::new() }
    }

    pub fn hear(&mut self, source: usize, mut sighting: Sighting) {
        let SourceOptions { heights, persistence, .. } = &self.options.sources[source];
        sighting.points.retain(|point| heights.contains(&point.z));
        self.buffers[source]
            .retain(|old| !persistence.is_zero() && sighting.time - old.time <= *persistence);
        self.buffers[source].push(sighting);
    }

    /// A source's old sightings expire by the clock, and its newest never does.
    pub fn age(&mut self, now: Duration) {
        for (buffer, options) in self.buffers.iter_mut().zip(&self.options.sources) {
            while buffer.len() > 1 && now - buffer[0].time > options.persistence {
                buffer.remove(0);
            }
        }
    }

    pub fn reset(&mut self) {
        self.voxels.clear();
        self.lethal.clear();
    }

    /// One cycle: every buffered sighting clears, then every one marks, then the robot clears.
    pub fn update(&mut self, extent: Extent, under_robot: &BTreeSet<Key>) {
        self.lethal.retain(|&key| extent.holds(key));
        self.voxels.retain(|&key, _| extent.holds(key));
        let mut rays = Vec::new();
        for (buffer, source) in self.buffers.iter().zip(self.options.sources.clone()) {
            for sighting in
                buffer.iter().filter(|sighting| extent.holds(key_of(sighting.origin.xy())))
            {
                rays.extend(
                    sighting.points.iter().map(|&point| (source.clone(), sighting.origin, point)),
                );
            }
        }
        for (source, origin, point) in rays.iter().filter(|ray| ray.0.clearing) {
            match self.options.voxels {
                Some(voxels) => self.clear_voxels(&voxels, source, extent, *origin, *point),
                None => self.clear_flat(source, extent, *origin, *point),
            }
        }
        for (source, origin, point) in rays.iter().filter(|ray| ray.0.marking) {
            if self.options.heights.contains(&point.z) && extent.holds(key_of(point.xy())) {
                self.mark(source, *origin, *point);
            }
        }
        if self.options.footprint_clearing {
            self.lethal.retain(|key| !under_robot.contains(key));
        }
    }

    fn mark(&mut self, source: &SourceOptions, origin: Point3<f64>, point: Point3<f64>) {
        let key = key_of(point.xy());
        let Some(voxels) = self.options.voxels else {
            if source.obstacle_range.contains(&(point - origin).xy().norm()) {
                self.lethal.insert(key);
            }
            return;
        };
        let level = ((point.z - voxels.bottom) / voxels.size).max(0.0) as i64;
        if source.obstacle_range.contains(&(point - origin).norm()) && level < voxels.count.into() {
            let column = self.voxels.entry(key).or_default();
            column.insert(level);
            if column.len() > voxels.mark_threshold as usize {
                self.lethal.insert(key);
            }
        }
    }

    fn clear_flat(
        &mut self,
        source: &SourceOptions,
        extent: Extent,
        origin: Point3<f64>,
        point: Point3<f64>,
    ) {
        let end = origin.lerp(&point, extent.share_inside(origin, point));
        let [from, to] = [origin, end]
            .map(|at| key_of(at.xy()))
            .map(|[x, y]| Vector3::new(x as f64, y as f64, 0.0));
        for [x, y, _] in within_range(source, from, to, (to - from).norm()) {
            self.lethal.remove(&[x, y]);
        }
    }

    fn clear_voxels(
        &mut self,
        voxels: &VoxelOptions,
        source: &SourceOptions,
        extent: Extent,
        origin: Point3<f64>,
        point: Point3<f64>,
    ) {
        let top = voxels.bottom + voxels.size * f64::from(voxels.count);
        if !(voxels.bottom..top).contains(&origin.z) {
            return;
        }
        let short = origin.lerp(&point, (1.0 - 2.0 * CELL / (point - origin).norm()).max(0.0));
        let share_to = |height: f64| ((height - origin.z) / (short.z - origin.z)).max(0.0);
        let share = match short.z {
            height if height > top => share_to(top - 0.01),
            height if height < voxels.bottom => share_to(voxels.bottom + 1e-9),
            _ => 1.0,
        };
        let end = origin.lerp(&short, share.min(extent.share_inside(origin, short)));
        let [from, to] = [origin, end]
            .map(|at| Vector3::new(at.x / CELL, at.y / CELL, (at.z - voxels.bottom) / voxels.size));
        for [x, y, level] in within_range(source, from, to, (to - from).norm().floor()) {
            let column = self.voxels.entry([x, y]).or_default();
            column.remove(&level);
            if column.len() <= voxels.mark_threshold as usize {
                self.lethal.remove(&[x, y]);
            }
        }
    }
}

/// The cells of a ray between the source's raytrace ranges. `counted` is its length as compared
/// with the nearer range.
fn within_range(
    source: &SourceOptions,
    from: Vector3<f64>,
    to: Vector3<f64>,
    counted: f64,
) -> Vec<[i64; 3]> {
    let [near, far] = [source.raytrace_range.start(), source.raytrace_range.end()]
        .map(|metres| (metres / CELL).ceil());
    if counted < near {
        return Vec::new();
    }
    let length = (to - from).norm().max(1e-12);
    let cell = |at: Vector3<f64>| [at.x, at.y, at.z].map(|value| value.floor() as i64);
    line(cell(from + (to - from) / length * near), cell(to), far / length)
}
