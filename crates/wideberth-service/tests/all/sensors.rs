//! What sensors mark and clear, and how long goals wait for them.

use crate::common::*;
use nalgebra::Point3;
use wideberth_core::{Occupancy::*, Point2, Pose};
use wideberth_service::*;
use wideberth_settings::{Level, Value};

const EYE: [f64; 3] = [1.0, 3.0, 0.4];
const BOARD: Box2 = [3.0, 2.5, 3.05, 3.5];

fn board() -> Vec<[f64; 3]> {
    face(3.02, 2.51, 3.49, 0.4)
}

fn far_wall() -> Vec<[f64; 3]> {
    face(5.92, 0.5, 5.5, 0.4)
}

#[test]
fn a_low_box_that_a_camera_saw_stays_when_a_lidar_sweeps_over_it() {
    let apart = format!(
        "plugins: [static_layer, low, high], \
         low: {{plugin: ObstacleLayer, observation_sources: camera, camera: {CAMERA}}}, \
         high: {{plugin: ObstacleLayer, observation_sources: lidar, lidar: {LIDAR}}}"
    );
    let together = format!(
        "plugins: [static_layer, both], \
         both: {{plugin: VoxelLayer, observation_sources: camera lidar, camera: {CAMERA}, lidar: {LIDAR}}}"
    );
    for layers in [apart, together] {
        let mut bench = Bench::in_nav2(&layers);
        bench.see(0, [1.0, 3.0, 0.3], &face(3.02, 2.51, 3.49, 0.12));
        bench.see(0, [1.0, 3.0, 0.3], &[]);
        bench.see(1, EYE, &far_wall());
        assert!(bench.avoids(BOARD), "{layers}");
        bench.see(0, [1.0, 3.0, 0.15], &face(5.92, 0.5, 5.5, 0.05));
        assert_eq!(bench.count(Sensed), 0, "the camera sees that it has gone");
    }
}

#[test]
fn a_slow_sensor_keeps_its_obstacles_in_a_layer_that_a_fast_one_sweeps() {
    let mut bench = Bench::in_nav2(&format!(
        "plugins: [static_layer, both], \
         both: {{plugin: ObstacleLayer, observation_sources: camera lidar, camera: {CAMERA}, lidar: {LIDAR}}}"
    ));
    bench.see(0, EYE, &board());
    (0..5).for_each(|_| bench.see(1, EYE, &far_wall()));
    assert!(bench.avoids(BOARD));
    bench.see(0, EYE, &[]);
    assert_eq!(bench.count(Sensed), 0);
}

#[test]
fn clearing_under_the_robot_uses_its_true_outline() {
    let mut bench = Bench::with_lidar(
        "footprint: '[[0.45, 0.15], [0.45, -0.15], [-0.45, -0.15], [-0.45, 0.15]]'",
    );
    bench.see(0, EYE, &[[1.02, 3.32, 0.4], [1.43, 3.13, 0.4], [0.57, 2.87, 0.4]]);
    assert_eq!((bench.holds(1.02, 3.32), bench.count(Sensed)), (Sensed, 1));
    let across = [at(1.0, 3.0), at(1.0, 5.0)];
    assert!(bench.first_unsafe_pose(&across).unwrap().is_some());
    bench.place("base_link", [1.0, 3.0, 0.0], 1.57);
    bench.wait(0.25);
    assert_ne!(bench.holds(1.02, 3.32), Sensed, "turned, the robot stands on it");
}

#[test]
fn a_board_stays_while_the_robot_backs_out_of_marking_range() {
    let mut bench = Bench::with_lidar("");
    for step in 0..=16 {
        let x = 1.02 - 0.05 * f64::from(step);
        bench.place("base_link", [x, 3.0, 0.0], 0.0);
        bench.see(0, [x, 3.0, 0.4], &face(3.02, 2.01, 3.99, 0.4));
        assert_eq!(bench.count(Sensed), 40, "at x = {x}");
    }
}

#[test]
fn marks_stay_where_they_are_while_the_map_shifts() {
    let mut bench = Bench::with_lidar("");
    bench.see(
        0,
        EYE,
        &[face(3.0205, 1.5055, 2.6955, 0.4), face(3.0205, 3.3055, 4.4955, 0.4)].concat(),
    );
    bench.see(0, EYE, &[]);
    for step in 1..=20 {
        let shift = 0.013 * f64::from(step);
        bench.map(grid(6.0, 6.0, Pose::new(-shift, -shift, 0.0), &[]));
        assert!((48..=52).contains(&bench.count(Sensed)), "{} at step {step}", bench.count(Sensed));
        assert_eq!([bench.holds(3.0205, 2.6955), bench.holds(3.0205, 3.3055)], [Sensed; 2]);
        assert!(bench.plan(5.0, 3.0).unwrap().length < 4.1, "the gap is shut at step {step}");
    }
}

