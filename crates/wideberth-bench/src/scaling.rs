//! Large maps, updates, memory and many routes.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wideberth_core::*;

use crate::cases::{Case, random_requests};
use crate::generate::{self, block};
use crate::peers;
use crate::timing::{best_of, on_threads, timed};

fn build_time(grid: &OccupancyGrid) -> f64 {
    best_of(7, || {
        let grid = grid.clone();
        timed(|| Costmap::new(grid, &CostmapOptions::default()))
    })
}

pub(crate) fn costmaps(python: Option<&Path>) -> Result<()> {
    println!("\n## Costmaps, on generated offices\n");
    let grid = generate::offices(4000);
    let options = CostmapOptions::default();
    let build = build_time(&grid);
    println!("- 4000 × 4000, grid to finished costmap: {:.1} ms", 1e3 * build);
    if let Some(python) = python {
        let costmap = Costmap::new(grid.clone(), &options)?;
        let cells: Vec<Cell> = block(500, 500, 100, 100)
            .cells()
            .filter(|&cell| costmap.distance(cell) < options.reach())
            .collect();
        let places: Vec<Vec<usize>> = cells.iter().map(|cell| vec![cell.x, cell.y]).collect();
        let (seconds, theirs) = peers::python(
            python,
            "distance",
            &costmap,
            |cell| grid.get(cell) == Occupancy::Free,
            &places,
        )?;
        // OpenCV measures to an obstacle's centre, which is up to half a diagonal past its square.
        let agrees = |(&cell, theirs): (&Cell, f64)| {
            (0.0..0.71).contains(&(theirs - costmap.distance(cell) / 0.05))
        };
        ensure!(cells.iter().zip(theirs).all(agrees), "OpenCV's distances disagree");
        println!(
            "- OpenCV's distance transform alone: {:.1} ms, {:.1}× that",
            1e3 * seconds,
            seconds / build
        );
    }

    let mut live = LiveMap::new(grid.clone(), std::slice::from_ref(&options))?;
    let mut pallets = [Occupancy::Occupied, Occupancy::Free].into_iter().cycle();
    // A reader holds the snapshot throughout, as the node does.
    let mut held = live.costmap(&options);
    let update = best_of(20, || {
        let mut patch = generate::empty(40, 40);
        patch.fill(&block(0, 0, 40, 40), pallets.next().unwrap_or(Occupancy::Free));
        timed(|| {
            live.patch(Cell::new(2030, 2030), &patch).expect("the patch is on the map");
            held = live.costmap(&options);
        })
    });
    println!(
        "- a 40 × 40 change, snapshot included: {:.3} ms, {:.0}× cheaper than a rebuild",
        1e3 * update,
        build / update
    );
    drop((live, held));

    let larger = build_time(&generate::offices(12_650)) / build;
    let memory = peak_memory(4000)?;
    let more_memory = peak_memory(12_650)?;
    println!(
        "- peak memory of one costmap and one planner that searched it all: {:.1} bytes a cell",
        memory / 16e6
    );
    println!("- 10× the cells: {larger:.1}× the time, {:.1}× the memory", more_memory / memory);
    println!(
        "- a 4 m trip: {:.3} ms on 400 × 400 cells, {:.3} ms on 8000 × 8000",
        short_trip(400)?,
        short_trip(8000)?
    );
    Ok(())
}

fn short_trip(side: usize) -> Result<f64> {
    let costmap = Costmap::new(generate::offices(side), &CostmapOptions::default())?;
    let mut planner = Planner::new();
    let request = Request::new(Pose::new(0.6, 2.0, 0.0), Pose::new(4.6, 2.5, 0.0));
    planner.plan(&costmap, &request)?;
    Ok(1e3 * best_of(20, || timed(|| planner.plan(&costmap, &request))))
}

/// In a process of its own, since a peak never falls.
fn peak_memory(side: usize) -> Result<f64> {
    let output =
        Command::new(std::env::current_exe()?).args(["--memory-of", &side.to_string()]).output()?;
    String::from_utf8_lossy(&output.stdout)
        .trim()
        .parse()
        .context("the peak memory could not be read")
}

