use crate::costmap::node_grid::Node;

/// A path on the graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    /// Its ends and the nodes where it turns, from start to goal.
    pub(crate) corners: Vec<Node>,
    pub(crate) cost: u32,
    pub(crate) expanded: usize,
}

impl Found {
    /// Appends a node, in place of any that the path runs straight on through or turns back at.
    #[inline]
    pub(crate) fn extend_to(&mut self, node: Node) {
        while let [.., before, last] = self.corners[..]
            && are_in_line(before, last, node)
        {
            self.corners.pop();
        }
        if self.corners.last() != Some(&node) {
            self.corners.push(node);
        }
    }
}

#[inline]
fn are_in_line(before: Node, node: Node, after: Node) -> bool {
    let [back, ahead] = [before, after].map(|end| end.grid_point() - node.grid_point());
    back.perp(&ahead) == 0.0
}
