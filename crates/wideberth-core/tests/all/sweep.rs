//! The guarantee for robots with a shape, against a slow oracle on random maps.

use std::f64::consts::{PI, TAU};

use crate::bodies::*;
use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

fn random_robot(rng: &mut Rng) -> CostmapOptions {
    let mut options = CostmapOptions::for_radius(0.05 + 0.15 * rng.f64());
    options.robot.footprint = (rng.u8(..6) > 0).then(|| random_outline(rng));
    options.robot.drive = if rng.bool() { Drive::Car } else { Drive::Differential };
    options.robot.turning_radius =
        if options.robot.drive == Drive::Car { 0.1 + 0.5 * rng.f64() } else { 0.0 };
    options.robot.reverse = rng.bool();
    options.unknown = [Unknown::Obstacle, Unknown::Obstacle, Unknown::Avoid][rng.usize(..3)];
    options.objective = if rng.u8(..4) == 0 { Objective::Shortest } else { Objective::Safe };
    options
}

/// Far enough from the edges that neither the robot's origin nor its core leaves the map.
fn inner_pose(rng: &mut Rng, geometry: &Geometry) -> Pose {
    let margin = 0.9 / geometry.resolution();
    let [x, y] = [geometry.width(), geometry.height()]
        .map(|size| margin + rng.f64() * (size as f64 - 2.0 * margin));
    let at = geometry.from_grid([x, y]);
    Pose::new(at.x, at.y, rng.f64() * 20.0 - 10.0)
}

#[test]
fn the_sweep_of_any_poses_has_the_oracles_clearance() {
    let mut rng = Rng::with_seed(1);
    let mut counts = [0; 2];
    while counts.iter().any(|&count| count < 150) {
        let grid = random_map(&mut rng);
        let geometry = *grid.geometry();
        if (geometry.width().min(geometry.height()) as f64) * geometry.resolution() < 2.8 {
            continue;
        }
        let costmap = Costmap::new(grid, &random_robot(&mut rng)).unwrap();
        for _ in 0..4 {
            let first = inner_pose(&mut rng, &geometry);
            let mut near = |reach: f64| {
                let [x, y, turn] = [reach, reach, 3.0].map(|most| (2.0 * rng.f64() - 1.0) * most);
                Pose::new(first.position.x + x, first.position.y + y, first.yaw + turn)
            };
            let path = [first, near(0.0), near(0.2)];
            let path = &path[..rng.usize(1..=3)];
            let sampled = sampled_clearance(&costmap, path);
            let swept = clearance_of(&costmap, path).map_or(f64::INFINITY, |near| near.distance);
            assert!(
                swept <= sampled + 1e-9 && swept >= sampled - SAMPLE,
                "{swept} for {sampled}: {costmap:?} {path:?}"
            );
            assert_eq!(is_safe(&costmap, path), swept > 0.0);
            counts[usize::from(swept > 0.0)] += 1;
        }
    }
}

#[test]
fn every_path_is_clear_drivable_and_ends_where_it_was_asked_to() {
    let mut rng = Rng::with_seed(2);
    let (mut found, mut escapes, mut moved, mut cusps) = (0, 0, 0, 0);
    for _ in 0..260 {
        let grid = random_map(&mut rng);
        let geometry = *grid.geometry();
        let mut options = random_robot(&mut rng);
        options.robot.footprint = options
            .robot
            .footprint
            .map(|outline| outline.padded([0.0, 0.03][rng.usize(..2)]).unwrap());
        let costmap = Costmap::new(grid, &options).unwrap();
        let mut stop = |tries| {
            let poses = (0..tries).map(|_| random_pose(&mut rng, &geometry)).collect::<Vec<_>>();
            *poses.iter().find(|&&pose| is_safe(&costmap, &[pose])).unwrap_or(&poses[0])
        };
        let mut request = Request::new(stop(2), stop(3));
        let via = stop(9);
        request.via.extend((rng.u8(..4) == 0).then_some(via));
        request.any_yaw = (0..3).filter(|_| rng.u8(..4) == 0).collect();
        request.options.tolerance = [0.0, 0.4][rng.usize(..2)];
        request.options.leave_keep_out = rng.bool();
        request.options.explain = false;
        match steer(&costmap, &request) {
            Ok(plan) => {
                found += 1;
                escapes += usize::from(plan.path.escape_poses > 0);
                moved += usize::from(plan.goal_moved > 0.0);
                cusps += plan.path.cusps().len();
            }
            Err(failure) => assert_ne!(failure.cause, Cause::Unverified, "{costmap:?} {request:?}"),
        }
    }
    assert!(
        found > 60 && escapes > 3 && moved > 3 && cusps > 20,
        "{found} {escapes} {moved} {cusps}"
    );
}

