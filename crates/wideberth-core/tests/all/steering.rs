//! What robots with a shape can and cannot do, and what they are told.

use std::f64::consts::{FRAC_PI_2, PI};
use std::time::Duration;

use crate::bodies::*;
use crate::common::*;
use wideberth_core::*;

fn amr() -> CostmapOptions {
    CostmapOptions::for_footprint(rectangle(0.45, 0.45, 0.3))
}

fn car(turning_radius: f64, reverse: bool) -> CostmapOptions {
    let mut options = CostmapOptions::for_footprint(rectangle(0.8, 0.2, 0.3));
    (options.robot.turning_radius, options.robot.reverse) = (turning_radius, reverse);
    options
}

fn on(grid: &OccupancyGrid, robot: CostmapOptions) -> Costmap {
    Costmap::new(grid.clone(), &robot).unwrap()
}

fn between(start: [f64; 3], goal: [f64; 3]) -> Request {
    let [start, goal] = [start, goal].map(|[x, y, yaw]| Pose::new(x, y, yaw));
    Request::new(start, goal)
}

/// Solid, but for these areas.
fn carved(width: f64, height: f64, floors: &[[f64; 4]]) -> OccupancyGrid {
    with(walled(width, height, &[[0.0, 0.0, width, height]]), Occupancy::Free, floors)
}

/// Two halls, and between them an aisle that is 3 m long and at least `width` wide.
fn aisle(width: f64, degrees: f64) -> OccupancyGrid {
    let geometry = Geometry::new(500, 400, 0.02, Pose::new(-5.0, -4.0, 0.0)).unwrap();
    let (sin, cos) = degrees.to_radians().sin_cos();
    let mut grid = OccupancyGrid::free(geometry);
    for cell in geometry.bounds().cells() {
        let at = geometry.centre(cell);
        let (along, across) = (at.x * cos + at.y * sin, at.y * cos - at.x * sin);
        if along.abs() < 1.5 && across.abs() > width / 2.0 {
            grid.set(cell, Occupancy::Occupied);
        }
    }
    grid
}

#[test]
fn a_rectangle_passes_an_aisle_a_little_wider_than_itself_at_any_angle() {
    for degrees in [0.0, 10.0, 37.0] {
        let request = between([-3.7, -0.5, 2.0], [3.7, 1.0, -1.0]);
        let plan = steer(&on(&aisle(0.7, degrees), amr()), &request).unwrap();
        assert!(plan.min_clearance > Some(0.01) && plan.length < 9.0, "{degrees}: {plan}");
    }
}

#[test]
fn too_narrow_speaks_of_the_bodys_width() {
    let request = between([-3.7, -0.5, 2.0], [3.7, 1.0, -1.0]);
    let failure = steer(&on(&aisle(0.56, 0.0), amr()), &request).unwrap_err();
    assert_eq!(failure.cause, Cause::TooNarrow);
    let message = failure.to_string();
    assert!(
        message.contains("is 0.56 m at") && message.contains("needs 0.60 m for the width"),
        "{message}"
    );
    // A triangle is half as wide again as the largest disc inside it.
    let triangle = Outline::new(&[[0.6, 0.0], [-0.3, 0.52], [-0.3, -0.52]]).unwrap();
    let failure = steer(&on(&aisle(0.72, 0.0), CostmapOptions::for_footprint(triangle)), &request)
        .unwrap_err();
    assert_eq!(failure.cause, Cause::TooNarrow);
    assert!(failure.to_string().contains("needs 0.90 m"), "{failure}");
}

#[test]
fn a_corner_that_the_body_cannot_take_is_named() {
    let corner = |width: f64| {
        carved(6.0, 6.0, &[[0.5, 1.0, 5.0, 1.0 + width], [5.0 - width, 1.0, 5.0, 5.5]])
    };
    let request =
        |width: f64| between([1.5, 1.0 + width / 2.0, 0.0], [5.0 - width / 2.0, 4.5, FRAC_PI_2]);
    let failure = steer(&on(&corner(0.7), amr()), &request(0.7)).unwrap_err();
    assert_eq!((failure.status, failure.cause), (Status::NoPath, Cause::CannotTurn));
    assert!((failure.at.unwrap() - Point::new(4.65, 1.35)).norm() < 0.6, "{failure}");
    assert!(!failure.to_string().contains("reverse"), "{failure}");
    steer(&on(&corner(1.0), amr()), &request(1.0)).unwrap();
    assert_eq!(
        steer(&on(&corner(1.0), car(2.0, false)), &request(1.0)).unwrap_err().cause,
        Cause::CannotTurn
    );
}

