//! What is probably wrong with a site's zones.

use wideberth_core::{Costmap, Point2, Trap, Unit};
use wideberth_map::coordinates;

/// A trap of fewer cells than this is a corner of a zone, and no place to be sent to.
const SMALLEST_TRAP: f64 = 16.0;
const MOST_TRAPS: usize = 20;

pub struct ZoneFault {
    pub zone: String,
    pub message: String,
    /// Where to look.
    pub at: Point2<f64>,
    /// Whether it is about a region that one-way zones cut off.
    pub is_a_trap: bool,
}

/// `home` is where the robot is, if it fits anywhere.
pub fn zone_faults(costmap: &Costmap, home: Option<Point2<f64>>, unit: Unit) -> Vec<ZoneFault> {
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
        let message = format!("the zone `{}` lies {how}", zone.name());
        Some(ZoneFault { zone: zone.name().into(), message, at: zone.middle(), is_a_trap: false })
    });
    let traps = home.map(|home| wideberth_core::traps(costmap, home)).unwrap_or_default();
    let is_a_place = |trap: &&Trap| trap.area >= SMALLEST_TRAP * geometry.resolution().powi(2);
    let traps = traps.iter().filter(is_a_place).take(MOST_TRAPS).map(|trap| {
        let fault = match trap.can_be_entered {
            true => "can be entered but not left",
            false => "can be left but not entered, so what lies beyond can be entered but not left",
        };
        let (area, at) = (trap.area, coordinates(trap.at));
        let message = format!(
            "the region of {area:.2} {unit}² around {at} {fault}; see the one-way zone `{}`",
            trap.zone
        );
        ZoneFault { zone: trap.zone.clone(), message, at: trap.at, is_a_trap: true }
    });
    off_the_map.chain(traps).collect()
}
