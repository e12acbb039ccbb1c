//! Seeded maps and options.

use fastrand::Rng;

use crate::*;

/// Walls, blocks and specks, at widths near multiples of 64. Cells are one unit wide.
pub(super) fn random_grid(rng: &mut Rng, graded: bool) -> OccupancyGrid {
    let side =
        |rng: &mut Rng| [rng.usize(1..40), rng.usize(60..67), rng.usize(124..131)][rng.usize(..3)];
    let (width, height) =
        if rng.bool() { (side(rng), rng.usize(8..45)) } else { (rng.usize(8..45), side(rng)) };
    let mut grid = OccupancyGrid::free(Geometry::new(width, height, 1.0, Pose::default()).unwrap());
    for _ in 0..rng.usize(..width * height / 25 + 1) {
        scribble(rng, &mut grid, graded);
    }
    grid
}

pub(super) fn scribble(rng: &mut Rng, grid: &mut OccupancyGrid, graded: bool) {
    let x = rng.usize(..grid.geometry().width());
    let y = rng.usize(..grid.geometry().height());
    let (width, height) =
        [(1, 1), (1, 1), (rng.usize(1..14), 1), (1, rng.usize(1..14)), (3, 4)][rng.usize(..5)];
    let what = match rng.u8(..8) {
        0 => Occupancy::Unknown,
        1 | 2 if graded => Occupancy::Terrain(rng.u8(1..100)),
        3 => Occupancy::Free,
        _ => Occupancy::Occupied,
    };
    grid.fill(&CellRect { xs: x..x + width, ys: y..y + height }, what);
}

pub(super) fn random_options(rng: &mut Rng, graded: bool) -> CostmapOptions {
    let radius =
        [0.0, f64::from(rng.u8(..8)) / 2.0, rng.f64() * 2.0, rng.f64() * 5.0][rng.usize(..4)];
    CostmapOptions {
        objective: if graded && rng.bool() { Objective::Safe } else { Objective::Shortest },
        unknown: [Unknown::Obstacle, Unknown::Free, Unknown::Avoid]
            [rng.usize(..2 + usize::from(graded))],
        inflation_radius: Some(radius + rng.f64() * 6.0),
        cost_scaling: 0.4,
        ..CostmapOptions::for_radius(radius)
    }
}
