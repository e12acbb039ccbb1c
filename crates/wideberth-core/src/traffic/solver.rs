//! Gives ways to a whole fleet. Between its steps, the timetable is always free of contact.

use super::agent::{PlannedAgent, Stage, TimedPlan};
use super::order::schedule_earliest;
use super::reservations::{Reservation, ReservationTable};
use super::router::{Router, TOLERATED_DELAY};
use super::track::Track;
use crate::{Cause, Failure, Status};

/// Seconds for which those who are planned first keep off the places of those who are next.
const GRACE: f64 = 1.5;
/// How many orders are tried for a group that is in its own way.
const ORDERS: usize = 4;
/// The work after which no further group is tried, for each robot.
const REPAIR_WORK: usize = 400_000;
/// How many of those that hold a robot up are planned again with it.
const NEIGHBOURS: usize = 2;

pub(super) struct Solver<'a> {
    pub(super) planned_agents: Vec<PlannedAgent>,
    pub(super) reservations: ReservationTable,
    router: &'a mut Router,
}

/// What a robot had before it was planned again.
type Before = (usize, Track, Stage);

impl<'a> Solver<'a> {
    /// Tracks past those of the movers are obstacles.
    pub(super) fn new(
        planned_agents: Vec<PlannedAgent>,
        tracks: Vec<Track>,
        router: &'a mut Router,
    ) -> Self {
        let size = |planned: &PlannedAgent| {
            planned.radius.max(planned.agent.costmap.geometry().resolution())
        };
        let reservations =
            ReservationTable::new(tracks, planned_agents.iter().map(size).fold(0.0, f64::max));
        Self { planned_agents, reservations, router }
    }

    /// Gives one robot a way among all the others, if it has one.
    pub(super) fn route(&mut self, robot: usize, not_before: f64) -> bool {
        let way = self.router.route(
            &self.reservations,
            robot,
            &mut self.planned_agents[robot],
            not_before,
        );
        let Some(TimedPlan { plan, track }) = way else { return false };
        self.reservations.replace(robot, track);
        self.planned_agents[robot].stage = Stage::Routed(Box::new(plan));
        true
    }

    /// Those that wait, the quickest first. One that has no path even alone waits no longer.
    fn waiting(&mut self) -> Vec<usize> {
        let mut waiting = Vec::new();
        for (robot, planned) in self.planned_agents.iter_mut().enumerate() {
            if matches!(planned.stage, Stage::Waiting) {
                match planned.plan_alone(&mut self.router.planner) {
                    Ok(way) => waiting.push((way.track.seconds(), robot)),
                    Err(failure) => planned.stage = Stage::Failed(Box::new(failure.clone())),
                }
            }
        }
        waiting.sort_by(|a, b| a.0.total_cmp(&b.0));
        waiting.into_iter().map(|(_, robot)| robot).collect()
    }

    /// Leaves no robot waiting: each gets a way, or is told who is in it. `name` names any track.
    pub(super) fn solve(&mut self, name: impl Fn(usize) -> String) {
        let give_up_at = self.router.work() + REPAIR_WORK * self.planned_agents.len();
        loop {
            let waiting = self.waiting();
            if waiting.iter().filter(|&&robot| self.route(robot, 0.0)).count() > 0 {
                continue;
            }
            let mut repair = |robot: usize| {
                let is_waiting = matches!(self.planned_agents[robot].stage, Stage::Waiting);
                is_waiting && self.router.work() < give_up_at && self.make_way_for(robot)
            };
            if waiting.into_iter().filter(|&robot| repair(robot)).count() == 0 {
                break;
            }
            schedule_earliest(&mut self.reservations);
        }
        for robot in self.waiting() {
            let Some(Ok(alone)) = &self.planned_agents[robot].alone else { continue };
            let in_the_way = self.resting_on(robot, &alone.track, false);
            let at =
                in_the_way.first().map(|&first| self.reservations.tracks()[first].end().at.into());
            let mut failure = Failure::new(Status::NoPath, Cause::Traffic, at);
            for name in in_the_way.into_iter().map(&name) {
                if !failure.in_the_way.contains(&name) {
                    failure.in_the_way.push(name);
                }
            }
            self.planned_agents[robot].stage = Stage::Failed(Box::new(failure));
        }
    }

    /// Those that end up on a robot's track, or only on its end.
    fn resting_on(&self, robot: usize, track: &Track, only_end: bool) -> Vec<usize> {
        let mut found = Vec::new();
        for piece in (track.released..track.pieces.len()).filter(|_| !only_end) {
            self.reservations.resting_on(Reservation::of_piece(robot, track, piece), &mut found);
        }
        self.reservations.resting_on(Reservation::of_joint(robot, track.end()), &mut found);
        found
    }

    fn can_yield(&self, robot: usize) -> bool {
        self.planned_agents.get(robot).is_some_and(PlannedAgent::can_yield)
    }

