use std::collections::HashMap;

use fastrand::Rng;

use super::random::{random_grid, random_options, scribble};
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::{Node, direction};
use crate::search::coarse::Coarse;
use crate::search::graph::WeightedGrid;
use crate::search::heuristic::LandmarkHeuristic;
use crate::search::{Found, Interrupt, Searcher, pick};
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
            let choice = pick(costmap, algorithm, SearchOptions::default(), false, false);
            let resume = rng.u8(..4) > 0;
            let found = searcher
                .find(costmap, &choice, [start, goal], resume, Interrupt::default(), &mut None)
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
fn jump_points_and_resumed_searches_give_dijkstras_cost() {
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
fn landmarks_give_dijkstras_cost_also_after_changes() {
    let mut searcher = Searcher::default();
    let mut kept = 0;
    let mut dropped = 0;
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let mut grid = random_grid(rng, true);
        let options = CostmapOptions { objective: Objective::Safe, ..random_options(rng, true) };
        let mut live = LiveMap::new(grid.clone(), std::slice::from_ref(&options)).unwrap();
        for _ in 0..6 {
            let before = live.costmap(&options).unwrap();
            crate::prepare(&before, rng.usize(30_000..200_000), &Cancel::default());
            agree_with_dijkstra(rng, &mut searcher, &before, seed);
            scribble(rng, &mut grid, true);
            if !live.replace(grid.clone()).unwrap().is_empty() {
                let after = live.costmap(&options).unwrap();
                *if after.is_prepared() { &mut kept } else { &mut dropped } += 1;
                agree_with_dijkstra(rng, &mut searcher, &after, seed);
            }
        }
    }
    assert!(kept > 100 && dropped > 50, "{kept} kept, {dropped} dropped");
}

#[test]
fn landmarks_stay_and_stay_exact_while_sensed_obstacles_come_and_go() {
    let mut searcher = Searcher::default();
    let mut half_nodes = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let floor = random_grid(rng, false);
        let options = CostmapOptions { objective: Objective::Safe, ..random_options(rng, true) };
        let free: Vec<Cell> = floor
            .geometry()
            .bounds()
            .cells()
            .filter(|&cell| floor.get(cell) == Occupancy::Free)
            .collect();
        let sensed = |rng: &mut Rng| {
            let mut grid = floor.clone();
            let count = rng.usize(1..2 + free.len() / 20);
            for cell in rng.choose_multiple(free.iter(), count) {
                grid.set(*cell, Occupancy::Sensed);
            }
            grid
        };
        let mut live = LiveMap::new(sensed(rng), std::slice::from_ref(&options)).unwrap();
        // The map moves on while the tables are built.
        let first = live.costmap(&options).unwrap();
        live.replace(sensed(rng)).unwrap();
        crate::prepare(&first, 200_000, &Cancel::default());
        let mut has_changed = false;
        for _ in 0..5 {
            has_changed |= !live.replace(sensed(rng)).unwrap().is_empty();
            let costmap = live.costmap(&options).unwrap();
            assert!(costmap.is_prepared() || !has_changed, "seed {seed}");
            agree_with_dijkstra(rng, &mut searcher, &costmap, seed);
            let nodes = || costmap.node_grid().nodes(costmap.geometry().padded_bounds(), 0..4);
            let ends = nodes().next().zip(nodes().last());
            let Some(guide) =
                ends.and_then(|(a, b)| LandmarkHeuristic::new(&costmap, [a, b], false))
            else {
                continue;
            };
            half_nodes += nodes().filter(|node| !node.is_centre()).count();
            for node in nodes() {
                for (next, step) in edges(&costmap, node) {
                    assert!(guide.bound(node) <= guide.bound(next) + step, "seed {seed}");
                }
            }
        }
    }
    assert!(half_nodes > 5000, "{half_nodes}");
}

#[test]
fn blocks_connect_what_the_lattice_connects() {
    let mut coarse = Coarse::default();
    let mut verdicts = [0; 2];
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let costmap = Costmap::new(random_grid(rng, true), &random_options(rng, true)).unwrap();
        let nodes: Vec<Node> =
            costmap.node_grid().nodes(costmap.geometry().padded_bounds(), 0..4).collect();
        for _ in 0..nodes.len().min(10) {
            let ends = [(); 2].map(|()| nodes[rng.usize(..nodes.len())]);
            let [from, to] = ends.map(|end| costmap.components().label(end));
            let found = coarse.find(&costmap, ends, Interrupt::default()).unwrap();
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
