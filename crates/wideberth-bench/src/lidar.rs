//! Prepared plans while a lidar marks and clears.

use std::f64::consts::TAU;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use wideberth_core::*;
use wideberth_layers::*;

use crate::cases::Case;
use crate::timing::ROUNDS;

const RAYS: u32 = 1080;
const RANGE: f64 = 3.0;
/// A range errs by up to this many metres, so the marks along the walls flicker.
const NOISE: f64 = 0.03;
const PERSON_RADIUS: f64 = 0.2;
/// The scans that come before each plan, while a person walks by.
const SCANS: usize = 3;

/// The time of plans that each follow new scans, over that of the same plans on the still map.
pub(crate) fn slowdown(
    case: &Case,
    still: &Costmap,
    requests: &[Request],
    budget: usize,
) -> Result<f64> {
    let mut lidar = ObstacleOptions::default();
    lidar.sources.push(SourceOptions::default());
    let kinds = [LayerKind::Static(StaticOptions::default()), LayerKind::Obstacle(lidar)];
    let mut layers = Layers::new(&kinds.map(LayerOptions::new), None)?;
    layers.set_grid(0, case.grid.clone());
    let options = still.options().clone();
    let rng = &mut Rng::with_seed(1);
    layers.observe(1, 0, &scan(rng, &case.grid, requests[0].start.position));
    layers.refresh(std::slice::from_ref(&options))?;
    wideberth_core::prepare(
        &layers.costmap(&options).context("there is no costmap")?,
        budget,
        &Cancel::default(),
    );

    let mut planner = Planner::new();
    let mut best = vec![Duration::MAX; requests.len()];
    for _ in 0..ROUNDS {
        for (request, best) in requests.iter().zip(&mut best) {
            for _ in 0..SCANS {
                layers.observe(1, 0, &scan(rng, &case.grid, request.start.position));
                layers.refresh(std::slice::from_ref(&options))?;
            }
            let costmap = layers.costmap(&options).context("there is no costmap")?;
            ensure!(costmap.is_prepared(), "the scans cost the costmap its tables");
            // Now and then a person stands in the only door.
            if let Ok(plan) = planner.plan(&costmap, request) {
                *best = plan.planning_time.min(*best);
            }
        }
    }
    let solved = || requests.iter().zip(&best).filter(|(_, time)| **time < Duration::MAX);
    ensure!(2 * solved().count() > requests.len(), "the scans blocked most of the routes");
    let mut still_best = vec![f64::MAX; requests.len()];
    for _ in 0..ROUNDS {
        for ((request, _), best) in solved().zip(&mut still_best) {
            *best = best.min(planner.plan(still, request)?.planning_time.as_secs_f64());
        }
    }
    let live: f64 = solved().map(|(_, time)| time.as_secs_f64()).sum();
    Ok(live / still_best[..solved().count()].iter().sum::<f64>())
}

/// What a lidar at `robot` sees of the map, and of one person somewhere near.
fn scan(rng: &mut Rng, grid: &OccupancyGrid, robot: Point2<f64>) -> Observation {
    let geometry = grid.geometry();
    let towards = |angle: f64, range: f64| Point2::new(range * angle.cos(), range * angle.sin());
    let person = towards(TAU * rng.f64(), 1.0 + rng.f64());
    let is_solid = |at: Point2<f64>| {
        let cell = geometry.cell_at(robot + at.coords);
        (at - person).norm() < PERSON_RADIUS
            || cell.is_none_or(|cell| grid.get(cell) != Occupancy::Free)
    };
    let step = geometry.resolution() / 2.0;
    let mut seen = Observation::new(Isometry3::translation(robot.x, robot.y, 0.2));
    for angle in (0..RAYS).map(|ray| TAU * f64::from(ray) / f64::from(RAYS)) {
        let mut ranges = (1..).map(|steps| f64::from(steps) * step);
        let range =
            ranges.find(|&range| range > RANGE || is_solid(towards(angle, range))).unwrap_or(RANGE);
        let hit = towards(angle, range + NOISE * (2.0 * rng.f64() - 1.0));
        seen.hits.push(Point3::new(hit.x as f32, hit.y as f32, 0.0));
    }
    seen
}
