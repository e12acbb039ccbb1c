//! Maps, their updates and masks: in any frame, and in any order.

use crate::common::*;
use wideberth_core::{Cell, Occupancy::*, Pose};
use wideberth_service::wire::{Duplicates, Topic};
use wideberth_service::*;
use wideberth_settings::Level;

const ZONE: Box2 = [2.5, 2.5, 3.5, 3.5];
const FILTER: &str = "plugins: [static_layer], filters: [zones], zones: {plugin: KeepoutFilter}";
const MASK: Topic = Topic::KeepOut(1);

fn update(bench: &mut Bench, frame: &str, stamp: f64) -> bool {
    let patch = grid(1.0, 1.0, Pose::default(), &[([0.0, 0.0, 1.0, 1.0], Occupied)]);
    let message = PatchMessage::new(frame, seconds(stamp), Cell::new(50, 50), patch);
    bench.send(Event::Patch { topic: Topic::MapUpdate(0), message });
    bench.holds(3.0, 3.0) == Occupied
}

#[test]
fn a_goal_waits_for_the_map_and_then_says_that_none_came() {
    let mut bench = Bench::without_map("plugins: [static_layer]", "");
    assert_eq!(bench.plan(5.0, 3.0).unwrap_err().to_string(), "no map has arrived yet");
    assert_eq!(bench.now.steady, seconds(1.0));
    let id = bench.ask(5.0, 3.0);
    bench.wait(0.9);
    bench.map(room(&[]));
    assert!(bench.reply(id).unwrap().result.is_ok());
}

#[test]
fn a_mapped_speck_under_the_robot_is_free_while_the_robot_is_on_it() {
    for enabled in [true, false] {
        let mut bench = Bench::in_nav2(&format!(
            "plugins: [static_layer], static_layer.footprint_clearing_enabled: {enabled}"
        ));
        bench.map(room(&[[0.95, 2.95, 1.05, 3.05]]));
        assert_eq!(bench.plan(5.0, 3.0).is_ok(), enabled);
        bench.place("base_link", [4.0, 3.0, 0.0], 0.0);
        bench.wait(0.25);
        assert_eq!(bench.holds(1.0, 3.0), Occupied);
    }
}

#[test]
fn a_further_map_is_waited_for_and_erases_no_wall() {
    for use_maximum in [true, false] {
        let mut bench = Bench::without_map(
            &format!(
                "plugins: [static_layer, more], more: {{plugin: StaticLayer, map_topic: racks}}, use_maximum: {use_maximum}"
            ),
            "",
        );
        bench.map(room(&[[0.0, 0.0, 1.0, 1.0]]));
        assert!(bench.plan(5.0, 3.0).unwrap_err().to_string().contains("the map on racks"));
        bench.grid(Topic::Map(1), "map", 0.0, room(&[ZONE]));
        assert!(bench.avoids(ZONE));
        assert_eq!(bench.holds(0.5, 0.5), Occupied);
    }
}

#[test]
fn a_mask_in_another_frame_is_waited_for_and_follows_its_frame() {
    let mut bench = Bench::in_nav2(FILTER);
    assert!(bench.plan(5.0, 3.0).unwrap_err().to_string().contains("the keep-out mask"));
    bench.grid(MASK, "site", 0.0, room(&[[0.0, 0.0, 1.0, 1.0]]));
    assert!(bench.plan(5.0, 3.0).unwrap_err().to_string().contains("\"site\""));
    bench.place("site", [3.5, 2.5, 0.0], std::f64::consts::FRAC_PI_2);
    assert!(bench.avoids(ZONE));
    assert_eq!(bench.count(KeepOut), 400);
    bench.place("site", [0.0, 0.0, 0.0], 0.0);
    assert!(!bench.avoids(ZONE) && bench.holds(0.5, 0.5) == KeepOut);
}