fn bay() -> OccupancyGrid {
    carved(8.0, 6.0, &[[0.2, 2.0, 7.8, 5.8], [3.6, 0.5, 4.4, 2.0]])
}

const PARKED: [f64; 3] = [4.0, 0.9, FRAC_PI_2];

#[test]
fn a_car_parks_backwards_and_without_reverse_says_why_it_cannot() {
    let request = between([1.0, 3.5, 0.0], PARKED);
    let plan = steer(&on(&bay(), car(0.9, true)), &request).unwrap();
    assert_eq!(plan.path.cusps().len(), 1, "{plan}");
    assert!(plan.path.poses[plan.path.cusps()[0]].position.y > 2.0);
    let failure = steer(&on(&bay(), car(0.9, false)), &request).unwrap_err();
    assert_eq!(failure.cause, Cause::CannotTurn);
    assert!(failure.to_string().contains("set `reverse`"), "{failure}");
    assert!((failure.at.unwrap() - request.goal.position).norm() < 0.5, "{failure}");
}

#[test]
fn an_end_that_fits_only_another_way_offers_a_yaw_and_a_place_that_work() {
    let costmap = on(&bay(), car(0.9, true));
    let mut request = between([1.0, 3.5, 0.0], [4.0, 1.4, 0.0]);
    let failure = steer(&costmap, &request).unwrap_err();
    assert_eq!((failure.status, failure.cause), (Status::GoalBlocked, Cause::WrongHeading));
    let (yaw, usable) =
        (failure.misfit.as_ref().unwrap().fitting_yaw.unwrap(), failure.nearest_usable.unwrap());
    assert!(
        failure.to_string().contains(&format!("a yaw of {yaw:.2}, but not of 0.00")),
        "{failure}"
    );
    for offer in [Pose::new(4.0, 1.4, yaw), Pose::new(usable.x, usable.y, 0.0)] {
        assert!(is_safe(&costmap, &[offer]), "{offer:?}");
    }
    request.options.use_final_approach_orientation = true;
    assert_eq!(steer(&costmap, &request).unwrap().path.cusps(), []);
    let failure = steer(&costmap, &between([4.0, 1.4, 0.0], [1.0, 3.5, 0.0])).unwrap_err();
    assert_eq!((failure.status, failure.cause), (Status::StartBlocked, Cause::WrongHeading));
    let failure = steer(&costmap, &between([1.0, 3.5, 0.0], [1.0, 1.0, 0.0])).unwrap_err();
    assert_eq!((failure.status, failure.cause), (Status::GoalBlocked, Cause::Obstacle));
}

#[test]
fn a_waypoint_is_passed_at_its_yaw_or_at_one_that_lets_the_robot_go_on() {
    let costmap = on(&room(10.0, 8.0), car(0.9, false));
    let mut request = between([1.0, 4.0, 0.0], [9.0, 4.0, 0.0]);
    request.via = vec![Pose::new(5.0, 4.0, PI)];
    let plan = steer(&costmap, &request).unwrap();
    let is_via = |pose: &Pose| {
        (pose.position - request.via[0].position).norm() < 1e-6 && pose.yaw.cos() < -0.999_999
    };
    assert!(plan.path.poses.iter().any(is_via));
    request.any_yaw = vec![1];
    assert!(steer(&costmap, &request).unwrap().length < 8.001);
    // Driven at head on, this waypoint leaves no room to turn away from the wall.
    request.via = vec![Pose::new(8.9, 4.0, 0.0)];
    request.goal = Pose::new(2.0, 6.0, PI);
    let plan = steer(&costmap, &request).unwrap();
    assert!(plan.path.positions().any(|at| (at - request.via[0].position).norm() < 1e-6));
}

#[test]
fn a_goal_moves_only_if_it_must_and_keeps_its_yaw() {
    let costmap = on(&walled(8.0, 6.0, &[[6.0, 0.0, 6.1, 4.0]]), amr());
    let mut request = between([1.0, 1.0, 0.0], [5.4, 2.0, 0.0]);
    request.options.tolerance = 1.5;
    assert_eq!(steer(&costmap, &request).unwrap().goal_moved, 0.0);
    request.goal.position.x = 5.8;
    let plan = steer(&costmap, &request).unwrap();
    assert!(
        (0.25..0.35).contains(&plan.goal_moved) && plan.path.poses.last().unwrap().position.x < 6.0,
        "{plan}"
    );
    request.options.tolerance = 0.2;
    assert_eq!(steer(&costmap, &request).unwrap_err().status, Status::GoalBlocked);
}

