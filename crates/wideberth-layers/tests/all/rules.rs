//! The rules by which layers could lose an obstacle, one at a time.

use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;
use wideberth_layers::*;

const MAP: usize = 0;
const SENSOR: usize = 1;

fn map_layer() -> LayerOptions {
    LayerOptions::new(LayerKind::Static(StaticOptions::default()))
}

fn sensor_layer(voxels: Option<VoxelOptions>) -> LayerOptions {
    let mut options = ObstacleOptions::default();
    options.sources.push(SourceOptions::default());
    options.voxels = voxels;
    LayerOptions::new(LayerKind::Obstacle(options))
}

/// Five voxels, which end a metre above the floor.
fn low_columns() -> VoxelOptions {
    let mut voxels = VoxelOptions::default();
    voxels.count = 5;
    voxels
}

fn sensing(map: OccupancyGrid, voxels: Option<VoxelOptions>) -> Layers {
    let mut layers = Layers::new(&[map_layer(), sensor_layer(voxels)], None).unwrap();
    layers.set_grid(MAP, map);
    layers
}

fn see(layers: &mut Layers, origin: [f64; 3], hits: impl IntoIterator<Item = [f64; 3]>) {
    let mut seen = Observation::new(Isometry3::identity());
    seen.origin = origin.into();
    seen.hits = hits.into_iter().map(|hit| Point3::from(hit).cast()).collect();
    layers.observe(SENSOR, 0, &seen);
}

/// Marks `hits`, and then looks elsewhere, so that no buffer marks them again.
fn remember(layers: &mut Layers, origin: [f64; 3], hits: impl IntoIterator<Item = [f64; 3]>) {
    see(layers, origin, hits);
    see(layers, origin, []);
}

fn at(grid: &OccupancyGrid, x: f64, y: f64) -> Occupancy {
    grid.get(grid.geometry().cell_at(Point2::new(x, y)).unwrap())
}

fn is_sensed(layers: &Layers, x: f64, y: f64) -> bool {
    at(&layers.compose().unwrap(), x, y) == Occupancy::Sensed
}

fn moved(grid: &OccupancyGrid, origin: Pose) -> OccupancyGrid {
    let own = grid.geometry();
    let geometry = Geometry::new(own.width(), own.height(), own.resolution(), origin).unwrap();
    OccupancyGrid::new(geometry, grid.cells().map(Occupancy::value).collect()).unwrap()
}

fn every_centre(width: f64, height: f64) -> Vec<Point> {
    let geometry = *room(width, height).geometry();
    geometry.bounds().cells().map(|cell| geometry.centre(cell)).collect()
}

#[test]
fn a_map_that_is_turned_and_shifted_loses_no_obstacle_to_its_unknown_neighbours() {
    let mut rng = Rng::with_seed(1);
    let mut small = with(room(1.0, 1.0), Occupancy::Unknown, &[[0.0, 0.0, 1.0, 1.0]]);
    let posts: Vec<Cell> = (0..12).map(|_| Cell::new(rng.usize(..20), rng.usize(..20))).collect();
    posts.iter().for_each(|&cell| small.set(cell, Occupancy::Occupied));
    let small = moved(&small, Pose::new(0.31, 0.22, 0.3));

    let mut layers = Layers::new(&[map_layer(), map_layer()], None).unwrap();
    layers.set_grid(0, room(4.0, 4.0));
    layers.set_grid(1, small.clone());
    layers.place_grid(1, Some(Pose::new(1.5, 1.0, 0.5)));
    let composed = layers.compose().unwrap();
    let frame = nalgebra::Isometry2::new([1.5, 1.0].into(), 0.5);
    for post in posts {
        for _ in 0..50 {
            let inside = [post.x, post.y].map(|corner| corner as f64 + 0.01 + 0.98 * rng.f64());
            let point = frame * small.geometry().from_grid(inside);
            assert_eq!(at(&composed, point.x, point.y), Occupancy::Occupied, "{point}");
        }
    }
}

