//! Tells the costs of Nav2's inflation from those of a user's own layers.
//!
//! Wideberth inflates obstacles itself. Were Nav2's inflation taken as terrain, nearness would be
//! paid for twice.

use wideberth_nav2::cost::{DEAREST_SOFT, INSCRIBED, LETHAL};

/// Nav2's inflation layer, in metres. With a radius of 0 there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Inflation {
    pub(crate) inscribed_radius: f64,
    pub(crate) radius: f64,
    pub(crate) scaling: f64,
}

impl Inflation {
    /// The farthest, in cells, that a cell with this cost can be from the obstacle that caused it.
    fn reach(&self, cost: u8, resolution: f64) -> f64 {
        /// Covers the rounding of Nav2's logarithm and of ours.
        const SLACK: f64 = 0.01;
        let falls_after = match cost {
            // Whichever layer wrote it: no path comes so near to an obstacle.
            INSCRIBED.. => return self.inscribed_radius / resolution + SLACK,
            _ if self.scaling <= 0.0 => f64::INFINITY,
            _ => (f64::from(DEAREST_SOFT) / f64::from(cost)).ln() / self.scaling,
        };
        ((self.inscribed_radius + falls_after) / resolution).min((self.radius / resolution).ceil())
            + SLACK
    }
}

/// For each cost, the square of [`Inflation::reach`].
pub(crate) struct Reach([u64; 256]);

impl Reach {
    pub(crate) fn new(inflation: &Inflation, resolution: f64) -> Self {
        // No map is as wide as a row without obstacles is far from one.
        let reach = |cost| inflation.reach(cost, resolution).min(f64::from(u16::MAX - 1));
        Self(std::array::from_fn(|cost| reach(cost as u8).powi(2) as u64))
    }

    /// How many cells from an obstacle it can explain a cost of [`INSCRIBED`].
    pub(crate) fn inscribed_cells(&self) -> usize {
        self.0[usize::from(INSCRIBED)].isqrt() as usize
    }
}

/// Where the obstacles of a costmap lie, kept row by row.
pub(crate) struct Nearness {
    width: usize,
    /// For each cell, the columns to the nearest obstacle of its row.
    across: Vec<u16>,
}

impl Nearness {
    pub(crate) fn new(geometry: &wideberth_core::Geometry) -> Self {
        Self {
            width: geometry.width(),
            across: vec![u16::MAX; geometry.width() * geometry.height()],
        }
    }

    pub(crate) fn set_row(&mut self, y: usize, costs: &[u8]) {
        let row = &mut self.across[y * self.width..][..self.width];
        let mut columns = u16::MAX;
        for (across, &cost) in row.iter_mut().zip(costs) {
            columns = if cost == LETHAL { 0 } else { columns.saturating_add(1) };
            *across = columns;
        }
        for across in row.iter_mut().rev() {
            columns = columns.saturating_add(1).min(*across);
            *across = columns;
        }
    }

    /// Whether inflation gives a cell at least this cost.
    pub(crate) fn explains(&self, reach: &Reach, x: usize, y: usize, cost: u8) -> bool {
        let most = reach.0[usize::from(cost)];
        let height = self.across.len() / self.width;
        let is_near = |row: usize| {
            let across = u64::from(self.across[row * self.width + x]);
            across.pow(2) + (row.abs_diff(y) as u64).pow(2) <= most
        };
        let rows = most.isqrt() as usize;
        is_near(y) || (y.saturating_sub(rows)..height.min(y + rows + 1)).any(is_near)
    }
}
