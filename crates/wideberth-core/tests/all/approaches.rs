//! Every path into or out of a station with an approach is straight there.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::bodies::*;
use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

const LENGTH: f64 = 1.2;

fn station(name: &str, [x, y, yaw]: [f64; 3], backwards: bool) -> Station {
    let mut station = Station::new(name, Pose::new(x, y, yaw), true);
    station.approach = Some(Approach { length: LENGTH, backwards });
    station
}

/// None of them may reverse.
fn robots() -> [CostmapOptions; 4] {
    let of_a_box = CostmapOptions::for_footprint(rectangle(0.4, 0.4, 0.25));
    let [mut car, mut omni] = [of_a_box.clone(), of_a_box.clone()];
    (car.robot.turning_radius, omni.robot.drive) = (0.6, Drive::Omni);
    [CostmapOptions::default(), of_a_box, car, omni]
}

/// A dock in a niche, a bay against a wall, and two stations at odd angles on open floor.
fn site(options: &CostmapOptions, more_walls: &[[f64; 4]], zones: Vec<Zone>) -> Costmap {
    let walls = [&[[2.3, 9.0, 2.6, 10.0], [3.4, 9.0, 3.7, 10.0], [6.9, 4.0, 7.1, 6.0]], more_walls];
    let stations = vec![
        station("dock", [3.0, 9.5, FRAC_PI_2], false),
        station("bay", [11.0, 0.5, FRAC_PI_2], true),
        station("press", [10.5, 6.5, 0.7], false),
        station("lift", [3.5, 3.0, -0.4], true),
    ];
    let zones = Zones::new(zones).unwrap().with_stations(stations).unwrap();
    Costmap::with_zones(walled(14.0, 10.0, &walls.concat()), options, &zones).unwrap()
}

/// `poses` begin at the station.
fn assert_straight<'a>(station: &Station, poses: impl Iterator<Item = &'a Pose>) {
    let (sine, cosine) = station.pose.yaw.sin_cos();
    let sign = if station.approach.unwrap().backwards { 1.0 } else { -1.0 };
    let mut reached = 0.0;
    for pose in poses {
        let offset = pose.position - station.pose.position;
        let out = sign * (offset.x * cosine + offset.y * sine);
        assert!((offset.norm() - out).abs() < 1e-6 && out > reached - 1e-6, "{station:?} {pose:?}");
        reached = out;
        if reached > LENGTH - 1e-4 {
            return;
        }
        assert!(wrapped(pose.yaw - station.pose.yaw).abs() < 1e-6, "{station:?} {pose:?}");
    }
    panic!("the path ends {reached} m from `{}`", station.name);
}

#[test]
fn every_robot_enters_and_leaves_straight_also_at_a_waypoint() {
    for options in robots() {
        let costmap = site(&options, &[], Vec::new());
        let all = costmap.zones().stations();
        for (from, to) in (0..16).map(|pair| (pair / 4, pair % 4)).filter(|(from, to)| from != to) {
            let mut request = Request::new(all[from].pose, all[to].pose);
            let via = (0..4).find(|via| ![from, to].contains(via)).filter(|_| from < to);
            request.via.extend(via.map(|via| all[via].pose));
            let found = Planner::new().plan(&costmap, &request).unwrap();
            let poses = &found.path.poses;
            assert!(passes(&costmap, &found) && sampled_clearance(&costmap, poses) > 0.0);
            assert_straight(&all[from], poses.iter());
            assert_straight(&all[to], poses.iter().rev());
            assert_eq!(found.waypoints.len(), request.via.len());
            for (via, &index) in via.iter().zip(&found.waypoints) {
                assert_straight(&all[*via], poses[index..].iter());
                assert_straight(&all[*via], poses[..=index].iter().rev());
            }
        }
    }
}

#[test]
fn backing_up_is_allowed_only_on_the_line() {
    let costmap = site(&robots()[1], &[], Vec::new());
    let backing =
        |x: f64| Path::new(vec![Pose::new(x, 8.6, FRAC_PI_2), Pose::new(x, 8.4, FRAC_PI_2)]);
    assert!(check(&costmap, &backing(3.0), false).violations.is_empty());
    let elsewhere = check(&costmap, &backing(5.0), false).violations;
    assert_eq!(elsewhere[0].rule, Rule::Undrivable(Undrivable::Backwards));
}

#[test]
fn a_line_that_cannot_be_driven_is_named_with_its_place() {
    let lane = [[10.0, 0.0], [12.0, 0.0], [12.0, 2.0], [10.0, 2.0]];
    let inwards = Zone::new("inwards", ZoneKind::OneWay(-FRAC_PI_2), &lane).unwrap();
    for options in robots() {
        let costmap = site(&options, &[[2.95, 8.5, 3.05, 8.6]], vec![inwards.clone()]);
        let [dock, bay] = [0, 1].map(|index| costmap.zones().stations()[index].pose);
        let hall = Pose::new(9.0, 3.0, 0.0);
        let fail = |from, to| Planner::new().plan(&costmap, &Request::new(from, to)).unwrap_err();
        let blocked = fail(hall, dock);
        assert_eq!((blocked.status, blocked.cause), (Status::GoalBlocked, Cause::Approach));
        assert!(
            blocked.to_string().contains("into `dock` comes too near an obstacle at"),
            "{blocked}"
        );
        let trapped = fail(bay, hall).to_string();
        assert!(
            trapped.contains("out of `bay` runs against the one-way zone `inwards`"),
            "{trapped}"
        );
    }
}

