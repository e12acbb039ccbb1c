//! Plans under fifty zones beside the same plans without, and a matrix beside a batch.

use anyhow::{Result, ensure};
use fastrand::Rng;
use wideberth_core::*;

use crate::cases::{Case, random_requests};
use crate::table::{Table, named};
use crate::timing::{ROUNDS, best_of, timed};

const ZONES_OF_A_KIND: usize = 10;
const PLACES: usize = 100;
const TABLES_BYTES: usize = 256_000_000;

/// Seeded rectangles where the robot fits, sized for the map. One-way and preferred ones are long.
fn scattered(costmap: &Costmap, kinds: &[ZoneKind]) -> Result<Zones> {
    let geometry = costmap.geometry();
    let side = geometry.width().min(geometry.height()) as f64 * geometry.resolution();
    let mut rng = Rng::with_seed(9);
    let middles = random_requests(costmap, 200 + kinds.len() * ZONES_OF_A_KIND);
    let zone = |(index, request): (usize, &Request)| {
        let quarter_turns = rng.u8(..4);
        let (kind, shares) = match kinds[index % kinds.len()] {
            ZoneKind::OneWay(_) => {
                (ZoneKind::OneWay(1.57 * f64::from(quarter_turns)), [0.12, 0.02])
            }
            kind @ ZoneKind::Prefer(_) => (kind, [0.12, 0.02]),
            ZoneKind::KeepOut => (ZoneKind::KeepOut, [0.02, 0.02]),
            kind => (kind, [0.05, 0.04]),
        };
        let [x, y] = [0, 1].map(|axis| side * shares[(axis + usize::from(quarter_turns)) % 2]);
        let at = request.start.position;
        let corners = [[-x, -y], [x, -y], [x, y], [-x, y]].map(|[x, y]| [at.x + x, at.y + y]);
        Zone::new(&index.to_string(), kind, &corners)
    };
    Ok(Zones::new(middles[200..].iter().enumerate().map(zone).collect::<Result<_, _>>()?)?)
}

pub(crate) fn report(cases: &[Case]) -> Result<()> {
    let kinds = [
        ZoneKind::KeepOut,
        ZoneKind::OneWay(0.0),
        ZoneKind::Slow(0.5),
        ZoneKind::Avoid(3.0),
        ZoneKind::Prefer(0.5),
    ];
    let mut table = Table::default();
    for case in cases.iter().filter(|case| case.radius > 0.0) {
        let options = CostmapOptions::for_radius(case.radius);
        let plain = Costmap::new(case.grid.clone(), &options)?;
        let zoned = Costmap::with_zones(case.grid.clone(), &options, &scattered(&plain, &kinds)?)?;
        let mut planner = Planner::new();
        let mut requests = case.requests.clone();
        requests
            .retain(|request| [&plain, &zoned].iter().all(|on| planner.plan(on, request).is_ok()));
        let mut both = |algorithm| {
            requests.iter_mut().for_each(|request| request.options.algorithm = algorithm);
            [&plain, &zoned].map(|costmap| {
                let all = || {
                    requests.iter().map(|request| timed(|| planner.plan(costmap, request))).sum()
                };
                1e3 * best_of(ROUNDS, all) / requests.len() as f64
            })
        };
        let first = both(Algorithm::Auto);
        let fast = both(Algorithm::Fast);
        [&plain, &zoned]
            .iter()
            .for_each(|costmap| wideberth_core::prepare(costmap, TABLES_BYTES, &Cancel::default()));
        let prepared = both(Algorithm::Auto);
        let row = named([
            ("ms with 50 zones", first[1]),
            ("over none", first[1] / first[0]),
            ("ms of `fast`", fast[1]),
            ("over `fast` alone", fast[1] / fast[0]),
            ("ms with tables too", prepared[1]),
            ("over tables alone", prepared[1] / prepared[0]),
        ]);
        table.0.push((case.name.clone(), row));
    }
    table.print();
    Ok(())
}

/// On all threads, as the command line runs both.
pub(crate) fn matrix(case: &Case) -> Result<()> {
    let costmap = Costmap::new(case.grid.clone(), &CostmapOptions::for_radius(case.radius))?;
    let places: Vec<Pose> =
        random_requests(&costmap, PLACES).iter().map(|trip| trip.start).collect();
    let mut options = PlanOptions::default();
    options.explain = false;
    let request =
        |from: usize, to: usize| Request::new(places[from], places[to]).with_options(options);
    let length = |result: Result<Plan, Failure>| result.ok().map(|plan| plan.length);
    let mut matrix = Vec::new();
    let shared = timed(|| matrix = plan_matrix(&costmap, PLACES, request, length));

    let (mut alone, mut worst) = (0.0, 0.0f64);
    for (from, row) in matrix.iter().enumerate() {
        let requests: Vec<_> =
            (0..PLACES).filter(|&to| to != from).map(|to| request(from, to)).collect();
        let mut results = Vec::new();
        alone += timed(|| results = plan_batch(&costmap, &requests, || ())).as_secs_f64();
        for (own, planned) in row.iter().flatten().zip(results.into_iter().map(length)) {
            ensure!(own.is_some() == planned.is_some(), "the matrix and a plan disagree on a way");
            worst = own.zip(planned).map_or(worst, |(a, b)| worst.max((a / b - 1.0).abs()));
        }
    }
    let row = named([
        ("matrix of 100 places, s", shared.as_secs_f64()),
        ("batch over matrix", alone / shared.as_secs_f64()),
        ("lengths differ by at most, %", 100.0 * worst),
    ]);
    Table(vec![(case.name.clone(), row)]).print();
    Ok(())
}
