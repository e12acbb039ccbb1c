//! Paths that a good driver would take: no needless manoeuvre, steering that ramps, and honest times.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::bodies::*;
use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

fn box_robot() -> CostmapOptions {
    CostmapOptions::for_footprint(rectangle(0.45, 0.45, 0.3))
}

fn car(reverse: bool) -> CostmapOptions {
    let mut options = CostmapOptions::for_footprint(rectangle(0.65, 0.15, 0.25));
    (options.robot.turning_radius, options.robot.reverse) = (0.7, reverse);
    options
}

fn among(walls: &[[f64; 4]], options: &CostmapOptions) -> Costmap {
    Costmap::new(walled(14.0, 10.0, walls), options).unwrap()
}

fn between(start: [f64; 3], goal: [f64; 3]) -> Request {
    let [start, goal] = [start, goal].map(|[x, y, yaw]| Pose::new(x, y, yaw));
    Request::new(start, goal)
}

/// As the node has it.
fn near_enough(mut request: Request) -> Request {
    (request.options.tolerance, request.options.yaw_tolerance) = (0.25, 0.25);
    request
}

fn anywhere(rng: &mut Rng) -> Pose {
    Pose::new(2.5 + 9.0 * rng.f64(), 2.5 + 5.0 * rng.f64(), TAU * rng.f64() - PI)
}

#[test]
fn a_differential_drive_makes_no_circle_to_a_goal_nearby() {
    let (costmap, rng) = (among(&[], &box_robot()), &mut Rng::with_seed(1));
    for _ in 0..300 {
        let (distance, bearing) = (rng.f64().powi(2), TAU * rng.f64());
        let goal =
            [5.0 + distance * bearing.cos(), 5.0 + distance * bearing.sin(), TAU * rng.f64() - PI];
        let found = steer(&costmap, &between([5.0, 5.0, 0.0], goal)).unwrap();
        assert!(found.length < distance + 0.3, "{} m to {goal:?}", found.length);
    }
}

#[test]
fn a_robot_that_is_near_enough_is_not_sent_round_a_manoeuvre() {
    let goal = [8.0, 5.0, 0.0];
    let cases = [
        (car(false), [7.8, 5.03, 0.0], 0.21),
        (car(false), [8.0, 5.001, 0.0], 0.01),
        (box_robot(), [8.04, 5.0, 0.0], 0.0),
    ];
    for (options, start, most) in cases {
        let costmap = among(&[], &options);
        let exact = steer(&costmap, &between(start, goal)).unwrap();
        assert!(exact.goal_moved == 0.0 && exact.duration > 4.0, "{exact}");
        let near = Planner::new().plan(&costmap, &near_enough(between(start, goal))).unwrap();
        assert!(
            near.length <= most && near.duration < 0.5 && (1e-4..0.05).contains(&near.goal_moved),
            "{near}"
        );
        assert!(passes(&costmap, &near));
    }
    let too_far =
        Planner::new().plan(&among(&[], &car(false)), &near_enough(between([8.0, 5.4, 0.0], goal)));
    assert_eq!(too_far.unwrap().goal_moved, 0.0);
    let aside = near_enough(between([7.5, 5.24, 0.0], goal));
    assert!(Planner::new().plan(&among(&[], &car(false)), &aside).unwrap().goal_moved <= 0.125);
}

#[test]
fn every_kind_of_robot_arrives_without_a_loop_when_it_tracks_badly_and_replans_each_second() {
    let walls = [[6.9, 0.0, 7.1, 4.3], [6.9, 5.7, 7.1, 10.0]];
    for options in [CostmapOptions::default(), box_robot(), car(false), car(true)] {
        let (costmap, mut planner) = (among(&walls, &options), Planner::new());
        for seed in 0..25 {
            let rng = &mut Rng::with_seed(seed);
            let mut end = |x: f64| {
                Pose::new(x + 2.0 * rng.f64(), 3.0 + 4.0 * rng.f64(), TAU * rng.f64() - PI)
            };
            let mut request = near_enough(Request::new(end(2.5), end(9.5)));
            let mut current = planner.plan(&costmap, &request).unwrap();
            let (planned, mut driven) = (current.length, 0.0);
            for second in 0.. {
                assert!(
                    second < 100 && driven < planned + 1.0,
                    "seed {seed}: {driven} m for {planned} m, {:?}",
                    options.robot
                );
                let reached = current.path.poses.len().min(9) - 1;
                driven += current.path.cut(0..=reached).length();
                request.start = current.path.poses[reached];
                if reached + 1 == current.path.poses.len() {
                    break;
                }
                request.start.position +=
                    Point::new(rng.f64() - 0.5, rng.f64() - 0.5).coords * 0.06;
                request.start.yaw += 0.06 * (rng.f64() - 0.5);
                current = planner.replan(&costmap, &request, &current).unwrap();
            }
            assert!((request.start.position - request.goal.position).norm() <= 0.25, "seed {seed}");
            assert!(wrapped(request.start.yaw - request.goal.yaw).abs() <= 0.25, "seed {seed}");
        }
    }
}