#[test]
fn a_slight_overlap_is_led_out_and_a_deep_one_is_not() {
    let costmap = on(&walled(8.0, 6.0, &[[0.0, 0.0, 8.0, 1.0]]), amr());
    let plan = steer(&costmap, &between([1.0, 1.285, 0.0], [6.0, 4.0, 0.0])).unwrap();
    assert!(plan.path.escape_poses > 0);
    let lowest =
        |pose: &Pose| pose.position.y - 0.3 * pose.yaw.cos().abs() - 0.45 * pose.yaw.sin().abs();
    assert!(plan.path.poses.iter().all(|pose| lowest(pose) > 0.985 - 0.0052));
    let deeper = [Pose::new(1.0, 1.285, 0.0), Pose::new(1.2, 1.25, 0.0), Pose::new(1.4, 1.6, 0.0)];
    assert_eq!(first_unsafe(&costmap, &deeper, false), Some(0));
    assert_eq!(
        steer(&costmap, &between([1.0, 1.1, 0.0], [6.0, 4.0, 0.0])).unwrap_err().status,
        Status::StartBlocked
    );
}

#[test]
fn zones_and_unknown_space_are_as_for_a_disc() {
    let request = between([1.0, 3.0, 0.0], [7.0, 3.0, 0.0]);
    let band = |what| with(room(8.0, 6.0), what, &[[3.5, 0.0, 4.5, 6.0]]);
    assert_eq!(
        steer(&on(&band(Occupancy::KeepOut), amr()), &request).unwrap_err().cause,
        Cause::KeepOut
    );
    assert_eq!(
        steer(&on(&band(Occupancy::Unknown), amr()), &request).unwrap_err().cause,
        Cause::UnknownSpace
    );
    let mut bold = amr();
    bold.unknown = Unknown::Avoid;
    assert!(steer(&on(&band(Occupancy::Unknown), bold), &request).unwrap().crosses_unknown);
    let mut inside = between([3.8, 3.0, FRAC_PI_2], [7.0, 3.0, 0.0]);
    let costmap = on(&band(Occupancy::KeepOut), amr());
    assert_eq!(steer(&costmap, &inside).unwrap_err().status, Status::StartBlocked);
    inside.options.leave_keep_out = true;
    let plan = steer(&costmap, &inside).unwrap();
    assert!(plan.path.poses[plan.path.escape_poses].position.x > 4.5);
    assert_eq!(first_unsafe(&costmap, &plan.path.poses, false), Some(0));
}

#[test]
fn a_shape_keeps_to_the_middle_and_off_dear_terrain() {
    let grid = carved(8.0, 8.0, &[[0.5, 1.0, 7.0, 2.6], [5.4, 1.0, 7.0, 7.5]]);
    let request = between([1.5, 1.8, 0.0], [6.2, 6.5, FRAC_PI_2]);
    let mut hasty = amr();
    hasty.objective = Objective::Shortest;
    let [safe, shortest] = [amr(), hasty].map(|robot| steer(&on(&grid, robot), &request).unwrap());
    assert!(
        safe.min_clearance > Some(0.3) && shortest.length < safe.length - 0.2,
        "{safe}; {shortest}"
    );
    let mud = with(room(8.0, 6.0), Occupancy::Terrain(90), &[[3.0, 2.0, 5.0, 4.0]]);
    let plan = steer(&on(&mud, amr()), &between([1.0, 3.0, 0.0], [7.0, 3.0, 0.0])).unwrap();
    assert!(plan.path.positions().all(|at| (at.x - 4.0).abs().max((at.y - 3.0).abs()) > 0.9));
}

#[test]
fn a_search_can_be_cancelled_or_run_out_of_time() {
    let costmap = on(&bay(), car(0.9, false));
    let mut request = between([1.0, 3.5, 0.0], PARKED);
    request.options.timeout = Some(Duration::from_nanos(1));
    assert_eq!(steer(&costmap, &request).unwrap_err().cause, Cause::Deadline);
    request.options.timeout = None;
    request.cancel.insert(Cancel::default()).cancel();
    assert_eq!(steer(&costmap, &request).unwrap_err().cause, Cause::Cancelled);
}

