use core::cell::Cell;

use crate::queue::{Entry, List};
use crate::visited::{Record, Records, Table};
use crate::{
    Cost, Expand, Graph, Limit, Method, Observer, Progress, Queue, Search, Strategy, Visited,
};

/// What a search knows of the way to its goal. Any function from a node to an estimate is one.
pub trait Guide<N: Copy, C: Ord> {
    /// The cost from `node` to the goal, as far as it can be guessed.
    fn estimate(&self, node: N) -> C;

    /// For B*: whether the step from `node` to `next` heads straight for the goal.
    fn is_ahead(&self, node: N, next: N) -> bool {
        self.estimate(next) < self.estimate(node)
    }

    /// For B*: whether a branch that follows an obstacle's edge may pass `node`.
    fn touches_obstacle(&self, _node: N) -> bool {
        true
    }
}

impl<N: Copy, C: Ord, F: Fn(N) -> C> Guide<N, C> for F {
    fn estimate(&self, node: N) -> C {
        self(node)
    }
}

/// A classic search from one node to another. It expands no node twice.
pub struct Classic<'a, G: Graph, H, S, Q> {
    strategy: Strategy,
    graph: &'a G,
    guide: H,
    /// Until the first run.
    start: Option<G::Node>,
    goal: G::Node,
    table: Table<S>,
    queue: Q,
    expanded: usize,
}

#[cfg(feature = "alloc")]
impl<'a, G: Graph<Node: Eq + core::hash::Hash>, H: Guide<G::Node, G::Cost>>
    Classic<
        'a,
        G,
        H,
        crate::visited::Sparse<G::Node, G::Cost>,
        crate::queue::Heap<G::Node, G::Cost>,
    >
{
    /// A search whose memory grows as it needs.
    pub fn new(strategy: Strategy, graph: &'a G, guide: H, start_and_goal: [G::Node; 2]) -> Self {
        let queue = crate::queue::Heap::new(strategy.order());
        Self::assemble(strategy, graph, guide, start_and_goal, Default::default(), queue)
    }
}

impl<'a, G: Graph<Node: Into<usize>>, H: Guide<G::Node, G::Cost>>
    Classic<'a, G, H, &'a mut [Record<G::Node, G::Cost>], List<'a, G::Node, G::Cost>>
{
    /// A search in borrowed memory: a record for each node of the graph, by its number, and
    /// room for the nodes that are open at once. Too little of either is a [`Limit`].
    pub fn within(
        strategy: Strategy,
        graph: &'a G,
        guide: H,
        start_and_goal: [G::Node; 2],
        records: &'a mut [Record<G::Node, G::Cost>],
        open: &'a mut [Entry<G::Node, G::Cost>],
    ) -> Self {
        records.fill(Record::UNSEEN);
        let queue = List::new(open, strategy.order());
        Self::assemble(strategy, graph, guide, start_and_goal, records, queue)
    }
}

impl<'a, G, H, S, Q> Classic<'a, G, H, S, Q>
where
    G: Graph,
    H: Guide<G::Node, G::Cost>,
    S: Records<Node = G::Node, Cost = G::Cost>,
    Q: Queue<G::Node, G::Cost>,
{
    fn assemble(
        strategy: Strategy,
        graph: &'a G,
        guide: H,
        [start, goal]: [G::Node; 2],
        records: S,
        queue: Q,
    ) -> Self {
        let table = Table::new(records, strategy.keep());
        Self { strategy, graph, guide, start: Some(start), goal, table, queue, expanded: 0 }
    }

    /// Expands at most `budget` more nodes.
    pub fn run(
        &mut self,
        observer: &mut impl Observer<G::Node, G::Cost>,
        budget: usize,
    ) -> Result<Progress<G::Node, G::Cost>, Limit> {
        let Self { strategy, graph, guide, start, goal, table, queue, expanded } = self;
        let branches = strategy.method == Method::BranchStar;
        let steps = Steps { graph: *graph, guide, branches, is_urgent: Cell::new(false) };
        let rank = |node, cost| match steps.is_urgent.get() {
            true => Some(G::Cost::ZERO),
            false => strategy.rank(cost, steps.guide.estimate(node)),
        };
        let mut search = Search::new(&steps, table, queue, rank, observer);
        start.take().map_or(Ok(()), |start| search.seed(start))?;
        let progress = search.run(|node| node == *goal, budget);
        *expanded += search.expanded();
        if table.overflowed { Err(Limit::Nodes) } else { progress }
    }

    /// The nodes of the path that was found, from the goal back to the start.
    pub fn way_back(&self) -> impl Iterator<Item = G::Node> {
        let goal = Some(self.goal).filter(|&goal| self.table.is_closed(goal));
        core::iter::successors(goal, |&node| self.table.parent(node))
    }

    /// How many nodes have been expanded.
    pub fn expanded(&self) -> usize {
        self.expanded
    }
}

/// A graph's edges, and for B* the choice of those to follow first.
struct Steps<'a, G, H> {
    graph: &'a G,
    guide: &'a H,
    branches: bool,
    /// Whether the node being opened goes ahead of B*'s reserve.
    is_urgent: Cell<bool>,
}

impl<G, H, S> Expand<Table<S>> for Steps<'_, G, H>
where
    G: Graph,
    H: Guide<G::Node, G::Cost>,
    S: Records<Node = G::Node, Cost = G::Cost>,
{
    fn expand(
        &self,
        node: G::Node,
        cost: G::Cost,
        table: &mut Table<S>,
        mut opened: impl FnMut(G::Node, G::Cost),
    ) -> Result<(), Limit> {
        if !self.branches {
            return self.graph.expand(node, cost, table, opened);
        }
        let guide = self.guide;
        let parent = table.parent(node);
        let mut ahead = None;
        self.graph.successors(node, parent, |next, _| {
            let is_nearest = ahead.is_none_or(|best| guide.estimate(next) < guide.estimate(best));
            if is_nearest && guide.is_ahead(node, next) && !table.is_closed(next) {
                ahead = Some(next);
            }
        });
        let mut outcome = Ok(());
        self.graph.successors(node, parent, |next, step| {
            let Some(total) = cost.checked_add(step) else { return outcome = Err(Limit::Cost) };
            let is_urgent = ahead.map_or_else(|| guide.touches_obstacle(next), |best| best == next);
            self.is_urgent.set(is_urgent);
            // A node that waits in the reserve is queued again when it becomes urgent.
            if table.improve(next, total, Some(node)) || is_urgent {
                table.open_at(next).into_iter().for_each(|cost| opened(next, cost));
            }
        });
        outcome
    }
}
