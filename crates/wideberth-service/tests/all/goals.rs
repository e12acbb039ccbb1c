//! Goals and requests: queues, late results, stale transforms and jumps in time.

use crate::common::*;
use wideberth_core::{Point2, Pose};
use wideberth_service::*;
use wideberth_settings::{Level, Value};

const PILLAR: Box2 = [2.5, 2.5, 3.5, 3.5];

fn verdicts(bench: &Bench) -> Vec<(u64, String)> {
    let verdict =
        |answer: &Answer| answer.result.as_ref().map_or_else(Refusal::to_string, |_| "ok".into());
    bench.replies.iter().map(|(id, answer)| (*id, verdict(answer))).collect()
}

fn start_of_last_route(bench: &Bench) -> Option<Point2<f64>> {
    Some(bench.routes.last()?.result.as_ref().ok()?.path.poses[0].position)
}

#[test]
fn a_second_goal_waits_for_the_search_and_a_third_takes_its_place() {
    let mut bench = Bench::in_nav2("plugins: [static_layer]");
    bench.holds_searches = true;
    (0..3).for_each(|_| _ = bench.ask(5.0, 3.0));
    assert_eq!([0; 3].map(|_| bench.finish_searches()), [1, 1, 0]);
    assert_eq!(
        verdicts(&bench),
        [(2, "preempted by a newer goal".into()), (1, "ok".into()), (3, "ok".into())]
    );
}

#[test]
fn a_goal_that_waits_for_the_costmap_is_preempted() {
    let mut bench = Bench::without_map("plugins: [static_layer]", "");
    (0..2).for_each(|_| _ = bench.ask(5.0, 3.0));
    bench.map(room(&[]));
    assert_eq!(verdicts(&bench), [(1, "preempted by a newer goal".into()), (2, "ok".into())]);
}

#[test]
fn cancelling_a_search_gives_the_next_goal_its_turn() {
    let mut bench = Bench::in_nav2("plugins: [static_layer]");
    bench.holds_searches = true;
    (0..2).for_each(|_| _ = bench.ask(5.0, 3.0));
    bench.send(Event::Cancel { id: 1 });
    bench.finish_searches();
    assert_eq!(verdicts(&bench), [(2, "ok".into())]);
}

#[test]
fn a_request_whose_every_path_is_overtaken_is_given_up() {
    let mut bench = Bench::in_nav2("plugins: [static_layer]");
    bench.holds_searches = true;
    let id = bench.ask(5.0, 3.0);
    for door in [1.0, 4.0].into_iter().cycle().take(20) {
        assert!(bench.reply(id).is_none());
        bench.map(room(&[[3.0, 0.0, 3.1, door], [3.0, door + 1.0, 3.1, 6.0]]));
        bench.finish_searches();
    }
    assert!(bench.reply(id).unwrap().message.contains("changed under every path"));
}

#[test]
fn the_late_result_of_a_replaced_goal_is_never_published() {
    let mut bench = Bench::in_nav2("plugins: [static_layer]");
    bench.holds_searches = true;
    bench.send(Event::Goal { robot: 0, pose: at(5.0, 3.0) });
    bench.send(Event::Goal { robot: 0, pose: at(5.0, 5.0) });
    bench.searches.reverse();
    assert_eq!((bench.finish_searches(), bench.routes.len()), (2, 1));
    assert_eq!(bench.routes[0].ends.unwrap()[1].position, Point2::new(5.0, 5.0));
}

#[test]
fn a_goal_waits_for_its_transform_as_long_as_is_tolerated() {
    let mut bench = Bench::in_nav2("plugins: [static_layer]");
    for (id, frame) in [(1, "late"), (2, "never")] {
        let ask =
            Ask { goals: vec![Stamped::flat(frame, Pose::new(1.0, 0.0, 0.5))], ..Ask::default() };
        bench.send(Event::Request { id, queue: None, ask });
    }
    bench.wait(0.25);
    bench.place("late", [4.0, 3.0, 0.0], std::f64::consts::FRAC_PI_2);
    let goal = bench.reply(1).unwrap().ends.unwrap()[1];
    assert!(
        (goal.position - Point2::new(4.0, 4.0)).norm() < 1e-9 && (goal.yaw - 2.0708).abs() < 1e-4
    );
    assert!(bench.reply(2).is_none());
    bench.wait(0.05);
    assert_eq!(bench.reply(2).unwrap().message, "TF does not know the frame \"never\"");
}

