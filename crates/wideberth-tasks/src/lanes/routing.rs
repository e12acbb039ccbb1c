//! The shortest trips between places on a network, by the turns that the robot can make.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::driving::Side;
use super::network::Network;

/// A state is a node where the robot can make every turn, or the start of a trip. Those after the
/// nodes are the ends of lanes, since elsewhere it matters how the robot came.
type State = usize;

struct Step {
    lane: usize,
    metres: f64,
    to: State,
}

pub(super) struct Router {
    steps: Vec<Vec<Step>>,
    /// For each place, the states in which the robot can stop there.
    stops: Vec<Vec<State>>,
    lanes: usize,
}

/// For each state, the metres to it, and the state and the lane before it.
type Tree = Vec<(f64, Option<(State, usize)>)>;

impl Router {
    pub(super) fn new(network: &Network<'_>) -> Self {
        let Network { nodes, lanes, is_roomy, .. } = network;
        let fits = |before: Option<Side>, after: Option<Side>| {
            before.zip(after).is_none_or(|(before, after)| network.can_turn(before, after))
        };
        let side = |lane: usize| Some(network.side(lanes[lane]));
        let step = |lane: usize| {
            let [_, last] = lanes[lane];
            let to = if is_roomy[last] { last } else { nodes.len() + lane };
            Step { lane, metres: network.length(lanes[lane]), to }
        };
        let mut steps: Vec<Vec<Step>> = (0..nodes.len() + lanes.len()).map(|_| vec![]).collect();
        lanes.iter().enumerate().for_each(|(lane, ends)| steps[ends[0]].push(step(lane)));
        let mut stops: Vec<Vec<State>> = (0..network.places())
            .map(|place| Vec::from_iter(is_roomy[place].then_some(place)))
            .collect();
        for (lane, &[_, node]) in lanes.iter().enumerate().filter(|(_, ends)| !is_roomy[ends[1]]) {
            let (state, coming) = (nodes.len() + lane, side(lane));
            let onward = steps[node].iter().filter(|next| fits(coming, side(next.lane)));
            steps[state] = onward.map(|next| step(next.lane)).collect();
            if node < network.places() && fits(coming, network.standing(node)) {
                stops[node].push(state);
            }
        }
        for place in (0..network.places()).filter(|&place| !is_roomy[place]) {
            steps[place].retain(|first| fits(network.standing(place), side(first.lane)));
        }
        Self { steps, stops, lanes: lanes.len() }
    }

    fn tree(&self, place: usize) -> Tree {
        let mut tree = vec![(f64::INFINITY, None); self.steps.len()];
        tree[place].0 = 0.0;
        // No length is negative, so their bits are in their order.
        let mut queue = BinaryHeap::with_capacity(64);
        queue.push(Reverse((0, place)));
        while let Some(Reverse((bits, state))) = queue.pop() {
            let so_far = f64::from_bits(bits);
            if so_far > tree[state].0 {
                continue;
            }
            for &Step { lane, metres, to } in &self.steps[state] {
                if so_far + metres < tree[to].0 {
                    tree[to] = (so_far + metres, Some((state, lane)));
                    queue.push(Reverse((tree[to].0.to_bits(), to)));
                }
            }
        }
        tree
    }

    fn stop(&self, tree: &Tree, place: usize) -> Option<State> {
        self.stops[place].iter().copied().min_by(|&a, &b| tree[a].0.total_cmp(&tree[b].0))
    }

    /// To each place. It is infinite where no lanes lead.
    pub(super) fn lengths_from(&self, place: usize) -> Vec<f64> {
        let tree = self.tree(place);
        let length = |to: usize| self.stop(&tree, to).map_or(f64::INFINITY, |stop| tree[stop].0);
        (0..self.stops.len()).map(length).collect()
    }

    /// For each lane, how many trips take it.
    pub(super) fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.lanes];
        for from in 0..self.stops.len() {
            let tree = self.tree(from);
            for to in (0..self.stops.len()).filter(|&to| to != from) {
                let last = self.stop(&tree, to).and_then(|stop| tree[stop].1);
                std::iter::successors(last, |&(state, _)| tree[state].1)
                    .for_each(|(_, lane)| uses[lane] += 1);
            }
        }
        uses
    }
}

/// Drops the lanes that no trip takes.
pub(super) fn drop_the_unused(network: &mut Network<'_>) {
    let uses = Router::new(network).uses();
    let lanes = network.lanes.iter().copied().zip(uses);
    let used = lanes.filter(|&(lane, uses)| uses > 0 || network.is_an_approach(lane));
    network.lanes = used.map(|(lane, _)| lane).collect();
    network.join_straight_lanes();
}
