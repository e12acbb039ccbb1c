//! The best way for one robot among the tracks of the others: its own path with waits, or a detour.

use super::board::{Board, Claim};
use super::detour::{Detours, MARGIN, Stop, Trip};
use super::mover::{Mover, Way};
use super::timing::with_waits;
use super::track::PIECE;
use crate::map::GridPoint;
use crate::plan::one_way;
use crate::search::Interrupt;
use crate::shape::{Pricer, rounded};
use crate::tolerance::SAME_PLACE;
use crate::{Plan, Planner, Pose, Request, Shape};

/// A robot keeps its own path if waiting costs it no more than this many seconds.
pub(super) const BEARABLE: f64 = 0.4;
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
        board: &Board,
        robot: usize,
        mover: &mut Mover,
        not_before: f64,
    ) -> Option<Way> {
        let alone = mover.plan_alone(&mut self.planner).as_ref().ok()?.clone();
        let mut in_the_way = Vec::new();
        board.resting_on(Claim::of_joint(robot, alone.track.end()), &mut in_the_way);
        if !in_the_way.is_empty() {
            return None;
        }
        let departs = mover.stub.arrival().max(not_before);
        let soonest = departs + alone.track.seconds() - mover.stub.seconds();
        let waiting = self.timed(board, robot, alone.clone(), not_before);
        let arrival = waiting.as_ref().map_or(f64::INFINITY, |way| way.track.arrival());
        if arrival - soonest <= BEARABLE || !mover.traveller.request.via.is_empty() {
            return waiting;
        }
        let costmap = &mover.traveller.costmap;
        let poses = alone.plan.guaranteed_poses();
        let ends =
            [0, poses.len() - 1].map(|end| costmap.geometry().grid_point(poses[end].position));
        let Some(ways) = one_way::connect(costmap, ends[0], ends[1]) else { return waiting };
        let margins = if costmap.options().steers() { &STEERING_MARGINS[..] } else { &[MARGIN] };
        let nodes = ways.map(|way| way.node);
        let detour = margins.iter().find_map(|&margin| {
            let trip =
                Trip { robot, mover, ends, nodes, departs, most_lost: arrival - soonest, margin };
            self.detour(board, &trip, &alone.plan, not_before)
        });
        detour.filter(|way| way.track.arrival() + BEARABLE / 2.0 < arrival).or(waiting)
    }

    fn timed(&mut self, board: &Board, robot: usize, way: Way, not_before: f64) -> Option<Way> {
        self.timed_pieces += way.track.pieces.len();
        Some(Way { track: with_waits(board, robot, way.track, not_before)?, ..way })
    }

    /// The search's nodes are only a sketch. What counts is the timing of the path that is made of them.
    fn detour(
        &mut self,
        board: &Board,
        trip: &Trip<'_>,
        alone: &Plan,
        not_before: f64,
    ) -> Option<Way> {
        let stops = self.detours.find(board, trip)?;
        let promised = stops[stops.len() - 1].span[0];
        let traveller = &trip.mover.traveller;
        let pricer = Pricer::new(&traveller.costmap);
        let taut = pull(board, trip, &pricer, &stops);
        if traveller.costmap.options().steers() {
            // Few waypoints give a smoother path, and many one that stays nearer to the sketch.
            return [(&taut, 3.0), (&taut, 0.5), (&stops, 1.0)].into_iter().find_map(
                |(stops, radii)| {
                    let request = by_way_of(trip, stops, radii * traveller.radius());
                    let plan = self.planner.plan(&traveller.costmap, &request).ok()?;
                    self.timed(board, trip.robot, trip.mover.way(plan), not_before)
                },
            );
        }
        let is_smooth = traveller.request.options.shape == Shape::Smooth;
        let mut best: Option<Way> = None;
        for (stops, is_rounded) in [(&taut, true), (&taut, false), (&stops, false)]
            .into_iter()
            .skip(usize::from(!is_smooth))
        {
            let Some(outline) = self.outline(trip, &pricer, stops) else { continue };
            let outline = if is_rounded { rounded(&pricer, &outline) } else { outline };
            let plan = alone.rerouted(&traveller.costmap, &traveller.request, outline);
            let way = plan
                .and_then(|plan| self.timed(board, trip.robot, trip.mover.way(plan), not_before));
            best = best
                .into_iter()
                .chain(way)
                .min_by(|a, b| a.track.arrival().total_cmp(&b.track.arrival()));
            if best.as_ref().is_some_and(|way| way.track.arrival() <= promised + BEARABLE) {
                break;
            }
        }
        best
    }

    /// A safe polyline through the stops, which follows the grid where a line will not do.
    fn outline(
        &mut self,
        trip: &Trip<'_>,
        pricer: &Pricer<'_>,
        stops: &[Stop],
    ) -> Option<Vec<GridPoint>> {
        let costmap = &trip.mover.traveller.costmap;
        let mut outline = vec![stops[0].at];
        for pair in stops.windows(2) {
            if !pricer.is_clear(pair[0].at, pair[1].at) {
                let astar = &mut self.planner.searcher.astar;
                let found =
                    astar.find(costmap, pair[0].node, pair[1].node, false, Interrupt::default());
                outline.extend(found.ok()??.corners.iter().map(|node| node.grid_point()));
            }
            outline.push(pair[1].at);
        }
        outline.dedup_by(|a, b| (*a - *b).norm() < SAME_PLACE);
        Some(outline)
    }
}

/// Leaves out the stops that a straight line can pass without meeting anyone.
fn pull(board: &Board, trip: &Trip<'_>, pricer: &Pricer<'_>, stops: &[Stop]) -> Vec<Stop> {
    let mut prices = vec![0.0];
    for pair in stops.windows(2) {
        prices.push(prices[prices.len() - 1] + pricer.price(pair[0].at, pair[1].at));
    }
    let resolution = trip.mover.traveller.costmap.geometry().resolution();
    let is_good = |first: usize, last: usize| {
        let (from, to) = (stops[first], stops[last]);
        let count = ((to.at - from.at).norm() * resolution / PIECE).ceil().max(1.0);
        let pace = (to.span[0] - from.span[1]) / count;
        let is_free = |index: u32| {
            let time = from.span[1] + pace * f64::from(index);
            let claim = trip.claim(from.at.lerp(&to.at, f64::from(index) / count));
            board.is_free(claim, [time - pace - trip.pad(), time + pace + trip.pad()])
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
    let traveller = &trip.mover.traveller;
    let mut request = traveller.request.clone();
    request.options.use_final_approach_orientation = request.has_any_yaw(1);
    request.options.explain = false;
    request.any_yaw.retain(|&stop| stop == 0);
    for stop in stops {
        let at = traveller.costmap.geometry().world(stop.at);
        let before = request.via.last().unwrap_or(&request.start);
        if [before, &request.goal].iter().all(|pose| (pose.position - at).norm() > room) {
            request.via.push(Pose::new(at.x, at.y, 0.0));
            request.any_yaw.push(request.via.len());
        }
    }
    request
}
