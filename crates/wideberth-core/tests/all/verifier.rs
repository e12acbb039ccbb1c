//! The verifier's verdicts, right at the radius at which they change.

use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

/// A few specks of every kind on an open floor, so that segments are long and walked in strides.
fn specks(rng: &mut Rng) -> OccupancyGrid {
    let mut grid = room(12.0, 9.0);
    for _ in 0..rng.usize(1..12) {
        let (x, y) = (rng.usize(..240), rng.usize(..180));
        for step in 0..rng.usize(1..5) {
            let kind = [Occupancy::Occupied, Occupancy::Sensed, Occupancy::KeepOut][rng.usize(..3)];
            grid.set(Cell::new(x + step, y), kind);
        }
    }
    grid
}

fn for_radius(grid: &OccupancyGrid, radius: f64) -> Costmap {
    inflate(grid, |options| (options.robot.radius, options.unknown) = (radius, Unknown::Free))
}

#[test]
fn a_segment_is_safe_up_to_its_clearance_and_no_farther() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..400 {
        let grid = specks(&mut rng);
        let path = [(); 2].map(|()| random_pose(&mut rng, grid.geometry()).position);
        let costmap = for_radius(&grid, 0.1);
        let exact = Obstacles::of(&costmap).clearance(&path);
        assert!(!is_line_safe(&for_radius(&grid, (exact + 1e-4).min(5.0)), path) || exact > 5.0);
        assert!(exact < 1e-4 || is_line_safe(&for_radius(&grid, (exact - 1e-4).min(5.0)), path));

        let nearest = costmap.clearance(path).unwrap();
        assert!(
            (nearest.distance - exact).abs() < 1e-9
                && to_segment(nearest.at, path[0], path[1]) < 1e-9
        );
        assert!(((nearest.obstacle - nearest.at).norm() - exact).abs() < 1e-9);
        assert_ne!(nearest.kind, Some(Occupancy::Free));
        let beside = |step: f64| {
            grid.geometry()
                .cell_at(nearest.obstacle + Point::new(step.cos(), step.sin()).coords * 1e-4)
        };
        // Past the map's edge there is no cell, and no kind.
        assert!(
            (0..8).any(|step| beside(f64::from(step)).map(|cell| grid.get(cell)) == nearest.kind)
        );
    }
}

#[test]
fn a_plan_does_not_survive_an_obstacle_that_is_just_inside_its_radius() {
    for (radius, survives) in [(0.2249, true), (0.2251, false)] {
        let mut robot = CostmapOptions::for_radius(radius);
        robot.objective = Objective::Shortest;
        let mut map = LiveMap::new(room(6.0, 4.0), &[robot.clone()]).unwrap();
        let found = plan(&map.costmap(&robot).unwrap(), &trip((1.0, 2.025), (5.0, 2.025))).unwrap();
        let change = map.replace(walled(6.0, 4.0, &[[3.0, 2.25, 3.05, 2.3]])).unwrap();
        let advice = Tracker::new(found).review(&map.costmap(&robot).unwrap(), &change);
        assert_eq!(advice != Advice::Withdraw, survives);
    }
}

#[test]
fn points_and_short_steps_beside_obstacles_are_judged_exactly() {
    let mut rng = Rng::with_seed(2);
    let grid = walled(1.0, 1.0, &[[0.3, 0.5, 0.35, 0.55], [0.65, 0.4, 0.7, 0.6]]);
    let costmap = for_radius(&grid, 0.17);
    let obstacles = Obstacles::of(&costmap);
    for _ in 0..20_000 {
        let first = Point::new(0.1 + 0.8 * rng.f64(), 0.1 + 0.8 * rng.f64());
        let step =
            Point::new(rng.f64() - 0.5, rng.f64() - 0.5).coords * [0.0, 0.15][rng.usize(..2)];
        let path = [first, first + step];
        let exact = obstacles.clearance(&path);
        assert_eq!(is_line_safe(&costmap, path), exact >= 0.17 - 7.5e-7, "{path:?}");
        assert!((costmap.clearance(path).unwrap().distance - exact).abs() < 1e-9, "{path:?}");
    }
}
