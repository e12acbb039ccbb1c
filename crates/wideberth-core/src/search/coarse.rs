//! A* over the blocks of a costmap. It floods a hall with a sixteenth of the nodes or fewer, and
//! its path is nearly the cheapest.

use wideberth_search::queue::Buckets;
use wideberth_search::{Expand, Limit, Search, Visited};

use super::astar::runs_to_goal;
use super::costs::{COST_LIMIT, Costs};
use super::found::Found;
use super::graph::{STRAIGHT, WeightedGrid, octile};
use super::interrupt::{Interrupt, Stop};
use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::blocks::{Block, Blocks, Kind};
use crate::costmap::node_grid::{DIRECTIONS, Node, NodeGrid, direction};

/// The queue has at most this many buckets, each for a range of keys.
const MOST_BUCKETS: u32 = 512;

/// A node of a split block takes ten times as long as one of plain A*. So the search gives up
/// past this many of them, and two more for each whole block.
const FIRST_ALLOWANCE: usize = 4000;

#[derive(Default)]
pub(crate) struct Coarse {
    /// Whole blocks have a cell each, and the nodes of split ones are kept by name.
    costs: Costs,
    queue: Buckets<Node>,
}

/// The coarse graph. A step costs the same both ways. It follows one-way zones only roughly.
pub(super) struct CoarseGraph<'a> {
    blocks: &'a Blocks,
    grid: WeightedGrid<'a>,
    /// The same under the one-way zones, if it heeds any.
    directed: Option<WeightedGrid<'a>>,
    node_grid: &'a NodeGrid,
    /// How far the block in each of `DIRECTIONS` is in the array.
    offsets: [isize; 8],
    /// The search's ends stand for their own blocks, which have these indices.
    ends: [(usize, Block); 2],
}

pub(super) struct Reached<'a> {
    blocks: &'a Blocks,
    costs: &'a mut Costs,
    /// How many nodes of split blocks it may hold.
    allowance: usize,
}

/// The way between two nodes is taken to weigh what they do on average.
#[inline(always)]
fn step_cost(a: Node, b: Node, weights: u32) -> u32 {
    (octile(a, b) * weights).div_ceil(STRAIGHT)
}

impl Coarse {
    /// The nodes that the path passes, which a straight line need not join safely.
    pub(crate) fn find(
        &mut self,
        costmap: &Costmap,
        [start, goal]: [Node; 2],
        interrupt: Interrupt<'_>,
    ) -> Result<Option<Found>, Stop> {
        let is_reversed = runs_to_goal(costmap, [start, goal]);
        let flow = if is_reversed { Flow::Forward } else { Flow::Backward };
        let graph = CoarseGraph::new(costmap, [start, goal], flow);
        let blocks = graph.blocks;
        let [target, source] = if is_reversed { [goal, start] } else { [start, goal] }
            .map(|end| graph.standing_for(end));

        let scale = graph.reset(&mut self.costs, &mut self.queue, octile(source, target));
        let rank = |node, cost| Some((cost + octile(node, target)) >> scale);
        let mut reached = Reached { blocks, costs: &mut self.costs, allowance: FIRST_ALLOWANCE };
        let mut unwatched = ();
        let mut search = Search::new(&graph, &mut reached, &mut self.queue, rank, &mut unwatched);
        search.seed(source)?;
        let Some((_, cost)) = interrupt.finish(&mut search, |node| node == target)? else {
            return Ok(None);
        };
        let expanded = search.expanded();
        let mut corners =
            [target].into_iter().chain(graph.downhill(&reached, target)).collect::<Vec<_>>();
        if is_reversed {
            corners.reverse();
        }
        // The ends lie in the first and the last block, and take the place of their nodes.
        corners.pop();
        corners.splice(..corners.len().min(1), [start]);
        corners.push(goal);
        Ok(Some(Found { corners, cost, expanded }))
    }
}

impl<'a> CoarseGraph<'a> {
    pub(super) fn new(costmap: &'a Costmap, ends: [Node; 2], flow: Flow) -> Self {
        let blocks = &costmap.inflation().blocks;
        let offsets = DIRECTIONS.map(|(dx, dy)| dy as isize * blocks.stride as isize + dx as isize);
        let grid = WeightedGrid::new(costmap, Flow::Either);
        let directed = (!costmap.bans().of(flow).is_empty()).then(|| grid.with_flow(flow));
        let ends = ends.map(|node| {
            let index = blocks.index_of(node);
            (index, Block { node, weight: grid.weight(node) as u16, ..blocks.all[index] })
        });
        Self { blocks, grid, directed, node_grid: costmap.node_grid(), offsets, ends }
    }

