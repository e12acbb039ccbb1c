use crate::{Cost, Limit, Visited};

/// A weighted, directed graph.
pub trait Graph {
    /// A place in the graph.
    type Node: Copy + PartialEq;
    /// The cost of an edge or a path.
    type Cost: Cost;

    /// Calls `edge` with each node one step from `node`, and that step's cost.
    ///
    /// `parent` is where the search came from. Most graphs ignore it; jump point search
    /// prunes by it.
    fn successors(
        &self,
        node: Self::Node,
        parent: Option<Self::Node>,
        edge: impl FnMut(Self::Node, Self::Cost),
    );
}

/// Relaxes a node's edges. Every [`Graph`] does; implement it only to relax them in bulk.
pub trait Expand<V: Visited> {
    /// Records each neighbour that is cheaper by way of `node`, and calls `opened` with it
    /// and its new cost.
    fn expand(
        &self,
        node: V::Node,
        cost: V::Cost,
        visited: &mut V,
        opened: impl FnMut(V::Node, V::Cost),
    ) -> Result<(), Limit>;
}

impl<G: Graph, V: Visited<Node = G::Node, Cost = G::Cost>> Expand<V> for G {
    #[inline]
    fn expand(
        &self,
        node: G::Node,
        cost: G::Cost,
        visited: &mut V,
        mut opened: impl FnMut(G::Node, G::Cost),
    ) -> Result<(), Limit> {
        let mut outcome = Ok(());
        self.successors(node, visited.parent(node), |next, step| match cost.checked_add(step) {
            Some(total) if visited.improve(next, total, Some(node)) => opened(next, total),
            Some(_) => {}
            None => outcome = Err(Limit::Cost),
        });
        outcome
    }
}
