//! The layers against a slow model of Nav2's rules, and their updates against a rebuild.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::nav2_model::{CELL, Extent, Key, Sighting, key_of};
use fastrand::Rng;
use wideberth_core::*;
use wideberth_layers::*;

const SIDE: usize = 64;

fn between(rng: &mut Rng, least: f64, most: f64) -> f64 {
    least + rng.f64() * (most - least)
}

fn one_of<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn random_source(rng: &mut Rng) -> SourceOptions {
    let mut source = SourceOptions::default();
    source.marking = rng.u8(..6) > 0;
    source.clearing = rng.u8(..4) > 0;
    source.obstacle_range = one_of(rng, &[0.0, 0.0, 0.3])..=between(rng, 0.8, 3.0);
    source.raytrace_range = one_of(rng, &[0.0, 0.0, 0.21])..=between(rng, 0.8, 3.5);
    source.heights = between(rng, -0.2, 0.3)..=between(rng, 0.6, 2.5);
    source.persistence = Duration::from_millis(one_of(rng, &[0, 0, 250]));
    source
}

fn random_layer(rng: &mut Rng) -> ObstacleOptions {
    let mut layer = ObstacleOptions::default();
    layer.sources = (0..rng.usize(1..4)).map(|_| random_source(rng)).collect();
    layer.heights = between(rng, -0.1, 0.2)..=between(rng, 0.8, 2.0);
    layer.footprint_clearing = rng.u8(..4) > 0;
    layer.combination = one_of(rng, &[Combination::Max, Combination::MaxKeepingUnknown]);
    layer.voxels = rng.bool().then(|| {
        let mut voxels = VoxelOptions::default();
        voxels.count = rng.u32(2..=16);
        voxels.bottom = one_of(rng, &[0.0, -0.1, 0.1]);
        voxels.size = one_of(rng, &[0.05, 0.1, 0.2]);
        voxels.mark_threshold = one_of(rng, &[0, 0, 1]);
        voxels
    });
    layer
}

/// The real layers and the model, hearing the same things.
struct Pair {
    real: Layers,
    model: Vec<crate::nav2_model::Layer>,
    extent: Extent,
    is_rolling: bool,
    robot: Footprint,
    time: Duration,
}

impl Pair {
    fn new(layers: Vec<ObstacleOptions>, is_rolling: bool) -> Self {
        let mut window = Window::new(Point2::origin(), [SIDE as f64 * CELL; 2], CELL).unwrap();
        window.rolling = is_rolling;
        let options: Vec<_> =
            layers.iter().cloned().map(LayerKind::Obstacle).map(LayerOptions::new).collect();
        let outline = vec![[0.4, 0.15], [-0.3, 0.15], [-0.3, -0.15], [0.4, -0.15]];
        Self {
            real: Layers::new(&options, Some(window)).unwrap(),
            model: layers.into_iter().map(crate::nav2_model::Layer::new).collect(),
            extent: Extent { first: [0, 0], size: SIDE as i64 },
            is_rolling,
            robot: Footprint::new(Pose::new(2.0, 2.0, 0.0), outline),
            time: Duration::ZERO,
        }
    }

    fn update_model(&mut self) {
        let under = crate::nav2_model::cells_under(&self.robot.placed().collect::<Vec<_>>());
        self.model.iter_mut().for_each(|layer| layer.update(self.extent, &under));
    }

    fn drive(&mut self, rng: &mut Rng) {
        let pose = &mut self.robot.pose;
        pose.yaw += between(rng, -0.5, 0.5);
        let moved = pose.position.map(|value| value + between(rng, -0.2, 0.25));
        pose.position =
            if self.is_rolling { moved } else { moved.map(|value| value.clamp(0.6, 3.4)) };
        for axis in (0..2).filter(|_| self.is_rolling) {
            let wanted = pose.position[axis] / CELL - (SIDE as f64 - 0.5) / 2.0;
            self.extent.first[axis] += (wanted - self.extent.first[axis] as f64) as i64;
        }
        self.real.set_robots(vec![self.robot.clone()]);
        self.update_model();
    }

    fn sense(&mut self, rng: &mut Rng, layer: usize, source: usize) {
        self.time += Duration::from_millis(100);
        let at = self.robot.pose.position;
        let origin = Point3::new(
            at.x + between(rng, -0.2, 0.2),
            at.y + between(rng, -0.2, 0.2),
            between(rng, 0.12, 0.9),
        );
        let mut seen = Observation::new(Isometry3::identity());
        seen.time = self.time;
        seen.origin = origin;
        let is_level = rng.bool();
        for _ in 0..rng.usize(..120) {
            let (angle, range) = (between(rng, 0.0, 6.3), between(rng, 0.1, 3.2));
            let height = if is_level { origin.z } else { between(rng, -0.3, 2.2) };
            seen.hits.push(
                Point3::new(origin.x + range * angle.cos(), origin.y + range * angle.sin(), height)
                    .cast(),
            );
        }
        self.real.observe(layer, source, &seen);
        let points = seen.hits.iter().map(|point| point.cast()).collect();
        self.model[layer].hear(source, Sighting { time: self.time, origin, points });
        self.model[layer].age(self.time);
        self.update_model();
    }

    fn clear(&mut self) {
        self.real.clear(Area::Everywhere, &EVERY_LAYER);
        self.real.resume();
        self.model.iter_mut().for_each(crate::nav2_model::Layer::reset);
        self.update_model();
    }

