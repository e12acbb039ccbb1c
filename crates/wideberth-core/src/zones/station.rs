//! The named places of a site.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{Point2, Vector2};

use super::zone::{SNAP, Zone};
use crate::{Error, Pose, Robot};

/// A named place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Station {
    /// What users call it.
    pub name: String,
    /// Where it is.
    pub pose: Pose,
    /// Whether a robot there must face as `pose` does.
    pub has_yaw: bool,
    /// How it is entered and left, if that is prescribed. It needs a yaw.
    pub approach: Option<Approach>,
    /// Whether a robot without a job may stand there.
    pub parking: bool,
}

/// The straight line at a station's yaw on which every path into it ends, and every path out of it
/// begins. A robot backs up on it even if it may not elsewhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Approach {
    /// In metres.
    pub length: f64,
    /// Whether the robot backs in, and so leaves forwards.
    pub backwards: bool,
}

impl Station {
    /// One without an approach.
    pub fn new(name: impl Into<String>, pose: Pose, has_yaw: bool) -> Self {
        Self { name: name.into(), pose, has_yaw, approach: None, parking: false }
    }

    /// A goal is taken for a station by its pose, so two there must be entered alike.
    pub(super) fn contradicts(&self, other: &Self) -> bool {
        const SAME: f64 = 1e-3;
        self.approach != other.approach
            && (self.pose.position - other.pose.position).norm() < SAME
            && crate::wrapped(self.pose.yaw - other.pose.yaw).abs() < SAME
    }

    /// Takes a yaw such as 1.571 for the right angle that it means, if its approach reaches into the
    /// bounds of this one-way zone. Otherwise it could cross the zone in one direction only.
    pub(super) fn square_approach(&mut self, zone: &Zone) {
        let Some(entry) = self.entry() else { return };
        let square = (self.pose.yaw / FRAC_PI_2).round() * FRAC_PI_2;
        let overlaps = |axis: usize| {
            let [a, b] = [entry, self.pose].map(|end| end.position[axis]);
            zone.corners().any(|it| it[axis] >= a.min(b))
                && zone.corners().any(|it| it[axis] <= a.max(b))
        };
        if (self.pose.yaw - square).abs() <= SNAP && overlaps(0) && overlaps(1) {
            self.pose.yaw = square;
        }
    }

    /// Refuses an approach that cannot be used.
    pub fn validate(&self) -> Result<(), Error> {
        let refuse = |cause: String| Error::Station { name: self.name.clone(), cause };
        match self.approach {
            Some(_) if !self.has_yaw => {
                Err(refuse("an approach needs a yaw, as in [x, y, yaw]".into()))
            }
            Some(Approach { length, .. }) => Error::check_range("approach", length, 0.01, 100.0)
                .map_err(|error| refuse(error.to_string())),
            None => Ok(()),
        }
    }

    /// The name of its frame in TF.
    pub fn frame(&self) -> String {
        format!("places/{}", self.name.replace('\0', ""))
    }

    /// Where its approach begins.
    pub fn entry(&self) -> Option<Pose> {
        let position = self.pose.position + self.outwards() * self.approach?.length;
        Some(Pose { position, yaw: self.pose.yaw })
    }

    /// The unit vector from it towards its entry.
    pub(crate) fn outwards(&self) -> Vector2<f64> {
        let (sine, cosine) = libm::sincos(self.pose.yaw);
        let backs_in = self.approach.is_some_and(|approach| approach.backwards);
        Vector2::new(cosine, sine) * if backs_in { 1.0 } else { -1.0 }
    }

    /// The metres by which a position lies out from it along its approach, and beside that line.
    pub(crate) fn offset(&self, position: Point2<f64>) -> [f64; 2] {
        let (offset, outwards) = (position - self.pose.position, self.outwards());
        [offset.dot(&outwards), offset.perp(&outwards).abs()]
    }

    /// The most metres by which a robot backs up past its entry, if it cannot turn away there.
    pub(crate) fn overrun(robot: &Robot) -> f64 {
        robot.turning_radius + robot.enclosing_radius()
    }

    /// Whether a robot here may back up for the sake of its approach.
    pub(crate) fn allows_backing(&self, robot: &Robot, pose: &Pose) -> bool {
        /// The metres and the radians by which a live robot may be off the line.
        const SLACK: f64 = 0.6;
        self.approach.is_some_and(|approach| {
            let [out, aside] = self.offset(pose.position);
            (-SLACK..=approach.length + Self::overrun(robot) + SLACK).contains(&out)
                && aside <= SLACK
                && crate::map::wrapped(pose.yaw - self.pose.yaw).abs() <= SLACK
        })
    }
}
