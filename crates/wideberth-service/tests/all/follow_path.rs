//! What a robot's controller is sent. These robots drive their paths, and only a test turns them.

use std::f64::consts::FRAC_PI_2;

use crate::common::*;
use crate::site::*;
use wideberth_core::*;
use wideberth_service::*;

fn with_controllers(walls: &[Box2], starts: &[[f64; 2]]) -> Site {
    let starts: Vec<Point> = starts.iter().map(|&at| at.into()).collect();
    Site::new(walled(8.0, 5.0, walls), &starts, "follow_path: true, observation_sources: []")
}

fn last_sent(site: &Site, robot: usize) -> &[Pose] {
    &site.released.iter().rfind(|sent| sent.0 == robot).unwrap().1
}

/// What is sent next.
fn finish(site: &mut Site) -> Vec<Pose> {
    site.send(Event::Controller { robot: 0, report: ControllerReport::Finished });
    site.step();
    last_sent(site, 0).to_vec()
}

fn has_arrived(site: &Site) -> bool {
    site.service.trip(0).unwrap().progress == Progress::Arrived
}

#[test]
fn a_path_is_sent_until_it_is_taken_then_afresh_and_again_if_the_controller_gives_up() {
    let mut site = with_controllers(&[], &[[1.0, 1.0]]);
    site.robots[0].frozen = 60.0;
    site.go(0, Point::new(3.0, 1.0));
    site.run(3.0);
    assert_eq!(site.released.len(), 3);
    for report in [ControllerReport::Accepted, ControllerReport::Failed] {
        site.released.clear();
        site.send(Event::Controller { robot: 0, report });
        site.run(0.25);
        assert_eq!(site.released.len(), 0);
        site.run(0.55);
        assert_eq!(site.released.len(), 1);
    }
}

#[test]
fn a_round_robot_turns_to_its_way_then_drives_it_and_turns_where_it_stops() {
    let mut site = with_controllers(&[], &[[1.0, 1.0]]);
    site.go(0, Point::new(1.0, 3.0));
    site.run(0.9);
    let [turn] = last_sent(&site, 0) else { panic!("it drives off sideways") };
    assert!(turn.position == Point::new(1.0, 1.0) && (FRAC_PI_2..2.6).contains(&turn.yaw));

    site.robots[0].yaw = 1.4;
    site.step();
    assert!((last_sent(&site, 0)[0].yaw - FRAC_PI_2).abs() < 0.05);
    let path = finish(&mut site);
    let end = path[path.len() - 1];
    assert!(end.position == Point::new(1.0, 3.0) && (end.yaw - FRAC_PI_2).abs() < 0.05);
    let metres_to = |index: usize| (path[index].position - path[0].position).norm();
    assert!(metres_to(20) < 0.25 && metres_to(50) > 1.0);

    site.run(1.85);
    site.robots[0].frozen = 60.0;
    let stopped = site.robots[0].at;
    assert!((0.1..0.25).contains(&(stopped - end.position).norm()), "{stopped}");
    assert!(matches!(finish(&mut site)[..], [turn] if turn.position == stopped && turn.yaw < -0.5));
    site.robots[0].yaw = 0.2;
    site.step();
    assert_eq!(last_sent(&site, 0), [Pose::new(stopped.x, stopped.y, 0.0)]);
    assert!(!has_arrived(&site));
    finish(&mut site);
    assert!(has_arrived(&site));
}

#[test]
fn a_last_turn_goes_on_through_the_rounds_for_others_and_a_silence() {
    for goal in [[3.0, 1.0], [1.0, 1.0]] {
        let mut site = with_controllers(&[], &[[1.0, 1.0], [1.0, 4.0]]);
        site.go(0, goal.into());
        site.robots[0].yaw = if goal[0] == 1.0 { 2.0 } else { 0.0 };
        site.run(3.0);
        site.robots[0].yaw = 2.0;
        site.go(1, Point::new(5.0, 4.0));
        site.robots[0].silent = site.time + 6.0;
        site.run(12.0);
        assert!(!has_arrived(&site));
        assert_eq!(last_sent(&site, 0), [Pose::new(goal[0], goal[1], 0.0)]);
        finish(&mut site);
        assert!(has_arrived(&site));
    }
}

