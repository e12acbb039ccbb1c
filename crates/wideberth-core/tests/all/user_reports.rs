//! What goes wrong in other planners, each as a small input.

use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

const SHAPES: [PathShape; 3] = [PathShape::Grid, PathShape::AnyAngle, PathShape::Smooth];

fn default(grid: &OccupancyGrid) -> Costmap {
    inflate(grid, |_| ())
}

fn set(mut request: Request, change: impl FnOnce(&mut PlanOptions)) -> Request {
    change(&mut request.options);
    request
}

fn end(plan: &Plan) -> Pose {
    plan.path.poses[plan.path.poses.len() - 1]
}

fn sealed_room(width: f64, height: f64, [left, bottom, right, top]: [f64; 4]) -> OccupancyGrid {
    let solid = walled(width, height, &[[left, bottom, right, top]]);
    with(solid, Occupancy::Free, &[[left + 0.05, bottom + 0.05, right - 0.05, top - 0.05]])
}

#[test]
fn a_reachable_goal_never_fails_and_a_repeat_gives_the_same_path() {
    let rng = &mut Rng::with_seed(1);
    let pillars: Vec<_> = (0..30)
        .map(|_| (rng.f64() * 9.7, rng.f64() * 9.7))
        .map(|(x, y)| [x, y, x + 0.3, y + 0.3])
        .collect();
    let costmap = default(&walled(10.0, 10.0, &pillars));
    let region = |pose: &Pose| {
        costmap
            .region(costmap.geometry().cell_at(pose.position)?)
            .filter(|_| is_line_safe(&costmap, [pose.position]))
    };
    let pairs = std::iter::repeat_with(|| [(); 2].map(|()| random_pose(rng, costmap.geometry())));
    let connected = pairs.filter(|[a, b]| region(a).is_some() && region(a) == region(b));
    let requests: Vec<Request> = connected.take(1000).map(|[a, b]| Request::new(a, b)).collect();
    let paths = || {
        plan_batch(&costmap, &requests, || ())
            .into_iter()
            .map(|plan| plan.unwrap().path.poses)
            .collect::<Vec<_>>()
    };
    assert!(paths() == paths());
}

#[test]
fn long_routes_come_back_whole() {
    let corridor = plan(&default(&room(2.0, 60.0)), &trip((1.0, 0.5), (1.0, 59.5))).unwrap();
    assert!(
        (corridor.length - 59.0).abs() < 1e-9
            && corridor.path.poses[0].position == Point::new(1.0, 0.5)
    );
    let fold = |i: i32| {
        [
            f64::from(i % 2) * 0.6,
            f64::from(i) * 0.65 + 0.6,
            4.4 + f64::from(i % 2) * 0.6,
            f64::from(i + 1) * 0.65,
        ]
    };
    let serpentine = default(&walled(5.0, 5.2, &(0..7).map(fold).collect::<Vec<_>>()));
    for shape in SHAPES {
        let plan =
            plan(&serpentine, &set(trip((0.3, 0.3), (0.3, 4.85)), |options| options.shape = shape))
                .unwrap();
        assert!(plan.length > 35.0 && plan.path.poses[0].position == Point::new(0.3, 0.3));
    }
}

#[test]
fn no_shape_slips_through_a_diagonal_wall() {
    let mut grid = room(5.0, 5.0);
    (0..70).chain(84..100).for_each(|i| grid.set(Cell::new(i, i), Occupancy::Occupied));
    for (radius, shape) in
        [0.0, 0.22].into_iter().flat_map(|radius| SHAPES.map(|shape| (radius, shape)))
    {
        let request = set(trip((0.6, 1.5), (1.5, 0.6)), |options| options.shape = shape);
        assert!(
            plan(&inflate(&grid, |options| options.robot.radius = radius), &request)
                .unwrap()
                .length
                > 6.5
        );
    }
}

#[test]
fn a_bend_is_taken_down_the_middle() {
    let costmap = default(&walled(6.2, 6.2, &[[0.0, 1.2, 5.0, 6.2]]));
    for shape in SHAPES {
        let request = set(trip((0.6, 0.6), (5.6, 5.6)), |options| {
            (options.shape, options.dense) = (shape, true)
        });
        for at in plan(&costmap, &request).unwrap().path.positions() {
            assert!(at.x > 4.4 || (at.y - 0.6).abs() <= 0.05, "{shape}: {at}");
            assert!(at.y < 1.8 || (at.x - 5.6).abs() <= 0.05, "{shape}: {at}");
            assert!((at - Point::new(5.0, 1.2)).norm() >= 0.35, "{shape}: {at}");
        }
    }
}

