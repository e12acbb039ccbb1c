//! A grid without bounds, which takes memory only where it was written.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// A cell's column and row on such a grid.
pub(super) type Key = [i64; 2];

const SIDE: i64 = 32;
const CELLS: usize = (SIDE * SIDE) as usize;

/// A rectangle of keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct KeyRect(pub(super) [Range<i64>; 2]);

impl KeyRect {
    pub(super) fn of_cell(key: Key) -> Self {
        Self(key.map(|value| value..value + 1))
    }

    pub(super) fn contains(&self, key: Key) -> bool {
        self.0[0].contains(&key[0]) && self.0[1].contains(&key[1])
    }

    pub(super) fn intersection(&self, other: &Self) -> Self {
        Self([0, 1].map(|axis| {
            let start = self.0[axis].start.max(other.0[axis].start);
            start..self.0[axis].end.min(other.0[axis].end).max(start)
        }))
    }

    /// Grows to hold `key`.
    pub(super) fn include(&mut self, key: Key) {
        for (range, value) in self.0.iter_mut().zip(key) {
            *range = range.start.min(value)..range.end.max(value + 1);
        }
    }

    fn of_tile(tile: Key) -> Self {
        Self(tile.map(|value| value * SIDE..(value + 1) * SIDE))
    }
}

#[inline]
fn tile_of(key: Key) -> Key {
    key.map(|value| value >> SIDE.trailing_zeros())
}

#[inline]
fn index_of([x, y]: Key) -> usize {
    ((y & (SIDE - 1)) * SIDE + (x & (SIDE - 1))) as usize
}

#[inline]
fn key_of(tile: Key, index: usize) -> Key {
    [tile[0] * SIDE + index as i64 % SIDE, tile[1] * SIDE + index as i64 / SIDE]
}

/// A cell that was never written holds `T::default()`.
#[derive(Clone, Debug, Default)]
pub(super) struct Tiles<T>(FxHashMap<Key, Box<[T; CELLS]>>);

impl<T: Copy + Default + PartialEq> Tiles<T> {
    fn tile_mut(&mut self, tile: Key) -> &mut [T; CELLS] {
        self.0.entry(tile).or_insert_with(|| Box::new([T::default(); CELLS]))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn get(&self, key: Key) -> T {
        self.0.get(&tile_of(key)).map_or_else(T::default, |tile| tile[index_of(key)])
    }

    pub(super) fn get_mut(&mut self, key: Key) -> &mut T {
        &mut self.tile_mut(tile_of(key))[index_of(key)]
    }

    /// Calls `change` for each item. A run of keys in one tile costs a single look-up.
    #[inline]
    pub(super) fn change_each<V>(
        &mut self,
        mut items: impl Iterator<Item = (Key, V)>,
        mut change: impl FnMut(Key, &mut T, V),
    ) {
        let mut next = items.next();
        while let Some((first, _)) = next {
            let cells = self.tile_mut(tile_of(first));
            while let Some((key, value)) = next.take_if(|item| tile_of(item.0) == tile_of(first)) {
                change(key, &mut cells[index_of(key)], value);
                next = items.next();
            }
        }
    }

    /// The cells that are not at their default, tile by tile.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Key, T)> {
        self.0.iter().flat_map(|(&tile, cells)| {
            let written = cells.iter().enumerate().filter(|(_, cell)| **cell != T::default());
            written.map(move |(index, &cell)| (key_of(tile, index), cell))
        })
    }

    /// Calls `visit` with the first key and the cells of each stored piece of a row in `rect`.
    pub(super) fn rows_in(&self, rect: &KeyRect, mut visit: impl FnMut(Key, &[T])) {
        let [columns, rows] = rect.0.clone().map(|range| {
            let [first, last] = tile_of([range.start, range.end - 1]);
            first..=last
        });
        for tile in rows.flat_map(|y| columns.clone().map(move |x| [x, y])) {
            let Some(cells) = self.0.get(&tile) else { continue };
            let KeyRect([xs, ys]) = KeyRect::of_tile(tile).intersection(rect);
            for first in ys.map(|y| [xs.start, y]) {
                visit(first, &cells[index_of(first)..][..(xs.end - xs.start) as usize]);
            }
        }
    }

    /// Forgets all that lies outside `rect`.
    pub(super) fn crop(&mut self, rect: &KeyRect) {
        self.0.retain(|&tile, cells| {
            let whole = KeyRect::of_tile(tile);
            let kept = whole.intersection(rect);
            if kept != whole {
                for (index, cell) in cells.iter_mut().enumerate() {
                    if !kept.contains(key_of(tile, index)) {
                        *cell = T::default();
                    }
                }
            }
            kept.0.iter().all(|range| !range.is_empty())
        });
    }
}
