//! Coverage, tours, lanes and shifts.

use std::path::Path;

use anyhow::Result;
use wideberth_core::*;
use wideberth_map::read_jobs;
use wideberth_tasks::*;

use crate::cases::{Case, random_requests};
use crate::table::{Table, named};
use crate::timing::{on_threads, timed};

/// As in Fraunhofer IPA's evaluation of coverage planners, in metres and radians a second.
const SPEED: f64 = 0.3;
const TURN_RATE: f64 = 0.52;
const TOOL: Tool = Tool { width: 0.6, offset: [0.0; 2] };

fn with_time<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = std::time::Instant::now();
    (work(), began.elapsed().as_secs_f64())
}

/// Length and time are over the limit, which is the covered area divided by the tool's width.
pub(crate) fn coverage(cases: &[Case]) -> Result<()> {
    let mut table = Table::default();
    let field = OccupancyGrid::free(Geometry::new(4000, 2500, 0.1, Pose::default())?);
    let maps =
        cases.iter().filter(|case| case.radius > 0.0).map(|case| (&*case.name, case.grid.clone()));
    for (name, grid) in maps.chain([("a field of ten hectares", field)]) {
        let costmap = Costmap::new(grid, &CostmapOptions::for_radius(TOOL.width / 2.0))?;
        let request = CoverageRequest::new(random_requests(&costmap, 1)[0].start, TOOL);
        let (found, seconds) = with_time(|| on_threads(1, || cover(&costmap, &request, |_| ())));
        let Coverage { plan, floor, .. } = found?;
        let least = floor.covered_area / TOOL.width;
        let row = named([
            ("floor, m²", floor.coverable_area),
            ("covered, %", 100.0 * floor.share()),
            ("length over the limit", plan.length / least),
            (
                "time over the limit",
                (plan.length + plan.path.turning() * SPEED / TURN_RATE) / least,
            ),
            ("planning, s", seconds),
        ]);
        table.0.push((name.into(), row));
    }
    table.print();
    Ok(())
}

/// Seeded places that lie apart, with room around them, and can all reach each other.
fn places(case: &Case, count: usize) -> Result<Costmap> {
    let costmap = Costmap::new(case.grid.clone(), &CostmapOptions::default())?;
    let mut stations: Vec<Station> = Vec::new();
    let region = |at: Pose| costmap.region(costmap.geometry().cell_at(at.position)?);
    for Request { start, .. } in random_requests(&costmap, 20 * count) {
        let is_good = stations.len() < count
            && costmap.clearance([start.position]).is_some_and(|nearest| nearest.distance > 0.5)
            && stations.iter().all(|other| {
                (other.pose.position - start.position).norm() > 1.5
                    && region(other.pose) == region(start)
            });
        stations.extend(is_good.then(|| Station::new(stations.len().to_string(), start, false)));
    }
    Ok(Costmap::with_zones(
        case.grid.clone(),
        costmap.options(),
        &Zones::default().with_stations(stations)?,
    )?)
}

fn lanes_row(costmap: &Costmap, options: PlanOptions) -> Result<(Vec<(String, f64)>, LaneGraph)> {
    let (made, seconds) = with_time(|| make_lanes(costmap, options, &Cancel::default(), |_| ()));
    let made = made?;
    let row = named([
        ("trips over free ones", made.mean_stretch),
        ("at worst", made.worst_stretch),
        (
            "nodes for a place",
            made.graph.nodes.len() as f64 / costmap.zones().stations().len() as f64,
        ),
        ("findings", check_lanes(costmap, &made.graph)?.len() as f64),
        ("making, s", seconds),
    ]);
    Ok((row, made.graph))
}

/// Lanes between 20 places on each map, and between 200 on the `largest`, which also get a tour.
pub(crate) fn lanes(cases: &[&Case], largest: &Case) -> Result<()> {
    let mut table = Table::default();
    for case in cases.iter().filter(|case| case.radius > 0.0) {
        let costmap = places(case, 20)?;
        if let count @ 2.. = costmap.zones().stations().len() {
            table.0.push((
                format!("{}, {count} places", case.name),
                lanes_row(&costmap, PlanOptions::default())?.0,
            ));
        }
    }
    let costmap = places(largest, 200)?;
    let stations = costmap.zones().stations();
    let (row, mut graph) = lanes_row(&costmap, PlanOptions::default())?;
    table.0.push((format!("{}, {} places", largest.name, stations.len()), row));
    table.print();

    graph.lanes = graph.lanes.iter().cycle().take(10_000).cloned().collect();
    println!(
        "Checking 10,000 lanes takes {:.2} s.",
        timed(|| drop(check_lanes(&costmap, &graph))).as_secs_f64()
    );
    let trip = |from: usize, to: usize| Request::new(stations[from].pose, stations[to].pose);
    let rows =
        plan_matrix(&costmap, stations.len(), trip, |result| result.ok().map(|plan| plan.duration));
    let seconds: Vec<Vec<_>> =
        rows.into_iter().map(|row| row.into_iter().map(Option::flatten).collect()).collect();
    println!(
        "The order of a tour of those places takes {:.2} s.",
        timed(|| drop(best_order(&seconds, false, &Cancel::default()))).as_secs_f64()
    );
    Ok(())
}

/// The lanes of a site, and shifts of the `jobs.csv` beside it with two thirds of its parking places in use, and with all.
pub(crate) fn site(path: &Path) -> Result<()> {
    let setup = wideberth_site::Setup::open(path, &wideberth_site::Sources::default(), |_, _| ())?;
    let (costmap, stations) = (setup.build_costmap()?, setup.zones.stations());
    let mut table = Table::default();
    table.0.push((path.display().to_string(), lanes_row(&costmap, setup.plan)?.0));
    table.print();
    let job = |row: wideberth_map::JobRow| {
        let ([from, to], [release, load, unload]) = (row.places, row.seconds);
        Job { from, to, release, load, unload }
    };
    let jobs =
        read_jobs(&path.with_file_name("jobs.csv"), stations, drop)?.into_iter().map(job).collect();
    let (workload, mut table) =
        (Workload::new(costmap, setup.plan, jobs, Cancel::default())?, Table::default());
    let bays = stations.iter().filter(|station| station.parking).count();
    for robots in [2 * bays / 3, bays] {
        let (shift, seconds) =
            with_time(|| workload.simulate(robots, DispatchOptions::default(), || ()));
        let shift = shift?;
        let row = named([
            ("jobs done, %", 100.0 * shift.done() as f64 / shift.jobs.len() as f64),
            ("of free flow, %", 100.0 * shift.efficiency()),
            ("times real time", shift.makespan / seconds),
        ]);
        table.0.push((format!("a shift of {robots} robots"), row));
    }
    table.print();
    Ok(())
}
