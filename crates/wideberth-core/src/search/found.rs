use crate::costmap::lattice::{Node, direction};

/// A path on the graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    /// Its ends and the nodes where it turns, from start to goal.
    pub(crate) corners: Vec<Node>,
    pub(crate) cost: u32,
    pub(crate) expanded: usize,
}

impl Found {
    /// Appends a node, in place of the last one if the path runs straight on through that.
    #[inline]
    pub(crate) fn extend_to(&mut self, node: Node) {
        match self.corners[..] {
            [.., last] if last == node => return,
            [.., before, last] if direction(before, last) == direction(last, node) => {
                self.corners.pop();
            }
            _ => {}
        }
        self.corners.push(node);
    }
}