#[test]
fn a_mask_may_come_before_a_map_whose_frame_is_not_the_global_one() {
    let mut bench = Bench::without_map(FILTER, "");
    bench.link("floor2", "map", None, [0.0; 3], 0.0);
    bench.grid(MASK, "floor2", 0.0, room(&[ZONE]));
    bench.grid(Topic::Map(0), "floor2", 0.0, room(&[]));
    assert!(bench.avoids(ZONE));
    bench.service.enable_layer("zones", false).unwrap();
    assert!(!bench.avoids(ZONE));
}

#[test]
fn a_graded_mask_is_a_cost() {
    let (mut bench, lane) = (Bench::in_nav2(FILTER), [2.0, 2.6, 4.0, 3.4]);
    bench.grid(MASK, "map", 0.0, grid(6.0, 6.0, Pose::default(), &[(lane, Terrain(50))]));
    assert!(distance(&bench.plan(5.0, 3.0).unwrap(), [2.05, 2.65, 3.95, 3.35]) > 0.0);
}

#[test]
fn leaving_a_keep_out_zone_is_no_licence_to_cross_a_wall() {
    let mut bench = Bench::without_map(FILTER, "leave_keep_out: true");
    bench.map(room(&[[1.5, 2.0, 1.55, 4.0]]));
    bench.grid(MASK, "map", 0.0, room(&[[0.0, 2.0, 2.5, 4.0]]));
    let check = |to: Stamped| bench.first_unsafe_pose(&[at(1.0, 3.0), to]).unwrap();
    assert_eq!((check(at(5.0, 3.0)), check(at(1.0, 5.0))), (Some(0), None));

    bench.send(Event::Goal { robot: 0, pose: at(1.0, 5.0) });
    let wall = [0.7, 3.5, 1.3, 3.55];
    assert_eq!(distance(bench.routes[0].result.as_ref().unwrap(), wall), 0.0);
    bench.map(room(&[wall]));
    assert!(distance(bench.routes.last().unwrap().result.as_ref().unwrap(), wall) > 0.219);
}

#[test]
fn an_update_for_another_map_is_dropped_with_its_cause() {
    let mut bench = Bench::in_nav2("plugins: [static_layer]");
    bench.grid(Topic::Map(0), "map", 50.0, room(&[]));
    assert!(!update(&mut bench, "map", 49.0) && bench.logged(Level::Error, "older than the map"));
    assert!(
        !update(&mut bench, "odom", 50.0) && bench.logged(Level::Error, "in the frame \"odom\"")
    );
    bench.send(Event::Malformed { topic: Topic::Map(0), cause: "it is empty".into() });
    assert!(
        !update(&mut bench, "map", 51.0) && bench.logged(Level::Error, "a map that was refused")
    );
    assert!(bench.service.health().summary.contains("the last one was refused"));
    bench.grid(Topic::Map(0), "map", 52.0, room(&[]));
    assert!(bench.count(Occupied) == 0 && update(&mut bench, "", 0.0));
}

#[test]
fn an_update_that_overtook_its_map_is_not_lost() {
    let mut bench = Bench::in_nav2("plugins: [static_layer]");
    bench.grid(Topic::Map(0), "map", 50.0, room(&[]));
    assert!(update(&mut bench, "map", 61.0));
    bench.grid(Topic::Map(0), "map", 60.0, room(&[]));
    assert_eq!(bench.holds(3.0, 3.0), Occupied);
    bench.grid(Topic::Map(0), "map", 62.0, room(&[]));
    assert_eq!(bench.count(Occupied), 0);
}

