//! Where a robot stands, and the arcs that take it elsewhere.

use crate::map::{GridPoint, wrapped};
use crate::robot::polygon::left_of;
use crate::tolerance::NO_CHANGE;
use crate::{Geometry, Pose};

/// Poses are sent at most this many cells apart, and this many radians.
const LONGEST_CHORD: f64 = 1.4;
const SHARPEST_CHORD: f64 = 0.1;

/// A pose on the padded grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct State {
    pub(crate) at: GridPoint,
    /// From the grid's x axis, and not wrapped.
    pub(crate) yaw: f64,
    /// The unit vector of `yaw`.
    pub(crate) facing: GridPoint,
}

impl State {
    pub(crate) fn new(at: GridPoint, yaw: f64) -> Self {
        let (sine, cosine) = libm::sincos(yaw);
        Self { at, yaw, facing: GridPoint::new(cosine, sine) }
    }

    /// For a disc, whose yaw is of no account.
    pub(crate) fn of_point(at: GridPoint) -> Self {
        Self { at, yaw: 0.0, facing: GridPoint::x() }
    }

    pub(crate) fn of(pose: &Pose, geometry: &Geometry) -> Self {
        Self::new(geometry.grid_point(pose.position), wrapped(pose.yaw) - geometry.origin().yaw)
    }

    /// A pose that is not a number is nowhere, and so off the map.
    pub(crate) fn all(path: &[Pose], geometry: &Geometry) -> Vec<Self> {
        let nowhere = Pose::new(f64::NAN, f64::NAN, 0.0);
        path.iter()
            .map(|pose| Self::of(if pose.is_finite() { pose } else { &nowhere }, geometry))
            .collect()
    }

    pub(crate) fn pose(&self, geometry: &Geometry) -> Pose {
        Pose { position: geometry.world(self.at), yaw: wrapped(self.yaw + geometry.origin().yaw) }
    }

    /// Where a point of the robot's frame is on the grid.
    #[inline]
    pub(crate) fn place(&self, point: GridPoint) -> GridPoint {
        self.at + self.facing * point.x + left_of(self.facing) * point.y
    }

    /// Where a point of the grid is in the robot's frame.
    #[inline]
    pub(crate) fn see(&self, point: GridPoint) -> GridPoint {
        let offset = point - self.at;
        GridPoint::new(self.facing.dot(&offset), self.facing.perp(&offset))
    }

    #[inline]
    pub(crate) fn after(&self, motion: Motion) -> Self {
        let way = |facing: GridPoint| facing * motion.distance + left_of(facing) * motion.sideways;
        if motion.turn == 0.0 {
            return Self { at: self.at + way(self.facing), ..*self };
        }
        let half = motion.turn / 2.0;
        let (sine, cosine) = libm::sincos(half);
        let turned = |facing: GridPoint| facing * cosine + left_of(facing) * sine;
        let chord = turned(self.facing);
        Self {
            at: self.at + way(chord) * (sine / half),
            yaw: self.yaw + motion.turn,
            facing: turned(chord),
        }
    }
}

/// The gear of an omnidirectional robot that moves sideways, at least in part.
pub(super) const SLIDING: i8 = 2;

/// An arc, a straight line or a turn on the spot, at constant speeds in the robot's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Motion {
    /// Negative backwards.
    pub(crate) distance: f64,
    /// To the left.
    pub(crate) sideways: f64,
    /// The change of yaw.
    pub(crate) turn: f64,
}

impl Motion {
    #[inline]
    pub(crate) fn arc(distance: f64, turn: f64) -> Self {
        Self { distance, sideways: 0.0, turn }
    }

    /// The one motion that ends at `offset` in the robot's frame, and turns by `turn` on the way.
    pub(super) fn slide(offset: GridPoint, turn: f64) -> Self {
        let (sine, cosine) = libm::sincos(turn / 2.0);
        let stretch = if turn == 0.0 { 1.0 } else { turn / 2.0 / sine };
        let way = (offset * cosine - left_of(offset) * sine) * stretch;
        Self { distance: way.x, sideways: if way.y.abs() < NO_CHANGE { 0.0 } else { way.y }, turn }
    }

    #[inline]
    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self {
            distance: self.distance * factor,
            sideways: self.sideways * factor,
            turn: self.turn * factor,
        }
    }

    /// How far the robot's origin travels.
    #[inline]
    pub(crate) fn length(self) -> f64 {
        match self.sideways == 0.0 {
            true => self.distance.abs(),
            false => GridPoint::new(self.distance, self.sideways).norm(),
        }
    }

    /// 1 forwards, -1 backwards, 0 on the spot, or [`SLIDING`].
    #[inline]
    pub(crate) fn gear(self) -> i8 {
        if self.sideways != 0.0 {
            return SLIDING;
        }
        i8::from(self.distance > 0.0) - i8::from(self.distance < 0.0)
    }

    /// Whether it is sent as one step. Any other motion is sent as its two halves are, so a
    /// motion that was swept can be halved without being swept again.
    #[inline]
    pub(crate) fn is_one_chord(self) -> bool {
        self.length() <= LONGEST_CHORD && self.turn.abs() <= SHARPEST_CHORD
    }
}

/// A motion, and where it begins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub(crate) from: State,
    pub(crate) motion: Motion,
}

impl Segment {
    pub(crate) fn end(&self) -> State {
        self.from.after(self.motion)
    }

    /// Its equal parts, halved until `is_short` says so.
    pub(crate) fn parts(self, is_short: impl Fn(Motion) -> bool) -> impl Iterator<Item = Self> {
        let (mut motion, mut count) = (self.motion, 1u32);
        while !is_short(motion) && !motion.is_one_chord() {
            motion = motion.scaled(0.5);
            count *= 2;
        }
        let mut from = self.from;
        (0..count).map(move |_| {
            let part = Self { from, motion };
            from = part.end();
            part
        })
    }
}

/// The states that are sent for a path, all but the last.
pub(crate) fn states_along(segments: &[Segment]) -> impl Iterator<Item = State> + '_ {
    segments.iter().flat_map(|segment| segment.parts(|_| false)).map(|chord| chord.from)
}
