use fearless_simd::{Level, dispatch};
use wideberth_search::queue::Buckets;
use wideberth_search::{Limit, Observer, Queue, Search};

use super::costs::{COST_LIMIT, Costs};
use super::graph::{WeightedGrid, octile};
use super::heuristic::LandmarkHeuristic;
use super::relax::Relaxer;
use super::{Found, Interrupt, Stop};
use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;

/// A* on the weighted grid. A first search runs whichever way is the quicker. A replan's runs from
/// the goal, unless landmarks say otherwise, so that what it settles stays true for the next start.
#[derive(Default)]
pub(crate) struct AStar {
    pub(crate) costs: Costs,
    queue: Buckets<Node>,
    /// The vector instructions to use; `None` for the best.
    pub(crate) level: Option<Level>,
    /// The search that `costs` and `queue` hold.
    held: Option<Held>,
    /// The open nodes while they are ranked for a new start, or the last start until then.
    open: Vec<(Node, u32)>,
    /// In a flood that is held, every lower cost is final.
    settled: u32,
}

#[derive(Clone, Copy, PartialEq)]
struct Held {
    costmap: (u64, bool),
    source: Node,
    flow: Flow,
}

impl Held {
    fn new(costmap: &Costmap, source: Node, flow: Flow) -> Self {
        // Without one-way zones, a search from either end is one from a goal.
        let flow = if costmap.zone_map().is_directed() { flow } else { Flow::Either };
        Self { costmap: (costmap.inflation().id, costmap.is_strict), source, flow }
    }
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
        let can_resume = resume && self.held == Some(Held::new(costmap, goal, Flow::Backward));
        let guide = LandmarkHeuristic::new(costmap, [start, goal], can_resume);
        let cheaper_end =
            if !resume && runs_to_goal(costmap, [start, goal]) { goal } else { start };
        let target = guide.as_ref().map_or(cheaper_end, |guide| guide.target);
        let (source, flow) =
            if target == start { (goal, Flow::Backward) } else { (start, Flow::Forward) };
        let search = Held::new(costmap, source, flow);
        let guided = guide.as_ref().map(|guide| {
            self.find_with(
                costmap,
                (search, target),
                can_resume,
                interrupt,
                #[inline(always)]
                |node| octile(node, target).max(guide.bound(node)),
                guide,
            )
        });
        let mut found = match guided {
            // Among half-cell nodes in a one-way zone, the tables' bounds may jump past the queue.
            None | Some(Err(Stop::Limit(Limit::Queue))) => {
                let (resume, estimate) =
                    (can_resume && guide.is_none(), |node| octile(node, target));
                self.find_with(costmap, (search, target), resume, interrupt, estimate, ())
            }
            Some(found) => found,
        }?;
        if let Some(found) = found.as_mut().filter(|_| target != start) {
            found.corners.reverse();
        }
        Ok(found)
    }

    /// The very path of `find` on a costmap without tables, for one of many searches that run to
    /// the same node. `flood` holds the costs from there, and goes on as far as each needs.
    ///
    /// Only nodes on a cheapest path are let into the queue. The others change neither their costs
    /// nor their order, so all ties fall as they would.
    pub(crate) fn find_by_flood(
        &mut self,
        flood: &mut Self,
        costmap: &Costmap,
        [start, goal]: [Node; 2],
        interrupt: Interrupt<'_>,
    ) -> Result<Option<Found>, Stop> {
        let (source, target, flow) = match runs_to_goal(costmap, [start, goal]) {
            true => (start, goal, Flow::Forward),
            false => (goal, start, Flow::Backward),
        };
        let (least, flooded) = flood.cost_of(
            costmap,
            Held::new(costmap, target, flow.reversed()),
            source,
            interrupt,
        )?;
        if least >= COST_LIMIT {
            return Ok(None);
        }
        let grid = WeightedGrid::new(costmap, flow);
        self.reset(costmap, &grid, octile(source, target));
        let rank = |node, cost| Some(cost + octile(node, target));
        let is_on_the_way = |node, cost: u32| cost.saturating_add(flood.costs.get(node)) <= least;
        let (_, expanded) =
            self.run(grid, [source], (rank, is_on_the_way), (), interrupt, |node| node == target)?;
        let mut found = Found { expanded: expanded + flooded, ..grid.descend(&self.costs, target) };
        if target == goal {
            found.corners.reverse();
        }
        Ok(Some(found))
    }

    /// Goes on with Dijkstra's search until `node` is settled. Gives its cost, and the nodes expanded.
    fn cost_of(
        &mut self,
        costmap: &Costmap,
        search: Held,
        node: Node,
        interrupt: Interrupt<'_>,
    ) -> Result<(u32, usize), Stop> {
        let grid = WeightedGrid::new(costmap, search.flow);
        if self.held.take() != Some(search) {
            self.reset(costmap, &grid, 0);
            self.settled = 0;
        }
        let mut expanded = 0;
        if self.costs.get(node) >= self.settled {
            let reached;
            (reached, expanded) =
                self.run(grid, [search.source], (by_cost, any), (), interrupt, |other| {
                    other == node
                })?;
            self.settled = reached.map_or(COST_LIMIT, |(_, cost)| cost);
            // Its steps are yet to be taken.
            reached.into_iter().try_for_each(|(node, cost)| self.queue.push(cost, node, cost))?;
        }
        self.held = Some(search);
        Ok((self.costs.get(node), expanded))
    }

    /// The path from the target down to the search's source.
    fn find_with(
        &mut self,
        costmap: &Costmap,
        (search, target): (Held, Node),
        resume: bool,
        interrupt: Interrupt<'_>,
        estimate: impl Fn(Node) -> u32,
        observer: impl Observer<Node, u32>,
    ) -> Result<Option<Found>, Stop> {
        let grid = WeightedGrid::new(costmap, search.flow);
        self.held = None;
        let resumed = resume && self.rank_again(&grid, target, &estimate)?;
        if !resumed {
            self.reset(costmap, &grid, estimate(search.source));
        }
        // Costs and estimates are each under 2^31, so their sum fits.
        let (reached, expanded) = self.run(
            grid,
            [search.source],
            (
                #[inline(always)]
                |node, cost| Some(cost + estimate(node)),
                any,
            ),
            observer,
            interrupt,
            |node| node == target,
        )?;
        let Some(reached) = reached else { return Ok(None) };
        self.held = Some(search);
        self.open.clear();
        self.open.push(reached);
        Ok(Some(Found { expanded, ..grid.descend(&self.costs, target) }))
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
        let Ok(spread) = u16::try_from((most - least).max(grid.greatest_rise())) else {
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
        flow: Flow,
        interrupt: Interrupt<'_>,
        stop: impl FnMut(Node) -> bool,
    ) -> Result<Option<Node>, Stop> {
        let grid = WeightedGrid::new(costmap, flow);
        self.reset(costmap, &grid, 0);
        let (reached, _) = self.run(grid, sources, (by_cost, any), (), interrupt, stop)?;
        Ok(reached.map(|(node, _)| node))
    }

    /// The loop, compiled for the best vector instructions at hand. Gives the goal with its
    /// cost, and the number of nodes expanded.
    fn run(
        &mut self,
        grid: WeightedGrid<'_>,
        sources: impl IntoIterator<Item = Node>,
        (rank, admits): (impl Fn(Node, u32) -> Option<u32>, impl Fn(Node, u32) -> bool),
        mut observer: impl Observer<Node, u32>,
        interrupt: Interrupt<'_>,
        is_goal: impl FnMut(Node) -> bool,
    ) -> Result<(Option<(Node, u32)>, usize), Stop> {
        let Self { costs, queue, level, .. } = self;
        dispatch!(level.unwrap_or_else(Level::new), simd => {
            let relaxer = Relaxer::new(simd, grid);
            let mut queue = Sieve { queue, admits };
            let mut search = Search::new(&relaxer, costs, &mut queue, rank, &mut observer);
            sources.into_iter().try_for_each(|node| search.seed(node))?;
            Ok((interrupt.finish(&mut search, is_goal)?, search.expanded()))
        })
    }

    fn reset(&mut self, costmap: &Costmap, grid: &WeightedGrid<'_>, first_key: u32) {
        self.held = None;
        self.costs.reset(costmap.field().width, costmap.field().height);
        self.queue.reset(first_key, grid.greatest_rise() as u16);
    }
}

/// Whether a first search runs from the start. Its estimate misses the cost of nearness at its
/// target, but at its source that is paid first.
pub(crate) fn runs_to_goal(costmap: &Costmap, [start, goal]: [Node; 2]) -> bool {
    let grid = WeightedGrid::new(costmap, Flow::Either);
    grid.weight(start) > grid.weight(goal)
}

#[inline(always)]
fn by_cost(_: Node, cost: u32) -> Option<u32> {
    Some(cost)
}

#[inline(always)]
fn any(_: Node, _: u32) -> bool {
    true
}

/// A queue that takes only what it `admits`, by the node and its cost.
struct Sieve<'a, F> {
    queue: &'a mut Buckets<Node>,
    admits: F,
}

impl<F: Fn(Node, u32) -> bool> Queue<Node, u32> for Sieve<'_, F> {
    #[inline(always)]
    fn push(&mut self, key: u32, node: Node, cost: u32) -> Result<(), Limit> {
        if (self.admits)(node, cost) { self.queue.push(key, node, cost) } else { Ok(()) }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(Node, u32)> {
        self.queue.pop()
    }
}
