//! A* over the blocks of a costmap. It floods a hall with a sixteenth of the nodes or fewer.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};
use wideberth_search::queue::Buckets;
use wideberth_search::{Expand, Limit, Queue, Search, Visited};

use super::astar::Bounded;
use super::costs::{COST_LIMIT, Costs};
use super::graph::{DIAGONAL_EXCESS, STRAIGHT, octile, twice_octile};
use super::interrupt::{Interrupt, Stop};
use super::links::Links;
use super::relax::{LANES_OF, lanes};
use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::blocks::{Blocks, Head, Link, Piece};
use crate::costmap::node_grid::Node;
use crate::smoothing::Pricer;

/// The queue has at most this many buckets, each for a range of keys.
const MOST_BUCKETS: u32 = 512;
/// Twice a length times the sum of two weights, times this fraction, is a cost. It spares a division.
const SCALE: u32 = 117;
const SCALE_BITS: u32 = 14;
/// In place of the lane by which a piece was reached: its parent is among the others.
const LINKED: u8 = u8::MAX;

/// The memory of a search of the coarse graph.
#[derive(Default)]
pub(crate) struct Coarse {
    /// The cost of each block's largest piece, and the lane by which it was reached.
    costs: Costs,
    lanes: Vec<u8>,
    /// The costs and the parents of all that was not reached by a lane.
    others: Links,
    queue: Buckets<Node>,
    /// The vector instructions to use; `None` for the best.
    pub(crate) level: Option<Level>,
}

/// A path on the coarse graph. A straight line need not join its nodes safely.
pub(crate) struct CoarsePath {
    /// From the start to the goal, each with the cost so far.
    pub(crate) stops: Vec<(Node, u32)>,
    pub(crate) expanded: usize,
}

/// The way between two pieces is taken to weigh what their nodes do on average.
#[inline(always)]
fn step_cost(a: Piece, b: Piece) -> u32 {
    cost_between(a.node, b.node, u32::from(a.weight) + u32::from(b.weight))
}

#[inline(always)]
fn link_cost(link: &Link) -> u32 {
    cost_between(link.from.node, link.to.node, link.weights.into())
}

/// For twice the mean weight.
#[inline(always)]
fn cost_between(a: Node, b: Node, weights: u32) -> u32 {
    (twice_octile(a, b) * SCALE * weights).div_ceil(1 << SCALE_BITS)
}

/// What the straight line between two nodes really costs, by the grid's measure of its length.
pub(super) fn line_cost(pricer: &Pricer<'_>, from: Node, to: Node) -> u32 {
    let (a, b) = (from.grid_point(), to.grid_point());
    let weight = pricer.price(a, b) / (pricer.unit * (b - a).norm());
    (weight * f64::from(octile(from, to))) as u32
}

/// Every step that a search of one `flow` may take from a piece.
#[inline]
pub(crate) fn steps(blocks: &Blocks, from: Node, flow: Flow, mut step: impl FnMut(Piece, u32)) {
    let index = blocks.index_of(from);
    if let Some(largest) = blocks.largest(from).filter(|piece| piece.node == from) {
        let ways = (0..8).filter(|way| blocks.all[index].exits[flow as usize] >> way & 1 == 1);
        ways.filter_map(|way| blocks.next_largest(from, way))
            .for_each(|next| step(next, step_cost(largest, next)));
    }
    for link in blocks.links(index, from).iter().filter(|link| link.leads(from, flow)) {
        step(link.to, link_cost(link));
    }
}

