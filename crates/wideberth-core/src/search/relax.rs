//! The inner step of A* and Dijkstra: all eight neighbours at once, in vector registers.
//!
//! Whether a neighbour improves cannot be predicted, so a branch for each would cost more than
//! the arithmetic. Lane `4 * row + column` holds the 3 × 3 cells around a centre.

use fearless_simd::prelude::*;
use fearless_simd::{u16x8, u32x4, u32x16, u64x2};
use wideberth_search::{Expand, Limit, Visited};

use super::costs::{COST_LIMIT, Costs};
use super::graph::{ROOT_TWO, WeightedGrid};
use crate::costmap::node_grid::Node;
use crate::costmap::weights::{PORTAL, UNSAFE, WEIGHT};

const VERTICAL: u64 = 0x202;
const HORIZONTAL: u64 = 0x050;
/// The lane of each of `DIRECTIONS`.
const LANES: [u32; 8] = [6, 9, 4, 1, 10, 8, 0, 2];
/// What each lane's step multiplies its two weights by, in 256ths.
const LENGTHS: [u32; 16] =
    [ROOT_TWO, 256, ROOT_TWO, 0, 256, 0, 256, 0, ROOT_TWO, 256, ROOT_TWO, 0, 0, 0, 0, 0];

pub(super) struct Relaxer<'a, S> {
    simd: S,
    grid: WeightedGrid<'a>,
    /// How far each lane is in the arrays, and as a `Node`.
    offsets: [(u32, u32); 16],
}

impl<'a, S: Simd> Relaxer<'a, S> {
    pub(super) fn new(simd: S, grid: WeightedGrid<'a>) -> Self {
        let offset = |lane: usize| {
            let dx = lane as i32 % 4 - 1;
            let dy = lane as i32 / 4 - 1;
            ((dy * grid.width as i32 + dx) as u32, Node(0).offset(2 * dx, 2 * dy).0)
        };
        Self { simd, grid, offsets: std::array::from_fn(offset) }
    }

    /// The cost of each lane by way of the centre at `index`, and a bit for each that improves.
    #[inline(always)]
    fn compare(&self, index: usize, cost: u32, costs: &Costs) -> ([u32; 16], u64) {
        let simd = self.simd;
        let width = self.grid.width;
        let block = index - width - 1..index + width + 3;
        let weights = &self.grid.weights[block.clone()];
        let around = widened_lanes(simd, weights, width);
        let known = lanes(simd, &costs.cells[block], width) - costs.base;

        let sums = (around & u32::from(WEIGHT)) + u32::from(weights[width + 1] & WEIGHT);
        let totals = ((sums * u32x16::from_slice(simd, &LENGTHS) + 255) >> 8) + cost;
        let safe = around.simd_lt(u32::from(UNSAFE)).to_bitmask();
        let vertical = safe & VERTICAL;
        let horizontal = safe & HORIZONTAL;
        let diagonal = (vertical << 1 | vertical >> 1) & (horizontal << 4 | horizontal >> 4) & safe;
        (totals.into(), totals.simd_lt(known).to_bitmask() & (vertical | horizontal | diagonal))
    }
}

/// The first four values of each of three rows.
#[inline(always)]
pub(super) fn lanes<S: Simd>(simd: S, rows: &[u32], width: usize) -> u32x16<S> {
    let below = u32x4::from_slice(simd, &rows[..4]);
    let own = u32x4::from_slice(simd, &rows[width..][..4]);
    let above = u32x4::from_slice(simd, &rows[2 * width..][..4]);
    below.combine(own).combine(above.combine(above))
}

/// The same for narrower values.
#[inline(always)]
fn widened_lanes<S: Simd>(simd: S, rows: &[u16], width: usize) -> u32x16<S> {
    let (below, own, above) = (pack(rows), pack(&rows[width..]), pack(&rows[2 * width..]));
    let lower: u16x8<S> = u64x2::from_slice(simd, &[below, own]).bitcast();
    let upper: u16x8<S> = u64x2::from_slice(simd, &[above, 0]).bitcast();
    let (low, high) = lower.combine(upper).widen();
    low.combine(high)
}

/// The lanes for each set of directions.
pub(super) static LANES_OF: [u16; 256] = {
    let mut table = [0; 256];
    let mut directions: usize = 1;
    while directions < 256 {
        let lowest = LANES[directions.trailing_zeros() as usize];
        table[directions] = table[directions & (directions - 1)] | 1 << lowest;
        directions += 1;
    }
    table
};

/// The first four weights as one word, laid out as they are in memory.
#[inline(always)]
fn pack(weights: &[u16]) -> u64 {
    let (mut bytes, four) = ([0; 8], &weights[..4]);
    for i in 0..4 {
        bytes[2 * i..][..2].copy_from_slice(&four[i].to_ne_bytes());
    }
    u64::from_ne_bytes(bytes)
}

impl<S: Simd> Expand<Costs> for Relaxer<'_, S> {
    #[inline(always)]
    fn expand(
        &self,
        node: Node,
        cost: u32,
        costs: &mut Costs,
        mut opened: impl FnMut(Node, u32),
    ) -> Result<(), Limit> {
        if cost >= COST_LIMIT {
            return Err(Limit::Cost);
        }
        costs.highest = costs.highest.max(cost + self.grid.dearest_step);
        let (x, y) = node.cell();
        let index = y * self.grid.width + x;
        let mut others = None;
        let mut count = 0;
        let (totals, mut better) =
            if node.is_centre() { self.compare(index, cost, costs) } else { ([0; 16], 0) };
        let barred = self.grid.barred(index);
        let has_half_steps = !node.is_centre() || self.grid.weights[index] & PORTAL != 0;
        if barred != 0 {
            better &= !u64::from(LANES_OF[usize::from(barred)]);
        }
        if has_half_steps {
            let others = others.insert([(node, 0); 8]);
            let mut take = |next, step| {
                if costs.improve(next, cost + step, None) {
                    others[count] = (next, cost + step);
                    count += 1;
                }
            };
            self.grid.half_steps(node, &mut take);
        }
        // One loop for both kinds, so that `opened` has one caller and is inlined.
        loop {
            let (next, total) = if better != 0 {
                let lane = better.trailing_zeros() as usize % 16;
                better &= better - 1;
                let (cell_offset, node_offset) = self.offsets[lane];
                costs.cells[(index as u32).wrapping_add(cell_offset) as usize] =
                    costs.base + totals[lane];
                (Node(node.0.wrapping_add(node_offset)), totals[lane])
            } else if let (Some(others), 1..) = (&others, count) {
                count -= 1;
                others[count]
            } else {
                return Ok(());
            };
            opened(next, total);
        }
    }
}
