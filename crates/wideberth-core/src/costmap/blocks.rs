//! A coarse graph over the node grid: one node for each square block of cells.
//!
//! A block whose safe centres hang together is *whole*, and its cheapest centre stands for it. Any
//! other block is *split*, and keeps its own nodes. So the coarse graph connects exactly what the
//! node grid does, half-cell doors included.

use std::ops::Range;

use super::bits::words_of;
use super::node_grid::{Node, NodeGrid};
use super::weights::{FLAT, UNSAFE, WEIGHT, Weights};
use crate::map::CellRect;

/// Cells finer than this many metres make blocks of 8 x 8, and others of 4 x 4. Blocks much wider
/// than a robot choose the wrong side of a pillar.
const FINE_CELLS: f64 = 0.04;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Empty,
    Whole,
    Split,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Block {
    /// The centre that stands for a whole block, and its weight.
    pub(crate) node: Node,
    pub(crate) weight: u16,
    pub(crate) kind: Kind,
    /// A bit for each straight direction in which a step leaves it.
    pub(crate) exits: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Blocks {
    /// A block is `1 << shift` cells wide.
    pub(crate) shift: u32,
    /// Row by row, inside a border of empty ones.
    pub(crate) all: Vec<Block>,
    pub(crate) stride: usize,
    /// The cells of a block, those nearest to its middle first.
    from_middle: Vec<[usize; 2]>,
    /// Of the padded grid.
    width: usize,
}

/// One word of a row of blocks, with a bit for each column of cells.
struct Strip {
    /// The safe centres of each row of cells.
    rows: [u64; 8],
    all_safe: u64,
    any_safe: u64,
    half_nodes: u64,
    /// Where a step leads to the next cell, for each straight direction.
    steps: [u64; 4],
}

impl Blocks {
    pub(crate) fn new(
        node_grid: &NodeGrid,
        weights: &Weights,
        bounds: &CellRect,
        resolution: f64,
    ) -> Self {
        let shift = if resolution < FINE_CELLS { 3 } else { 2 };
        let side = 1 << shift;
        let mut from_middle: Vec<[usize; 2]> =
            (0..side * side).map(|index| [index % side, index / side]).collect();
        from_middle
            .sort_by_key(|cell| cell.map(|at| at.abs_diff(side / 2).pow(2)).iter().sum::<usize>());
        let stride = bounds.xs.end.div_ceil(64) * 64 / side + 2;
        let all = vec![Block::default(); stride * (bounds.ys.end.div_ceil(side) + 2)];
        let mut blocks = Self { shift, all, stride, from_middle, width: bounds.xs.end };
        blocks.update(node_grid, weights, bounds);
        blocks
    }

    /// The index of the block that holds a node.
    #[inline(always)]
    pub(crate) fn index_of(&self, node: Node) -> usize {
        let (x, y) = node.cell();
        ((y >> self.shift) + 1) * self.stride + (x >> self.shift) + 1
    }

    /// The padded columns and rows of the block that holds a node.
    pub(crate) fn cells_around(&self, node: Node) -> [Range<usize>; 2] {
        let (x, y) = node.cell();
        [x, y]
            .map(|at| at >> self.shift << self.shift)
            .map(|first| first..first + (1 << self.shift))
    }

    /// Recomputes the blocks in the whole words that `window` touches.
    pub(crate) fn update(&mut self, node_grid: &NodeGrid, weights: &Weights, window: &CellRect) {
        let side = 1 << self.shift;
        for row in window.ys.start / side..window.ys.end.div_ceil(side) {
            for word in words_of(&window.xs) {
                let strip = Strip::new(node_grid, word, row * side..(row + 1) * side);
                let first = self.index_of(Node::centre(word * 64, row * side));
                for (index, bit) in (0..64).step_by(side).enumerate() {
                    self.all[first + index] =
                        self.block(&strip, weights, [word * 64 + bit, row * side]);
                }
            }
        }
    }

    #[inline(always)]
    fn block(&self, strip: &Strip, weights: &Weights, [left, bottom]: [usize; 2]) -> Block {
        let side = 1 << self.shift;
        let full = (1 << side) - 1;
        let own = |bits: u64| bits >> (left % 64) & full;
        if own(strip.any_safe | strip.half_nodes) == 0 {
            return Block::default();
        }
        let [east, north, west, south] = strip.steps.map(own);
        let exits = (east >> (side - 1)) as u8
            | u8::from(north != 0) << 1
            | (west as u8 & 1) << 2
            | u8::from(south != 0) << 3;
        let split = Block { kind: Kind::Split, exits, ..Block::default() };
        let safe = (0..side).map(|y| own(strip.rows[y]) << (8 * y));
        if own(strip.half_nodes) != 0 || own(strip.all_safe) != full && !hangs_together(safe.sum())
        {
            return split;
        }
        // A block at the map's edge reaches past the weights.
        let weight_at = |&[x, y]: &[usize; 2]| match own(strip.rows[y]) >> x & 1 {
            0 => UNSAFE,
            _ => weights.cells[(bottom + y) * self.width + left + x],
        };
        let mut cheapest = (weight_at(&self.from_middle[0]), self.from_middle[0]);
        if cheapest.0 != FLAT {
            for cell in &self.from_middle[1..] {
                let weight = weight_at(cell);
                if weight < cheapest.0 {
                    cheapest = (weight, *cell);
                }
            }
        }
        let (weight, [x, y]) = cheapest;
        // One centre cannot stand for a block that an edge of terrain runs through.
        let is_far_dearer = |other: u16| {
            other > weight.saturating_mul(2).max(weights.dearest_nearness()) && other <= WEIGHT
        };
        if weights.has_terrain() && self.from_middle.iter().map(weight_at).any(is_far_dearer) {
            return split;
        }
        Block { node: Node::centre(left + x, bottom + y), weight, kind: Kind::Whole, exits }
    }
}

impl Strip {
    #[inline(always)]
    fn new(node_grid: &NodeGrid, word: usize, ys: Range<usize>) -> Self {
        let safe = node_grid.safe();
        let at = |word: usize, y: usize| {
            let index = y.wrapping_mul(safe.stride).wrapping_add(word);
            safe.words.get(index).copied().filter(|_| word < safe.stride).unwrap_or(0)
        };
        let mut strip =
            Self { rows: [0; 8], all_safe: !0, any_safe: 0, half_nodes: 0, steps: [0; 4] };
        for y in ys.clone() {
            let row = at(word, y);
            strip.rows[y - ys.start] = row;
            strip.all_safe &= row;
            strip.any_safe |= row;
            let others = node_grid.planes[1..].iter().chain([&node_grid.portals]);
            strip.half_nodes |= others.fold(0, |all, plane| all | plane.row(y)[word]);
            strip.steps[0] |= row & (row >> 1 | at(word + 1, y) << 63);
            strip.steps[2] |= row & (row << 1 | at(word.wrapping_sub(1), y) >> 63);
        }
        strip.steps[1] = at(word, ys.end - 1) & at(word, ys.end);
        strip.steps[3] = at(word, ys.start) & at(word, ys.start.wrapping_sub(1));
        strip
    }
}

/// Whether straight steps connect all the cells of a square of 8 x 8 bits.
fn hangs_together(cells: u64) -> bool {
    const LEFT_COLUMN: u64 = u64::MAX / 255;
    let mut reached = cells & cells.wrapping_neg();
    loop {
        let sideways = reached << 1 & !LEFT_COLUMN | (reached & !LEFT_COLUMN) >> 1;
        let grown = (reached | sideways | reached << 8 | reached >> 8) & cells;
        if grown == reached || grown == cells {
            return grown == cells;
        }
        reached = grown;
    }
}
