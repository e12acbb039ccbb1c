//! A coordinated fleet on a made-up clock.

use crate::common::*;
use crate::site::*;
use fastrand::Rng;
use wideberth_core::*;
use wideberth_service::*;
use wideberth_settings::Value;

fn resident_kb() -> f64 {
    let status = std::fs::read_to_string("/proc/self/statm").unwrap();
    4.0 * status.split(' ').nth(1).unwrap().parse::<f64>().unwrap()
}

/// `WIDEBERTH_SOAK=30,2000` makes that 30 robots and 2,000 goals, and checks the memory too.
#[test]
fn a_fleet_with_random_goals_delays_and_stops_never_touches_and_gets_everywhere() {
    let soak = std::env::var("WIDEBERTH_SOAK").ok();
    let sizes: Vec<usize> =
        soak.as_deref().unwrap_or("12,150").split(',').map(|size| size.parse().unwrap()).collect();
    // Stations along two walls, and between those racks with aisles that are one robot wide.
    let racks: Vec<Box2> =
        (0..9).map(|rack| 0.3 + 3.3 * f64::from(rack)).map(|x| [x, 4.0, x + 2.3, 10.0]).collect();
    let stations: Vec<Point> = (0..48)
        .map(|index| {
            Point::new(1.0 + 1.2 * f64::from(index / 2), 0.6 + 12.8 * f64::from(index % 2))
        })
        .collect();
    let mut site = Site::new(walled(30.0, 14.0, &racks), &stations[..sizes[0]], "");
    let mut rng = Rng::with_seed(sizes.get(2).copied().unwrap_or(5) as u64);
    let mut claimed: Vec<usize> = (0..sizes[0]).collect();
    let (mut given, mut memory) = (0, Vec::new());
    let mut given_at = vec![0.0; sizes[0]];
    while given < sizes[1] {
        for index in 0..sizes[0] {
            let (robot, station) = (&mut site.robots[index], rng.usize(..stations.len()));
            let is_idle = robot.goal.is_none();
            assert!(
                is_idle || site.time < given_at[index] + 600.0,
                "r{index} is stuck: {:#?}",
                site.service.health()
            );
            match rng.u32(..3000) {
                0..4 => robot.frozen = site.time + 15.0 * rng.f64().powi(3),
                4 => robot.silent = site.time + 8.0 * rng.f64(),
                5..40 => robot.speed = 0.2 + 1.3 * rng.f64(),
                // A goal may come at any time.
                chance
                    if (chance == 40 || is_idle && chance < 400) && !claimed.contains(&station) =>
                {
                    (claimed[index], given_at[index]) = (station, site.time);
                    site.go(index, stations[station]);
                    given += 1;
                    memory.push(resident_kb());
                }
                _ => {}
            }
        }
        site.step();
        site.routes.clear();
        site.log.clear();
        site.released.clear();
        site.waited.truncate(100);
    }
    site.all_arrive_within(600.0);
    let [early, late] = [memory[given / 4], memory[given - 1]];
    println!(
        "{given} goals in {:.0} s; {early} kB after a quarter of them, and {late} kB at the end",
        site.time
    );
    assert!(site.waited.len() > 20 && (soak.is_none() || late < 1.2 * early));
}

/// Two rooms and a corridor between them, which is one robot wide.
fn dumbbell() -> OccupancyGrid {
    walled(16.0, 5.0, &[[4.0, 0.0, 12.0, 2.0], [4.0, 3.0, 12.0, 5.0]])
}

const ENDS: [[f64; 2]; 4] = [[1.0, 1.0], [15.0, 1.0], [1.0, 4.0], [15.0, 4.0]];

fn swapping() -> Site {
    let mut site = Site::new(dumbbell(), &ENDS.map(Point::from), "");
    (0..4).for_each(|robot| site.go(robot, ENDS[robot ^ 1].into()));
    site
}

#[test]
fn four_swap_ends_through_one_corridor_whoever_stops_or_falls_silent_for_however_long() {
    for (robot, after, seconds) in
        (0..24).map(|case| (case % 4, [2.0, 7.0, 16.0][case / 4 % 3], [5.0, 30.0][case / 12]))
    {
        for is_silent in [false, true] {
            let mut site = swapping();
            site.run(after);
            let until = site.time + seconds;
            *if is_silent {
                &mut site.robots[robot].silent
            } else {
                &mut site.robots[robot].frozen
            } = until;
            println!("r{robot} after {after} s for {seconds} s, silent: {is_silent}");
            site.all_arrive_within(150.0);
        }
    }
}

