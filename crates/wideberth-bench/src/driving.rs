//! How well the paths of robots with a shape would drive, beside what they should reach.

use std::f64::consts::{PI, TAU};

use anyhow::Result;
use fastrand::Rng;
use wideberth_core::*;

use crate::cases::Case;
use crate::shapes::{robots, trips};

/// The metres of padding that show how much room there is, and the share of length that they may cost.
const PADDING: f64 = 0.08;
const AS_SHORT: f64 = 1.02;
const WANTED_CLEARANCE: f64 = 0.07;
/// How many trips of each robot on each map get a waypoint.
const WAYPOINTS: usize = 4;

#[derive(Default)]
struct Tally {
    /// The clearance of each path that has a padded twin as short.
    clearances: Vec<f64>,
    /// Whether each path of the car ramps.
    ramps: Vec<bool>,
    /// The length by a waypoint without a yaw, over the best with one; infinite for a failure.
    waypoints: Vec<f64>,
}

pub(crate) fn report(cases: &[Case]) -> Result<()> {
    let mut tally = Tally::default();
    for (name, options) in robots()? {
        for case in cases.iter().filter(|case| case.radius > 0.0) {
            tally.add(case, &options, name == "car")?;
        }
    }
    let Tally { clearances, ramps, waypoints } = tally;
    let roomy = clearances.iter().filter(|&&metres| metres >= WANTED_CLEARANCE).count();
    let least = clearances.iter().copied().fold(f64::INFINITY, f64::min);
    let ramping = ramps.iter().filter(|&&ramps| ramps).count();
    let longest = waypoints.iter().copied().fold(0.0, f64::max);
    println!("\n| what | measured | wanted |\n| --- | --- | --- |");
    println!("| 1,500 goals within 1 m: the longest detour | {:.2} m | 0.3 m |", longest_detour()?);
    println!(
        "| paths with 7 cm of clearance, where 8 cm cost under 2% | {roomy} of {}, least {least:.3} m | all |",
        clearances.len()
    );
    println!("| the car's paths that ramp | {ramping} of {} | nine in ten |", ramps.len());
    println!(
        "| a waypoint without a yaw, over the best of 16: the worst of {} | {longest:.3} | 1.05 |",
        waypoints.len()
    );
    Ok(())
}

impl Tally {
    fn add(&mut self, case: &Case, options: &CostmapOptions, is_the_car: bool) -> Result<()> {
        let mut padded = options.clone();
        padded.robot.footprint =
            options.robot.footprint.clone().map(|outline| outline.padded(PADDING)).transpose()?;
        let padded = Costmap::new(case.grid.clone(), &padded)?;
        let costmap = Costmap::new(case.grid.clone(), options)?;
        let mut requests = trips(&costmap, &costmap);
        requests.iter_mut().for_each(|request| request.options.explain = false);
        let mut planner = Planner::new();
        for request in &requests {
            let Ok(plan) = planner.plan(&costmap, request) else { continue };
            let is_as_short =
                |twin: Plan| twin.path.escape_poses == 0 && twin.length <= AS_SHORT * plan.length;
            if planner.plan(&padded, request).is_ok_and(is_as_short) {
                self.clearances.extend(plan.min_clearance);
            }
            self.ramps.extend(is_the_car.then(|| ramps(&plan.path, options.robot.turning_radius)));
        }
        for pair in requests.windows(2).take(WAYPOINTS) {
            let (mut request, at) = (pair[0].clone(), pair[1].start.position);
            let fixed = (0..16).filter_map(|step| {
                request.via = vec![Pose::new(at.x, at.y, TAU * f64::from(step) / 16.0 - PI)];
                Some(planner.plan(&costmap, &request).ok()?.length)
            });
            let Some(best) = fixed.reduce(f64::min) else { continue };
            request.any_yaw = vec![1];
            let free = planner.plan(&costmap, &request);
            self.waypoints.push(free.map_or(f64::INFINITY, |plan| plan.length / best));
        }
        Ok(())
    }
}

/// Whether the curvature of a path without cusps never changes by half its limit within 0.1 m.
fn ramps(path: &Path, turning_radius: f64) -> bool {
    let mut passed = 0.0;
    let along = path.poses.windows(2).map(|step| {
        let length = (step[1].position - step[0].position).norm();
        passed += length;
        (passed - length / 2.0, wrapped(step[1].yaw - step[0].yaw) / length)
    });
    let along: Vec<(f64, f64)> = along.collect();
    along.iter().enumerate().all(|(index, (at, curvature))| {
        let mut near = along[index..].iter().take_while(|other| other.0 - at <= 0.1);
        near.all(|other| (other.1 - curvature).abs() * turning_radius < 0.5)
    })
}

/// By how many metres a differential drive's path to a goal nearby is longer than the distance, at worst.
fn longest_detour() -> Result<f64> {
    let [(_, mut options), ..] = robots()?;
    options.robot.reverse = false;
    let floor = OccupancyGrid::free(Geometry::new(200, 200, 0.05, Pose::new(-5.0, -5.0, 0.0))?);
    let (costmap, mut planner) = (Costmap::new(floor, &options)?, Planner::new());
    let (mut rng, mut longest) = (Rng::with_seed(9), 0.0f64);
    for _ in 0..1500 {
        let (distance, bearing) = (rng.f64(), TAU * rng.f64());
        let goal = Pose::new(distance * bearing.cos(), distance * bearing.sin(), TAU * rng.f64());
        let plan = planner.plan(&costmap, &Request::new(Pose::default(), goal))?;
        longest = longest.max(plan.length - distance);
    }
    Ok(longest)
}
