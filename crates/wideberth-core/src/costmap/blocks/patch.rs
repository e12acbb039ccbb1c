//! The cells of one block and the ring around it, as bits.

use crate::costmap::bits::BitGrid;
use crate::costmap::node_grid::DIRECTIONS;
use crate::map::CellRect;

/// The bits of a row: the widest block, and a cell on each side.
const ROW: usize = 10;

/// A set of cells. The block's first cell is in the second row and column.
pub(super) type Patch = u128;

/// Where a block lies on the padded grid.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) left: usize,
    pub(super) bottom: usize,
    pub(super) side: usize,
}

/// The bit of a cell, counted from the block's first.
#[inline(always)]
pub(super) fn bit_of([x, y]: [usize; 2]) -> usize {
    (y + 1) * ROW + x + 1
}

/// The bits that are set, from the lowest.
#[inline(always)]
pub(super) fn bits_of(mut patch: Patch) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (patch != 0).then(|| patch.trailing_zeros() as usize)?;
        patch &= patch - 1;
        Some(bit)
    })
}

#[inline(always)]
fn moved(patch: Patch, (dx, dy): (i32, i32)) -> Patch {
    let by = dy * ROW as i32 + dx;
    if by >= 0 { patch << by } else { patch >> -by }
}

/// The cells that a step in one of `DIRECTIONS` leads to.
#[inline(always)]
pub(super) fn stepped(patch: Patch, direction: usize) -> Patch {
    moved(patch, DIRECTIONS[direction])
}

/// The cells of `safe` from which that step is safe. A diagonal one needs both of its sides.
#[inline(always)]
pub(super) fn with_step(safe: Patch, direction: usize) -> Patch {
    let (dx, dy) = DIRECTIONS[direction];
    safe & moved(safe, (-dx, -dy)) & moved(safe, (-dx, 0)) & moved(safe, (0, -dy))
}

/// The cells of a block's `among` that straight steps connect with `seed`.
#[inline(always)]
pub(super) fn connected(seed: Patch, among: Patch) -> Patch {
    let mut reached = seed;
    loop {
        let grown = (0..4).fold(reached, |grown, way| grown | stepped(reached, way)) & among;
        if grown == reached || grown == among {
            return grown;
        }
        reached = grown;
    }
}

impl Frame {
    /// The padded cell of a bit.
    #[inline(always)]
    pub(super) fn cell(&self, bit: usize) -> (usize, usize) {
        (self.left + bit % ROW - 1, self.bottom + bit / ROW - 1)
    }

    /// The block's cells among `bounds`, past which it reaches at the map's edge.
    pub(super) fn cells(&self, bounds: &CellRect) -> CellRect {
        CellRect {
            xs: self.left..(self.left + self.side).min(bounds.xs.end),
            ys: self.bottom..(self.bottom + self.side).min(bounds.ys.end),
        }
    }

    /// The block's own cells.
    #[inline(always)]
    pub(super) fn own(&self) -> Patch {
        const fn square(side: usize) -> Patch {
            let rows = ((1 << (ROW * side)) - 1) / ((1 << ROW) - 1);
            (rows * ((1 << side) - 1)) << (ROW + 1)
        }
        if self.side == 8 { const { square(8) } } else { const { square(4) } }
    }

    /// The block's own cells that are set in `rows`, which are words of the grid.
    #[inline(always)]
    pub(super) fn own_in(&self, rows: &[u64]) -> Patch {
        let row = |word: u64| Patch::from(word >> (self.left % 64) & ((1 << self.side) - 1));
        (0..self.side).fold(0, |patch, y| patch | row(rows[y]) << bit_of([0, y]))
    }

    /// The cells of the block and of its ring that are set in `grid`.
    pub(super) fn read(&self, grid: &BitGrid) -> Patch {
        let (word, bit) = (self.left / 64, self.left % 64);
        let row = |y: usize| {
            let Some(words) = grid.words.get(y * grid.stride..(y + 1) * grid.stride) else {
                return 0;
            };
            let at = |word: usize| Patch::from(words.get(word).copied().unwrap_or(0));
            let around = at(word.wrapping_sub(1)) >> 63 | at(word) << 1 | at(word + 1) << 65;
            around >> bit & ((1 << (self.side + 2)) - 1)
        };
        let ys = self.bottom.saturating_sub(1)..=self.bottom + self.side;
        ys.fold(0, |patch, y| patch | row(y) << (ROW * (y + 1 - self.bottom)))
    }

    /// Those cells of the next block in one of `DIRECTIONS` that lie in this one's ring.
    #[inline(always)]
    pub(super) fn in_ring(&self, theirs: Patch, direction: usize) -> Patch {
        let ((dx, dy), own, side) = (DIRECTIONS[direction], self.own(), self.side as i32);
        let rim = |way: (i32, i32)| if way == (0, 0) { own } else { own & !moved(own, way) };
        moved(theirs & rim((dx, 0)) & rim((0, dy)), (dx * side, dy * side))
    }
}
