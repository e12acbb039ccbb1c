//! Traffic for a live fleet: paths are released piece by piece as the others make progress.
//!
//! The released parts of all robots never overlap. So it is always safe to release no more, and a
//! new way can always begin where the released part ends.

use std::time::Duration;

use super::board::Claim;
use super::member::Member;
use super::mission::unverified;
use super::mover::{Mover, State, Traveller};
use super::round::{Round, Route, Routes};
use super::track::Track;
use crate::{Costmap, Failure, Plan, PlanOptions, Pose, Request};

/// A robot that has a way ahead, and has not moved for this long, has it taken back.
const PATIENCE: Duration = Duration::from_secs(10);
/// A robot without a way is tried again this often, if anything has changed.
const RETRY: Duration = Duration::from_secs(1);
/// Nothing is released during a round, so such a try also waits for this many times the last round's length.
const RESPITE: u32 = 4;

/// What the guarantee assumes of live robots.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DispatchOptions {
    /// The metres by which a robot may miss its path. Each is kept that much farther from the others. Default 0.1.
    pub margin: f64,
    /// The most metres that are released ahead of a robot. Default 3.
    pub horizon: f64,
}

impl Default for DispatchOptions {
    fn default() -> Self {
        Self { margin: 0.1, horizon: 3.0 }
    }
}

/// Something to tell a robot, or its user. Each names the robot by its index.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Notice {
    /// The path that it may drive now. With an empty one it must stop.
    Released(usize, Vec<Pose>),
    /// Its whole way to this goal, or why it has none for now.
    Routed(usize, Pose, Box<Result<Plan, Failure>>),
    /// It was stopped, for this reason.
    Halted(usize, &'static str),
}

impl Notice {
    fn robot_mut(&mut self) -> &mut usize {
        let (Self::Released(robot, _) | Self::Routed(robot, ..) | Self::Halted(robot, _)) = self;
        robot
    }
}

/// Keeps a live fleet apart. It has no clock and no threads: times are arguments, and planning
/// leaves as a [`Round`].
#[derive(Debug, Default)]
pub struct Dispatcher {
    options: DispatchOptions,
    members: Vec<Member>,
    radii: Vec<f64>,
    notices: Vec<Notice>,
    /// The round that is out. Nothing is released until it is back.
    serial: u64,
    goals_planned: Option<Vec<Option<Pose>>>,
    /// Whether a round is needed at once, and whether one could help those that have no way.
    is_due: bool,
    may_help: bool,
    began_at: Duration,
    retry_at: Duration,
}

