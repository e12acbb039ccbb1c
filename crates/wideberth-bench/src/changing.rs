//! Plans on a map that changes before each of them, beside the same plans on a still one.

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
const GROWING_PLANS: usize = 30;

/// The time of plans that each follow new scans, over that of the same plans on the still map.
pub(crate) fn under_scans(case: &Case, still: &Costmap, requests: &[Request]) -> Result<f64> {
    let mut lidar = ObstacleOptions::default();
    lidar.sources.push(SourceOptions::default());
    let kinds = [LayerKind::Static(StaticOptions::default()), LayerKind::Obstacle(lidar)];
    let mut layers = Layers::new(&kinds.map(LayerOptions::new), None)?;
    layers.set_grid(0, case.grid.clone());
    let options = still.options().clone();
    let rng = &mut Rng::with_seed(1);
    slowdown(still, requests, |request| {
        for _ in 0..SCANS {
            layers.observe(1, 0, &scan(rng, &case.grid, request.start.position));
            layers.refresh(std::slice::from_ref(&options))?;
        }
        layers.costmap(&options).context("there is no costmap")
    })
}

/// The same where the map gains a row before each plan, as under SLAM, and is therefore inflated anew.
pub(crate) fn while_growing(case: &Case, still: &Costmap, requests: &[Request]) -> Result<f64> {
    let old = case.grid.geometry();
    let mut live = LiveMap::new(case.grid.clone(), std::slice::from_ref(still.options()))?;
    let mut height = old.height();
    slowdown(still, &requests[..requests.len().min(GROWING_PLANS)], |_| {
        height += 1;
        let geometry = Geometry::new(old.width(), height, old.resolution(), old.origin())?;
        let mut grid = OccupancyGrid::new(geometry, vec![-1; old.width() * height])?;
        grid.paste(Cell::new(0, 0), &case.grid)?;
        live.replace(grid)?;
        live.costmap(still.options()).context("there is no costmap")
    })
}

/// `next` gives the costmap for a request, which is not timed.
fn slowdown(
    still: &Costmap,
    requests: &[Request],
    mut next: impl FnMut(&Request) -> Result<Costmap>,
) -> Result<f64> {
    let mut planner = Planner::new();
    let mut best = vec![[Duration::MAX; 2]; requests.len()];
    for _ in 0..ROUNDS {
        for (request, best) in requests.iter().zip(&mut best) {
            // Now and then a person stands in the only door.
            if let Ok(plan) = planner.plan(&next(request)?, request) {
                best[0] = plan.planning_time.min(best[0]);
            }
        }
        for (request, best) in requests.iter().zip(&mut best) {
            best[1] = planner.plan(still, request)?.planning_time.min(best[1]);
        }
    }
    best.retain(|times| times[0] < Duration::MAX);
    ensure!(2 * best.len() > requests.len(), "the changes blocked most of the routes");
    let [live, still] = [0, 1].map(|index| best.iter().map(|times| times[index]).sum::<Duration>());
    Ok(live.div_duration_f64(still))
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
