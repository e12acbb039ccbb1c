//! Searches and whole plans, map by map.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use wideberth_core::*;

use crate::cases::Case;
use crate::peers::{self, JumpPoints, SafeCells};
use crate::timing::{best_of, timed};

/// NavFn in its faster mode takes this many times as long as `pathfinding`'s A*; see
/// `docs/performance.md`.
const NAVFN_OVER_PATHFINDING: f64 = 1.9;
/// The node's default for `landmark_budget_mb`.
const LANDMARK_BUDGET: usize = 256_000_000;
/// The same for every planner, since the best of more rounds is better by luck.
const ROUNDS: usize = 3;

/// A query that the peers can solve too, on the centres of the cells of its ends.
struct Solvable<'a> {
    request: &'a Request,
    cells: [Cell; 2],
    cost: u32,
    published: Option<f64>,
}

/// Columns of figures by map, with their geometric means.
#[derive(Default)]
struct Table(Vec<(String, Vec<(&'static str, f64)>)>);

impl Table {
    fn print(&self) {
        let Some((_, first)) = self.0.first() else { return };
        let line = |name: &str, cells: Vec<String>| println!("| {name} | {} |", cells.join(" | "));
        let figure = |value: f64| {
            format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize)
        };
        println!();
        line("map", first.iter().map(|column| column.0.into()).collect());
        line("---", vec!["---".into(); first.len()]);
        self.0.iter().for_each(|(name, row)| {
            line(name, row.iter().map(|column| figure(column.1)).collect())
        });
        let mean = |i: usize| {
            (self.0.iter().map(|(_, row)| row[i].1.ln()).sum::<f64>() / self.0.len() as f64).exp()
        };
        line("geometric mean", (0..first.len()).map(|i| figure(mean(i))).collect());
    }
}

pub(crate) fn report(
    cases: &[Case],
    searches: bool,
    plans: bool,
    python: Option<&Path>,
) -> Result<()> {
    let mut search_table = Table::default();
    let mut plan_table = Table::default();
    for case in cases.iter().filter(|_| searches || plans) {
        let mut options = CostmapOptions::for_radius(case.radius);
        options.objective = Objective::Shortest;
        let costmap = Costmap::new(case.grid.clone(), &options)?;
        let cells = SafeCells::new(&costmap);
        let solvable = |index: usize| {
            let request = &case.requests[index];
            let published = case.lengths[index];
            let Request { start, goal, .. } = request;
            let ends = [
                costmap.geometry().cell_at(start.position)?,
                costmap.geometry().cell_at(goal.position)?,
            ];
            costmap.region(ends[0]).filter(|&region| costmap.region(ends[1]) == Some(region))?;
            Some(Solvable { request, cells: ends, cost: cells.pathfinding_astar(ends)?, published })
        };
        let queries: Vec<Solvable<'_>> = (0..case.requests.len()).filter_map(solvable).collect();
        ensure!(!queries.is_empty(), "{}: no query can be solved", case.name);
        let baseline = best_of(ROUNDS, || {
            timed(|| queries.iter().filter_map(|query| cells.pathfinding_astar(query.cells)).max())
        });
        if searches {
            let row = search_alone(&costmap, &queries, baseline, python)
                .with_context(|| case.name.clone())?;
            search_table.0.push((case.name.clone(), row));
        }
        if plans && case.radius > 0.0 {
            plan_table.0.push((
                case.name.clone(),
                whole_plans(case, &queries, baseline).with_context(|| case.name.clone())?,
            ));
        }
    }
    search_table.print();
    plan_table.print();
    Ok(())
}

fn search_alone(
    costmap: &Costmap,
    queries: &[Solvable<'_>],
    baseline: f64,
    python: Option<&Path>,
) -> Result<Vec<(&'static str, f64)>> {
    let geometry = costmap.geometry();
    let mut planner = Planner::new();
    let mut ours = |algorithm| {
        let request = |query: &Solvable<'_>| {
            let [start, goal] = query
                .cells
                .map(|cell| Pose::new(geometry.centre(cell).x, geometry.centre(cell).y, 0.0));
            let mut request = Request::new(start, goal);
            request.options.shape = Shape::Grid;
            request.options.algorithm = algorithm;
            request
        };
        for query in queries {
            check_length(costmap, query, &planner.plan(costmap, &request(query))?)?;
        }
        let mut search_time =
            |query| planner.plan(costmap, &request(query)).map(|plan| plan.search_time);
        anyhow::Ok(best_of(ROUNDS, || queries.iter().flat_map(&mut search_time).sum()))
    };
    let astar = ours(Algorithm::AStar)?;
    let jps = ours(Algorithm::Auto)?;

    // These two peers cut corners, so they can only be shorter.
    let in_cells = |query: &Solvable<'_>| f64::from(query.cost) / 70.0 + 1e-6;
    let jump_points = JumpPoints::new(costmap);
    let agrees = |query: &Solvable<'_>| {
        jump_points.length(query.cells).is_some_and(|length| length <= 1.02 * in_cells(query))
    };
    ensure!(queries.iter().all(agrees), "grid_pathfinding disagrees");
    let peer_jps = best_of(ROUNDS, || {
        timed(|| queries.iter().filter_map(|query| jump_points.length(query.cells)).sum::<f64>())
    });
    let mut row = vec![
        ("pathfinding, ms", 1e3 * baseline / queries.len() as f64),
        ("our A*: × pathfinding", baseline / astar),
        ("ours, ms", 1e3 * jps / queries.len() as f64),
        ("× pathfinding", baseline / jps),
        ("× grid_pathfinding", peer_jps / jps),
    ];
    if let Some(python) = python {
        let ends: Vec<Vec<usize>> = queries
            .iter()
            .map(|query| query.cells.iter().flat_map(|cell| [cell.x, cell.y]).collect())
            .collect();
        let (seconds, steps) =
            peers::python(python, "astar", costmap, |cell| costmap.fits(cell), &ends)?;
        ensure!(
            queries
                .iter()
                .zip(steps)
                .all(|(query, steps)| (0.0..=in_cells(query)).contains(&steps)),
            "pyastar2d disagrees"
        );
        row.push(("× pyastar2d", seconds / jps));
    }
    Ok(row)
}

/// Our length equals the peer's, unless ours goes through a door that cell centres miss.
fn check_length(costmap: &Costmap, query: &Solvable<'_>, plan: &Plan) -> Result<()> {
    let geometry = costmap.geometry();
    let ours = plan.length / geometry.resolution();
    let theirs = f64::from(query.cost) / 70.0;
    let off_centre = plan
        .positions()
        .any(|point| geometry.to_grid(point).iter().any(|value| (value.fract() - 0.5).abs() > 0.1));
    let cuts_in = |leg: &[Pose]| {
        geometry
            .cells_around([leg[0].position, leg[1].position])
            .cells()
            .any(|cell| !costmap.fits(cell))
    };
    let is_tight = off_centre || plan.poses.windows(2).any(cuts_in);
    let same = |other: f64| (ours - other).abs() <= 1e-4 * other;
    ensure!(
        same(theirs) || is_tight && ours < theirs,
        "{:?}: our length is {ours}, pathfinding's {theirs}",
        query.cells
    );
    ensure!(
        query.published.is_none_or(same),
        "{:?}: our length is {ours}, not the published one",
        query.cells
    );
    Ok(())
}

fn whole_plans(
    case: &Case,
    queries: &[Solvable<'_>],
    baseline: f64,
) -> Result<Vec<(&'static str, f64)>> {
    let costmap = Costmap::new(case.grid.clone(), &CostmapOptions::for_radius(case.radius))?;
    let mut planner = Planner::new();
    let plan_all = |planner: &mut Planner| {
        queries
            .iter()
            .map(|query| planner.plan(&costmap, query.request))
            .collect::<Result<Vec<_>, _>>()
    };
    let time_all = |planner: &mut Planner| {
        best_of(ROUNDS, || plan_all(planner).iter().flatten().map(|plan| plan.planning_time).sum())
    };
    let plans = plan_all(&mut planner)?;
    let first = time_all(&mut planner);

    // Half a metre on, and 2 cm off the path, as a robot is a second later.
    let mut replan = |(query, last): (&Solvable<'_>, &Plan)| {
        let on_path = last.poses
            [((0.5 / costmap.geometry().resolution()) as usize).min(last.poses.len() / 2)];
        let mut request = query.request.clone();
        request.start = Pose::new(
            on_path.position.x - 0.02 * on_path.yaw.sin(),
            on_path.position.y + 0.02 * on_path.yaw.cos(),
            0.0,
        );
        planner.plan(&costmap, query.request)?;
        planner.replan(&costmap, &request, last).map(|plan| plan.planning_time)
    };
    queries.iter().zip(&plans).try_for_each(|pair| replan(pair).map(drop))?;
    let replans = best_of(ROUNDS, || queries.iter().zip(&plans).flat_map(&mut replan).sum());

    let preparing = timed(|| costmap.prepare(LANDMARK_BUDGET, &Cancel::default()));
    let prepared_plans = plan_all(&mut planner)?;
    let prepared = time_all(&mut planner);
    let cost = |plans: &[Plan]| plans.iter().map(|plan| plan.cost).sum::<f64>();
    ensure!(
        (cost(&prepared_plans) / cost(&plans) - 1.0).abs() < 5e-3,
        "landmarks changed the costs"
    );
    let searching: f64 = prepared_plans.iter().map(|plan| plan.search_time.as_secs_f64()).sum();
    let planning: f64 = prepared_plans.iter().map(|plan| plan.planning_time.as_secs_f64()).sum();

    let longest = plans.iter().map(|plan| plan.search_time.as_secs_f64()).fold(0.0, f64::max);
    let navfn = NAVFN_OVER_PATHFINDING * baseline;
    Ok(vec![
        ("first plan, ms", 1e3 * first / queries.len() as f64),
        ("× NavFn", navfn / first),
        ("preparing, s", preparing.as_secs_f64()),
        ("prepared, ms", 1e3 * prepared / queries.len() as f64),
        (
            "nodes expanded",
            prepared_plans.iter().map(|plan| plan.expanded as f64).sum::<f64>()
                / queries.len() as f64,
        ),
        ("of that searching, %", 100.0 * searching / planning),
        ("× NavFn", navfn / prepared),
        ("replan, ms", 1e3 * replans / queries.len() as f64),
        ("× NavFn", navfn / replans),
        (
            "unreachable, % of the longest search",
            100.0 * unreachable_verdict(&costmap, queries)? / longest,
        ),
    ])
}

/// The time to find that the farthest goal, with a wall around it, cannot be reached.
fn unreachable_verdict(costmap: &Costmap, queries: &[Solvable<'_>]) -> Result<f64> {
    let query = queries.iter().max_by_key(|query| query.cost).context("there is no query")?;
    let mut grid = costmap.grid().clone();
    let goal = query.cells[1];
    let reach = (costmap.options().radius / costmap.geometry().resolution()) as usize + 4;
    let ring = |cell: &Cell| cell.x.abs_diff(goal.x).max(cell.y.abs_diff(goal.y)) == reach;
    costmap
        .geometry()
        .bounds()
        .cells()
        .filter(ring)
        .for_each(|cell| grid.set(cell, Occupancy::Occupied));
    let walled = Costmap::new(grid, costmap.options())?;
    let mut request = query.request.clone();
    request.options.explain = false;
    let verdict = || {
        Planner::new()
            .plan(&walled, &request)
            .err()
            .filter(|failure| failure.status == Status::NoPath)
    };
    ensure!(verdict().is_some(), "the walled goal was not refused");
    Ok(best_of(ROUNDS, || verdict().map(|failure| failure.planning_time).unwrap_or_default()))
}
