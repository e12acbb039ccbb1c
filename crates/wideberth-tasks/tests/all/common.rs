//! Floors and robots.

use wideberth_core::*;

pub(crate) fn walled(width: f64, height: f64, walls: &[[f64; 4]]) -> OccupancyGrid {
    let [columns, rows] = [width, height].map(|metres| (metres / 0.05).round() as usize);
    let mut grid =
        OccupancyGrid::free(Geometry::new(columns, rows, 0.05, Pose::default()).unwrap());
    for wall in walls {
        let [x0, y0, x1, y1] = wall.map(|metres| (metres / 0.05).round() as usize);
        grid.fill(&CellRect { xs: x0..x1.min(columns), ys: y0..y1.min(rows) }, Occupancy::Occupied);
    }
    grid
}

pub(crate) fn rectangle(front: f64, back: f64, half_width: f64) -> CostmapOptions {
    let corners =
        [[front, half_width], [-back, half_width], [-back, -half_width], [front, -half_width]];
    CostmapOptions::for_footprint(Outline::new(&corners).unwrap())
}

/// A floor of 9 by 7 m with some boxes, and perhaps a wall with a door. Its corner at (1, 1) is free.
pub(crate) fn random_floor(rng: &mut fastrand::Rng) -> OccupancyGrid {
    let mut walls = Vec::new();
    for _ in 0..rng.usize(1..6) {
        let [x, y] = [2.2 + 6.0 * rng.f64(), 6.5 * rng.f64()];
        walls.push([x, y, x + 0.1 + 1.2 * rng.f64(), y + 0.1 + 1.2 * rng.f64()]);
    }
    let door = 5.0 * rng.f64();
    walls.extend(
        [[5.0, 0.0, 5.05, door], [5.0, door + 1.5 * rng.f64(), 5.05, 7.0]]
            .into_iter()
            .filter(|_| door > 2.5),
    );
    walled(9.0, 7.0, &walls)
}

/// A disc, a differential drive and a car.
pub(crate) fn robots() -> [CostmapOptions; 3] {
    let mut car = rectangle(0.4, 0.15, 0.2);
    car.robot.turning_radius = 0.45;
    [CostmapOptions::for_radius(0.25), rectangle(0.3, 0.3, 0.22), car]
}