#[test]
fn a_waiting_robot_leaves_a_route_that_became_dear() {
    let (mut bench, pillar) = (Bench::alone(""), ([2.5, 2.0, 3.5, 4.5], Occupied));
    bench.map(grid(6.0, 6.0, Pose::default(), &[pillar]));
    bench.send(Event::InitialPose { robot: 0, pose: at(1.0, 3.0) });
    bench.send(Event::Goal { robot: 0, pose: at(5.0, 3.0) });
    let below = [2.5, 0.0, 3.5, 2.0];
    assert_eq!(distance(bench.routes[0].result.as_ref().unwrap(), below), 0.0);
    bench.map(grid(6.0, 6.0, Pose::default(), &[pillar, (below, Terrain(90))]));
    assert!(distance(bench.routes.last().unwrap().result.as_ref().unwrap(), below) > 0.2);
}

/// Which messages are let through. Upper case is the latched subscription.
fn let_through(heard: &str, is_stamped: bool) -> String {
    let mut duplicates = Duplicates::default();
    let mut is_new = |letter: &char| {
        let number = letter.to_ascii_lowercase() as u8;
        let message = [
            0,
            1,
            0,
            0,
            if is_stamped { number } else { 0 },
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            1,
            0,
            0,
            0,
            0,
            number,
        ];
        duplicates.is_new(seconds(0.0), letter.is_uppercase(), &message)
    };
    heard.chars().filter(&mut is_new).collect::<String>().to_lowercase()
}

#[test]
fn a_message_that_both_subscriptions_hear_is_applied_once_and_in_order() {
    for (heard, applied) in [
        ("AaBb", "ab"),
        ("ABab", "ab"),
        ("aABb", "ab"),
        ("AbB", "ab"),
        ("AaAa", "aa"),
        ("abc", "abc"),
    ] {
        assert_eq!([let_through(heard, true), let_through(heard, false)], [applied; 2], "{heard}");
    }
    assert_eq!(let_through("Bab", true), "b");
    assert!(let_through("Bab", false).ends_with('b'));
    assert_eq!(let_through("ABAba", false), "aba");
}

#[test]
fn goals_wait_for_the_mask_of_a_newly_announced_topic() {
    let mut bench = Bench::in_nav2(FILTER);
    bench.grid(MASK, "map", 0.0, room(&[]));
    bench.send(Event::Announced(MASK));
    assert!(bench.plan(5.0, 3.0).unwrap_err().to_string().contains("the keep-out mask"));
    bench.grid(MASK, "map", 0.0, room(&[ZONE]));
    assert!(bench.avoids(ZONE));
}

#[test]
fn a_graded_mask_covers_unknown_cells_only_where_those_are_free() {
    for (tracks_unknown, cell) in [(true, Unknown), (false, Terrain(90))] {
        let mut bench = Bench::in_nav2(&format!("{FILTER}, track_unknown_space: {tracks_unknown}"));
        bench.map(grid(6.0, 6.0, Pose::default(), &[([0.0, 0.0, 6.0, 6.0], Unknown)]));
        bench.grid(MASK, "map", 0.0, grid(6.0, 6.0, Pose::default(), &[(ZONE, Terrain(90))]));
        assert_eq!([bench.holds(3.0, 3.0), bench.holds(5.0, 5.0)], [cell, Unknown]);
        assert_eq!(
            wideberth_nav2::cost::of_cell(bench.service.costmap().unwrap(), Cell::new(100, 100))
                == Some(255),
            tracks_unknown
        );
    }
}

#[test]
fn a_wall_that_slam_is_not_quite_sure_of_is_a_wall_unless_the_values_are_costs() {
    let map = grid(6.0, 6.0, Pose::default(), &[([3.0, 0.0, 3.05, 5.0], Terrain(85))]);
    for (mut bench, is_a_wall) in [
        (Bench::alone(""), true),
        (Bench::without_map("plugins: [static_layer]", ""), true),
        (Bench::alone("lethal_threshold: 100"), false),
    ] {
        bench.place("base_link", [1.0, 3.0, 0.0], 0.0);
        bench.map(map.clone());
        assert_eq!(bench.holds(3.02, 3.0) == Occupied, is_a_wall);
        assert_eq!(bench.avoids([3.0, 0.0, 3.05, 5.0]), is_a_wall);
    }
}
