use std::collections::HashMap;

use fastrand::Rng;

use super::random::{random_grid, random_options};
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::{Node, direction};
use crate::search::graph::{WeightedGrid, octile};
use crate::search::{Found, Interrupt, Searcher, coarse, pick};
use crate::*;

fn edges(costmap: &Costmap, node: Node) -> Vec<(Node, u32)> {
    let mut edges = Vec::new();
    WeightedGrid::new(costmap, Flow::Forward)
        .edges(node, false, |next, step| edges.push((next, step)));
    edges
}

fn dijkstra(costmap: &Costmap, from: Node) -> HashMap<Node, u32> {
    let reached = pathfinding::prelude::dijkstra_all(&from, |&node| edges(costmap, node));
    reached.into_iter().map(|(node, (_, cost))| (node, cost)).chain([(from, 0)]).collect()
}

/// The cheapest way to walk each straight stretch of a path by the graph's own edges.
fn walk(costmap: &Costmap, found: &Found) -> u32 {
    let stretch = |pair: &[Node]| {
        let onward = |&node: &Node| {
            let straight_on =
                |&(next, _): &(Node, u32)| direction(node, next) == direction(pair[0], pair[1]);
            edges(costmap, node).into_iter().filter(straight_on).collect::<Vec<_>>()
        };
        pathfinding::prelude::dijkstra(&pair[0], onward, |&node| node == pair[1])
            .expect("a stretch follows edges")
            .1
    };
    found.corners.windows(2).map(stretch).sum()
}

/// Plans from several starts to one goal, and gives how many were connected.
fn agree_with_dijkstra(
    rng: &mut Rng,
    searcher: &mut Searcher,
    costmap: &Costmap,
    seed: u64,
) -> usize {
    let nodes: Vec<Node> =
        costmap.node_grid().nodes(costmap.geometry().padded_bounds(), 0..4).collect();
    let Some(&goal) = rng.choice(&nodes) else { return 0 };
    let exact = dijkstra(costmap, goal);
    let mut connected = 0;
    for _ in 0..8 {
        let start = nodes[rng.usize(..nodes.len())];
        let components = costmap.components();
        assert_eq!(
            components.label(start) == components.label(goal),
            exact.contains_key(&start),
            "seed {seed}"
        );
        let Some(&cost) = exact.get(&start) else { continue };
        for algorithm in [Algorithm::Auto, Algorithm::AStar] {
            let choice = pick(costmap, algorithm, SearchOptions::default(), PathShape::Grid, false);
            let found = searcher
                .find(costmap, &choice, [start, goal], Interrupt::default(), &mut None)
                .unwrap()
                .unwrap();
            assert_eq!(
                (found.cost, walk(costmap, &found)),
                (cost, cost),
                "seed {seed}, {algorithm}"
            );
            assert_eq!((found.corners.first(), found.corners.last()), (Some(&start), Some(&goal)));
        }
        connected += 1;
    }
    connected
}

#[test]
fn jump_points_and_a_star_give_dijkstras_cost() {
    let mut searcher = Searcher::default();
    let mut connected = 0;
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let graded = seed % 3 == 0;
        let costmap = Costmap::new(random_grid(rng, graded), &random_options(rng, graded)).unwrap();
        searcher.astar.level = (seed % 2 == 0).then(fearless_simd::Level::fallback);
        connected += agree_with_dijkstra(rng, &mut searcher, &costmap, seed);
    }
    assert!(connected > 5000);
}

#[test]
fn blocks_miss_no_lawful_step() {
    let mut crossings = 0;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let grid = random_grid(rng, true);
        let geometry = *grid.geometry();
        let size = [geometry.width(), geometry.height()].map(|cells| cells as f64);
        let mut zone = |name: u8| {
            let corners =
                [(); 3].map(|()| geometry.from_grid(size.map(|all| all * rng.f64())).into());
            let heading = [1.57 * f64::from(rng.u8(..4)), 6.0 * rng.f64()][rng.usize(..2)];
            let kinds = [ZoneKind::OneWay(heading), ZoneKind::Avoid(3.0), ZoneKind::Prefer(0.5)];
            Zone::new(&name.to_string(), kinds[usize::from(name % 3)], &corners).ok()
        };
        let zones = Zones::new((0..4).filter_map(&mut zone).collect()).unwrap();
        let costmap = Costmap::with_zones(grid, &random_options(rng, true), &zones).unwrap();
        let piece = |node| costmap.blocks().piece_of(node, &costmap.inflation().weights).node;
        let has_step = |from, to, flow| {
            let mut has_it = false;
            coarse::steps(costmap.blocks(), from, flow, |next, _| has_it |= next.node == to);
            has_it
        };
        for node in costmap.node_grid().nodes(geometry.padded_bounds(), 0..4) {
            for (next, _) in edges(&costmap, node) {
                let (from, to) = (piece(node), piece(next));
                let is_there =
                    has_step(from, to, Flow::Forward) && has_step(to, from, Flow::Backward);
                assert!(from == to || is_there, "seed {seed}: {node:?} to {next:?}");
                crossings += usize::from(from != to);
            }
        }
    }
    assert!(crossings > 100_000, "{crossings}");
}

#[test]
fn blocks_connect_what_the_lattice_connects() {
    let mut coarse = coarse::Coarse::default();
    let mut verdicts = [0; 2];
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let costmap = Costmap::new(random_grid(rng, true), &random_options(rng, true)).unwrap();
        let nodes: Vec<Node> =
            costmap.node_grid().nodes(costmap.geometry().padded_bounds(), 0..4).collect();
        for _ in 0..nodes.len().min(10) {
            let ends = [(); 2].map(|()| nodes[rng.usize(..nodes.len())]);
            let [from, to] = ends.map(|end| costmap.components().label(end));
            let [found, without_vectors] =
                [None, Some(fearless_simd::Level::fallback())].map(|level| {
                    coarse.level = level;
                    let estimate = |node| octile(node, ends[1]);
                    let found = coarse.find(
                        &costmap,
                        (ends, Flow::Forward),
                        estimate,
                        Interrupt::default(),
                    );
                    found.unwrap().map(|path| path.stops)
                });
            assert_eq!(found, without_vectors, "seed {seed}");
            assert_eq!(found.is_some(), from == to, "seed {seed}");
            verdicts[usize::from(from == to)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}

#[test]
fn joined_paths_lose_the_spur_at_their_joint() {
    let mut found = Found::default();
    for (x, y) in [(1, 5), (4, 5), (4, 6), (4, 5), (9, 5), (9, 8), (9, 7)] {
        found.extend_to(Node::centre(x, y));
    }
    assert_eq!(found.corners, [(1, 5), (9, 5), (9, 7)].map(|(x, y)| Node::centre(x, y)));
}

#[test]
fn costs_are_forgotten_when_their_base_wraps() {
    let rng = &mut Rng::with_seed(1);
    let grid = OccupancyGrid::free(Geometry::new(30, 30, 1.0, Pose::default()).unwrap());
    let costmap = Costmap::new(grid, &CostmapOptions::for_radius(1.0)).unwrap();
    let mut searcher = Searcher::default();
    for highest in [0, (1 << 31) - 9000, 1 << 31, 1 << 30, 1 << 30] {
        searcher.astar.costs.highest = searcher.astar.costs.highest.max(highest);
        assert_eq!(agree_with_dijkstra(rng, &mut searcher, &costmap, 1), 8);
    }
}
