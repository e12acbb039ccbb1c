//! The values of Nav2's costmaps.

use wideberth_core::{Cell, Costmap, Occupancy, Unknown};

/// Nothing is known of the cell.
pub const UNKNOWN: u8 = 255;
/// The cell is an obstacle.
pub const LETHAL: u8 = 254;
/// A robot whose centre is here touches something, whichever way it faces.
pub const INSCRIBED: u8 = 253;
/// What a cell just outside the robot's inscribed circle costs. Nearness and terrain cost up to this.
pub const DEAREST_SOFT: u8 = 252;

/// Every cell's cost, row 0 first.
pub fn of_all(costmap: &Costmap) -> Vec<u8> {
    let nearness = costmap.by_distance(|metres, fits| nearness(costmap, metres, fits));
    costmap
        .grid()
        .cells()
        .zip(nearness)
        .map(|(cell, nearness)| cost(costmap, cell, nearness))
        .collect()
}

/// One cell's cost; `None` off the map.
pub fn of_cell(costmap: &Costmap, cell: Cell) -> Option<u8> {
    let geometry = costmap.geometry();
    let is_on_the_map = cell.x < geometry.width() && cell.y < geometry.height();
    let nearness = nearness(costmap, costmap.distance(cell), costmap.fits(cell));
    is_on_the_map.then(|| cost(costmap, costmap.grid().get(cell), nearness))
}

#[inline]
fn cost(costmap: &Costmap, cell: Occupancy, nearness: u8) -> u8 {
    match cell {
        Occupancy::Unknown if costmap.options().unknown != Unknown::Free => UNKNOWN,
        Occupancy::Terrain(grade) => {
            nearness.max((u16::from(grade) * u16::from(DEAREST_SOFT) / 100) as u8)
        }
        _ => nearness,
    }
}

fn nearness(costmap: &Costmap, metres: f64, fits: bool) -> u8 {
    if metres == 0.0 {
        LETHAL
    } else if !fits {
        INSCRIBED
    } else if metres > costmap.reach() {
        0
    } else {
        let room = metres - costmap.robot().disc_radius();
        (f64::from(DEAREST_SOFT) * libm::exp(-costmap.options().cost_scaling * room)) as u8
    }
}