impl Coarse {
    /// The cheapest path on the coarse graph. The ends take the place of their own pieces.
    pub(crate) fn find(
        &mut self,
        costmap: &Costmap,
        ([source, target], flow): ([Node; 2], Flow),
        estimate: impl Fn(Node) -> u32,
        interrupt: Interrupt<'_>,
    ) -> Result<Option<CoarsePath>, Stop> {
        if source == target {
            return Ok(Some(CoarsePath { stops: vec![(source, 0)], expanded: 0 }));
        }
        let found = self.search(costmap, [source, target], flow, estimate, interrupt)?;
        let Some((cost, expanded)) = found else { return Ok(None) };
        let (reached, _) = self.split(costmap.blocks());
        let mut stops = Vec::with_capacity(128);
        stops.extend(reached.downhill(target).map(|node| (node, reached.get(node))));
        stops.pop();
        stops.push((source, 0));
        match flow {
            Flow::Forward => stops.reverse(),
            _ => stops.iter_mut().for_each(|stop| stop.1 = cost.saturating_sub(stop.1)),
        }
        Ok(Some(CoarsePath { stops, expanded }))
    }

    /// Gives the target's cost, and the number of nodes expanded.
    fn search(
        &mut self,
        costmap: &Costmap,
        [source, target]: [Node; 2],
        flow: Flow,
        estimate: impl Fn(Node) -> u32,
        interrupt: Interrupt<'_>,
    ) -> Result<Option<(u32, usize)>, Stop> {
        let (blocks, weights) = (costmap.blocks(), &costmap.inflation().weights);
        let pricer = Pricer::new(costmap);
        let steps_of = |end: Node, flow: Flow| {
            let (own, mut all) = (Piece::new(end, weights.of_node(end)), Vec::with_capacity(8));
            let piece = blocks.piece_of(end, weights);
            let cost = |next: Piece| match weights.is_graded() {
                true => step_cost(own, next).min(line_cost(&pricer, end, next.node)),
                false => step_cost(own, next),
            };
            steps(blocks, piece.node, flow, |next, _| all.push((next.node, cost(next))));
            all.push((piece.node, cost(piece)));
            all
        };
        let (first_steps, last_steps) = (steps_of(source, flow), steps_of(target, flow.reversed()));
        let scale = self.reset(costmap, estimate(source));
        let rank = |node, cost| Some((cost + estimate(node)) >> scale);
        let level = self.level.unwrap_or_else(Level::new);
        let (mut reached, queue) = self.split(blocks);
        let mut queue = Bounded { queue, limit: u32::MAX };
        reached.improve(source, 0, None);
        for (node, cost) in first_steps {
            if node == source || reached.improve(node, cost, Some(source)) {
                queue.push((cost + estimate(node)) >> scale, node, cost)?;
            }
        }
        dispatch!(level, simd => {
            let graph = CoarseGraph::new(simd, costmap, flow).ending_at(target, &last_steps);
            let mut unwatched = ();
            let mut search = Search::new(&graph, &mut reached, &mut queue, rank, &mut unwatched);
            let found = interrupt.finish(&mut search, |node| node == target)?;
            Ok(found.map(|(_, cost)| (cost, search.expanded())))
        })
    }

    pub(super) fn prepare(&mut self, costmap: &Costmap) {
        let blocks = costmap.blocks();
        self.costs.prepare(blocks.stride, blocks.all.len() / blocks.stride);
        self.lanes.resize(self.lanes.len().max(blocks.all.len()), LINKED);
    }

    /// Makes ready for a search whose first key is `least`. Gives the bits that keys must lose.
    pub(super) fn reset(&mut self, costmap: &Costmap, least: u32) -> u32 {
        let blocks = costmap.blocks();
        // With a consistent estimate, a key rises by at most twice a step.
        let rise = 2 * dearest_step(costmap);
        let scale = rise.div_ceil(MOST_BUCKETS).next_power_of_two().trailing_zeros();
        self.queue.reset(least >> scale, (rise >> scale) as u16 + 1);
        self.costs.reset(blocks.stride, blocks.all.len() / blocks.stride);
        if self.lanes.len() < blocks.all.len() {
            self.lanes = crate::pages::zeroed(blocks.all.len());
        }
        self.others.clear();
        scale
    }

