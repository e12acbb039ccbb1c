//! Whatever a message offers works as it is printed, and what it says of a place is true.

use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

/// The numbers that follow `words` in a message.
fn numbers_after(message: &str, words: &str) -> Option<Vec<f64>> {
    let rest =
        message.split_once(words)?.1.split([' ', ',', '(', ')']).filter(|word| !word.is_empty());
    Some(rest.map_while(|word| word.parse().ok()).collect())
}

fn fits(costmap: &Costmap, pose: Pose) -> bool {
    Planner::new()
        .plan(costmap, &Request::new(pose, pose))
        .is_ok_and(|plan| plan.path.escape_poses == 0)
}

#[test]
fn every_offered_position_and_yaw_works_as_printed() {
    let mut rng = Rng::with_seed(1);
    let mut counts = [0; 3];
    for round in 0..400 {
        let grid = random_map(&mut rng);
        let mut options = CostmapOptions::for_radius(0.05 + 0.3 * rng.f64());
        if round % 4 == 0 {
            options.robot.footprint = Some(crate::bodies::random_outline(&mut rng));
            options.robot.turning_radius = [0.0, 0.3][rng.usize(..2)];
            options.robot.reverse = rng.bool();
        }
        let costmap = Costmap::new(grid, &options).unwrap();
        let [start, goal] = [(); 2].map(|()| random_pose(&mut rng, costmap.geometry()));
        let Err(failure) = Planner::new().plan(&costmap, &Request::new(start, goal)) else {
            continue;
        };
        let is_start = failure.status == Status::StartBlocked;
        let (blocked, other) = if is_start { (start, goal) } else { (goal, start) };
        let message = failure.to_string();
        let place = numbers_after(&message, "nearest usable position is")
            .map(|at| Pose::new(at[0], at[1], blocked.yaw));
        let turned = numbers_after(&message, "with a yaw of")
            .map(|yaw| Pose::new(blocked.position.x, blocked.position.y, yaw[0]));
        for (offer, kind) in [(place, usize::from(options.robot.steers())), (turned, 2)] {
            let Some(offer) = offer else { continue };
            assert!(fits(&costmap, offer), "round {round}: {message}");
            let again =
                if is_start { Request::new(offer, other) } else { Request::new(other, offer) };
            let result = Planner::new().plan(&costmap, &again);
            assert!(
                result.is_ok() || !fits(&costmap, other),
                "round {round}: {message}; then {result:?}"
            );
            counts[kind] += 1;
        }
    }
    assert!(counts[0] > 80 && counts[1] > 20 && counts[2] > 5, "{counts:?}");
}

#[test]
fn a_bottlenecks_width_place_and_radius_agree_also_after_an_escape() {
    let mut rng = Rng::with_seed(2);
    let mut counts = [0; 2];
    while counts[0] < 150 || counts[1] < 40 {
        let grid = random_map(&mut rng);
        let resolution = grid.geometry().resolution();
        let costmap = inflate(&grid, |options| options.robot.radius = 0.1 + 0.3 * rng.f64());
        for _ in 0..10 {
            let [start, goal] = [(); 2].map(|()| random_pose(&mut rng, costmap.geometry()));
            let request = Request::new(start, goal);
            let Err(failure) = Planner::new().plan(&costmap, &request) else { continue };
            let Some(gap) = &failure.bottleneck else { continue };
            let offered = numbers_after(&failure.to_string(), "a radius of").unwrap()[0];
            plan(&inflate(&grid, |options| options.robot.radius = offered), &request).unwrap();
            assert!(
                (-1e-4..resolution + 0.002).contains(&(gap.width - 2.0 * offered)),
                "{failure}"
            );
            let room = Obstacles::of(&costmap).clearance(&[gap.at]);
            assert!(
                (2.0 * room - gap.width).abs() < resolution + 0.002,
                "{room} at {failure}: {costmap:?}"
            );
            counts[usize::from(!fits(&costmap, start))] += 1;
        }
    }
}

