//! Adds the lanes for one trip. They follow its free route, and take what lanes there are on the way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wideberth_core::Pose;

use super::driving::{Side, can_spin, is_plausible, sweep};
use super::graph::{Facing, Lane};
use super::network::Network;
use super::segments::{Point, SAME, Segment, crossing, foot, too_close};

/// In metres of new lane: what a node costs, and one at which the robot cannot make every turn.
const NODE: f64 = 0.6;
const TIGHT_NODE: f64 = 3.0;
/// The factor on the way back along a lane, so that each way gets its own where there is room.
const HEAD_ON: f64 = 1.25;
/// The metres beside the route within which nodes and lanes are used.
const CORRIDOR: f64 = 2.5;
/// A new lane keeps these metres from the nodes that it does not end at.
const APART: f64 = 0.3;
/// It leaves the robot this much room, or nearly all that its route has.
const BERTH: f64 = 0.2;
/// The metres from which a lane keeps to its route's side, and those of the longest.
const LONG: f64 = 8.0;
const LONGEST: f64 = 30.0;
/// Lanes that meet at a node are at least these radians apart.
const NARROWEST_FORK: f64 = 0.26;

/// How a route is followed.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// The factor on lanes that are there.
    pub(super) discount: f64,
    /// The metres between the points of the route that may become nodes.
    pub(super) spacing: f64,
    /// Whether new lanes must keep clear of the others, as a tidy graph's do.
    pub(super) is_tidy: bool,
    /// Whether they must at least be such that the check has no warning for them.
    pub(super) is_faultless: bool,
}

/// Where the trip could pass.
#[derive(Clone, Copy)]
struct Stop {
    at: Point,
    kind: Kind,
    /// The index of the nearest point of the route.
    along: usize,
    is_roomy: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Node(usize),
    /// A point of the lane between these nodes.
    OnLane([usize; 2]),
    Free,
}

struct Laying<'n, 'a> {
    network: &'n Network<'a>,
    manner: Manner,
    stops: Vec<Stop>,
    /// The route.
    points: Vec<Point>,
    /// The clearance of each of its steps.
    room: Vec<f64>,
    /// The lanes near the route.
    near: Vec<&'n Lane>,
}

/// Says whether it found a way. `route` leads from the first place to the second.
pub(super) fn lay(
    network: &mut Network<'_>,
    places: [usize; 2],
    route: &[Pose],
    manner: Manner,
) -> bool {
    let Some(stops) = Laying::new(network, places, route, manner).search(places) else {
        return false;
    };
    let mut last = None;
    for (stop, is_new) in stops {
        let is_on = |lane: &&Lane| (foot(network.line(lane), stop.at) - stop.at).norm() < SAME;
        let known =
            (0..network.graph.nodes.len()).find(|&node| (network.at(node) - stop.at).norm() < SAME);
        let node = match (stop.kind, known, network.graph.lanes.iter().find(is_on)) {
            (Kind::Node(node), ..) | (_, Some(node), _) => node,
            (_, _, Some(lane)) => network.split(lane.ends, stop.at),
            _ => network.add_node(stop.at),
        };
        if let Some(from) = last.replace(node).filter(|_| is_new) {
            join(network, from, node);
        }
    }
    true
}

/// A lane, with a node wherever it crosses another.
fn join(network: &mut Network<'_>, mut from: usize, to: usize) {
    while from != to {
        let line = [from, to].map(|node| network.at(node));
        let crossings = network
            .graph
            .lanes
            .iter()
            .filter_map(|lane| Some((crossing(line, network.line(lane))?, lane.ends)));
        let first =
            crossings.min_by(|a, b| (a.0 - line[0]).norm().total_cmp(&(b.0 - line[0]).norm()));
        let next = first.map_or(to, |(at, ends)| network.split(ends, at));
        if network.graph.lanes.iter().all(|lane| lane.ends != [from, next]) {
            network.graph.lanes.push(Lane::new("", [from, next]));
        }
        from = next;
    }
}

