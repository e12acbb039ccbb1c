//! A fleet's timetable, and the steps by which it is changed. Between those it is always free of contact.

use super::agent::{PlannedAgent, Stage, TimedPlan};
use super::reservations::{Reservation, ReservationTable};
use super::router::{Manner, Router, on_the_goal};
use super::track::Track;
use crate::{KeepSide, Pose};

/// Seconds for which those who are planned first keep off the places of those who are next.
const GRACE: f64 = 1.5;
/// How many orders are tried for a group that is in its own way.
const ORDERS: usize = 4;

pub(super) struct Solver<'a> {
    pub(super) planned_agents: Vec<PlannedAgent>,
    pub(super) reservations: ReservationTable,
    pub(super) router: &'a mut Router,
}

/// What a robot had before it was planned again.
pub(super) type Before = (usize, Track, Stage);

impl<'a> Solver<'a> {
    /// Tracks past those of the movers are obstacles.
    pub(super) fn new(
        planned_agents: Vec<PlannedAgent>,
        tracks: Vec<Track>,
        router: &'a mut Router,
    ) -> Self {
        let size = |planned: &PlannedAgent| {
            planned.committed.body.reach().max(planned.agent.costmap.geometry().resolution())
        };
        let reservations =
            ReservationTable::new(tracks, planned_agents.iter().map(size).fold(0.0, f64::max));
        Self { planned_agents, reservations, router }
    }

    pub(super) fn track(&self, robot: usize) -> &Track {
        &self.reservations.tracks()[robot]
    }

    /// Gives a robot's committed part the times that it has in the timetable now.
    fn update_committed(&mut self, robot: usize) {
        let count = self.planned_agents[robot].committed.pieces.len();
        let committed = Track { leaves: f64::INFINITY, ..self.track(robot).between(0, count) };
        self.planned_agents[robot].committed = committed;
    }

    /// Gives one robot a way among all the others, if it has one.
    pub(super) fn route(&mut self, robot: usize, manner: Manner) -> bool {
        self.update_committed(robot);
        let way =
            self.router.route(&self.reservations, robot, &mut self.planned_agents[robot], manner);
        way.map(|way| self.adopt(robot, way)).is_some()
    }

    pub(super) fn adopt(&mut self, robot: usize, TimedPlan { plan, track }: TimedPlan) {
        self.reservations.replace(robot, track);
        self.planned_agents[robot].stage = Stage::Routed(Box::new(plan));
    }

    /// A way from the end of a robot's committed part to another place than its goal.
    pub(super) fn way_to(&mut self, robot: usize, place: Pose) -> Option<TimedPlan> {
        self.update_committed(robot);
        let mut bound = self.planned_agents[robot].bound_for(place);
        let way = self.router.route(&self.reservations, robot, &mut bound, Manner::default())?;
        self.planned_agents[robot]
            .can_go_on_from(way.track.last_pose(), &mut self.router.planner)
            .then_some(way)
    }

    /// Its way if there were no others.
    pub(super) fn alone(&mut self, robot: usize) -> Option<&TimedPlan> {
        self.planned_agents[robot].plan_alone(&mut self.router.planner).as_ref().ok()
    }

    pub(super) fn seconds_alone(&mut self, robot: usize) -> f64 {
        self.alone(robot).map_or(f64::INFINITY, |way| way.track.seconds())
    }

    /// Those that end up on a robot's goal.
    pub(super) fn on_the_goal(&self, robot: usize) -> Vec<usize> {
        on_the_goal(&self.reservations, robot, &self.planned_agents[robot])
    }

    /// Those that end up on a robot's track after its committed part, or only on its end.
    pub(super) fn resting_on(&self, robot: usize, track: &Track, only_end: bool) -> Vec<usize> {
        let (first, mut found) = (self.planned_agents[robot].committed.pieces.len(), Vec::new());
        for piece in (first..track.pieces.len()).filter(|_| !only_end) {
            self.reservations.resting_on(Reservation::of_piece(robot, track, piece), &mut found);
        }
        self.reservations.resting_on(Reservation::of_joint(robot, track.end()), &mut found);
        found
    }

