//! The best way for one robot among the tracks of the others: its own path with waits, or a detour.

use std::time::Instant;

use super::agent::{PlannedAgent, TimedPlan};
use super::detour::{Detours, Stop, Trip};
use super::reservations::{Reservation, ReservationTable};
use super::swerve::Swerve;
use super::timing::with_waits;
use super::track::PIECE;
use crate::map::GridPoint;
use crate::plan::rerouted;
use crate::search::{self, Interrupt, one_way};
use crate::smoothing::{Pricer, rounded};
use crate::tolerance::SAME_PLACE;
use crate::{Cancel, KeepSide, PathShape, Plan, Planner};

/// A robot keeps its own path if waiting costs it no more than this many seconds.
pub(super) const TOLERATED_DELAY: f64 = 0.4;
/// The same for one that steers, whose other ways take longer to find.
const TOLERATED_STEERING_DELAY: f64 = 1.5;
const MOST_SWERVES: usize = 4;
/// About as many nodes as take the time of a plan for such a robot.
const WORK_OF_A_PLAN: usize = 3000;
/// The stays that the search for a detour may expand: so many, and so many more for each piece of the robot's own way.
const LEAST_EFFORT: usize = 15_000;
const EFFORT_FOR_A_PIECE: usize = 150;
/// A straight line may cost this share more than the nodes that it leaves out.
const STRAIGHTER: f64 = 0.02;

/// How a robot is to be routed.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// Past its released part, it sets off no earlier than this.
    pub(super) not_before: f64,
    /// The side of corridors that it takes, unless it has one of its own.
    pub(super) side: KeepSide,
}

impl Default for Manner {
    fn default() -> Self {
        Self { not_before: 0.0, side: KeepSide::None }
    }
}

#[derive(Default)]
pub(super) struct Router {
    pub(super) planner: Planner,
    /// Past these, it finds no more ways.
    pub(super) cancel: Option<Cancel>,
    pub(super) deadline: Option<Instant>,
    detours: Detours,
    /// Beside that of the detours.
    other_work: usize,
}

impl Router {
    /// How much it has done, in nodes and pieces.
    pub(super) fn work(&self) -> usize {
        self.detours.work + self.other_work
    }

    pub(super) fn count_work(&mut self, nodes: usize) {
        self.other_work += nodes;
    }

    /// Why it has stopped, if it has.
    pub(super) fn stop(&self) -> Option<search::Stop> {
        Interrupt { cancel: self.cancel.as_ref(), deadline: self.deadline }.check().err()
    }

    pub(super) fn route(
        &mut self,
        reservations: &ReservationTable,
        robot: usize,
        planned: &mut PlannedAgent,
        Manner { not_before, side }: Manner,
    ) -> Option<TimedPlan> {
        if self.stop().is_some() || !on_the_goal(reservations, robot, planned).is_empty() {
            return None;
        }
        let takes_a_side =
            side != KeepSide::None && planned.agent.request.options.keep_side == KeepSide::None;
        let steers = planned.agent.costmap.robot().steers();
        self.other_work +=
            if steers && (takes_a_side || planned.alone.is_none()) { WORK_OF_A_PLAN } else { 0 };
        let own = match takes_a_side {
            true => planned.plan_on(side, &mut self.planner)?,
            false => planned.plan_alone(&mut self.planner).as_ref().ok()?.clone(),
        };
        let departs = planned.committed.arrival().max(not_before);
        let soonest = departs + own.track.seconds() - planned.committed.seconds();
        let waiting = self.timed(reservations, robot, own.clone(), not_before);
        let arrival = waiting.as_ref().map_or(f64::INFINITY, |way| way.track.arrival());
        if arrival - soonest <= TOLERATED_DELAY || !planned.agent.request.via.is_empty() {
            return waiting;
        }
        if steers {
            return self.swerving(reservations, robot, planned, own, waiting, not_before);
        }
        let costmap = &planned.agent.costmap;
        let poses = own.plan.path.guaranteed_poses();
        let ends =
            [0, poses.len() - 1].map(|end| costmap.geometry().grid_point(poses[end].position));
        let Some(ways) = one_way::connect(costmap, ends[0], ends[1]) else { return waiting };
        let (nodes, most_lost) = (ways.map(|way| way.node), arrival - soonest);
        let effort = LEAST_EFFORT + EFFORT_FOR_A_PIECE * own.track.pieces.len();
        let trip = Trip { robot, planned, ends, nodes, departs, most_lost, effort };
        let detour = self.detour(reservations, &trip, &own.plan, not_before);
        detour.filter(|way| way.track.arrival() + TOLERATED_DELAY / 2.0 < arrival).or(waiting)
    }

    /// The way that arrives soonest among `best` and a few that keep off ever more of the others.
    fn swerving(
        &mut self,
        reservations: &ReservationTable,
        robot: usize,
        planned: &PlannedAgent,
        own: TimedPlan,
        mut best: Option<TimedPlan>,
        not_before: f64,
    ) -> Option<TimedPlan> {
        let mut swerve = Swerve::new(reservations, robot);
        let first = planned.committed.pieces.len();
        let departs = planned.committed.arrival().max(not_before);
        let (mut tried, mut can_wait) = (own.track, best.is_some());
        for _ in 0..MOST_SWERVES {
            let arrival = best.as_ref().map_or(f64::INFINITY, |way| way.track.arrival());
            let delay = departs - tried.reaches(first);
            let is_worth_a_try = arrival > tried.arrival() + delay + TOLERATED_STEERING_DELAY
                && self.stop().is_none()
                && (!can_wait && swerve.avoid_resting(&tried, first, delay)
                    || swerve.avoid_meetings(&tried, first, delay));
            if !is_worth_a_try {
                break;
            }
            self.other_work += WORK_OF_A_PLAN;
            let Some(plan) = swerve.plan(&mut self.planner, planned, &own.plan) else { break };
            let way = planned.way(plan);
            tried = way.track.clone();
            let way = self.timed(reservations, robot, way, not_before);
            can_wait = way.is_some();
            best = way.filter(|way| way.track.arrival() + TOLERATED_DELAY < arrival).or(best);
        }
        best
    }

