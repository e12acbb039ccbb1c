//! Takes out of a network what no trip needs, and gives its lanes their speeds and ids.

use rayon::prelude::*;

use super::driving::speed_limit;
use super::graph::{Lane, LaneGraph};
use super::network::{Network, Trips};
use super::segments::{SAME, foot};

/// Where a lane's limit changes is found to these metres. It is divided there only to free more than the second figure.
const STEP: f64 = 0.25;
const WORTH_A_NODE: f64 = 2.0;

impl Network<'_> {
    pub(super) fn all_trips(&self) -> Vec<Trips> {
        let leaving = self.graph.lanes_at(0);
        (0..self.places()).into_par_iter().map(|place| self.trips_from(place, &leaving)).collect()
    }

    /// For each lane, how many of the shortest trips between places take it.
    pub(super) fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.graph.lanes.len()];
        for (from, trips) in self.all_trips().iter().enumerate() {
            for (_, end) in trips.ends.iter().enumerate().filter(|(to, _)| *to != from) {
                std::iter::successors(end.map(|end| end.1), |&lane| trips.before[lane])
                    .for_each(|lane| uses[lane] += 1);
            }
        }
        uses
    }

    /// Drops the lanes that no trip takes, and joins those that run straight on through a node of their own.
    pub(super) fn drop_the_unused(&mut self) {
        let mut uses = self.uses().into_iter();
        let lanes = std::mem::take(&mut self.graph.lanes);
        self.graph.lanes = lanes
            .into_iter()
            .filter(|lane| uses.next() > Some(0) || self.is_an_approach(lane))
            .collect();
        for node in
            (self.places()..self.graph.nodes.len()).filter(|node| !self.entries.contains(node))
        {
            let at_it = |end: usize| {
                Vec::from_iter(
                    self.graph
                        .lanes
                        .iter()
                        .filter(|lane| lane.ends[end] == node)
                        .map(|lane| lane.ends[1 - end]),
                )
            };
            let joined = match (&at_it(1)[..], &at_it(0)[..]) {
                (&[a], &[b]) => vec![[a, b]],
                (&[a, b], &[c, d]) if [a, b] == [c, d] || [a, b] == [d, c] => vec![[a, b], [b, a]],
                _ => continue,
            };
            if (foot(joined[0].map(|end| self.at(end)), self.at(node)) - self.at(node)).norm()
                < SAME / 100.0
            {
                self.graph.lanes.retain(|lane| !lane.ends.contains(&node));
                self.graph.lanes.extend(joined.into_iter().map(|ends| Lane::new("", ends)));
            }
        }
        let [leaving, arriving] = [0, 1].map(|end| self.graph.lanes_at(end));
        let kept: Vec<usize> = (0..leaving.len())
            .filter(|&node| node < self.places() || leaving[node].len() + arriving[node].len() > 0)
            .collect();
        for node in
            self.graph.lanes.iter_mut().flat_map(|lane| &mut lane.ends).chain(&mut self.entries)
        {
            *node = kept.partition_point(|other| other < node);
        }
        self.graph.nodes = kept.iter().map(|&node| self.graph.nodes[node].clone()).collect();
        self.is_roomy = kept.iter().map(|&node| self.is_roomy[node]).collect();
    }

    /// Divides each lane that lies only partly in a slow zone.
    fn split_at_slow_zones(&mut self) {
        let mut index = 0;
        while let Some(lane) = self.graph.lanes.get(index).cloned() {
            index += 1;
            let ([a, b], limit) = (self.line(&lane), |line: &[_]| {
                speed_limit(self.costmap, line, lane.facing).map(|it| it.0)
            });
            let (count, whole) = (((b - a).norm() / STEP) as u32, limit(&[a, b]));
            let at = |step: u32| a.lerp(&b, f64::from(step) / f64::from(count));
            let is_faster = |step: &u32| limit(&[at(*step), at(step + 1)]) != whole;
            if whole.is_none() || self.is_an_approach(&lane) {
                continue;
            }
            let ahead = (0..count).take_while(is_faster).count() as u32;
            let behind = (0..count).rev().take_while(is_faster).count() as u32;
            let is_worth_it = |steps: u32| f64::from(steps) * STEP > WORTH_A_NODE && steps < count;
            if is_worth_it(ahead) || is_worth_it(behind) {
                self.split(lane.ends, at(if is_worth_it(ahead) { ahead } else { count - behind }));
            }
        }
    }

    pub(super) fn finish(mut self) -> LaneGraph {
        self.split_at_slow_zones();
        self.graph.lanes.sort_by_key(|lane| lane.ends);
        self.graph.lanes.dedup_by_key(|lane| lane.ends);
        let speeds: Vec<_> = self
            .graph
            .lanes
            .iter()
            .map(|lane| speed_limit(self.costmap, &self.line(lane), lane.facing))
            .collect();
        let LaneGraph { nodes, lanes } = &mut self.graph;
        nodes.iter_mut().enumerate().for_each(|(id, node)| node.id = id.to_string());
        for (id, (lane, speed)) in (nodes.len()..).zip(lanes.iter_mut().zip(speeds)) {
            (lane.id, lane.speed) = (id.to_string(), speed.map(|limit| limit.0));
        }
        self.graph
    }
}