#[test]
fn the_diagnostics_say_who_waits_for_whom() {
    let mut site = swapping();
    site.run(8.0);
    let figures = site.service.health().figures;
    assert!(
        figures
            .iter()
            .any(|(name, text)| name.starts_with("traffic.r") && text.starts_with("waits for r")),
        "{figures:?}"
    );
}

#[test]
fn a_new_goal_leaves_the_routes_of_others_alone_and_an_idle_robot_is_an_obstacle() {
    let starts = [[1.0, 1.0], [1.0, 4.0], [8.0, 4.0]].map(Point::from);
    let mut site = Site::new(walled(16.0, 5.0, &[]), &starts, "");
    site.go(0, Point::new(15.0, 1.0));
    site.run(2.0);
    site.routes.clear();
    let before = site.robots[0].at.x;
    site.go(1, Point::new(15.0, 4.0));
    site.run(5.0);
    assert!(
        (site.robots[0].at.x - before - 5.0).abs() < 1e-6
            && site.routes.iter().all(|route| route.0 == 1)
    );
    site.all_arrive_within(15.0);

    site.go(0, starts[2]);
    site.run(3.0);
    assert!(site.routes.last().unwrap().1.message.contains("the robot `r2` is in the way"));
    site.go(2, starts[0]);
    site.all_arrive_within(20.0);
}

#[test]
fn a_wall_beyond_the_released_part_changes_only_what_follows_and_one_on_it_stops_the_robot() {
    for (x, must_stop) in [(9.0, false), (4.5, true)] {
        let mut site = Site::new(walled(16.0, 5.0, &[]), &[Point::new(1.0, 1.0)], "");
        site.go(0, Point::new(15.0, 1.0));
        site.run(2.0);
        site.send(Event::grid(
            wire::Topic::Map(0),
            "map",
            walled(16.0, 5.0, &[[x, 0.0, x + 0.2, 3.0]]),
        ));
        while site.robots[0].goal.is_some() {
            site.step();
            let at = site.robots[0].at;
            assert!(site.time < 30.0 && ((at.x - x - 0.1).abs() > 0.2 || at.y > 3.1), "{at}");
        }
        assert_eq!(site.has_logged("its released path is blocked"), must_stop);
    }
}

#[test]
fn a_robot_that_strays_onto_anothers_path_stops_both_and_both_go_on() {
    let mut site =
        Site::new(walled(16.0, 5.0, &[]), &[[1.0, 1.0], [3.0, 4.0]].map(Point::from), "");
    site.go(0, Point::new(15.0, 1.0));
    site.go(1, Point::new(15.0, 4.0));
    site.run(3.0);
    (site.robots[1].at, site.robots[1].frozen) =
        (Point::new(site.robots[0].at.x + 1.5, 1.0), site.time + 6.0);
    site.all_arrive_within(40.0);
    assert!(
        site.has_logged("r1: stopped, since it has left its path")
            && site.has_logged("r0: stopped, since another robot")
    );
}

#[test]
fn robots_that_stand_closer_than_their_margins_can_leave_whichever_was_seen_first() {
    for (late, gap) in (0..6).map(|case| (case % 3, [0.02, 0.15][case / 3])) {
        let starts = [[4.0, 2.5], [4.0 + 2.0 * RADIUS + gap, 2.5]].map(Point::from);
        let mut site = Site::unseen(walled(8.0, 5.0, &[]), &starts, "");
        site.robots.iter_mut().skip(late).take(1).for_each(|robot| robot.silent = 2.0);
        site.run(4.0);
        site.go(0, Point::new(7.0, 2.5));
        site.all_arrive_within(15.0);
    }
}

#[test]
fn others_keep_both_margins_from_robots_that_stand_closer_than_theirs() {
    let starts = [[4.0, 2.5], [4.46, 2.5], [1.0, 3.06]].map(Point::from);
    let mut site = Site::new(walled(8.0, 6.0, &[]), &starts, "objective: shortest");
    site.go(2, Point::new(7.0, 3.06));
    while site.robots[2].goal.is_some() {
        site.step();
        let at = site.robots[2].at;
        let gap = (at - starts[0]).norm().min((at - starts[1]).norm()) - 2.0 * RADIUS;
        assert!(site.time < 20.0 && gap > 0.2 - 1e-6, "{gap} m at {at}");
    }
}

