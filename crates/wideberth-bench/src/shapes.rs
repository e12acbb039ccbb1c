//! Whole plans for robots with a shape, beside the disc's for the same trips.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use fastrand::Rng;
use wideberth_core::*;

use crate::cases::{Case, random_requests};
use crate::table::{Table, named};
use crate::timing::{ROUNDS, best_of, timed};

const TRIPS: usize = 40;

/// A name, the metres ahead of the origin, behind it and to each side, the turning radius, and reverse.
const ROBOTS: [(&str, [f64; 3], f64, bool); 3] = [
    ("differential", [0.45, 0.45, 0.3], 0.0, true),
    ("car", [0.65, 0.15, 0.25], 0.5, false),
    ("forklift", [1.2, 0.4, 0.4], 1.0, true),
];

pub(crate) fn robots() -> Result<[(&'static str, CostmapOptions); 3]> {
    let [first, second, third] =
        ROBOTS.map(|(name, [front, back, side], turning_radius, reverse)| {
            let corners = [[front, side], [-back, side], [-back, -side], [front, -side]];
            let mut options = CostmapOptions::for_footprint(Outline::new(&corners)?);
            options.robot.turning_radius = turning_radius;
            options.robot.reverse = reverse;
            anyhow::Ok((name, options))
        });
    Ok([first?, second?, third?])
}

pub(crate) fn report(cases: &[Case]) -> Result<()> {
    let mut table = Table::default();
    for (name, options) in robots()? {
        for case in cases.iter().filter(|case| case.radius > 0.0) {
            let costmap = Costmap::new(case.grid.clone(), &options)?;
            let disc = Costmap::new(case.grid.clone(), &CostmapOptions::default())?;
            let requests = trips(&costmap, &disc);
            let mut planner = Planner::new();
            let (mut solved, mut slowest, mut lengths) = (Vec::new(), 0.0f64, [0.0; 2]);
            for request in &requests {
                let mut outcome = None;
                slowest = slowest
                    .max(timed(|| outcome = Some(planner.plan(&costmap, request))).as_secs_f64());
                if let Some(Ok(plan)) = outcome {
                    ensure!(
                        check(&costmap, &plan.path, false).violations.is_empty(),
                        "{name} cannot drive {request:?}"
                    );
                    lengths[0] += plan.length;
                    lengths[1] += planner.plan(&disc, request)?.length;
                    solved.push(request);
                }
            }
            let [own, discs] = [&costmap, &disc].map(|costmap| {
                best_of(ROUNDS, || {
                    solved.iter().map(|request| timed(|| planner.plan(costmap, request))).sum()
                })
            });
            let row = named([
                ("solved, %", 100.0 * solved.len() as f64 / requests.len() as f64),
                ("ms a path", 1e3 * own / solved.len() as f64),
                ("time over the disc's", own / discs),
                ("length over the disc's", lengths[0] / lengths[1]),
                ("slowest ms, failures too", 1e3 * slowest),
            ]);
            table.0.push((format!("{name}, {}", case.name), row));
        }
    }
    table.print();
    Ok(())
}

/// Seeded trips at random yaws, at whose ends both robots fit.
pub(crate) fn trips(costmap: &Costmap, disc: &Costmap) -> Vec<Request> {
    let mut rng = Rng::with_seed(8);
    let mut requests = random_requests(costmap, 10 * TRIPS);
    requests.retain_mut(|request| {
        [&mut request.start, &mut request.goal].into_iter().all(|end| {
            end.yaw = TAU * rng.f64();
            [costmap, disc].iter().all(|each| check(each, &Path::new(vec![*end]), false).is_safe())
        })
    });
    requests.truncate(TRIPS);
    requests
}
