use crate::costmap::lattice::Node;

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
            [.., before, last] if runs_straight(before, last, node) => {
                self.corners.pop();
            }
            _ => {}
        }
        self.corners.push(node);
    }
}

#[inline]
fn runs_straight(before: Node, node: Node, after: Node) -> bool {
    let (back, ahead) =
        (before.grid_point() - node.grid_point(), after.grid_point() - node.grid_point());
    back.perp(&ahead) == 0.0 && back.dot(&ahead) < 0.0
}