#[test]
fn a_replan_keeps_the_manoeuvre_in_progress() {
    let mut grid = carved(9.0, 4.0, &[[0.2, 1.1, 8.8, 2.6]]);
    let mut rng = fastrand::Rng::with_seed(4);
    let mut request = between([6.0, 1.6, 0.0], [1.5, 2.0, PI]);
    let mut plan = steer(&on(&grid, car(0.9, true)), &request).unwrap();
    let cusps_of = |plan: &Plan| {
        plan.path.cusps().iter().map(|&index| plan.path.poses[index].position).collect::<Vec<_>>()
    };
    let first = cusps_of(&plan);
    assert!(first.len() >= 2, "{plan}");
    while !plan.path.cusps().is_empty() && plan.path.poses.len() > 4 {
        // The robot follows its path a little badly, and its sensors change the map far away.
        let [x, y, turn] = [0.01, 0.01, 0.02].map(|most| most * (rng.f64() - 0.5));
        let reached = plan.path.poses[4];
        request.start =
            Pose::new(reached.position.x + x, reached.position.y + y, reached.yaw + turn);
        grid.set(Cell::new(5, rng.usize(20..60)), Occupancy::Sensed);
        let costmap = on(&grid, car(0.9, true));
        let next = Planner::new().replan(&costmap, &request, &plan).unwrap();
        assert_sound(&costmap, &request, &next);
        assert!(
            next.length < plan.length && next.path.cusps().len() <= plan.path.cusps().len(),
            "{next} after {plan}"
        );
        for (new, old) in cusps_of(&next).iter().rev().zip(first.iter().rev()) {
            assert!((new - old).norm() < 0.25, "a cusp moved from {old} to {new}");
        }
        plan = next;
    }
}

#[test]
fn a_change_replans_only_the_routes_whose_bodies_it_touches() {
    let tail = CostmapOptions::for_footprint(rectangle(0.2, 1.5, 0.2));
    let routes = [2.0, 8.0].map(|y| (tail.clone(), between([2.0, y, 0.0], [9.0, y, 0.0])));
    let mut fleet = Fleet::new(room(12.0, 10.0), routes.into(), || ()).unwrap();
    // No disc about the route's line reaches this post, but the tail stands on it.
    let post = walled(12.0, 10.0, &[[0.6, 2.0, 0.65, 2.05]]);
    assert_eq!(fleet.replace(post).unwrap(), [Revision::Replanned, Revision::Untouched]);
    let wall = walled(12.0, 10.0, &[[5.0, 7.0, 5.2, 9.0]]);
    assert_eq!(fleet.replace(wall).unwrap(), [Revision::Replanned; 2]);
    let detour = fleet.results().nth(1).unwrap().as_ref().unwrap().length;
    assert_eq!(fleet.replace(room(12.0, 10.0)).unwrap()[1], Revision::Replanned);
    assert!(fleet.results().nth(1).unwrap().as_ref().unwrap().length < detour - 0.3);
}

#[test]
fn a_way_out_touches_nothing_but_what_the_start_touched() {
    let speck = [2.3, 3.2, 2.35, 3.25];
    let gate = [[3.0, 0.0, 3.1, 2.75], [3.0, 3.25, 3.1, 6.0]];
    let request = between([2.0, 2.98, 0.0], [6.0, 3.0, 0.0]);
    let gated = on(&walled(8.0, 6.0, &[speck, gate[0], gate[1]]), car(0.9, false));
    assert_eq!(steer(&gated, &request).unwrap_err().status, Status::StartBlocked);
    let straight_on = steer(&on(&walled(8.0, 6.0, &[speck]), car(0.9, false)), &request).unwrap();
    assert!(
        first_unsafe(&gated, &straight_on.path.poses[..=straight_on.path.escape_poses], false)
            .is_some()
    );
}

#[test]
fn a_body_close_beside_a_wall_peels_off_it_and_docks_beside_it() {
    for robot in [amr(), car(0.9, false)] {
        let costmap = on(&room(14.0, 6.0), robot);
        for gap in [0.002, 0.01, 0.03] {
            let plan =
                steer(&costmap, &between([1.0, 0.3 + gap, 0.0], [12.0, 5.7 - gap, 0.0])).unwrap();
            assert!(plan.path.escape_poses == 0 && plan.length < 15.0, "{gap}: {plan}");
        }
    }
}

#[test]
fn an_origin_outside_the_body_stays_on_the_map_too() {
    let outline = Outline::new(&[[0.2, 0.9], [-0.2, 0.9], [-0.2, 0.4], [0.2, 0.4]]).unwrap();
    let mut robot = CostmapOptions::for_footprint(outline);
    robot.objective = Objective::Shortest;
    let costmap = on(&room(4.0, 4.0), robot);
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..300 {
        let mut by_the_edge = || [1.0 + 2.0 * rng.f64(), 0.03 * rng.f64(), 1.2 * rng.f64() - 0.6];
        let result = Planner::new().plan(&costmap, &between(by_the_edge(), by_the_edge()));
        assert_ne!(result.err().map(|failure| failure.cause), Some(Cause::Unverified));
    }
}

