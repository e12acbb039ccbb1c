//! A way round the other robots, in space and time: A* over the coarse graph, in which each node
//! counts once for each span in which it is free (SIPP, Phillips and Likhachev, 2011).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::agent::PlannedAgent;
use super::reservations::{Reservation, ReservationTable};
use super::track::{LEAD, PIECE, Span};
use crate::check::disc_passage;
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;
use crate::map::GridPoint;
use crate::robot::polygon::Corner;
use crate::search::graph::STRAIGHT;
use crate::search::{CostToGo, CostToGoMemory};

/// The weight of the estimate.
const HEURISTIC_WEIGHT: f64 = 1.25;
/// Metres that nodes keep from others beyond the radii, since the steps between them are not tested.
pub(super) const MARGIN: f64 = 0.06;

/// What is asked of one search.
pub(super) struct Trip<'a> {
    pub(super) robot: usize,
    pub(super) planned: &'a PlannedAgent,
    /// Safe positions, and the nodes that they are joined to.
    pub(super) ends: [GridPoint; 2],
    pub(super) nodes: [Node; 2],
    pub(super) departs: f64,
    /// A way is wanted only if it loses fewer seconds than this against the best on an empty map.
    pub(super) most_lost: f64,
    /// The most stays that the search expands.
    pub(super) effort: usize,
}

impl Trip<'_> {
    /// The room that the robot needs at a position. Its margin shrinks towards its ends, where
    /// others may stand close by.
    pub(super) fn reservation(&self, position: GridPoint) -> Reservation<'static> {
        let PlannedAgent { agent, committed, .. } = self.planned;
        let geometry = agent.costmap.geometry();
        let [behind, ahead] = self.ends.map(|end| (end - position).norm() * geometry.resolution());
        let shortfall = committed.end().shortfall.filter(|_| behind < LEAD / 2.0);
        let at: Corner = geometry.world(position).coords;
        Reservation::of_point(
            self.robot,
            at,
            committed.body.reach() + MARGIN * (behind.min(ahead) / LEAD).min(1.0),
            shortfall,
        )
    }

    /// Seconds that are kept free before and after the robot, since its track has only so many joints.
    pub(super) fn pad(&self) -> f64 {
        PIECE / self.planned.agent.speed
    }
}

/// A place on the way, with the times between which the robot is there.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub(super) at: GridPoint,
    pub(super) node: Node,
    pub(super) span: Span,
}

struct Place {
    at: GridPoint,
    /// The seconds that the rest of the way costs on an empty map.
    to_go: f64,
    intervals: Range<usize>,
}

/// The best way to a node during one of its free spans.
#[derive(Clone, Copy)]
struct SafeInterval {
    node: Node,
    at: GridPoint,
    /// In seconds: the waits, and the steps by their weights.
    cost: f64,
    /// When it left the stay before, and when it got here.
    span: Span,
    before: usize,
    is_closed: bool,
}

/// The memory of the searches.
#[derive(Default)]
pub(super) struct Detours {
    to_go: CostToGoMemory,
    places: FxHashMap<Node, Place>,
    /// These two run in parallel.
    free: Vec<Span>,
    intervals: Vec<SafeInterval>,
    /// The stays expanded so far, as a measure of work that is the same on every machine.
    pub(super) work: usize,
}

