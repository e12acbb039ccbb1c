//! Lower bounds from exact costs to a few far-apart nodes: by the triangle inequality, no path
//! between two nodes costs less than the difference of their costs to any landmark.
//!
//! The costs are those of the *floor*: the map without its sensed obstacles, for a robot that is a
//! little slimmer. They stay lower bounds on every map that is no easier, so scans may mark and
//! clear as they like.

use std::f64::consts::SQRT_2;
use std::sync::{Arc, Mutex, PoisonError};

use super::bans::Flow;
use super::field::DistanceField;
use super::weights::{UNSAFE, WEIGHT, Weights};
use crate::map::CellRect;

/// More tables than this no longer pay for the time that they take to build.
pub(crate) const MOST_TABLES: usize = 64;

/// Tables of the cost from every centre to the landmark of its own component.
#[derive(Debug)]
pub(crate) struct Landmarks {
    /// One after the other, so that small tables share huge pages.
    pub(crate) cells: Vec<u32>,
    pub(crate) count: usize,
    /// The weights that the costs were found with.
    pub(crate) floor: Vec<u16>,
    pub(crate) floor_threshold: u32,
    pub(crate) width: usize,
    pub(crate) height: usize,
}

/// How a table is flooded. Among one-way zones, they hold costs from and to their landmarks in turn.
pub(crate) fn flow_of(table: usize, is_directed: bool) -> Flow {
    if is_directed { [Flow::Forward, Flow::Backward][table % 2] } else { Flow::Either }
}

/// The floor's threshold for a robot's. It makes every centre around a safe half-cell point safe,
/// so wherever obstacles make half-cell nodes, the tables have costs on all sides of them.
pub(crate) fn floor_threshold(threshold: u32) -> u32 {
    let half_cells = (f64::from(threshold).sqrt() - SQRT_2).max(1.0);
    (half_cells * half_cells) as u32
}

impl Landmarks {
    /// Whether no centre in `window` is cheaper than on the floor, and the floor lacks none.
    pub(crate) fn hold_for(
        &self,
        field: &DistanceField,
        weights: &Weights,
        window: &CellRect,
    ) -> bool {
        // The border is never safe, whatever its distance.
        let xs = window.xs.start.max(1)..window.xs.end.min(self.width - 1);
        (window.ys.start.max(1)..window.ys.end.min(self.height - 1)).all(|y| {
            let row = y * self.width + xs.start..y * self.width + xs.end;
            let now = weights.cells[row.clone()].iter().zip(&field.squared[row.clone()]);
            now.zip(&self.floor[row]).fold(true, |holds, ((&weight, &squared), &floor)| {
                let is_lacking = (floor >= UNSAFE) & (u32::from(squared) >= self.floor_threshold);
                holds & (weight & WEIGHT >= floor & WEIGHT) & !is_lacking
            })
        })
    }

    pub(crate) fn table(&self, index: usize) -> &[u32] {
        let size = self.width * self.height;
        &self.cells[index * size..][..size]
    }
}

/// Where the newest tables lie for all the snapshots of one live map. The map has often moved on
/// from the snapshot that they were built for.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedLandmarks(Arc<Mutex<Option<SharedTables>>>);

#[derive(Debug)]
struct SharedTables {
    landmarks: Arc<Landmarks>,
    is_new: bool,
}

impl SharedLandmarks {
    pub(crate) fn put(&self, landmarks: Option<Arc<Landmarks>>) {
        let shelved = landmarks.map(|landmarks| SharedTables { landmarks, is_new: true });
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

    fn with<T>(&self, act: impl FnOnce(&mut Option<SharedTables>) -> T) -> T {
        act(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
