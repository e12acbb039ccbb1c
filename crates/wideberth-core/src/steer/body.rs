use crate::CostmapOptions;
use crate::map::GridPoint;
use crate::robot::polygon::{self, Corner};

const MOST_DISCS: usize = 6;

/// A robot's padded outline in cells, with the simpler shapes that speed up tests of it.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    /// The body is all within `rounding` of these polygons. A round one is a single point.
    pub(super) rings: Vec<Vec<Corner>>,
    pub(super) rounding: f64,
    pub(super) hull: Vec<Corner>,
    pub(super) is_its_hull: bool,
    /// The corners of the box around the hull.
    pub(super) bounds: [Corner; 2],
    /// Discs of `cover_radius` about these points together cover the body.
    pub(super) cover: Vec<Corner>,
    pub(super) cover_radius: f64,
    /// No corner is farther from the origin.
    pub(super) swing: f64,
    /// The centre and the radius of the largest disc inside it, which the costmap is made for.
    pub(crate) core: GridPoint,
    pub(crate) core_radius: f64,
}

impl Body {
    pub(crate) fn new(options: &CostmapOptions, resolution: f64) -> Self {
        Self::shrunk(options, resolution, 0.0)
    }

    /// The body less `shrinkage` metres on every side.
    pub(super) fn shrunk(options: &CostmapOptions, resolution: f64, shrinkage: f64) -> Self {
        let core_radius = (options.robot.disc_radius() - shrinkage) / resolution;
        let (mut rings, rounding, core) = match options.robot.outline() {
            Some(outline) => (outline.rings(shrinkage), 0.0, outline.core().0 / resolution),
            None => (vec![vec![Corner::zeros()]], core_radius, Corner::zeros()),
        };
        rings.iter_mut().flatten().for_each(|corner| *corner /= resolution);
        let hull = polygon::hull(rings.concat());
        let bounds = polygon::bounds(&hull);
        let (cover, cover_radius) = cover(bounds);
        let swing = hull.iter().map(Corner::norm).fold(0.0, f64::max);
        let cover_radius = cover_radius + rounding;
        let is_its_hull = rounding == 0.0 && rings.len() == 1 && polygon::is_convex(&rings[0]);
        Self {
            rings,
            rounding,
            hull,
            is_its_hull,
            bounds,
            cover,
            cover_radius,
            swing,
            core,
            core_radius,
        }
    }

    /// No point of it is farther from the origin.
    pub(crate) fn reach(&self) -> f64 {
        self.swing + self.rounding
    }

    /// The longer side of the box around it.
    pub(crate) fn length(&self) -> f64 {
        (self.bounds[1] - self.bounds[0]).max() + 2.0 * self.rounding
    }
}

/// Cuts a box across its longer side, and puts a disc around each slice.
fn cover([low, high]: [Corner; 2]) -> (Vec<Corner>, f64) {
    let size = high - low;
    let axis = size.imax();
    let count = ((1.5 * size.max() / size.min()).ceil() as usize).clamp(1, MOST_DISCS);
    let mut slice = size;
    slice[axis] /= count as f64;
    let centres = (0..count).map(|index| {
        let mut centre = low + slice / 2.0;
        centre[axis] += slice[axis] * index as f64;
        centre
    });
    (centres.collect(), slice.norm() / 2.0)
}