impl Detours {
    pub(super) fn find(
        &mut self,
        reservations: &ReservationTable,
        trip: &Trip<'_>,
    ) -> Option<Vec<Stop>> {
        let Self { to_go, places, free, intervals, work } = self;
        let (costmap, speed) = (&trip.planned.agent.costmap, trip.planned.agent.speed);
        let per_cell = costmap.geometry().resolution() / speed;
        let per_cost = per_cell * costmap.unit() / f64::from(STRAIGHT);
        let mut guide = CostToGo::new(costmap, to_go, trip.nodes, Flow::Backward, 0.0);
        let [first, last] = trip.nodes.map(|node| guide.standing_for(node));
        let limit = f64::from(guide.cost(first)?) * per_cost + trip.most_lost;

        free.clear();
        reservations.free_spans(trip.reservation(trip.ends[1]), 0.0, free);
        let goal_is_free_from = free.last().filter(|span| span[1] == f64::INFINITY)?[0];
        free.clear();
        reservations.free_spans(trip.reservation(trip.ends[0]), 0.0, free);
        let is_there_from = trip.planned.committed.arrival();
        free.retain(|span| span[0] <= is_there_from && is_there_from <= span[1]);
        free.first()?;
        let unreached = |node, at| SafeInterval {
            node,
            at,
            cost: f64::INFINITY,
            span: [0.0; 2],
            before: 0,
            is_closed: false,
        };
        places.clear();
        intervals.clear();
        intervals.push(SafeInterval {
            cost: 0.0,
            span: [trip.departs; 2],
            ..unreached(trip.nodes[0], trip.ends[0])
        });

        let mut queue = BinaryHeap::from([Reverse((0u64, 0))]);
        let mut steps = Vec::new();
        let give_up_at = *work + trip.effort;
        while let Some(Reverse((_, index))) = queue.pop().filter(|_| *work < give_up_at) {
            let interval = intervals[index];
            if std::mem::replace(&mut intervals[index].is_closed, true) {
                continue;
            }
            *work += 1;
            if index > 0 && interval.node == last && free[index][1] == f64::INFINITY {
                return Some(trace(intervals, index));
            }
            // The start is a place of its own, beside its node.
            steps.clear();
            steps.extend((index == 0).then_some((first, 0)));
            guide.steps(if index == 0 { first } else { interval.node }, |next, cost| {
                steps.push((next, cost))
            });
            for &(next, cost) in &steps {
                let place = places.entry(next).or_insert_with(|| {
                    let at = if next == last { trip.ends[1] } else { next.grid_point() };
                    let (known, to_go) = (free.len(), guide.cost(next));
                    if to_go.is_some() {
                        reservations.free_spans(trip.reservation(at), trip.pad(), free);
                    }
                    intervals.resize(free.len(), unreached(next, at));
                    Place {
                        at,
                        to_go: f64::from(to_go.unwrap_or(0)) * per_cost,
                        intervals: known..free.len(),
                    }
                });
                let seconds = match costmap.zones().is_empty() {
                    true => (place.at - interval.at).norm() * per_cell,
                    false => disc_passage(costmap, &[interval.at, place.at], speed).duration,
                };
                for other in place.intervals.clone() {
                    // Both ends of a step are taken for all of it.
                    let departs = interval.span[1].max(free[other][0]);
                    let arrives = departs + seconds;
                    let cost =
                        interval.cost + departs - interval.span[1] + f64::from(cost) * per_cost;
                    let early = (goal_is_free_from - arrives - place.to_go).max(0.0);
                    let least = cost + place.to_go + early;
                    let fits = arrives <= free[index][1].min(free[other][1]);
                    if fits
                        && least < limit
                        && cost < intervals[other].cost
                        && !intervals[other].is_closed
                    {
                        intervals[other] = SafeInterval {
                            cost,
                            span: [departs, arrives],
                            before: index,
                            ..intervals[other]
                        };
                        queue.push(Reverse((
                            (least + (HEURISTIC_WEIGHT - 1.0) * place.to_go).to_bits(),
                            other,
                        )));
                    }
                }
            }
        }
        None
    }
}

fn trace(intervals: &[SafeInterval], mut index: usize) -> Vec<Stop> {
    let mut stops = Vec::new();
    let mut leaves = intervals[index].span[1];
    loop {
        let SafeInterval { node, at, span, before, .. } = intervals[index];
        stops.push(Stop { at, node, span: [span[1], leaves] });
        if index == 0 {
            stops.reverse();
            return stops;
        }
        (index, leaves) = (before, span[0]);
    }
}
