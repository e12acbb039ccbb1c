//! Whether a new map shows the same place as the one before, so that what was sensed still holds.

use crate::grid_layer::overlap;
use crate::options::StaticOptions;
use wideberth_core::{Cell, CellRect, OccupancyGrid, code};

/// A wall that SLAM moved by this many metres is the same wall.
const DRIFT: f64 = 0.15;
/// About this many cells of a map are looked at.
const SAMPLES: usize = 250_000;
/// With fewer obstacles than this among them, an edit and another place look alike.
const ENOUGH_OBSTACLES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MapSimilarity {
    Same,
    /// Many walls have moved, as after a loop closure. Only the newest readings still hold.
    Corrected,
    Elsewhere,
}

pub(super) fn similarity(
    old: &OccupancyGrid,
    new: &OccupancyGrid,
    options: &StaticOptions,
) -> MapSimilarity {
    let (obstacles, vanished) = count_missing(old, new, options);
    let shared = overlap(old.geometry(), &old.geometry().bounds(), new.geometry());
    let is_same = if old.geometry() == new.geometry() {
        // Nav2 keeps what was sensed here, so only a map that is mostly other walls is another.
        let mostly = |(all, missing)| all >= ENOUGH_OBSTACLES && 2 * missing > all;
        !(mostly((obstacles, vanished)) && mostly(count_missing(new, old, options)))
    } else {
        4 * vanished <= obstacles
    };
    if shared.xs.is_empty() || shared.ys.is_empty() || !is_same && 4 * vanished > 3 * obstacles {
        MapSimilarity::Elsewhere
    } else if is_same {
        MapSimilarity::Same
    } else {
        MapSimilarity::Corrected
    }
}

/// How many of the sampled cells of `from` are obstacles, and how many of those `other` lacks.
fn count_missing(
    from: &OccupancyGrid,
    other: &OccupancyGrid,
    options: &StaticOptions,
) -> (usize, usize) {
    let is_wall = |stored: &u8| options.interpret(*stored) == code::OCCUPIED;
    let own = from.geometry();
    let theirs = other.geometry();
    let reach = (DRIFT / theirs.resolution()).ceil().min(16.0) as usize;
    // A stride that shares a factor with the width would visit the same few columns in each row.
    let cells = own.width() * own.height();
    let least = cells.div_ceil(SAMPLES);
    let is_coprime = |stride: &usize| (2..=*stride).all(|by| stride % by + own.width() % by > 0);
    let stride = (least..).find(is_coprime).unwrap_or(least);
    let mut obstacles = 0;
    let mut missing = 0;
    let samples =
        (0..cells).step_by(stride).map(|index| Cell::new(index % own.width(), index / own.width()));
    for cell in samples.filter(|cell| is_wall(&from.row(cell.y)[cell.x])) {
        let centre = own.centre(cell);
        let CellRect { xs, ys } = theirs.cells_around([centre]).grown(reach, &theirs.bounds());
        let is_there = ys.flat_map(|y| &other.row(y)[xs.clone()]).any(is_wall);
        obstacles += 1;
        missing += usize::from(!is_there);
    }
    (obstacles, missing)
}