    pub(super) fn can_yield(&self, robot: usize) -> bool {
        self.planned_agents.get(robot).is_some_and(PlannedAgent::can_yield)
    }

    /// Plans a robot together with those that stand in its way, or will. It first tries those on
    /// its goal alone.
    pub(super) fn reorder_for(&mut self, robot: usize) -> bool {
        /// A larger group is seldom in the right order by luck.
        const LARGEST_GROUP: usize = 12;
        let mut fixed = None;
        let mut tried = vec![robot];
        for only_end in [true, false] {
            let mut group = vec![robot];
            let mut next = 0;
            while let Some(&agent) = group.get(next).filter(|_| group.len() <= LARGEST_GROUP) {
                next += 1;
                if !matches!(self.planned_agents[agent].stage, Stage::Waiting) {
                    continue;
                }
                let Some(own) = self.alone(agent).map(|way| way.track.clone()) else {
                    return false;
                };
                let mut in_the_way = self.resting_on(agent, &own, only_end);
                // The way round those that cannot yield may meet others that can.
                if !in_the_way.iter().all(|&other| self.can_yield(other)) {
                    let fixed = fixed
                        .get_or_insert_with(|| self.reservations.without(|it| self.can_yield(it)));
                    let planned = &mut self.planned_agents[agent];
                    let Some(way) = self.router.route(fixed, agent, planned, Manner::default())
                    else {
                        return false;
                    };
                    in_the_way = self.resting_on(agent, &way.track, only_end);
                }
                in_the_way.retain(|&other| self.can_yield(other) && !group.contains(&other));
                group.extend(in_the_way);
            }
            if group != tried && group.len() <= LARGEST_GROUP && self.try_orders(&group) {
                return true;
            }
            tried = group;
        }
        false
    }

    /// Tries a few orders of a group, in each of which the robot that failed in the last goes first.
    fn try_orders(&mut self, group: &[usize]) -> bool {
        let slowest = group.iter().map(|&robot| self.seconds_alone(robot)).fold(0.0, f64::max);
        // With a pause, those who give way have time to reach a bay. It costs nothing, since only
        // the order is kept.
        let pause = 2.0 * slowest + 10.0;
        let sides = [KeepSide::Right, KeepSide::Left].into_iter().filter(|_| group.len() <= ORDERS);
        let ways = [(0.0, KeepSide::None)].into_iter().chain(sides.map(|side| (0.0, side)));
        for (pause, side) in ways.chain([(pause, KeepSide::None)]).filter(|_| slowest.is_finite()) {
            let mut order = group.to_vec();
            for _ in 0..if side == KeepSide::None { ORDERS.min(group.len()) } else { 1 } {
                match self.plan_again(&order, pause, side) {
                    Ok(_) => return true,
                    Err(0) => order.rotate_left(1),
                    Err(failed) => order[..=failed].rotate_right(1),
                }
            }
        }
        false
    }

    /// Plans these robots afresh, in this order. Each sets off `pause` seconds after the next.
    /// If one fails, nothing changes, and the error is its place in the order.
    pub(super) fn plan_again(
        &mut self,
        order: &[usize],
        pause: f64,
        side: KeepSide,
    ) -> Result<Vec<Before>, usize> {
        let manner =
            |place: usize| Manner { not_before: pause * (order.len() - 1 - place) as f64, side };
        let lift = |(place, &robot): (usize, &usize)| {
            self.update_committed(robot);
            let planned = &mut self.planned_agents[robot];
            let leaves = planned.committed.arrival().max(manner(place).not_before) + GRACE;
            let track =
                self.reservations.replace(robot, Track { leaves, ..planned.committed.clone() });
            (robot, track, std::mem::replace(&mut planned.stage, Stage::Waiting))
        };
        let before: Vec<Before> = order.iter().enumerate().map(lift).collect();
        match (0..order.len()).find(|&place| !self.route(order[place], manner(place))) {
            Some(failed) => {
                self.restore(before);
                Err(failed)
            }
            None => Ok(before),
        }
    }

    pub(super) fn restore(&mut self, before: Vec<Before>) {
        for (robot, track, stage) in before {
            self.reservations.replace(robot, track);
            self.planned_agents[robot].stage = stage;
        }
    }
}
