//! The costmap's place on the unbounded grid that sensed obstacles are kept on.

use nalgebra::Point2;

use crate::tiles::{Key, KeyRect};
use wideberth_core::{Cell, CellRect, Geometry};

/// Two grids whose cells lie this near to each other, in cells, are the same grid.
const ALIGNMENT: f64 = 1e-4;
/// Past this many cells a position is clamped, so that sums of keys cannot overflow.
const FARTHEST: f64 = 1e15;

/// Where the first cell of `other` lies among those of `base`, if their cells line up.
pub(super) fn whole_cell_shift(base: &Geometry, other: &Geometry) -> Option<Key> {
    let corner = base.to_grid(other.origin().position);
    let lines_up = base.resolution() == other.resolution()
        && base.origin().yaw == other.origin().yaw
        && corner.iter().all(|value| (value - value.round()).abs() < ALIGNMENT);
    lines_up.then(|| corner.map(|value| value.round() as i64))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct View {
    pub(super) geometry: Geometry,
    /// The key of the costmap's first cell.
    pub(super) offset: Key,
}

impl View {
    /// The key of a cell that is counted from the costmap's first.
    #[inline]
    pub(super) fn key(&self, [x, y]: Key) -> Key {
        [x + self.offset[0], y + self.offset[1]]
    }

    /// The key of a position on the costmap's grid.
    #[inline]
    pub(super) fn key_on_grid(&self, position: [f64; 2]) -> Key {
        self.key(position.map(|value| value.clamp(-FARTHEST, FARTHEST).floor() as i64))
    }

    pub(super) fn key_at(&self, point: Point2<f64>) -> Key {
        self.key_on_grid(self.geometry.to_grid(point))
    }

    pub(super) fn key_of(&self, cell: Cell) -> Key {
        self.key([cell.x as i64, cell.y as i64])
    }

    pub(super) fn keys_of(&self, rect: &CellRect) -> KeyRect {
        let low = self.key_of(Cell::new(rect.xs.start, rect.ys.start));
        let high = self.key_of(Cell::new(rect.xs.end, rect.ys.end));
        KeyRect([low[0]..high[0], low[1]..high[1]])
    }

    pub(super) fn bounds(&self) -> KeyRect {
        self.keys_of(&self.geometry.bounds())
    }

    /// The costmap's cells among `keys`.
    pub(super) fn cells_of(&self, keys: &KeyRect) -> CellRect {
        let KeyRect(ranges) = keys.intersection(&self.bounds());
        let [xs, ys] = [0, 1].map(|axis| {
            let cell = |key: i64| (key - self.offset[axis]) as usize;
            cell(ranges[axis].start)..cell(ranges[axis].end)
        });
        CellRect { xs, ys }
    }
}