#[test]
fn a_shape_turns_first_only_at_the_place_where_that_is_planned() {
    let shape = "footprint: '[[0.4,0.2],[0.4,-0.2],[-0.4,-0.2],[-0.4,0.2]]'";
    let parameters = format!("follow_path: true, observation_sources: [], {shape}");
    let mut site = Site::new(walled(8.0, 5.0, &[]), &[Point::new(4.0, 1.0)], &parameters);
    site.robots[0].frozen = 60.0;
    site.go(0, Point::new(4.0, 4.0));
    site.run(0.9);
    assert_eq!(last_sent(&site, 0).len(), 1);
    site.robots[0].at.x -= 0.06;
    site.run(1.5);
    assert!(last_sent(&site, 0).len() > 1);
}

#[test]
fn a_path_ends_in_sight_while_its_goal_is_near_but_round_a_corner() {
    let mut site = with_controllers(&[[0.0, 1.45, 3.0, 1.55]], &[[2.5, 0.75]]);
    site.robots[0].frozen = 60.0;
    site.go(0, Point::new(2.9, 2.0));
    site.run(0.9);
    let end = *last_sent(&site, 0).last().unwrap();
    let metres = (end.position - site.robots[0].at).norm();
    assert!(metres > 1.4 || metres > 0.5 && end.position.y < 1.3, "{end:?}");
    finish(&mut site);
    assert!(finish(&mut site).len() > 1 && !has_arrived(&site));
}

#[test]
fn a_stalled_robot_is_sent_one_short_step_until_it_makes_headway() {
    let mut site = with_controllers(&[], &[[1.0, 1.0]]);
    site.robots[0].frozen = site.time + 3.0;
    site.go(0, Point::new(7.0, 1.0));
    let metres_after = |site: &mut Site, seconds: f64| {
        site.run(seconds);
        Path::new(last_sent(site, 0).to_vec()).length()
    };
    assert!(metres_after(&mut site, 0.9) > 2.0);
    assert!((0.3..0.5).contains(&metres_after(&mut site, 2.0)));
    assert!(metres_after(&mut site, 1.5) > 2.0);
}

#[test]
fn a_robot_that_must_wait_turns_to_its_way_meanwhile() {
    let corridor = [[0.0, 0.0, 8.0, 0.5], [0.0, 1.4, 8.0, 5.0]];
    let mut site = with_controllers(&corridor, &[[6.0, 0.95], [5.3, 0.95]]);
    site.robots[1].frozen = 60.0;
    site.go(1, Point::new(1.0, 0.95));
    site.run(1.0);
    site.go(0, Point::new(3.0, 0.95));
    site.run(0.9);
    assert!(
        matches!(last_sent(&site, 0), [turn] if turn.position.x == 6.0 && turn.yaw.abs() > 2.8)
    );
}

#[test]
fn a_goal_that_is_given_twice_is_reached_and_a_withdrawal_stops_the_last_turn() {
    let mut site = with_controllers(&[], &[[1.0, 1.0]]);
    for seconds in [1.0, 4.0] {
        site.go(0, Point::new(4.0, 1.0));
        site.run(seconds);
    }
    finish(&mut site);
    assert!(has_arrived(&site));
    site.go(0, Point::new(6.0, 1.0));
    site.run(4.0);
    site.send(Event::CancelGoal { robot: 0 });
    site.run(3.0);
    assert!(last_sent(&site, 0).is_empty());
}

#[test]
fn a_stuck_robot_retreats_from_the_wall_and_then_goes_on() {
    let mut site = with_controllers(&[], &[[1.0, 0.25]]);
    site.robots[0].frozen = 16.0;
    site.go(0, Point::new(6.0, 0.25));
    while site.robots[0].goal.is_some() {
        assert!(site.time < 40.0);
        site.run(1.0);
        if last_sent(&site, 0).len() == 1 {
            finish(&mut site);
        }
    }
    let ends = site.released.iter().filter_map(|(_, poses)| poses.last());
    assert!(ends.into_iter().any(|end| (end.position - Point::new(1.0, 0.75)).norm() < 1e-6));
}
