//! One-way zones as people draw them: side by side, and at any angle to the grid.

use std::f64::consts::PI;

use crate::bodies::rectangle;
use crate::common::*;
use wideberth_core::*;

/// A crossroads that is turned about the middle of its map. The main corridor runs along x and is
/// 3 m wide, and the side corridor is 1 m wide.
struct Crossroads(Pose);

impl Crossroads {
    fn turned_by(degrees: f64) -> Self {
        Self(Pose::new(10.0, 10.0, degrees.to_radians()))
    }

    fn pose(&self, [x, y, yaw]: [f64; 3]) -> Pose {
        let at = placed(&self.0, [x, y]);
        Pose::new(at.x, at.y, wrapped(yaw + self.0.yaw))
    }

    fn own(&self, at: Point) -> [f64; 2] {
        let (offset, (sine, cosine)) = (at - self.0.position, self.0.yaw.sin_cos());
        [offset.x * cosine + offset.y * sine, offset.y * cosine - offset.x * sine]
    }

    /// Its heading is typed with three decimals.
    fn lane(&self, yaw: f64, [bottom, top]: [f64; 2]) -> Zone {
        let corners = [[-7.0, bottom], [7.0, bottom], [7.0, top], [-7.0, top]];
        let heading = (1e3 * wrapped(yaw + self.0.yaw)).round() / 1e3;
        let corners = corners.map(|corner| placed(&self.0, corner).into());
        Zone::new(&format!("lane {yaw}"), ZoneKind::OneWay(heading), &corners).unwrap()
    }

    fn costmap(&self, options: &CostmapOptions, lanes: Vec<Zone>) -> Costmap {
        let mut grid = room(20.0, 20.0);
        for cell in grid.geometry().bounds().cells() {
            let [x, y] = self.own(grid.geometry().centre(cell)).map(f64::abs);
            if !(x < 9.0 && y < 1.5 || x < 0.5 && y < 6.0) {
                grid.set(cell, Occupancy::Occupied);
            }
        }
        Costmap::with_zones(grid, options, &Zones::new(lanes).unwrap()).unwrap()
    }

    fn two_lanes(&self) -> Vec<Zone> {
        vec![self.lane(0.0, [-1.5, 0.0]), self.lane(PI, [0.0, 1.5])]
    }
}

fn robots() -> [CostmapOptions; 2] {
    [CostmapOptions::default(), CostmapOptions::for_footprint(rectangle(0.45, 0.45, 0.3))]
}

#[test]
fn each_robot_drives_in_the_middle_of_its_own_lane() {
    for (degrees, options) in [0.0, 20.0].into_iter().flat_map(|d| robots().map(|r| (d, r))) {
        let site = Crossroads::turned_by(degrees);
        let costmap = site.costmap(&options, site.two_lanes());
        for (from, yaw, middle) in [(-8.0, 0.0, -0.75), (8.0, PI, 0.75)] {
            let request = Request::new(site.pose([from, 0.0, yaw]), site.pose([-from, 0.0, yaw]));
            let found = Planner::new().plan(&costmap, &request).unwrap();
            for [x, y] in found.path.positions().map(|at| site.own(at)) {
                assert!(x.abs() > 5.0 || (y - middle).abs() < 0.15, "{degrees}°: {x}, {y}");
            }
        }
    }
}

#[test]
fn lanes_at_any_angle_are_crossed_straight_from_both_sides() {
    let shortest = inflate(&room(1.0, 1.0), |options| options.objective = Objective::Shortest);
    let robots = [&robots()[..], &[shortest.options().clone()]].concat();
    for degrees in [0.0, 3.0, 20.0, 38.0, 45.0, 61.0, 107.0, 200.0, 333.0] {
        let site = Crossroads::turned_by(degrees);
        for lanes in [vec![site.lane(0.0, [-1.5, 1.5])], site.two_lanes()] {
            for (options, way) in robots.iter().flat_map(|robot| [(robot, 1.0), (robot, -1.0)]) {
                let costmap = site.costmap(options, lanes.clone());
                // The goal lies a little behind the start, so no straight line is lawful.
                let ends = [[0.08, -5.0 * way, way * PI / 2.0], [-0.08, 5.0 * way, way * PI / 2.0]];
                let mut request = Request::new(site.pose(ends[0]), site.pose(ends[1]));
                for algorithm in [Algorithm::Auto, Algorithm::AStar] {
                    request.options.algorithm = algorithm;
                    let found = Planner::new().plan(&costmap, &request);
                    assert!(
                        found.as_ref().is_ok_and(|plan| plan.length < 10.3),
                        "{degrees}°, {} lanes, {algorithm}, {options:?}: {:?}",
                        lanes.len(),
                        found.map(|plan| plan.length)
                    );
                }
            }
        }
    }
}