#[test]
fn open_space_gives_one_straight_line() {
    for (shape, algorithm) in [
        (PathShape::AnyAngle, Algorithm::Auto),
        (PathShape::Smooth, Algorithm::Auto),
        (PathShape::Smooth, Algorithm::AStar),
    ] {
        let request = set(trip((3.0, 3.0), (17.0, 8.0)), |options| {
            (options.shape, options.algorithm) = (shape, algorithm)
        });
        let plan = plan(&default(&room(20.0, 20.0)), &request).unwrap();
        assert!(
            plan.path.turning() == 0.0 && (plan.path.poses[0].yaw - 5f64.atan2(14.0)).abs() < 1e-12
        );
    }
}

#[test]
fn a_door_along_an_axis_is_passed_whenever_it_is_wider_than_the_robot() {
    for cells in 2..14 {
        let width = f64::from(cells) * 0.05;
        let across = walled(4.0, 4.0, &[[2.0, 0.0, 2.2, 1.5], [2.0, 1.5 + width, 2.2, 4.0]]);
        let upright = walled(4.0, 4.0, &[[0.0, 2.0, 1.5, 2.05], [1.5 + width, 2.0, 4.0, 2.05]]);
        for (grid, shape) in
            [across, upright].iter().flat_map(|grid| SHAPES.map(|shape| (grid, shape)))
        {
            let request = set(trip((0.7, 0.8), (3.3, 3.1)), |options| options.shape = shape);
            assert!(
                plan(&inflate(grid, |options| options.robot.radius = width / 2.0), &request)
                    .is_ok()
            );
            let failure =
                plan(&inflate(grid, |options| options.robot.radius = width / 2.0 + 1e-4), &request)
                    .unwrap_err();
            assert_eq!(failure.cause, Cause::TooNarrow);
            assert!((failure.bottleneck.unwrap().width - width).abs() < 1e-9);
        }
    }
}

#[test]
fn a_drifted_start_is_led_out() {
    let costmap = default(&walled(5.0, 5.0, &[[0.0, 0.0, 1.0, 5.0]]));
    let plan = plan(&costmap, &trip((1.15, 2.0), (4.0, 4.0))).unwrap();
    assert!(
        plan.path.escape_poses > 0
            && plan.path.poses[..=plan.path.escape_poses].is_sorted_by_key(|pose| pose.position.x)
    );
    let inside = crate::common::plan(&costmap, &trip((0.9, 2.0), (4.0, 4.0))).unwrap_err();
    assert_eq!(inside.status, Status::StartBlocked);
    assert!(inside.nearest_usable.unwrap().x == 1.23, "{inside}");
}

#[test]
fn a_start_in_a_slot_is_led_out_along_it_if_that_is_short() {
    let slot = default(&walled(5.0, 5.0, &[[0.0, 0.0, 2.0, 2.0], [0.0, 2.4, 2.0, 5.0]]));
    assert!(plan(&slot, &trip((1.9, 2.17), (4.0, 4.0))).unwrap().path.escape_poses > 0);
    assert_eq!(
        plan(&slot, &trip((1.0, 2.17), (4.0, 4.0))).unwrap_err().status,
        Status::StartBlocked
    );
}

#[test]
fn a_robot_in_a_keep_out_zone_may_leave_it_on_request() {
    let costmap = default(&with(room(8.0, 8.0), Occupancy::KeepOut, &[[3.0, 3.0, 5.0, 5.0]]));
    let request = trip((3.1, 4.0), (7.0, 4.0));
    let message = plan(&costmap, &request).unwrap_err().to_string();
    assert!(
        message.contains("inside a keep-out zone") && message.contains("leave_keep_out"),
        "{message}"
    );
    let plan = plan(&costmap, &set(request, |options| options.leave_keep_out = true)).unwrap();
    assert!(
        (plan.path.poses[plan.path.escape_poses].position - Point::new(2.78, 4.0)).norm() < 0.05
    );
}

#[test]
fn a_keep_out_cell_is_inflated_like_a_wall() {
    let grid = with(room(5.0, 5.0), Occupancy::KeepOut, &[[2.0, 2.0, 3.0, 3.0]]);
    assert!(plan(&default(&grid), &trip((0.8, 2.5), (4.2, 2.5))).unwrap().length > 3.8);
}

