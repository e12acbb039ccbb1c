//! Graphs with known faults, and made ones on random floors.

use std::collections::BTreeSet;

use fastrand::Rng;
use wideberth_core::*;
use wideberth_tasks::*;

use crate::common::*;

/// `ways` are one-way.
fn graph(points: &[[f64; 2]], ways: &[[usize; 2]]) -> LaneGraph {
    let node = |(id, &at): (usize, &[f64; 2])| LaneNode {
        id: id.to_string(),
        at: at.into(),
        ..LaneNode::default()
    };
    let lanes = ways.iter().enumerate().map(|(id, &ends)| Lane::new(id, ends));
    LaneGraph { nodes: points.iter().enumerate().map(node).collect(), lanes: lanes.collect() }
}

fn kinds(costmap: &Costmap, graph: &LaneGraph) -> Vec<&'static str> {
    let all: BTreeSet<_> =
        check_lanes(costmap, graph).unwrap().iter().map(|finding| finding.kind).collect();
    all.into_iter().map(FindingKind::name).collect()
}

const RING: [[f64; 2]; 4] = [[1.0, 1.0], [8.0, 1.0], [8.0, 6.0], [1.0, 6.0]];
const ROUND: [[usize; 2]; 4] = [[0, 1], [1, 2], [2, 3], [3, 0]];

#[test]
fn each_fault_is_found_and_a_sound_ring_has_none() {
    let on_the_south = |kind| {
        vec![Zone::new("z", kind, &[[4.0, 0.0], [5.0, 0.0], [5.0, 2.0], [4.0, 2.0]]).unwrap()]
    };
    for options in robots() {
        let site = |walls: &[[f64; 4]], zones: Vec<Zone>, places: Vec<Station>| {
            Costmap::with_zones(
                walled(9.0, 7.0, walls),
                &options,
                &Zones::new(zones).unwrap().with_stations(places).unwrap(),
            )
            .unwrap()
        };
        let (ring, bare) = (graph(&RING, &ROUND), site(&[], vec![], vec![]));
        assert!(kinds(&bare, &ring).is_empty());
        assert_eq!(
            kinds(&site(&[[4.0, 1.15, 4.1, 2.0]], vec![], vec![]), &ring),
            ["contact", "trap"]
        );
        assert_eq!(
            kinds(&site(&[], on_the_south(ZoneKind::KeepOut), vec![]), &ring),
            ["zone", "trap"]
        );
        assert_eq!(
            kinds(&site(&[], on_the_south(ZoneKind::OneWay(3.0)), vec![]), &ring),
            ["zone", "trap"]
        );
        assert_eq!(
            kinds(&site(&[], on_the_south(ZoneKind::Slow(0.3)), vec![]), &ring),
            ["too_fast"]
        );
        assert_eq!(
            kinds(
                &site(&[], vec![], vec![Station::new("far", Pose::new(4.0, 3.0, 0.0), false)]),
                &ring
            ),
            ["out_of_reach"]
        );
        let more = |points: &[[f64; 2]], ways: &[[usize; 2]]| {
            kinds(&bare, &graph(&[&RING, points].concat(), &[&ROUND, ways].concat()))
        };
        assert_eq!(more(&[], &[[0, 1]]), ["repeated"]);
        assert_eq!(more(&[[6.0, 1.3], [3.0, 1.3]], &[[4, 5]]), ["trap", "too_close"]);
        assert_eq!(more(&[[4.0, 0.6], [4.0, 3.0]], &[[4, 5]]), ["trap", "crossing"]);
    }
}

#[test]
fn a_body_that_fits_on_both_lanes_may_touch_in_the_turn_between_them() {
    let ring = graph(&RING, &ROUND);
    let [disc, _, mut car] = robots();
    let on = |walls: &[[f64; 4]], options: &CostmapOptions| {
        kinds(&Costmap::new(walled(9.0, 7.0, walls), options).unwrap(), &ring)
    };
    // A left turn swings the front over the first post, and nothing over the second.
    let (post, unswept) = ([[8.3, 1.3, 8.4, 1.35]], [[8.3, 0.65, 8.4, 0.7]]);
    assert!(on(&unswept, &rectangle(0.45, 0.45, 0.2)).is_empty());
    assert!(on(&post, &disc).is_empty());
    assert_eq!(on(&post, &rectangle(0.45, 0.45, 0.2))[0], "contact_in_turn");
    car.robot.turning_radius = 1.5;
    assert_eq!(on(&[[7.0, 1.4, 7.6, 2.0]], &car)[0], "contact_in_turn");
    car.robot.turning_radius = 5.5;
    assert_eq!(on(&[], &car)[0], "undrivable");
}

