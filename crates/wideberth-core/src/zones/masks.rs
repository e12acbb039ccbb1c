//! Zones as masks, for programs that know only grids.

use super::rules::Zones;
use super::zone::ZoneKind;
use super::zone_map::ZoneMap;
use crate::{Cell, Geometry, OccupancyGrid};

impl Zones {
    /// A grid in which every cell that a keep-out zone reaches into is an obstacle.
    pub fn keep_out_mask(&self, geometry: Geometry) -> OccupancyGrid {
        let mut mask = OccupancyGrid::free(geometry);
        ZoneMap::new(self, &geometry).paint_keep_out(&mut mask, Cell::new(0, 0));
        mask
    }

    /// A grid of the speed limits for the centre of a robot of `radius` metres, and the metres a
    /// second that a value of 1 stands for. 0 is no limit, and each other is rounded down.
    pub fn speed_mask(&self, geometry: Geometry, radius: f64) -> (OccupancyGrid, f64) {
        let limits = self.iter().filter_map(|zone| match zone.kind() {
            ZoneKind::Slow(limit) => Some(limit),
            _ => None,
        });
        let [slowest, fastest] = limits
            .fold([1.0f64, 0.01f64], |[least, most], limit| [least.min(limit), most.max(limit)]);
        let unit = slowest.min(fastest / 100.0);
        let zone_map = ZoneMap::new(self, &geometry);
        let mut mask = OccupancyGrid::free(geometry);
        let columns = geometry.bounds().padded().xs;
        for y in 0..geometry.height() {
            for (xs, limit) in
                zone_map.speed_limits(y + 1, &columns, radius / geometry.resolution())
            {
                let value = (limit / unit + 1e-9).min(100.0) as u8;
                for cell in &mut mask.row_mut(y)[xs.start - 1..xs.end - 1] {
                    *cell = if *cell == 0 { value } else { value.min(*cell) };
                }
            }
        }
        (mask, unit)
    }
}
