use std::collections::BTreeMap;

use crate::map::code;
use crate::{CellRect, Geometry, Zone, ZoneKind, Zones};

/// Distant changes are kept apart by the square of this many cells that they lie in.
const TILE: usize = 64;
/// Past this many rectangles, one around them all is less work.
const MOST_RECTS: usize = 256;

/// What an update did to a [`LiveMap`](crate::LiveMap).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change {
    /// The map has another size, origin or resolution.
    pub(crate) moved: bool,
    pub(crate) rects: Vec<CellRect>,
    /// Where a cell may have become easier to cross.
    pub(crate) eased: Vec<CellRect>,
}

impl Change {
    /// A change after which nothing is known to be as it was.
    pub fn everything() -> Self {
        Self { moved: true, ..Self::default() }
    }

    /// The change from one set of zones to another.
    pub(super) fn between(old: &Zones, new: &Zones, geometry: &Geometry) -> Self {
        let gone = || old.iter().filter(|zone| !new.contains(zone));
        let added = || new.iter().filter(|zone| !old.contains(zone));
        // A zone off the map still takes a cell at its edge, so that no change of zones is empty.
        let cells =
            |zone: &Zone| geometry.cells_around(zone.corners()).grown(1, &geometry.bounds());
        let preferred = added().filter(|zone| matches!(zone.kind(), ZoneKind::Prefer(_)));
        Self {
            moved: false,
            rects: coalesce(gone().chain(added()).map(cells)),
            eased: coalesce(gone().chain(preferred).map(cells)),
        }
    }

    /// Whether the map is exactly as it was.
    pub fn is_empty(&self) -> bool {
        !self.moved && self.rects.is_empty()
    }

    /// A rectangle around all changed cells; `None` if there are none, or the whole map is new.
    pub fn bounds(&self) -> Option<CellRect> {
        self.rects.iter().cloned().reduce(|a, b| a.union(&b)).filter(|_| !self.moved)
    }

    /// Whether a way may have opened, so that a request that failed is worth another try.
    pub fn may_open_ways(&self) -> bool {
        self.moved || !self.eased.is_empty()
    }

    /// Adds a later change to this one.
    pub fn merge(&mut self, later: &Self) {
        self.moved |= later.moved;
        for (own, later) in [(&mut self.rects, &later.rects), (&mut self.eased, &later.eased)] {
            *own = coalesce(own.iter().chain(later).cloned());
        }
    }
}

/// Joins rectangles whose windows would mostly be the same work.
fn coalesce(rects: impl IntoIterator<Item = CellRect>) -> Vec<CellRect> {
    let work = |rect: &CellRect| (rect.xs.len() + TILE) * (rect.ys.len() + TILE / 2);
    let mut joined: Vec<CellRect> = Vec::new();
    for mut rect in rects {
        while let Some(index) =
            joined.iter().position(|other| work(&other.union(&rect)) <= work(other) + work(&rect))
        {
            rect = rect.union(&joined.swap_remove(index));
        }
        if joined.len() == MOST_RECTS {
            rect = joined.drain(..).fold(rect, |all, other| all.union(&other));
        }
        joined.push(rect);
    }
    joined
}

/// Collects the cells that differ.
#[derive(Default)]
pub(super) struct Differences {
    tiles: BTreeMap<(usize, usize), (CellRect, bool)>,
}

impl Differences {
    /// Compares a stretch of row `y` that begins at column `x`.
    pub(super) fn compare(&mut self, x: usize, y: usize, old: &[u8], new: &[u8]) {
        if old == new {
            return;
        }
        for (index, (old, new)) in old.chunks(TILE).zip(new.chunks(TILE)).enumerate() {
            if old == new {
                continue;
            }
            let differing = || old.iter().zip(new).enumerate().filter(|(_, (old, new))| old != new);
            let (Some((first, _)), Some((last, _))) = (differing().next(), differing().next_back())
            else {
                continue;
            };
            let eased = differing().any(|(_, (&old, &new))| {
                old != 0 && !(code::OCCUPIED..code::UNKNOWN).contains(&new)
            });
            let left = x + index * TILE;
            let rect = CellRect { xs: left + first..left + last + 1, ys: y..y + 1 };
            let tile =
                self.tiles.entry((y / TILE, rect.xs.start / TILE)).or_insert((rect.clone(), false));
            *tile = (tile.0.union(&rect), tile.1 | eased);
        }
    }

    pub(super) fn into_change(self) -> Change {
        let rects = |only_eased: bool| {
            coalesce(
                self.tiles.values().filter(|tile| tile.1 || !only_eased).map(|tile| tile.0.clone()),
            )
        };
        Change { moved: false, rects: rects(false), eased: rects(true) }
    }
}
