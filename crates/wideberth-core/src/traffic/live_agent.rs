//! One robot of a live fleet: how far it has got, and what it has been given.

use std::time::Duration;

use super::body::Body;
use super::order::Wait;
use super::reservations::Reservation;
use super::track::Track;
use crate::Pose;
use crate::map::wrapped;
use crate::path::{first_pass, nearest_pass};
use crate::robot::polygon::project;

/// Localisation jitters. So a robot has not moved while it stays within half its margin, or within
/// these metres, and within these radians.
const STILL_METRES: f64 = 0.02;
const STILL_RADIANS: f64 = 0.2;
/// One that has been seen so for this long has stopped.
const STOPPED: Duration = Duration::from_secs(1);
/// A robot that is this many metres past its margin is no longer following its path.
const FARTHEST_OFF: f64 = 0.75;
/// Nav2's controllers stop 0.25 m short. A robot that stands within these metres of the end of
/// its released part for so long has got there.
const SHORT_OF_THE_END: f64 = 0.3;
const STAYS_SHORT: Duration = Duration::from_secs(4);

/// Where a robot's track leads past its released part.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Way {
    #[default]
    Nowhere,
    ToItsGoal,
    /// Out of another's way, or to where it waits for its goal.
    Aside,
}

#[derive(Clone, Debug)]
pub(super) struct LiveAgent {
    pub(super) body: Body,
    /// Until it is reached or withdrawn.
    pub(super) goal: Option<Pose>,
    pub(super) way: Way,
    /// Whether it waits for another to leave its goal.
    pub(super) is_queueing: bool,
    /// Whether others cost it much time when it was last planned.
    pub(super) is_delayed: bool,
    /// Whether it may be moved while it has no goal.
    pub(super) makes_way: bool,
    /// `None` until it has been seen.
    pub(super) track: Option<Track>,
    /// The last joint that it has got to, and the last pose.
    pub(super) done: usize,
    passed: usize,
    /// Those that are not yet met, the nearest last.
    pub(super) waits: Vec<Wait>,
    /// Where it was last seen.
    pub(super) pose: Option<Pose>,
    /// Whether that is past its margin.
    pub(super) is_straying: bool,
    /// Whether its controller says that it has driven all that is released.
    pub(super) has_finished: bool,
    /// Where it came to stand, and the times at which it was first and last seen there.
    standing: Option<(Pose, [Duration; 2])>,
    /// Since when it has had a way ahead and not moved, on the dispatcher's clock.
    pub(super) idle_since: Duration,
}

impl LiveAgent {
    pub(super) fn new(body: Body) -> Self {
        Self {
            body,
            goal: None,
            way: Way::Nowhere,
            is_queueing: false,
            is_delayed: false,
            makes_way: false,
            track: None,
            done: 0,
            passed: 0,
            waits: Vec::new(),
            pose: None,
            is_straying: false,
            has_finished: false,
            standing: None,
            idle_since: Duration::ZERO,
        }
    }

    /// Whether it may be anywhere on its released part, or off it.
    pub(super) fn is_lost(&self) -> bool {
        self.track.as_ref().is_some_and(|track| track.is_lost)
    }

    /// For how long it has been seen at one place.
    pub(super) fn stood(&self) -> Duration {
        self.standing.map_or(Duration::ZERO, |(_, [first, last])| last.saturating_sub(first))
    }

    pub(super) fn has_stopped(&self) -> bool {
        self.stood() >= STOPPED
    }

    /// Whether it has some released way ahead of it.
    pub(super) fn may_drive(&self) -> bool {
        self.track.as_ref().is_some_and(|track| !track.is_lost && self.done < track.released)
    }

    /// Whether it has a goal that its track does not lead to.
    pub(super) fn lacks_a_way(&self) -> bool {
        self.goal.is_some() && self.way != Way::ToItsGoal && !self.is_lost()
    }

    /// The released poses that it has not passed.
    pub(super) fn released(&self) -> &[Pose] {
        match &self.track {
            Some(track) if !track.is_lost && track.released > 0 => {
                &track.poses[self.passed..=track.joints[track.released].pose]
            }
            _ => &[],
        }
    }

    /// All the poses that it has not passed, and the index of the last that is released.
    pub(super) fn ahead(&self) -> Option<(&[Pose], usize)> {
        let track =
            self.track.as_ref().filter(|track| !track.is_lost && self.done < track.pieces.len())?;
        Some((&track.poses[self.passed..], track.joints[track.released].pose - self.passed))
    }

