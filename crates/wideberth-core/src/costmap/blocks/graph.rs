//! The pieces and their steps, as searches read them.

use std::ops::Range;

use super::patch::{Patch, bit_of};
use crate::costmap::bans::{Bans, Flow};
use crate::costmap::field::DistanceField;
use crate::costmap::node_grid::{DIRECTIONS, Node, NodeGrid};
use crate::costmap::weights::Weights;
use crate::map::CellRect;
use crate::zones::ZoneMap;

/// A node of the coarse graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub(crate) node: Node,
    pub(crate) weight: u16,
}

impl Piece {
    /// The heaviest weights are cut short, so that one fits a [`Head`].
    pub(crate) fn new(node: Node, weight: u16) -> Self {
        Self { node, weight: weight.min((u32::MAX >> Head::WEIGHT) as u16) }
    }
}

/// All that a search usually needs of a block, in one word, since it mostly waits for memory.
///
/// The place of its largest piece inside the block is in the same bits as in a [`Node`]. Beside it are
/// that piece's weight, its exits whatever the one-way zones say, and two flags.
pub(crate) struct Head;

impl Head {
    /// Where the exits and the weight begin.
    pub(crate) const EXITS: u32 = 4;
    pub(crate) const WEIGHT: u32 = 20;
    pub(crate) const HAS_LINKS: u32 = 1 << 12;
    pub(super) const HAS_A_PIECE: u32 = 1 << 13;
}

/// A step that begins or ends at any piece but the largest of its block, or crosses the edge of
/// terrain or a zone inside a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link {
    pub(crate) from: Piece,
    pub(crate) to: Piece,
    /// The weights of both ends together, as they are on average along the way.
    pub(crate) weights: u16,
    /// A bit for each [`Flow`] that may take it.
    pub(super) flows: u8,
}

impl Link {
    /// Whether a search of this `flow` may take it from a node.
    #[inline(always)]
    pub(crate) fn leads(&self, from: Node, flow: Flow) -> bool {
        self.from.node == from && self.flows >> flow as u8 & 1 == 1
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Block {
    /// For each [`Flow`], a bit for each of `DIRECTIONS` in which a step leads from its largest
    /// piece to that of the next block.
    pub(crate) exits: [u8; 3],
    /// Whether it has several pieces, half-cell steps or barred ones.
    pub(super) is_intricate: bool,
    /// Where its links are among those of its strip.
    pub(super) links: [u16; 2],
}

/// What the blocks in one word of cells have besides their largest pieces.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Strip {
    /// All pieces of the blocks whose centres fall into several.
    pub(super) pieces: Vec<(Piece, Patch)>,
    pub(super) links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Blocks {
    /// A block is `1 << shift` cells wide.
    pub(crate) shift: u32,
    /// The bits of a node that give its place inside a block.
    pub(crate) inside: u32,
    /// Both go row by row, inside a border of empty blocks.
    pub(crate) all: Vec<Block>,
    /// See [`Head`].
    pub(crate) heads: Vec<u32>,
    pub(crate) stride: usize,
    pub(super) strips: Vec<Strip>,
    /// The cells of a block, those nearest to its middle first.
    pub(super) from_middle: Vec<[usize; 2]>,
    /// Of the padded grid.
    pub(super) bounds: CellRect,
}

/// What blocks are made from.
#[derive(Clone, Copy)]
pub(crate) struct Floor<'a> {
    pub(crate) field: &'a DistanceField,
    pub(crate) node_grid: &'a NodeGrid,
    pub(crate) weights: &'a Weights,
    pub(crate) zone_map: &'a ZoneMap,
    pub(crate) bans: &'a Bans,
}

impl Blocks {
    /// The index of the block that holds a node.
    #[inline(always)]
    pub(crate) fn index_of(&self, node: Node) -> usize {
        let (x, y) = node.cell();
        ((y >> self.shift) + 1) * self.stride + (x >> self.shift) + 1
    }

