//! Zones in the service.

use crate::common::*;
use wideberth_core::*;
use wideberth_service::*;

fn one_way(heading: f64) -> Event {
    let corners = [[2.0, 2.0], [4.0, 2.0], [4.0, 4.0], [2.0, 4.0]];
    let zone = Zone::new("aisle", ZoneKind::OneWay(heading), &corners).unwrap();
    Event::Zones(Zones::new(vec![zone]).unwrap())
}

#[test]
fn a_path_is_no_longer_valid_once_its_aisle_is_reversed() {
    let mut bench = Bench::in_nav2(
        "plugins: [static_layer], static_layer: {plugin: nav2_costmap_2d::StaticLayer}",
    );
    bench.send(one_way(0.0));
    let plan = bench.plan(5.0, 3.0).unwrap();
    assert_eq!(plan.zones, ["aisle"]);
    let path: Vec<Stamped> =
        plan.path.poses.iter().map(|&pose| Stamped::flat("map", pose)).collect();
    assert_eq!(bench.first_unsafe_pose(&path).unwrap(), None);
    bench.send(one_way(3.0));
    let index = bench.first_unsafe_pose(&path).unwrap().unwrap();
    assert!((plan.path.poses[index].position.x - 2.0).abs() < 0.06);
    assert!(bench.plan(5.0, 3.0).unwrap().zones.is_empty());
}

#[test]
fn a_plan_that_was_made_before_the_zones_changed_is_not_sent() {
    let mut bench = Bench::in_nav2(&format!("plugins: [static_layer], {MAP}"));
    bench.holds_searches = true;
    let id = bench.ask(5.0, 3.0);
    bench.send(one_way(3.0));
    while bench.finish_searches() > 0 {}
    assert!(bench.reply(id).unwrap().result.as_ref().unwrap().zones.is_empty());
}
