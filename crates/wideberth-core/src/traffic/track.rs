//! A robot's path in short pieces, with the time at which it enters each.

use super::body::{Body, Shape, Turns, between};
use crate::check::passage;
use crate::robot::polygon::{Corner, project};
use crate::tolerance::SAME_PLACE;
use crate::{Costmap, Pose};

/// A piece ends once it is this long. A robot follows another at about two pieces' distance.
pub(super) const PIECE: f64 = 0.2;
/// It also ends where the path turns by more than this cosine, so that a robot can wait there.
const SHARP: f64 = 0.85;
/// A robot that stands tightly among others keeps its [`MarginShortfall`] for this far, and a shape for its own size more.
pub(super) const LEAD: f64 = 1.0;
/// What pieces keep between them beyond the radii, so that rounding cannot matter.
const SPARE: f64 = 1e-4;
/// Every piece takes some time, so that times put the pieces in a strict order.
const LEAST_TIME: f64 = 1e-3;

/// The metres of margin that a robot gives up, since it stands closer than that to another. That
/// counts only between two that both have one: all others keep the whole margins from them.
pub(super) type MarginShortfall = Option<f64>;

/// Where two pieces meet, or the track ends. A robot waits only at joints.
#[derive(Clone, Debug)]
pub(super) struct Joint {
    pub(super) at: Corner,
    /// The index of its pose, and how far along that is.
    pub(super) pose: usize,
    pub(super) metres: f64,
    /// Never more than the reach of the pieces beside it.
    pub(super) radius: f64,
    /// Never less than that of the pieces beside it.
    pub(super) shortfall: MarginShortfall,
    /// Of a robot that is no disc. The pieces beside it hold all of it.
    pub(super) shape: Option<Shape>,
}

#[derive(Clone, Debug)]
pub(super) struct Piece {
    /// The robot stays within this distance of the line between the piece's joints.
    pub(super) reach: f64,
    pub(super) shortfall: MarginShortfall,
    /// What a robot that is no disc sweeps on it.
    pub(super) shape: Option<Shape>,
    pub(super) seconds: f64,
    pub(super) enters: f64,
}

/// Piece `k` runs from joint `k` to joint `k + 1`.
#[derive(Clone, Debug)]
pub(super) struct Track {
    pub(super) body: Body,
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
    pub(super) fn at_rest(pose: Pose, body: Body, shortfall: MarginShortfall) -> Self {
        let (at, radius, shape) = (pose.position.coords, body.reach(), body.over(&[pose]));
        Self {
            body,
            poses: vec![pose],
            joints: vec![Joint { at, pose: 0, metres: 0.0, radius, shortfall, shape }],
            pieces: Vec::new(),
            released: 0,
            leaves: f64::INFINITY,
            is_lost: false,
        }
    }

    pub(super) fn end(&self) -> &Joint {
        &self.joints[self.pieces.len()]
    }

    pub(super) fn last_pose(&self) -> Pose {
        self.poses[self.end().pose]
    }

    pub(super) fn line(&self, piece: usize) -> (Corner, Corner) {
        (self.joints[piece].at, self.joints[piece + 1].at)
    }

    /// Whether a piece leads back the way that the one before came.
    pub(super) fn turns_back(&self, piece: usize) -> bool {
        const BACK: f64 = -0.5;
        let way = |piece: usize| self.line(piece).1 - self.line(piece).0;
        piece > 0
            && way(piece).dot(&way(piece - 1)) < BACK * way(piece).norm() * way(piece - 1).norm()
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
        let origin = &self.joints[first];
        let moved = |joint: &Joint| Joint {
            pose: joint.pose - origin.pose,
            metres: joint.metres - origin.metres,
            ..joint.clone()
        };
        Self {
            body: self.body.clone(),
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
    pub(super) fn extended(&self, path: &[Pose], speed: f64, costmap: &Costmap) -> Self {
        let mut track = self.clone();
        let (start, radius) = (self.end(), self.body.reach());
        if self.pieces.is_empty() {
            track.poses[0] = path[0];
        }
        track.poses.extend(&path[1..]);
        let step = |index: usize| path[index + 1].position - path[index].position;
        let times = passage(costmap, path, speed).steps;
        let is_turn = |index: usize| index + 1 < path.len() && step(index).norm() < SAME_PLACE;
        let (mut first, mut length, mut progress) = (0, 0.0, 0.0);
        for last in 1..path.len() {
            let before = step(last - 1);
            length += before.norm();
            progress += self.body.progress(&path[last - 1], &path[last]);
            let is_end = last + 1 == path.len();
            let bends = || before.dot(&step(last)) < SHARP * before.norm() * step(last).norm();
            // A robot can wait just before a turn on the spot, and after it.
            let is_at_a_turn = is_turn(last - 1) || is_turn(last + 1);
            let may_end = !is_turn(last) && length >= SAME_PLACE;
            if !is_end && !(may_end && (length >= PIECE || is_at_a_turn || bends())) {
                continue;
            }
            let from = track.end();
            let shortfall = start
                .shortfall
                .filter(|_| from.metres < start.metres + LEAD + 2.0 * self.body.swing());
            let at = path[last].position.coords;
            let along = path[first..=last].iter().map(|pose| pose.position);
            let bulge = along.map(|on| (project(on.coords, from.at, at) - on.coords).norm());
            let spare = if first == 0 || is_end { 0.0 } else { SPARE };
            let seconds: f64 = times[first..last].iter().sum();
            let (pose, metres) = (start.pose + last, from.metres + progress);
            let swept = self.body.over_part(&track.poses, from.pose..=pose);
            track.pieces.push(Piece {
                reach: radius + bulge.fold(0.0, f64::max) + spare,
                shortfall,
                shape: swept.map(|shape| Shape { rounding: shape.rounding + spare, ..shape }),
                seconds: seconds.max(LEAST_TIME),
                enters: track.arrival(),
            });
            let shape = self.body.over_part(&track.poses, pose..=pose);
            track.joints.push(Joint { at, pose, metres, radius, shortfall, shape });
            (first, length, progress) = (last, 0.0, 0.0);
        }
        // A turn at the start of `path` may be made as soon as the robot is there.
        if self.body.turns == Turns::Free {
            let joint = self.pieces.len();
            track.joints[joint].shape = self.body.over_part(&track.poses, start.pose..=start.pose);
            if let Some(piece) = joint.checked_sub(1) {
                let swept = self.body.over_part(&track.poses, self.joints[piece].pose..=start.pose);
                track.pieces[piece].shape = swept;
            }
        }
        track
    }

    /// About where the robot is at `time`.
    pub(super) fn pose_at(&self, time: f64) -> Pose {
        let entered = self.pieces.partition_point(|piece| piece.enters < time);
        let Some(index) = entered.checked_sub(1) else { return self.poses[0] };
        let Piece { enters, seconds, .. } = self.pieces[index];
        let [from, to] = [index, index + 1].map(|joint| &self.poses[self.joints[joint].pose]);
        between(from, to, ((time - enters) / seconds).min(1.0))
    }
}
