//! What the rest of the way costs a disc from any place, worked out only as far as it is asked for.

use rustc_hash::FxHashMap;
use wideberth_search::queue::Buckets;
use wideberth_search::{Progress, Search};

use super::coarse::{CoarseGraph, Reached};
use super::costs::{COST_LIMIT, Costs};
use super::graph::{STRAIGHT, octile};
use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::blocks::Kind;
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
    costs: Costs,
    queue: Buckets<Node>,
    lookaheads: FxHashMap<Node, Option<Lookahead>>,
}

/// A search of the coarse graph from the goal, which goes on whenever it is asked about a node
/// that it has not settled.
pub(crate) struct CostToGo<'a> {
    costmap: &'a Costmap,
    graph: CoarseGraph<'a>,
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
        let graph = CoarseGraph::new(costmap, [goal, goal], flow);
        let goal = graph.standing_for(goal);
        let scale = graph.reset(&mut memory.costs, &mut memory.queue, octile(goal, toward));
        memory.lookaheads.clear();
        let mut to_go = Self { costmap, graph, memory, toward, scale, frontier: 0, lookahead };
        to_go.search_past(goal, Some(goal));
        to_go
    }

    /// The coarse graph's node for one of the node grid's.
    pub(crate) fn standing_for(&self, node: Node) -> Node {
        self.graph.standing_for(node)
    }

    /// What the rest costs from a node of the coarse graph; `None` where there is no way.
    pub(crate) fn cost(&mut self, node: Node) -> Option<u32> {
        self.search_past(node, None);
        let reached = Reached::unlimited(self.costmap, &mut self.memory.costs);
        Some(reached.get(node)).filter(|&cost| cost < COST_LIMIT)
    }

    /// The steps that lead on from such a node, with their costs.
    pub(crate) fn steps(&self, node: Node, step: impl FnMut(Node, u32)) {
        self.graph.steps_back(node, step);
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
        let blocks = &self.costmap.inflation().blocks;
        let node_grid = self.costmap.node_grid();
        if node_grid.has(centre) || blocks.all[blocks.index_of(centre)].kind == Kind::Whole {
            return Some(self.graph.standing_for(centre));
        }
        let around = [1, 2]
            .into_iter()
            .flat_map(|by| DIRECTIONS.map(|(x, y)| centre.offset(by * x, by * y)));
        let distance = |node: &Node| (node.grid_point() - position).norm_squared();
        let nearest = around
            .filter(|&node| node_grid.has(node))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        Some(self.graph.standing_for(nearest?))
    }

    fn look_ahead_from(&mut self, node: Node) -> Option<Lookahead> {
        let cost = self.cost(node)?;
        let reached = Reached::unlimited(self.costmap, &mut self.memory.costs);
        let distance = |other: Node| (other.grid_point() - node.grid_point()).norm();
        let way = self.graph.downhill(&reached, node);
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
        Some(Lookahead { ahead: ahead.grid_point(), cost_ahead, rate })
    }

    /// Searches on until `node` is settled, or nothing is left.
    fn search_past(&mut self, node: Node, seed: Option<Node>) {
        const NODES_AT_A_TIME: usize = 16;
        let Self { toward, scale, .. } = *self;
        let key = move |node, cost: u32| cost.saturating_add(octile(node, toward)) >> scale;
        let CostToGoMemory { costs, queue, .. } = &mut *self.memory;
        let mut reached = Reached::unlimited(self.costmap, costs);
        let mut last = LastKey { key, last: self.frontier };
        let mut seed = seed;
        while last.last != u32::MAX && (seed.is_some() || key(node, reached.get(node)) >= last.last)
        {
            let rank = |node, cost| Some(key(node, cost));
            let mut search = Search::new(&self.graph, &mut reached, queue, rank, &mut last);
            let seeded = seed.take().map_or(Ok(()), |seed| search.seed(seed));
            // Past the limit of costs there is no way, as far as a guide need know.
            if seeded.and_then(|()| search.run(|_| false, NODES_AT_A_TIME)) != Ok(Progress::Paused)
            {
                last.last = u32::MAX;
            }
        }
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
