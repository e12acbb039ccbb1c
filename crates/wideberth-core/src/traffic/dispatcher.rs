//! Traffic for a live fleet: paths are released piece by piece as the others make progress.
//!
//! The released parts of all robots never overlap. So it is always safe to release no more, and a
//! new way can always begin where the released part ends.

use std::time::Duration;

use super::agent::{Agent, PlannedAgent, Stage};
use super::live_agent::LiveAgent;
use super::mission::unverified;
use super::reservations::Reservation;
use super::round::{Round, Route, Routes};
use super::track::Track;
use crate::check::{check, with_escape};
use crate::{Costmap, Failure, Plan, PlanOptions, Pose, Request};

/// A robot that has a way ahead, and has not moved for this long, has it taken back.
const PATIENCE: Duration = Duration::from_secs(10);
/// A robot without a way is tried again this often, if anything has changed.
const RETRY: Duration = Duration::from_secs(1);
/// Nothing is released during a round, so such a try also waits for this many times the last round's length.
const RETRY_ROUND_LENGTHS: u32 = 4;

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
    agents: Vec<LiveAgent>,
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
        let mut old = std::mem::take(&mut self.agents);
        for (index, &(radius, earlier)) in robots.iter().enumerate() {
            let kept = earlier.and_then(|earlier| old.get_mut(earlier));
            self.agents.push(kept.map(std::mem::take).unwrap_or_default());
            self.agents[index].cut_short();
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
        let agent = &mut self.agents[robot];
        if agent.goal.replace(goal) != Some(goal) {
            (agent.is_routed, self.is_due) = (false, true);
        }
    }

    /// The goal that a robot has not yet reached.
    pub fn goal(&self, robot: usize) -> Option<Pose> {
        self.agents[robot].goal
    }

    /// Withdraws a robot's goal, and stops it.
    pub fn cancel(&mut self, robot: usize) {
        (self.agents[robot].goal, self.agents[robot].is_routed) = (None, false);
        self.is_due = true;
        if self.agents[robot].may_drive() {
            self.halt(robot, "its goal was withdrawn");
        }
    }

    /// Says where a robot was at some time of its own clock; `None` if it has fallen silent.
    pub fn observe(&mut self, robot: usize, seen: Option<(Pose, Duration)>, now: Duration) {
        let agent = &mut self.agents[robot];
        let Some((pose, stamp)) = seen.filter(|seen| seen.0.is_finite()) else {
            return self.halt(robot, "it has fallen silent");
        };
        self.is_due |= agent.pose.is_none();
        if agent.see(pose, stamp, self.options.margin) || !agent.may_drive() {
            agent.idle_since = now;
        }
        if agent.is_lost() {
            self.is_due |= agent.has_stopped();
        } else if !agent.follow(self.options.margin) {
            self.halt(robot, "it has left its path");
        } else if now > agent.idle_since + PATIENCE {
            self.halt(robot, "it does not move");
        } else if agent.is_routed && agent.ahead().is_none() {
            (agent.goal, agent.is_routed) = (None, false);
            self.may_help = true;
        }
    }

    /// Says that the map has changed, which may open a way for those that have none.
    pub fn reconsider(&mut self) {
        self.may_help = true;
    }

    /// Checks a robot's way against a changed costmap.
    pub fn review(&mut self, robot: usize, costmap: &Costmap, leave_keep_out: bool) {
        let Some((ahead, released)) = self.agents[robot].ahead() else { return };
        match check(costmap, &with_escape(costmap, ahead), leave_keep_out).first_unsafe() {
            Some(step) if step < released => self.halt(robot, "its released path is blocked"),
            Some(_) => (self.agents[robot].is_routed, self.is_due) = (false, true),
            None => {}
        }
    }

    fn halt(&mut self, robot: usize, reason: &'static str) {
        let agent = &mut self.agents[robot];
        if agent.track.is_some() && !agent.is_lost() {
            self.notices
                .extend([Notice::Released(robot, Vec::new()), Notice::Halted(robot, reason)]);
            self.is_due = true;
        }
        agent.halt();
    }

    /// The discs of the robots that stand where no track has them.
    fn strays(&self) -> Vec<Reservation> {
        let off = self
            .agents
            .iter()
            .enumerate()
            .filter(|(_, agent)| agent.is_lost() || agent.track.is_none());
        off.filter_map(|(robot, agent)| {
            Some(Reservation::of_point(
                robot,
                agent.pose?.position.coords,
                self.radii[robot],
                Some(0.0),
            ))
        })
        .collect()
    }

    /// Stops the robots that a stray one stands in the way of. Call it after each set of observations.
    pub fn guard(&mut self) {
        loop {
            let strays = self.strays();
            let is_in_danger = |agent: &LiveAgent| {
                agent.may_drive() && strays.iter().any(|stray| agent.is_met_by(stray))
            };
            let Some(robot) = self.agents.iter().position(is_in_danger) else { return };
            self.halt(robot, "another robot has strayed onto its path");
        }
    }

    /// Releases what the others' progress allows.
    pub fn release(&mut self) {
        self.guard();
        if self.goals_planned.is_some() {
            return;
        }
        let strays = self.strays();
        for robot in 0..self.agents.len() {
            while self.agents[robot]
                .waits
                .last()
                .is_some_and(|wait| self.agents[wait.robot].done >= wait.joint)
            {
                self.agents[robot].waits.pop();
            }
            let LiveAgent { track: Some(track), is_routed: true, done, waits, .. } =
                &mut self.agents[robot]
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
                        .any(|stray| stray.meets(&Reservation::of_piece(robot, track, piece)))
            };
            let count = (track.released..held).take_while(is_open).count();
            if count > 0 {
                track.released += count;
                self.may_help = true;
                self.notices.push(Notice::Released(robot, self.agents[robot].released().to_vec()));
            }
        }
    }

    /// The robot that holds this one up, if it has all but used up what is released to it.
    pub fn waits_for(&self, robot: usize) -> Option<usize> {
        const NEAR: usize = 2;
        let agent = self.agents.get(robot).filter(|agent| agent.is_routed)?;
        agent.waits.last().filter(|wait| wait.piece <= agent.done + NEAR).map(|wait| wait.robot)
    }

    /// Whether a robot was stopped, and is not yet known to stand still.
    pub fn is_lost(&self, robot: usize) -> bool {
        self.agents[robot].is_lost()
    }

    /// Where a robot was last seen.
    pub fn pose(&self, robot: usize) -> Option<Pose> {
        self.agents[robot].pose
    }

    /// What there is to tell, in its order.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    /// Whether [`Dispatcher::begin_round`] should be called.
    pub fn needs_round(&self, now: Duration) -> bool {
        let lacks_a_way =
            |agent: &LiveAgent| agent.goal.is_some() && !agent.is_routed && !agent.is_lost();
        let is_worth_a_try =
            self.may_help && now >= self.retry_at && self.agents.iter().any(lacks_a_way);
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
        self.goals_planned = Some(self.agents.iter().map(|agent| agent.goal).collect());
        for agent in &mut self.agents {
            if !agent.is_routed {
                agent.cut_short();
            }
            agent.drop_the_past();
        }
        (0..self.agents.len()).for_each(|robot| self.settle(robot));

        let mut round = Round {
            serial: self.serial,
            robots: Vec::new(),
            planned_agents: Vec::new(),
            tracks: Vec::new(),
            names: Vec::new(),
        };
        for (robot, (agent, &(name, costmap, options))) in
            self.agents.iter().zip(robots).enumerate()
        {
            let Some(track) = &agent.track else { continue };
            let start = track.poses[track.joints[track.released].pose];
            let request = Request::new(start, agent.goal.unwrap_or(start)).with_options(options);
            let stage = match agent.goal.filter(|_| !track.is_lost) {
                None => Stage::Idle,
                Some(_) if agent.is_routed => Stage::Kept,
                Some(_) => Stage::Waiting,
            };
            let agent = Agent::new(name, costmap.clone(), request);
            round.planned_agents.push(PlannedAgent::new(
                agent,
                self.options.margin,
                track.committed(),
                stage,
            ));
            round.robots.push(robot);
            round.tracks.push(track.clone());
            round.names.push(name.into());
        }
        for Reservation { robot, line: (at, _), reach, shortfall } in self.strays() {
            round.tracks.push(Track::at_rest(Pose::new(at.x, at.y, 0.0), reach, shortfall));
            round.names.push(robots[robot].0.into());
        }
        round
    }

    /// Puts a robot that is new, that has stopped, or that is about to set off, where it stands. Where
    /// its margin overlaps another's, both waive what there is no room for.
    fn settle(&mut self, robot: usize) {
        let agent = &self.agents[robot];
        let sets_off =
            |track: &Track| track.pieces.is_empty() && agent.goal.is_some() && !agent.is_routed;
        let is_settling = agent
            .track
            .as_ref()
            .is_none_or(|track| if track.is_lost { agent.has_stopped() } else { sets_off(track) });
        let Some(pose) = agent.pose.filter(|_| is_settling) else { return };
        let margin = self.options.margin;
        let mut own = Track::at_rest(pose, self.radii[robot] + margin, None);
        let reservation = Reservation::of_joint(robot, own.end());
        for stray in self.strays().iter().filter(|stray| stray.robot != robot) {
            let overlap = reservation.overlap(stray);
            if overlap >= 0.0 {
                own.reduce_margin(overlap.min(margin));
            }
        }
        for (other, agent) in self.agents.iter_mut().enumerate() {
            let Some(track) = agent.track.as_mut().filter(|_| other != robot) else { continue };
            let standing = reservation.overlap(&Reservation::of_joint(other, track.joints[0]));
            let driving = (0..track.released)
                .map(|piece| reservation.overlap(&Reservation::of_piece(other, track, piece)));
            if let overlap @ 0.0.. = driving.fold(standing, f64::max) {
                let share = margin.min(overlap / 2.0);
                own.reduce_margin(share);
                track.reduce_margin(share);
            }
        }
        self.agents[robot].rest(own);
    }

    /// Takes what a round came to. The new ways are released only by [`Dispatcher::release`], so
    /// [review](Dispatcher::review) them first if the map has changed meanwhile.
    pub fn end_round(&mut self, Routes { serial, routes }: Routes, now: Duration) {
        let Some(goals) = self.goals_planned.take_if(|_| serial == self.serial) else { return };
        self.retry_at = now + RETRY.max(RETRY_ROUND_LENGTHS * now.saturating_sub(self.began_at));
        if routes.is_none() {
            for (robot, agent) in self.agents.iter_mut().enumerate() {
                agent.cut_short();
                let goal = agent.goal.filter(|_| agent.track.is_some());
                self.notices.extend(
                    goal.map(|goal| Notice::Routed(robot, goal, Box::new(Err(unverified())))),
                );
            }
        }
        for Route { robot, mut track, waits, result } in routes.unwrap_or_default() {
            let agent = &mut self.agents[robot];
            track.is_lost = agent.is_lost();
            (agent.track, agent.waits) = (Some(track), waits);
            let Some(result) = result else { continue };
            // A goal that changed meanwhile has made another round due.
            let goal = agent.goal.filter(|_| agent.goal == goals[robot] && !agent.is_lost());
            agent.is_routed = goal.is_some() && result.is_ok();
            self.is_due |= goal.is_none();
            self.notices.extend(goal.map(|goal| Notice::Routed(robot, goal, Box::new(result))));
        }
    }
}
