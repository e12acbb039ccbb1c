use rustc_hash::FxHashMap;
use wideberth_search::Visited;

use crate::costmap::node_grid::Node;

/// No search may reach this cost: 30 million steps of open floor.
pub(crate) const COST_LIMIT: u32 = (1 << 31) - (1 << 16);

/// The best known cost of each node, four bytes a cell, forgotten without clearing.
///
/// A cell holds its cost plus `base`. A new search raises `base` past all that is stored, so
/// old entries wrap round to more than `COST_LIMIT`. Parents are not kept: a path is traced
/// by stepping to the neighbour whose cost adds up.
#[derive(Default)]
pub(crate) struct Costs {
    pub(crate) cells: Vec<u32>,
    pub(crate) half_nodes: FxHashMap<Node, u32>,
    pub(crate) base: u32,
    /// No stored cost is above this.
    pub(crate) highest: u32,
    width: usize,
}

impl Costs {
    /// Forgets the last search, for one on a padded grid.
    pub(crate) fn reset(&mut self, width: usize, height: usize) {
        let base = self.base.saturating_add(self.highest).saturating_add(1);
        // The search reads rows four cells at a time, which can be one past the last.
        if self.cells.len() <= width * height {
            self.cells = crate::pages::zeroed(width * height + 1);
            self.base = 1;
        } else if base >= 1 << 31 {
            self.cells.fill(0);
            self.base = 1;
        } else {
            self.base = base;
        }
        self.half_nodes.clear();
        self.width = width;
        self.highest = 0;
    }

    /// The same, but the system hands over all of the memory now, and not page by page in a search.
    pub(crate) fn prepare(&mut self, width: usize, height: usize) {
        if self.cells.len() <= width * height {
            self.reset(width, height);
            std::hint::black_box(&mut self.cells).fill(0);
        }
    }

    /// The cost of a node; more than `COST_LIMIT` if it was not reached.
    #[inline(always)]
    pub(crate) fn get(&self, node: Node) -> u32 {
        if node.is_centre() {
            let (x, y) = node.cell();
            self.cells[y * self.width + x].wrapping_sub(self.base)
        } else {
            self.half_nodes.get(&node).copied().unwrap_or(u32::MAX)
        }
    }
}

impl Visited for Costs {
    type Node = Node;
    type Cost = u32;

    fn improve(&mut self, node: Node, cost: u32, _parent: Option<Node>) -> bool {
        let better = cost < self.get(node);
        if better && node.is_centre() {
            let (x, y) = node.cell();
            self.cells[y * self.width + x] = self.base + cost;
            self.highest = self.highest.max(cost);
        } else if better {
            self.half_nodes.insert(node, cost);
        }
        better
    }

    #[inline(always)]
    fn settle(&mut self, node: Node, cost: u32) -> bool {
        self.get(node) == cost
    }

    fn parent(&self, _node: Node) -> Option<Node> {
        None
    }
}
