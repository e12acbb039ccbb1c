//! The best way for one robot among the tracks of the others: its own path with waits, or a detour.

use super::agent::{PlannedAgent, TimedPlan};
use super::detour::{Detours, MARGIN, Stop, Trip};
use super::reservations::{Reservation, ReservationTable};
use super::timing::with_waits;
use super::track::PIECE;
use crate::map::GridPoint;
use crate::plan::rerouted;
use crate::search::Interrupt;
use crate::search::one_way;
use crate::smoothing::{Pricer, rounded};
use crate::tolerance::SAME_PLACE;
use crate::{PathShape, Plan, Planner, Pose, Request};

/// A robot keeps its own path if waiting costs it no more than this many seconds.
pub(super) const TOLERATED_DELAY: f64 = 0.4;
/// A straight line may cost this share more than the nodes that it leaves out.
const STRAIGHTER: f64 = 0.02;
/// A robot that steers cannot follow the nodes as closely, so these margins are tried in turn.
const STEERING_MARGINS: [f64; 3] = [0.3, 0.15, MARGIN];

#[derive(Default)]
pub(super) struct Router {
    pub(super) planner: Planner,
    detours: Detours,
    timed_pieces: usize,
}

impl Router {
    /// How much it has done, in nodes and pieces.
    pub(super) fn work(&self) -> usize {
        self.detours.work + self.timed_pieces
    }

    /// Past its released part, the robot sets off no earlier than `not_before`.
    pub(super) fn route(
        &mut self,
        reservations: &ReservationTable,
        robot: usize,
        planned: &mut PlannedAgent,
        not_before: f64,
    ) -> Option<TimedPlan> {
        let alone = planned.plan_alone(&mut self.planner).as_ref().ok()?.clone();
        let mut in_the_way = Vec::new();
        reservations.resting_on(Reservation::of_joint(robot, alone.track.end()), &mut in_the_way);
        if !in_the_way.is_empty() {
            return None;
        }
        let departs = planned.committed.arrival().max(not_before);
        let soonest = departs + alone.track.seconds() - planned.committed.seconds();
        let waiting = self.timed(reservations, robot, alone.clone(), not_before);
        let arrival = waiting.as_ref().map_or(f64::INFINITY, |way| way.track.arrival());
        if arrival - soonest <= TOLERATED_DELAY || !planned.agent.request.via.is_empty() {
            return waiting;
        }
        let costmap = &planned.agent.costmap;
        let poses = alone.plan.path.guaranteed_poses();
        let ends =
            [0, poses.len() - 1].map(|end| costmap.geometry().grid_point(poses[end].position));
        let Some(ways) = one_way::connect(costmap, ends[0], ends[1]) else { return waiting };
        let margins = if costmap.robot().steers() { &STEERING_MARGINS[..] } else { &[MARGIN] };
        let nodes = ways.map(|way| way.node);
        let detour = margins.iter().find_map(|&margin| {
            let trip =
                Trip { robot, planned, ends, nodes, departs, most_lost: arrival - soonest, margin };
            self.detour(reservations, &trip, &alone.plan, not_before)
        });
        detour.filter(|way| way.track.arrival() + TOLERATED_DELAY / 2.0 < arrival).or(waiting)
    }

    fn timed(
        &mut self,
        reservations: &ReservationTable,
        robot: usize,
        way: TimedPlan,
        not_before: f64,
    ) -> Option<TimedPlan> {
        self.timed_pieces += way.track.pieces.len();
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
        if agent.costmap.robot().steers() {
            // Few waypoints give a smoother path, and many one that stays nearer to the sketch.
            return [(&taut, 3.0), (&taut, 0.5), (&stops, 1.0)].into_iter().find_map(
                |(stops, radii)| {
                    let request = by_way_of(trip, stops, radii * agent.radius());
                    let plan = self.planner.plan(&agent.costmap, &request).ok()?;
                    self.timed(reservations, trip.robot, trip.planned.way(plan), not_before)
                },
            );
        }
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

/// The request of a robot that steers, with waypoints at those stops that are `room` apart.
fn by_way_of(trip: &Trip<'_>, stops: &[Stop], room: f64) -> Request {
    let agent = &trip.planned.agent;
    let mut request = agent.request.clone();
    request.options.use_final_approach_orientation = request.has_any_yaw(1);
    request.options.explain = false;
    request.any_yaw.retain(|&stop| stop == 0);
    // The planner itself finds the way between an approach and the sketch.
    let stations = agent.costmap.zones().stations().iter();
    let approaches = stations.filter_map(|at| Some((at.pose.position, at.approach?.length + room)));
    let ends = [request.start.position, request.goal.position];
    let at_the_ends: Vec<_> = approaches
        .filter(|(at, reach)| ends.iter().any(|end| (end - at).norm() < *reach))
        .collect();
    for stop in stops {
        let at = agent.costmap.geometry().world(stop.at);
        let before = request.via.last().unwrap_or(&request.start);
        if [before, &request.goal].iter().all(|pose| (pose.position - at).norm() > room)
            && at_the_ends.iter().all(|(station, reach)| (station - at).norm() > *reach)
        {
            request.via.push(Pose::new(at.x, at.y, 0.0));
            request.any_yaw.push(request.via.len());
        }
    }
    request
}
