//! Seeded maps in cells of 5 cm.

use fastrand::Rng;
use wideberth_core::{CellRect, Geometry, Occupancy, OccupancyGrid, Pose};

pub(crate) fn empty(width: usize, height: usize) -> OccupancyGrid {
    OccupancyGrid::free(
        Geometry::new(width, height, 0.05, Pose::default()).expect("the size is within the limits"),
    )
}

pub(crate) fn block(x: usize, y: usize, width: usize, height: usize) -> CellRect {
    CellRect { xs: x..x + width, ys: y..y + height }
}

/// Rooms of 5 m, with a door of 0.9 m in most walls and some furniture.
pub(crate) fn offices(side: usize) -> OccupancyGrid {
    let mut grid = empty(side, side);
    let rng = &mut Rng::with_seed(1);
    for room in block(0, 0, side.div_ceil(100), side.div_ceil(100)).cells() {
        let (x, y) = (100 * room.x, 100 * room.y);
        grid.fill(&block(x, y, 100, 3), Occupancy::Occupied);
        grid.fill(&block(x, y, 3, 100), Occupancy::Occupied);
        grid.fill(
            &block(x + rng.usize(25..55), y + rng.usize(25..60), 28, 14),
            Occupancy::Occupied,
        );
        for door in [block(x + rng.usize(8..75), y, 18, 3), block(x, y + rng.usize(8..75), 3, 18)] {
            if rng.u8(..5) > 0 {
                grid.fill(&door, Occupancy::Free);
            }
        }
    }
    grid
}

/// Rows of racks between aisles of 2.2 m, and an open apron with pallets.
pub(crate) fn warehouse() -> OccupancyGrid {
    let mut grid = empty(1000, 1400);
    let rng = &mut Rng::with_seed(2);
    for rack in block(0, 0, 14, 4).cells() {
        grid.fill(&block(46 + 68 * rack.x, 320 + 270 * rack.y, 24, 220), Occupancy::Occupied);
    }
    (0..25).for_each(|_| {
        grid.fill(&block(rng.usize(..980), rng.usize(..260), 24, 16), Occupancy::Occupied)
    });
    grid
}

/// A hall with pillars of many sizes.
pub(crate) fn pillars() -> OccupancyGrid {
    let mut grid = empty(1200, 800);
    let rng = &mut Rng::with_seed(3);
    for _ in 0..300 {
        grid.fill(
            &block(rng.usize(..1200), rng.usize(..800), rng.usize(2..40), rng.usize(2..40)),
            Occupancy::Occupied,
        );
    }
    grid
}