#[test]
fn a_car_must_reach_and_leave_a_place_along_its_yaw() {
    let ring = graph(
        &[RING[0], [4.0, 1.0], RING[1], RING[2], RING[3]],
        &[[0, 1], [1, 2], [2, 3], [3, 4], [4, 0]],
    );
    let with_a_place_at = |x: f64| {
        let place = Station::new("stop", Pose::new(x, 1.0, 0.0), true);
        let zones = Zones::default().with_stations(vec![place]).unwrap();
        kinds(&Costmap::with_zones(walled(9.0, 7.0, &[]), &robots()[2], &zones).unwrap(), &ring)
    };
    assert!(with_a_place_at(4.0).is_empty());
    assert_eq!(with_a_place_at(8.0), ["out_of_reach"]);
}

/// By relaxing every lane until nothing changes.
fn lengths_from(graph: &LaneGraph, place: usize) -> Vec<f64> {
    let mut lengths = vec![f64::INFINITY; graph.nodes.len()];
    lengths[place] = 0.0;
    for lane in graph.nodes.iter().flat_map(|_| &graph.lanes) {
        lengths[lane.ends[1]] =
            lengths[lane.ends[1]].min(lengths[lane.ends[0]] + graph.length(lane));
    }
    lengths
}

#[test]
fn made_lanes_have_no_finding_and_join_all_places_nearly_as_directly_as_free_routes() {
    for seed in 0..30 {
        let (rng, options) = (&mut Rng::with_seed(seed), &robots()[seed as usize % 2]);
        let grid = random_floor(rng);
        let plain = Costmap::new(grid.clone(), options).unwrap();
        let mut places: Vec<Station> = Vec::new();
        for at in
            std::iter::repeat_with(|| Pose::new(9.0 * rng.f64(), 7.0 * rng.f64(), 0.0)).take(60)
        {
            let is_good = plain.clearance([at.position]).unwrap().distance > 0.5
                && places.iter().all(|other| (other.pose.position - at.position).norm() > 1.8)
                && Planner::new().plan(&plain, &Request::new(Pose::new(1.0, 1.0, 0.0), at)).is_ok();
            places.extend(is_good.then(|| Station::new(places.len().to_string(), at, true)));
        }
        let slow =
            Zone::new("slow", ZoneKind::Slow(0.9), &[[0.0, 0.0], [3.0, 0.0], [3.0, 3.0]]).unwrap();
        let costmap = Costmap::with_zones(
            grid,
            options,
            &Zones::new(vec![slow]).unwrap().with_stations(places.clone()).unwrap(),
        )
        .unwrap();
        let made =
            make_lanes(&costmap, PlanOptions::default(), &Cancel::default(), |_| ()).unwrap();
        assert_eq!(check_lanes(&costmap, &made.graph).unwrap(), [], "seed {seed}");
        assert!(
            made.graph.nodes.len() <= 12 * places.len() && made.mean_stretch < 1.07,
            "seed {seed}: {}",
            made.mean_stretch
        );
        for (from, start) in places.iter().enumerate() {
            for (goal, length) in places.iter().zip(lengths_from(&made.graph, from)) {
                let free = Planner::new()
                    .plan(&costmap, &Request::new(start.pose, goal.pose))
                    .unwrap()
                    .length;
                assert!(
                    length <= made.worst_stretch * free + 1e-6 && length <= 1.25 * free,
                    "seed {seed}: {length} for {free}"
                );
            }
        }
    }
}

#[test]
fn a_wide_corridor_gets_a_lane_each_way_on_its_right() {
    let places = [1.5, 28.5].map(|x| Station::new(x.to_string(), Pose::new(x, 1.5, 0.0), false));
    let zones = Zones::default().with_stations(places.into()).unwrap();
    let costmap =
        Costmap::with_zones(walled(30.0, 3.0, &[]), &CostmapOptions::default(), &zones).unwrap();
    let graph =
        make_lanes(&costmap, PlanOptions::default(), &Cancel::default(), |_| ()).unwrap().graph;
    let at_the_middle = graph
        .lanes
        .iter()
        .map(|lane| graph.line(lane))
        .filter(|line| (line[0].x < 15.0) != (line[1].x < 15.0));
    let sides: Vec<f64> = at_the_middle
        .map(|line| {
            (1.5 - line[0].lerp(&line[1], (15.0 - line[0].x) / (line[1].x - line[0].x)).y)
                * (line[1].x - line[0].x).signum()
        })
        .collect();
    assert!(sides.len() == 2 && sides.iter().all(|&right| right > 0.3), "{sides:?}");
}