#[test]
fn a_waypoint_is_not_moved_into_a_dead_end() {
    let mut request = between([2.0, 3.0, 0.0], [3.0, 6.0, PI]);
    request.via = vec![Pose::new(9.9, 3.0, 0.0)];
    request.options.tolerance = 3.0;
    steer(&on(&room(10.0, 8.0), car(0.9, false)), &request).unwrap();
}

/// The cells that Nav2's `is_path_valid` looks at: the lines between the cells of the corners.
fn drawn_by_nav2(grid: &OccupancyGrid, outline: &Outline, pose: &Pose) -> Vec<Cell> {
    let cell = |corner| grid.geometry().cell_at(placed(pose, corner)).unwrap();
    let corners: Vec<Cell> = outline.corners().map(cell).collect();
    let line = |(from, to): (&Cell, &Cell)| {
        let [from, to] = [from, to].map(|cell| Point::new(cell.x as f64, cell.y as f64));
        let steps = (to - from).amax().max(1.0);
        let on_it = (0..=steps as u32).map(move |step| from.lerp(&to, f64::from(step) / steps));
        on_it.map(|at| Cell::new(at.x.round() as usize, at.y.round() as usize))
    };
    corners.iter().zip(corners.iter().cycle().skip(1)).flat_map(line).collect()
}

#[test]
fn a_shortest_path_can_be_made_to_pass_nav2s_coarser_check() {
    let grid = walled(8.0, 6.0, &[[2.5, 0.0, 3.0, 3.5], [5.0, 2.5, 5.5, 6.0]]);
    let mut options = amr();
    options.objective = Objective::Shortest;
    let (costmap, outline) = (on(&grid, options.clone()), options.robot.footprint.unwrap());
    let refused = |clears_drawn_outline| {
        let is_refused = |step: &u32| {
            let shift = 0.1 * f64::from(*step);
            let mut request = between([1.0, 1.0 + shift, 0.0], [7.0, 5.0 - shift, 0.0]);
            request.options.clears_drawn_outline = clears_drawn_outline;
            let poses = steer(&costmap, &request).unwrap().path.poses;
            let mut cells = poses.iter().flat_map(|pose| drawn_by_nav2(&grid, &outline, pose));
            cells.any(|cell| grid.get(cell) == Occupancy::Occupied)
        };
        (0..20).filter(is_refused).count()
    };
    assert!(refused(false) > 0);
    assert_eq!(refused(true), 0);
}

#[test]
fn the_check_refuses_a_way_out_of_a_zone_that_is_far_longer_than_the_shortest() {
    let grid = with(room(12.0, 4.0), Occupancy::KeepOut, &[[2.0, 0.0, 10.0, 4.0]]);
    let mut options = amr();
    options.robot.reverse = true;
    let along = |to: f64| -> Vec<Pose> {
        (0..=200)
            .map(|step| Pose::new(2.5 + (to - 2.5) * f64::from(step) / 200.0, 2.0, 0.0))
            .collect()
    };
    for costmap in [on(&grid, options), inflate(&grid, |_| {})] {
        assert_eq!(first_unsafe(&costmap, &along(1.0), true), None);
        assert!(first_unsafe(&costmap, &along(11.0), true).is_some());
    }
}

#[test]
fn a_manoeuvre_does_not_keep_a_robot_from_a_clearly_better_route() {
    let robot = CostmapOptions::for_footprint(rectangle(0.4, 0.1, 0.15));
    let far_door = on(&walled(10.0, 6.0, &[[0.0, 2.9, 8.5, 3.1]]), robot.clone());
    let near_door = on(&walled(10.0, 6.0, &[[0.0, 2.9, 0.5, 3.1], [2.0, 2.9, 8.5, 3.1]]), robot);
    // It faces a wall, so it must turn on the spot first.
    let mut request = between([0.6, 1.5, PI], [1.0, 4.5, PI / 2.0]);
    let long = steer(&far_door, &request).unwrap();
    assert!(long.length > 14.0);
    let mut planner = Planner::new();
    assert!(planner.replan(&near_door, &request, &long).unwrap().length < 5.0, "it has not moved");

    request.start = long.path.poses[1];
    let mut plan = planner.replan(&near_door, &request, &long).unwrap();
    assert!(plan.length > 14.0, "it finishes the turn that it has begun");
    request.start = *plan.path.poses.iter().find(|pose| pose.position.x > 1.5).unwrap();
    plan = planner.replan(&near_door, &request, &plan).unwrap();
    assert!(plan.length < 8.0, "and then takes the new door: {plan}");
}