#[test]
fn a_moving_robot_gets_a_new_path_each_period_until_its_transform_is_stale() {
    let mut bench = Bench::alone("");
    bench.map(room(&[PILLAR]));
    bench.link("map", "base_link", Some(100.0), [1.0, 3.0, 0.0], 0.0);
    bench.send(Event::Goal { robot: 0, pose: at(5.0, 3.0) });
    bench.link("map", "base_link", Some(100.5), [1.0, 2.0, 0.0], 0.0);
    bench.wait(0.95);
    assert_eq!(bench.routes.len(), 1);
    bench.wait(4.0);
    assert_eq!((bench.routes.len(), start_of_last_route(&bench)), (2, Some(Point2::new(1.0, 2.0))));
    bench.wait(1.0);
    assert!(bench.routes[2].message.contains("is stale"));
    bench.link("map", "base_link", Some(106.0), [1.0, 1.0, 0.0], 0.0);
    bench.wait(0.3);
    assert_eq!(start_of_last_route(&bench), Some(Point2::new(1.0, 1.0)));
}

#[test]
fn after_time_jumps_back_a_goal_waits_for_the_robots_new_pose() {
    let mut bench = Bench::alone("");
    bench.map(room(&[]));
    bench.send(Event::InitialPose { robot: 0, pose: at(1.0, 1.0) });
    bench.link("map", "base_link", Some(100.0), [1.0, 3.0, 0.0], 0.0);
    bench.send(Event::Goal { robot: 0, pose: at(5.0, 3.0) });
    bench.now.ros = seconds(5.0);
    bench.wait(2.0);
    assert!(bench.logged(Level::Warn, "time jumped back by 95.0 s"));
    assert!(
        bench.routes.len() > 1 && bench.routes[1..].iter().all(|answer| answer.result.is_err())
    );
    bench.link("map", "base_link", Some(7.0), [2.0, 3.0, 0.0], 0.0);
    bench.wait(0.3);
    assert_eq!(start_of_last_route(&bench), Some(Point2::new(2.0, 3.0)));
}

#[test]
fn a_goal_inside_a_wall_ends_on_the_robots_side() {
    let mut bench = Bench::without_map("plugins: [static_layer]", "GridBased.tolerance: 0.5");
    bench.map(room(&[[2.5, 2.25, 2.55, 3.75]]));
    assert!(bench.plan(2.54, 3.02).unwrap().path.poses.last().unwrap().position.x < 2.5);
    bench.map(room(&[[3.0, 1.0, 3.2, 5.0]]));
    assert!(bench.plan(3.18, 3.0).unwrap().path.poses.last().unwrap().position.x < 2.8);
    bench.map(room(&[[3.0, 0.0, 3.2, 6.0], [3.4, 0.0, 6.0, 6.0]]));
    for x in [3.18, 3.25] {
        assert!(bench.plan(x, 3.0).unwrap().path.poses.last().unwrap().position.x < 2.8);
    }
}

#[test]
fn a_new_radius_or_footprint_reaches_the_next_plan() {
    let mut bench = Bench::in_nav2("plugins: [static_layer]");
    bench.map(room(&[[3.0, 0.0, 3.1, 2.7], [3.0, 3.3, 3.1, 6.0]]));
    bench.service.change_costmap_settings([("robot_radius".into(), Value::Float(0.35))]).unwrap();
    assert!(bench.plan(5.0, 3.0).is_err());
    bench.send(Event::Footprint(vec![[0.2, 0.0], [-0.1, 0.1], [-0.1, -0.1]]));
    assert!(bench.plan(5.0, 3.0).is_ok());
    bench.send(Event::Footprint(Vec::new()));
    assert!(bench.logged(Level::Error, "no corners"));
    assert!(bench.plan(5.0, 3.0).unwrap_err().to_string().contains("footprint"));
    bench.send(Event::Footprint(vec![[0.2, 0.0], [-0.1, 0.1], [-0.1, -0.1]]));
    assert!(bench.plan(5.0, 3.0).is_ok());
}