fn lanes_between(
    grid: OccupancyGrid,
    options: &CostmapOptions,
    zones: Vec<Zone>,
    places: &[[f64; 2]],
) -> (Costmap, MadeLanes) {
    let place = |(index, &[x, y]): (usize, &[f64; 2])| {
        Station::new(index.to_string(), Pose::new(x, y, 0.0), false)
    };
    let zones =
        Zones::new(zones).unwrap().with_stations(places.iter().enumerate().map(place).collect());
    let costmap = Costmap::with_zones(grid, options, &zones.unwrap()).unwrap();
    let made = make_lanes(&costmap, PlanOptions::default(), &Cancel::default(), |_| ()).unwrap();
    (costmap, made)
}

const SCATTERED: [[f64; 2]; 8] = [
    [1.5, 7.0],
    [4.0, 12.5],
    [3.5, 1.5],
    [10.5, 1.0],
    [9.5, 6.5],
    [13.0, 11.0],
    [18.0, 2.0],
    [17.0, 8.0],
];

#[test]
fn an_open_floor_gets_few_junctions_that_lie_apart_and_the_same_on_any_number_of_threads() {
    let on = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| lanes_between(walled(20.0, 14.0, &[]), &robots()[0], vec![], &SCATTERED).1)
    };
    let MadeLanes { graph, mean_stretch, worst_stretch, .. } = on(1);
    assert!(mean_stretch <= 1.05 && worst_stretch <= 1.25);
    let neighbours = |node: usize| {
        let own = graph.lanes.iter().filter(|lane| lane.ends.contains(&node));
        BTreeSet::from_iter(own.flat_map(|lane| lane.ends)).len() - 1
    };
    let junctions: Vec<_> = (0..graph.nodes.len())
        .filter(|&node| node < SCATTERED.len() || neighbours(node) > 3)
        .map(|node| graph.nodes[node].at)
        .collect();
    assert!(junctions.len() <= 2 * SCATTERED.len(), "{}", junctions.len());
    for (index, at) in junctions.iter().enumerate() {
        assert!(junctions[..index].iter().all(|other| (other - at).norm() > 1.0), "{at}");
    }
    assert_eq!(graph, on(3).graph);
}

#[test]
fn lanes_go_round_a_zone_to_avoid() {
    let corners = [[8.0, 2.0], [12.0, 2.0], [12.0, 8.0], [8.0, 8.0]];
    let zone = Zone::new("busy", ZoneKind::Avoid(4.0), &corners).unwrap();
    let (_, made) = lanes_between(
        walled(20.0, 10.0, &[]),
        &robots()[0],
        vec![zone],
        &[[2.0, 5.0], [18.0, 5.0]],
    );
    for line in made.graph.lanes.iter().map(|lane| made.graph.line(lane)) {
        let along = (0..=100).map(|step| line[0].lerp(&line[1], f64::from(step) / 100.0));
        let inside = along.filter(|at| (at.x - 10.0).abs() < 1.9 && (at.y - 5.0).abs() < 2.9);
        assert_eq!(inside.count(), 0, "{line:?}");
    }
}

#[test]
fn lanes_go_round_the_approaches_of_places_in_a_row() {
    for options in &robots()[..2] {
        let dock = |x: f64| {
            let mut dock = Station::new(x.to_string(), Pose::new(x, 5.0, 0.0), true);
            dock.approach = Some(Approach { length: 1.0, backwards: false });
            dock
        };
        let zones = Zones::default().with_stations([5.0, 10.0, 15.0].map(dock).into()).unwrap();
        let costmap = Costmap::with_zones(walled(20.0, 10.0, &[]), options, &zones).unwrap();
        let made = make_lanes(&costmap, PlanOptions::default(), &Cancel::default(), |_| ());
        assert_eq!(check_lanes(&costmap, &made.unwrap().graph).unwrap(), []);
    }
}

#[test]
fn a_car_can_leave_every_place_that_has_no_yaw() {
    let places = [[3.0, 3.0], [11.0, 3.0], [7.0, 8.0]];
    let (costmap, made) =
        lanes_between(walled(14.0, 11.0, &[[6.0, 4.0, 8.0, 5.0]]), &robots()[2], vec![], &places);
    assert_eq!(check_lanes(&costmap, &made.graph).unwrap(), []);
}