    #[inline(always)]
    pub(super) fn split<'a>(
        &'a mut self,
        blocks: &'a Blocks,
    ) -> (Reached<'a>, &'a mut Buckets<Node>) {
        let Self { costs, lanes, others, queue, .. } = self;
        (Reached { blocks, costs, lanes, others }, queue)
    }
}

/// A step spans at most two blocks along each axis.
fn dearest_step(costmap: &Costmap) -> u32 {
    let [far, side] = [0, 2 << costmap.blocks().shift].map(|at| Node::centre(at, at));
    let dearest = |node| Piece::new(node, costmap.inflation().weights.dearest());
    step_cost(dearest(far), dearest(side))
}

/// What a search has reached.
pub(super) struct Reached<'a> {
    blocks: &'a Blocks,
    costs: &'a mut Costs,
    lanes: &'a mut [u8],
    others: &'a mut Links,
}

impl Reached<'_> {
    /// More than `COST_LIMIT` if it was not reached.
    #[inline(always)]
    pub(super) fn get(&self, node: Node) -> u32 {
        let index = self.blocks.index_of(node);
        match self.blocks.is_largest(index, node) {
            true => self.costs.cells[index].wrapping_sub(self.costs.base),
            false => self.others.cost(node),
        }
    }

    /// A node and those after it, down to where the search began.
    pub(super) fn downhill(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }
}

impl Visited for Reached<'_> {
    type Node = Node;
    type Cost = u32;

    #[inline]
    fn improve(&mut self, node: Node, cost: u32, parent: Option<Node>) -> bool {
        let index = self.blocks.index_of(node);
        if self.blocks.is_largest(index, node) {
            if cost >= self.costs.cells[index].wrapping_sub(self.costs.base) {
                return false;
            }
            self.costs.cells[index] = self.costs.base + cost;
            self.costs.highest = self.costs.highest.max(cost);
            self.lanes[index] = LINKED;
        }
        self.others.improve(node, cost, parent)
    }

    #[inline(always)]
    fn settle(&mut self, node: Node, cost: u32) -> bool {
        self.get(node) == cost
    }

    #[inline]
    fn parent(&self, node: Node) -> Option<Node> {
        let index = self.blocks.index_of(node);
        if !self.blocks.is_largest(index, node) || self.lanes[index] == LINKED {
            return self.others.parent(node);
        }
        let back = lane_offset(self.lanes[index].into(), self.blocks.shift);
        self.blocks.largest(Node(node.0.wrapping_sub(back))).map(|piece| piece.node)
    }
}

/// What the block in a lane adds to a [`Node`] of the one in the middle.
#[inline(always)]
fn lane_offset(lane: usize, shift: u32) -> u32 {
    Node(0).offset((lane as i32 % 4 - 1) << (shift + 1), (lane as i32 / 4 - 1) << (shift + 1)).0
}

/// The coarse graph for a search of one flow. The steps between largest pieces are relaxed in vector
/// registers, laid out as in [`relax`](super::relax).
pub(super) struct CoarseGraph<'a, S> {
    simd: S,
    blocks: &'a Blocks,
    flow: Flow,
    dearest_step: u32,
    lane_offsets: [u32; 16],
    /// A node of the node grid at which the search ends, and the steps that lead there.
    end: (Node, &'a [(Node, u32)]),
    /// The indices of the blocks in the rows around that node.
    near_the_end: std::ops::Range<usize>,
}

impl<'a, S: Simd> CoarseGraph<'a, S> {
    #[inline(always)]
    pub(super) fn new(simd: S, costmap: &'a Costmap, flow: Flow) -> Self {
        let blocks = costmap.blocks();
        Self {
            simd,
            blocks,
            flow: if costmap.zone_map().is_directed() { flow } else { Flow::Either },
            dearest_step: dearest_step(costmap),
            lane_offsets: std::array::from_fn(|lane| lane_offset(lane, blocks.shift)),
            end: (Node::default(), &[]),
            near_the_end: 0..0,
        }
    }

