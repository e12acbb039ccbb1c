//! The search alone, beside other searches for the shortest path on a grid.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use wideberth_core::*;

use crate::cases::Case;
use crate::peers::{self, JumpPoints, SafeCells};
use crate::table::{Row, Table, named};
use crate::timing::{ROUNDS, best_of, timed};

/// A query that the peers can solve too, on the centres of the cells of its ends.
pub(crate) struct Solvable<'a> {
    pub(crate) request: &'a Request,
    pub(crate) cells: [Cell; 2],
    pub(crate) cost: u32,
    published: Option<f64>,
}

/// A case's solvable queries, with the seconds that `pathfinding`'s A* takes for all of them.
pub(crate) struct Baseline<'a> {
    costmap: Costmap,
    pub(crate) queries: Vec<Solvable<'a>>,
    pub(crate) seconds: f64,
}

impl<'a> Baseline<'a> {
    pub(crate) fn new(case: &'a Case) -> Result<Self> {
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
        let seconds = best_of(ROUNDS, || {
            timed(|| queries.iter().filter_map(|query| cells.pathfinding_astar(query.cells)).max())
        });
        Ok(Self { costmap, queries, seconds })
    }
}

pub(crate) fn report(cases: &[Case], python: Option<&Path>) -> Result<()> {
    let mut table = Table::default();
    for case in cases {
        let Baseline { costmap, queries, seconds } = Baseline::new(case)?;
        let row =
            search_alone(&costmap, &queries, seconds, python).with_context(|| case.name.clone())?;
        table.0.push((case.name.clone(), row));
    }
    table.print();
    Ok(())
}

fn search_alone(
    costmap: &Costmap,
    queries: &[Solvable<'_>],
    baseline: f64,
    python: Option<&Path>,
) -> Result<Row> {
    let geometry = costmap.geometry();
    let mut planner = Planner::new();
    let mut ours = |algorithm| {
        let request = |query: &Solvable<'_>| {
            let [start, goal] = query
                .cells
                .map(|cell| Pose::new(geometry.centre(cell).x, geometry.centre(cell).y, 0.0));
            let mut request = Request::new(start, goal);
            request.options.shape = PathShape::Grid;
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
    let mut row = named([
        ("pathfinding, ms", 1e3 * baseline / queries.len() as f64),
        ("our A*: × pathfinding", baseline / astar),
        ("ours, ms", 1e3 * jps / queries.len() as f64),
        ("× pathfinding", baseline / jps),
        ("× grid_pathfinding", peer_jps / jps),
    ]);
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
        row.push(("× pyastar2d".into(), seconds / jps));
    }
    Ok(row)
}

/// Our length equals the peer's, unless ours goes through a door that cell centres miss.
fn check_length(costmap: &Costmap, query: &Solvable<'_>, plan: &Plan) -> Result<()> {
    let geometry = costmap.geometry();
    let ours = plan.length / geometry.resolution();
    let theirs = f64::from(query.cost) / 70.0;
    let off_centre = plan
        .path
        .positions()
        .any(|point| geometry.to_grid(point).iter().any(|value| (value.fract() - 0.5).abs() > 0.1));
    let cuts_in = |leg: &[Pose]| {
        geometry
            .cells_around([leg[0].position, leg[1].position])
            .cells()
            .any(|cell| !costmap.fits(cell))
    };
    let is_tight = off_centre || plan.path.poses.windows(2).any(cuts_in);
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