#[test]
fn the_bottleneck_is_the_door_that_has_no_way_round() {
    // The first wall has a short cut as narrow as the only door of the second, and a wide way too.
    let walls =
        [[2.0, 0.0, 2.1, 1.0], [2.0, 1.4, 2.1, 3.0], [4.0, 0.0, 4.1, 1.0], [4.0, 1.4, 4.1, 4.0]];
    let failure = plan(&inflate(&walled(6.0, 4.0, &walls), |_| ()), &trip((1.0, 1.2), (5.0, 1.2)))
        .unwrap_err();
    assert!((failure.at.unwrap() - Point::new(4.05, 1.2)).norm() < 0.06, "{failure}");
}

#[test]
fn a_start_in_a_doorway_is_led_out_towards_its_goal() {
    let costmap = inflate(&walled(6.0, 4.0, &[[3.0, 0.0, 3.1, 1.8], [3.0, 2.2, 3.1, 4.0]]), |_| ());
    for goal in [1.0, 5.0] {
        assert!(plan(&costmap, &trip((3.04, 2.0), (goal, 2.0))).unwrap().path.escape_poses > 0);
    }
}

#[test]
fn the_body_stays_on_the_map_even_where_unknown_space_is_free() {
    for wall in [[3.0, 0.0, 3.1, 3.5], [3.0, 0.5, 3.1, 4.0]] {
        let on = |radius| {
            inflate(&walled(6.0, 4.0, &[wall]), |options| {
                (options.robot.radius, options.unknown) = (radius, Unknown::Free)
            })
        };
        let found = plan(&on(0.24), &trip((1.0, 2.0), (5.0, 2.0))).unwrap();
        assert!(passes(&on(0.24), &found));
        assert_eq!(
            plan(&on(0.26), &trip((1.0, 2.0), (5.0, 2.0)))
                .unwrap_err()
                .bottleneck
                .unwrap()
                .largest_radius,
            0.25
        );
    }
}

#[test]
fn very_fine_cells_plan_with_the_default_options() {
    let mut grid = OccupancyGrid::free(Geometry::new(600, 500, 0.004, Pose::default()).unwrap());
    paint(&mut grid, [1.16, 0.0, 1.24, 1.0], Occupancy::Occupied);
    let found = plan(&inflate(&grid, |_| ()), &trip((0.5, 0.5), (1.9, 0.5))).unwrap();
    assert!(found.min_clearance > Some(0.35), "{found}");
}

#[test]
fn crossing_unknown_space_is_exact() {
    let grid = with(room(2.0, 2.0), Occupancy::Unknown, &[[1.0, 1.0, 1.05, 1.05]]);
    let costmap = inflate(&grid, |options| {
        options.robot.radius = 0.1;
        options.unknown = Unknown::Free;
        options.objective = Objective::Shortest;
    });
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        // A diagonal line along which the disc cuts a sliver off the cell's corner, or just misses it.
        let (depth, along) = (0.004 * (rng.f64() - 0.5), 0.3 + 0.3 * rng.f64());
        let x = 1.0 + depth - 0.1 * 2_f64.sqrt();
        let request = trip((x - along, 1.0 + along), (x + 0.4, 0.6));
        assert_eq!(
            Planner::new().plan(&costmap, &request).unwrap().crosses_unknown,
            depth > 0.0,
            "{depth}"
        );
    }
}

#[test]
fn a_message_tells_a_sensed_obstacle_from_a_wall_and_a_waypoint_from_the_goal() {
    for what in [Occupancy::Occupied, Occupancy::Sensed] {
        let costmap = inflate(
            &with(walled(6.0, 4.0, &[[3.0, 0.0, 3.1, 2.0]]), what, &[[3.0, 2.3, 3.1, 4.0]]),
            |_| (),
        );
        let message = plan(&costmap, &trip((1.0, 2.0), (5.0, 2.0))).unwrap_err().to_string();
        assert_eq!(
            message.contains("beside a sensed obstacle"),
            what == Occupancy::Sensed,
            "{message}"
        );
        let mut request = trip((1.0, 2.0), (3.05, 1.0));
        request.via = vec![Pose::new(2.0, 2.0, 0.0)];
        assert!(plan(&costmap, &request).unwrap_err().to_string().starts_with("leg 2: the goal"));
        request.via.insert(0, request.goal);
        assert!(
            plan(&costmap, &request).unwrap_err().to_string().starts_with("leg 1: the waypoint")
        );
    }
}

