//! Other planners, on the exactly inflated grid.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use grid_pathfinding::PathingGrid;
use grid_util::{Point, ValueGrid};
use wideberth_core::{Cell, Costmap};

/// The safe centres, with a blocked border so that the peer needs no bounds checks.
pub(crate) struct SafeCells {
    safe: Vec<bool>,
    stride: u32,
}

impl SafeCells {
    pub(crate) fn new(costmap: &Costmap) -> Self {
        let stride = costmap.geometry().width() as u32 + 2;
        let mut cells =
            Self { safe: vec![false; stride as usize * (costmap.geometry().height() + 2)], stride };
        for cell in costmap.geometry().bounds().cells() {
            let node = cells.node(cell);
            cells.safe[node as usize] = costmap.fits(cell);
        }
        cells
    }

    fn node(&self, cell: Cell) -> u32 {
        (cell.y as u32 + 1) * self.stride + cell.x as u32 + 1
    }

    /// The `pathfinding` crate's A*, with steps of 70 and 99, the octile heuristic and no corner
    /// cutting. Gives the cost.
    pub(crate) fn pathfinding_astar(&self, [start, goal]: [Cell; 2]) -> Option<u32> {
        const STEPS: [(i32, i32); 8] =
            [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
        let stride = self.stride;
        let goal = self.node(goal);
        let goal_x = goal % stride;
        let goal_y = goal / stride;
        let successors = |&node: &u32| {
            let at = move |dx: i32, dy: i32| node.wrapping_add_signed(dy * stride as i32 + dx);
            let safe = move |dx, dy| self.safe[at(dx, dy) as usize];
            let allowed = STEPS
                .into_iter()
                .filter(move |&(dx, dy)| safe(dx, dy) && safe(dx, 0) && safe(0, dy));
            allowed.map(move |(dx, dy)| (at(dx, dy), if dx * dy == 0 { 70 } else { 99 }))
        };
        let octile = |&node: &u32| {
            let dx = (node % stride).abs_diff(goal_x);
            let dy = (node / stride).abs_diff(goal_y);
            70 * dx.max(dy) + 29 * dx.min(dy)
        };
        pathfinding::prelude::astar(&self.node(start), successors, octile, |&node| node == goal)
            .map(|(_, cost)| cost)
    }
}

/// The `grid_pathfinding` crate's jump point search, which may cut corners.
pub(crate) struct JumpPoints(PathingGrid);

impl JumpPoints {
    pub(crate) fn new(costmap: &Costmap) -> Self {
        let mut grid =
            PathingGrid::new(costmap.geometry().width(), costmap.geometry().height(), false);
        for cell in costmap.geometry().bounds().cells().filter(|&cell| !costmap.fits(cell)) {
            grid.set(cell.x as i32, cell.y as i32, true);
        }
        grid.generate_components();
        grid.initialize();
        Self(grid)
    }

    /// The path's length in cells.
    pub(crate) fn length(&self, ends: [Cell; 2]) -> Option<f64> {
        let [start, goal] = ends.map(|cell| Point::new(cell.x as i32, cell.y as i32));
        let waypoints = self.0.get_waypoints_single_goal(start, goal, false)?;
        Some(
            waypoints
                .windows(2)
                .map(|leg| f64::from(leg[1].x - leg[0].x).hypot(f64::from(leg[1].y - leg[0].y)))
                .sum(),
        )
    }
}

/// Runs a task of `peers.py`. Gives its time in seconds, and its answer to each query.
pub(crate) fn python(
    python: &Path,
    task: &str,
    costmap: &Costmap,
    passable: impl Fn(Cell) -> bool,
    queries: &[Vec<usize>],
) -> Result<(f64, Vec<f64>)> {
    let folder = tempfile::tempdir()?;
    let geometry = costmap.geometry();
    let grid_file = folder.path().join("grid");
    let query_file = folder.path().join("queries");
    std::fs::write(
        &grid_file,
        geometry.bounds().cells().map(|cell| u8::from(passable(cell))).collect::<Vec<_>>(),
    )?;
    std::fs::write(&query_file, serde_json::to_vec(queries)?)?;
    let mut command = Command::new(python);
    command.args(["-c", include_str!("../peers.py"), task]).arg(grid_file);
    command
        .args([geometry.width(), geometry.height()].map(|size| size.to_string()))
        .arg(query_file);
    let output = command.output().with_context(|| format!("cannot run {}", python.display()))?;
    ensure!(
        output.status.success(),
        "the Python peer failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    let reply: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    Ok((
        reply["seconds"].as_f64().context("the Python peer gave no time")?,
        serde_json::from_value(reply["answers"].clone())?,
    ))
}