#[test]
fn terrain_is_crossed_only_where_that_is_cheaper() {
    let length = |grade| {
        let grid = with(room(6.0, 6.0), Occupancy::Terrain(grade), &[[2.5, 2.0, 3.5, 4.0]]);
        plan(&default(&grid), &trip((1.0, 3.0), (5.0, 3.0))).unwrap().length
    };
    assert!(length(1) < 4.01 && length(50) > 4.5);
}

#[test]
fn tolerance_is_used_and_not_exceeded() {
    let costmap = default(&walled(8.0, 8.0, &[[3.0, 3.0, 5.0, 5.0]]));
    let request =
        |tolerance| set(trip((1.0, 1.0), (3.1, 4.0)), |options| options.tolerance = tolerance);
    let moved = plan(&costmap, &request(0.5)).unwrap();
    assert!((moved.goal_moved - 0.32).abs() < 2e-3 && (end(&moved).position.x - 2.78).abs() < 1e-3);
    assert_eq!(plan(&costmap, &request(0.25)).unwrap_err().status, Status::GoalBlocked);
}

#[test]
fn a_goal_never_moves_through_a_wall() {
    let costmap = default(&sealed_room(8.0, 8.0, [3.0, 3.0, 6.0, 6.0]));
    for (x, status) in [(3.3, Status::NoPath), (3.1, Status::GoalBlocked)] {
        let request = set(trip((1.0, 1.0), (x, 4.5)), |options| options.tolerance = 1.0);
        assert_eq!(plan(&costmap, &request).unwrap_err().status, status);
    }
}

#[test]
fn the_path_ends_at_the_exact_goal_with_its_heading_or_that_of_arrival() {
    let costmap = default(&room(5.0, 5.0));
    let mut request = set(trip((0.8, 1.987), (2.013, 1.987)), |options| options.tolerance = 0.5);
    request.goal.yaw = 2.0;
    assert_eq!(end(&plan(&costmap, &request).unwrap()), request.goal);
    request.options.use_final_approach_orientation = true;
    assert_eq!(end(&plan(&costmap, &request).unwrap()).yaw, 0.0);
}

#[test]
fn a_goal_at_or_beside_the_start_works() {
    for (x, count, shape) in
        SHAPES.into_iter().flat_map(|shape| [(2.01, 1, shape), (2.02, 2, shape)])
    {
        let request =
            set(Request::new(Pose::new(2.01, 2.01, 0.5), Pose::new(x, 2.01, 2.0)), |options| {
                options.shape = shape
            });
        let plan = plan(&default(&room(5.0, 5.0)), &request).unwrap();
        assert!(
            plan.path.poses.len() == count
                && end(&plan) == request.goal
                && plan.path.poses.iter().all(Pose::is_finite)
        );
    }
}

#[test]
fn replanning_stays_on_its_side_of_a_pillar_until_that_is_blocked() {
    let grid = walled(10.0, 6.0, &[[4.5, 2.5, 5.5, 3.5]]);
    let (costmap, mut planner, mut request) =
        (default(&grid), Planner::new(), trip((1.0, 3.0), (9.0, 3.0)));
    let above = |plan: &Plan| plan.path.positions().any(|at| at.y > 3.7);
    let first = planner.plan(&costmap, &request).unwrap();
    let mut last = first.clone();
    for step in 0..14 {
        // The first steps stay on the line of symmetry, where the noise alone would decide.
        let on_path = if step < 4 { Point::new(1.0, 3.0) } else { last.path.poses[5].position };
        request.start = Pose::new(on_path.x, on_path.y + [0.03, -0.03][step % 2], 0.0);
        last = planner
            .replan(&if step % 3 == 0 { default(&grid) } else { costmap.clone() }, &request, &last)
            .unwrap();
        assert_eq!(above(&last), above(&first), "step {step}");
    }
    let side = if above(&first) { [4.9, 3.5, 5.1, 6.0] } else { [4.9, 0.0, 5.1, 2.5] };
    let blocked = default(&with(grid, Occupancy::Occupied, &[side]));
    assert_ne!(
        above(&planner.replan(&blocked, &trip((1.0, 3.0), (9.0, 3.0)), &first).unwrap()),
        above(&first)
    );
    let mut strict = trip((1.0, if above(&first) { 2.9 } else { 3.1 }), (9.0, 3.0));
    assert_eq!(above(&planner.replan(&costmap, &strict, &first).unwrap()), above(&first));
    strict.options.replan_margin = 0.0;
    assert_ne!(above(&planner.replan(&costmap, &strict, &first).unwrap()), above(&first));
}