#[test]
fn a_stopped_robot_whose_pose_jitters_goes_on() {
    let mut site = Site::new(walled(16.0, 5.0, &[]), &[Point::new(1.0, 1.0)], "");
    site.jitter = 0.016;
    site.go(0, Point::new(15.0, 1.0));
    site.run(2.0);
    site.send(Event::CancelGoal { robot: 0 });
    site.run(2.0);
    site.go(0, Point::new(15.0, 4.0));
    site.run(1.0);
    assert!(!site.robots[0].ahead.is_empty());
}

#[test]
fn a_robot_with_only_an_initial_pose_is_an_obstacle_and_is_given_no_way() {
    let starts = [[1.0, 2.5], [4.0, 2.5]].map(Point::from);
    let mut site = Site::unseen(walled(8.0, 5.0, &[]), &starts, "");
    site.robots[1].silent = f64::INFINITY;
    site.send(Event::InitialPose { robot: 1, pose: at(4.0, 2.5) });
    site.go(1, Point::new(4.0, 4.5));
    site.run(3.0);
    assert_eq!(site.robots[1].at, starts[1]);
    assert!(site.routes.last().unwrap().1.message.contains("its progress cannot be followed"));
    site.robots[1].goal = None;
    site.go(0, Point::new(7.0, 2.5));
    site.all_arrive_within(15.0);
}

#[test]
fn a_goal_without_a_way_is_not_planned_again_while_nothing_changes() {
    let starts = [[1.0, 2.5], [4.0, 2.5]].map(Point::from);
    let mut site = Site::new(walled(8.0, 5.0, &[]), &starts, "");
    site.go(0, starts[1]);
    site.run(5.0);
    let before = site.jobs_run;
    site.run(30.0);
    assert_eq!(site.jobs_run, before);
}

#[test]
fn a_stop_reaches_its_robot_though_the_fleet_changes_in_the_same_tick() {
    let mut site = swapping();
    site.run(2.0);
    // Who gives way is the solver's choice, and only a robot that drives has to be stopped.
    let drivers: Vec<usize> =
        (1..4).filter(|&robot| !site.robots[robot].ahead.is_empty()).collect();
    assert!(!drivers.is_empty());
    (1..4).for_each(|robot| site.send(Event::CancelGoal { robot }));
    let kept = format!("r{}", drivers[0]);
    let robots = Value::List(vec![Value::Text(kept.clone()), Value::Text("r0".into())]);
    site.service.change_settings([("robots".into(), robots)]).unwrap();
    site.log.clear();
    site.send(Event::Tick);
    assert_eq!(site.log, [format!("{kept}: stopped, since its goal was withdrawn")]);
}

#[test]
fn a_scan_marks_a_box_but_not_another_robot() {
    let starts = [[1.0, 2.5], [3.0, 2.5]].map(Point::from);
    let mut site = Site::new(walled(8.0, 5.0, &[]), &starts, "observation_sources: scan");
    let mut observation = Observation::new("r0/base_link", std::time::Duration::ZERO);
    observation.hits = vec![
        [2.0 - RADIUS - 0.08, 0.0, 0.2].map(|metres| metres as f32).into(),
        [0.02, 1.02, 0.2].into(),
    ];
    site.send(Event::Observation { source: 0, observation });
    site.run(1.0);
    let grid = site.service.costmap().unwrap().grid();
    let sensed =
        grid.geometry().bounds().cells().filter(|&cell| grid.get(cell) == Occupancy::Sensed);
    assert_eq!(sensed.collect::<Vec<_>>(), [Cell::new(20, 70)]);
}

#[test]
fn nothing_is_released_until_every_robot_has_been_located() {
    let starts = [Point::new(1.0, 1.0), Point::new(5.0, 1.0)];
    let mut site = Site::unseen(walled(10.0, 5.0, &[]), &starts, "");
    site.robots[1].silent = 20.0;
    site.run(1.0);
    site.go(0, Point::new(9.0, 1.0));
    site.run(15.0);
    assert_eq!(site.robots[0].at, starts[0]);
    assert!(site.has_logged("r1"));
    site.run(5.0);
    site.go(0, Point::new(9.0, 1.0));
    site.all_arrive_within(30.0);
}