    /// Whether a reservation overlaps what is released to it and not yet passed, or where it stands.
    pub(super) fn is_met_by(&self, reservation: &Reservation<'_>) -> bool {
        self.track.as_ref().is_some_and(|track| {
            let pieces =
                (self.done..track.released).map(|piece| Reservation::of_piece(0, track, piece));
            pieces
                .chain([Reservation::of_joint(0, &track.joints[track.released])])
                .any(|own| reservation.meets(&own))
        })
    }

    /// Its body where it was last seen, if its track does not hold that.
    pub(super) fn stray(&self) -> Option<Track> {
        let is_off = self.is_straying || self.track.as_ref().is_none_or(|track| track.is_lost);
        Some(Track::at_rest(self.pose.filter(|_| is_off)?, self.body.without_margin(), Some(0.0)))
    }

    /// Takes its released part back. That stays reserved until the robot is seen to stand still.
    pub(super) fn halt(&mut self) {
        self.standing = self.standing.filter(|_| !self.may_drive() && !self.is_lost());
        if let Some(track) = &mut self.track {
            track.is_lost = true;
        }
        self.way = Way::Nowhere;
    }

    /// Nothing is known of how it stands while it is silent.
    pub(super) fn forget_standing(&mut self) {
        self.standing = None;
    }

    /// It takes no way that is not released any more.
    pub(super) fn cut_short(&mut self) {
        self.track = self.track.as_ref().map(Track::committed);
        self.waits.clear();
        self.way = Way::Nowhere;
    }

    /// Forgets the part of its track that it has passed. `done` has that number of joints for every robot.
    pub(super) fn drop_the_past(&mut self, done: &[usize]) {
        for wait in &mut self.waits {
            wait.piece = wait.piece.saturating_sub(self.done);
            wait.joint = wait.joint.saturating_sub(done[wait.robot]);
        }
        if let Some(track) = &mut self.track {
            self.passed -= track.joints[self.done].pose;
            *track = track.between(std::mem::take(&mut self.done), track.pieces.len());
        }
    }

    pub(super) fn rest(&mut self, track: Track) {
        (self.track, self.done, self.passed) = (Some(track), 0, 0);
        (self.way, self.is_straying) = (Way::Nowhere, false);
    }

    /// Notes where it was at the time `stamp`. Says whether it has moved.
    pub(super) fn see(&mut self, pose: Pose, stamp: Duration) -> bool {
        self.pose = Some(pose);
        let is_at = |place: &Pose| {
            let turn = wrapped(pose.yaw - place.yaw);
            (pose.position - place.position).norm() <= STILL_METRES.max(self.body.margin / 2.0)
                && turn.abs() <= STILL_RADIANS
        };
        match &mut self.standing {
            Some((place, [first, last])) if is_at(place) && stamp >= *first => {
                *last = stamp;
                false
            }
            other => other.replace((pose, [stamp; 2])).is_some(),
        }
    }

    /// Follows it along its released part. Says whether it is still near that.
    pub(super) fn follow(&mut self, now: Duration) -> bool {
        let (Some(track), Some(pose)) = (&self.track, self.pose) else { return true };
        let (at, margin) = (pose.position.coords, self.body.margin);
        let last = track.joints[track.released].pose;
        let ends = |step: usize| [step, step + 1].map(|index| &track.poses[index.min(last)]);
        let distance = |step: usize| {
            let [from, to] = ends(step).map(|end| end.position.coords);
            (project(at, from, to) - at).norm()
        };
        // No point of its body is farther than this from where it should be.
        let offset = |step: usize| {
            let [from, to] = ends(step);
            let (turn, turned) = (wrapped(to.yaw - from.yaw), wrapped(pose.yaw - from.yaw));
            distance(step)
                + self.body.swing() * (turned - turned.clamp(turn.min(0.0), turn.max(0.0))).abs()
        };
        let steps = self.passed..=last;
        let step = first_pass(steps.clone(), offset, margin)
            .or_else(|| nearest_pass(steps, offset, margin));
        let Some(step) = step.filter(|&step| distance(step) <= margin + FARTHEST_OFF) else {
            return false;
        };
        let from_pose = |index: usize| self.body.progress(&pose, &track.poses[index]);
        let stays_short = now >= self.idle_since + STAYS_SHORT
            && (step..=last).all(|index| {
                (track.poses[index].position - pose.position).norm() <= SHORT_OF_THE_END.max(margin)
            });
        let is_at_the_end = self.has_finished
            || stays_short
            || (step + 1..=last).all(|index| from_pose(index) <= margin);
        self.passed = if is_at_the_end { last } else { step };
        self.is_straying = offset(self.passed) > margin;
        self.done = track.joints.partition_point(|joint| joint.pose <= self.passed) - 1;
        true
    }
}
