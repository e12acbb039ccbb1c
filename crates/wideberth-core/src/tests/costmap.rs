use fastrand::Rng;
use fearless_simd::Level;

use super::random::{random_grid, random_options, scribble};
use crate::costmap::field::DistanceField;
use crate::costmap::node_grid::Node;
use crate::*;

/// The squared distance in half cells from a grid point to the nearest obstacle.
fn brute_force(
    grid: &OccupancyGrid,
    unknown_blocks: bool,
) -> impl Fn(usize, usize) -> usize + use<> {
    let blocks = |cell: &Cell| {
        let on_map = Cell::new(cell.x.wrapping_sub(1), cell.y.wrapping_sub(1));
        let is_off_the_map =
            on_map.x >= grid.geometry().width() || on_map.y >= grid.geometry().height();
        is_off_the_map
            || grid.get(on_map) == Occupancy::Occupied
            || unknown_blocks && grid.get(on_map) == Occupancy::Unknown
    };
    let obstacles: Vec<Cell> = grid.geometry().padded_bounds().cells().filter(blocks).collect();
    move |half_x, half_y| {
        let along = |half: usize, cell: usize| half.abs_diff(2 * cell).saturating_sub(1).pow(2);
        obstacles
            .iter()
            .map(|cell| along(half_x, cell.x) + along(half_y, cell.y))
            .min()
            .unwrap_or(usize::MAX)
    }
}

#[test]
fn the_field_is_exact_with_and_without_vector_instructions() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let grid = random_grid(rng, true);
        let blocks = rng.bool();
        let cap = [rng.usize(1..12), 127][usize::from(seed % 10 == 0)];
        let field = DistanceField::new(&grid, blocks, cap);
        assert!(
            field == DistanceField::with_level(&grid, blocks, cap, Level::fallback()),
            "seed {seed}"
        );
        let exact = brute_force(&grid, blocks);
        for Cell { x, y } in grid.geometry().padded_bounds().cells() {
            let expected = exact(2 * x, 2 * y).min(field.ceiling().into());
            assert_eq!(
                usize::from(field.squared[y * field.width + x]),
                expected,
                "seed {seed} at {x}, {y}"
            );
            assert_eq!(field.obstacles.get(x, y), expected == 0, "seed {seed} at {x}, {y}");
        }
    }
}

#[test]
fn the_graph_connects_exactly_what_the_whole_half_cell_lattice_connects() {
    let mut half_nodes = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let grid = random_grid(rng, false);
        let options = random_options(rng, false);
        let exact = brute_force(&grid, options.unknown_blocks());
        let width = grid.geometry().width();
        let height = grid.geometry().height();
        let costmap = Costmap::new(grid, &options).unwrap();
        let points = CellRect { xs: 1..2 * width + 2, ys: 1..2 * height + 2 };
        let is_safe = |point: &Cell| {
            exact(point.x, point.y) as f64 >= (2.0 * options.robot.radius).powi(2).max(1.0)
        };
        let safe: Vec<Node> =
            points.cells().filter(is_safe).map(|point| Node::new(point.x, point.y)).collect();
        for node in points.cells().map(|point| Node::new(point.x, point.y)) {
            let has = costmap.node_grid().has(node);
            let is_safe = safe.binary_search(&node).is_ok();
            assert!(
                has == is_safe || is_safe && !node.is_centre(),
                "seed {seed}: {:?}",
                node.halves()
            );
            half_nodes += usize::from(has && !node.is_centre());
        }
        let neighbours = |node: &Node| {
            let around = [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(dx, dy)| node.offset(dx, dy));
            around.into_iter().filter(|next| safe.binary_search(next).is_ok()).collect::<Vec<_>>()
        };
        let mut groups = pathfinding::prelude::connected_components(&safe, neighbours);
        // A lone half-cell point connects nothing, and need not be a node.
        groups.retain(|group| {
            group.len() > 1 || group.iter().all(|&node| costmap.node_grid().has(node))
        });
        assert_eq!(groups.len(), costmap.components().count, "seed {seed}");
        for group in groups {
            let mut labels: Vec<u32> =
                group.iter().filter_map(|&node| costmap.components().label(node)).collect();
            labels.dedup();
            assert_eq!(labels.len(), 1, "seed {seed}");
        }
    }
    assert!(half_nodes > 1000);
}

#[test]
fn updates_equal_a_rebuild_and_leave_snapshots_alone() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let mut grid = OccupancyGrid::free(
            Geometry::new(rng.usize(1..400), rng.usize(1..200), 1.0, Pose::default()).unwrap(),
        );
        (0..200).for_each(|_| scribble(rng, &mut grid, seed % 2 == 0));
        let profiles =
            [random_options(rng, true), random_options(rng, true), random_options(rng, false)];
        let mut live = LiveMap::new(grid.clone(), &profiles).unwrap();
        let mut held: Vec<(Costmap, OccupancyGrid)> = Vec::new();
        for _ in 0..14 {
            held.retain(|_| rng.bool());
            held.extend(rng.bool().then(|| (live.costmap(&profiles[0]).unwrap(), grid.clone())));
            let before = grid.clone();
            if rng.bool() {
                (0..rng.usize(..6)).for_each(|_| scribble(rng, &mut grid, seed % 2 == 0));
                assert_eq!(live.replace(grid.clone()).unwrap().is_empty(), grid == before);
            } else {
                let x = rng.usize(..grid.geometry().width());
                let y = rng.usize(..grid.geometry().height());
                let rect = CellRect { xs: x..x + rng.usize(1..50), ys: y..y + rng.usize(1..50) };
                grid.fill(&rect, [Occupancy::Free, Occupancy::Occupied][rng.usize(..2)]);
                live.patch(Cell::new(x, y), &grid.crop(&rect).unwrap()).unwrap();
            }
            let rebuilt = LiveMap::new(grid.clone(), &profiles).unwrap();
            for options in &profiles {
                let ours = live.costmap(options).unwrap();
                let theirs = rebuilt.costmap(options).unwrap();
                let a = ours.inflation();
                let b = theirs.inflation();
                assert!(ours.grid() == &grid && ours.field() == theirs.field(), "seed {seed}");
                assert!(
                    a.node_grid == b.node_grid
                        && a.columns == b.columns
                        && a.weights.cells == b.weights.cells
                        && a.weights.dearest() == b.weights.dearest(),
                    "seed {seed}"
                );
                assert!(ours.blocks() == theirs.blocks(), "seed {seed}");
                assert_eq!(ours.components().count, theirs.components().count, "seed {seed}");
            }
            assert!(held.iter().all(|(costmap, grid)| costmap.grid() == grid), "seed {seed}");
        }
    }
}