/// The shortest forward path with one change or two of curvature, by trying every first turn.
fn brute_force_dubins(goal: Pose, radius: f64) -> f64 {
    let arc = |[x, y, yaw]: [f64; 3], side: f64, angle: f64| {
        let to = yaw + side * angle;
        [x + side * radius * (to.sin() - yaw.sin()), y - side * radius * (to.cos() - yaw.cos()), to]
    };
    let centre = |[x, y, yaw]: [f64; 3], side: f64| {
        Point::new(x - side * radius * yaw.sin(), y + side * radius * yaw.cos())
    };
    let end = [goal.position.x, goal.position.y, goal.yaw];
    let mut best = f64::INFINITY;
    for (first, last) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
        for angle in (0..20_000).map(|step| f64::from(step) * TAU / 20_000.0) {
            let here = arc([0.0; 3], first, angle);
            let to_last = centre(end, last) - centre(here, last);
            let ahead = Point::new(here[2].cos(), here[2].sin()).coords;
            if ahead.perp(&to_last).abs() < 1e-3 && ahead.dot(&to_last) >= 0.0 {
                best = best.min(
                    radius * (angle + (last * (end[2] - here[2])).rem_euclid(TAU)) + to_last.norm(),
                );
            }
            let between = centre(end, first) - centre(here, -first);
            if first == last && (between.norm() - 2.0 * radius).abs() < 1e-3 {
                let leaving = between.y.atan2(between.x) - first * PI / 2.0;
                let turns = [first * (here[2] - leaving), first * (end[2] - leaving)]
                    .map(|turn| turn.rem_euclid(TAU));
                best = best.min(radius * (angle + turns[0] + turns[1]));
            }
        }
    }
    best
}

#[test]
fn on_open_floor_a_car_drives_about_the_shortest_curve() {
    let mut rng = Rng::with_seed(3);
    let grid =
        OccupancyGrid::free(Geometry::new(200, 200, 0.1, Pose::new(-10.0, -10.0, 0.0)).unwrap());
    let costmap = inflate(&grid, |options| options.robot.turning_radius = 0.8);
    for _ in 0..60 {
        let goal = Pose::new(6.0 * rng.f64() - 3.0, 6.0 * rng.f64() - 3.0, TAU * rng.f64());
        let plan = Planner::new().plan(&costmap, &Request::new(Pose::default(), goal)).unwrap();
        assert_drivable(costmap.options(), &plan.path.poses);
        let share = plan.length / brute_force_dubins(goal, 0.8);
        assert!((0.995..1.1).contains(&share), "{share} to {goal:?}");
    }
}

fn with_post(outline: Outline, post: [f64; 2]) -> Costmap {
    let grid = walled(6.0, 6.0, &[[post[0], post[1], post[0] + 0.05, post[1] + 0.05]]);
    Costmap::new(grid, &CostmapOptions::for_footprint(outline)).unwrap()
}