#[test]
fn what_was_sensed_does_not_haunt_another_map() {
    let first_floor = || room(&[[0.0, 0.0, 6.0, 0.2], [0.0, 5.8, 6.0, 6.0]]);
    let mut bench = Bench::with_lidar("");
    bench.map(first_floor());
    bench.see(0, EYE, &board());
    bench.map(first_floor());
    assert_eq!(bench.count(Sensed), 20);
    bench.map(room(&[[0.0, 1.0, 6.0, 1.2], [0.0, 4.8, 6.0, 5.0]]));
    assert!(bench.count(Sensed) == 0 && bench.logged(Level::Warn, "another place"));
}

#[test]
fn ranges_and_rays_start_at_the_sensor_frame() {
    let mut bench = Bench::with_lidar("seen.lidar.sensor_frame: camera");
    bench.place("camera", EYE, 0.0);
    let mut report = |points: Vec<[f64; 3]>| {
        let mut observation = Observation::new("map", seconds(0.0));
        observation.hits = points.into_iter().map(|point| Point3::from(point).cast()).collect();
        bench.send(Event::Observation { source: 0, observation });
        bench.count(Sensed)
    };
    assert_eq!((report(board()), report(far_wall())), (20, 0));
}

#[test]
fn a_silent_sensor_makes_a_goal_wait_and_is_named() {
    let mut bench = Bench::with_lidar("seen.lidar.expected_update_rate: 1.0");
    bench.see(0, EYE, &[]);
    assert!(bench.plan(5.0, 3.0).is_ok());
    bench.wait(3.0);
    let began = bench.now.steady;
    let refusal = bench.plan(5.0, 3.0).unwrap_err();
    assert!(
        refusal.nav2_code(false) == wideberth_nav2::ErrorCode::Timeout
            && refusal.to_string().contains("the sensor on scan"),
        "{refusal}"
    );
    assert_eq!(bench.now.steady - began, seconds(1.0));
    assert!(bench.first_unsafe_pose(&[at(1.0, 3.0)]).is_err());
    assert!(bench.service.health().summary.contains("the sensor on scan"));

    let id = bench.ask(5.0, 3.0);
    bench.wait(0.5);
    bench.see(0, EYE, &board());
    assert!(distance(bench.reply(id).unwrap().result.as_ref().unwrap(), BOARD) > 0.219);
}

#[test]
fn an_input_that_never_arrives_is_warned_of_once_and_diagnosed() {
    let mut bench = Bench::alone("observation_sources: scan, keep_out_topic: zones");
    bench.map(room(&[]));
    bench.wait(4.0);
    assert_eq!(bench.service.health().level, Level::Warn);
    bench.wait(10.0);
    for input in ["the sensor on scan", "the keep-out mask on zones"] {
        assert_eq!(
            bench.log.iter().filter(|line| line.0 == Level::Warn && line.1.contains(input)).count(),
            1
        );
        assert!(bench.service.health().summary.contains(input));
    }
    bench.see(0, EYE, &[]);
    bench.grid(wire::Topic::KeepOut(0), "map", 0.0, room(&[]));
    assert_eq!(bench.service.health().level, Level::Info);
}

#[test]
fn rays_turn_unknown_cells_free_unless_the_method_is_2() {
    for (method, is_found) in [(1, true), (2, false)] {
        let layers = Bench::lidar_layers(&format!("seen.combination_method: {method}"));
        let mut bench = Bench::without_map(&layers, "GridBased.allow_unknown: false");
        bench.map(grid(6.0, 6.0, Pose::default(), &[([2.0, 0.0, 6.0, 6.0], Unknown)]));
        bench.see(0, EYE, &far_wall());
        assert_eq!(bench.plan(3.0, 3.0).is_ok(), is_found);
        assert_eq!(bench.holds(4.5, 3.0), Unknown, "past the rays' range");
    }
}

#[test]
fn a_rolling_window_needs_no_map() {
    let window = "rolling_window: true, width: 12, height: 12, resolution: 0.05, plugins: [seen]";
    let mut bench = Bench::without_map(&Bench::lidar_layers(window), "");
    for shift in [0.0, 100.0] {
        bench.place("base_link", [1.0 + shift, 3.0, 0.0], 0.0);
        bench.see(0, [1.0 + shift, 3.0, 0.4], &face(3.02 + shift, 2.51, 3.49, 0.4));
        let plan = bench.plan(5.0 + shift, 3.0).unwrap();
        assert!(distance(&plan, [3.0 + shift, 2.5, 3.05 + shift, 3.5]) > 0.219);
        assert_eq!(bench.count(Sensed), 20);
    }
}

#[test]
fn a_goal_right_after_a_clearing_waits_for_the_sensor() {
    let centre = Point2::new(3.0, 3.0);
    for area in [Area::Everywhere, Area::Inside(centre, 3.0), Area::Outside(Point2::origin(), 1.0)]
    {
        let mut bench = Bench::with_lidar("");
        bench.see(0, EYE, &board());
        bench.clear(area);
        assert_eq!(bench.count(Sensed), 0);
        let id = bench.ask(5.0, 3.0);
        bench.wait(0.2);
        assert!(bench.reply(id).is_none() && bench.first_unsafe_pose(&[at(1.0, 3.0)]).is_err());
        bench.see(0, EYE, &board());
        assert!(distance(bench.reply(id).unwrap().result.as_ref().unwrap(), BOARD) > 0.219);

        bench.clear(area);
        assert!(bench.avoids(BOARD), "a silent sensor's last report stands");
        bench.see(0, EYE, &[]);
        assert!(bench.avoids(BOARD), "no ray has passed");
        bench.clear(area);
        assert!(!bench.avoids(BOARD));
    }
}