#[test]
fn a_path_is_judged_by_the_profile_that_planned_it() {
    let profiles = "planner_plugins: [wide, slim], wide.radius: 0.4";
    let mut bench = Bench::without_map("plugins: [static_layer]", profiles);
    bench.map(room(&[]));
    bench.plan(5.0, 3.0).unwrap();
    bench.map(room(&[[3.0, 0.0, 3.1, 2.7], [3.0, 3.3, 3.1, 6.0]]));
    let check = |x| bench.first_unsafe_pose(&[at(1.0, 3.0), at(x, 3.0)]).unwrap();
    assert_eq!((check(5.0), check(4.0)), (Some(0), None));
}

#[test]
fn a_path_is_sent_again_only_when_it_changes() {
    let mut bench = Bench::alone("observation_sources: scan");
    bench.map(room(&[[2.5, 2.5, 3.5, 3.5]]));
    bench.place("base_link", [1.0, 3.2, 0.0], 0.0);
    bench.send(Event::Goal { robot: 0, pose: at(5.0, 3.2) });
    // Each scan clears the last one's mark, which may have opened a way.
    let mut flicker = |scans: u32| {
        for scan in 0..scans {
            bench.see(0, [1.0, 3.2, 0.2], &[[1.0, 2.3 - 0.1 * f64::from(scan % 2), 0.2]]);
            bench.wait(0.1);
        }
        bench.routes.len()
    };
    let settled = flicker(4);
    assert_eq!(flicker(20), settled);
    bench.map(room(&[[2.5, 2.5, 3.5, 6.0]]));
    assert!(bench.routes.len() > settled);
}

#[test]
fn a_goal_that_is_withdrawn_is_planned_no_more() {
    let mut bench = Bench::alone("");
    bench.map(room(&[]));
    bench.place("base_link", [1.0, 3.0, 0.0], 0.0);
    bench.send(Event::Goal { robot: 0, pose: at(5.0, 3.0) });
    bench.send(Event::CancelGoal { robot: 0 });
    bench.map(room(&[[2.5, 2.5, 3.5, 3.5]]));
    bench.place("base_link", [1.0, 4.0, 0.0], 0.0);
    bench.wait(3.0);
    assert_eq!(bench.routes.len(), 1);
}

#[test]
fn a_pose_is_seen_from_above_unless_it_is_not_a_number() {
    let turned =
        Stamped::new("map", seconds(0.0), [1.0, 2.0, 3.0], [0.0, 0.0, 1.0, 1.0]).planar().unwrap();
    assert!(
        (turned.position - Point2::new(1.0, 2.0)).norm() < 1e-12
            && (turned.yaw - std::f64::consts::FRAC_PI_2).abs() < 1e-12
    );
    assert_eq!(
        Stamped::new("map", seconds(0.0), [f64::NAN; 3], [0.0, 0.0, 0.0, 1.0]).planar(),
        None
    );
}

#[test]
fn a_route_that_returns_beside_itself_is_invalid_when_its_far_end_is_blocked() {
    let mut bench = Bench::in_nav2("plugins: [static_layer]");
    bench.place("base_link", [1.0, 3.06, 0.0], 0.0);
    let out = (0..=80).map(|step| at(1.0 + 0.05 * f64::from(step), 3.0));
    let back = (0..=80).map(|step| at(5.0 - 0.05 * f64::from(step), 3.1));
    let route: Vec<_> = out.chain(back).collect();
    bench.wait(0.1);
    assert_eq!(bench.first_unsafe_pose(&route).unwrap(), None);
    bench.map(room(&[[4.8, 2.5, 5.2, 3.5]]));
    assert!(bench.first_unsafe_pose(&route).unwrap().is_some());
}

#[test]
fn a_withdrawn_path_is_not_taken_for_safe_when_its_replan_runs_out_of_time() {
    let mut bench = Bench::alone("timeout: 1.0");
    bench.place("base_link", [1.0, 3.0, 0.0], 0.0);
    bench.map(room(&[]));
    bench.send(Event::Goal { robot: 0, pose: at(5.0, 3.0) });
    let no_time = [("timeout".into(), wideberth_settings::Value::Float(1e-9))];
    bench.service.change_settings(no_time).unwrap();
    bench.wait(0.5);
    assert!(bench.routes.last().unwrap().result.is_ok());
    bench.holds_searches = true;
    bench.map(room(&[[3.0, 2.0, 3.1, 4.0]]));
    bench.wait(1.0);
    bench.finish_searches();
    let verdict = bench.routes.last().unwrap().result.as_ref().map_err(Refusal::name);
    assert_eq!(verdict.err(), Some("timeout"));
}