#[test]
fn a_post_counts_inside_the_body_but_not_between_its_forks() {
    let pose = [Pose::new(3.0, 3.0, 0.0)];
    assert!(!is_safe(&with_post(rectangle(0.9, 0.5, 0.5), [3.6, 3.0]), &pose));
    let side = [[-0.5, 0.5], [0.9, 0.5], [0.9, 0.2], [0.2, 0.2]];
    let fork: Vec<_> =
        side.into_iter().chain(side.into_iter().rev().map(|[x, y]| [x, -y])).collect();
    let fork = Outline::new(&fork).unwrap();
    let near = clearance_of(&with_post(fork.clone(), [3.6, 3.0]), &pose).unwrap();
    assert!((near.distance - 0.15).abs() < 1e-4, "{near:?}");
    // The post lies wholly inside the margin of one fork.
    assert!(!is_safe(&with_post(fork.clone().padded(0.18).unwrap(), [3.6, 3.1]), &pose));
    let pick_up = Request::new(Pose::new(1.0, 1.0, 0.0), pose[0]);
    steer(&with_post(fork, [3.6, 3.0]), &pick_up).unwrap();
}

#[test]
fn a_tail_swings_outwards_between_two_poses_that_are_clear() {
    let costmap = with_post(rectangle(0.1, 1.2, 0.1), [2.2, 2.2]);
    let turn = [Pose::new(3.0, 3.0, 0.0), Pose::new(3.0, 3.0, PI / 2.0)];
    assert!(turn.iter().all(|&pose| is_safe(&costmap, &[pose])));
    assert_eq!(first_unsafe(&costmap, &turn, false), Some(0));
    // The shorter way round to the same yaw is the same turn.
    assert!(!is_safe(&costmap, &[turn[0], Pose::new(3.0, 3.0, -1.5 * PI)]));
    assert!(is_safe(&costmap, &[turn[0], Pose::new(3.0, 3.0, -PI / 2.0)]));
    assert!(!is_safe(&costmap, &[turn[0], Pose::new(3.0, 3.0, f64::NAN)]));
    // A path without yaws is judged for the enclosing disc, which must be safe at any.
    let disc = CostmapOptions::for_radius(costmap.robot().enclosing_radius());
    let costmap = Costmap::new(costmap.grid().clone(), &disc).unwrap();
    assert!(!is_line_safe(&costmap, [turn[0].position]));
}

#[test]
fn a_bad_polygon_names_its_flaw_and_the_order_of_corners_does_not_matter() {
    let round: Vec<_> = (0..65)
        .map(|step| f64::from(step) * TAU / 65.0)
        .map(|angle| [angle.cos(), angle.sin()])
        .collect();
    for (corners, flaw) in [
        (vec![[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]], "crosses itself"),
        (vec![[0.0, 0.0], [2.0, 0.0], [1.0, 0.0], [1.0, 1.0]], "crosses itself"),
        (vec![[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]], "has no area"),
        (vec![[0.0, 0.0], [1.0, 1.0], [0.0, 0.0]], "has 2 different corners"),
        (vec![[0.0, 0.0], [450.0, 300.0], [0.0, 300.0]], "within 100 m"),
        (vec![[0.0, 0.0], [f64::NAN, 1.0], [0.0, 1.0]], "NaN"),
        (round, "from 3 to 64"),
    ] {
        let message = Outline::new(&corners).unwrap_err().to_string();
        assert!(message.contains(flaw), "{message}");
    }
    let closed_clockwise = [[-0.2, -0.3], [-0.2, 0.3], [0.6, 0.3], [0.6, -0.3], [-0.2, -0.3]];
    assert_eq!(Outline::new(&closed_clockwise).unwrap(), rectangle(0.6, 0.2, 0.3));
    for (drive, turning_radius) in
        [(Drive::Auto, -1.0), (Drive::Auto, f64::NAN), (Drive::Car, 0.0), (Drive::Disc, 1.0)]
    {
        let mut options = CostmapOptions::default();
        (options.robot.drive, options.robot.turning_radius) = (drive, turning_radius);
        assert!(options.validate().unwrap_err().to_string().contains("turning_radius"));
    }
}
