//! The default search beside the exact one, and the bends of what both send.

use crate::common::*;
use crate::zones::random_zone;
use fastrand::Rng;
use wideberth_core::*;

/// An office with walls, doors and pillars, large enough for trips over many blocks.
fn building(rng: &mut Rng) -> OccupancyGrid {
    let mut grid = room(16.0, 12.0);
    for x in [4.0, 8.0, 12.0] {
        let door = 1.0 + 9.0 * rng.f64();
        paint(&mut grid, [x, 0.0, x + 0.1, 12.0], Occupancy::Occupied);
        paint(&mut grid, [x, door, x + 0.1, door + 0.8 + rng.f64()], Occupancy::Free);
    }
    for _ in 0..25 {
        let (x, y) = (15.0 * rng.f64(), 11.0 * rng.f64());
        paint(
            &mut grid,
            [x, y, x + 0.1 + 0.6 * rng.f64(), y + 0.1 + 0.6 * rng.f64()],
            Occupancy::Occupied,
        );
    }
    grid
}

fn by(algorithm: Algorithm, mut request: Request) -> Request {
    request.options.algorithm = algorithm;
    request.options.explain = false;
    request
}

fn tightest_radius(plan: &Plan) -> f64 {
    let radius = |poses: &[Pose]| {
        let (back, ahead) =
            (poses[1].position - poses[0].position, poses[2].position - poses[1].position);
        (back.norm() + ahead.norm()) / 2.0 / back.angle(&ahead)
    };
    plan.path.poses.windows(3).map(radius).fold(f64::INFINITY, f64::min)
}

#[test]
fn the_default_gives_the_status_of_a_star_also_after_updates() {
    let mut planner = Planner::new();
    let mut found = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let mut grid = if seed % 8 == 0 { building(rng) } else { random_map(rng) };
        let geometry = *grid.geometry();
        let cells = [0.0, f64::from(rng.u8(1..9)) / 2.0, rng.f64() * 3.0][rng.usize(..3)];
        let options = CostmapOptions::for_radius(cells * geometry.resolution());
        let mut live = LiveMap::new(grid.clone(), std::slice::from_ref(&options)).unwrap();
        for _ in 0..5 {
            let costmap = live.costmap(&options).unwrap();
            for query in 0..5 {
                let mut request =
                    Request::new(random_pose(rng, &geometry), random_pose(rng, &geometry));
                request.options.shape =
                    [PathShape::Grid, PathShape::AnyAngle, PathShape::Smooth][rng.usize(..3)];
                let [exact, fast] = [Algorithm::AStar, Algorithm::Auto]
                    .map(|algorithm| planner.plan(&costmap, &by(algorithm, request.clone())));
                let status = |result: &Result<Plan, Failure>| {
                    result.as_ref().err().map(|failure| failure.status)
                };
                assert_eq!(status(&fast), status(&exact), "seed {seed}");
                let Ok(fast) = fast else { continue };
                assert!(fast.optimal != (fast.algorithm == Algorithm::Fast), "seed {seed}");
                // The brute force is slow.
                if query == 0 {
                    assert_safe(&costmap, &fast);
                }
                found += 1;
            }
            let (x, y) = (rng.usize(..geometry.width()), rng.usize(..geometry.height()));
            let (across, up) =
                [(1, rng.usize(1..60)), (rng.usize(1..60), 1), (3, 3)][rng.usize(..3)];
            grid.fill(
                &CellRect { xs: x..x + across, ys: y..y + up },
                [Occupancy::Free, Occupancy::Sensed][rng.usize(..2)],
            );
            live.replace(grid.clone()).unwrap();
        }
    }
    assert!((4000..9000).contains(&found), "{found}");
}

/// Paints a wall, a pillar or a patch of terrain.
fn scribble(rng: &mut Rng, grid: &mut OccupancyGrid, may_be_terrain: bool) {
    let geometry = *grid.geometry();
    let metre = (1.0 / geometry.resolution()) as usize;
    let (x, y) = (rng.usize(..geometry.width()), rng.usize(..geometry.height()));
    let (thin, long) = (rng.usize(1..4), rng.usize(1..6 * metre));
    let patch = (rng.usize(2..2 * metre), rng.usize(2..2 * metre));
    let (across, up) = [(thin, thin), (long, thin), (thin, long), patch][rng.usize(..4)];
    let what = match may_be_terrain && rng.bool() {
        true => Occupancy::Terrain(rng.u8(1..100)),
        false => Occupancy::Occupied,
    };
    grid.fill(&CellRect { xs: x..x + across, ys: y..y + up }, what);
}