    /// The obstacles of the real layers, and of the model.
    fn obstacles(&self) -> [BTreeSet<Key>; 2] {
        let grid = self.real.compose().unwrap();
        let sensed =
            grid.geometry().bounds().cells().filter(|&cell| grid.get(cell) == Occupancy::Sensed);
        let real = sensed.map(|cell| key_of(grid.geometry().centre(cell))).collect();
        [real, self.model.iter().flat_map(|layer| layer.lethal.clone()).collect()]
    }
}

#[test]
fn no_obstacle_of_nav2s_rules_is_missing() {
    let (mut theirs, mut ours) = (0, 0);
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let mut pair =
            Pair::new((0..rng.usize(1..4)).map(|_| random_layer(rng)).collect(), rng.bool());
        pair.drive(rng);
        for step in 0..30 {
            let layer = rng.usize(..pair.model.len());
            match rng.u8(..20) {
                0 => pair.clear(),
                1..7 => pair.drive(rng),
                _ => {
                    let source = rng.usize(..pair.model[layer].options.sources.len());
                    pair.sense(rng, layer, source);
                }
            }
            let [real, model] = pair.obstacles();
            let lost: Vec<_> = model.difference(&real).collect();
            assert!(lost.is_empty(), "seed {seed}, step {step}: lost {lost:?}");
            theirs += model.len();
            ours += real.len();
        }
    }
    assert!(theirs > 200_000 && ours < theirs * 3 / 2, "{ours} obstacles for the model's {theirs}");
}

#[test]
fn with_one_sensor_that_marks_all_it_hits_what_nav2_clears_is_gone() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let mut source = random_source(rng);
        source.marking = true;
        source.obstacle_range = 0.0..=10.0;
        source.heights = 0.0..=1.9;
        source.persistence = Duration::ZERO;
        let mut layer = ObstacleOptions::default();
        layer.sources = vec![source];
        layer.voxels = rng.bool().then(VoxelOptions::default);
        layer.footprint_clearing = false;
        let mut pair = Pair::new(vec![layer], false);
        for step in 0..20 {
            pair.drive(rng);
            pair.sense(rng, 0, 0);
            let [real, model] = pair.obstacles();
            assert_eq!(real.symmetric_difference(&model).count(), 0, "seed {seed}, step {step}");
        }
    }
}

fn random_grid(rng: &mut Rng, side: usize, resolution: f64, origin: Pose) -> OccupancyGrid {
    let mut grid = OccupancyGrid::free(Geometry::new(side, side, resolution, origin).unwrap());
    for _ in 0..rng.usize(..8) {
        let (x, y) = (rng.usize(..side), rng.usize(..side));
        let what = one_of(rng, &[Occupancy::Occupied, Occupancy::Unknown, Occupancy::Terrain(40)]);
        grid.fill(&CellRect { xs: x..x + rng.usize(1..12), ys: y..y + rng.usize(1..12) }, what);
    }
    grid
}

#[test]
fn an_update_equals_a_rebuild() {
    let robot = CostmapOptions::for_radius(0.1);
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let mut map = StaticOptions::default();
        map.footprint_clearing = rng.bool();
        let mut further = map;
        further.combination = one_of(rng, &[Combination::Overwrite, Combination::Max]);
        let mut pair = Pair::new(vec![random_layer(rng)], rng.u8(..3) == 0);
        let sensed = LayerKind::Obstacle(pair.model[0].options.clone());
        let kinds = [
            sensed,
            LayerKind::Static(map),
            LayerKind::Static(further),
            LayerKind::KeepOut,
            LayerKind::Costs,
        ];
        let mut window = Window::new(Point2::origin(), [3.0; 2], CELL).unwrap();
        window.rolling = true;
        pair.real =
            Layers::new(&kinds.map(LayerOptions::new), pair.is_rolling.then_some(window)).unwrap();
        pair.real.set_grid(1, random_grid(rng, SIDE, CELL, Pose::default()));
        pair.drive(rng);
        for step in 0..30 {
            let askew = Pose::new(
                between(rng, -1.0, 1.0),
                between(rng, -1.0, 1.0),
                one_of(rng, &[0.0, 0.7]),
            );
            let (layer, centre) = (rng.usize(1..5), pair.robot.pose.position);
            match rng.u8(..12) {
                0 => drop(pair.real.set_grid(layer, random_grid(rng, 30, 0.1, askew))),
                1 => pair.real.place_grid(layer.max(2), Some(askew)),
                2 | 3 => {
                    let patch = random_grid(rng, 6, 1.0, askew);
                    pair.real
                        .patch_grid(layer, Cell::new(rng.usize(..24), rng.usize(..24)), &patch)
                        .ok();
                }
                4 => pair.real.clear(
                    one_of(
                        rng,
                        &[Area::Everywhere, Area::Inside(centre, 2.0), Area::Outside(centre, 2.0)],
                    ),
                    &EVERY_LAYER,
                ),
                5 | 6 => pair.drive(rng),
                _ => pair.sense(rng, 0, 0),
            }
            pair.real.refresh(std::slice::from_ref(&robot)).unwrap();
            let updated = pair.real.costmap(&robot).unwrap();
            let rebuilt = Costmap::new(pair.real.compose().unwrap(), &robot).unwrap();
            assert!(updated.grid() == rebuilt.grid(), "seed {seed}, step {step}");
            assert!(
                wideberth_nav2::cost::of_all(&updated) == wideberth_nav2::cost::of_all(&rebuilt),
                "seed {seed}, step {step}"
            );
        }
    }
}

const EVERY_LAYER: [usize; 8] = [0, 1, 2, 3, 4, 5, 6, 7];
