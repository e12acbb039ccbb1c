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

fn omni(outline: Outline) -> CostmapOptions {
    let mut options = CostmapOptions::for_footprint(outline);
    options.robot.drive = Drive::Omni;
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
    let sliding = omni(rectangle(0.45, 0.45, 0.3));
    for options in [CostmapOptions::default(), box_robot(), sliding, car(false), car(true)] {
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
fn a_waypoint_in_a_corner_is_passed_though_only_a_few_degrees_of_yaw_lead_on() {
    let walls = [[0.0, 8.0, 11.6, 8.2], [12.8, 8.0, 14.0, 8.2], [13.8, 0.0, 14.0, 10.0]];
    let costmap = among(&walls, &car(false));
    let mut request = between([4.07, 5.315, -3.105], [6.689, 5.725, -2.148]);
    (request.via, request.any_yaw) = (vec![Pose::new(13.108, 7.466, 0.0)], vec![1]);
    let found = steer(&costmap, &request).unwrap();
    assert!(found.length < 19.6, "{found}");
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

#[test]
fn an_omnidirectional_robot_steps_sideways_but_faces_along_a_long_way() {
    let costmap = among(&[], &omni(rectangle(0.45, 0.45, 0.3)));
    let step = steer(&costmap, &between([5.0, 5.0, 0.0], [5.0, 5.6, 0.0])).unwrap();
    assert!(step.length < 0.601 && step.duration < 0.601 && step.path.cusps().is_empty(), "{step}");
    assert!(step.path.poses.iter().all(|pose| pose.yaw.abs() < 1e-9));
    let slips = check(&among(&[], &box_robot()), &step.path, false).violations;
    assert_eq!(slips[0].rule, Rule::Undrivable(Undrivable::Sideways));

    let far = steer(&costmap, &between([2.0, 5.0, FRAC_PI_2], [12.0, 5.0, FRAC_PI_2])).unwrap();
    let mut midway = far.path.poses.iter().filter(|pose| (4.0..10.0).contains(&pose.position.x));
    assert!(far.length < 10.3 && midway.all(|pose| pose.yaw.abs() < 0.1), "{far}");
}

#[test]
fn an_omnidirectional_robot_takes_a_corner_that_it_cannot_turn_in() {
    let walls = [[0.0, 0.0, 14.0, 2.0], [0.0, 2.9, 8.0, 10.0], [8.9, 0.0, 14.0, 10.0]];
    let (square, request) = (rectangle(0.4, 0.4, 0.4), between([2.0, 2.45, 0.0], [8.45, 8.0, 0.0]));
    assert!(
        steer(&among(&walls, &CostmapOptions::for_footprint(square.clone())), &request).is_err()
    );
    let found = steer(&among(&walls, &omni(square)), &request).unwrap();
    assert!(found.length < 12.3 && found.min_clearance > Some(0.015), "{found}");
}

#[test]
fn any_omnidirectional_body_gets_a_sound_path_wherever_a_differential_one_does() {
    let mut solved = 0;
    for seed in 0..80 {
        let rng = &mut Rng::with_seed(seed);
        let (grid, outline) = (random_map(rng), random_outline(rng));
        let mut request =
            Request::new(random_pose(rng, grid.geometry()), random_pose(rng, grid.geometry()));
        request.options.explain = false;
        let [sliding, turning] = [omni(outline.clone()), CostmapOptions::for_footprint(outline)]
            .map(|options| steer(&Costmap::new(grid.clone(), &options).unwrap(), &request));
        assert!(sliding.is_ok() || turning.is_err(), "seed {seed}: {sliding:?}");
        solved += usize::from(sliding.is_ok());
    }
    assert!(solved > 15, "{solved}");
}

#[test]
fn every_robot_keeps_to_its_side_of_a_corridor_through_replans_and_takes_a_door_in_the_middle() {
    let corridor = [[0.0, 0.0, 24.0, 1.0], [0.0, 4.0, 24.0, 5.0]];
    let door = [[15.9, 1.0, 16.1, 2.0], [15.9, 3.0, 16.1, 4.0]];
    for options in [CostmapOptions::default(), box_robot(), car(false)] {
        let costmap =
            Costmap::new(walled(24.0, 5.0, &[corridor, door].concat()), &options).unwrap();
        for (side, y) in [(KeepSide::Right, 1.75), (KeepSide::Left, 3.25), (KeepSide::None, 2.5)] {
            let mut request = between([1.0, 2.5, 0.0], [23.0, 2.5, 0.0]);
            request.options.keep_side = side;
            let mut planner = Planner::new();
            let mut current = planner.plan(&costmap, &request).unwrap();
            while request.start.position.x < 22.0 {
                let at = request.start.position;
                assert!(!(6.0..11.0).contains(&at.x) || (at.y - y).abs() < 0.1, "{side} {at}");
                assert!(current.min_clearance > Some(0.15), "{current}");
                request.start = current.path.poses[10];
                request.start.position.y += 0.005;
                // A lidar makes each costmap a new one.
                let changed = Costmap::new(costmap.grid().clone(), &options).unwrap();
                current = planner.replan(&changed, &request, &current).unwrap();
            }
        }
    }
}

#[test]
fn a_body_goes_round_a_gap_that_it_barely_fits_if_a_wide_aisle_is_near() {
    let walls = [[6.0, 0.0, 7.5, 4.6], [6.0, 5.4, 7.5, 7.0], [6.0, 9.0, 7.5, 10.0]];
    let found = steer(&among(&walls, &box_robot()), &between([3.0, 5.0, 0.0], [11.0, 5.0, 0.0]));
    assert!(found.as_ref().unwrap().min_clearance > Some(0.3), "{found:?}");
}

#[test]
fn a_moved_goal_leaves_a_controller_room_as_far_as_the_tolerance_allows() {
    for (options, own) in [(CostmapOptions::default(), 0.22), (box_robot(), 0.0)] {
        let costmap = among(&[[7.0, 4.8, 7.3, 5.2]], &options);
        let mut request = between([3.0, 5.0, 0.0], [7.0 - options.robot.width() / 4.0, 5.0, 0.0]);
        (request.options.tolerance, request.options.moved_goal_room) = (0.5, 0.1);
        let roomy = Planner::new().plan(&costmap, &request).unwrap();
        assert!(roomy.min_clearance > Some(own + 0.09) && roomy.goal_moved <= 0.5, "{roomy}");
        request.options.tolerance = roomy.goal_moved - 0.05;
        let tight = Planner::new().plan(&costmap, &request).unwrap();
        assert!(tight.goal_moved <= request.options.tolerance, "{tight}");
    }
}

#[test]
fn a_differential_drive_turns_once_in_line_with_a_dock_and_backs_in() {
    let dock = [[6.0, 0.0, 6.6, 1.3], [7.4, 0.0, 8.0, 1.3]];
    let mut options = box_robot();
    let nose_in = between([7.0, 0.55, -FRAC_PI_2], [3.0, 6.0, 0.0]);
    let refusal = steer(&among(&dock, &options), &nose_in).unwrap_err();
    assert!(refusal.to_string().contains("set `reverse`"), "{refusal}");

    options.robot.reverse = true;
    let costmap = among(&dock, &options);
    for start in [[2.0, 5.0, 0.0], [12.0, 4.0, PI], [7.5, 8.0, -FRAC_PI_2], [2.0, 2.5, 0.0]] {
        let found = steer(&costmap, &between(start, [7.0, 0.55, FRAC_PI_2])).unwrap();
        let poses = &found.path.poses;
        let &[cusp] = &found.path.cusps()[..] else { panic!("{found}") };
        let is_in_line = |pose: &Pose| {
            (pose.position.x - 7.0).abs() < 0.05 && (pose.yaw - FRAC_PI_2).abs() < 0.1
        };
        assert!(poses[cusp..].iter().all(is_in_line), "from {start:?}: {:?}", poses[cusp]);
        let repeats = |step: &[Pose]| {
            (step[1].position - step[0].position).norm() < 1e-6
                && (step[1].yaw - step[0].yaw).abs() < 1e-6
        };
        assert!(!poses.windows(2).any(repeats));
    }
}
