//! Adds the lanes for one trip. They follow its free route, and take what lanes there are on the way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use std::f64::consts::TAU;

use nalgebra::Vector2;
use rustc_hash::FxHashMap;
use wideberth_core::{Costmap, Pose, ZoneKind};

use super::driving::{Side, can_spin, is_open, is_plausible, is_too_sharp};
use super::graph::Facing;
use super::network::{Ends, Network, road};
use super::segments::{Point, SAME, Segment, crossing, crowd, distance, foot, too_close};

/// In metres of new lane: what a node costs, and one at which the robot cannot make every turn.
const NODE: f64 = 0.6;
const TIGHT_NODE: f64 = 3.0;
/// The metres beside the route within which nodes and lanes are used.
const CORRIDOR: f64 = 2.5;
/// A new lane keeps these metres from the nodes that it does not end at.
const APART: f64 = 0.3;
/// It leaves the robot this much room, or nearly all that its route has.
const BERTH: f64 = 0.2;

/// A metre of it costs at most this many times one of its route, so it keeps out of zones that the route avoids.
const DEARER: f64 = 1.3;

/// How a route is followed.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// The factor on lanes that are there.
    pub(super) discount: f64,
    /// The metres between the points of the route that may become nodes.
    pub(super) spacing: f64,
    /// Those of the longest new lane. The search tries all pairs of points within that.
    pub(super) longest: f64,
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

impl Stop {
    /// One bit of 32 for the heading at which the robot comes, or all where that does not matter.
    fn headings(&self, side: Side) -> u32 {
        if self.is_roomy { u32::MAX } else { 1 << (((side.yaw / TAU + 1.0) * 32.0) as u32 % 32) }
    }
}

/// A way to a stop.
#[derive(Clone, Copy)]
struct Visit {
    stop: usize,
    /// The index of the visit before.
    before: Option<usize>,
    side: Option<Side>,
    /// Whether it takes a new lane.
    is_new: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Node(usize),
    /// A point of the lane between these nodes.
    OnLane(Ends),
    Free,
}

