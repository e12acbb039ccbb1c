//! The default search's estimate on a site with preferred zones.
//!
//! A plain estimate must take all floor for preferred, and the search then floods the map. This one is
//! the cost to the target on a small lattice that knows those zones and no obstacles.

use super::graph::{DIAGONAL_EXCESS, STRAIGHT};
use crate::costmap::node_grid::Node;
use crate::zones::Preferred;

const DIAGONAL: f32 = (STRAIGHT + DIAGONAL_EXCESS) as f32 / STRAIGHT as f32;

/// A sweep that lowers no cost by this share of a square's is the last.
const SETTLED: f32 = 0.1;

#[derive(Default)]
pub(super) struct Potential {
    /// At the corners of the squares of [`Preferred`], row by row.
    costs: Vec<f32>,
    columns: usize,
    squares_per_half_cell: f32,
    /// The most by which the lattice and the interpolation overrate a cost.
    pub(super) error: u32,
}

impl Potential {
    /// `unit` is the [`Costmap::unit`](crate::Costmap::unit).
    pub(super) fn spread_from(&mut self, target: Node, preferred: &Preferred, unit: f64) {
        let Preferred { side, columns, ref factors } = *preferred;
        (self.columns, self.squares_per_half_cell) = (columns, 0.5 / side as f32);
        self.costs.clear();
        self.costs.resize(factors.len(), f32::MAX);
        // A little less, since weights are rounded.
        let across = 0.99 * (side as f64 * f64::from(STRAIGHT) / unit) as f32;
        self.error = (0.6 * across) as u32;
        let (first, [x, y]) = self.locate(target);
        for (corner, dx, dy) in
            [(0, x, y), (1, 1.0 - x, y), (columns, x, 1.0 - y), (columns + 1, 1.0 - x, 1.0 - y)]
        {
            let squares = dx.max(dy) + (DIAGONAL - 1.0) * dx.min(dy);
            self.costs[first + corner] = squares * across * factors[first];
        }
        let rows = factors.len() / columns;
        // A sweep leaves nothing for the next to lower in its own direction.
        for sweep in 0.. {
            let mut has_changed = sweep == 0;
            for index in 1..rows - 1 {
                let (row, before) = if sweep % 2 == 0 {
                    (index, index - 1)
                } else {
                    (rows - 1 - index, rows - index)
                };
                has_changed |= self.relax_row(preferred, across, [row, before], sweep == 0);
            }
            if !has_changed {
                break;
            }
        }
    }

    /// Takes the steps into a row from the one `before` it, and then along it.
    fn relax_row(
        &mut self,
        preferred: &Preferred,
        across: f32,
        [row, before]: [usize; 2],
        is_first: bool,
    ) -> bool {
        let columns = self.columns;
        let factors = |row: usize| &preferred.factors[row * columns..][..columns];
        let (between, below, above) = (factors(row.min(before)), factors(row - 1), factors(row));
        let [own, from] = self
            .costs
            .get_disjoint_mut([row, before].map(|row| row * columns..(row + 1) * columns))
            .expect("the rows differ");
        let mut has_changed = false;
        let least = |a: f32, b: f32| if a < b { a } else { b };
        for x in 1..columns - 1 {
            let (left, right) = (across * between[x - 1], across * between[x]);
            let diagonal = least(from[x - 1] + DIAGONAL * left, from[x + 1] + DIAGONAL * right);
            let offer = least(diagonal, from[x] + least(left, right));
            has_changed |= offer < own[x] - SETTLED * across;
            own[x] = least(offer, own[x]);
        }
        // Along a row that has not changed, all steps were taken before.
        if !has_changed && !is_first {
            return false;
        }
        let along = || below.iter().zip(above).map(|(&a, &b)| across * least(a, b));
        let mut offer = f32::MAX;
        for (cost, step) in own[1..columns - 1].iter_mut().zip(along().skip(1)) {
            *cost = least(offer, *cost);
            offer = *cost + step;
        }
        offer = f32::MAX;
        for (cost, step) in own[1..columns - 1].iter_mut().zip(along()).rev() {
            *cost = least(offer, *cost);
            offer = *cost + step;
        }
        true
    }

    /// The square that holds a node, and the place inside it.
    #[inline(always)]
    fn locate(&self, node: Node) -> (usize, [f32; 2]) {
        let [x, y] =
            [node.0 & 0xffff, node.0 >> 16].map(|at| at as f32 * self.squares_per_half_cell);
        let (column, row) = (x as u16, y as u16);
        let square = (usize::from(row) + 1) * self.columns + usize::from(column) + 1;
        (square, [x - f32::from(column), y - f32::from(row)])
    }

    #[inline(always)]
    pub(super) fn at(&self, node: Node) -> u32 {
        let (square, [x, y]) = self.locate(node);
        let along = |pair: &[f32]| pair[0] + (pair[1] - pair[0]) * x;
        let lower = along(&self.costs[square..square + 2]);
        let upper = along(&self.costs[square + self.columns..][..2]);
        (lower + (upper - lower) * y) as i32 as u32
    }
}