    #[inline(always)]
    fn ending_at(self, end: Node, steps: &'a [(Node, u32)]) -> Self {
        let (index, reach) = (self.blocks.index_of(end), self.blocks.stride + 1);
        Self { end: (end, steps), near_the_end: index - reach..index + reach + 1, ..self }
    }

    /// The node of each lane around a largest piece, its cost by way of that, and a bit for each
    /// such cost that is lower than the known one.
    #[inline(always)]
    fn compare(&self, index: usize, node: Node, cost: u32, costs: &Costs) -> ([[u32; 16]; 2], u64) {
        let Self { simd, blocks, .. } = *self;
        let (own, width) = (blocks.heads[index], blocks.stride);
        let around = index - width - 1..index + width + 3;
        let heads = lanes(simd, &blocks.heads[around.clone()], width);
        let known = lanes(simd, &costs.cells[around], width) - costs.base;
        let corners = u32x16::from_slice(simd, &self.lane_offsets) + (node.0 & !blocks.inside);
        let nodes = corners + (heads & blocks.inside);
        let (x, y) = (nodes & 0xffff, nodes >> 16);
        let own_x = u32x16::splat(simd, node.0 & 0xffff);
        let own_y = u32x16::splat(simd, node.0 >> 16);
        let (dx, dy) = (x.max(own_x) - x.min(own_x), y.max(own_y) - y.min(own_y));
        let lengths = dx.max(dy) * (STRAIGHT * SCALE) + dx.min(dy) * (DIAGONAL_EXCESS * SCALE);
        let weights = (heads >> Head::WEIGHT) + (own >> Head::WEIGHT);
        let totals = ((lengths * weights + ((1 << SCALE_BITS) - 1)) >> SCALE_BITS) + cost;
        let exits = match self.flow {
            Flow::Either => (own >> Head::EXITS) as u8,
            flow => blocks.all[index].exits[flow as usize],
        };
        let open = u64::from(LANES_OF[usize::from(exits)]);
        ([nodes.into(), totals.into()], totals.simd_lt(known).to_bitmask() & open)
    }
}

impl<S: Simd> Expand<Reached<'_>> for CoarseGraph<'_, S> {
    #[inline(always)]
    fn expand(
        &self,
        node: Node,
        cost: u32,
        reached: &mut Reached<'_>,
        mut opened: impl FnMut(Node, u32),
    ) -> Result<(), Limit> {
        if cost >= COST_LIMIT - self.dearest_step {
            return Err(Limit::Cost);
        }
        reached.costs.highest = reached.costs.highest.max(cost + self.dearest_step);
        let blocks = self.blocks;
        let index = blocks.index_of(node);
        let mut rare = |next: Node, step: u32, reached: &mut Reached<'_>| {
            if reached.improve(next, cost + step, Some(node)) {
                opened(next, cost + step);
            }
        };
        if blocks.heads[index] & Head::HAS_LINKS != 0 {
            for link in blocks.links(index, node).iter().filter(|link| link.leads(node, self.flow))
            {
                rare(link.to.node, link_cost(link), reached);
            }
        }
        if self.near_the_end.contains(&index)
            && let Some(&(_, step)) = self.end.1.iter().find(|step| step.0 == node)
        {
            rare(self.end.0, step, reached);
        }
        if blocks.is_largest(index, node) {
            let ([nodes, totals], mut better) = self.compare(index, node, cost, reached.costs);
            while better != 0 {
                let lane = better.trailing_zeros() as usize % 16;
                better &= better - 1;
                let next = index + lane / 4 * blocks.stride + lane % 4 - blocks.stride - 1;
                reached.costs.cells[next] = reached.costs.base + totals[lane];
                reached.lanes[next] = lane as u8;
                opened(Node(nodes[lane]), totals[lane]);
            }
        }
        Ok(())
    }
}
