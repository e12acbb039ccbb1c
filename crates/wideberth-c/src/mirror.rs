//! A copy of Nav2's costmap, and the map that it comes to.

use std::ops::Range;

use wideberth_core::{Cell, CellRect, Geometry, Occupancy, OccupancyGrid};

use crate::inflation::{DEAREST_SOFT, INSCRIBED, Inflation, LETHAL, Nearness, UNKNOWN};

/// Nav2's costmap as it lies under its lock.
#[derive(Clone, Copy)]
pub(crate) struct Costs<'a> {
    pub(crate) geometry: Geometry,
    pub(crate) inflation: Inflation,
    pub(crate) all: &'a [u8],
    pub(crate) static_layer: Option<&'a [u8]>,
}

pub(crate) struct Mirror {
    inflation: Inflation,
    costs: Vec<u8>,
    static_layer: Vec<u8>,
    /// For each row, the columns that `grid` has not caught up with.
    stale: Vec<Range<usize>>,
    nearness: Nearness,
    grid: OccupancyGrid,
}

impl Mirror {
    /// A mirror of a costmap that is free everywhere.
    pub(crate) fn new(geometry: Geometry, inflation: Inflation) -> Self {
        let cells = geometry.width() * geometry.height();
        Self {
            inflation,
            costs: vec![0; cells],
            static_layer: vec![0; cells],
            stale: vec![0..0; geometry.height()],
            nearness: Nearness::new(&geometry, &inflation),
            grid: OccupancyGrid::free(geometry),
        }
    }

    pub(crate) fn fits(&self, costs: &Costs<'_>) -> bool {
        *self.grid.geometry() == costs.geometry && self.inflation == costs.inflation
    }

    /// Copies the rows that differ, and does no more, since Nav2's layers wait for it.
    pub(crate) fn copy(&mut self, costs: &Costs<'_>) {
        let width = self.grid.geometry().width();
        for (y, stale) in self.stale.iter_mut().enumerate() {
            let row = y * width..(y + 1) * width;
            copy_row(&mut self.costs[row.clone()], &costs.all[row.clone()], stale);
            if let Some(map) = costs.static_layer {
                copy_row(&mut self.static_layer[row.clone()], &map[row], stale);
            }
        }
    }

    /// Brings the map up to date, and gives the cells that may have changed.
    pub(crate) fn catch_up(&mut self) -> Option<CellRect> {
        let width = self.grid.geometry().width();
        let height = self.grid.geometry().height();
        // A layer's own 253 does not change when the obstacle that seemed to explain it goes.
        let around = self.nearness.inscribed_cells();
        let mut in_doubt = vec![0..0; height];
        for (y, xs) in self.stale.iter_mut().map(std::mem::take).enumerate() {
            if xs.is_empty() {
                continue;
            }
            self.nearness.set_row(y, &self.costs[y * width..][..width]);
            for row in &mut in_doubt[y.saturating_sub(around)..height.min(y + around + 1)] {
                widen(row, xs.start.saturating_sub(around)..width.min(xs.end + around));
            }
        }
        let stale: Vec<CellRect> = (in_doubt.into_iter().enumerate())
            .filter(|(_, xs)| !xs.is_empty())
            .map(|(y, xs)| CellRect { xs, ys: y..y + 1 })
            .collect();
        for cell in stale.iter().flat_map(CellRect::cells) {
            self.grid.set(cell, self.meaning(cell));
        }
        stale.into_iter().reduce(|all, row| all.union(&row))
    }

    pub(crate) fn grid(&self) -> &OccupancyGrid {
        &self.grid
    }

    fn meaning(&self, cell: Cell) -> Occupancy {
        let index = cell.y * self.grid.geometry().width() + cell.x;
        match self.costs[index] {
            0 => Occupancy::Free,
            UNKNOWN => Occupancy::Unknown,
            LETHAL if self.static_layer[index] == LETHAL => Occupancy::Occupied,
            LETHAL => Occupancy::Sensed,
            cost if self.nearness.explains(cell.x, cell.y, cost) => Occupancy::Free,
            INSCRIBED => Occupancy::Sensed,
            cost => Occupancy::Terrain(
                (u32::from(cost) * 99).div_ceil(DEAREST_SOFT.into()).min(99) as u8,
            ),
        }
    }
}

/// Widens `stale` by the columns that differed.
fn copy_row(old: &mut [u8], new: &[u8], stale: &mut Range<usize>) {
    if old == new {
        return;
    }
    let differs = |(old, new): (&u8, &u8)| old != new;
    let first = old.iter().zip(new).position(differs).unwrap_or(0);
    let end = old.iter().zip(new).rposition(differs).unwrap_or(0) + 1;
    widen(stale, first..end);
    old.copy_from_slice(new);
}

fn widen(columns: &mut Range<usize>, by: Range<usize>) {
    *columns = if columns.start == columns.end {
        by
    } else {
        columns.start.min(by.start)..columns.end.max(by.end)
    };
}