impl<'n, 'a> Laying<'n, 'a> {
    fn new(network: &'n Network<'a>, places: [usize; 2], route: &[Pose], manner: Manner) -> Self {
        let costmap = network.costmap;
        let mut points: Vec<Point> = route.iter().map(|pose| pose.position).collect();
        points.dedup_by(|next, last| (*next - *last).norm() < manner.spacing);
        points.extend(route.last().map(|pose| pose.position));
        let clearance = |step: &[Point]| {
            costmap
                .clearance(step.iter().copied())
                .map_or(f64::INFINITY, |nearest| nearest.distance)
        };
        let nearest = |at: Point| {
            points
                .iter()
                .map(|point| (point - at).norm())
                .zip(0..)
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap_or_default()
        };
        let is_near = |lane: &&Lane| {
            points
                .iter()
                .any(|&point| (foot(network.line(lane), point) - point).norm() < 2.0 * CORRIDOR)
        };
        let near: Vec<&Lane> = network.graph.lanes.iter().filter(is_near).collect();

        let mut stops = Vec::new();
        // No lane leads through a place that the trip is not for.
        for node in places.into_iter().chain(network.places()..network.graph.nodes.len()) {
            let (distance, along) = nearest(network.at(node));
            stops.extend((distance < CORRIDOR).then_some(Stop {
                at: network.at(node),
                kind: Kind::Node(node),
                along,
                is_roomy: network.is_roomy[node],
            }));
        }
        let apart = if manner.is_tidy { 2.0 * APART } else { APART / 6.0 };
        let is_clear_of_nodes =
            |at: Point| network.graph.nodes.iter().all(|node| (node.at - at).norm() > apart);
        for (along, &point) in points.iter().enumerate() {
            let feet = near.iter().map(|lane| (foot(network.line(lane), point), *lane));
            let closest = feet.min_by(|a, b| (a.0 - point).norm().total_cmp(&(b.0 - point).norm()));
            let gap = closest.map_or(f64::INFINITY, |(at, _)| (at - point).norm());
            let on_a_lane = closest
                .filter(|(_, lane)| gap < CORRIDOR && !network.is_an_approach(lane))
                .map(|(at, lane)| (at, Kind::OnLane(lane.ends)));
            for (at, kind) in
                on_a_lane.into_iter().chain((gap > apart / 2.0).then_some((point, Kind::Free)))
            {
                stops.extend(is_clear_of_nodes(at).then(|| Stop {
                    at,
                    kind,
                    along,
                    is_roomy: can_spin(costmap, at),
                }));
            }
        }
        Self {
            network,
            manner,
            stops,
            room: points.windows(2).map(clearance).collect(),
            points,
            near,
        }
    }

    /// The stops from the first place to the second, each with whether a new lane leads to it.
    fn search(&self, places: [usize; 2]) -> Option<Vec<(Stop, bool)>> {
        let (stops, network) = (&self.stops, self.network);
        let to_go =
            |stop: usize| self.manner.discount.min(1.0) * (stops[stop].at - stops[1].at).norm();
        // A new lane is tested only once it is the best way to its stop. Each entry has the estimate and the cost as bits.
        let mut queue = BinaryHeap::from([Reverse((0, 0, 0, None::<(usize, Option<usize>)>))]);
        let mut reached: Vec<Option<(usize, Option<Side>, bool)>> = vec![None; stops.len()];
        while let Some(Reverse((_, bits, stop, step))) = queue.pop() {
            if reached[stop].is_some() {
                continue;
            }
            reached[stop] = Some((stop, network.standing(places[0]), false));
            if let Some((from, lane)) = step {
                let line = [stops[from].at, stops[stop].at];
                let side =
                    Side::new(line, lane.map_or(Facing::Along(0.0), |lane| self.near[lane].facing));
                let fits = |stop: usize, before: Option<Side>, after: Option<Side>| {
                    stops[stop].is_roomy
                        || before.zip(after).is_none_or(|(a, b)| network.can_turn(a, b))
                };
                let is_open = (lane.is_some() || self.can_lay(stops[from], stops[stop]))
                    && fits(from, reached[from].and_then(|it| it.1), Some(side))
                    && (stop != 1 || fits(1, Some(side), network.standing(places[1])));
                reached[stop] = is_open.then_some((from, Some(side), lane.is_none()));
            }
            if reached[1].is_some() {
                let back = std::iter::successors(Some(1), |&stop| {
                    Some(reached[stop]?.0).filter(|&from| from != stop)
                });
                let mut way: Vec<_> =
                    back.map(|stop| (stops[stop], reached[stop].is_some_and(|it| it.2))).collect();
                way.reverse();
                return Some(way);
            }
            let own = self.lanes_from(stops[stop]);
            for next in
                (0..stops.len()).filter(|&next| reached[stop].is_some() && reached[next].is_none())
            {
                if let Some((cost, lane)) = self.step(stops[stop], stops[next], &own) {
                    let cost = f64::from_bits(bits) + cost;
                    queue.push(Reverse((
                        (cost + to_go(next)).to_bits(),
                        cost.to_bits(),
                        next,
                        Some((stop, lane)),
                    )));
                }
            }
        }
        None
    }

    /// The indices of the near lanes that a stop lies on, or at an end of.
    fn lanes_from(&self, stop: Stop) -> Vec<usize> {
        (0..self.near.len()).filter(|&lane| holds(self.near[lane], stop)).collect()
    }

    /// Its cost, and the lane that it takes unless it needs a new one.
    fn step(&self, from: Stop, to: Stop, own: &[usize]) -> Option<(f64, Option<usize>)> {
        let (network, way) = (self.network, to.at - from.at);
        let node = match to.kind {
            Kind::Node(_) => 0.0,
            _ if to.is_roomy => NODE,
            _ => TIGHT_NODE,
        };
        let shared = || own.iter().copied().filter(|&lane| holds(self.near[lane], to));
        let leads_there = |lane: &usize| {
            way.dot(&(network.at(self.near[*lane].ends[1]) - network.at(self.near[*lane].ends[0])))
                > 0.0
        };
        if let Some(lane) = shared().find(leads_there) {
            return Some((self.manner.discount * way.norm() + node, Some(lane)));
        }
        let has_an_approach = |stop: Stop| matches!(stop.kind, Kind::Node(node) if network.entries.get(node).is_some_and(|&entry| entry != node));
        let factor = if shared().next().is_some() { HEAD_ON } else { 1.0 };
        let is_possible = (SAME..LONGEST).contains(&way.norm())
            && to.along + 4 >= from.along
            && !has_an_approach(from)
            && !has_an_approach(to);
        is_possible.then_some((factor * way.norm() + node + NODE / 2.0, None))
    }

