use std::path::Path;

use serde::Deserialize;
use wideberth_core::{Point2, Pose};

use crate::file::extension;
use crate::table::{Row, Table};
use crate::{Error, Query, moving_ai, read_text};

const LIMIT_MIB: u64 = 64;
const ENDS: &[&str] = &["start_x", "start_y", "goal_x", "goal_y"];

/// Reads a Moving AI `.scen`, or a CSV with the columns `id,start_x,start_y,goal_x,goal_y` and
/// optionally `start_yaw`, `goal_yaw` and `radius`. A file without queries is an error.
pub fn read_queries(path: impl AsRef<Path>) -> Result<Vec<Query>, Error> {
    let path = path.as_ref();
    let text = read_text(path, LIMIT_MIB)?;
    let queries = if extension(path) == "scen" {
        moving_ai::parse_scenarios(path, &text)?
    } else {
        let table = Table::find(path, &text, ENDS)?;
        (1..)
            .zip(table.rows())
            .map(|(number, row)| query(&row?, number))
            .collect::<Result<_, _>>()?
    };
    if queries.is_empty() { Err(Error::new(path, "holds no query")) } else { Ok(queries) }
}

/// Reads a query file whose rows are robots, and perhaps have a `speed`.
pub fn read_robots(path: impl AsRef<Path>) -> Result<Vec<Query>, Error> {
    let path = path.as_ref();
    let mut robots = read_queries(path)?;
    if extension(path) != "scen" {
        let text = read_text(path, LIMIT_MIB)?;
        for (robot, row) in robots.iter_mut().zip(Table::find(path, &text, ENDS)?.rows()) {
            robot.speed = row?.optional("speed")?;
        }
    }
    Ok(robots)
}

fn query(row: &Row<'_>, number: usize) -> Result<Query, Error> {
    let start_yaw = row.optional("start_yaw")?;
    let goal_yaw = row.optional("goal_yaw")?;
    let radius = row.optional("radius")?;
    wideberth_core::CostmapOptions::for_radius(radius.unwrap_or(0.0))
        .validate()
        .map_err(|error| row.error(error))?;
    Ok(Query {
        id: row.text("id")?.map_or_else(|| number.to_string(), str::to_owned),
        line: row.line,
        start: Pose::new(row.number("start_x")?, row.number("start_y")?, start_yaw.unwrap_or(0.0)),
        goal: Pose::new(row.number("goal_x")?, row.number("goal_y")?, goal_yaw.unwrap_or(0.0)),
        has_start_yaw: start_yaw.is_some(),
        has_goal_yaw: goal_yaw.is_some(),
        radius,
        speed: None,
        optimal_length: None,
    })
}

/// Reads the points of one path: the JSON of `wideberth plan`, or a CSV with the columns `x`
/// and `y`, whose header may be left out.
pub fn read_path(path: impl AsRef<Path>) -> Result<Vec<Point2<f64>>, Error> {
    let rows = read_numbers(path.as_ref(), &["x", "y"])?;
    Ok(rows.iter().map(|row| Point2::new(row[0], row[1])).collect())
}

/// The same with the column `yaw`, which every pose must have.
pub fn read_poses(path: impl AsRef<Path>) -> Result<Vec<Pose>, Error> {
    let rows = read_numbers(path.as_ref(), &["x", "y", "yaw"])?;
    Ok(rows.iter().map(|row| Pose::new(row[0], row[1], row[2])).collect())
}

/// Each row has at least as many numbers as there are `columns`.
fn read_numbers(path: &Path, columns: &'static [&'static str]) -> Result<Vec<Vec<f64>>, Error> {
    let text = read_text(path, LIMIT_MIB)?;
    let rows = if text.trim_start().starts_with('{') {
        json_rows(path, &text, columns)?
    } else {
        let table = Table::without_header(path, &text, columns)
            .map_or_else(|| Table::find(path, &text, columns), Ok)?;
        let numbers = |row: Row<'_>| columns.iter().map(|column| row.number(column)).collect();
        table.rows().map(|row| numbers(row?)).collect::<Result<_, Error>>()?
    };
    if rows.is_empty() { Err(Error::new(path, "holds no path")) } else { Ok(rows) }
}

fn json_rows(path: &Path, text: &str, columns: &[&str]) -> Result<Vec<Vec<f64>>, Error> {
    #[derive(Deserialize)]
    struct Result {
        #[serde(default)]
        path: Vec<Vec<f64>>,
    }
    let result: Result = serde_json::from_str(text).map_err(|error| {
        Error::at(path, error.line(), format!("is not the JSON of one path: {error}"))
    })?;
    match result.path.iter().position(|pose| pose.len() < columns.len()) {
        Some(index) => {
            Err(Error::new(path, format!("pose {} has no {}", index + 1, columns.join(" and "))))
        }
        None => Ok(result.path),
    }
}
