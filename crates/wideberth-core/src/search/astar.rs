use fearless_simd::{Level, dispatch};
use wideberth_search::queue::Buckets;
use wideberth_search::{Observer, Queue, Search};

use super::costs::{COST_LIMIT, Costs};
use super::graph::{WeightedGrid, octile};
use super::guide::Guide;
use super::relax::Relaxer;
use super::{Found, Interrupt, Stop};
use crate::Costmap;
use crate::costmap::lattice::Node;

/// A* on the weighted grid. A first search runs whichever way is the quicker. A replan's runs from
/// the goal, unless landmarks say otherwise, so that what it settles stays true for the next start.
#[derive(Default)]
pub(crate) struct AStar {
    pub(crate) costs: Costs,
    queue: Buckets<Node>,
    /// The vector instructions to use; `None` for the best.
    pub(crate) level: Option<Level>,
    /// The costmap and the goal of the search that `costs` and `queue` hold.
    held: Option<(u64, Node)>,
    /// The open nodes while they are ranked for a new start, or the last start until then.
    open: Vec<(Node, u32)>,
}

impl AStar {
    pub(crate) fn find(
        &mut self,
        costmap: &Costmap,
        start: Node,
        goal: Node,
        resume: bool,
        interrupt: Interrupt<'_>,
    ) -> Result<Option<Found>, Stop> {
        let can_resume = resume && self.held == Some((costmap.inflation().id, goal));
        let guide = Guide::new(costmap, [start, goal], can_resume);
        // The estimate misses the cost of nearness at the target, but at the source it is paid first.
        let grid = WeightedGrid::new(costmap);
        let cheaper_end =
            if !resume && grid.weight(start) > grid.weight(goal) { goal } else { start };
        let target = guide.as_ref().map_or(cheaper_end, |guide| guide.target);
        let ends = [target, if target == start { goal } else { start }];
        let mut found = match &guide {
            Some(guide) => self.find_with(
                costmap,
                ends,
                can_resume,
                interrupt,
                #[inline(always)]
                |node| octile(node, target).max(guide.bound(node)),
                guide,
            ),
            None => self.find_with(
                costmap,
                ends,
                can_resume,
                interrupt,
                |node| octile(node, target),
                (),
            ),
        }?;
        if let Some(found) = found.as_mut().filter(|_| target != start) {
            found.corners.reverse();
        }
        Ok(found)
    }

    /// Searches from `goal` to `start`.
    fn find_with(
        &mut self,
        costmap: &Costmap,
        [start, goal]: [Node; 2],
        resume: bool,
        interrupt: Interrupt<'_>,
        estimate: impl Fn(Node) -> u32,
        observer: impl Observer<Node, u32>,
    ) -> Result<Option<Found>, Stop> {
        let grid = WeightedGrid::new(costmap);
        self.held = None;
        let resumed = resume && self.rank_again(&grid, start, &estimate)?;
        if !resumed {
            self.reset(costmap, &grid, estimate(goal));
        }
        // Costs and estimates are each under 2^31, so their sum fits.
        let (reached, expanded) = self.run(
            grid,
            [goal],
            #[inline(always)]
            |node, cost| Some(cost + estimate(node)),
            observer,
            interrupt,
            |node| node == start,
        )?;
        let Some(reached) = reached else { return Ok(None) };
        self.held = Some((costmap.inflation().id, goal));
        self.open.clear();
        self.open.push(reached);
        Ok(Some(Found { expanded, ..grid.descend(&self.costs, start) }))
    }

    /// Ranks the open nodes for a new start. Says whether their keys fit the ring.
    fn rank_again(
        &mut self,
        grid: &WeightedGrid<'_>,
        start: Node,
        estimate: &impl Fn(Node) -> u32,
    ) -> Result<bool, Stop> {
        let Self { costs, queue, open, .. } = self;
        open.extend(
            std::iter::from_fn(|| queue.pop()).filter(|&(node, cost)| costs.get(node) == cost),
        );
        // A start that is already settled ends the search as soon as it leaves the queue.
        open.extend(Some((start, costs.get(start))).filter(|&(_, cost)| cost < COST_LIMIT));
        let keys = open.iter().map(|&(node, cost)| cost + estimate(node));
        let (least, most) =
            keys.fold((u32::MAX, 0), |(least, most), key| (least.min(key), most.max(key)));
        let Ok(spread) = u16::try_from((most - least).max(2 * grid.dearest_step)) else {
            return Ok(false);
        };
        queue.reset(least, spread);
        open.iter().try_for_each(|&(node, cost)| queue.push(cost + estimate(node), node, cost))?;
        Ok(true)
    }

    /// Dijkstra's search from all of `sources`, until `stop` says so of a node.
    /// Gives that node. The costs stay in `self.costs`.
    pub(crate) fn flood(
        &mut self,
        costmap: &Costmap,
        sources: impl IntoIterator<Item = Node>,
        interrupt: Interrupt<'_>,
        stop: impl FnMut(Node) -> bool,
    ) -> Result<Option<Node>, Stop> {
        let grid = WeightedGrid::new(costmap);
        self.reset(costmap, &grid, 0);
        let (reached, _) = self.run(grid, sources, |_, cost| Some(cost), (), interrupt, stop)?;
        Ok(reached.map(|(node, _)| node))
    }

    /// The loop, compiled for the best vector instructions at hand. Gives the goal with its
    /// cost, and the number of nodes expanded.
    fn run(
        &mut self,
        grid: WeightedGrid<'_>,
        sources: impl IntoIterator<Item = Node>,
        rank: impl Fn(Node, u32) -> Option<u32>,
        mut observer: impl Observer<Node, u32>,
        interrupt: Interrupt<'_>,
        is_goal: impl FnMut(Node) -> bool,
    ) -> Result<(Option<(Node, u32)>, usize), Stop> {
        let Self { costs, queue, level, .. } = self;
        dispatch!(level.unwrap_or_else(Level::new), simd => {
            let relaxer = Relaxer::new(simd, grid);
            let mut search = Search::new(&relaxer, costs, queue, rank, &mut observer);
            sources.into_iter().try_for_each(|node| search.seed(node))?;
            Ok((interrupt.finish(&mut search, is_goal)?, search.expanded()))
        })
    }

    fn reset(&mut self, costmap: &Costmap, grid: &WeightedGrid<'_>, first_key: u32) {
        self.held = None;
        self.costs.reset(costmap.field().width, costmap.field().height);
        // With a consistent estimate, a key rises by at most twice a step.
        self.queue.reset(first_key, (2 * grid.dearest_step) as u16);
    }
}