struct Laying<'n, 'a> {
    network: &'n Network<'a>,
    manner: Manner,
    stops: Vec<Stop>,
    /// The clearance of each step of the route.
    room: Vec<f64>,
    /// What a metre of each costs the planner, if there are zones to avoid or prefer.
    prices: Vec<f64>,
    /// The lanes near the route.
    near: Vec<Ends>,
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
        let is_on = |lane: &Ends| distance(network.line(*lane), stop.at) < SAME;
        let known = network.nodes.iter().position(|node| (node - stop.at).norm() < SAME);
        let node = match (stop.kind, known, network.lanes.iter().copied().find(is_on)) {
            (Kind::Node(node), ..) | (_, Some(node), _) => node,
            (_, _, Some(lane)) => network.split(lane, stop.at),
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
        let line = network.line([from, to]);
        let crossings = network
            .lanes
            .iter()
            .filter_map(|&lane| Some((crossing(line, network.line(lane))?, lane)));
        let first =
            crossings.min_by(|a, b| (a.0 - line[0]).norm().total_cmp(&(b.0 - line[0]).norm()));
        let next = first.map_or(to, |(at, ends)| network.split(ends, at));
        if !network.lanes.contains(&[from, next]) {
            network.lanes.push([from, next]);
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
        let is_near = |lane: &Ends| {
            points.iter().any(|&point| distance(network.line(*lane), point) < 2.0 * CORRIDOR)
        };
        let near: Vec<Ends> = network.lanes.iter().copied().filter(is_near).collect();

        let has_prices = costmap
            .zones()
            .iter()
            .any(|zone| matches!(zone.kind(), ZoneKind::Avoid(_) | ZoneKind::Prefer(_)));

        let mut stops = Vec::new();
        // No lane leads through a place that the trip is not for.
        for node in places.into_iter().chain(network.places()..network.nodes.len()) {
            let (distance, along) = nearest(network.nodes[node]);
            stops.extend((distance < CORRIDOR).then_some(Stop {
                at: network.nodes[node],
                kind: Kind::Node(node),
                along,
                is_roomy: network.is_roomy[node],
            }));
        }
        let apart = if manner.is_tidy { 2.0 * APART } else { APART / 6.0 };
        let is_clear_of_nodes =
            |at: Point| network.nodes.iter().all(|node| (node - at).norm() > apart);
        // A route may run along another place's approach, which a lane must go round.
        for [a, b] in near
            .iter()
            .filter(|&&lane| network.is_an_approach(lane))
            .map(|&lane| network.line(lane))
        {
            let aside =
                Vector2::new(b.y - a.y, a.x - b.x).normalize() * (costmap.robot().width() + APART);
            for at in [a + aside, b + aside]
                .into_iter()
                .filter(|_| nearest(a).0.max(nearest(b).0) < 2.0 * APART)
            {
                let stop = Stop { at, kind: Kind::Free, along: nearest(at).1, is_roomy: true };
                stops.extend((can_spin(costmap, at) && is_clear_of_nodes(at)).then_some(stop));
            }
        }
        for (along, &point) in points.iter().enumerate() {
            let feet = near.iter().map(|&lane| (foot(network.line(lane), point), lane));
            let closest = feet.min_by(|a, b| (a.0 - point).norm().total_cmp(&(b.0 - point).norm()));
            let gap = closest.map_or(f64::INFINITY, |(at, _)| (at - point).norm());
            let on_a_lane = closest
                .filter(|&(_, lane)| gap < CORRIDOR && !network.is_an_approach(lane))
                .map(|(at, lane)| (at, Kind::OnLane(lane)));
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
            prices: points
                .windows(2)
                .filter(|_| has_prices)
                .map(|step| price_of_a_metre(costmap, [step[0], step[1]]))
                .collect(),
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
        let (mut visits, mut is_reached) = (Vec::<Visit>::new(), vec![0u32; stops.len()]);
        let mut can_lay = FxHashMap::default();
        while let Some(Reverse((_, bits, stop, step))) = queue.pop() {
            let mut visit =
                Visit { stop, before: None, side: network.standing(places[0]), is_new: false };
            if let Some((before, lane)) = step {
                let from = visits[before].stop;
                let facing =
                    lane.map_or(Facing::Along(0.0), |lane| network.facing(self.near[lane]));
                let side = Side::new([stops[from].at, stops[stop].at], facing);
                let fits = |stop: usize, before: Option<Side>, after: Option<Side>| {
                    stops[stop].is_roomy
                        || before.zip(after).is_none_or(|(a, b)| network.can_turn(a, b))
                };
                let heading = stops[stop].headings(side);
                let is_open = is_reached[stop] & heading == 0
                    && (lane.is_some()
                        || *can_lay
                            .entry([from, stop])
                            .or_insert_with(|| self.can_lay(stops[from], stops[stop])))
                    && fits(from, visits[before].side, Some(side))
                    && (stop != 1 || fits(1, Some(side), network.standing(places[1])));
                if !is_open {
                    continue;
                }
                is_reached[stop] |= heading;
                visit =
                    Visit { stop, before: Some(before), side: Some(side), is_new: lane.is_none() };
            }
            is_reached[0] = u32::MAX;
            visits.push(visit);
            if stop == 1 {
                let back = std::iter::successors(Some(visit), |it| Some(visits[it.before?]));
                let mut way: Vec<_> = back.map(|it| (stops[it.stop], it.is_new)).collect();
                way.reverse();
                return Some(way);
            }
            let own = self.lanes_from(stops[stop]);
            for next in (0..stops.len()).filter(|&next| is_reached[next] != u32::MAX) {
                let onward = || Side::new([stops[stop].at, stops[next].at], Facing::Along(0.0));
                if let Some((cost, lane)) = self.step(stops[stop], stops[next], &own)
                    && (lane.is_some()
                        || visit
                            .side
                            .is_none_or(|side| !is_too_sharp(network.costmap, side, onward())))
                {
                    let cost = f64::from_bits(bits) + cost;
                    let step = Some((visits.len() - 1, lane));
                    queue.push(Reverse((
                        (cost + to_go(next)).to_bits(),
                        cost.to_bits(),
                        next,
                        step,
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
            let [first, last] = network.line(self.near[*lane]);
            way.dot(&(last - first)) > 0.0
        };
        if let Some(lane) = shared().find(leads_there) {
            return Some((self.manner.discount * way.norm() + node, Some(lane)));
        }
        let has_an_approach =
            |stop: Stop| matches!(stop.kind, Kind::Node(node) if network.has_an_approach(node));
        // The way back along a lane adds no road.
        let factor = if shared().next().is_some() { self.manner.discount } else { 1.0 };
        let is_possible = (SAME..self.manner.longest).contains(&way.norm())
            && to.along + 4 >= from.along
            && !has_an_approach(from)
            && !has_an_approach(to);
        is_possible.then_some((factor * way.norm() + node + NODE / 2.0, None))
    }

    /// Whether the robot could make the turns at a crossing. A car's arcs also need the lanes beside it.
    fn can_cross(&self, line: Segment, lane: Ends, at: Point) -> bool {
        let (costmap, ends) = (self.network.costmap, [line, self.network.line(lane)]);
        match costmap.robot().turning_radius {
            0.0 => can_spin(costmap, at),
            _ if !self.manner.is_faultless => true,
            radius => ends.iter().flatten().all(|end| (end - at).norm() > 1.2 * radius),
        }
    }

    fn can_lay(&self, from: Stop, to: Stop) -> bool {
        let (network, costmap, line) = (self.network, self.network.costmap, [from.at, to.at]);
        let (width, side) = (costmap.robot().width(), Side::new(line, Facing::Along(0.0)));
        let is_a_way_back = self.near.iter().any(|&lane| holds(lane, from) && holds(lane, to));
        if !is_a_way_back {
            let part = from.along.min(to.along).saturating_sub(1)
                ..(from.along.max(to.along) + 1).min(self.room.len());
            let prices = self.prices.get(part.clone()).unwrap_or_default();
            let is_dear = || {
                price_of_a_metre(costmap, line) * prices.len() as f64
                    > DEARER * prices.iter().sum::<f64>()
            };
            let spare = self.room[part]
                .iter()
                .fold(BERTH, |least, room| least.min(0.8 * (room - width / 2.0)));
            let has_room = || {
                costmap
                    .clearance(line)
                    .is_none_or(|nearest| nearest.distance >= width / 2.0 + spare)
            };
            let passes_a_node = |lane: Ends| {
                let is_beside = |&at: &Point| {
                    line.iter().all(|end| (end - at).norm() > SAME)
                        && distance(line, at) < if self.manner.is_tidy { APART } else { 5.0 * SAME }
                };
                network.line(lane).iter().any(is_beside)
            };
            let is_crossed_badly = |lane: Ends| {
                let is_bad =
                    |at: Point| network.is_an_approach(lane) || !self.can_cross(line, lane, at);
                crossing(line, network.line(lane)).is_some_and(is_bad)
            };
            if self.near.iter().any(|&lane| passes_a_node(lane) || is_crossed_badly(lane))
                || self.manner.is_tidy && !has_room()
                || self.manner.is_faultless && !prices.is_empty() && is_dear()
            {
                return false;
            }
        }
        let is_crowded = |lane: Ends| {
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
            let meeting =
                self.near.iter().copied().filter(|&lane| !stop.is_roomy && holds(lane, stop));
            meeting.into_iter().all(|lane| {
                let [a, b] = network.line(lane);
                let other = Side::new(
                    if is_first { [a, stop.at] } else { [stop.at, b] },
                    network.facing(lane),
                );
                let (before, after) = if is_first { (other, side) } else { (side, other) };
                other.line[0] == other.line[1]
                    || !is_plausible(costmap, &before, &after)
                    || network.can_turn(before, after)
            })
        };
        !self.near.iter().copied().any(is_crowded)
            && is_open(costmap, line)
            && turns_fit(from, true)
            && turns_fit(to, false)
    }
}

fn price_of_a_metre(costmap: &Costmap, line: Segment) -> f64 {
    costmap.price(line) / (line[1] - line[0]).norm().max(SAME)
}

fn holds(lane: Ends, stop: Stop) -> bool {
    match stop.kind {
        Kind::Node(node) => lane.contains(&node),
        Kind::OnLane(other) => road(lane) == road(other),
        Kind::Free => false,
    }
}