#[test]
fn every_hit_stays_an_obstacle_when_the_maps_cells_shift() {
    let mut rng = Rng::with_seed(2);
    for voxels in [None, Some(low_columns())] {
        let mut layers = sensing(room(4.0, 4.0), voxels);
        // Pairs of hits in one cell, which the shift can part.
        let mut hits = Vec::new();
        for _ in 0..40 {
            let [x, y] = [0, 1].map(|_| f64::from(rng.u8(20..60)) * 0.05);
            hits.extend([0, 1].map(|_| [x + 0.002 + 0.046 * rng.f64(), y + 0.025, 0.3]));
        }
        remember(&mut layers, [2.0, 2.0, 0.3], hits.clone());
        layers.set_grid(MAP, moved(&room(4.0, 4.0), Pose::new(0.024, 0.011, 0.0)));
        let composed = layers.compose().unwrap();
        assert!(hits.iter().all(|&[x, y, _]| at(&composed, x, y) == Occupancy::Sensed));
        assert!(composed.cells().filter(|&cell| cell == Occupancy::Sensed).count() <= hits.len());
    }
}

#[test]
fn clearing_a_square_or_all_but_it_stops_at_its_sides() {
    let centre = Point2::new(1.02, 0.87);
    let centres = every_centre(2.0, 2.0);
    for (area, clears_inside) in
        [(Area::Inside(centre, 0.6), true), (Area::Outside(centre, 0.6), false)]
    {
        let mut layers = sensing(room(2.0, 2.0), None);
        remember(&mut layers, [1.0, 1.0, 0.2], centres.iter().map(|at| [at.x, at.y, 0.2]));
        layers.clear(area, &[0, 1, 2]);
        let composed = layers.compose().unwrap();
        for point in &centres {
            let is_wholly_inside = (point - centre).amax() + 0.025 < 0.3;
            let is_cleared = at(&composed, point.x, point.y) != Occupancy::Sensed;
            assert_eq!(is_cleared, is_wholly_inside == clears_inside, "{area:?} at {point}");
        }
    }
}

#[test]
fn a_wall_too_far_to_mark_again_is_not_worn_away_by_grazing_rays() {
    for voxels in [None, Some(low_columns())] {
        let mut layers = sensing(room(6.0, 4.0), voxels);
        let wall: Vec<[f64; 3]> =
            (0..40).map(|step| [3.0 + f64::from(step) * 0.01, 2.01, 0.5]).collect();
        remember(&mut layers, [3.0, 1.0, 0.5], wall.clone());
        see(&mut layers, [0.45, 1.97, 0.5], wall.clone());
        assert!(wall.iter().all(|&[x, y, _]| is_sensed(&layers, x, y)), "{voxels:?}");
    }
}

#[test]
fn what_hangs_above_the_columns_is_cleared_only_by_a_ray_that_is_above_them_there() {
    // Each ray runs along the same row, and crosses the columns' top at x = 2.
    let rising = ([1.0, 1.025, 0.5], [3.0, 1.025, 1.5]);
    let falling = ([1.0, 1.025, 1.5], [3.0, 1.025, 0.5]);
    let under = ([1.0, 1.025, 0.5], [3.0, 1.025, 0.5]);
    for ((origin, hit), expected) in
        [(rising, [true, false]), (falling, [false, true]), (under, [true, true])]
    {
        let mut layers = sensing(room(4.0, 2.0), Some(low_columns()));
        let lamps = [1.825, 2.175];
        remember(&mut layers, [2.0, 0.2, 0.9], lamps.map(|x| [x, 1.025, 1.4]));
        see(&mut layers, origin, [hit]);
        assert_eq!(lamps.map(|x| is_sensed(&layers, x, 1.025)), expected, "{origin:?} to {hit:?}");
    }
}