impl Dispatcher {
    /// A dispatcher without robots.
    pub fn new(options: DispatchOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Sets the fleet. Each robot comes with its radius, and its index so far if it had one. All
    /// keep what is released to them, and are planned on from there.
    pub fn set_robots(&mut self, robots: &[(f64, Option<usize>)]) {
        self.notices.retain_mut(|notice| {
            let robot = notice.robot_mut();
            let index = robots.iter().position(|&(_, earlier)| earlier == Some(*robot));
            index.map(|index| *robot = index).is_some()
        });
        let mut old = std::mem::take(&mut self.members);
        for (index, &(radius, earlier)) in robots.iter().enumerate() {
            let kept = earlier.and_then(|earlier| old.get_mut(earlier));
            self.members.push(kept.map(std::mem::take).unwrap_or_default());
            self.members[index].cut_short();
            if earlier.and_then(|earlier| self.radii.get(earlier)).is_some_and(|old| *old != radius)
            {
                self.halt(index, "its size changed");
            }
        }
        self.radii = robots.iter().map(|robot| robot.0).collect();
        (self.goals_planned, self.is_due) = (None, true);
    }

    /// Gives a robot a goal. It first drives what is released to it.
    pub fn set_goal(&mut self, robot: usize, goal: Pose) {
        let member = &mut self.members[robot];
        if member.goal.replace(goal) != Some(goal) {
            (member.is_routed, self.is_due) = (false, true);
        }
    }

    /// The goal that a robot has not yet reached.
    pub fn goal(&self, robot: usize) -> Option<Pose> {
        self.members[robot].goal
    }

    /// Withdraws a robot's goal, and stops it.
    pub fn cancel(&mut self, robot: usize) {
        (self.members[robot].goal, self.members[robot].is_routed) = (None, false);
        self.is_due = true;
        if self.members[robot].may_drive() {
            self.halt(robot, "its goal was withdrawn");
        }
    }

    /// Says where a robot was at some time of its own clock; `None` if it has fallen silent.
    pub fn observe(&mut self, robot: usize, seen: Option<(Pose, Duration)>, now: Duration) {
        let member = &mut self.members[robot];
        let Some((pose, stamp)) = seen.filter(|seen| seen.0.is_finite()) else {
            return self.halt(robot, "it has fallen silent");
        };
        self.is_due |= member.pose.is_none();
        if member.see(pose, stamp, self.options.margin) || !member.may_drive() {
            member.idle_since = now;
        }
        if member.is_lost() {
            self.is_due |= member.has_stopped();
        } else if !member.follow(self.options.margin) {
            self.halt(robot, "it has left its path");
        } else if now > member.idle_since + PATIENCE {
            self.halt(robot, "it does not move");
        } else if member.is_routed && member.ahead().is_none() {
            (member.goal, member.is_routed) = (None, false);
            self.may_help = true;
        }
    }

    /// Says that the map has changed, which may open a way for those that have none.
    pub fn reconsider(&mut self) {
        self.may_help = true;
    }

    /// Checks a robot's way against a changed costmap.
    pub fn review(&mut self, robot: usize, costmap: &Costmap, leave_keep_out: bool) {
        let Some((ahead, released)) = self.members[robot].ahead() else { return };
        match costmap.first_unsafe_pose(ahead, leave_keep_out) {
            Some(step) if step < released => self.halt(robot, "its released path is blocked"),
            Some(_) => (self.members[robot].is_routed, self.is_due) = (false, true),
            None => {}
        }
    }

    fn halt(&mut self, robot: usize, reason: &'static str) {
        let member = &mut self.members[robot];
        if member.track.is_some() && !member.is_lost() {
            self.notices
                .extend([Notice::Released(robot, Vec::new()), Notice::Halted(robot, reason)]);
            self.is_due = true;
        }
        member.halt();
    }

    /// The discs of the robots that stand where no track has them.
    fn strays(&self) -> Vec<Claim> {
        let off = self
            .members
            .iter()
            .enumerate()
            .filter(|(_, member)| member.is_lost() || member.track.is_none());
        off.filter_map(|(robot, member)| {
            Some(Claim::of_point(robot, member.pose?.position.coords, self.radii[robot], Some(0.0)))
        })
        .collect()
    }

    /// Stops the robots that a stray one stands in the way of. Call it after each set of observations.
    pub fn guard(&mut self) {
        while let strays = self.strays()
            && let Some(robot) = self.members.iter().position(|member| {
                member.may_drive() && strays.iter().any(|stray| member.is_met_by(stray))
            })
        {
            self.halt(robot, "another robot has strayed onto its path");
        }
    }

    /// Releases what the others' progress allows.
    pub fn release(&mut self) {
        self.guard();
        let strays = self.strays();
        for robot in (0..self.members.len()).filter(|_| self.goals_planned.is_none()) {
            while self.members[robot]
                .waits
                .last()
                .is_some_and(|wait| self.members[wait.robot].done >= wait.joint)
            {
                self.members[robot].waits.pop();
            }
            let Member { track: Some(track), is_routed: true, done, waits, .. } =
                &mut self.members[robot]
            else {
                continue;
            };
            let ahead = |joint: usize| track.joints[joint].metres - track.joints[*done].metres;
            // A controller need not hear of every piece.
            if ahead(track.released) > 0.75 * self.options.horizon {
                continue;
            }
            let held = waits.last().map_or(track.pieces.len(), |wait| wait.piece);
            let is_open = |&piece: &usize| {
                ahead(piece) < self.options.horizon
                    && !strays
                        .iter()
                        .any(|stray| stray.meets(&Claim::of_piece(robot, track, piece)))
            };
            let count = (track.released..held).take_while(is_open).count();
            if count > 0 {
                track.released += count;
                self.may_help = true;
                self.notices.push(Notice::Released(robot, self.members[robot].released().to_vec()));
            }
        }
    }

    /// The robot that holds this one up, if it has all but used up what is released to it.
    pub fn waits_for(&self, robot: usize) -> Option<usize> {
        const NEAR: usize = 2;
        let member = self.members.get(robot).filter(|member| member.is_routed)?;
        member.waits.last().filter(|wait| wait.piece <= member.done + NEAR).map(|wait| wait.robot)
    }

    /// Whether a robot was stopped, and is not yet known to stand still.
    pub fn is_lost(&self, robot: usize) -> bool {
        self.members[robot].is_lost()
    }

    /// Where a robot was last seen.
    pub fn pose(&self, robot: usize) -> Option<Pose> {
        self.members[robot].pose
    }

    /// What there is to tell, in its order.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    /// Whether [`Dispatcher::begin_round`] should be called.
    pub fn needs_round(&self, now: Duration) -> bool {
        let lacks_a_way =
            |member: &Member| member.goal.is_some() && !member.is_routed && !member.is_lost();
        let is_worth_a_try =
            self.may_help && now >= self.retry_at && self.members.iter().any(lacks_a_way);
        self.goals_planned.is_none() && (self.is_due || is_worth_a_try)
    }

    /// The planning to do. `robots` has each robot's name, costmap and options. Hand what the round
    /// comes to back to [`Dispatcher::end_round`].
    pub fn begin_round(
        &mut self,
        robots: &[(&str, &Costmap, PlanOptions)],
        now: Duration,
    ) -> Round {
        self.guard();
        (self.is_due, self.may_help, self.began_at) = (false, false, now);
        self.serial += 1;
        self.goals_planned = Some(self.members.iter().map(|member| member.goal).collect());
        for member in &mut self.members {
            if !member.is_routed {
                member.cut_short();
            }
            member.drop_the_past();
        }
        (0..self.members.len()).for_each(|robot| self.settle(robot));

        let mut round = Round {
            serial: self.serial,
            robots: Vec::new(),
            movers: Vec::new(),
            tracks: Vec::new(),
            names: Vec::new(),
        };
        for (robot, (member, &(name, costmap, options))) in
            self.members.iter().zip(robots).enumerate()
        {
            let Some(track) = &member.track else { continue };
            let start = track.poses[track.joints[track.released].pose];
            let request = Request::new(start, member.goal.unwrap_or(start)).with_options(options);
            let state = match member.goal.filter(|_| !track.is_lost) {
                None => State::Idle,
                Some(_) if member.is_routed => State::Kept,
                Some(_) => State::Waiting,
            };
            let traveller = Traveller::new(name, costmap.clone(), request);
            round.movers.push(Mover::new(traveller, self.options.margin, track.stub(), state));
            round.robots.push(robot);
            round.tracks.push(track.clone());
            round.names.push(name.into());
        }
        for Claim { robot, line: (at, _), reach, waiver } in self.strays() {
            round.tracks.push(Track::at_rest(Pose::new(at.x, at.y, 0.0), reach, waiver));
            round.names.push(robots[robot].0.into());
        }
        round
    }

    /// Puts a robot that is new, that has stopped, or that is about to set off, where it stands. Where
    /// its margin overlaps another's, both waive what there is no room for.
    fn settle(&mut self, robot: usize) {
        let member = &self.members[robot];
        let sets_off =
            |track: &Track| track.pieces.is_empty() && member.goal.is_some() && !member.is_routed;
        let is_settling = member
            .track
            .as_ref()
            .is_none_or(|track| if track.is_lost { member.has_stopped() } else { sets_off(track) });
        let Some(pose) = member.pose.filter(|_| is_settling) else { return };
        let margin = self.options.margin;
        let mut own = Track::at_rest(pose, self.radii[robot] + margin, None);
        let claim = Claim::of_joint(robot, own.end());
        for stray in self.strays().iter().filter(|stray| stray.robot != robot) {
            if let overlap @ 0.0.. = claim.overlap(stray) {
                own.waive(overlap.min(margin));
            }
        }
        for (other, member) in self.members.iter_mut().enumerate() {
            let Some(track) = member.track.as_mut().filter(|_| other != robot) else { continue };
            let standing = claim.overlap(&Claim::of_joint(other, track.joints[0]));
            let driving = (0..track.released)
                .map(|piece| claim.overlap(&Claim::of_piece(other, track, piece)));
            if let overlap @ 0.0.. = driving.fold(standing, f64::max) {
                let share = margin.min(overlap / 2.0);
                own.waive(share);
                track.waive(share);
            }
        }
        self.members[robot].rest(own);
    }

    /// Takes what a round came to. The new ways are released only by [`Dispatcher::release`], so
    /// [review](Dispatcher::review) them first if the map has changed meanwhile.
    pub fn end_round(&mut self, Routes { serial, routes }: Routes, now: Duration) {
        let Some(goals) = self.goals_planned.take_if(|_| serial == self.serial) else { return };
        self.retry_at = now + RETRY.max(RESPITE * now.saturating_sub(self.began_at));
        if routes.is_empty() {
            for (robot, member) in self.members.iter_mut().enumerate() {
                member.cut_short();
                let goal = member.goal.filter(|_| member.track.is_some());
                self.notices.extend(
                    goal.map(|goal| Notice::Routed(robot, goal, Box::new(Err(unverified())))),
                );
            }
        }
        for Route { robot, mut track, waits, result } in routes {
            let member = &mut self.members[robot];
            track.is_lost = member.is_lost();
            (member.track, member.waits) = (Some(track), waits);
            let Some(result) = result else { continue };
            // A goal that changed meanwhile has made another round due.
            let goal = member.goal.filter(|_| member.goal == goals[robot] && !member.is_lost());
            member.is_routed = goal.is_some() && result.is_ok();
            self.is_due |= goal.is_none();
            self.notices.extend(goal.map(|goal| Notice::Routed(robot, goal, Box::new(result))));
        }
    }
}
