//! The updates of one map: those that may have overtaken it, and those that were lost.

use std::collections::VecDeque;
use std::time::Duration;

use wideberth_core::CellRect;

use crate::message::PatchMessage;

/// An update can overtake its map, since they travel on two topics. The newest updates are kept
/// for such a map, up to this many and this many cells.
const KEPT: usize = 64;
const KEPT_CELLS: usize = 4 << 20;
/// More lost areas than this are taken as one around them all.
const MOST_LOST: usize = 64;

#[derive(Default)]
pub(crate) struct Updates {
    kept: VecDeque<PatchMessage>,
    /// The stamp of the newest that is no longer kept.
    forgotten: Duration,
    /// The cells that are not known, since an update of them was refused or dropped.
    lost: Vec<CellRect>,
}

impl Updates {
    pub(crate) fn keep(&mut self, update: &PatchMessage) {
        if update.stamp.is_zero() {
            return;
        }
        if update.patch.cells().len() > KEPT_CELLS {
            self.forgotten = self.forgotten.max(update.stamp);
            return;
        }
        self.kept.push_back(update.clone());
        while self.kept.len() > KEPT
            || self.kept.iter().map(|kept| kept.patch.cells().len()).sum::<usize>() > KEPT_CELLS
        {
            self.forgotten =
                self.kept.pop_front().map_or(self.forgotten, |old| old.stamp.max(self.forgotten));
        }
    }

    /// Begins anew for a map with this stamp and these `bounds`, and gives the updates that overtook it.
    pub(crate) fn overtakers(&mut self, stamp: Duration, bounds: CellRect) -> Vec<PatchMessage> {
        let old = std::mem::take(self);
        self.lost.extend((old.forgotten > stamp).then_some(bounds));
        old.kept.into_iter().filter(|update| update.stamp > stamp).collect()
    }

    /// Notes that an update of `area` was lost. Where that is not on the map, the map itself is
    /// out of date.
    pub(crate) fn lose(&mut self, area: Option<CellRect>, bounds: CellRect) {
        let on_the_map = area.map(|area| CellRect {
            xs: area.xs.start..area.xs.end.min(bounds.xs.end),
            ys: area.ys.start..area.ys.end.min(bounds.ys.end),
        });
        self.lost.push(
            on_the_map.filter(|area| !area.xs.is_empty() && !area.ys.is_empty()).unwrap_or(bounds),
        );
        if self.lost.len() > MOST_LOST {
            self.lost = Vec::from_iter(self.lost.drain(..).reduce(|all, area| all.union(&area)));
        }
    }

    /// Notes a good update, which makes up for the lost ones that it covers.
    pub(crate) fn cover(&mut self, area: &CellRect) {
        self.lost.retain(|lost| lost.union(area) != *area);
    }

    pub(crate) fn has_lost(&self) -> bool {
        !self.lost.is_empty()
    }

    /// Stamps from before time jumped back say nothing of those after it.
    pub(crate) fn forget_stamps(&mut self) {
        self.kept.clear();
        self.forgotten = Duration::ZERO;
    }
}
