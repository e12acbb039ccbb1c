//! A graph of straight lanes while it is being made. Its first nodes are the site's places.
//!
//! A *road* is the line between two nodes, with a lane in one direction or in both.

use std::f64::consts::PI;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use wideberth_core::{Costmap, Station};

use super::driving::{Side, Turn, can_spin, turn};
use super::graph::Facing;
use super::segments::{Point, SAME, Segment, foot};

/// The first node of a lane and its last. Those of a road are in ascending order.
pub(super) type Ends = [usize; 2];

pub(super) fn road([a, b]: Ends) -> Ends {
    [a.min(b), a.max(b)]
}

#[derive(Clone)]
pub(super) struct Network<'a> {
    pub(super) costmap: &'a Costmap,
    pub(super) stations: &'a [Station],
    pub(super) nodes: Vec<Point>,
    pub(super) lanes: Vec<Ends>,
    /// For each place, the node at which its approach begins, or else its own.
    entries: Vec<usize>,
    /// How many nodes are places or entries. These come first, and never move.
    pub(super) fixed: usize,
    /// For each node, whether the robot can make every turn there.
    pub(super) is_roomy: Vec<bool>,
    /// Whether each turn that was tried fits. All copies share this.
    turns: Arc<Mutex<FxHashMap<[u64; 8], bool>>>,
}

impl<'a> Network<'a> {
    /// The places with their approaches.
    pub(super) fn new(costmap: &'a Costmap, stations: &'a [Station]) -> Self {
        let mut network = Self {
            costmap,
            stations,
            nodes: Vec::new(),
            lanes: Vec::new(),
            entries: Vec::new(),
            fixed: 0,
            is_roomy: Vec::new(),
            turns: Arc::default(),
        };
        for station in stations {
            network.add_node(station.pose.position);
        }
        for (place, station) in stations.iter().enumerate() {
            let entry = station.entry().map_or(place, |entry| network.add_node(entry.position));
            network.entries.push(entry);
            if entry != place {
                network.lanes.extend([[entry, place], [place, entry]]);
            }
        }
        Self { fixed: network.nodes.len(), ..network }
    }

    pub(super) fn places(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn line(&self, lane: Ends) -> Segment {
        lane.map(|node| self.nodes[node])
    }

    pub(super) fn length(&self, [from, to]: Ends) -> f64 {
        (self.nodes[to] - self.nodes[from]).norm()
    }

    pub(super) fn has_an_approach(&self, node: usize) -> bool {
        self.entries.get(node).is_some_and(|&entry| entry != node)
    }

    pub(super) fn is_an_approach(&self, lane: Ends) -> bool {
        self.has_an_approach(road(lane)[0])
    }

    /// A robot leaves a place in the other gear than it came in.
    pub(super) fn facing(&self, lane: Ends) -> Facing {
        let [place, _] = road(lane);
        let approach = self.stations.get(place).and_then(|it| it.approach);
        let is_backwards = approach.is_some_and(|it| it.backwards == (lane[1] == place));
        Facing::Along(if is_backwards { PI } else { 0.0 })
    }

    pub(super) fn side(&self, lane: Ends) -> Side {
        Side::new(self.line(lane), self.facing(lane))
    }

    /// How a robot stands at a node, if that is a place with a yaw.
    pub(super) fn standing(&self, node: usize) -> Option<Side> {
        let station = self.stations.get(node).filter(|it| it.has_yaw)?;
        Some(Side::standing(station.pose.position, station.pose.yaw))
    }

    /// In ascending order.
    pub(super) fn roads(&self) -> Vec<Ends> {
        let mut roads: Vec<Ends> = self.lanes.iter().copied().map(road).collect();
        roads.sort_unstable();
        roads.dedup();
        roads
    }

    /// The nodes at the far ends of a node's roads.
    pub(super) fn neighbours(&self, node: usize) -> Vec<usize> {
        let own = self.lanes.iter().filter(|lane| lane.contains(&node));
        let mut neighbours: Vec<usize> = own.map(|&[a, b]| if a == node { b } else { a }).collect();
        neighbours.sort_unstable();
        neighbours.dedup();
        neighbours
    }

    pub(super) fn add_node(&mut self, at: Point) -> usize {
        self.is_roomy.push(can_spin(self.costmap, at));
        self.nodes.push(at);
        self.nodes.len() - 1
    }

    /// Puts a node on a lane, and on its way back.
    pub(super) fn split(&mut self, ends: Ends, at: Point) -> usize {
        let node = self.add_node(at);
        for index in 0..self.lanes.len() {
            if road(self.lanes[index]) == road(ends) {
                let last = std::mem::replace(&mut self.lanes[index][1], node);
                self.lanes.push([node, last]);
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

    /// Joins the lanes that run straight on through a node of their own.
    pub(super) fn join_straight_lanes(&mut self) {
        for node in self.fixed..self.nodes.len() {
            let [a, b] = self.neighbours(node)[..] else { continue };
            let at = self.nodes[node];
            let own = self.lanes.iter().filter(|lane| lane.contains(&node)).count();
            let passes = |&[from, to]: &Ends| {
                self.lanes.contains(&[from, node]) && self.lanes.contains(&[node, to])
            };
            let joined: Vec<Ends> = [[a, b], [b, a]].into_iter().filter(passes).collect();
            if own == 2 * joined.len() && (foot(self.line([a, b]), at) - at).norm() < SAME / 100.0 {
                self.lanes.retain(|lane| !lane.contains(&node));
                self.lanes.extend(joined);
            }
        }
        self.drop_bare_nodes();
    }

    /// Those that are fixed, or have a lane. An edit leaves the others behind.
    pub(super) fn nodes_in_use(&self) -> Vec<usize> {
        let mut is_used: Vec<bool> = (0..self.nodes.len()).map(|node| node < self.fixed).collect();
        self.lanes.iter().flatten().for_each(|&node| is_used[node] = true);
        (0..is_used.len()).filter(|&node| is_used[node]).collect()
    }

    /// Renumbers the nodes that are not fixed.
    pub(super) fn drop_bare_nodes(&mut self) {
        let kept = self.nodes_in_use();
        for node in self.lanes.iter_mut().flatten() {
            *node = kept.partition_point(|other| other < node);
        }
        self.nodes = kept.iter().map(|&node| self.nodes[node]).collect();
        self.is_roomy = kept.iter().map(|&node| self.is_roomy[node]).collect();
    }
}
