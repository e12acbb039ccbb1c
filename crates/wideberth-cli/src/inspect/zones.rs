//! What is probably wrong with a site's zones.

use wideberth_core::Unit;
use wideberth_core::{Costmap, Point2, Trap};

use crate::report::place;

/// A trap of fewer cells than this is a corner of a zone, and no place to be sent to.
const SMALLEST_TRAP: f64 = 16.0;
const MOST_TRAPS: usize = 20;

/// `home` is where the robot is, if it fits anywhere.
pub(super) fn warnings(costmap: &Costmap, home: Option<Point2<f64>>, unit: Unit) -> Vec<String> {
    let geometry = costmap.geometry();
    let off_the_map = costmap.zones().iter().filter_map(|zone| {
        let size = [geometry.width() as f64, geometry.height() as f64];
        let is_off = |corner| {
            let at = geometry.to_grid(corner);
            (0..2).any(|axis| !(-1.0..=size[axis] + 1.0).contains(&at[axis]))
        };
        let how = match geometry.cells_around(zone.corners()).cells().next() {
            None => "off the map, so it has no effect",
            Some(_) if zone.corners().any(is_off) => "partly off the map",
            Some(_) => return None,
        };
        Some(format!("the zone `{}` lies {how}", zone.name()))
    });
    let traps = home.map(|home| wideberth_core::traps(costmap, home)).unwrap_or_default();
    let is_a_place = |trap: &&Trap| trap.area >= SMALLEST_TRAP * geometry.resolution().powi(2);
    let traps = traps.iter().filter(is_a_place).take(MOST_TRAPS).map(|trap| {
        let fault = match trap.can_be_entered {
            true => "can be entered but not left",
            false => "can be left but not entered, so what lies beyond can be entered but not left",
        };
        let (area, at) = (trap.area, place(trap.at));
        format!(
            "the region of {area:.2} {unit}² around {at} {fault}; see the one-way zone `{}`",
            trap.zone
        )
    });
    off_the_map.chain(traps).collect()
}