    /// The index of the next block in one of `DIRECTIONS`.
    #[inline(always)]
    pub(crate) fn next(&self, index: usize, direction: usize) -> usize {
        let (dx, dy) = DIRECTIONS[direction];
        index.wrapping_add_signed(dy as isize * self.stride as isize + dx as isize)
    }

    /// Whether a node stands for the largest piece of its block, which has this index.
    #[inline(always)]
    pub(crate) fn is_largest(&self, index: usize, node: Node) -> bool {
        self.heads[index] & (self.inside | Head::HAS_A_PIECE)
            == node.0 & self.inside | Head::HAS_A_PIECE
    }

    /// The largest piece of the block that holds a point.
    #[inline(always)]
    pub(crate) fn largest(&self, point: Node) -> Option<Piece> {
        let head = self.heads[self.index_of(point)];
        let node = Node(point.0 & !self.inside | head & self.inside);
        (head & Head::HAS_A_PIECE != 0)
            .then_some(Piece { node, weight: (head >> Head::WEIGHT) as u16 })
    }

    /// The same of the next block in one of `DIRECTIONS`.
    #[inline(always)]
    pub(crate) fn next_largest(&self, point: Node, direction: usize) -> Option<Piece> {
        let (dx, dy) = DIRECTIONS[direction];
        let is_there =
            self.heads[self.next(self.index_of(point), direction)] & Head::HAS_A_PIECE != 0;
        is_there
            .then(|| self.largest(point.offset(dx * (2 << self.shift), dy * (2 << self.shift))))?
    }

    /// The one piece of the block that holds a point, if it is sure to have no other.
    #[inline]
    pub(crate) fn only_piece(&self, point: Node) -> Option<Piece> {
        self.largest(point).filter(|_| !self.all[self.index_of(point)].is_intricate)
    }

    /// The piece that holds a node of the node grid.
    pub(crate) fn piece_of(&self, node: Node, weights: &Weights) -> Piece {
        if !node.is_centre() {
            return Piece::new(node, weights.of_node(node));
        }
        let (x, y) = node.cell();
        let bit = bit_of([x, y].map(|at| at % (1 << self.shift)));
        let holder = self.pieces(self.largest(node)).find(|(_, cells)| cells >> bit & 1 == 1);
        holder.expect("every safe centre is in a piece").0
    }

    /// The links of all pieces of the block that holds a node.
    #[inline(always)]
    pub(crate) fn links(&self, index: usize, node: Node) -> &[Link] {
        match self.all[index].links {
            [0, 0] => &[],
            [first, end] => &self.strips[self.strip_of(node)].links[first.into()..end.into()],
        }
    }

    #[inline(always)]
    pub(super) fn strip_of(&self, node: Node) -> usize {
        let (x, y) = node.cell();
        (y >> self.shift) * self.bounds.xs.end.div_ceil(64) + x / 64
    }

    /// The pieces that a block's centres fall into, from its largest. The cells of an only one
    /// include the unsafe.
    pub(super) fn pieces(&self, largest: Option<Piece>) -> impl Iterator<Item = (Piece, Patch)> {
        let index = largest.map_or(0, |piece| self.index_of(piece.node));
        let in_strip = match largest {
            Some(piece) if self.all[index].is_intricate => {
                &self.strips[self.strip_of(piece.node)].pieces[..]
            }
            _ => &[],
        };
        let is_own = move |(piece, _): &&(Piece, Patch)| self.index_of(piece.node) == index;
        let mut several = in_strip.iter().filter(is_own).copied().peekable();
        let only = largest.filter(|_| several.peek().is_none());
        several.chain(only.map(|piece| (piece, !0)))
    }

    /// The blocks of the strip that begins at a padded cell.
    pub(super) fn indices(&self, [left, bottom]: [usize; 2]) -> Range<usize> {
        let first = self.index_of(Node::centre(left, bottom));
        first..first + (64 >> self.shift)
    }
}
