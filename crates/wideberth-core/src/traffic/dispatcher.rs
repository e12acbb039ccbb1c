//! Traffic for a live fleet: paths are released piece by piece as the others make progress.
//!
//! The released parts of all robots never overlap. So it is always safe to release no more, and a
//! new way can always begin where the released part ends.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::agent::{Agent, PlannedAgent, Stage};
use super::body::{Body, Turns};
use super::live_agent::{LiveAgent, Way};
use super::live_fleet::{self, Obstacle};
use super::mission::unverified;
use super::order::Wait;
use super::round::{Round, Route, Routes};
use crate::check::{check, with_escape};
use crate::{Cancel, Costmap, Failure, Plan, PlanOptions, Pose, Request, Robot};

/// A robot that has a way ahead, and has not moved for this long, has it taken back.
const PATIENCE: Duration = Duration::from_secs(10);
/// A robot without a way is tried again after this long, if anything has changed. The time doubles
/// with each try that does not help, up to the second figure.
const RETRY: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(8)];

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
    /// It was stopped because it has not moved, though it had a way ahead. This follows `Halted`.
    Stalled(usize),
    /// It has got to its goal.
    Arrived(usize),
}

impl Notice {
    fn robot_mut(&mut self) -> &mut usize {
        let (Self::Released(robot, _)
        | Self::Routed(robot, ..)
        | Self::Halted(robot, _)
        | Self::Stalled(robot)
        | Self::Arrived(robot)) = self;
        robot
    }
}

/// A round that is out, and what it was planned for.
#[derive(Debug)]
struct Pending {
    goals: Vec<Option<Pose>>,
    released: Vec<usize>,
    cancel: Cancel,
    progress: Arc<AtomicUsize>,
}

/// Keeps a live fleet apart. It has no clock and no threads: times are arguments, and planning
/// leaves as a [`Round`].
#[derive(Debug, Default)]
pub struct Dispatcher {
    options: DispatchOptions,
    agents: Vec<LiveAgent>,
    notices: Vec<Notice>,
    serial: u64,
    pending: Option<Pending>,
    /// The last round was overtaken by what was released meanwhile, so nothing is released during the next.
    holds_still: bool,
    /// Whether a round is needed at once, and whether one could help those that have no way.
    is_due: bool,
    may_help: bool,
    retry_at: Duration,
    retry_after: Duration,
}

