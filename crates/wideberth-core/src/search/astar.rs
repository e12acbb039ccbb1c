use fearless_simd::{Level, dispatch};
use wideberth_search::queue::Buckets;
use wideberth_search::{Limit, Queue, Search};

use super::costs::Costs;
use super::found::Found;
use super::graph::{WeightedGrid, octile};
use super::interrupt::{Interrupt, Stop};
use super::relax::Relaxer;
use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;

/// A* on the weighted grid.
#[derive(Default)]
pub(crate) struct AStar {
    pub(crate) costs: Costs,
    queue: Buckets<Node>,
    /// The vector instructions to use; `None` for the best.
    pub(crate) level: Option<Level>,
    /// The nodes that all of its searches have expanded.
    pub(super) expanded: usize,
}

impl AStar {
    /// The cheapest path, if there is one that costs no more than `limit`.
    pub(crate) fn find(
        &mut self,
        costmap: &Costmap,
        ends: [Node; 2],
        limit: u32,
        interrupt: Interrupt<'_>,
    ) -> Result<Option<Found>, Stop> {
        let (ends, flow) = quicker_way(costmap, ends);
        self.find_by(costmap, (ends, flow), |node| octile(node, ends[1]), limit, interrupt)
    }

    /// The same for the search that [`quicker_way`] gives, with an estimate that is never too high.
    pub(super) fn find_by(
        &mut self,
        costmap: &Costmap,
        ([source, target], flow): ([Node; 2], Flow),
        estimate: impl Fn(Node) -> u32,
        limit: u32,
        interrupt: Interrupt<'_>,
    ) -> Result<Option<Found>, Stop> {
        let grid = WeightedGrid::new(costmap, flow);
        self.reset(costmap, &grid, estimate(source));
        let before = self.expanded;
        // Costs and estimates are each under 2^31, so their sum fits.
        let rank = |node, cost| Some(cost + estimate(node));
        let reached = self.run(grid, [source], rank, limit, interrupt, |node| node == target)?;
        Ok(reached.map(|_| {
            let mut found = grid.descend(&self.costs, target);
            if flow == Flow::Forward {
                found.corners.reverse();
            }
            Found { expanded: self.expanded - before, ..found }
        }))
    }

    /// Dijkstra's search from all of `sources`, until `stop` says so of a node.
    /// Gives that node. The costs stay in `self.costs`.
    pub(crate) fn flood(
        &mut self,
        costmap: &Costmap,
        sources: impl IntoIterator<Item = Node>,
        flow: Flow,
        interrupt: Interrupt<'_>,
        stop: impl FnMut(Node) -> bool,
    ) -> Result<Option<Node>, Stop> {
        let grid = WeightedGrid::new(costmap, flow);
        self.reset(costmap, &grid, 0);
        self.run(grid, sources, |_, cost| Some(cost), u32::MAX, interrupt, stop)
    }

    /// The loop, compiled for the best vector instructions at hand. Gives the goal that it reached.
    fn run(
        &mut self,
        grid: WeightedGrid<'_>,
        sources: impl IntoIterator<Item = Node>,
        rank: impl Fn(Node, u32) -> Option<u32>,
        limit: u32,
        interrupt: Interrupt<'_>,
        is_goal: impl FnMut(Node) -> bool,
    ) -> Result<Option<Node>, Stop> {
        let Self { costs, queue, level, expanded } = self;
        dispatch!(level.unwrap_or_else(Level::new), simd => {
            let relaxer = Relaxer::new(simd, grid);
            let (mut queue, mut unwatched) = (Bounded { queue, limit }, ());
            let mut search = Search::new(&relaxer, costs, &mut queue, rank, &mut unwatched);
            sources.into_iter().try_for_each(|node| search.seed(node))?;
            let reached = interrupt.finish(&mut search, is_goal)?;
            *expanded += search.expanded();
            Ok(reached.map(|(node, _)| node))
        })
    }

    fn reset(&mut self, costmap: &Costmap, grid: &WeightedGrid<'_>, first_key: u32) {
        self.costs.reset(costmap.field().width, costmap.field().height);
        self.queue.reset(first_key, grid.greatest_rise() as u16);
    }
}

/// The source, the target and the flow of the search between a start and a goal. Its estimate
/// misses the cost of nearness at its target, but at its source that is paid first.
pub(super) fn quicker_way(costmap: &Costmap, [start, goal]: [Node; 2]) -> ([Node; 2], Flow) {
    let weights = &costmap.inflation().weights;
    match weights.of_node(start) > weights.of_node(goal) {
        true => ([start, goal], Flow::Forward),
        false => ([goal, start], Flow::Backward),
    }
}

/// A queue that drops the keys above a limit. An estimate need not be quite consistent, since a key
/// outside the ring goes to its nearer end.
pub(super) struct Bounded<'a> {
    pub(super) queue: &'a mut Buckets<Node>,
    pub(super) limit: u32,
}

impl Queue<Node, u32> for Bounded<'_> {
    #[inline(always)]
    fn push(&mut self, key: u32, node: Node, cost: u32) -> Result<(), Limit> {
        match key <= self.limit {
            true => self.queue.push(self.queue.nearest_key(key), node, cost),
            false => Ok(()),
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(Node, u32)> {
        self.queue.pop()
    }
}