    pub(super) fn timed(
        &mut self,
        reservations: &ReservationTable,
        robot: usize,
        way: TimedPlan,
        not_before: f64,
    ) -> Option<TimedPlan> {
        self.other_work += way.track.pieces.len();
        Some(TimedPlan { track: with_waits(reservations, robot, way.track, not_before)?, ..way })
    }

    /// The search's nodes are only a sketch. What counts is the timing of the path that is made of them.
    fn detour(
        &mut self,
        reservations: &ReservationTable,
        trip: &Trip<'_>,
        alone: &Plan,
        not_before: f64,
    ) -> Option<TimedPlan> {
        let stops = self.detours.find(reservations, trip)?;
        let promised = stops[stops.len() - 1].span[0];
        let agent = &trip.planned.agent;
        let pricer = Pricer::new(&agent.costmap);
        let taut = pull(reservations, trip, &pricer, &stops);
        let is_smooth = agent.request.options.shape == PathShape::Smooth;
        let mut best: Option<TimedPlan> = None;
        for (stops, is_rounded) in [(&taut, true), (&taut, false), (&stops, false)]
            .into_iter()
            .skip(usize::from(!is_smooth))
        {
            let Some(vertices) = self.vertices(trip, &pricer, stops) else { continue };
            let vertices = if is_rounded { rounded(&pricer, &vertices) } else { vertices };
            let plan = rerouted(alone, &agent.costmap, &agent.request, vertices);
            let way = plan.and_then(|plan| {
                self.timed(reservations, trip.robot, trip.planned.way(plan), not_before)
            });
            best = best
                .into_iter()
                .chain(way)
                .min_by(|a, b| a.track.arrival().total_cmp(&b.track.arrival()));
            if best.as_ref().is_some_and(|way| way.track.arrival() <= promised + TOLERATED_DELAY) {
                break;
            }
        }
        best
    }

    /// A safe polyline through the stops, which follows the grid where a line will not do.
    fn vertices(
        &mut self,
        trip: &Trip<'_>,
        pricer: &Pricer<'_>,
        stops: &[Stop],
    ) -> Option<Vec<GridPoint>> {
        let costmap = &trip.planned.agent.costmap;
        let mut vertices = vec![stops[0].at];
        for pair in stops.windows(2) {
            if !pricer.is_clear(pair[0].at, pair[1].at) {
                let astar = &mut self.planner.searcher.astar;
                let found = astar.find(
                    costmap,
                    [pair[0].node, pair[1].node],
                    u32::MAX,
                    Interrupt::default(),
                );
                vertices.extend(found.ok()??.corners.iter().map(|node| node.grid_point()));
            }
            vertices.push(pair[1].at);
        }
        vertices.dedup_by(|a, b| (*a - *b).norm() < SAME_PLACE);
        crate::search::one_way::made_lawful(costmap, vertices)
    }
}

/// Leaves out the stops that a straight line can pass without meeting anyone.
fn pull(
    reservations: &ReservationTable,
    trip: &Trip<'_>,
    pricer: &Pricer<'_>,
    stops: &[Stop],
) -> Vec<Stop> {
    let mut prices = vec![0.0];
    for pair in stops.windows(2) {
        prices.push(prices[prices.len() - 1] + pricer.price(pair[0].at, pair[1].at));
    }
    let resolution = trip.planned.agent.costmap.geometry().resolution();
    let is_good = |first: usize, last: usize| {
        let (from, to) = (stops[first], stops[last]);
        let count = ((to.at - from.at).norm() * resolution / PIECE).ceil().max(1.0);
        let pace = (to.span[0] - from.span[1]) / count;
        let is_free = |index: u32| {
            let time = from.span[1] + pace * f64::from(index);
            let reservation = trip.reservation(from.at.lerp(&to.at, f64::from(index) / count));
            reservations.is_free(reservation, [time - pace - trip.pad(), time + pace + trip.pad()])
        };
        pricer.price(from.at, to.at) <= (1.0 + STRAIGHTER) * (prices[last] - prices[first])
            && pricer.is_clear(from.at, to.at)
            && (0..=count as u32).all(is_free)
    };
    let (mut kept, mut first) = (vec![stops[0]], 0);
    while first + 1 < stops.len() {
        // The stride doubles while lines are good, and then halves.
        let (mut last, mut stride, mut is_growing) = (first + 1, 1, true);
        while stride > 0 && last + 1 < stops.len() {
            let next = (last + stride).min(stops.len() - 1);
            let is_good = is_good(first, next);
            last = if is_good { next } else { last };
            is_growing &= is_good;
            stride = if is_growing { 2 * stride } else { stride / 2 };
        }
        kept.push(stops[last]);
        first = last;
    }
    kept
}

/// Those that stay for good where a robot wants to end.
pub(super) fn on_the_goal(
    reservations: &ReservationTable,
    robot: usize,
    planned: &PlannedAgent,
) -> Vec<usize> {
    let (goal, mut found) = (planned.agent.at_its_goal(&planned.committed.body), Vec::new());
    // One that is all but there may stand closer to a neighbour than their margins.
    let mut end = goal.end().clone();
    end.shortfall = planned
        .committed
        .end()
        .shortfall
        .filter(|_| (end.at - planned.committed.end().at).norm() < PIECE);
    reservations.resting_on(Reservation::of_joint(robot, &end), &mut found);
    found
}