#[test]
fn a_tolerance_lets_the_robot_stop_short_on_the_line() {
    for options in robots() {
        let costmap = site(&options, &[[2.6, 9.65, 3.4, 10.0]], Vec::new());
        let mut request =
            Request::new(Pose::new(9.0, 3.0, 0.0), costmap.zones().stations()[0].pose);
        assert_eq!(Planner::new().plan(&costmap, &request).unwrap_err().cause, Cause::Obstacle);
        request.options.tolerance = 0.5;
        let found = Planner::new().plan(&costmap, &request).unwrap();
        let last = found.path.poses.last().unwrap().position;
        assert!((last.x - 3.0).abs() < 1e-6 && (0.05..0.36).contains(&found.goal_moved), "{found}");
    }
}

#[test]
fn a_robot_that_tracks_badly_and_replans_gets_in_and_out_without_going_back() {
    for options in robots() {
        let (costmap, mut planner) = (site(&options, &[], Vec::new()), Planner::new());
        let all = costmap.zones().stations();
        for seed in 0..24 {
            let rng = &mut Rng::with_seed(seed);
            let (from, to) = (seed as usize % 4, (seed as usize + 1 + seed as usize / 4 % 3) % 4);
            let mut request = Request::new(all[from].pose, all[to].pose);
            (request.options.tolerance, request.options.yaw_tolerance) = (0.25, 0.25);
            let mut current = planner.plan(&costmap, &request).unwrap();
            let (planned, mut driven) = (current.length, 0.0);
            for second in 0.. {
                assert!(second < 150 && driven < planned + 1.0, "seed {seed}: {:?}", options.robot);
                let reached = current.path.poses.len().min(9) - 1;
                driven += current.path.cut(0..=reached).length();
                request.start = current.path.poses[reached];
                if reached + 1 == current.path.poses.len() {
                    break;
                }
                request.start.position +=
                    Point::new(rng.f64() - 0.5, rng.f64() - 0.5).coords * 0.04;
                request.start.yaw += 0.06 * (rng.f64() - 0.5);
                current = planner.replan(&costmap, &request, &current).unwrap();
            }
            assert!((request.start.position - request.goal.position).norm() <= 0.25, "seed {seed}");
        }
    }
}

#[test]
fn a_robot_that_only_drives_over_a_station_is_not_sent_back() {
    for options in robots() {
        let costmap = site(&options, &[], Vec::new());
        let press = costmap.zones().stations()[2].pose;
        let along = |metres: f64| {
            let at = press.position + Point::new(press.yaw.cos(), press.yaw.sin()).coords * metres;
            Pose::new(at.x, at.y, press.yaw)
        };
        let first = Planner::new().plan(&costmap, &Request::new(along(-2.5), along(2.0))).unwrap();
        for metres in [-0.8, 0.0] {
            let request = Request::new(along(metres), along(2.0));
            let again = Planner::new().replan(&costmap, &request, &first).unwrap();
            assert!(again.length < 2.05 - metres, "{again}");
        }
    }
}

#[test]
fn robots_in_traffic_keep_their_approaches_on_a_detour() {
    let mut detours = 0;
    for options in &robots()[..3] {
        let costmap = site(options, &[], Vec::new());
        let all = costmap.zones().stations();
        for seed in 0..6 {
            let rng = &mut Rng::with_seed(seed);
            let goals = [[1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]][seed as usize % 3];
            let mut trips: Vec<Request> =
                (0..4).map(|from| Request::new(all[from].pose, all[goals[from]].pose)).collect();
            let bystander = Pose::new(5.0 + 4.0 * rng.f64(), 2.0, TAU * rng.f64() - PI);
            trips.push(Request::new(bystander, bystander));
            let agent = |(index, trip): (usize, &Request)| {
                Agent::new(index.to_string(), costmap.clone(), trip.clone())
            };
            let agents: Vec<Agent> = trips.iter().enumerate().map(agent).collect();
            for (from, journey) in plan_traffic(&agents).unwrap().iter().enumerate().take(4) {
                let Ok(found) = &journey.result else { continue };
                assert_straight(&all[from], found.path.poses.iter());
                assert_straight(&all[goals[from]], found.path.poses.iter().rev());
                let alone = Planner::new().plan(&costmap, &trips[from]).unwrap();
                detours += usize::from((alone.length - found.length).abs() > 0.01);
            }
        }
    }
    assert!(detours > 5, "{detours}");
}

#[test]
fn two_approaches_to_one_pose_are_refused() {
    let twins = |backwards| {
        Zones::default()
            .with_stations(vec![station("a", [1.0; 3], true), station("b", [1.0; 3], backwards)])
    };
    assert!(
        twins(true).is_ok() && twins(false).unwrap_err().to_string().contains("another approach")
    );
}

#[test]
fn an_approach_with_a_rounded_yaw_crosses_a_one_way_zone_both_ways() {
    let corners = [[2.0, 4.0], [12.0, 4.0], [12.0, 5.5], [2.0, 5.5]];
    for (options, yaw) in robots()[..2].iter().flat_map(|it| [1.57, 1.571].map(|yaw| (it, yaw))) {
        let dock = station("dock", [7.0, 6.0, yaw], false);
        let road = Zone::new("road", ZoneKind::OneWay(0.0), &corners).unwrap();
        let zones = Zones::new(vec![road]).unwrap().with_stations(vec![dock]).unwrap();
        let dock = &zones.stations()[0];
        let costmap = Costmap::with_zones(walled(14.0, 10.0, &[]), options, &zones).unwrap();
        let outside = Pose::new(3.0, 2.0, 0.0);
        for request in [Request::new(outside, dock.pose), Request::new(dock.pose, outside)] {
            Planner::new().plan(&costmap, &request).unwrap();
        }
    }
}