    /// Whether a step may leave the cell of `from` and enter that of `to`, going the way that
    /// `to` lies: by blocks, or inside one by nodes.
    #[inline(always)]
    fn allows(&self, from: Node, to: Node) -> bool {
        self.directed.as_ref().is_none_or(|grid| {
            let block = |node: Node| {
                Node::centre(node.cell().0 >> self.blocks.shift, node.cell().1 >> self.blocks.shift)
            };
            let is_whole = |node| self.blocks.all[self.blocks.index_of(node)].kind == Kind::Whole;
            let barred = |grid: &WeightedGrid<'_>, node: Node| {
                grid.barred(node.cell().1 * grid.width + node.cell().0)
            };
            let bans = [barred(grid, from), barred(&grid.with_flow(grid.flow.reversed()), to)];
            if bans == [0; 2] {
                return true;
            }
            if is_whole(from) || is_whole(to) {
                let [from, to] = if grid.flow == Flow::Forward { [from, to] } else { [to, from] };
                let blocks = [from, to].map(|node| block(node).grid_point());
                return grid.zone_map.keeps_to_bands([from, to].map(Node::grid_point), blocks);
            }
            let bit = DIRECTIONS.iter().position(|way| *way == direction(from, to));
            bit.is_none_or(|bit| (bans[0] >> bit | bans[1] >> (bit ^ 2)) & 1 == 0)
        })
    }

    /// Makes ready for a search whose first key is `least`. Gives the bits that keys must lose.
    pub(super) fn reset(&self, costs: &mut Costs, queue: &mut Buckets<Node>, least: u32) -> u32 {
        // With a consistent estimate, a key rises by at most twice a step, which spans two blocks.
        let rise = (4 * self.grid.dearest_step) << self.blocks.shift;
        let scale = rise.div_ceil(MOST_BUCKETS).next_power_of_two().trailing_zeros();
        queue.reset(least >> scale, (rise >> scale) as u16 + 1);
        costs.reset(self.blocks.stride, self.blocks.all.len() / self.blocks.stride);
        scale
    }

    #[inline(always)]
    fn block(&self, index: usize) -> &Block {
        self.ends.iter().find(|end| end.0 == index).map_or(&self.blocks.all[index], |end| &end.1)
    }

    /// The coarse graph's node for one of the node grid's.
    pub(super) fn standing_for(&self, node: Node) -> Node {
        let block = self.block(self.blocks.index_of(node));
        if block.kind == Kind::Whole { block.node } else { node }
    }

    /// The steps from a whole block to other whole ones, each with the index of its block. Says
    /// whether it also has steps into split blocks.
    #[inline(always)]
    fn block_steps(&self, index: usize, mut step: impl FnMut(usize, Node, u32)) -> bool {
        let own = *self.block(index);
        let mut take = |direction: usize| {
            let index = index.wrapping_add_signed(self.offsets[direction]);
            let Block { node, weight, .. } = *self.block(index);
            step(index, node, step_cost(own.node, node, u32::from(own.weight + weight)));
        };
        let towards =
            |direction: usize| &self.blocks.all[index.wrapping_add_signed(self.offsets[direction])];
        let mut open = 0;
        for direction in 0..4 {
            if own.exits >> direction & 1 == 1 && towards(direction).kind == Kind::Whole {
                open |= 1 << direction;
                take(direction);
            }
        }
        // Diagonal 4 + i lies between the straight directions i and i + 1, and needs both ways round.
        for (diagonal, sides, back) in
            [(4, 0b0011, 0b1100), (5, 0b0110, 0b1001), (6, 0b1100, 0b0011), (7, 0b1001, 0b0110)]
        {
            let block = towards(diagonal);
            if open & sides == sides && block.exits & back == back && block.kind == Kind::Whole {
                take(diagonal);
            }
        }
        open != own.exits
    }

    /// The steps that begin or end in a split block.
    #[cold]
    fn fine_steps(&self, node: Node, step: &mut dyn FnMut(Node, u32)) {
        let is_split = |node: Node| self.blocks.all[self.blocks.index_of(node)].kind == Kind::Split;
        let mut leap =
            |to: Node| step(to, step_cost(node, to, self.grid.weight(node) + self.grid.weight(to)));
        if is_split(node) {
            let around = (0..4).filter(|_| node.is_centre()).map(|direction| node.step(direction));
            around
                .filter(|&next| self.node_grid.has(next) && !is_split(next))
                .for_each(|next| leap(self.standing_for(next)));
            return self.grid.edges(node, false, |next, cost| {
                if is_split(next) {
                    step(next, cost);
                }
            });
        }
        let [xs, ys] = self.blocks.cells_around(node);
        let exits = self.blocks.all[self.blocks.index_of(node)].exits;
        for direction in (0..4).filter(|direction| exits >> direction & 1 == 1) {
            for (x, y) in xs.clone().zip(ys.clone()) {
                let (x, y) =
                    [(xs.end - 1, y), (x, ys.end - 1), (xs.start, y), (x, ys.start)][direction];
                let inside = Node::centre(x, y);
                if self.node_grid.has(inside)
                    && self.node_grid.has(inside.step(direction))
                    && is_split(inside.step(direction))
                {
                    leap(inside.step(direction));
                }
            }
        }
    }

    /// Every step from one of its nodes.
    #[inline(always)]
    fn edges(&self, node: Node, mut edge: impl FnMut(Node, u32)) {
        let index = self.blocks.index_of(node);
        if self.blocks.all[index].kind == Kind::Split
            || self.block_steps(index, |_, next, cost| edge(next, cost))
        {
            self.fine_steps(node, &mut edge);
        }
    }

    /// The nodes from which the search can step to `node`.
    #[inline(always)]
    pub(super) fn steps_back(&self, node: Node, mut step: impl FnMut(Node, u32)) {
        self.edges(node, |other, cost| {
            if self.allows(other, node) {
                step(other, cost);
            }
        });
    }

    /// The nodes after `node`, down to where the search began.
    pub(super) fn downhill<'r>(
        &'r self,
        reached: &'r Reached<'_>,
        mut node: Node,
    ) -> impl Iterator<Item = Node> + 'r {
        let mut heading = 0;
        std::iter::from_fn(move || {
            if reached.get(node) == 0 {
                return None;
            }
            // Of equal steps it takes the one straight on, which leaves the fewest corners.
            let mut best = (u32::MAX, true, node);
            self.steps_back(node, |next, cost| {
                best = best.min((
                    reached.get(next).saturating_add(cost),
                    next.0.wrapping_sub(node.0) != heading,
                    next,
                ));
            });
            let (cost, _, next) = best;
            assert!(cost <= reached.get(node), "every reached node has a predecessor");
            heading = next.0.wrapping_sub(node.0);
            node = next;
            Some(node)
        })
    }
}