#[test]
fn a_report_that_comes_before_the_map_is_not_lost() {
    let mut bench = Bench::without_map(&Bench::lidar_layers(""), "");
    bench.see(0, EYE, &board());
    bench.wait(2.0);
    bench.map(room(&[]));
    assert!(bench.avoids(BOARD));
}

#[test]
fn persistence_shields_marks_from_rays_for_a_while() {
    let mut bench = Bench::with_lidar("seen.lidar.observation_persistence: 1.0");
    bench.see(0, EYE, &board());
    for expected in [20, 0] {
        bench.wait(0.6);
        bench.see(0, EYE, &far_wall());
        assert_eq!(bench.count(Sensed), expected);
    }
}

#[test]
fn a_layer_that_is_switched_off_and_on_keeps_what_it_saw() {
    let mut bench = Bench::with_lidar("");
    bench.see(0, EYE, &board());
    for enabled in [false, true] {
        bench
            .service
            .change_costmap_settings([("seen.enabled".into(), Value::Bool(enabled))])
            .unwrap();
        assert_eq!(bench.avoids(BOARD), enabled);
    }
}

#[test]
fn a_report_is_placed_by_the_transform_at_its_stamp() {
    let mut bench = Bench::with_lidar("");
    bench.link("map", "turning", Some(100.0), EYE, 0.0);
    let mut observation = Observation::new("turning", seconds(100.25));
    observation.hits.push(Point3::new(2.0, 0.0, 0.0));
    bench.send(Event::Observation { source: 0, observation });
    assert_eq!(bench.count(Sensed), 0, "TF has not reached its stamp");
    bench.link("map", "turning", Some(101.0), [2.0, 3.0, 0.4], 2.0);
    assert_eq!(bench.holds(1.25 + 2.0 * 0.5f64.cos(), 3.0 + 2.0 * 0.5f64.sin()), Sensed);
}

#[test]
fn a_scan_never_erases_the_map() {
    let mut bench = Bench::with_lidar("");
    bench.map(room(&[BOARD]));
    for points in [board(), far_wall()] {
        bench.see(0, EYE, &points);
        assert_eq!((bench.count(Occupied), bench.count(Sensed)), (20, 0));
    }
}

#[test]
fn a_map_whose_walls_moved_keeps_the_newest_reading_and_goals_wait_for_the_next() {
    let floor = |width, wall: f64| {
        grid(
            width,
            6.0,
            Pose::default(),
            &[([0.0, 0.0, 6.0, 0.1], Occupied), ([0.0, wall, 6.0, wall + 0.1], Occupied)],
        )
    };
    for (window, older) in
        [("", Free), ("rolling_window: true, width: 12, height: 12, resolution: 0.05", Sensed)]
    {
        let mut bench = Bench::with_lidar(window);
        bench.map(floor(6.0, 5.9));
        bench.see(0, EYE, &[[1.02, 1.02, 0.4]]);
        bench.see(0, EYE, &board());
        bench.map(floor(6.5, 5.5));
        assert_eq!([bench.holds(3.02, 3.0), bench.holds(1.02, 1.02)], [Sensed, older]);
        let id = bench.ask(5.0, 3.0);
        assert_eq!(bench.reply(id).is_some(), older == Sensed);
    }
}

#[test]
fn a_change_of_the_window_or_the_voxels_loses_nothing() {
    let window = "rolling_window: true, width: 12, height: 12, resolution: 0.05, plugins: [seen], seen.plugin: VoxelLayer";
    let mut bench = Bench::without_map(&Bench::lidar_layers(window), "");
    bench.place("base_link", [51.0, 3.0, 0.0], 0.0);
    bench.see(0, [51.0, 3.0, 0.4], &face(53.02, 2.51, 3.49, 0.4));
    bench.see(0, [51.0, 3.0, 0.4], &[]);
    for (name, value, is_taken) in [
        ("width", Value::Integer(14), true),
        ("seen.z_voxels", Value::Integer(16), false),
        ("global_frame", "odom".into(), false),
    ] {
        assert_eq!(bench.service.change_costmap_settings([(name.into(), value)]).is_ok(), is_taken);
        bench.wait(0.05);
        assert_eq!(
            (bench.count(Sensed), bench.service.costmap().unwrap().geometry().width()),
            (20, 280)
        );
    }
}

#[test]
fn a_sensor_that_tf_never_places_is_diagnosed() {
    let mut bench = Bench::with_lidar("");
    bench.send(Event::Observation {
        source: 0,
        observation: Observation::new("mistyped", seconds(0.0)),
    });
    bench.wait(6.0);
    assert!(bench.service.health().summary.contains("the sensor on scan"));
}