#[test]
fn unknown_space_and_a_smaller_radius_are_offered_only_where_they_work() {
    let mut counts = [0; 4];
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let grid = random_map(rng);
        let corners = [(); 3].map(|()| random_pose(rng, grid.geometry()).position.into());
        let lane = Zone::new("lane", ZoneKind::OneWay(6.0 * rng.f64()), &corners).unwrap();
        let zones = Zones::new(vec![lane]).unwrap();
        let options = CostmapOptions::for_radius(0.1 + 0.2 * rng.f64());
        let on = |options| Costmap::with_zones(grid.clone(), &options, &zones).unwrap();
        let costmap = on(options.clone());
        for _ in 0..6 {
            let [start, goal] = [(); 2].map(|()| random_pose(rng, grid.geometry()));
            let request = Request::new(start, goal);
            let Err(failure) = Planner::new().plan(&costmap, &request) else { continue };
            let whole = failure.to_string();
            // The offer of a radius for another way is a sentence of its own.
            let first = whole.split(". The widest other way").next().unwrap();
            let (message, is_withheld) = match first.split_once(", since") {
                Some((before, _)) => (before, true),
                None => (first, false),
            };
            let mut offered = options.clone();
            if failure.cause == Cause::TooNarrow {
                offered.robot.radius = failure.bottleneck.as_ref().unwrap().largest_radius;
            } else if message.contains("unknown space") && failure.cause != Cause::UnknownAndKeepOut
            {
                offered.unknown = Unknown::Avoid;
            } else {
                continue;
            }
            let works = Planner::new().plan(&on(offered), &request).is_ok();
            assert_eq!(works, !is_withheld, "seed {seed}: {whole}");
            counts[2 * usize::from(failure.cause == Cause::TooNarrow) + usize::from(works)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 3), "{counts:?}");
}

#[test]
fn a_radius_is_not_offered_beside_a_keep_out_zone_if_its_way_runs_against_a_lane() {
    let grid =
        walled(8.0, 6.0, &[[3.9, 0.0, 4.1, 1.0], [3.9, 2.5, 4.1, 4.5], [3.9, 4.9, 4.1, 6.0]]);
    let across = |kind, low: f64| {
        Zone::new(
            &format!("at {low}"),
            kind,
            &[[3.0, low], [5.0, low], [5.0, low + 2.0], [3.0, low + 2.0]],
        )
        .unwrap()
    };
    for (heading, is_offered) in [(0.0, true), (3.1, false)] {
        let zones = Zones::new(vec![
            across(ZoneKind::KeepOut, 0.8),
            across(ZoneKind::OneWay(heading), 3.7),
        ])
        .unwrap();
        let costmap =
            Costmap::with_zones(grid.clone(), &CostmapOptions::for_radius(0.25), &zones).unwrap();
        let failure = plan(&costmap, &trip((1.0, 3.0), (7.0, 3.0))).unwrap_err();
        assert_eq!(
            (failure.cause, failure.to_string().contains("would pass")),
            (Cause::KeepOut, is_offered),
            "{failure}"
        );
    }
}

#[test]
fn a_goal_outside_the_building_is_walled_out_and_a_start_in_a_closet_walled_in() {
    let with_a_hollow_box = |side: f64| {
        let solid = walled(20.0, 20.0, &[[2.0, 2.0, 2.2 + side, 2.2 + side]]);
        let grid = with(solid, Occupancy::Free, &[[2.1, 2.1, 2.1 + side, 2.1 + side]]);
        plan(&inflate(&grid, |_| ()), &trip((3.0, 3.0), (15.0, 15.0))).unwrap_err().cause
    };
    assert_eq!([6.0, 2.0].map(with_a_hollow_box), [Cause::GoalWalledOut, Cause::StartWalledIn]);
}
