//! Cuts a line down to the pieces that the robot can drive, enter and leave.

use std::f64::consts::{FRAC_PI_2, PI};
use std::ops::Range;

use nalgebra::Rotation2;
use wideberth_core::{Drive, Path, Pose, check, wrapped};

use super::border::bearing;
use super::floor::Floor;
use super::raster::Place;

/// A stretch of work.
pub(super) struct Piece {
    pub(super) forwards: Vec<Pose>,
    /// The same from its other end, if that can be driven and covers the same.
    pub(super) backwards: Option<Vec<Pose>>,
    pub(super) is_a_stripe: bool,
}

/// The runs of indices at which `is_wanted` holds.
pub(super) fn runs(is_wanted: &[bool]) -> Vec<Range<usize>> {
    let mut next = 0;
    let all = is_wanted.chunk_by(|a, b| a == b).map(|run| {
        next += run.len();
        next - run.len()..next
    });
    all.filter(|run| is_wanted[run.start]).collect()
}

impl Floor {
    /// Each faces along the line. One that steers has begun its next turn.
    pub(super) fn poses_along(&self, points: &[Place]) -> Vec<Pose> {
        let (geometry, last) = (self.costmap.geometry(), points.len() - 1);
        let way = |step: usize| (points[step + 1] - points[step]).normalize();
        let pose = |index: usize| {
            let ahead = way(index.min(last - 1));
            let facing =
                if self.costmap.robot().steers() { ahead + way(index.max(1) - 1) } else { ahead };
            let at = geometry.from_grid(points[index].into());
            Pose::new(at.x, at.y, wrapped(bearing(facing) + geometry.origin().yaw))
        };
        if last == 0 { Vec::new() } else { (0..=last).map(pose).collect() }
    }

    pub(super) fn allows(&self, poses: &[Pose]) -> bool {
        check(&self.costmap, &Path::new(poses.to_vec()), false).violations.is_empty()
    }

    /// The stretches of `poses` that pass the check.
    pub(super) fn drivable<'a>(&self, poses: &'a [Pose]) -> Vec<&'a [Pose]> {
        const AT_A_TIME: usize = 16;
        let mut is_allowed = Vec::new();
        for first in (0..poses.len().saturating_sub(1)).step_by(AT_A_TIME) {
            let some = &poses[first..poses.len().min(first + AT_A_TIME + 1)];
            let are_all = self.allows(some);
            is_allowed.extend(some.windows(2).map(|step| are_all || self.allows(step)));
        }
        runs(&is_allowed).into_iter().map(|steps| &poses[steps.start..=steps.end]).collect()
    }

    /// What is left of a stretch between where the robot has room to turn into it, and out of it.
    pub(super) fn between_turns<'a>(&self, poses: &'a [Pose]) -> Option<&'a [Pose]> {
        let first = poses.iter().position(|pose| self.can_turn(pose, -1.0))?;
        let last = poses.iter().rposition(|pose| self.can_turn(pose, 1.0))?;
        (first < last).then(|| &poses[first..=last])
    }

    /// The radius of a gentle turn.
    fn wide_radius(&self) -> f64 {
        let robot = self.costmap.robot();
        2.0 * robot.enclosing_radius().max(robot.turning_radius)
    }

    /// The cells by which a car's corner swings out as it gently joins a line. It cannot get nearer to a wall than that.
    pub(super) fn swing(&self) -> f64 {
        let (robot, side) = (self.costmap.robot(), self.half_width());
        let overhang_squared = self.cells(robot.enclosing_radius()).powi(2) - side.powi(2);
        match robot.motion() {
            Drive::Car => overhang_squared / (2.0 * (self.cells(self.wide_radius()) + side)),
            _ => 0.0,
        }
    }

    /// Whether a turn can follow a pose, or with a `sign` of -1 lead up to it.
    fn can_turn(&self, pose: &Pose, sign: f64) -> bool {
        /// The room that it is given beyond the turn itself, as a share of the robot's size.
        const SPARE: f64 = 0.15;
        const STEPS: u32 = 12;
        let robot = self.costmap.robot();
        let (size, is_a_car) = (robot.enclosing_radius(), robot.motion() == Drive::Car);
        // The pose at its far end, if it is clear.
        let arc = |pose: &Pose, radius: f64, turn: f64| {
            let ahead = Rotation2::new(pose.yaw) * Place::x() * sign;
            let begins = pose.position + ahead * SPARE * size;
            let centre = begins + Rotation2::new(pose.yaw) * Place::y() * radius * turn.signum();
            let on_the_arc = |step: u32| {
                let turned = sign * turn * f64::from(step) / f64::from(STEPS);
                let at = centre + Rotation2::new(turned) * (begins - centre);
                Pose::new(at.x, at.y, wrapped(pose.yaw + turned))
            };
            let mut poses: Vec<Pose> =
                [*pose].into_iter().chain((0..=STEPS).map(on_the_arc)).collect();
            if sign < 0.0 {
                poses.reverse();
            }
            self.allows(&poses).then(|| on_the_arc(STEPS))
        };
        let tightest = if is_a_car { robot.turning_radius } else { 0.0 };
        let wide = self.wide_radius();
        let full = if is_a_car { 0.6 * PI } else { FRAC_PI_2 };
        let can_turn_fully =
            |pose: &Pose| [full, -full].into_iter().any(|turn| arc(pose, tightest, turn).is_some());
        // A car that has edged away from a wall must not then face the next one.
        let leads_on = |end: Pose| !is_a_car || can_turn_fully(&end);
        let gentle = [(wide, PI / 3.0), (2.0 * wide, PI / 5.0)];
        !robot.steers()
            || can_turn_fully(pose)
            || gentle.into_iter().any(|(radius, turn)| {
                [turn, -turn].into_iter().filter_map(|turn| arc(pose, radius, turn)).any(leads_on)
            })
    }

    /// A stretch from its other end, if the robot can drive that.
    pub(super) fn reversed(&self, poses: &[Pose]) -> Option<Vec<Pose>> {
        let points: Vec<Place> = poses.iter().rev().map(|pose| self.place(pose)).collect();
        let mut back = self.poses_along(&points);
        back.iter_mut()
            .zip(poses.iter().rev())
            .for_each(|(own, other)| own.position = other.position);
        let has_no_sides = !self.costmap.robot().steers() && self.costmap.zones().is_empty();
        let can_be_driven = || {
            self.allows(&back)
                && self.can_turn(&back[0], -1.0)
                && self.can_turn(&back[back.len() - 1], 1.0)
        };
        (has_no_sides || can_be_driven()).then_some(back)
    }
}
