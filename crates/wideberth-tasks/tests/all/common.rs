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
