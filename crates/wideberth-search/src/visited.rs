//! What a search remembers of the nodes it has seen.

use crate::Cost;

/// The best known way to each node.
pub trait Visited {
    /// A place in the graph.
    type Node: Copy;
    /// The cost of a path.
    type Cost: Cost;

    /// Records this way to `node` if it is the best so far, and says whether it was.
    fn improve(&mut self, node: Self::Node, cost: Self::Cost, parent: Option<Self::Node>) -> bool;
    /// Says whether a queue entry is still the best way to its node, which is then expanded.
    fn settle(&mut self, node: Self::Node, cost: Self::Cost) -> bool;
    /// The node before `node` on the best way to it, where that is recorded.
    fn parent(&self, node: Self::Node) -> Option<Self::Node>;
}