#[test]
fn a_robot_clears_only_what_its_outline_touches() {
    // A fork, with room for a pallet between its tines.
    let fork = [[-0.4, -0.4], [0.6, -0.4], [0.6, -0.2], [0.0, -0.2]];
    let corners: Vec<[f64; 2]> =
        fork.into_iter().chain(fork.into_iter().rev().map(|[x, y]| [x, -y])).collect();
    let centres = every_centre(2.0, 2.0);
    for yaw in [0.1, 0.9, 1.6, 3.7] {
        let mut layers = sensing(room(2.0, 2.0), None);
        remember(&mut layers, [1.0, 1.0, 0.2], centres.iter().map(|at| [at.x, at.y, 0.2]));
        let robot = Footprint::new(Pose::new(1.01, 0.98, yaw), corners.clone());
        let outline: Vec<Point> = robot.placed().collect();
        let frame = nalgebra::Isometry2::new(robot.pose.position.coords, yaw);
        layers.set_robots(vec![robot]);
        let composed = layers.compose().unwrap();
        for &point in &centres {
            let own = frame.inverse() * point;
            let is_under = (-0.4..0.6).contains(&own.x)
                && own.y.abs() < 0.4
                && (own.x < 0.0 || own.y.abs() > 0.2);
            let edges = outline.iter().zip(outline.iter().cycle().skip(1));
            let to_edge = edges.map(|(&a, &b)| to_segment(point, a, b)).fold(f64::MAX, f64::min);
            if to_edge > 0.05 {
                let is_cleared = at(&composed, point.x, point.y) != Occupancy::Sensed;
                assert_eq!(is_cleared, is_under, "{point} at a yaw of {yaw}");
            }
        }
    }
}

#[test]
fn the_costmap_covers_the_map_with_the_most_square_metres() {
    let map = |width, height, resolution| {
        OccupancyGrid::free(Geometry::new(width, height, resolution, Pose::default()).unwrap())
    };
    let maps = [map(100, 100, 0.05), map(20, 60, 0.2), map(70, 10, 0.2)];
    let mut layers = Layers::new(&[map_layer(), map_layer(), map_layer()], None).unwrap();
    for (index, map) in maps.iter().enumerate() {
        layers.set_grid(index, map.clone());
    }
    assert_eq!(layers.geometry(), Some(maps[1].geometry()));
}

#[test]
fn new_options_keep_what_was_sensed_unless_the_voxels_differ() {
    for (voxels, is_kept) in [(low_columns(), true), (VoxelOptions::default(), false)] {
        let mut layers = sensing(room(4.0, 4.0), Some(low_columns()));
        remember(&mut layers, [1.0, 1.0, 0.3], [[2.01, 1.01, 0.3]]);
        layers.configure(&[map_layer(), sensor_layer(Some(voxels))], None).unwrap();
        assert_eq!(is_sensed(&layers, 2.01, 1.01), is_kept);
    }
}

#[test]
fn what_was_sensed_outlives_a_map_that_grows_but_not_a_map_of_another_place() {
    let walls = [[0.5, 3.0, 3.5, 3.2], [3.0, 0.5, 3.2, 2.5]];
    let other_walls = [[0.5, 0.2, 2.5, 0.4], [0.2, 0.5, 0.4, 2.5]];
    for (next, is_forgotten) in [(&walls, false), (&other_walls, true)] {
        let mut layers = sensing(walled(4.0, 4.5, &walls), None);
        remember(&mut layers, [1.0, 1.0, 0.3], [[2.01, 1.01, 0.3]]);
        assert_eq!(layers.set_grid(MAP, walled(6.0, 5.0, next)), is_forgotten);
        assert_eq!(is_sensed(&layers, 2.01, 1.01), !is_forgotten);
    }
}

#[test]
fn a_masks_costs_reach_unknown_cells_as_soon_as_those_count_as_free() {
    let all = [[0.0, 0.0, 1.0, 1.0]];
    let mask = LayerOptions::new(LayerKind::KeepOut);
    let mut layers = Layers::new(&[map_layer(), mask], None).unwrap();
    layers.set_grid(0, with(room(1.0, 1.0), Occupancy::Unknown, &all));
    layers.set_grid(1, with(room(1.0, 1.0), Occupancy::Terrain(40), &all));
    let robot = CostmapOptions::for_radius(0.1);
    for (is_free, expected) in [(false, Occupancy::Unknown), (true, Occupancy::Terrain(40))] {
        layers.set_unknown_is_free(is_free);
        layers.refresh(std::slice::from_ref(&robot)).unwrap();
        assert_eq!(at(layers.costmap(&robot).unwrap().grid(), 0.5, 0.5), expected);
    }
}
