use std::f64::consts::PI;
use std::fmt;

use crate::Pose;
use crate::map::wrapped;

/// A step of fewer metres than this is a turn on the spot.
const ON_THE_SPOT: f64 = 1e-4;
/// The radians by which a step may point away from the robot's mean yaw.
const SLIP: f64 = 0.05;
/// The share by which a turn may be too tight, and the radians by which a yaw may be rounded.
const TIGHTER: f64 = 0.02;
const YAW_ROUNDING: f64 = 1e-5;

/// Why a robot that steers cannot drive a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Undrivable {
    /// It moves sideways.
    Sideways,
    /// It backs up, which the robot may not.
    Backwards,
    /// It turns more tightly than a car can.
    TooTight,
}

impl fmt::Display for Undrivable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sideways => "it moves sideways",
            Self::Backwards => "it backs up",
            Self::TooTight => "it turns too tightly",
        })
    }
}

/// `turning_radius` is 0 for a robot that turns on the spot.
pub(crate) fn fault(
    from: &Pose,
    to: &Pose,
    turning_radius: f64,
    may_reverse: bool,
) -> Option<Undrivable> {
    let step = to.position - from.position;
    let turn = wrapped(to.yaw - from.yaw);
    let bearing = wrapped(libm::atan2(step.y, step.x) - from.yaw - turn / 2.0).abs();
    let moves = step.norm() >= ON_THE_SPOT;
    let least_chord = turning_radius * (2.0 * libm::sin(turn.abs() / 2.0) - YAW_ROUNDING);
    if moves && bearing.min(PI - bearing) > SLIP {
        Some(Undrivable::Sideways)
    } else if moves && bearing > PI / 2.0 && !may_reverse {
        Some(Undrivable::Backwards)
    } else {
        ((1.0 + TIGHTER) * step.norm() < least_chord).then_some(Undrivable::TooTight)
    }
}
