//! Lower bounds from exact costs to a few far-apart nodes: by the triangle inequality, no path
//! between two nodes costs less than the difference of their costs to any landmark.

use rustc_hash::FxHashMap;

use super::lattice::Node;

/// More tables than this no longer pay for the time that they take to build.
pub(crate) const MOST_TABLES: usize = 64;

/// Tables of the cost from every node to the landmark of its own component.
#[derive(Debug)]
pub(crate) struct Landmarks {
    /// One after the other, so that small tables share huge pages.
    pub(crate) cells: Vec<u32>,
    pub(crate) half_nodes: Vec<FxHashMap<Node, u32>>,
    pub(crate) width: usize,
    pub(crate) height: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    pub(crate) cells: &'a [u32],
    pub(crate) half_nodes: &'a FxHashMap<Node, u32>,
}

impl Landmarks {
    pub(crate) fn table(&self, index: usize) -> Table<'_> {
        let size = self.width * self.height;
        Table { cells: &self.cells[index * size..][..size], half_nodes: &self.half_nodes[index] }
    }
}

impl Table<'_> {
    #[inline(always)]
    pub(crate) fn get(&self, node: Node, width: usize) -> u32 {
        if node.is_centre() {
            let (x, y) = node.cell();
            self.cells[y * width + x]
        } else {
            self.half_nodes.get(&node).copied().unwrap_or(0)
        }
    }
}
