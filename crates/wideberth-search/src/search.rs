use crate::{Cost, Expand, Limit, Queue, Visited};

/// Where [`Search::run`] stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress<N, C> {
    /// A goal was reached, at this cost.
    Found(N, C),
    /// Every reachable node was expanded, and none is a goal.
    Exhausted,
    /// The budget ran out; run again to go on.
    Paused,
}

/// Watches a search. `()` watches nothing and costs nothing.
pub trait Observer<N, C> {
    /// `node` left the queue.
    #[inline]
    fn expanded(&mut self, _node: N, _cost: C) {}
    /// `node` joined the queue, or joined it again at a lower cost.
    #[inline]
    fn opened(&mut self, _node: N, _parent: Option<N>, _cost: C, _key: C) {}
}

impl<N, C> Observer<N, C> for () {}

/// The best-first loop, over borrowed memory.
pub struct Search<'a, G, V, Q, R, O> {
    graph: &'a G,
    visited: &'a mut V,
    queue: &'a mut Q,
    rank: R,
    observer: &'a mut O,
    expanded: usize,
}

impl<'a, G, V, Q, R, O> Search<'a, G, V, Q, R, O>
where
    G: Expand<V>,
    V: Visited,
    Q: Queue<V::Node, V::Cost>,
    R: Fn(V::Node, V::Cost) -> Option<V::Cost>,
    O: Observer<V::Node, V::Cost>,
{
    /// Takes up whatever search `visited` and `queue` hold; empty ones begin a new search.
    ///
    /// `rank` turns a node and the cost of reaching it into its key in the queue, or `None`
    /// on overflow. The cost alone gives Dijkstra's search. Adding an estimate of the rest
    /// gives A*, which is optimal if the estimate never falls by more than a step costs.
    pub fn new(
        graph: &'a G,
        visited: &'a mut V,
        queue: &'a mut Q,
        rank: R,
        observer: &'a mut O,
    ) -> Self {
        Self { graph, visited, queue, rank, observer, expanded: 0 }
    }

    /// Adds a node to start from.
    pub fn seed(&mut self, node: V::Node) -> Result<(), Limit> {
        let cost = V::Cost::ZERO;
        if self.visited.improve(node, cost, None) {
            let key = (self.rank)(node, cost).ok_or(Limit::Cost)?;
            self.observer.opened(node, None, cost, key);
            self.queue.push(key, node, cost)?;
        }
        Ok(())
    }

    /// Expands at most `budget` nodes. A goal leaves the queue, but its edges are not followed.
    #[inline(always)]
    pub fn run(
        &mut self,
        mut is_goal: impl FnMut(V::Node) -> bool,
        budget: usize,
    ) -> Result<Progress<V::Node, V::Cost>, Limit> {
        let Self { graph, visited, queue, rank, observer, expanded } = self;
        let pause_at = expanded.saturating_add(budget);
        while *expanded < pause_at {
            let Some((node, cost)) = queue.pop() else {
                return Ok(Progress::Exhausted);
            };
            if !visited.settle(node, cost) {
                continue;
            }
            *expanded += 1;
            observer.expanded(node, cost);
            if is_goal(node) {
                return Ok(Progress::Found(node, cost));
            }
            let mut queued = Ok(());
            graph.expand(
                node,
                cost,
                visited,
                #[inline(always)]
                |next, total| {
                    let pushed = rank(next, total).ok_or(Limit::Cost).and_then(|key| {
                        observer.opened(next, Some(node), total, key);
                        queue.push(key, next, total)
                    });
                    if pushed.is_err() {
                        queued = pushed;
                    }
                },
            )?;
            queued?;
        }
        Ok(Progress::Paused)
    }

    /// How many nodes have left the queue since [`Search::new`].
    pub fn expanded(&self) -> usize {
        self.expanded
    }
}