pub(crate) fn print_peak_memory(side: usize) -> Result<()> {
    // The wall makes a search from one side of it to the other cover the map.
    let mut grid = generate::offices(side);
    grid.fill(&block(side / 2, 0, 1, side - 300), Occupancy::Occupied);
    let costmap = Costmap::new(grid, &CostmapOptions::default())?;
    let middle = (side / 200) as f64 * 5.0;
    let mut request =
        Request::new(Pose::new(middle - 9.4, 5.6, 0.0), Pose::new(middle + 10.6, 5.6, 0.0));
    request.options.tolerance = 1.0;
    let mut planner = Planner::new();
    planner.plan(&costmap, &request)?;
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .context("the kernel gives no peak")?;
    println!("{}", 1024.0 * peak.trim_end_matches("kB").trim().parse::<f64>()?);
    Ok(())
}

pub(crate) fn fleet(case: &Case) -> Result<()> {
    println!("\n## 1,000 routes on {}\n", case.name);
    let options = CostmapOptions::for_radius(case.radius);
    let costmap = Costmap::new(case.grid.clone(), &options)?;
    let requests = random_requests(&costmap, 1000);
    let batch = |threads| {
        on_threads(threads, || best_of(3, || timed(|| plan_batch(&costmap, &requests, || ()))))
    };
    let (one, two) = (batch(1), batch(2));
    println!("- one thread: {one:.2} s; two threads: {:.2}× as fast", one / two);

    let mut fleet = Fleet::new(
        case.grid.clone(),
        requests.iter().map(|request| (options.clone(), request.clone())).collect(),
        || (),
    )?;
    let before: Vec<Plan> = fleet
        .results()
        .map(|result| result.cloned().map_err(Clone::clone))
        .collect::<Result<_, _>>()?;
    // A pallet of 1.2 m × 0.8 m, in the middle of the first route.
    let geometry = costmap.geometry();
    let middle = geometry
        .cell_at(before[0].path.poses[before[0].path.poses.len() / 2].position)
        .context("a path left the map")?;
    let [width, height] =
        [1.2, 0.8].map(|metres: f64| (metres / geometry.resolution()).ceil() as usize);
    let corner = Cell::new(middle.x.saturating_sub(width / 2), middle.y.saturating_sub(height / 2));
    let floor = case.grid.crop(&block(corner.x, corner.y, width, height))?;
    let mut pallet = floor.clone();
    pallet.remap(|_| Occupancy::Occupied);

    let mut dropping = f64::MAX;
    let mut alone = f64::MAX;
    let mut lifting = f64::MAX;
    let mut blocked = Vec::new();
    let mut searched = 0;
    for _ in 0..3 {
        let plans: Vec<Option<Plan>> = fleet.results().map(|result| result.ok().cloned()).collect();
        dropping = dropping.min(timed(|| fleet.patch(corner, &pallet)).as_secs_f64());
        let changed = fleet.map().costmap(&options).context("the fleet lost its costmap")?;
        let is_blocked = |(plan, _): &(&Option<Plan>, &Request)| {
            plan.as_ref()
                .is_none_or(|plan| !wideberth_core::check(&changed, &plan.path, false).is_safe())
        };
        let hit: Vec<Request> = plans
            .iter()
            .zip(&requests)
            .filter(is_blocked)
            .map(|(_, request)| request.clone())
            .collect();
        let round = timed(|| plan_batch(&changed, &hit, || ())).as_secs_f64();
        drop(changed);
        let mut revisions = Ok(Vec::new());
        lifting = lifting.min(timed(|| revisions = fleet.patch(corner, &floor)).as_secs_f64());
        searched = searched
            .max(revisions?.iter().filter(|&&revision| revision != Revision::Untouched).count());
        alone = alone.min(round);
        blocked = hit;
        fleet = Fleet::new(
            case.grid.clone(),
            requests.iter().map(|request| (options.clone(), request.clone())).collect(),
            || (),
        )?;
    }
    fleet.patch(corner, &pallet)?;
    fleet.patch(corner, &floor)?;
    let after: Vec<Plan> = fleet
        .results()
        .map(|result| result.cloned().map_err(Clone::clone))
        .collect::<Result<_, _>>()?;
    let worst = after
        .iter()
        .zip(&before)
        .map(|(after, before)| after.cost / before.cost)
        .fold(1.0, f64::max);
    println!(
        "- a pallet blocks {} routes: {:.0} ms, {:.2}× the time to plan those alone",
        blocked.len(),
        1e3 * dropping,
        dropping / alone
    );
    println!(
        "- taking it away: {:.0} ms, {searched} routes searched; the worst costs {worst:.3}× what it first did",
        1e3 * lifting
    );
    Ok(())
}
