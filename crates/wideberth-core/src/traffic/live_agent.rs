//! One robot of a live fleet: how far it has got, and what it has been given.

use std::time::Duration;

use super::order::Wait;
use super::reservations::Reservation;
use super::track::Track;
use crate::Pose;
use crate::map::wrapped;
use crate::path::first_pass;
use crate::robot::polygon::project;

/// Localisation jitters. So a robot has not moved while it stays within half its margin, or within
/// these metres, and within these radians.
const STILL_METRES: f64 = 0.02;
const STILL_RADIANS: f64 = 0.2;
/// One that has been seen so for this long has stopped.
const STOPPED: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default)]
pub(super) struct LiveAgent {
    /// Until it is reached or withdrawn.
    pub(super) goal: Option<Pose>,
    /// Whether its track leads there.
    pub(super) is_routed: bool,
    /// `None` until it has been seen.
    pub(super) track: Option<Track>,
    /// The last joint that it has got to, and the last pose.
    pub(super) done: usize,
    passed: usize,
    /// Those that are not yet met, the nearest last.
    pub(super) waits: Vec<Wait>,
    /// Where it was last seen.
    pub(super) pose: Option<Pose>,
    /// Where it came to stand, and the times at which it was first and last seen there.
    standing: Option<(Pose, [Duration; 2])>,
    /// Since when it has had a way ahead and not moved, on the dispatcher's clock.
    pub(super) idle_since: Duration,
}

impl LiveAgent {
    /// Whether it may be anywhere on its released part, or off it.
    pub(super) fn is_lost(&self) -> bool {
        self.track.as_ref().is_some_and(|track| track.is_lost)
    }

    pub(super) fn has_stopped(&self) -> bool {
        self.standing.is_some_and(|(_, [first, last])| last >= first + STOPPED)
    }

    /// Whether it has some released way ahead of it.
    pub(super) fn may_drive(&self) -> bool {
        self.track.as_ref().is_some_and(|track| !track.is_lost && self.done < track.released)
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

    /// Whether a reservation overlaps what is released to it and not yet passed.
    pub(super) fn is_met_by(&self, reservation: &Reservation) -> bool {
        self.track.as_ref().is_some_and(|track| {
            (self.done..track.released).any(|piece| {
                reservation.meets(&Reservation::of_piece(reservation.robot, track, piece))
            })
        })
    }

    /// Takes its released part back. That stays reserved until the robot is seen to stand still.
    pub(super) fn halt(&mut self) {
        if let Some(track) = &mut self.track {
            track.is_lost = true;
        }
        self.is_routed = false;
        self.standing = None;
    }

    /// It takes no way that is not released any more.
    pub(super) fn cut_short(&mut self) {
        self.track = self.track.as_ref().map(Track::committed);
        self.waits.clear();
        self.is_routed = false;
    }

    /// Forgets the part of its track that it has passed. That changes the numbers of its joints.
    pub(super) fn drop_the_past(&mut self) {
        if let Some(track) = &mut self.track {
            self.passed -= track.joints[self.done].pose;
            *track = track.between(std::mem::take(&mut self.done), track.pieces.len());
        }
    }

    pub(super) fn rest(&mut self, track: Track) {
        (self.track, self.done, self.passed, self.is_routed) = (Some(track), 0, 0, false);
    }

    /// Notes where it was at the time `stamp`. Says whether it has moved.
    pub(super) fn see(&mut self, pose: Pose, stamp: Duration, margin: f64) -> bool {
        self.pose = Some(pose);
        let is_at = |place: &Pose| {
            let turn = wrapped(pose.yaw - place.yaw);
            (pose.position - place.position).norm() <= STILL_METRES.max(margin / 2.0)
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

    /// Follows it along its released part. Says whether it is still within `margin` of that.
    pub(super) fn follow(&mut self, margin: f64) -> bool {
        let (Some(track), Some(pose)) = (&self.track, self.pose) else { return true };
        let at = pose.position.coords;
        let last = track.joints[track.released].pose;
        let point = |index: usize| track.poses[index.min(last)].position.coords;
        let distance = |step: usize| (project(at, point(step), point(step + 1)) - at).norm();
        let Some(step) = first_pass(self.passed..=last, distance, margin) else { return false };
        // A controller stops a little short of the end of its path.
        let is_at_the_end = (step + 1..=last).all(|index| (point(index) - at).norm() <= margin);
        self.passed = if is_at_the_end { last } else { step };
        self.done = track.joints.partition_point(|joint| joint.pose <= self.passed) - 1;
        true
    }
}