#[test]
fn a_robot_that_a_long_keep_out_zone_catches_backs_out_and_goes_round() {
    let two_corridors = walled(16.0, 5.0, &[[2.0, 1.5, 14.0, 3.5]]);
    let mut site = Site::new(two_corridors, &[Point::new(1.0, 0.75)], "leave_keep_out: true");
    site.go(0, Point::new(15.0, 0.75));
    while site.robots[0].at.x < 3.5 {
        site.step();
    }
    site.robots[0].frozen = site.time + 1.0;
    let corners = [[3.0, 0.0], [12.0, 0.0], [12.0, 1.5], [3.0, 1.5]];
    let zone = Zone::new("spill", ZoneKind::KeepOut, &corners).unwrap();
    site.send(Event::Zones(Zones::new(vec![zone]).unwrap()));
    while site.robots[0].goal.is_some() {
        site.step();
        let at = site.robots[0].at;
        assert!(site.time < 120.0 && (at.y > 1.5 || !(3.8..12.0).contains(&at.x)), "{at}");
    }
}

#[test]
fn a_stall_is_timed_by_the_simulated_clock() {
    let mut site =
        Site::unseen(walled(8.0, 5.0, &[]), &[Point::new(1.0, 1.0)], "use_sim_time: true");
    (site.slowness, site.robots[0].frozen) = (2.0, 60.0);
    site.run(1.0);
    site.go(0, Point::new(7.0, 1.0));
    site.run(9.0);
    assert!(!site.has_logged("it does not move"));
    site.run(2.5);
    assert!(site.has_logged("it does not move"));
}

#[test]
fn a_disc_is_told_to_turn_at_its_own_place() {
    let mut site = Site::new(walled(8.0, 5.0, &[]), &[Point::new(1.0, 1.0)], "");
    site.send(Event::Goal { robot: 0, pose: Stamped::flat("map", Pose::new(1.0, 1.0, 2.0)) });
    site.run(1.0);
    assert!((site.released.last().unwrap().1.last().unwrap().yaw - 2.0).abs() < 1e-9);
}

#[test]
fn an_idle_robot_steps_out_of_a_corridor_only_if_it_may() {
    for makes_way in [false, true] {
        let starts = [[1.0, 2.5], [8.0, 2.5]].map(Point::from);
        let mut site = Site::new(dumbbell(), &starts, &format!("r1.make_way: {makes_way}"));
        site.go(0, Point::new(15.0, 2.5));
        let mut has_moved = false;
        for _ in 0..450 {
            site.step();
            has_moved |= site.robots[1].at != starts[1];
        }
        assert_eq!([site.robots[0].goal.is_none(), has_moved], [makes_way; 2]);
    }
}

#[test]
fn a_robot_that_swings_past_its_margin_and_stops_short_goes_on_and_arrives() {
    let mut site = Site::new(walled(16.0, 5.0, &[]), &[Point::new(1.0, 1.0)], "");
    site.go(0, Point::new(15.0, 1.0));
    site.run(3.0);
    site.robots[0].at.y += 0.15;
    site.robots[0].frozen = site.time + 0.3;
    while site.robots[0].at.x < 14.78 {
        site.step();
    }
    site.robots[0].frozen = f64::INFINITY;
    site.run(6.0);
    assert!(!site.has_logged("stopped, since"), "{:?}", site.log);
    assert_eq!(site.service.trip(0).unwrap().progress, Progress::Arrived);
}

#[test]
fn a_robot_waits_for_a_taken_goal_on_its_way_there_unless_that_shuts_the_other_in() {
    let dead_end = [[6.0, 0.0, 16.0, 2.0], [6.0, 3.0, 16.0, 5.0]];
    for walls in [&[][..], &dead_end] {
        let starts = [[1.0, 2.5], [14.0, 2.5]].map(Point::from);
        let mut site = Site::new(walled(16.0, 5.0, walls), &starts, "");
        site.go(0, starts[1]);
        site.run(20.0);
        let at = site.robots[0].at;
        let is_on_its_way = (11.0..13.0).contains(&at.x) && (at.y - 2.5).abs() < 0.1;
        assert!(if walls.is_empty() { is_on_its_way } else { at.x < 6.0 }, "{at}");
        site.go(1, Point::new(1.0, 1.0));
        site.all_arrive_within(40.0);
    }
}

#[test]
fn a_detour_is_dropped_once_the_robot_that_caused_it_has_gone() {
    let block = [[8.0, 1.0, 12.0, 12.0]];
    let starts = [[1.0, 0.5], [10.0, 0.5]].map(Point::from);
    let mut site = Site::new(walled(20.0, 14.0, &block), &starts, "");
    site.go(0, Point::new(19.0, 0.5));
    site.run(0.5);
    site.go(1, Point::new(19.0, 5.0));
    site.all_arrive_within(24.0);
}
