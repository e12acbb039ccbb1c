//! Cuts blocks into pieces.

use std::ops::Range;

use super::graph::{Block, Blocks, Floor, Head, Piece};
use super::patch::{Frame, Patch, bit_of, bits_of, connected};
use crate::costmap::node_grid::{Node, NodeGrid};
use crate::costmap::weights::{FLAT, WEIGHT};

/// Floor is alike if terrain and zones make it dearer by less than this factor.
const ALIKE: f32 = 1.2;
/// In a block that has more pieces than this, the floor is too rough to be told apart.
const MOST_PIECES: usize = 6;

impl Blocks {
    /// Finds the pieces, and the straight steps between blocks that are not intricate.
    pub(super) fn cut_strip(&mut self, floor: Floor<'_>, [left, bottom]: [usize; 2]) {
        let side = 1 << self.shift;
        let bits = StripBits::new(floor.node_grid, left / 64, bottom..bottom + side);
        let strip = self.strip_of(Node::centre(left, bottom));
        self.strips[strip].pieces.clear();
        for (index, left) in self.indices([left, bottom]).zip((left..).step_by(side)) {
            let frame = Frame { left, bottom, side };
            let own = |bits: u64| bits >> (left % 64) & ((1 << side) - 1);
            let [east, north, west, south] = bits.steps.map(own);
            let exits = (east >> (side - 1)) as u8
                | u8::from(north != 0) << 1
                | (west as u8 & 1) << 2
                | u8::from(south != 0) << 3;
            let mut block =
                Block { exits: [exits; 3], is_intricate: own(bits.half_nodes) != 0, links: [0; 2] };
            let mut largest = None;
            if own(bits.any_safe) != 0 {
                let is_full = own(!bits.all_safe) == 0;
                let safe = if is_full { frame.own() } else { frame.own_in(&bits.rows) };
                let is_barred = floor.bans.bars_any_in(&frame.cells(&self.bounds));
                let is_one_piece = (is_full || connected(1 << safe.trailing_zeros(), safe) == safe)
                    && !is_barred
                    && floor.weights.has_no_edge_in(&frame.cells(&self.bounds));
                if is_one_piece {
                    largest = Some(self.cheapest(floor, frame, safe).0);
                } else {
                    let mut pieces = std::mem::take(&mut self.strips[strip].pieces);
                    let first = pieces.len();
                    largest = self.cut_block(floor, frame, safe, &mut pieces);
                    pieces.truncate(if pieces.len() == first + 1 { first } else { usize::MAX });
                    block.is_intricate |= is_barred || pieces.len() > first;
                    self.strips[strip].pieces = pieces;
                }
            }
            self.all[index] = block;
            self.heads[index] = largest.map_or(0, |Piece { node, weight }| {
                node.0 & self.inside | u32::from(weight) << Head::WEIGHT | Head::HAS_A_PIECE
            });
        }
    }

    /// The cheapest of some cells, of equals the nearest to the block's middle, and its bit.
    #[inline(always)]
    fn cheapest(&self, floor: Floor<'_>, frame: Frame, cells: Patch) -> (Piece, usize) {
        let mut cheapest = (u16::MAX, [0; 2]);
        for &[x, y] in self.from_middle.iter().filter(|&&cell| cells >> bit_of(cell) & 1 == 1) {
            let index = (frame.bottom + y) * floor.field.width + frame.left + x;
            let weight = floor.weights.cells[index] & WEIGHT;
            if weight < cheapest.0 {
                cheapest = (weight, [x, y]);
            }
            if weight == FLAT {
                break;
            }
        }
        let (weight, [x, y]) = cheapest;
        (Piece::new(Node::centre(frame.left + x, frame.bottom + y), weight), bit_of([x, y]))
    }

    /// Appends the pieces of a block's safe centres, and gives the largest.
    fn cut_block(
        &self,
        floor: Floor<'_>,
        frame: Frame,
        safe: Patch,
        pieces: &mut Vec<(Piece, Patch)>,
    ) -> Option<Piece> {
        let floor_at = |bit: usize| {
            let (x, y) = frame.cell(bit);
            let index = y * floor.field.width + x;
            (floor.weights.grade(index, floor.field), floor.bans.lane_at(index))
        };
        let first = pieces.len();
        for alike in [ALIKE, f32::INFINITY] {
            pieces.truncate(first);
            let mut left = safe;
            while left != 0 {
                let (piece, seed) = self.cheapest(floor, frame, left);
                let (grade, lane) = floor_at(seed);
                let is_alike = |&bit: &usize| {
                    let other = floor_at(bit);
                    other.0 < grade * alike && grade < other.0 * alike && other.1 == lane
                };
                let among = bits_of(left).filter(is_alike).fold(0, |all, bit| all | 1 << bit);
                let cells = connected(1 << seed, among);
                pieces.push((piece, cells));
                left &= !cells;
            }
            if pieces.len() - first <= MOST_PIECES {
                break;
            }
        }
        let largest = pieces[first..].iter().rev().max_by_key(|(_, cells)| cells.count_ones());
        largest.map(|(piece, _)| *piece)
    }
}

/// One word of a row of blocks, with a bit for each column of cells.
struct StripBits {
    /// The safe centres of each row of cells.
    rows: [u64; 8],
    all_safe: u64,
    any_safe: u64,
    half_nodes: u64,
    /// Where a step leads to the next cell, for each straight direction.
    steps: [u64; 4],
}

impl StripBits {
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