#[test]
fn goals_at_the_edge_or_out_of_reach_get_their_verdicts() {
    let costmap = inflate(&sealed_room(5.0, 5.0, [2.0, 3.0, 3.5, 4.5]), |options| {
        options.unknown = Unknown::Free
    });
    let mut planner = Planner::new();
    let mut verdict = |x, y| {
        planner
            .plan(&costmap, &trip((1.0, 1.0), (x, y)))
            .err()
            .map(|failure| (failure.status, failure.cause))
    };
    for x in [5.01, -0.01, 1e9, f64::NAN] {
        assert_eq!(verdict(x, 1.0), Some((Status::GoalOutsideMap, Cause::OutsideMap)));
    }
    assert_eq!(verdict(2.75, 3.75), Some((Status::NoPath, Cause::GoalWalledIn)));
    assert_eq!(verdict(4.99, 1.0), Some((Status::GoalBlocked, Cause::Obstacle)));
    assert_eq!(verdict(4.75, 1.0), None);
    assert_eq!(
        plan(&costmap, &trip((2.75, 3.75), (1.0, 1.0))).unwrap_err().cause,
        Cause::StartWalledIn
    );
}

#[test]
fn unknown_space_follows_its_setting() {
    let half = with(room(10.0, 5.0), Occupancy::Unknown, &[[5.0, 0.0, 10.0, 5.0]]);
    let request = trip((1.0, 2.5), (7.0, 2.5));
    for unknown in [Unknown::Avoid, Unknown::Free] {
        assert!(
            plan(&inflate(&half, |options| options.unknown = unknown), &request)
                .unwrap()
                .crosses_unknown
        );
    }
    assert!(
        plan(&default(&half), &request)
            .unwrap_err()
            .to_string()
            .contains("set `unknown` to `avoid`")
    );
    let patch = with(room(10.0, 5.0), Occupancy::Unknown, &[[4.0, 2.0, 5.0, 3.0]]);
    assert!(
        plan(&inflate(&patch, |options| options.unknown = Unknown::Avoid), &request)
            .unwrap()
            .length
            > 6.05
    );
}

#[test]
fn a_barred_way_names_what_bars_it() {
    let band = |what, x: f64| move |grid| with(grid, what, &[[x, 0.0, x + 0.5, 5.0]]);
    let (unknown, zone, open) =
        (band(Occupancy::Unknown, 3.0), band(Occupancy::KeepOut, 5.0), room(10.0, 5.0));
    let cases = [
        (unknown(open.clone()), Cause::UnknownSpace, 3.0),
        (zone(open.clone()), Cause::KeepOut, 5.0),
        (zone(unknown(open)), Cause::UnknownAndKeepOut, 3.0),
    ];
    for (grid, cause, x) in cases {
        let request = trip((1.0, 2.5), (9.0, 2.5));
        let failure = plan(&default(&grid), &request).unwrap_err();
        assert!(failure.cause == cause && (failure.at.unwrap().x - x).abs() < 0.06, "{failure}");
        assert_eq!(
            plan(&default(&grid), &set(request, |options| options.explain = false))
                .unwrap_err()
                .cause,
            Cause::Unexplained
        );
    }
}

#[test]
fn a_rotated_map_gives_the_same_path_turned() {
    let upright = walled(6.0, 6.0, &[[2.0, 0.0, 2.5, 4.0]]);
    let geometry = Geometry::new(120, 120, 0.05, Pose::new(0.0, 0.0, 1.57)).unwrap();
    let turned =
        OccupancyGrid::new(geometry, upright.cells().map(Occupancy::value).collect()).unwrap();
    let turn = |point: Point| nalgebra::Rotation2::new(1.57) * point;
    let [start, goal] = [Point::new(1.01, 1.02), Point::new(5.03, 1.04)];
    let plain = plan(&default(&upright), &trip((start.x, start.y), (goal.x, goal.y))).unwrap();
    let other = plan(
        &default(&turned),
        &trip((turn(start).x, turn(start).y), (turn(goal).x, turn(goal).y)),
    )
    .unwrap();
    assert_eq!(plain.path.poses.len(), other.path.poses.len());
    assert!(
        plain
            .path
            .positions()
            .zip(other.path.positions())
            .all(|(a, b)| (turn(a) - b).norm() < 1e-6)
    );
}

