//! Makes the blocks, and keeps them up to date.

use super::graph::{Block, Blocks, Floor, Strip};
use crate::costmap::bits::words_of;
use crate::costmap::block_size::shift_for;
use crate::costmap::node_grid::Node;
use crate::map::CellRect;

impl Blocks {
    pub(crate) fn new(floor: Floor<'_>, resolution: f64) -> Self {
        let shift = shift_for(resolution);
        let side = 1 << shift;
        let mut from_middle: Vec<[usize; 2]> =
            (0..side * side).map(|index| [index % side, index / side]).collect();
        from_middle
            .sort_by_key(|cell| cell.map(|at| at.abs_diff(side / 2).pow(2)).iter().sum::<usize>());
        let bounds = CellRect { xs: 0..floor.field.width, ys: 0..floor.field.height };
        let (words, rows) = (bounds.xs.end.div_ceil(64), bounds.ys.end.div_ceil(side));
        let stride = words * 64 / side + 2;
        let count = stride * (rows + 2);
        let mut blocks = Self {
            shift,
            all: vec![Block::default(); count],
            // The search reads rows four blocks at a time, which can be one past the last.
            heads: vec![0; count + 1],
            inside: Node::new(2 * side - 1, 2 * side - 1).0,
            stride,
            strips: vec![Strip::default(); words * rows],
            from_middle,
            bounds: bounds.clone(),
        };
        blocks.update(floor, &bounds);
        blocks
    }

    /// Recomputes the blocks that depend on the padded cells `window`.
    pub(crate) fn update(&mut self, floor: Floor<'_>, window: &CellRect) {
        let side = 1 << self.shift;
        // A diagonal step depends on the steps of the blocks beside it, and those on the next.
        let window = window.grown(2 * side, &self.bounds);
        let rows = window.ys.start / side..window.ys.end.div_ceil(side);
        let strips = || {
            let words = words_of(&window.xs);
            rows.clone().flat_map(move |row| words.clone().map(move |word| [word * 64, row * side]))
        };
        strips().for_each(|corner| self.cut_strip(floor, corner));
        strips().for_each(|corner| self.link_strip(floor, corner));
        strips().for_each(|corner| self.add_diagonals(self.indices(corner)));
    }
}