impl Dispatcher {
    /// A dispatcher without robots.
    pub fn new(options: DispatchOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Sets the fleet. Each robot comes with its index so far, if it had one. All keep what is
    /// released to them, and are planned on from there. A round that is out is cancelled.
    pub fn set_robots(&mut self, robots: &[(&Robot, Option<usize>)]) {
        self.notices.retain_mut(|notice| {
            let robot = notice.robot_mut();
            let index = robots.iter().position(|&(_, earlier)| earlier == Some(*robot));
            index.map(|index| *robot = index).is_some()
        });
        let mut old: Vec<_> = self.agents.drain(..).map(Some).collect();
        for (index, &(robot, earlier)) in robots.iter().enumerate() {
            let body = Body::new(robot, self.options.margin, Turns::Held);
            let kept = earlier.and_then(|earlier| old.get_mut(earlier)?.take());
            self.agents.push(kept.unwrap_or_else(|| LiveAgent::new(body.clone())));
            self.agents[index].cut_short();
            if std::mem::replace(&mut self.agents[index].body, body) != self.agents[index].body {
                self.halt(index, "its size changed");
            }
        }
        self.pending.take().inspect(|round| round.cancel.cancel());
        self.is_due = true;
    }

    /// Says whether a robot may be moved out of another's way while it has no goal. At first none may.
    pub fn set_make_way(&mut self, robot: usize, makes_way: bool) {
        let is_new = !std::mem::replace(&mut self.agents[robot].makes_way, makes_way) && makes_way;
        self.is_due |= is_new && self.agents.iter().any(LiveAgent::lacks_a_way);
    }

    /// Gives a robot a goal. It first drives what is released to it.
    pub fn set_goal(&mut self, robot: usize, goal: Pose) {
        let agent = &mut self.agents[robot];
        if agent.goal.replace(goal) != Some(goal) {
            (agent.way, agent.is_queueing) = (Way::Nowhere, false);
        }
        self.is_due |= agent.way != Way::ToItsGoal;
    }

    /// The goal that a robot has not yet reached.
    pub fn goal(&self, robot: usize) -> Option<Pose> {
        self.agents[robot].goal
    }

    /// Withdraws a robot's goal, and stops it.
    pub fn cancel(&mut self, robot: usize) {
        let agent = &mut self.agents[robot];
        (agent.goal, agent.way, agent.is_queueing, self.is_due) = (None, Way::Nowhere, false, true);
        if agent.may_drive() {
            self.halt(robot, "its goal was withdrawn");
        }
    }

    /// Says that a robot's controller has driven all that was last released, as nearly as it cares to.
    pub fn finish(&mut self, robot: usize) {
        self.agents[robot].has_finished = true;
    }

    /// Says where a robot was at some time of its own clock; `None` if it has fallen silent.
    pub fn observe(&mut self, robot: usize, seen: Option<(Pose, Duration)>, now: Duration) {
        let agent = &mut self.agents[robot];
        let Some((pose, stamp)) = seen.filter(|seen| seen.0.is_finite()) else {
            agent.forget_standing();
            return self.halt(robot, "it has fallen silent");
        };
        self.is_due |= agent.pose.is_none();
        if agent.see(pose, stamp) || !agent.may_drive() {
            agent.idle_since = now;
        }
        if agent.is_lost() {
            self.is_due |= agent.has_stopped();
        } else if !agent.follow(now) {
            self.halt(robot, "it has left its path");
        } else if now > agent.idle_since + PATIENCE {
            self.halt(robot, "it does not move");
            self.notices.push(Notice::Stalled(robot));
        } else if agent.way == Way::ToItsGoal && agent.ahead().is_none() {
            (agent.goal, agent.way, self.may_help) = (None, Way::Nowhere, true);
            self.is_due |= agent.makes_way && self.agents.iter().any(LiveAgent::lacks_a_way);
            self.notices.push(Notice::Arrived(robot));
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
            Some(_) => (self.agents[robot].way, self.is_due) = (Way::Nowhere, true),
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

    /// Stops the robots that a stray one endangers. Call it after each set of observations.
    pub fn guard(&mut self) {
        while let Some((robot, reason)) = live_fleet::endangered(&self.agents) {
            self.halt(robot, reason);
        }
    }

    /// Releases what the others' progress allows.
    pub fn release(&mut self) {
        self.guard();
        let is_round_out = self.pending.is_some();
        if is_round_out && self.holds_still {
            return;
        }
        let strays = live_fleet::strays(&self.agents);
        for robot in 0..self.agents.len() {
            while self.agents[robot]
                .waits
                .last()
                .is_some_and(|wait| self.agents[wait.robot].done >= wait.joint)
            {
                self.agents[robot].waits.pop();
            }
            let (count, obstacle) = live_fleet::releasable(
                &self.agents,
                &strays,
                robot,
                self.options.horizon,
                is_round_out,
            );
            let agent = &mut self.agents[robot];
            if let (1.., Some(track)) = (count, &mut agent.track) {
                track.released += count;
                (agent.has_finished, self.may_help) = (false, true);
                self.notices.push(Notice::Released(robot, agent.released().to_vec()));
            }
            // It is planned on from where it really stands, and the others around that.
            if let Obstacle::Stray(other) = obstacle
                && let stray = &self.agents[other]
                && stray.has_stopped()
                && !stray.may_drive()
            {
                self.halt(other, "it stands beside its path, and in another's way");
            }
        }
    }

    /// The robot that holds this one up, if it has all but used up what is released to it.
    pub fn waits_for(&self, robot: usize) -> Option<usize> {
        const NEAR: usize = 2;
        let agent = self.agents.get(robot).filter(|agent| agent.way != Way::Nowhere)?;
        agent.waits.last().filter(|wait| wait.piece <= agent.done + NEAR).map(|wait| wait.robot)
    }

    /// Whether a robot waits for another to leave its goal, or is on its way to do so.
    pub fn is_queueing(&self, robot: usize) -> bool {
        self.agents[robot].is_queueing
    }

    /// Whether a robot was stopped, and is not yet known to stand still.
    pub fn is_lost(&self, robot: usize) -> bool {
        self.agents[robot].is_lost()
    }

    /// Where a robot was last seen.
    pub fn pose(&self, robot: usize) -> Option<Pose> {
        self.agents[robot].pose
    }

    /// The released poses that a robot has not passed.
    pub fn released(&self, robot: usize) -> &[Pose] {
        self.agents[robot].released()
    }

    /// All the poses of its way that a robot has not passed, whether they are released or not.
    pub fn ahead(&self, robot: usize) -> &[Pose] {
        let agent = &self.agents[robot];
        agent.ahead().filter(|_| agent.way != Way::Nowhere).map_or(&[], |(poses, _)| poses)
    }

    /// Whether what is released to a robot ends at its goal.
    pub fn is_released_to_its_goal(&self, robot: usize) -> bool {
        let agent = &self.agents[robot];
        agent.way == Way::ToItsGoal
            && agent.track.as_ref().is_some_and(|track| track.released == track.pieces.len())
    }

    /// The metres and the seconds of driving that are left of a robot's way.
    pub fn remaining(&self, robot: usize) -> (f64, f64) {
        let agent = &self.agents[robot];
        let pieces = agent
            .track
            .iter()
            .flat_map(|track| (agent.done..track.pieces.len()).map(move |index| (track, index)));
        pieces.fold((0.0, 0.0), |(metres, seconds), (track, index)| {
            let (from, to) = track.line(index);
            (metres + (to - from).norm(), seconds + track.pieces[index].seconds)
        })
    }

    /// While a round is out, how many robots it has dealt with.
    pub fn round_progress(&self) -> Option<usize> {
        self.pending.as_ref().map(|round| round.progress.load(Ordering::Relaxed))
    }

    /// What there is to tell, in its order.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    /// Whether [`Dispatcher::begin_round`] should be called.
    pub fn needs_round(&self, now: Duration) -> bool {
        // Only a new goal frees the place that a robot queues for, and that makes a round due.
        let is_worth_a_try = self.may_help
            && now >= self.retry_at
            && self.agents.iter().any(|agent| agent.lacks_a_way() && !agent.is_queueing);
        self.pending.is_none() && (self.is_due || is_worth_a_try)
    }

    /// The planning to do. `robots` has each robot's name, costmap and options. Hand what the round
    /// comes to back to [`Dispatcher::end_round`].
    pub fn begin_round(&mut self, robots: &[(&str, &Costmap, PlanOptions)]) -> Round {
        self.guard();
        self.retry_after =
            if self.is_due { RETRY[0] } else { (2 * self.retry_after).clamp(RETRY[0], RETRY[1]) };
        (self.is_due, self.may_help) = (false, false);
        self.serial += 1;
        let done: Vec<usize> = self.agents.iter().map(|agent| agent.done).collect();
        for agent in &mut self.agents {
            if agent.way == Way::Nowhere {
                agent.cut_short();
            }
            agent.drop_the_past(&done);
        }
        (0..self.agents.len()).for_each(|robot| live_fleet::settle(&mut self.agents, robot));

        let mut round = Round {
            serial: self.serial,
            robots: Vec::new(),
            planned_agents: Vec::new(),
            tracks: Vec::new(),
            names: Vec::new(),
            cancel: Cancel::default(),
            progress: Arc::default(),
        };
        for (robot, (live, &(name, costmap, options))) in self.agents.iter().zip(robots).enumerate()
        {
            let Some(track) = &live.track else { continue };
            let start = track.poses[track.joints[track.released].pose];
            let mut request =
                Request::new(start, live.goal.unwrap_or(track.last_pose())).with_options(options);
            request.cancel = Some(round.cancel.clone());
            let stage = match (live.goal.filter(|_| !track.is_lost), live.way) {
                (None, _) => Stage::Idle,
                (_, Way::ToItsGoal) => Stage::Kept,
                (_, Way::Aside) => Stage::Queueing,
                (_, Way::Nowhere) => Stage::Waiting,
            };
            let mut planned = PlannedAgent::new(
                Agent::new(name, costmap.clone(), request),
                track.committed(),
                stage,
            );
            planned.makes_way = !track.is_lost && (live.makes_way || live.goal.is_some());
            planned.waited = if live.is_queueing { live.stood().as_secs_f64() } else { 0.0 };
            planned.is_delayed = live.is_delayed;
            round.planned_agents.push(planned);
            round.robots.push(robot);
            round.tracks.push(track.clone());
            round.names.push(name.into());
        }
        for (robot, body) in live_fleet::strays(&self.agents) {
            if self.agents[robot].is_lost() {
                round.tracks.push(body);
                round.names.push(robots[robot].0.into());
            }
        }
        self.pending = Some(Pending {
            goals: self.agents.iter().map(|agent| agent.goal).collect(),
            released: self
                .agents
                .iter()
                .map(|agent| agent.track.as_ref().map_or(0, |it| it.released))
                .collect(),
            cancel: round.cancel.clone(),
            progress: Arc::clone(&round.progress),
        });
        round
    }

    /// Takes what a round came to. The new ways are released only by [`Dispatcher::release`], so
    /// [review](Dispatcher::review) them first if the map has changed meanwhile.
    pub fn end_round(&mut self, Routes { serial, routes }: Routes, now: Duration) {
        let Some(pending) = self.pending.take_if(|_| serial == self.serial) else { return };
        self.retry_at = now + self.retry_after;
        let Some(routes) = routes else {
            for (robot, agent) in self.agents.iter_mut().enumerate() {
                agent.cut_short();
                (agent.is_queueing, self.may_help) = (false, true);
                let goal = agent.goal.filter(|_| agent.track.is_some());
                self.notices.extend(
                    goal.map(|goal| Notice::Routed(robot, goal, Box::new(Err(unverified())))),
                );
            }
            return;
        };
        self.holds_still =
            routes.iter().any(|route| self.has_overtaken(route, pending.released[route.robot]));
        if self.holds_still {
            self.is_due = true;
            return;
        }
        for route in routes {
            let goal = pending.goals[route.robot];
            self.take_route(route, goal);
        }
    }

    /// Whether more was released to a robot during a round than its new route allows.
    fn has_overtaken(&self, route: &Route, released_before: usize) -> bool {
        let track = self.agents[route.robot].track.as_ref();
        track.filter(|track| track.released > released_before).is_some_and(|track| {
            let is_unmet = |wait: &Wait| {
                wait.piece < track.released && self.agents[wait.robot].done < wait.joint
            };
            track.poses != route.track.poses || route.waits.iter().any(is_unmet)
        })
    }

    fn take_route(&mut self, route: Route, planned_for: Option<Pose>) {
        let Route { robot, mut track, waits, result, is_queueing, is_delayed } = route;
        let agent = &mut self.agents[robot];
        let is_new = agent.track.as_ref().is_none_or(|old| old.poses != track.poses);
        (track.is_lost, track.released) =
            agent.track.as_ref().map_or((false, 0), |old| (old.is_lost, old.released));
        let leads_on = track.pieces.len() > track.released;
        let turn = track.pieces.is_empty().then(|| track.poses.clone());
        (agent.track, agent.waits) = (Some(track), waits);
        // A goal that changed meanwhile makes another round due.
        if agent.goal != planned_for || agent.is_lost() {
            self.is_due |= is_new || result.is_some();
            agent.way = if is_new { Way::Nowhere } else { agent.way };
            return;
        }
        agent.way = match &result {
            Some(Ok(_)) => Way::ToItsGoal,
            Some(Err(_)) if leads_on || is_queueing && (is_new || agent.way == Way::Aside) => {
                Way::Aside
            }
            Some(Err(_)) => Way::Nowhere,
            None if is_new && leads_on => Way::Aside,
            None => agent.way,
        };
        (agent.is_queueing, agent.is_delayed) = (is_queueing, is_delayed);
        // A disc's turn on the spot takes no room, and so has no piece.
        self.notices.extend(
            turn.filter(|_| matches!(result, Some(Ok(_))))
                .map(|pose| Notice::Released(robot, pose)),
        );
        self.notices.extend(
            planned_for
                .zip(result)
                .map(|(goal, result)| Notice::Routed(robot, goal, Box::new(result))),
        );
    }
}
