//! The obstacles that sensors have seen, apart from the map so that they never erase it.

use std::time::Duration;

use nalgebra::{Isometry3, Point2, Point3};
use rustc_hash::FxHashSet;
use wideberth_core::{Cell, CellRect, Geometry};

use crate::settings::Source;

/// What a sensor saw, in its own frame.
#[derive(Clone, Debug)]
pub struct Observation {
    pub(crate) frame: String,
    pub(crate) stamp: Duration,
    /// Where rays met something.
    pub(crate) hits: Vec<Point3<f32>>,
    /// Where rays that met nothing reach the sensor's limit.
    pub(crate) misses: Vec<Point3<f32>>,
}

/// An observation with all that is needed to place it.
pub(super) struct Sweep {
    pub(super) observation: Observation,
    pub(super) source: Source,
    pub(super) sensor: Isometry3<f64>,
    /// The centre and radius of each robot to clear under.
    pub(super) robots: Vec<(Point2<f64>, f64)>,
}

/// Where to forget sensed obstacles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Area {
    /// On the whole map.
    Everywhere,
    /// In a square with this centre and side.
    Inside(Point2<f64>, f64),
    /// Outside such a square.
    Outside(Point2<f64>, f64),
}

pub(super) struct Sensed {
    geometry: Geometry,
    bits: Vec<u64>,
    /// Around the cells that changed since it was last taken.
    pub(super) touched: Option<CellRect>,
}

impl Sensed {
    pub(super) fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            bits: vec![0; (geometry.width() * geometry.height()).div_ceil(64)],
            touched: None,
        }
    }

    /// The same obstacles, where they are in the world, on another grid.
    pub(super) fn moved_to(&self, geometry: Geometry) -> Self {
        let mut moved = Self::new(geometry);
        for Cell { x, y } in self.within(&self.geometry.bounds()) {
            let corners = [[0.01, 0.01], [0.99, 0.01], [0.01, 0.99], [0.99, 0.99]];
            let outline =
                corners.map(|[dx, dy]| self.geometry.from_grid([x as f64 + dx, y as f64 + dy]));
            geometry.cells_around(outline).cells().for_each(|cell| moved.set(cell, true));
        }
        moved
    }

    /// The obstacles in a rectangle.
    pub(super) fn within(&self, rect: &CellRect) -> Vec<Cell> {
        let (width, mut cells) = (self.geometry.width(), Vec::new());
        for y in rect.ys.clone() {
            let span = y * width + rect.xs.start..y * width + rect.xs.end;
            for word in
                (span.start / 64..span.end.div_ceil(64)).filter(|&word| self.bits[word] != 0)
            {
                let set = (64 * word..64 * word + 64).filter(|index| {
                    self.bits[word] >> (index % 64) & 1 == 1 && span.contains(index)
                });
                cells.extend(set.map(|index| Cell::new(index - y * width, y)));
            }
        }
        cells
    }

    fn set(&mut self, cell: Cell, seen: bool) {
        let index = cell.y * self.geometry.width() + cell.x;
        let (word, bit) = (&mut self.bits[index / 64], 1 << (index % 64));
        if (*word & bit != 0) != seen {
            *word ^= bit;
            let own = CellRect { xs: cell.x..cell.x + 1, ys: cell.y..cell.y + 1 };
            self.touched = Some(self.touched.take().map_or(own.clone(), |rect| rect.union(&own)));
        }
    }

    pub(super) fn clear(&mut self, area: Area) {
        for cell in self.within(&self.geometry.bounds()) {
            let inside = |centre: Point2<f64>, side: f64| {
                (self.geometry.centre(cell) - centre).amax() <= side / 2.0
            };
            match area {
                Area::Inside(centre, side) if !inside(centre, side) => {}
                Area::Outside(centre, side) if inside(centre, side) => {}
                _ => self.set(cell, false),
            }
        }
    }

    /// Clears along the rays, marks the hits, and clears under the robots. Says whether any
    /// point lay within the source's heights.
    pub(super) fn observe(&mut self, sweep: &Sweep) -> bool {
        let Sweep { observation, source, sensor, robots } = sweep;
        let origin = Point3::from(sensor.translation.vector);
        let misses =
            observation.misses.iter().filter(|_| source.inf_is_valid).map(|point| (point, false));
        let (mut traced, mut marks, mut in_band) = (FxHashSet::default(), Vec::new(), false);
        for (point, is_hit) in observation.hits.iter().map(|point| (point, true)).chain(misses) {
            let (end, range) = (sensor * point.cast::<f64>(), f64::from(point.coords.norm()));
            if !(source.height.0 - 1e-6..=source.height.1 + 1e-6).contains(&end.z)
                || !range.is_normal()
            {
                continue;
            }
            in_band = true;
            if is_hit
                && source.marking
                && (source.obstacle_range.0..=source.obstacle_range.1).contains(&range)
            {
                marks.extend(self.geometry.cell_at(end.xy()));
            }
            let (near, far) = (source.raytrace_range.0, source.raytrace_range.1.min(range));
            let [from, to] = [near, far]
                .map(|along| self.geometry.to_grid(origin.lerp(&end, along / range).xy()));
            // A dense cloud has many points to a cell, and one ray to each cell does.
            let is_new =
                observation.hits.len() < 10_000 || traced.insert(to.map(|value| value as i64));
            if source.clearing && near < far && is_new {
                self.clear_ray(from, to);
            }
        }
        marks.into_iter().for_each(|cell| self.set(cell, true));
        for &(centre, radius) in robots {
            let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
                .map(|corner| centre + nalgebra::Vector2::from(corner) * radius);
            for cell in self.within(&self.geometry.cells_around(corners)) {
                if (self.geometry.centre(cell) - centre).norm() <= radius {
                    self.set(cell, false);
                }
            }
        }
        in_band || observation.hits.is_empty()
    }

    /// Clears every cell that a ray passes, but not the one where it ends.
    fn clear_ray(&mut self, from: [f64; 2], to: [f64; 2]) {
        let size = [self.geometry.width() as i64, self.geometry.height() as i64];
        let [mut cell, last] =
            [from, to].map(|point| point.map(|value| value.clamp(-1e12, 1e12).floor() as i64));
        let along = [to[0] - from[0], to[1] - from[1]];
        // The share of the ray at which it next crosses a column's edge, and a row's.
        let crossing = |axis: usize, cell: i64| {
            ((cell + i64::from(along[axis] > 0.0)) as f64 - from[axis]) / along[axis]
        };
        for _ in 0..2 * (size[0] + size[1]) {
            if cell == last {
                return;
            }
            if (0..2).all(|axis| (0..size[axis]).contains(&cell[axis])) {
                self.set(Cell::new(cell[0] as usize, cell[1] as usize), false);
            }
            let axis = usize::from(
                cell[0] == last[0]
                    || cell[1] != last[1] && crossing(1, cell[1]) < crossing(0, cell[0]),
            );
            cell[axis] += (last[axis] - cell[axis]).signum();
        }
    }
}
