use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use wideberth_search::Visited;

use crate::costmap::node_grid::Node;

/// Costs and parents for a search that touches few nodes, so that they stay in the cache.
#[derive(Default)]
pub(crate) struct Links {
    /// The cost and the parent; a source is its own parent.
    nodes: FxHashMap<Node, (u32, Node)>,
}

impl Links {
    pub(crate) fn clear(&mut self) {
        // Clearing takes time by capacity, which one long search must not add to every short one.
        if self.nodes.capacity() > 16 * self.nodes.len().max(1024) {
            self.nodes = FxHashMap::default();
        }
        self.nodes.clear();
    }

    /// `u32::MAX` if it was not reached.
    #[inline]
    pub(crate) fn cost(&self, node: Node) -> u32 {
        self.nodes.get(&node).map_or(u32::MAX, |link| link.0)
    }
}

impl Visited for Links {
    type Node = Node;
    type Cost = u32;

    #[inline]
    fn improve(&mut self, node: Node, cost: u32, parent: Option<Node>) -> bool {
        let link = (cost, parent.unwrap_or(node));
        match self.nodes.entry(node) {
            Entry::Occupied(known) if known.get().0 <= cost => return false,
            Entry::Occupied(mut known) => *known.get_mut() = link,
            Entry::Vacant(slot) => {
                slot.insert(link);
            }
        }
        true
    }

    #[inline]
    fn settle(&mut self, node: Node, cost: u32) -> bool {
        self.nodes[&node].0 == cost
    }

    #[inline]
    fn parent(&self, node: Node) -> Option<Node> {
        Some(self.nodes[&node].1).filter(|&parent| parent != node)
    }
}
