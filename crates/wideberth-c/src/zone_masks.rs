//! The zones as masks for Nav2's own filters, through which its controller and `is_path_valid` see them.

use wideberth_core::{Geometry, Occupancy, OccupancyGrid, Pose, Zones};

pub(crate) struct Mask {
    pub(crate) geometry: Geometry,
    pub(crate) values: Vec<i8>,
    /// For a mask of speed limits, the metres a second that a value of 1 stands for.
    pub(crate) speed_unit: Option<f64>,
}

#[derive(Default)]
pub(crate) struct ZoneMasks {
    /// The zones, the cells and the robot's radius that the last masks were for.
    made_for: Option<(Zones, Geometry, f64)>,
    /// Nav2 redraws only the cells under a new mask, so one that takes zones away must cover them.
    has_had_zones: bool,
    waiting: Vec<Mask>,
}

impl ZoneMasks {
    /// Each mask comes once, and again whenever it is out of date.
    pub(crate) fn next(&mut self, zones: &Zones, costmap: Geometry, radius: f64) -> Option<Mask> {
        self.has_had_zones |= zones.iter().next().is_some();
        let geometry = match self.has_had_zones {
            true => costmap,
            false => Geometry::new(1, 1, costmap.resolution(), Pose::default()).ok()?,
        };
        let is_current = |(old, cells, size): &(Zones, Geometry, f64)| {
            old == zones && *cells == geometry && *size == radius
        };
        if !self.made_for.as_ref().is_some_and(is_current) {
            let (speeds, unit) = zones.speed_mask(geometry, radius);
            let mask = |grid: OccupancyGrid, speed_unit| Mask {
                geometry,
                values: grid.cells().map(Occupancy::value).collect(),
                speed_unit,
            };
            self.waiting =
                vec![mask(speeds, Some(unit)), mask(zones.keep_out_mask(geometry), None)];
            self.made_for = Some((zones.clone(), geometry, radius));
        }
        self.waiting.pop()
    }
}
