//! Zone files.
#![no_main]

use wideberth_core::{Costmap, CostmapOptions, Geometry, OccupancyGrid, Planner, Pose, Request};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(zones) = wideberth_map::read_zones(wideberth_fuzz::file("a.yaml", data)) else { return };
    let grid = OccupancyGrid::free(Geometry::new(60, 40, 0.5, Pose::default()).unwrap());
    let costmap = Costmap::with_zones(grid, &CostmapOptions::default(), &zones).unwrap();
    let request = Request::new(Pose::new(1.0, 1.0, 0.0), Pose::new(28.0, 17.0, 0.0));
    if let Err(failure) = Planner::new().plan(&costmap, &request) {
        assert_ne!(failure.cause, wideberth_core::Cause::Unverified);
    }
});
