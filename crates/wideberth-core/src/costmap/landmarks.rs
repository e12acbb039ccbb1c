//! Lower bounds from exact costs to a few far-apart nodes: by the triangle inequality, no path
//! between two nodes costs less than the difference of their costs to any landmark.
//!
//! The costs are those of the *floor*: the map without its sensed obstacles. They stay lower bounds
//! on every map that is no easier, so scans may mark and clear as they like.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::lattice::Node;
use super::weights::{UNSAFE, WEIGHT, Weights};
use crate::map::CellRect;

/// More tables than this no longer pay for the time that they take to build.
pub(crate) const MOST_TABLES: usize = 64;

/// Tables of the cost from every node to the landmark of its own component.
#[derive(Debug)]
pub(crate) struct Landmarks {
    /// One after the other, so that small tables share huge pages.
    pub(crate) cells: Vec<u32>,
    pub(crate) half_nodes: Vec<FxHashMap<Node, u32>>,
    /// The weights that the costs were found with.
    pub(crate) floor: Vec<u16>,
    pub(crate) width: usize,
    pub(crate) height: usize,
}

/// The half-cell nodes that obstacles have made since the floor, and the steps that come with them.
#[derive(Debug, Default)]
pub(crate) struct NewGaps {
    /// Each new node has its index. The nodes around them follow.
    pub(crate) index: FxHashMap<Node, usize>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) new_count: usize,
    /// The indices of a step's ends, and its cost.
    pub(crate) steps: Vec<([usize; 2], u32)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    pub(crate) cells: &'a [u32],
    pub(crate) half_nodes: &'a FxHashMap<Node, u32>,
}

/// Where the newest tables lie for all the snapshots of one live map. The map has often moved on
/// from the snapshot that they were built for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shelf(Arc<Mutex<Option<Shelved>>>);

#[derive(Debug)]
struct Shelved {
    landmarks: Arc<Landmarks>,
    is_new: bool,
}

impl Shelf {
    pub(crate) fn put(&self, landmarks: Option<Arc<Landmarks>>) {
        let shelved = landmarks.map(|landmarks| Shelved { landmarks, is_new: true });
        // The old ones are freed after the lock is released.
        drop(self.with(|slot| std::mem::replace(slot, shelved)));
    }

    pub(crate) fn get(&self) -> Option<Arc<Landmarks>> {
        self.with(|slot| slot.as_ref().map(|shelved| Arc::clone(&shelved.landmarks)))
    }

    /// As `get`, but only once for each `put`.
    pub(crate) fn get_new(&self) -> Option<Arc<Landmarks>> {
        self.with(|slot| {
            let shelved = slot.as_mut()?;
            std::mem::take(&mut shelved.is_new).then(|| Arc::clone(&shelved.landmarks))
        })
    }

    fn with<T>(&self, act: impl FnOnce(&mut Option<Shelved>) -> T) -> T {
        act(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Landmarks {
    /// Whether no centre in `window` is cheaper than on the floor, and none has become safe.
    pub(crate) fn hold_for(&self, weights: &Weights, window: &CellRect) -> bool {
        window.ys.clone().all(|y| {
            let row = y * self.width + window.xs.start..y * self.width + window.xs.end;
            let pairs = weights.cells[row.clone()].iter().zip(&self.floor[row]);
            pairs.fold(true, |holds, (&now, &floor)| {
                holds & (now & WEIGHT >= floor & WEIGHT) & (now & UNSAFE >= floor & UNSAFE)
            })
        })
    }

    /// Whether the tables have a cost for the node.
    pub(crate) fn know(&self, node: Node) -> bool {
        node.is_centre() || self.half_nodes[0].contains_key(&node)
    }

    pub(crate) fn table(&self, index: usize) -> Table<'_> {
        let size = self.width * self.height;
        Table { cells: &self.cells[index * size..][..size], half_nodes: &self.half_nodes[index] }
    }
}

impl Table<'_> {
    #[inline(always)]
    pub(crate) fn get(&self, node: Node, width: usize) -> u32 {
        if node.is_centre() {
            let (x, y) = node.cell();
            self.cells[y * width + x]
        } else {
            self.half_nodes.get(&node).copied().unwrap_or(0)
        }
    }
}