#[test]
fn a_short_trip_does_the_same_work_on_a_large_map() {
    let expanded = |side| {
        plan(&default(&walled(side, side, &[[5.0, 4.0, 5.2, 6.0]])), &trip((3.0, 5.0), (7.0, 5.0)))
            .unwrap()
            .expanded
    };
    assert_eq!(expanded(20.0), expanded(100.0));
}

#[test]
fn a_covered_waypoint_moves_and_a_sealed_one_names_its_leg() {
    let mut request = set(trip((1.0, 1.0), (9.0, 1.0)), |options| options.tolerance = 0.5);
    request.via = vec![Pose::new(2.0, 5.0, 0.0), Pose::new(5.02, 5.02, 0.0)];
    let plan = plan(&default(&walled(10.0, 10.0, &[[5.0, 5.0, 5.05, 5.05]])), &request).unwrap();
    assert!(
        plan.path.poses.windows(2).all(|pair| (pair[1].position - pair[0].position).norm() > 0.01)
    );
    assert!(
        plan.path.positions().any(|at| at == request.via[0].position) && plan.goal_moved == 0.0
    );
    assert!(plan.path.positions().any(|at| (at - request.via[1].position).norm() < 0.26));
    let failure =
        crate::common::plan(&default(&sealed_room(10.0, 10.0, [3.5, 3.5, 6.5, 6.5])), &request)
            .unwrap_err();
    assert!(failure.leg == Some(2) && failure.to_string().starts_with("leg 2: "), "{failure}");
}

#[test]
fn a_plan_can_be_cancelled_or_run_out_of_time() {
    let (costmap, mut request) = (default(&room(5.0, 5.0)), trip((1.0, 1.0), (4.0, 4.0)));
    request.options.timeout = Some(std::time::Duration::ZERO);
    let failure = plan(&costmap, &request).unwrap_err();
    assert_eq!((failure.status, failure.cause), (Status::Timeout, Cause::Deadline));
    request.cancel.insert(Cancel::default()).cancel();
    assert_eq!(plan(&costmap, &request).unwrap_err().cause, Cause::Cancelled);
}

#[test]
fn bad_maps_and_options_name_their_cause() {
    let geometry = |width, height, resolution, x| {
        Geometry::new(width, height, resolution, Pose::new(x, 0.0, 0.0))
    };
    let errors = [
        (geometry(0, 5, 0.05, 0.0).err(), "empty"),
        (geometry(5, 5, 0.0, 0.0).err(), "resolution is 0"),
        (geometry(5, 5, 0.05, f64::NAN).err(), "origin x is NaN"),
        (geometry(16_385, 16_384, 0.05, 0.0).err(), "past the limit"),
        (geometry(usize::MAX, usize::MAX, 0.05, 0.0).err(), "past the limit"),
        (OccupancyGrid::new(geometry(5, 5, 0.05, 0.0).unwrap(), vec![0; 24]).err(), "24 values"),
        (
            Costmap::new(room(1.0, 1.0), &CostmapOptions::for_radius(f64::NAN)).err(),
            "radius is NaN",
        ),
        (Costmap::new(room(1.0, 1.0), &CostmapOptions::for_radius(7.0)).err(), "125 cells"),
    ];
    for (error, cause) in errors {
        assert!(error.as_ref().unwrap().to_string().contains(cause), "{error:?}");
    }
    assert!(geometry(16_384, 16_384, 0.05, 0.0).is_ok());
}

#[test]
fn shaping_keeps_a_safe_path_from_the_corner_on_coarse_cells() {
    for resolution in [0.25, 0.5] {
        let mut grid =
            OccupancyGrid::free(Geometry::new(14, 9, resolution, Pose::default()).unwrap());
        grid.fill(&CellRect { xs: 0..10, ys: 0..5 }, Occupancy::Occupied);
        let request =
            trip((2.0 * resolution, 7.0 * resolution), (12.0 * resolution, 2.0 * resolution));
        let [on_grid, any_angle, smooth] = SHAPES.map(|shape| {
            let request = set(request.clone(), |options| options.shape = shape);
            plan(&default(&grid), &request).unwrap().min_clearance.unwrap()
        });
        assert!(any_angle.min(smooth) >= 0.89 * on_grid, "{on_grid} {any_angle} {smooth}");
    }
}
