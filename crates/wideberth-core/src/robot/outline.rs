use std::sync::Arc;

use nalgebra::{Isometry2, Point2};

use super::polygon::{self, Corner};
use crate::map::wrapped;
use crate::{Error, Pose};

/// The most corners that an outline may have.
pub const MAX_CORNERS: usize = 64;
/// The most metres that a corner may lie from the robot's origin.
pub const MAX_OUTLINE_REACH: f64 = 100.0;

/// The shape of a robot: a simple polygon in its own frame, in metres, with x forward.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    /// Anticlockwise, and none repeated.
    corners: Arc<[Corner]>,
    padding: f64,
    /// The centre of the largest disc inside the polygon, and its radius without the padding.
    core: Corner,
    core_radius: f64,
    enclosing_radius: f64,
}

impl Outline {
    /// The polygon with these corners, in either order. It may be concave, and need not hold the
    /// origin. A corner that repeats the one before it, or the first, is left out.
    pub fn new(corners: &[[f64; 2]]) -> Result<Self, Error> {
        let mut corners =
            polygon::simple(corners, MAX_CORNERS, MAX_OUTLINE_REACH).map_err(Error::Outline)?;
        // The same polygon plans the same paths, whichever corner it was written from.
        let by_place = |a: &usize, b: &usize| {
            corners[*a].x.total_cmp(&corners[*b].x).then(corners[*a].y.total_cmp(&corners[*b].y))
        };
        let first = (0..corners.len()).max_by(by_place).unwrap_or(0);
        corners.rotate_left(first);
        let core = polygon::deepest_point(&corners);
        let outline = Self {
            corners: corners.as_slice().into(),
            padding: 0.0,
            core,
            core_radius: polygon::depth(&corners, core).max(0.0),
            enclosing_radius: 0.0,
        };
        outline.padded(0.0)
    }

    /// The corners of a polygon that holds two others: the first if it does, else their convex hull.
    pub fn covering(first: &[[f64; 2]], second: &[[f64; 2]]) -> Vec<[f64; 2]> {
        /// A footprint that came by a topic has passed through 32-bit numbers.
        const F32_ROUNDING: f64 = 1e-6;
        let [own, other] =
            [first, second].map(|all| Vec::from_iter(all.iter().copied().map(Corner::from)));
        // Their edges may cross though all corners are inside, so points along them are tried too.
        let along = |(from, to): (Corner, Corner)| {
            (0..64).map(move |step| from.lerp(&to, f64::from(step) / 64.0))
        };
        if polygon::edges(&other)
            .flat_map(along)
            .all(|point| polygon::depth(&own, point) > -F32_ROUNDING)
        {
            return first.into();
        }
        polygon::hull([own, other].concat()).into_iter().map(Into::into).collect()
    }

    /// The same polygon with a margin of `padding` metres along both of the robot's axes. That
    /// covers both a round margin and Nav2's padding. A negative one moves the edges inwards.
    pub fn padded(self, padding: f64) -> Result<Self, Error> {
        Error::check_range(
            "footprint_padding",
            padding,
            -self.core_radius / 2.0,
            MAX_OUTLINE_REACH,
        )?;
        let padded = Self { padding, ..self };
        let enclosing_radius = padded.hull().iter().map(Corner::norm).fold(0.0, f64::max);
        Ok(Self { enclosing_radius, ..padded })
    }

    /// Its corners without the padding, anticlockwise.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = [f64; 2]> + '_ {
        self.polygon().iter().map(|&corner| corner.into())
    }

    /// The margin around it.
    pub fn padding(&self) -> f64 {
        self.padding
    }

    /// The radius of the disc about the origin that encloses it, with the padding.
    pub fn enclosing_radius(&self) -> f64 {
        self.enclosing_radius
    }

    /// How far the origin lies inside it, without the padding; negative if outside.
    pub fn inscribed_radius(&self) -> f64 {
        polygon::depth(self.polygon(), Corner::zeros())
    }

    /// The narrowest straight aisle that holds it, with the padding.
    pub fn width(&self) -> f64 {
        polygon::width(&self.hull())
    }

    /// Its corners for a robot at `pose`, for drawing. They have the padding if it is convex.
    pub fn placed(&self, pose: Pose) -> Vec<Point2<f64>> {
        let frame = Isometry2::new(pose.position.coords, pose.yaw);
        self.rings(0.0)[0].iter().map(|&corner| frame * Point2::from(corner)).collect()
    }

    /// The ends of a path, and poses between them at which some corner has moved on by about
    /// `spacing` metres, for drawing.
    pub fn spaced_along(&self, path: &[Pose], spacing: f64) -> Vec<Pose> {
        let mut moved = 0.0;
        let is_due = |step: &&[Pose]| {
            let turn = wrapped(step[1].yaw - step[0].yaw).abs();
            moved += (step[1].position - step[0].position).norm() + turn * self.enclosing_radius;
            let is_due = moved >= spacing;
            moved = if is_due { 0.0 } else { moved };
            is_due
        };
        let between = path.windows(2).filter(is_due).map(|step| &step[1]);
        path.first().into_iter().chain(between).chain(path.last()).copied().collect()
    }

    /// The centre and the radius of the largest disc that it holds.
    pub(crate) fn core(&self) -> (Corner, f64) {
        (self.core, self.core_radius + self.padding)
    }

    /// Polygons that together are the padded outline, less `shrinkage` on every side.
    pub(crate) fn rings(&self, shrinkage: f64) -> Vec<Vec<Corner>> {
        let own = self.polygon();
        let margin = self.padding - shrinkage;
        if margin < 0.0 {
            vec![polygon::shrunk(own, -margin)]
        } else if margin == 0.0 {
            vec![own.to_vec()]
        } else if polygon::is_convex(own) {
            vec![polygon::grown(own, margin)]
        } else {
            let strips = polygon::edges(own).map(|(from, to)| polygon::grown(&[from, to], margin));
            [own.to_vec()].into_iter().chain(strips).collect()
        }
    }

    fn polygon(&self) -> &[Corner] {
        &self.corners
    }

    pub(crate) fn hull(&self) -> Vec<Corner> {
        polygon::hull(self.rings(0.0).concat())
    }
}
