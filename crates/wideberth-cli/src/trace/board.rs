//! The open and the closed set of a search, as far as it has come.

use std::collections::BTreeMap;

use wideberth_core::{Cell, Geometry, Step};
use wideberth_map::{Colour, Picture};

/// On a map of at most this many cells, each cell's parent and costs are kept.
const SMALL: usize = 64 * 64;

const OPEN: Colour = [150, 220, 160];
const CLOSED: Colour = [190, 215, 245];
const CURRENT: Colour = [255, 225, 90];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Set {
    Open,
    Closed,
}

pub(crate) struct Board {
    geometry: Geometry,
    sets: Vec<Option<Set>>,
    /// How each cell was last opened, by its index.
    details: BTreeMap<usize, Step>,
    /// The last cell to be expanded.
    pub(crate) current: Option<Step>,
    pub(crate) expanded: usize,
    pub(crate) open: usize,
}

impl Board {
    pub(crate) fn new(geometry: Geometry) -> Self {
        let sets = vec![None; geometry.width() * geometry.height()];
        Self { geometry, sets, details: BTreeMap::new(), current: None, expanded: 0, open: 0 }
    }

    pub(crate) fn is_small(&self) -> bool {
        self.sets.len() <= SMALL
    }

    fn index(&self, cell: Cell) -> usize {
        cell.y * self.geometry.width() + cell.x
    }

    pub(crate) fn apply(&mut self, step: Step) {
        let Some(index) = self.geometry.cell_at(step.at).map(|cell| self.index(cell)) else {
            return;
        };
        let before = self.sets[index].replace(if step.closed { Set::Closed } else { Set::Open });
        self.open += usize::from(!step.closed);
        self.open -= usize::from(before == Some(Set::Open));
        if step.closed {
            self.current = Some(step);
            self.expanded += 1;
        } else if self.is_small() {
            self.details.insert(index, step);
        }
    }

    pub(crate) fn set(&self, cell: Cell) -> Option<Set> {
        self.sets[self.index(cell)]
    }

    pub(crate) fn is_current(&self, cell: Cell) -> bool {
        self.current.is_some_and(|step| self.geometry.cell_at(step.at) == Some(cell))
    }

    pub(crate) fn detail(&self, cell: Cell) -> Option<&Step> {
        self.details.get(&self.index(cell))
    }

    /// The cells of a set, on a small map.
    pub(crate) fn members(&self, set: Set) -> impl Iterator<Item = &Step> {
        self.details
            .iter()
            .filter(move |(index, _)| self.sets[**index] == Some(set))
            .map(|(_, step)| step)
    }

    pub(crate) fn shade<'a>(&'a self, picture: Picture<'a>) -> Picture<'a> {
        picture.tint(|cell| Some(if self.set(cell)? == Set::Open { OPEN } else { CLOSED }))
    }

    /// Shades the sets, marks the current cell, and adds each cell's parent and costs.
    pub(crate) fn annotate<'a>(&'a self, picture: Picture<'a>) -> Picture<'a> {
        let tinted = picture.tint(|cell| match self.set(cell)? {
            Set::Open => Some(OPEN),
            Set::Closed => Some(if self.is_current(cell) { CURRENT } else { CLOSED }),
        });
        self.details.values().fold(tinted, |picture, step| picture.step(step))
    }
}
