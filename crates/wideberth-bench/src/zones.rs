//! Plans under fifty zones beside the same plans without, and a matrix.

use anyhow::{Result, ensure};
use fastrand::Rng;
use wideberth_core::*;

use crate::cases::{Case, random_requests};
use crate::table::{Table, named};
use crate::timing::{ROUNDS, best_of, timed};

const ZONES_OF_A_KIND: usize = 10;
const PLACES: usize = 100;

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
        let (default, exact) = (both(Algorithm::Auto), both(Algorithm::AStar));
        let mut excess = |request: &Request| {
            let default = Request::new(request.start, request.goal);
            let [own, exact] = [&default, request].map(|request| planner.plan(&zoned, request));
            Ok(own?.cost / exact?.cost)
        };
        let excesses = requests.iter().map(&mut excess).collect::<Result<Vec<f64>>>()?;
        let row = named([
            ("ms with 50 zones", default[1]),
            ("over none", default[1] / default[0]),
            ("ms of `astar`", exact[1]),
            ("cost over its, mean", excesses.iter().sum::<f64>() / excesses.len() as f64),
            ("worst", excesses.iter().copied().fold(0.0, f64::max)),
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
    let time = timed(|| matrix = plan_matrix(&costmap, PLACES, request, length));
    let mut planner = Planner::new();
    for (from, to) in (0..PLACES).map(|from| (from, (from + 1) % PLACES)) {
        let planned = length(planner.plan(&costmap, &request(from, to)));
        ensure!(matrix[from][to] == Some(planned), "the matrix and a plan disagree on a way");
    }
    let row = named([("matrix of 100 places, s", time.as_secs_f64())]);
    Table(vec![(case.name.clone(), row)]).print();
    Ok(())
}