    /// Plans a robot together with those that stand in its way, or will. It first tries those on
    /// its goal alone.
    fn make_way_for(&mut self, robot: usize) -> bool {
        let fixed = self.reservations.without(|other| self.can_yield(other));
        let mut tried = vec![robot];
        for only_end in [true, false] {
            let mut group = vec![robot];
            let mut next = 0;
            while let Some(&agent) = group.get(next) {
                next += 1;
                if !matches!(self.planned_agents[agent].stage, Stage::Waiting) {
                    continue;
                }
                let Some(way) =
                    self.router.route(&fixed, agent, &mut self.planned_agents[agent], 0.0)
                else {
                    return false;
                };
                for other in self.resting_on(agent, &way.track, only_end) {
                    if self.can_yield(other) && !group.contains(&other) {
                        group.push(other);
                    }
                }
            }
            if group != tried && self.untangle(group.clone()) {
                return true;
            }
            tried = group;
        }
        false
    }

    /// Tries a few orders of a group, in each of which the robot that failed in the last goes first.
    fn untangle(&mut self, group: Vec<usize>) -> bool {
        let slowest = group.iter().map(|&robot| self.seconds_alone(robot)).fold(0.0, f64::max);
        // With a pause, those who give way have time to reach a bay. It costs nothing, since only
        // the order is kept.
        for pause in [0.0, 2.0 * slowest + 10.0] {
            let mut order = group.clone();
            for _ in 0..ORDERS.min(group.len()) {
                match self.plan_again(&order, pause) {
                    Ok(_) => return true,
                    Err(0) => order.rotate_left(1),
                    Err(failed) => order[..=failed].rotate_right(1),
                }
            }
        }
        false
    }

    fn seconds_alone(&mut self, robot: usize) -> f64 {
        let alone = self.planned_agents[robot].plan_alone(&mut self.router.planner);
        alone.as_ref().map_or(0.0, |way| way.track.seconds())
    }

    /// Plans these robots afresh, in this order. Each sets off `pause` seconds after the next.
    /// If one fails, nothing changes, and the error is its place in the order.
    fn plan_again(&mut self, order: &[usize], pause: f64) -> Result<Vec<Before>, usize> {
        let not_before = |place: usize| pause * (order.len() - 1 - place) as f64;
        let lift = |(place, &robot): (usize, &usize)| {
            let planned = &mut self.planned_agents[robot];
            let leaves = planned.committed.arrival().max(not_before(place)) + GRACE;
            let track =
                self.reservations.replace(robot, Track { leaves, ..planned.committed.clone() });
            (robot, track, std::mem::replace(&mut planned.stage, Stage::Waiting))
        };
        let before: Vec<Before> = order.iter().enumerate().map(lift).collect();
        match (0..order.len()).find(|&place| !self.route(order[place], not_before(place))) {
            Some(failed) => {
                self.restore(before);
                Err(failed)
            }
            None => Ok(before),
        }
    }

    fn restore(&mut self, before: Vec<Before>) {
        for (robot, track, stage) in before {
            self.reservations.replace(robot, track);
            self.planned_agents[robot].stage = stage;
        }
    }

    /// Plans the robots that lose the most time again, with some that hold them up, and keeps what
    /// is sooner in all. It stops after `rounds`, or when it has done so much `work`.
    pub(super) fn improve(&mut self, rounds: usize, work: usize) {
        let stop_at = self.router.work() + work;
        for round in 0..rounds {
            schedule_earliest(&mut self.reservations);
            let mut late: Vec<(f64, usize)> =
                (0..self.planned_agents.len()).map(|robot| (self.lost(robot), robot)).collect();
            late.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (_, robot) in late {
                if self.router.work() >= stop_at {
                    return;
                }
                if self.lost(robot) <= TOLERATED_DELAY {
                    continue;
                }
                let mut group = self.crossing(robot);
                let skipped = round.saturating_sub(1) % group.len().max(1);
                group.rotate_left(skipped);
                group.truncate(if round == 0 { 0 } else { 1 + (round - 1) % NEIGHBOURS });
                group.insert(0, robot);
                let Ok(before) = self.plan_again(&group, 0.0) else { continue };
                let tracks = self.reservations.tracks();
                let gains =
                    before.iter().map(|(robot, old, _)| old.arrival() - tracks[*robot].arrival());
                if gains.sum::<f64>() <= TOLERATED_DELAY / 4.0 {
                    self.restore(before);
                }
            }
        }
    }

    /// The seconds that others cost a robot.
    fn lost(&self, robot: usize) -> f64 {
        match (&self.planned_agents[robot].stage, &self.planned_agents[robot].alone) {
            (Stage::Routed(_), Some(Ok(alone))) => {
                self.reservations.tracks()[robot].arrival() - alone.track.arrival()
            }
            _ => 0.0,
        }
    }

    /// Those that a robot would meet if it never waited or went round, in that order.
    fn crossing(&self, robot: usize) -> Vec<usize> {
        let Some(Ok(TimedPlan { track, .. })) = &self.planned_agents[robot].alone else {
            return Vec::new();
        };
        let mut found = Vec::new();
        let pieces = (0..track.pieces.len())
            .map(|piece| (Reservation::of_piece(robot, track, piece), track.on_piece(piece)));
        let end = (Reservation::of_joint(robot, track.end()), [track.arrival(), f64::INFINITY]);
        for (reservation, span) in pieces.chain([end]) {
            self.reservations.conflicts(reservation, span, |conflict| {
                if self.can_yield(conflict.robot) && !found.contains(&conflict.robot) {
                    found.push(conflict.robot);
                }
            });
        }
        found
    }
}
