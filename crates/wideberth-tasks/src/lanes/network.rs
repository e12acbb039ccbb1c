//! A graph of straight lanes while it is being made. Its first nodes are the site's places.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::f64::consts::PI;
use std::sync::{Mutex, PoisonError};

use wideberth_core::Costmap;

use super::driving::{Side, Turn, can_spin, turn};
use super::graph::{Facing, Lane, LaneGraph, LaneNode};
use super::segments::{Point, Segment};

/// The shortest trips from one place.
pub(super) struct Trips {
    /// To each place, with the last lane.
    pub(super) ends: Vec<Option<(f64, usize)>>,
    /// For each lane, the one before it.
    pub(super) before: Vec<Option<usize>>,
}

pub(super) struct Network<'a> {
    pub(super) costmap: &'a Costmap,
    pub(super) graph: LaneGraph,
    /// For each place, the node at which its approach begins, or else its own.
    pub(super) entries: Vec<usize>,
    /// For each node, whether the robot can make every turn there.
    pub(super) is_roomy: Vec<bool>,
    turns: Mutex<HashMap<[u64; 8], bool>>,
}

impl<'a> Network<'a> {
    /// The places with their approaches.
    pub(super) fn new(costmap: &'a Costmap) -> Self {
        let stations = costmap.zones().stations();
        let mut network = Self {
            costmap,
            graph: LaneGraph::default(),
            entries: Vec::new(),
            is_roomy: Vec::new(),
            turns: Mutex::default(),
        };
        for station in stations {
            let node = network.add_node(station.pose.position);
            let node = &mut network.graph.nodes[node];
            (node.name, node.yaw, node.parking) = (
                Some(station.name.clone()),
                station.has_yaw.then_some(station.pose.yaw),
                station.parking,
            );
        }
        for (place, station) in stations.iter().enumerate() {
            let entry = station.entry().map_or(place, |entry| network.add_node(entry.position));
            network.entries.push(entry);
            for (ends, is_way_in) in [([entry, place], true), ([place, entry], false)] {
                let facing =
                    |backwards: bool| Facing::Along(if backwards == is_way_in { PI } else { 0.0 });
                network.graph.lanes.extend(
                    station
                        .approach
                        .map(|it| Lane { facing: facing(it.backwards), ..Lane::new("", ends) }),
                );
            }
        }
        network
    }

    pub(super) fn places(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn at(&self, node: usize) -> Point {
        self.graph.nodes[node].at
    }

    pub(super) fn line(&self, lane: &Lane) -> Segment {
        lane.ends.map(|node| self.at(node))
    }

    pub(super) fn side(&self, lane: &Lane) -> Side {
        Side::new(self.line(lane), lane.facing)
    }

    pub(super) fn is_an_approach(&self, lane: &Lane) -> bool {
        lane.ends.iter().any(|&node| self.entries.get(node).is_some_and(|&entry| entry != node))
    }

    /// How a robot stands at a node, if that is a place with a yaw.
    pub(super) fn standing(&self, node: usize) -> Option<Side> {
        Some(Side::standing(self.at(node), self.graph.nodes[node].yaw?))
    }

    pub(super) fn add_node(&mut self, at: Point) -> usize {
        self.is_roomy.push(can_spin(self.costmap, at));
        self.graph.nodes.push(LaneNode { at, ..LaneNode::default() });
        self.graph.nodes.len() - 1
    }

    /// Puts a node on a lane, and on its way back.
    pub(super) fn split(&mut self, [a, b]: [usize; 2], at: Point) -> usize {
        let node = self.add_node(at);
        for index in 0..self.graph.lanes.len() {
            let lane = &mut self.graph.lanes[index];
            if lane.ends == [a, b] || lane.ends == [b, a] {
                let rest = Lane {
                    ends: [node, std::mem::replace(&mut lane.ends[1], node)],
                    ..lane.clone()
                };
                self.graph.lanes.push(rest);
            }
        }
        node
    }

    pub(super) fn can_turn(&self, before: Side, after: Side) -> bool {
        let ([a, b], c) = (before.line, after.line[1]);
        let key = [a.x, a.y, b.x, b.y, c.x, c.y, before.yaw, after.yaw].map(f64::to_bits);
        let turns = || self.turns.lock().unwrap_or_else(PoisonError::into_inner);
        let known = turns().get(&key).copied();
        known.unwrap_or_else(|| {
            let fits = matches!(turn(self.costmap, before, after), Turn::Fits);
            turns().insert(key, fits);
            fits
        })
    }

    /// `leaving` has the lanes out of each node.
    pub(super) fn trips_from(&self, place: usize, leaving: &[Vec<usize>]) -> Trips {
        let lanes = &self.graph.lanes;
        let mut trips = Trips { ends: vec![None; self.places()], before: vec![None; lanes.len()] };
        let (mut is_done, mut is_passed) =
            (vec![false; lanes.len()], vec![false; self.graph.nodes.len()]);
        let length =
            |lane: usize| (self.at(lanes[lane].ends[1]) - self.at(lanes[lane].ends[0])).norm();
        let fits = |node: usize, before: Option<Side>, after: Option<Side>| {
            self.is_roomy[node]
                || before.zip(after).is_none_or(|(before, after)| self.can_turn(before, after))
        };
        let first = leaving[place]
            .iter()
            .filter(|&&lane| fits(place, self.standing(place), Some(self.side(&lanes[lane]))));
        // No length is negative, so their bits are in their order.
        let mut queue: BinaryHeap<_> =
            first.map(|&lane| Reverse((length(lane).to_bits(), lane, None))).collect();
        while let Some(Reverse((bits, lane, before))) = queue.pop() {
            let (metres, node) = (f64::from_bits(bits), lanes[lane].ends[1]);
            if std::mem::replace(&mut is_done[lane], true) || is_passed[node] {
                continue;
            }
            (trips.before[lane], is_passed[node]) = (before, self.is_roomy[node]);
            let side = |lane: usize| (!self.is_roomy[node]).then(|| self.side(&lanes[lane]));
            if node < self.places() && fits(node, side(lane), self.standing(node)) {
                trips.ends[node].get_or_insert((metres, lane));
            }
            let onward = leaving[node].iter().filter(|&&next| fits(node, side(lane), side(next)));
            queue.extend(
                onward.map(|&next| Reverse(((metres + length(next)).to_bits(), next, Some(lane)))),
            );
        }
        trips
    }
}
