//! A robot's path in short pieces, with the time at which it enters each.

use crate::check::passage;
use crate::robot::polygon::{Corner, project};
use crate::{Costmap, Pose};

/// A piece ends once it is this long. A robot follows another at about two pieces' distance.
pub(super) const PIECE: f64 = 0.2;
/// It also ends where the path turns by more than this cosine, so that a robot can wait there.
const SHARP: f64 = 0.85;
/// A robot that stands tightly among others keeps its [`MarginShortfall`] for this far.
pub(super) const LEAD: f64 = 1.0;
/// What pieces keep between them beyond the radii, so that rounding cannot matter.
const SPARE: f64 = 1e-4;
/// Every piece takes some time, so that times put the pieces in a strict order.
const LEAST_TIME: f64 = 1e-3;

/// The metres of margin that a robot gives up, since it stands closer than that to another. That
/// counts only between two that both have one: all others keep the whole margins from them.
pub(super) type MarginShortfall = Option<f64>;

/// Where two pieces meet, or the track ends. A robot waits only at joints.
#[derive(Clone, Copy, Debug)]
pub(super) struct Joint {
    pub(super) at: Corner,
    /// The index of its pose, and how far along that is.
    pub(super) pose: usize,
    pub(super) metres: f64,
    /// Never more than the reach of the pieces beside it.
    pub(super) radius: f64,
    /// Never less than that of the pieces beside it.
    pub(super) shortfall: MarginShortfall,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    /// The robot stays within this distance of the line between the piece's joints.
    pub(super) reach: f64,
    pub(super) shortfall: MarginShortfall,
    pub(super) seconds: f64,
    pub(super) enters: f64,
}

/// Piece `k` runs from joint `k` to joint `k + 1`.
#[derive(Clone, Debug)]
pub(super) struct Track {
    pub(super) poses: Vec<Pose>,
    pub(super) joints: Vec<Joint>,
    pub(super) pieces: Vec<Piece>,
    /// How many pieces the robot has been given. It passes those before anyone else.
    pub(super) released: usize,
    /// When it is assumed to be gone from its last joint; normally never.
    pub(super) leaves: f64,
    /// Whether the robot may be anywhere on it for ever.
    pub(super) is_lost: bool,
}

/// From one time to another.
pub(super) type Span = [f64; 2];

impl Track {
    pub(super) fn at_rest(pose: Pose, radius: f64, shortfall: MarginShortfall) -> Self {
        Self {
            poses: vec![pose],
            joints: vec![Joint {
                at: pose.position.coords,
                pose: 0,
                metres: 0.0,
                radius,
                shortfall,
            }],
            pieces: Vec::new(),
            released: 0,
            leaves: f64::INFINITY,
            is_lost: false,
        }
    }

    pub(super) fn end(&self) -> Joint {
        self.joints[self.pieces.len()]
    }

    pub(super) fn line(&self, piece: usize) -> (Corner, Corner) {
        (self.joints[piece].at, self.joints[piece + 1].at)
    }

    /// When the robot gets to a joint.
    pub(super) fn reaches(&self, joint: usize) -> f64 {
        joint
            .checked_sub(1)
            .map_or(0.0, |last| self.pieces[last].enters + self.pieces[last].seconds)
    }

    pub(super) fn arrival(&self) -> f64 {
        self.reaches(self.pieces.len())
    }

    /// The time that it takes without a wait.
    pub(super) fn seconds(&self) -> f64 {
        self.pieces.iter().map(|piece| piece.seconds).sum()
    }

    /// When others must keep off a piece.
    #[inline]
    pub(super) fn on_piece(&self, index: usize) -> Span {
        let Piece { enters, seconds, .. } = self.pieces[index];
        [
            if index < self.released { f64::NEG_INFINITY } else { enters },
            if self.is_lost { f64::INFINITY } else { enters + seconds },
        ]
    }

    /// When the robot stands at a joint, unless it drives straight through.
    #[inline]
    pub(super) fn on_joint(&self, index: usize) -> Option<Span> {
        let from = if index == 0 { f64::NEG_INFINITY } else { self.reaches(index) };
        let until = self.pieces.get(index).map_or(self.leaves, |piece| piece.enters);
        (from < until).then_some([from, until])
    }

    /// The part between two of its joints, with the times that it has.
    pub(super) fn between(&self, first: usize, last: usize) -> Self {
        let origin = self.joints[first];
        let moved = |joint: &Joint| Joint {
            pose: joint.pose - origin.pose,
            metres: joint.metres - origin.metres,
            ..*joint
        };
        Self {
            poses: self.poses[origin.pose..=self.joints[last].pose].to_vec(),
            joints: self.joints[first..=last].iter().map(moved).collect(),
            pieces: self.pieces[first..last].to_vec(),
            released: self.released.clamp(first, last) - first,
            ..*self
        }
    }

    /// The part that has been released.
    pub(super) fn committed(&self) -> Self {
        self.between(0, self.released)
    }

    /// Gives up at least so many metres of margin on the part that has been released.
    pub(super) fn reduce_margin(&mut self, metres: f64) {
        let joints = self.joints[..=self.released].iter_mut().map(|joint| &mut joint.shortfall);
        let pieces = self.pieces[..self.released].iter_mut().map(|piece| &mut piece.shortfall);
        for shortfall in joints.chain(pieces) {
            *shortfall = Some(metres.max(shortfall.unwrap_or(0.0)));
        }
    }

    /// This track, and after it a `path` that begins at its end. The new pieces have no waits.
    pub(super) fn extended(
        &self,
        path: &[Pose],
        radius: f64,
        speed: f64,
        costmap: &Costmap,
    ) -> Self {
        let mut track = self.clone();
        let start = self.end();
        if self.pieces.is_empty() {
            track.poses[0] = path[0];
        }
        track.poses.extend(&path[1..]);
        let step = |index: usize| path[index + 1].position - path[index].position;
        let times = passage(costmap, path, speed).steps;
        let (mut first, mut length) = (0, 0.0);
        for last in 1..path.len() {
            let before = step(last - 1);
            length += before.norm();
            let is_end = last + 1 == path.len();
            let turns = || before.dot(&step(last)) < SHARP * before.norm() * step(last).norm();
            if !is_end && length < PIECE && !turns() {
                continue;
            }
            let from = track.end();
            let shortfall = start.shortfall.filter(|_| from.metres < start.metres + LEAD);
            let at = path[last].position.coords;
            let along = path[first..=last].iter().map(|pose| pose.position);
            let bulge = along.map(|on| (project(on.coords, from.at, at) - on.coords).norm());
            let spare = if first == 0 || is_end { 0.0 } else { SPARE };
            let seconds: f64 = times[first..last].iter().sum();
            track.pieces.push(Piece {
                reach: radius + bulge.fold(0.0, f64::max) + spare,
                shortfall,
                seconds: seconds.max(LEAST_TIME),
                enters: track.arrival(),
            });
            track.joints.push(Joint {
                at,
                pose: start.pose + last,
                metres: from.metres + length,
                radius,
                shortfall,
            });
            (first, length) = (last, 0.0);
        }
        track
    }

    /// Where the robot is at `time`.
    pub(super) fn position(&self, time: f64) -> Corner {
        let entered = self.pieces.partition_point(|piece| piece.enters < time);
        let Some(index) = entered.checked_sub(1) else { return self.joints[0].at };
        let (Piece { enters, seconds, .. }, (from, to)) = (self.pieces[index], self.line(index));
        from.lerp(&to, ((time - enters) / seconds).min(1.0))
    }
}
