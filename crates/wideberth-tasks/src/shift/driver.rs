//! A simulated robot, which drives what is released to it exactly, and as fast as it may.

use wideberth_core::{Costmap, Pose, passage, wrapped};

/// The seconds from one step of a simulated shift to the next.
pub const TICK: f64 = 0.2;
/// It remembers so many of the poses that it has passed, to know its speed and where a new path joins on.
const REMEMBERED: usize = 120;

pub(super) struct Driver {
    poses: Vec<Pose>,
    /// The seconds from each pose to the next.
    steps: Vec<f64>,
    /// The step that it is on, and the share of it that is done.
    step: usize,
    share: f64,
    /// The pose at which it last stood.
    set_off: usize,
    /// In metres a second, during the last tick.
    speed: f64,
}

impl Driver {
    pub(super) fn at(pose: Pose) -> Self {
        Self { poses: vec![pose], steps: Vec::new(), step: 0, share: 0.0, set_off: 0, speed: 0.0 }
    }

    pub(super) fn pose(&self) -> Pose {
        let from = self.poses[self.step];
        let Some(to) = self.poses.get(self.step + 1).filter(|_| self.share > 0.0) else {
            return from;
        };
        let at = from.position.lerp(&to.position, self.share);
        Pose::new(at.x, at.y, wrapped(from.yaw + self.share * wrapped(to.yaw - from.yaw)))
    }

    /// Where it will come to stand.
    pub(super) fn end(&self) -> Pose {
        self.poses[self.poses.len() - 1]
    }

    pub(super) fn stands(&self) -> bool {
        self.step + 1 == self.poses.len()
    }

    pub(super) fn take(&mut self, released: &[Pose], costmap: &Costmap) {
        let known = (1..=released.len()).rfind(|&count| self.poses.ends_with(&released[..count]));
        if known.is_none() {
            *self = Self::at(self.pose());
        } else if self.stands() {
            self.set_off = self.step;
        }
        self.poses.extend(&released[known.unwrap_or(0)..]);
        let forgotten = self.step.saturating_sub(REMEMBERED);
        self.poses.drain(..forgotten);
        (self.step, self.set_off) = (self.step - forgotten, self.set_off.saturating_sub(forgotten));
        self.steps = vec![0.0; self.set_off];
        self.steps
            .extend(passage(costmap, &self.poses[self.set_off..], costmap.robot().speed).steps);
    }

    /// Drives for a tick, and gives the seconds of it in which it moved.
    pub(super) fn drive(&mut self, acceleration: Option<f64>) -> f64 {
        // The steps' times hold for a robot that did not have to brake on the way.
        let fastest = self.speed + TICK * acceleration.unwrap_or(f64::INFINITY);
        let (before, mut left) = (self.pose(), TICK);
        while !self.stands() && left > 0.0 {
            let length =
                (self.poses[self.step + 1].position - self.poses[self.step].position).norm();
            let seconds = self.steps[self.step].max(length / fastest);
            match left - (1.0 - self.share) * seconds {
                ..0.0 => (self.share, left) = (self.share + left / seconds, 0.0),
                rest => (left, self.step, self.share) = (rest, self.step + 1, 0.0),
            }
        }
        self.speed = (self.pose().position - before.position).norm() / TICK;
        TICK - left
    }
}
