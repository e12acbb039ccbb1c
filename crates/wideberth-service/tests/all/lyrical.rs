//! What Nav2 1.5 adds to the costmap's topics and services.

use crate::common::*;
use wideberth_core::Occupancy::{Occupied, Sensed, Unknown};
use wideberth_core::Pose;
use wideberth_service::wire::{self, Topic};
use wideberth_service::*;

const EYE: [f64; 3] = [1.0, 3.0, 0.4];

/// Eastwards from the robot, in steps of 0.5 m.
fn path() -> Vec<Stamped> {
    (0..9).map(|step| at(1.0 + 0.5 * f64::from(step), 3.0)).collect()
}

#[test]
fn a_clearing_that_names_a_layer_spares_the_others() {
    let layer = |topic: &str| {
        let source = format!("{{topic: {topic}, max_obstacle_height: 2.0}}");
        format!("{{plugin: ObstacleLayer, observation_sources: eye, eye: {source}}}")
    };
    let (low, high) = (layer("low"), layer("high"));
    let mut bench = Bench::in_nav2(&format!(
        "plugins: [static_layer, low, high], {MAP}, low: {low}, high: {high}"
    ));
    for (source, x) in [(0, 2.02), (1, 3.02)] {
        bench.see(source, EYE, &[[x, 3.02, 0.4]]);
        bench.see(source, EYE, &[]);
    }
    let layers = bench.service.clearable_layers(&["high".into()]).unwrap();
    bench.send(Event::Clear { area: Area::Everywhere, layers });
    assert_eq!((bench.holds(2.02, 3.02), bench.count(Sensed)), (Sensed, 1));
    for name in ["static_layer", "other"] {
        assert!(bench.service.clearable_layers(&["low".into(), name.into()]).is_err());
    }
}

#[test]
fn each_term_of_a_check_counts() {
    let mut bench = Bench::with_lidar("");
    let areas = [
        ([4.2, 2.9, 4.3, 3.1], Occupied),
        ([1.7, 2.9, 1.8, 3.1], Unknown),
        ([1.2, 3.4, 1.3, 3.5], Occupied),
    ];
    bench.map(grid(6.0, 6.0, Pose::default(), &areas));
    bench.see(0, EYE, &[[3.27, 3.02, 0.4]]);
    let judge = |change: fn(&mut PathCheck)| {
        let mut terms = PathCheck::default();
        change(&mut terms);
        bench.service.unsafe_poses(&path(), &terms).ok()
    };
    assert_eq!(judge(|_| {}), Some(vec![4]));
    assert_eq!(judge(|terms| terms.lookahead = Some(1.9)), Some(vec![]));
    assert_eq!(judge(|terms| terms.lookahead = Some(2.1)), Some(vec![4]));
    assert_eq!(judge(|terms| terms.lists_all = true), Some(vec![4, 5, 6, 7]));
    assert_eq!(judge(|terms| terms.unknown_blocks = true), Some(vec![0]));
    assert_eq!(judge(|terms| terms.max_cost = Some(20)), Some(vec![0]));
    assert_eq!(judge(|terms| terms.layer = Some("static_layer".into())), Some(vec![5]));
    assert_eq!(
        judge(|terms| (terms.layer, terms.lists_all) = (Some("seen".into()), true)),
        Some(vec![4, 5])
    );
    assert_eq!(judge(|terms| terms.layer = Some("other".into())), None);
    let wide = |terms: &mut PathCheck| {
        terms.footprint = Some("[[0.1, 0.5], [-0.1, 0.5], [-0.1, -0.5], [0.1, -0.5]]".into())
    };
    assert_eq!(judge(wide), Some(vec![0]));
    assert_eq!(judge(|terms| terms.footprint = Some("[[0.1]]".into())), None);
}

#[test]
fn a_stamped_footprint_is_heard() {
    let mut bench = Bench::in_nav2(&format!(
        "plugins: [static_layer], {MAP}, subscribe_to_stamped_footprint: true"
    ));
    let inputs = wire::inputs(bench.service.settings());
    let topic = inputs.iter().find(|input| input.name == "global_costmap/footprint").unwrap().topic;
    assert_eq!(topic, Topic::StampedFootprint);
    // The mark of little-endian CDR, a header with the frame "map", and three corners.
    let header = [&[0, 1, 0, 0][..], &[0; 8], &[4, 0, 0, 0], b"map\0", &[3, 0, 0, 0]].concat();
    let corners =
        [0.6_f32, 0.0, 0.0, -0.3, 0.4, 0.0, -0.3, -0.4, 0.0].map(f32::to_le_bytes).concat();
    bench.send(wire::decode(topic, &[header, corners].concat()));
    assert_eq!(bench.service.costmap().unwrap().robot().enclosing_radius(), 0.6);
}
