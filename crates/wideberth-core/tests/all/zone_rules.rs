//! The rules of zones, one at a time.

use std::f64::consts::PI;

use crate::common::*;
use wideberth_core::*;

fn zone(name: &str, kind: ZoneKind, [left, bottom, right, top]: [f64; 4]) -> Zone {
    Zone::new(name, kind, &[[left, bottom], [right, bottom], [right, top], [left, top]]).unwrap()
}

fn ruled(grid: OccupancyGrid, options: &CostmapOptions, zones: &[Zone]) -> Costmap {
    Costmap::with_zones(grid, options, &Zones::new(zones.into()).unwrap()).unwrap()
}

#[test]
fn an_aisle_of_1_57_is_crossed_straight_from_both_sides() {
    let passage = walled(6.0, 3.0, &[[0.0, 0.0, 6.0, 1.2], [0.0, 1.8, 6.0, 3.0]]);
    let costmap = ruled(
        passage,
        &CostmapOptions::default(),
        &[zone("aisle", ZoneKind::OneWay(1.57), [1.0, 0.0, 5.0, 3.0])],
    );
    for (from, to) in [(0.5, 5.5), (5.5, 0.5), (3.01, 2.0)] {
        let plan = plan(&costmap, &trip((from, 1.5), (to, 1.5))).unwrap();
        assert!((plan.length - (to - from).abs()).abs() < 0.02, "{plan}");
    }
}

#[test]
fn a_robot_in_an_aisle_goes_on_and_round_and_one_in_a_dead_end_is_told_the_zone() {
    let block = [1.5, 1.5, 4.5, 2.5];
    let zones = [
        zone("upper", ZoneKind::OneWay(PI), [1.5, 2.5, 4.5, 4.0]),
        zone("lower", ZoneKind::OneWay(0.0), [1.5, 0.0, 4.5, 1.5]),
    ];
    let tug = CostmapOptions::for_footprint(crate::bodies::rectangle(0.3, 0.2, 0.2));
    for robot in [CostmapOptions::default(), tug] {
        let open = ruled(walled(6.0, 4.0, &[block]), &robot, &zones);
        let request = trip((3.0, 0.7), (2.5, 0.7));
        let plan = Planner::new().plan(&open, &request).unwrap();
        assert_eq!(plan.zones, ["lower", "upper"]);
        assert!(wideberth_core::traps(&open, Point2::new(0.7, 2.0)).is_empty());

        let shut = ruled(walled(6.0, 4.0, &[block, [4.2, 0.0, 4.5, 1.5]]), &robot, &zones);
        let failure = Planner::new().plan(&shut, &trip((3.0, 0.7), (0.7, 0.7))).unwrap_err();
        assert_eq!((failure.status, failure.cause), (Status::NoPath, Cause::OneWay));
        assert!(failure.to_string().contains("the one-way zone `lower`"), "{failure}");
        let traps = wideberth_core::traps(&shut, Point2::new(0.7, 2.0));
        let traps: Vec<_> = traps.iter().map(|trap| (&*trap.zone, trap.can_be_entered)).collect();
        assert_eq!(traps, [("upper", false), ("lower", true)]);
    }
}

#[test]
fn where_zones_overlap_the_strictest_of_each_kind_holds() {
    let all = [0.0, 0.0, 6.0, 1.0];
    let mut options = CostmapOptions::default();
    (options.objective, options.robot.speed) = (Objective::Shortest, 2.0);
    let kinds =
        [ZoneKind::Slow(1.0), ZoneKind::Slow(0.5), ZoneKind::Prefer(0.5), ZoneKind::Avoid(3.0)];
    let zones: Vec<Zone> =
        kinds.iter().map(|&kind| zone(&format!("{kind:?}"), kind, all)).collect();
    let plan =
        plan(&ruled(room(6.0, 1.0), &options, &zones), &trip((1.0, 0.5), (5.0, 0.5))).unwrap();
    assert!(
        (plan.duration - 4.0 / 0.5).abs() < 1e-6 && (plan.cost - 4.0 * 4.0 * 3.0).abs() < 1e-6,
        "{plan:?}"
    );
}

#[test]
fn new_zones_replan_only_the_routes_that_they_touch() {
    let robot = CostmapOptions::default();
    let routes = [1.0, 7.0].map(|y| (robot.clone(), trip((1.0, y), (7.0, y)))).to_vec();
    let mut fleet = Fleet::new(room(8.0, 8.0), routes, || ()).unwrap();
    for kind in [ZoneKind::OneWay(3.0), ZoneKind::KeepOut, ZoneKind::Avoid(9.0)] {
        let zones = Zones::new(vec![zone("a", kind, [3.0, 0.0, 4.0, 2.0])]).unwrap();
        for zones in [zones, Zones::default()] {
            assert_eq!(
                fleet.set_zones(&zones).unwrap(),
                [Revision::Replanned, Revision::Untouched],
                "{kind:?}"
            );
        }
    }
}