impl<'a> Reached<'a> {
    /// For a search that has nothing to fall back on.
    pub(super) fn unlimited(costmap: &'a Costmap, costs: &'a mut Costs) -> Self {
        Self { blocks: &costmap.inflation().blocks, costs, allowance: usize::MAX / 2 }
    }

    /// More than `COST_LIMIT` if it was not reached.
    #[inline(always)]
    pub(super) fn get(&self, node: Node) -> u32 {
        let index = self.blocks.index_of(node);
        match self.blocks.all[index].kind {
            Kind::Whole => self.costs.cells[index].wrapping_sub(self.costs.base),
            _ => self.costs.half_nodes.get(&node).copied().unwrap_or(u32::MAX),
        }
    }

    #[inline(always)]
    fn improve_block(&mut self, index: usize, cost: u32) -> bool {
        let is_better = cost < self.costs.cells[index].wrapping_sub(self.costs.base);
        if is_better {
            self.costs.cells[index] = self.costs.base + cost;
            self.costs.highest = self.costs.highest.max(cost);
        }
        is_better
    }
}

impl Visited for Reached<'_> {
    type Node = Node;
    type Cost = u32;

    fn improve(&mut self, node: Node, cost: u32, _parent: Option<Node>) -> bool {
        let index = self.blocks.index_of(node);
        if self.blocks.all[index].kind == Kind::Whole {
            return self.improve_block(index, cost);
        }
        let is_better = cost < self.get(node);
        if is_better {
            self.costs.half_nodes.insert(node, cost);
        }
        is_better
    }

    #[inline(always)]
    fn settle(&mut self, node: Node, cost: u32) -> bool {
        self.get(node) == cost
    }

    fn parent(&self, _node: Node) -> Option<Node> {
        None
    }
}

impl Expand<Reached<'_>> for CoarseGraph<'_> {
    #[inline(always)]
    fn expand(
        &self,
        node: Node,
        cost: u32,
        reached: &mut Reached<'_>,
        mut opened: impl FnMut(Node, u32),
    ) -> Result<(), Limit> {
        // A step spans up to sixteen cells, so the costs must stop well short of their limit.
        if cost >= COST_LIMIT - 16 * self.grid.dearest_step {
            return Err(Limit::Cost);
        }
        let index = self.blocks.index_of(node);
        let is_split = self.blocks.all[index].kind == Kind::Split;
        if !is_split {
            reached.allowance += 2;
        } else if reached.costs.half_nodes.len() > reached.allowance {
            return Err(Limit::Queue);
        }
        let has_fine_steps = is_split
            || self.block_steps(
                index,
                #[inline(always)]
                |index, next, step| {
                    if self.allows(node, next) && reached.improve_block(index, cost + step) {
                        opened(next, cost + step);
                    }
                },
            );
        if has_fine_steps {
            self.fine_steps(node, &mut |next, step| {
                if self.allows(node, next) && reached.improve(next, cost + step, None) {
                    opened(next, cost + step);
                }
            });
        }
        Ok(())
    }
}