#[test]
fn on_ten_thousand_queries_the_default_has_the_status_of_a_star_and_nearly_its_cost() {
    let (mut planner, mut excesses, mut by_blocks) = (Planner::new(), Vec::new(), 0);
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let resolution = [0.03, 0.05, 0.05, 0.1][rng.usize(..4)];
        let origin = Pose::new(0.0, 0.0, [0.0, 6.0 * rng.f64()][rng.usize(..2)]);
        let geometry =
            Geometry::new(rng.usize(80..320), rng.usize(80..320), resolution, origin).unwrap();
        let (mut grid, has_terrain) = (OccupancyGrid::free(geometry), rng.bool());
        let area = (geometry.width() * geometry.height()) as f64 * resolution * resolution;
        (0..rng.usize(..=area as usize / 3)).for_each(|_| scribble(rng, &mut grid, has_terrain));
        let zones = (0..[0, rng.usize(1..10)][rng.usize(..2)])
            .map(|name| random_zone(rng, &geometry, name));
        let zones = Zones::new(zones.collect()).unwrap();
        let options = CostmapOptions::for_radius([0.1, 0.2, 0.22, 0.25, 0.3][rng.usize(..5)]);
        let mut live =
            LiveMap::with_zones(grid.clone(), std::slice::from_ref(&options), &zones).unwrap();
        for query in 0..20 {
            if query % 5 == 4 {
                scribble(rng, &mut grid, has_terrain);
                live.replace(grid.clone()).unwrap();
            }
            let costmap = live.costmap(&options).unwrap();
            let request = Request::new(random_pose(rng, &geometry), random_pose(rng, &geometry));
            match [Algorithm::AStar, Algorithm::Auto]
                .map(|own| planner.plan(&costmap, &by(own, request.clone())))
            {
                [Ok(exact), Ok(default)] => {
                    assert!(default.cost <= 1.05 * exact.cost, "seed {seed}, query {query}");
                    excesses.push(default.cost / exact.cost - 1.0);
                    by_blocks += usize::from(2 * default.expanded < exact.expanded);
                }
                [Err(exact), Err(default)] => {
                    assert_eq!(default.status, exact.status, "seed {seed}")
                }
                outcomes => panic!("seed {seed}, query {query}: {outcomes:?}"),
            }
        }
    }
    assert!(excesses.len() > 6000 && by_blocks > 1500, "{by_blocks} of {}", excesses.len());
    assert!(excesses.iter().sum::<f64>() / (excesses.len() as f64) < 0.005);
}

#[test]
fn a_long_trip_sees_a_thin_costly_zone_and_a_preferred_lane_in_few_steps() {
    let zone = |kind, [x0, y0, x1, y1]: [f64; 4]| {
        Zone::new("zone", kind, &[[x0, y0], [x1, y0], [x1, y1], [x0, y1]]).unwrap()
    };
    let thin = zone(ZoneKind::Avoid(100.0), [15.02, 3.0, 15.08, 17.0]);
    for zone in [thin, zone(ZoneKind::Prefer(0.4), [4.0, 14.0, 26.0, 15.0])] {
        let zones = Zones::new(vec![zone]).unwrap();
        let costmap =
            Costmap::with_zones(room(30.0, 20.0), &CostmapOptions::default(), &zones).unwrap();
        let [exact, default] = [Algorithm::AStar, Algorithm::Auto].map(|algorithm| {
            plan(&costmap, &by(algorithm, trip((2.0, 10.0), (28.0, 12.0)))).unwrap()
        });
        assert!(default.length > 27.0 && default.cost < 1.02 * exact.cost, "{default} for {exact}");
        assert!(
            10 * default.expanded < exact.expanded,
            "{} for {}",
            default.expanded,
            exact.expanded
        );
    }
}

