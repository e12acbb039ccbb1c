//! Fleets under traffic, beside the same robots alone.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use wideberth_core::*;

use crate::cases::{Case, random_requests};
use crate::table::{Table, named};
use crate::timing::timed;

const RADII: [f64; 2] = [0.22, 0.3];
const SPEEDS: [f64; 3] = [1.0, 0.6, 1.4];

/// Seeded robots whose starts and goals all lie apart, and out of doors and narrow aisles.
fn fleet(case: &Case, count: usize) -> Result<Vec<Agent>> {
    const APART: f64 = 1.0;
    let kinds = RADII.map(CostmapOptions::for_radius);
    let map = LiveMap::new(case.grid.clone(), &kinds)?;
    let costmaps: Vec<Costmap> = kinds.iter().filter_map(|kind| map.costmap(kind)).collect();
    let mut robots: Vec<Agent> = Vec::new();
    for request in random_requests(&costmaps[1], 200 * count) {
        let ends = |request: &Request| [request.start.position, request.goal.position];
        let is_good = |end: Point2<f64>| {
            costmaps[1]
                .geometry()
                .cell_at(end)
                .is_some_and(|cell| costmaps[1].distance(cell) > 0.75)
                && robots
                    .iter()
                    .flat_map(|robot| ends(&robot.request))
                    .all(|other| (other - end).norm() > APART)
        };
        if robots.len() < count && ends(&request).into_iter().all(is_good) {
            let index = robots.len();
            robots.push(Agent::new(index.to_string(), costmaps[index % 2].clone(), request));
            robots[index].speed = SPEEDS[index % 3];
        }
    }
    Ok(robots)
}

/// On all threads, as the command line runs both.
pub(crate) fn report(cases: &[Case]) -> Result<()> {
    let mut table = Table::default();
    for case in cases.iter().filter(|case| case.radius > 0.0) {
        for count in if case.name == "warehouse" { &[50, 200, 500][..] } else { &[20, 80] } {
            let robots = fleet(case, *count)?;
            if robots.len() < *count {
                println!("{} has no room for {count} robots.\n", case.name);
                continue;
            }
            let planners = PlannerPool::default();
            let plan = |robot: &Agent| {
                planners.with(|planner| planner.plan(&robot.costmap, &robot.request))
            };
            let mut alone = Vec::new();
            let batch = timed(|| alone = robots.par_iter().with_max_len(1).map(plan).collect());
            let mut journeys = Ok(Vec::new());
            let traffic = timed(|| journeys = plan_traffic(&robots));
            let (mut arrived, mut seconds) = (0.0, [0.0; 2]);
            for ((robot, journey), alone) in robots.iter().zip(journeys?).zip(alone) {
                ensure!(
                    !journey
                        .result
                        .as_ref()
                        .is_err_and(|failure| failure.cause == Cause::Unverified),
                    "the holds fail their check"
                );
                if let Some(arrival) = journey.arrival() {
                    arrived += 1.0;
                    seconds = [seconds[0] + arrival, seconds[1] + alone?.length / robot.speed];
                }
            }
            let row = named([
                ("arrive, %", 100.0 * arrived / robots.len() as f64),
                ("travel time over each alone", seconds[0] / seconds[1]),
                ("planning, s", traffic.as_secs_f64()),
                ("over a batch", traffic.as_secs_f64() / batch.as_secs_f64()),
            ]);
            table.0.push((format!("{}, {} robots", case.name, robots.len()), row));
        }
    }
    table.print();
    Ok(())
}
