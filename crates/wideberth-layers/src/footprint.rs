//! The cells under a robot.

use std::collections::BTreeMap;

use nalgebra::{Isometry2, Point2, Vector2};

use crate::rays::Line;
use wideberth_core::{Cell, Geometry, Pose};

/// An outline that spans more cells than this is no robot's, and clears nothing.
const WIDEST: f64 = 4096.0;

/// A robot's outline, where the robot is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Footprint {
    /// The robot's pose.
    pub pose: Pose,
    /// The corners of its outline, in its own frame. It may be concave.
    pub corners: Vec<[f64; 2]>,
}

impl Footprint {
    /// The outline `corners` at `pose`.
    pub fn new(pose: Pose, corners: Vec<[f64; 2]>) -> Self {
        Self { pose, corners }
    }

    /// The corners in the frame of its pose.
    pub fn placed(&self) -> impl Iterator<Item = Point2<f64>> + '_ {
        let frame = Isometry2::new(self.pose.position.coords, self.pose.yaw);
        self.corners.iter().map(move |&corner| frame * Point2::from(corner))
    }

    /// The cells along its outline, as Nav2 draws them. `None` stands for one that is off the map.
    pub fn outline_cells(&self, geometry: &Geometry) -> Vec<Option<Cell>> {
        let cell = |[x, y, _]: [i32; 3]| cell_on(geometry, x, y);
        self.on_grid(geometry).map_or(vec![None], |corners| drawn(&corners).map(cell).collect())
    }

    /// The cells that Nav2 clears for this outline, less those that the outline does not touch:
    /// Nav2 fills a concave outline in.
    pub(super) fn cells(&self, geometry: &Geometry) -> Vec<Cell> {
        let Some(corners) = self.on_grid(geometry) else { return Vec::new() };
        let mut columns = BTreeMap::new();
        for [x, y, _] in drawn(&corners) {
            let (low, high) = columns.entry(x).or_insert((y, y));
            *low = y.min(*low);
            *high = y.max(*high);
        }
        let filled =
            columns.into_iter().flat_map(|(x, (low, high))| (low..=high).map(move |y| (x, y)));
        let centre = |x: i32, y: i32| Vector2::new(f64::from(x) + 0.5, f64::from(y) + 0.5);
        let touched = filled.filter(|&(x, y)| touches(&corners, centre(x, y)));
        touched.filter_map(|(x, y)| cell_on(geometry, x, y)).collect()
    }

    /// The corners in cells, if the outline is near enough to the map to matter.
    fn on_grid(&self, geometry: &Geometry) -> Option<Vec<Vector2<f64>>> {
        let corners: Vec<Vector2<f64>> =
            self.placed().map(|corner| geometry.to_grid(corner).into()).collect();
        let first = *corners.first()?;
        let is_near = first.amax() < wideberth_core::MAX_SIDE as f64 + WIDEST;
        (is_near && corners.iter().all(|corner| (corner - first).norm() < WIDEST))
            .then_some(corners)
    }
}

fn cell_on(geometry: &Geometry, x: i32, y: i32) -> Option<Cell> {
    let cell = Cell::new(x.try_into().ok()?, y.try_into().ok()?);
    (cell.x < geometry.width() && cell.y < geometry.height()).then_some(cell)
}

fn edges(corners: &[Vector2<f64>]) -> impl Iterator<Item = (&Vector2<f64>, &Vector2<f64>)> {
    corners.iter().zip(corners.iter().cycle().skip(1))
}

fn drawn(corners: &[Vector2<f64>]) -> impl Iterator<Item = [i32; 3]> {
    let cell = |corner: &Vector2<f64>| [corner.x.floor() as i32, corner.y.floor() as i32, 0];
    edges(corners).flat_map(move |(from, to)| Line::new(cell(from), cell(to), 1.0).cells())
}

/// Whether a polygon meets the cell with this centre: an edge does, or the centre is inside.
fn touches(corners: &[Vector2<f64>], centre: Vector2<f64>) -> bool {
    let mut is_inside = false;
    for (from, to) in edges(corners).map(|(from, to)| (from - centre, to - centre)) {
        let along = to - from;
        // A segment misses a square exactly when an axis or its own line separates them.
        let boxes_meet = from.inf(&to).max() <= 0.5 && from.sup(&to).min() >= -0.5;
        if boxes_meet && from.perp(&along).abs() <= 0.5 * along.abs().sum() {
            return true;
        }
        is_inside ^= (from.y > 0.0) != (to.y > 0.0) && from.x - from.y * along.x / along.y > 0.0;
    }
    is_inside
}
