//! Paths, and how far along one a robot has got.

use std::ops::RangeInclusive;

use nalgebra::Point2;

use crate::map::{Pose, wrapped};
use crate::robot::Robot;
use crate::robot::polygon::project;

/// A step with less than this share of its length along the robot is neither forwards nor backwards.
pub(crate) const SIDEWAYS: f64 = 0.5;

/// Poses in the order in which they are driven. From one to the next the robot moves linearly in
/// x, y and yaw, the shorter way round.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// A turn on the spot repeats a position.
    pub poses: Vec<Pose>,
    /// How many poses lead a start that was too near an obstacle out to safety. The guarantee
    /// holds for `poses[escape_poses..]`.
    pub escape_poses: usize,
}

impl Path {
    /// A path without an escape.
    pub fn new(poses: Vec<Pose>) -> Self {
        Self { poses, escape_poses: 0 }
    }

    /// The positions of its poses.
    pub fn positions(&self) -> impl Iterator<Item = Point2<f64>> + Clone + '_ {
        self.poses.iter().map(|pose| pose.position)
    }

    /// The poses after the escape.
    pub fn guaranteed_poses(&self) -> &[Pose] {
        &self.poses[self.escape_poses.min(self.poses.len())..]
    }

    /// In metres.
    pub fn length(&self) -> f64 {
        self.poses
            .windows(2)
            .fold(0.0, |sum, step| sum + (step[1].position - step[0].position).norm())
    }

    /// The total change of heading along it, in radians, without the turn at the goal.
    pub fn turning(&self) -> f64 {
        let steps = self.poses[..self.poses.len().saturating_sub(1)].windows(2);
        steps.fold(0.0, |sum, step| sum + wrapped(step[1].yaw - step[0].yaw).abs())
    }

    /// The indices of the poses at which the robot changes between forwards and backwards.
    pub fn cusps(&self) -> Vec<usize> {
        /// In metres. A shorter step is a turn on the spot, and has no direction.
        const NO_STEP: f64 = 1e-9;
        let mut cusps = Vec::new();
        let mut was_forwards = None;
        for (index, step) in self.poses.windows(2).enumerate() {
            let along = step[1].position - step[0].position;
            let (sine, cosine) = libm::sincos(step[0].yaw);
            let ahead = along.x * cosine + along.y * sine;
            if along.norm() > NO_STEP && ahead.abs() > SIDEWAYS * along.norm() {
                let is_forwards = ahead > 0.0;
                if was_forwards.replace(is_forwards) == Some(!is_forwards) {
                    cusps.push(index);
                }
            }
        }
        cusps
    }

    /// Appends a path that begins where this one ends. The pose at the joint is the one that leads on.
    pub fn join(&mut self, mut next: Self) {
        if self.poses.is_empty() {
            self.poses = next.poses;
        } else if next.poses.len() > 1 {
            self.poses.pop();
            self.poses.append(&mut next.poses);
        }
    }

    /// The part that holds the poses with these indices.
    ///
    /// # Panics
    /// If it has no such poses.
    #[must_use]
    pub fn cut(&self, indices: RangeInclusive<usize>) -> Self {
        let escape_poses = self.escape_poses.min(*indices.end()).saturating_sub(*indices.start());
        Self { poses: self.poses[indices].to_vec(), escape_poses }
    }

    /// The index of the last pose, from `passed` on, that a robot at `pose` has reached.
    pub fn progress(&self, robot: &Robot, pose: &Pose, passed: usize) -> usize {
        /// The metres by which a controller may miss its path.
        const TRACKING_ERROR: f64 = 0.5;
        /// A robot has reached a pose that is this many metres ahead, unless the one before is nearer.
        const REACHED: f64 = 0.05;
        let at = pose.position.coords;
        let swing = |own: &Pose| robot.swing_radius() * wrapped(own.yaw - pose.yaw).abs();
        let ends = |step: usize| (&self.poses[step], &self.poses[step + 1]);
        let foot =
            |(from, to): (&Pose, &Pose)| project(at, from.position.coords, to.position.coords);
        let offset = |step: usize| {
            let (from, to) = ends(step);
            (foot((from, to)) - at).norm() + swing(from).min(swing(to))
        };
        let steps = passed..self.poses.len().saturating_sub(1);
        let Some(step) = nearest_pass(steps, offset, TRACKING_ERROR) else { return passed };
        let (from, to) = ends(step);
        let foot = foot((from, to));
        let [behind, ahead] = [from, to].map(|end| (end.position.coords - foot).norm());
        let is_at_its_end = ahead <= REACHED && ahead + swing(to) < behind + swing(from);
        if is_at_its_end { step + 1 } else { step }
    }
}

/// Where a robot is on a path, among the places with these indices. `offset` gives its distance
/// from each. It is on the first pass that comes within `reach`, at that pass's nearest place.
///
/// A path into a bay passes the same place twice, and too little progress is always safe.
pub(crate) fn first_pass(
    mut indices: impl Iterator<Item = usize>,
    offset: impl Fn(usize) -> f64,
    reach: f64,
) -> Option<usize> {
    let mut nearest = indices.find(|&index| offset(index) <= reach)?;
    let mut least = offset(nearest);
    // A tie, as in a turn on the spot, is passed only if a nearer place follows it.
    for (index, own) in indices.map(|index| (index, offset(index))) {
        if own < least - f64::EPSILON {
            (nearest, least) = (index, own);
        } else if own > least + f64::EPSILON {
            break;
        }
    }
    Some(nearest)
}

/// The same for a robot at any distance. An earlier pass counts unless a later one is over `slack` nearer.
pub(crate) fn nearest_pass(
    indices: impl Iterator<Item = usize> + Clone,
    offset: impl Fn(usize) -> f64,
    slack: f64,
) -> Option<usize> {
    let least = indices.clone().map(&offset).fold(f64::INFINITY, f64::min);
    first_pass(indices, offset, least + slack)
}