#[test]
fn a_plan_says_where_it_passes_each_waypoint_even_one_that_it_passes_twice() {
    let mut request = trip((1.0, 1.0), (9.0, 1.0));
    request.via = [5.0, 3.0, 3.0, 5.0].map(|x| Pose::new(x, 1.0, 0.0)).into();
    let found = plan(&inflate(&room(10.0, 2.0), |_| ()), &request).unwrap();
    assert_eq!(found.waypoints, [80, 120, 120, 160]);
}

#[test]
fn fast_passes_a_door_that_only_half_cells_reach() {
    // The door is eight cells wide, so its middle lies between two centres.
    let grid = walled(12.0, 6.0, &[[6.0, 0.0, 6.1, 1.0], [6.0, 1.4, 6.1, 6.0]]);
    let request = by(Algorithm::Fast, trip((1.0, 5.0), (11.0, 5.0)));
    assert!(plan(&inflate(&grid, |options| options.robot.radius = 0.2), &request).is_ok());
    let failure =
        plan(&inflate(&grid, |options| options.robot.radius = 0.201), &request).unwrap_err();
    assert_eq!(failure.status, Status::NoPath);
}

#[test]
fn fast_paths_are_nearly_as_cheap_and_few_paths_have_a_kink() {
    let mut planner = Planner::new();
    let mut excesses = Vec::new();
    let mut expanded = [0; 2];
    let mut kinked = [0; 2];
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let costmap = inflate(&building(rng), |_| ());
        for _ in 0..30 {
            let request = Request::new(
                random_pose(rng, costmap.geometry()),
                random_pose(rng, costmap.geometry()),
            );
            let [Ok(exact), Ok(fast)] = [Algorithm::AStar, Algorithm::Auto]
                .map(|algorithm| planner.plan(&costmap, &by(algorithm, request.clone())))
            else {
                continue;
            };
            if exact.path.escape_poses == 0 {
                excesses.push(fast.cost / exact.cost - 1.0);
                for (index, plan) in [exact, fast].iter().enumerate() {
                    expanded[index] += plan.expanded;
                    kinked[index] += usize::from(tightest_radius(plan) < 0.25);
                }
            }
        }
    }
    assert!(excesses.len() > 250);
    assert!(excesses.iter().sum::<f64>() / (excesses.len() as f64) < 0.005);
    assert!(expanded[1] * 5 < expanded[0], "{expanded:?}");
    assert!(
        kinked.iter().all(|count| 20 * count <= excesses.len()),
        "{kinked:?} of {}",
        excesses.len()
    );
}

#[test]
fn a_smooth_path_does_not_cut_through_the_terrain_that_it_goes_round() {
    let grid = with(room(10.0, 10.0), Occupancy::Terrain(99), &[[5.0, 3.0, 5.05, 7.0]]);
    let costmap = inflate(&grid, |options| options.terrain_weight = 100.0);
    let [taut, smooth] = [PathShape::AnyAngle, PathShape::Smooth].map(|shape| {
        let mut request = trip((4.8, 6.5), (5.3, 6.5));
        request.options.shape = shape;
        plan(&costmap, &request).unwrap().cost
    });
    assert!(smooth < 1.2 * taut, "{smooth} against {taut}");
}

#[test]
fn the_default_is_exact_where_blocks_do_not_pay() {
    let rng = &mut Rng::with_seed(1);
    let mut coarse = OccupancyGrid::free(Geometry::new(200, 200, 0.5, Pose::default()).unwrap());
    let mut rough = room(15.0, 15.0);
    for cell in coarse.geometry().bounds().cells().filter(|_| rng.u8(..30) == 0) {
        coarse.set(cell, Occupancy::Occupied);
    }
    for cell in rough.geometry().bounds().cells() {
        rough.set(cell, Occupancy::Terrain(rng.u8(1..100)));
    }
    for (grid, far) in [(coarse, 97.2), (rough, 14.0)] {
        let costmap = inflate(&grid, |options| options.terrain_weight = 30.0);
        let [exact, fast] = [Algorithm::AStar, Algorithm::Auto].map(|algorithm| {
            let mut request = by(algorithm, trip((1.2, 1.2), (far, far)));
            request.options.tolerance = 1.0;
            Planner::new().plan(&costmap, &request).unwrap()
        });
        assert_eq!(fast.path.poses, exact.path.poses);
    }
}
