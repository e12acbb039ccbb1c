//! What the rest of the way costs a disc from any place, worked out only as far as it is asked for.

use fearless_simd::{Level, dispatch};
use rustc_hash::FxHashMap;
use wideberth_search::{Progress, Search};

use super::coarse::{Coarse, CoarseGraph, steps};
use super::costs::COST_LIMIT;
use super::graph::{STRAIGHT, octile};
use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::blocks::Blocks;
use crate::costmap::node_grid::{DIRECTIONS, Node};
use crate::map::GridPoint;

/// The way on from one node of the coarse graph. Lengths are in cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lookahead {
    /// A place a little farther along the way, and what the rest costs from there.
    pub(crate) ahead: GridPoint,
    cost_ahead: f64,
    /// What a cell costs on the way there.
    rate: f64,
}

impl Lookahead {
    /// The cost of the rest from a position near its node.
    #[inline]
    pub(crate) fn cost_from(&self, position: GridPoint) -> f64 {
        self.cost_ahead + self.rate * (self.ahead - position).norm()
    }
}

#[derive(Default)]
pub(crate) struct CostToGoMemory {
    search: Coarse,
    lookaheads: FxHashMap<Node, Option<Lookahead>>,
}

/// A search of the coarse graph from the goal, which goes on whenever it is asked about a node
/// that it has not settled.
pub(crate) struct CostToGo<'a> {
    costmap: &'a Costmap,
    blocks: &'a Blocks,
    flow: Flow,
    /// The goal itself, and the node of its piece, from which the search grows.
    goal: Node,
    source: Node,
    memory: &'a mut CostToGoMemory,
    /// The search heads for this node, near which most questions will be.
    toward: Node,
    scale: u32,
    /// Every node whose key is lower is settled.
    frontier: u32,
    lookahead: f64,
}

impl<'a> CostToGo<'a> {
    pub(crate) fn new(
        costmap: &'a Costmap,
        memory: &'a mut CostToGoMemory,
        [toward, goal]: [Node; 2],
        flow: Flow,
        lookahead: f64,
    ) -> Self {
        let blocks = costmap.blocks();
        let source = blocks.piece_of(goal, &costmap.inflation().weights).node;
        let scale = memory.search.reset(costmap, octile(source, toward));
        memory.lookaheads.clear();
        let frontier = 0;
        let mut to_go = Self {
            costmap,
            blocks,
            flow,
            goal,
            source,
            memory,
            toward,
            scale,
            frontier,
            lookahead,
        };
        to_go.search_past(source, Some(source));
        to_go
    }

    /// The coarse graph's node for one of the node grid's.
    pub(crate) fn standing_for(&self, node: Node) -> Node {
        self.blocks.piece_of(node, &self.costmap.inflation().weights).node
    }

    /// What the rest costs from a node of the coarse graph; `None` where there is no way.
    pub(crate) fn cost(&mut self, node: Node) -> Option<u32> {
        self.search_past(node, None);
        let (reached, _) = self.memory.search.split(self.blocks);
        Some(reached.get(node)).filter(|&cost| cost < COST_LIMIT)
    }

    /// The steps that lead on from such a node, with their costs.
    pub(crate) fn steps(&self, node: Node, mut step: impl FnMut(Node, u32)) {
        steps(self.blocks, node, self.flow.reversed(), |next, cost| step(next.node, cost));
    }

    /// The way on from a position; `None` where the disc has none.
    #[inline]
    pub(crate) fn lookahead(&mut self, position: GridPoint) -> Option<Lookahead> {
        let node = self.node_near(position)?;
        if let Some(&known) = self.memory.lookaheads.get(&node) {
            return known;
        }
        let lookahead = self.look_ahead_from(node);
        self.memory.lookaheads.insert(node, lookahead);
        lookahead
    }

    #[inline]
    fn node_near(&self, position: GridPoint) -> Option<Node> {
        let geometry = self.costmap.geometry();
        if !geometry.contains(position) {
            return None;
        }
        let x = (position.x as usize).min(geometry.width());
        let centre = Node::centre(x, (position.y as usize).min(geometry.height()));
        if let Some(piece) = self.blocks.only_piece(centre) {
            return Some(piece.node);
        }
        let node_grid = self.costmap.node_grid();
        if node_grid.has(centre) {
            return Some(self.standing_for(centre));
        }
        let around = [1, 2]
            .into_iter()
            .flat_map(|by| DIRECTIONS.map(|(x, y)| centre.offset(by * x, by * y)));
        let distance = |node: &Node| (node.grid_point() - position).norm_squared();
        let nearest = around
            .filter(|&node| node_grid.has(node))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        Some(self.standing_for(nearest?))
    }

    fn look_ahead_from(&mut self, node: Node) -> Option<Lookahead> {
        let cost = self.cost(node)?;
        let (reached, _) = self.memory.search.split(self.blocks);
        let distance = |other: Node| (other.grid_point() - node.grid_point()).norm();
        let way = reached.downhill(node);
        let mut ahead = node;
        for next in way {
            ahead = next;
            if distance(next) >= self.lookahead {
                break;
            }
        }
        let [cost, cost_ahead] =
            [cost, reached.get(ahead)].map(|cost| f64::from(cost) / f64::from(STRAIGHT));
        let rate = if ahead == node { 1.0 } else { (cost - cost_ahead) / distance(ahead) };
        let ahead = if ahead == self.source { self.goal } else { ahead };
        Some(Lookahead { ahead: ahead.grid_point(), cost_ahead, rate })
    }

    /// Searches on until `node` is settled, or nothing is left.
    fn search_past(&mut self, node: Node, seed: Option<Node>) {
        const NODES_AT_A_TIME: usize = 16;
        let Self { toward, scale, .. } = *self;
        let key = move |node, cost: u32| cost.saturating_add(octile(node, toward)) >> scale;
        let (mut reached, queue) = self.memory.search.split(self.blocks);
        let mut last = LastKey { key, last: self.frontier };
        if seed.is_none() && key(node, reached.get(node)) < last.last {
            return;
        }
        let mut seed = seed;
        dispatch!(Level::new(), simd => {
            let graph = CoarseGraph::new(simd, self.costmap, self.flow);
            while last.last != u32::MAX && key(node, reached.get(node)) >= last.last {
                let rank = |node, cost| Some(key(node, cost));
                let mut search = Search::new(&graph, &mut reached, queue, rank, &mut last);
                let seeded = seed.take().map_or(Ok(()), |seed| search.seed(seed));
                // Past the limit of costs there is no way, as far as a guide need know.
                if seeded.and_then(|()| search.run(|_| false, NODES_AT_A_TIME)) != Ok(Progress::Paused) {
                    last.last = u32::MAX;
                }
            }
        });
        self.frontier = last.last;
    }
}

/// Notes the key of the node that was expanded last.
struct LastKey<K> {
    key: K,
    last: u32,
}

impl<K: Fn(Node, u32) -> u32> wideberth_search::Observer<Node, u32> for LastKey<K> {
    #[inline]
    fn expanded(&mut self, node: Node, cost: u32) {
        self.last = (self.key)(node, cost);
    }
}