#[test]
fn a_waypoint_without_a_yaw_is_passed_about_as_well_as_at_the_best_of_sixteen() {
    let costmap = among(&[[6.0, 4.0, 8.0, 4.2], [10.0, 6.0, 10.2, 8.5]], &car(false));
    let mut compared = 0;
    for seed in 0..25 {
        let rng = &mut Rng::with_seed(seed);
        let (mut request, at) = (Request::new(anywhere(rng), anywhere(rng)), anywhere(rng));
        let lengths = (0..16).filter_map(|step| {
            request.via = vec![Pose::new(
                at.position.x,
                at.position.y,
                wrapped(f64::from(step) * TAU / 16.0),
            )];
            Some(Planner::new().plan(&costmap, &request).ok()?.length)
        });
        let Some(best) = lengths.reduce(f64::min) else { continue };
        request.any_yaw = vec![1];
        let free = steer(&costmap, &request).unwrap();
        assert!(free.length <= 1.05 * best, "seed {seed}: {} m for {best} m", free.length);
        compared += 1;
    }
    assert!(compared > 12);

    let mut request = between([2.0, 2.0, 0.1], [6.0, 2.4, 0.1]);
    (request.via, request.any_yaw) = (vec![Pose::new(2.0, 2.0, 0.0)], vec![1]);
    assert!(steer(&costmap, &request).unwrap().length < 4.1, "it is at its waypoint already");
}

#[test]
fn a_cars_steering_ramps_and_rests_on_a_straight() {
    let costmap = among(&[[3.0, 3.0, 11.0, 10.0]], &car(false));
    let lap = steer(&costmap, &between([1.5, 8.5, -FRAC_PI_2], [12.5, 8.5, FRAC_PI_2])).unwrap();
    let curvature = |step: &[Pose]| {
        wrapped(step[1].yaw - step[0].yaw) / (step[1].position - step[0].position).norm()
    };
    let shares_of_the_limit: Vec<f64> =
        lap.path.poses.windows(2).map(|step| 0.7 * curvature(step)).collect();
    assert!(shares_of_the_limit.windows(3).all(|three| (three[2] - three[0]).abs() < 0.5));
    let straight =
        lap.path.poses.windows(2).filter(|step| (6.5..7.5).contains(&step[0].position.x));
    assert!(straight.map(curvature).all(|curvature| curvature.abs() < 0.02));
}

#[test]
fn a_bed_goes_through_the_middle_of_a_door() {
    let bed = CostmapOptions::for_footprint(rectangle(1.1, 1.1, 0.5));
    let costmap = among(&[[6.9, 0.0, 7.1, 4.4], [6.9, 5.65, 7.1, 10.0]], &bed);
    for y in [2.0, 3.0, 7.5] {
        let found = steer(&costmap, &between([3.0, y, 0.0], [11.0, 10.0 - y, 0.0])).unwrap();
        assert!(found.min_clearance.unwrap() > 0.08, "{found}, where there are 0.125 m");
    }
}

#[test]
fn backing_up_has_its_price_and_a_goal_may_be_faced_either_way() {
    let mut options = car(true);
    let mut request = between([7.0, 5.0, 0.0], [5.0, 5.0, 0.0]);
    assert!(steer(&among(&[], &options), &request).unwrap().length < 2.01);
    options.robot.reverse_cost = 1000.0;
    let costmap = among(&[], &options);
    let forwards = steer(&costmap, &request).unwrap();
    assert!(assert_drivable(&car(false), &forwards.path.poses) == 0 && forwards.length > 6.0);

    request.goal = Pose::new(10.0, 5.0, PI);
    assert!(steer(&costmap, &request).unwrap().length > 4.0);
    for heading in [GoalHeading::Either, GoalHeading::Any] {
        request.options.goal_heading = heading;
        for options in [&options, &CostmapOptions::default()] {
            let found = Planner::new().plan(&among(&[], options), &request).unwrap();
            assert!(
                found.length < 3.01 && found.path.poses.last().unwrap().yaw.abs() < 1e-6,
                "{found}"
            );
        }
    }
}

#[test]
fn a_duration_counts_turning_backing_up_and_accelerating() {
    let seconds = |change: fn(&mut Robot), poses: &[[f64; 3]]| {
        let mut options = box_robot();
        change(&mut options.robot);
        let poses: Vec<Pose> = poses.iter().map(|&[x, y, yaw]| Pose::new(x, y, yaw)).collect();
        passage(&among(&[], &options), &poses, 1.0).duration
    };
    let turn_and_back =
        [[5.0, 5.0, 0.0], [5.0, 5.0, FRAC_PI_2], [5.0, 4.5, FRAC_PI_2], [5.0, 1.0, FRAC_PI_2]];
    let expected = [FRAC_PI_2 + 4.0, PI + 4.0, FRAC_PI_2 + 16.0, FRAC_PI_2 + 6.0, FRAC_PI_2 + 8.0];
    let changes: [fn(&mut Robot); 5] = [
        |_| {},
        |robot| robot.turn_rate = 0.5,
        |robot| robot.reverse_speed = Some(0.25),
        |robot| robot.acceleration = Some(0.5),
        |robot| robot.acceleration = Some(0.25),
    ];
    for (change, expected) in changes.into_iter().zip(expected) {
        assert!((seconds(change, &turn_and_back) - expected).abs() < 1e-9, "{expected}");
    }
}
