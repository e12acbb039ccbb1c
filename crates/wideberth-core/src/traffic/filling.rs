//! Fills a crowded floor from the back: a robot waits while it would shut others off by parking.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::detour::MARGIN;
use super::router::Manner;
use super::solve::waiting;
use super::solver::Solver;
use super::spots::{flood, node_at, position};
use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;
use crate::robot::polygon::Corner;
use crate::search::coarse::steps;

/// Smaller fleets seldom shut a way, and are mended sooner than the floor is charted.
const CROWD: usize = 60;

/// The coarse graph, and which of its nodes parked robots cover.
struct Floor {
    places: Vec<Corner>,
    neighbours: Vec<Vec<usize>>,
    is_covered: Vec<bool>,
}

impl Floor {
    fn new(costmap: &Costmap, starts: impl Iterator<Item = Corner>) -> Self {
        let mut nodes: Vec<Node> = Vec::new();
        flood(costmap, starts.filter_map(|at| node_at(costmap, at)), Flow::Either, |node, _| {
            nodes.push(node);
            ControlFlow::Continue(true)
        });
        let indices: FxHashMap<Node, usize> = nodes.iter().copied().zip(0..).collect();
        let neighbours = |&node: &Node| {
            let mut found = Vec::new();
            steps(costmap.blocks(), node, Flow::Either, |next, _| {
                found.extend(indices.get(&next.node))
            });
            found
        };
        Self {
            places: nodes.iter().map(|&node| position(costmap, node)).collect(),
            neighbours: nodes.iter().map(neighbours).collect(),
            is_covered: vec![false; nodes.len()],
        }
    }

    fn around(&self, at: Corner, metres: f64) -> Vec<usize> {
        (0..self.places.len())
            .filter(|&node| (self.places[node] - at).norm_squared() < metres * metres)
            .collect()
    }

    /// For each node, the part of the open floor that it lies in. The nodes in `more` count as covered too.
    fn parts(&self, more: &[usize]) -> Vec<Option<usize>> {
        let (mut parts, mut is_done) = (vec![None; self.places.len()], self.is_covered.clone());
        more.iter().for_each(|&node| is_done[node] = true);
        let mut open = Vec::new();
        for seed in 0..parts.len() {
            open.extend((!std::mem::replace(&mut is_done[seed], true)).then_some(seed));
            while let Some(node) = open.pop() {
                parts[node] = Some(seed);
                let new = self.neighbours[node]
                    .iter()
                    .filter(|&&next| !std::mem::replace(&mut is_done[next], true));
                open.extend(new);
            }
        }
        parts
    }
}

/// Gives ways to the robots of a large fleet, in an order that leaves all a way for as long as that is possible.
pub(super) fn fill(solver: &mut Solver<'_>, progress: &dyn Fn(usize)) {
    let (count, mut left) = (solver.planned_agents.len(), waiting(solver));
    let width = |&robot: &usize| solver.planned_agents[robot].agent.costmap.robot().width();
    let narrowest = left.iter().min_by(|a, b| width(a).total_cmp(&width(b)));
    let Some(&narrowest) = narrowest.filter(|_| left.len() >= CROWD) else { return };
    let half_widths: Vec<f64> = (0..count).map(|robot| width(&robot) / 2.0).collect();
    let ends_of = |robot: usize| {
        let request = &solver.planned_agents[robot].agent.request;
        [request.start, request.goal].map(|pose| pose.position.coords)
    };
    let costmap = &solver.planned_agents[narrowest].agent.costmap;
    let mut floor = Floor::new(costmap, left.iter().map(|&robot| ends_of(robot)[0]));
    let passing = half_widths[narrowest] + MARGIN;
    let ends: Vec<[Vec<usize>; 2]> = (0..count)
        .map(|robot| ends_of(robot).map(|at| floor.around(at, half_widths[robot] + passing)))
        .collect();
    let has_a_way = |robot: usize, parts: &[Option<usize>]| {
        let [start, goal] =
            ends[robot].each_ref().map(|nodes| nodes.iter().filter_map(|&node| parts[node]));
        start.into_iter().any(|part| goal.clone().any(|other| other == part))
    };
    let mut parts = floor.parts(&[]);
    loop {
        let before = left.len();
        for robot in left.clone() {
            if solver.router.stop().is_some() {
                return;
            }
            let goal = &ends[robot][1];
            let after = floor.parts(goal);
            let is_shut_off = |&other: &usize| {
                other != robot && !has_a_way(other, &after) && has_a_way(other, &parts)
            };
            if !left.iter().any(is_shut_off) && solver.route(robot, Manner::default()) {
                goal.iter().for_each(|&node| floor.is_covered[node] = true);
                parts = after;
                left.retain(|&other| other != robot);
                progress(count - left.len());
            }
        }
        if left.len() == before {
            return;
        }
    }
}