fn lanes() -> [Zone; 2] {
    [
        zone("east", ZoneKind::OneWay(0.0), [0.0, 0.0, 10.0, 2.5]),
        zone("west", ZoneKind::OneWay(PI), [0.0, 2.5, 10.0, 5.0]),
    ]
}

#[test]
fn a_shape_at_any_yaw_changes_into_the_opposite_lane() {
    let mut options = CostmapOptions::for_footprint(crate::bodies::rectangle(0.5, 0.2, 0.25));
    for (turning_radius, yaw) in [(0.0, 3.0), (0.0, 3.15), (0.7, 3.1), (0.7, 2.6)] {
        options.robot.turning_radius = turning_radius;
        let request = Request::new(Pose::new(3.0, 4.0, yaw), Pose::new(5.0, 1.0, 0.01));
        let plan =
            Planner::new().plan(&ruled(room(10.0, 5.0), &options, &lanes()), &request).unwrap();
        assert!(plan.zones == ["west", "east"] && plan.length < 8.0, "{plan}");
    }
}

#[test]
fn a_disc_at_the_very_end_of_a_lane_drives_across_it() {
    let costmap = ruled(room(10.0, 5.0), &CostmapOptions::default(), &lanes());
    assert_eq!(plan(&costmap, &trip((0.222, 4.5), (3.0, 1.0))).unwrap().zones, ["west", "east"]);
}

#[test]
fn a_keep_out_zone_past_the_maps_edge_holds_where_the_robot_may_reach_past_that() {
    let mut robot = CostmapOptions::for_radius(0.3);
    (robot.unknown, robot.objective) = (Unknown::Free, Objective::Shortest);
    let zones = [zone("outside", ZoneKind::KeepOut, [0.0, -2.0, 6.0, -0.1])];
    let request = trip((1.0, 1.0), (5.0, 1.0));
    for (gap, is_open) in [(0.4, false), (0.8, true)] {
        let costmap = ruled(walled(6.0, 3.0, &[[2.9, gap, 3.1, 3.0]]), &robot, &zones);
        assert_eq!(Planner::new().plan(&costmap, &request).is_ok(), is_open);
    }
}

#[test]
fn a_slow_zone_costs_wherever_its_edges_lie() {
    for [bottom, top] in [[0.0, 2.525], [2.18, 2.22]] {
        let costmap = ruled(
            room(10.0, 5.0),
            &CostmapOptions::default(),
            &[zone("slow", ZoneKind::Slow(0.1), [2.0, bottom, 8.0, top])],
        );
        assert!(plan(&costmap, &trip((1.0, 2.2), (9.0, 2.2))).unwrap().duration < 8.5);
    }
}

#[test]
fn a_zone_that_bars_the_way_out_is_blamed_and_one_that_the_robot_stands_in_is_named() {
    let costmap = ruled(room(10.0, 5.0), &CostmapOptions::default(), &lanes());
    let failure = plan(&costmap, &trip((9.9, 1.0), (9.0, 1.0))).unwrap_err();
    assert_eq!((failure.cause, failure.zone.as_deref()), (Cause::OneWay, Some("east")));
    assert_eq!(plan(&costmap, &trip((3.0, 1.0), (3.0, 1.0))).unwrap().zones, ["east"]);
}

#[test]
fn a_robot_is_slow_while_any_of_it_is_in_a_slow_zone_so_it_passes_one_by_its_radius() {
    let beside = [zone("desks", ZoneKind::Slow(0.1), [2.0, 0.0, 8.0, 2.45])];
    let mut options = CostmapOptions::default();
    options.objective = Objective::Shortest;
    let request = trip((1.0, 2.5), (9.0, 2.5));
    let round = plan(&ruled(room(10.0, 5.0), &options, &beside), &request).unwrap();
    assert!(
        round
            .path
            .positions()
            .all(|at| !(2.0..8.0).contains(&at.x) || at.y > 2.45 + options.robot.radius - 1e-6)
    );
    let no_room = walled(10.0, 5.0, &[[0.0, 2.75, 10.0, 5.0]]);
    let along = plan(&ruled(no_room, &options, &beside), &request).unwrap();
    assert!(along.duration > 60.0 && along.zones == ["desks"], "{}", along.duration);
}