    /// Whether a long lane between two points of the route cuts across it, and so takes the room of the way back.
    fn leaves_its_side(&self, from: Stop, to: Stop) -> bool {
        let is_on_the_route = |stop: Stop| (self.points[stop.along] - stop.at).norm() < APART;
        let middle = self.points[from.along.midpoint(to.along)];
        (to.at - from.at).norm() > LONG
            && is_on_the_route(from)
            && is_on_the_route(to)
            && (foot([from.at, to.at], middle) - middle).norm() > APART
    }

    fn can_lay(&self, from: Stop, to: Stop) -> bool {
        let (network, costmap, line) = (self.network, self.network.costmap, [from.at, to.at]);
        let (width, side) = (costmap.robot().width(), Side::new(line, Facing::Along(0.0)));
        let is_a_way_back = self.near.iter().any(|lane| holds(lane, from) && holds(lane, to));
        if self.manner.is_tidy && self.leaves_its_side(from, to) {
            return false;
        }
        if !is_a_way_back {
            let stretch = &self.room[from.along.min(to.along).saturating_sub(1)
                ..(from.along.max(to.along) + 1).min(self.room.len())];
            let spare =
                stretch.iter().fold(BERTH, |least, room| least.min(0.8 * (room - width / 2.0)));
            let has_room = || {
                costmap
                    .clearance(line)
                    .is_none_or(|nearest| nearest.distance >= width / 2.0 + spare)
            };
            let passes_a_node = |lane: &&Lane| {
                let is_beside = |&at: &Point| {
                    line.iter().all(|end| (end - at).norm() > SAME)
                        && (foot(line, at) - at).norm()
                            < if self.manner.is_tidy { APART } else { 5.0 * SAME }
                };
                network.line(lane).iter().any(is_beside)
            };
            let is_crossed_badly = |lane: &&Lane| {
                let is_bad = |at: Point| {
                    network.is_an_approach(lane)
                        || !can_spin(costmap, at) && costmap.robot().turning_radius == 0.0
                };
                crossing(line, network.line(lane)).is_some_and(is_bad)
            };
            if self.near.iter().any(|lane| passes_a_node(lane) || is_crossed_badly(lane))
                || self.manner.is_tidy && !has_room()
            {
                return false;
            }
        }
        let is_crowded = |lane: &&Lane| {
            let other = network.line(lane);
            let is_too_close =
                || too_close(line, other, width).or(too_close(other, line, width)).is_some();
            // A narrow fork of opposite lanes is too close as soon as a later node splits one of them.
            let is_opposite = (line[1] - line[0]).dot(&(other[1] - other[0])) < 0.0;
            self.manner.is_faultless && is_too_close()
                || (self.manner.is_tidy || self.manner.is_faultless && is_opposite)
                    && !is_a_way_back
                    && crowd(line, other, width)
        };
        // Every turn between it and the lanes at its ends must be one that the robot can make.
        let turns_fit = |stop: Stop, is_first: bool| {
            let meeting = self.near.iter().filter(|lane| !stop.is_roomy && holds(lane, stop));
            meeting.into_iter().all(|lane| {
                let [a, b] = network.line(lane);
                let other =
                    Side::new(if is_first { [a, stop.at] } else { [stop.at, b] }, lane.facing);
                let (before, after) = if is_first { (other, side) } else { (side, other) };
                other.line[0] == other.line[1]
                    || !is_plausible(costmap, &before, &after)
                    || network.can_turn(before, after)
            })
        };
        !self.near.iter().any(is_crowded)
            && sweep(costmap, &line, Facing::Along(0.0)).violations.is_empty()
            && turns_fit(from, true)
            && turns_fit(to, false)
    }
}

fn holds(lane: &Lane, stop: Stop) -> bool {
    match stop.kind {
        Kind::Node(node) => lane.ends.contains(&node),
        Kind::OnLane([a, b]) => lane.ends == [a, b] || lane.ends == [b, a],
        Kind::Free => false,
    }
}

/// Whether a new lane runs nearly along another, in either direction, closer than robots can pass.
fn crowd(line: Segment, other @ [a, b]: Segment, width: f64) -> bool {
    let (own, theirs) = ((line[1] - line[0]).normalize(), (b - a).normalize());
    if own.perp(&theirs).abs() > NARROWEST_FORK {
        return false;
    }
    let [first, last] =
        [a, b].map(|end| own.dot(&(end - line[0])).clamp(0.0, (line[1] - line[0]).norm()));
    let gap = |metres: f64| (foot(other, line[0] + own * metres) - (line[0] + own * metres)).norm();
    (last - first).abs() > APART
        && (gap(first).min(gap(last)) < width || crossing(line, other).is_some())
}
