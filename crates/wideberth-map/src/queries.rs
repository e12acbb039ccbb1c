//! Files of queries, and of one path.

use std::f64::consts::PI;
use std::path::Path;

use serde::Deserialize;
use wideberth_core::{CostmapOptions, Point2, Pose, Station};

use crate::columns::{NAMED_QUERIES, PATH, QUERIES, ROBOT_NUMBERS, ROBOT_WORDS};
use crate::file::extension;
use crate::table::{Row, Table};
use crate::{Error, Query, moving_ai, read_text, station_named};

const LIMIT_MIB: u64 = 64;

/// Reads a Moving AI `.scen`, or a CSV with the columns `id,start_x,start_y,goal_x,goal_y` and
/// optionally `start_yaw`, `goal_yaw`, `robot`, and options of the robot such as `radius`. In place of the positions it may have
/// `start,goal` or `from,to`, with names of `stations`. `tell` hears which other columns it has. A
/// file without queries is an error.
pub fn read_queries(
    path: impl AsRef<Path>,
    stations: &[Station],
    tell: impl FnMut(String),
) -> Result<Vec<Query>, Error> {
    let path = path.as_ref();
    let text = read_text(path, LIMIT_MIB)?;
    let queries = if extension(path) == "scen" {
        moving_ai::parse_scenarios(path, &text)?
    } else {
        let mut layouts = [&QUERIES].into_iter().chain(&NAMED_QUERIES);
        let layout = layouts.find(|layout| Table::has_header(&text, layout)).unwrap_or(&QUERIES);
        let table = Table::find(path, &text, layout)?;
        let ends = |row: &Row<'_>| match *layout.required {
            [start, goal] => Ok([named(row, start, stations)?, named(row, goal, stations)?]),
            _ => Ok([
                placed(row, ["start_x", "start_y", "start_yaw"])?,
                placed(row, ["goal_x", "goal_y", "goal_yaw"])?,
            ]),
        };
        table.ignored().into_iter().for_each(tell);
        (1..)
            .zip(table.rows())
            .map(|(number, row)| row.and_then(|row| query(&row, number, ends(&row)?)))
            .collect::<Result<_, _>>()?
    };
    if queries.is_empty() { Err(Error::new(path, "holds no query")) } else { Ok(queries) }
}

/// A start or a goal, and whether it has a yaw.
type End = (Pose, bool);

fn placed(row: &Row<'_>, [x, y, yaw]: [&str; 3]) -> Result<End, Error> {
    let yaw = row.yaw(yaw)?;
    Ok((Pose::new(row.number(x)?, row.number(y)?, yaw.unwrap_or(0.0)), yaw.is_some()))
}

fn named(row: &Row<'_>, column: &str, stations: &[Station]) -> Result<End, Error> {
    let name = row.text(column).ok_or_else(|| row.error(format!("{column} is missing")))?;
    let station = station_named(stations, name).map_err(|cause| row.error(cause))?;
    Ok((station.pose, station.has_yaw))
}

fn query(row: &Row<'_>, number: usize, ends: [End; 2]) -> Result<Query, Error> {
    let [(start, has_start_yaw), (goal, has_goal_yaw)] = ends;
    let half_diameter = row.optional("diameter")?.map(|diameter| diameter / 2.0);
    let radius = row.optional("radius")?.into_iter().chain(half_diameter).reduce(f64::max);
    let speed = row.optional("speed")?;
    let mut options = CostmapOptions::for_radius(radius.unwrap_or(0.0));
    options.robot.speed = speed.unwrap_or(options.robot.speed);
    options.validate().map_err(|error| row.error(error))?;
    let words = ROBOT_WORDS.map(|name| Some((name, row.text(name)?.to_owned())));
    let mut options: Vec<_> = words.into_iter().flatten().collect();
    for name in ROBOT_NUMBERS {
        options.extend(row.optional(name)?.map(|number| (name, number.to_string())));
    }
    Ok(Query {
        robot: row.text("robot").map(str::to_owned),
        options,
        id: row.text("id").map_or_else(|| number.to_string(), str::to_owned),
        line: row.line,
        start,
        goal,
        has_start_yaw,
        has_goal_yaw,
        radius,
        speed,
        optimal_length: None,
    })
}

/// One path as a file gives it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathFile {
    /// Its positions.
    pub points: Vec<Point2<f64>>,
    /// The first and the last pose of each stretch on which a tool is on, if it says so.
    pub working: Option<Vec<[usize; 2]>>,
    yaws: Vec<Option<f64>>,
    path: std::path::PathBuf,
}

impl PathFile {
    /// Its poses; `None` if it has no yaws at all.
    pub fn poses(&self) -> Result<Option<Vec<Pose>>, Error> {
        if self.yaws.iter().all(Option::is_none) {
            return Ok(None);
        }
        let mut poses: Vec<Pose> = Vec::with_capacity(self.points.len());
        for (number, (at, yaw)) in (1..).zip(self.points.iter().zip(&self.yaws)) {
            let yaw =
                yaw.ok_or_else(|| Error::new(&self.path, format!("pose {number} has no yaw")))?;
            // A planner may count its turns on past a whole one, but only step by step.
            if poses.last().is_none_or(|last| (yaw - last.yaw).abs() > PI) {
                Pose::check_yaw(&format!("the yaw of pose {number}"), yaw)
                    .map_err(|error| Error::new(&self.path, error))?;
            }
            poses.push(Pose::new(at.x, at.y, yaw));
        }
        Ok(Some(poses))
    }
}

/// Reads one path: the JSON of `wideberth plan`, or a CSV with the columns `x`, `y` and perhaps
/// `yaw`, whose header may be left out. `tell` hears which other columns it has.
pub fn read_path(path: impl AsRef<Path>, tell: impl FnMut(String)) -> Result<PathFile, Error> {
    let path = path.as_ref();
    let text = read_text(path, 4 * LIMIT_MIB)?;
    let (rows, working) = if text.trim_start().starts_with('{') {
        json_rows(path, &text)?
    } else {
        let table = Table::without_header(path, &text, &["x", "y", "yaw"])
            .map_or_else(|| Table::find(path, &text, &PATH), Ok)?;
        table.ignored().into_iter().for_each(tell);
        let pose = |row: Row<'_>| {
            Ok((Point2::new(row.number("x")?, row.number("y")?), row.optional("yaw")?))
        };
        (table.rows().map(|row| pose(row?)).collect::<Result<_, Error>>()?, None)
    };
    if rows.is_empty() {
        return Err(Error::new(path, "holds no path"));
    }
    let (points, yaws) = rows.into_iter().unzip();
    Ok(PathFile { points, working, yaws, path: path.into() })
}

/// A position, and perhaps a yaw.
type Step = (Point2<f64>, Option<f64>);

type Stretches = Option<Vec<[usize; 2]>>;

fn json_rows(path: &Path, text: &str) -> Result<(Vec<Step>, Stretches), Error> {
    #[derive(Deserialize)]
    struct Record {
        #[serde(default)]
        path: Vec<Vec<f64>>,
        working: Stretches,
    }
    let record: Record = serde_json::from_str(text).map_err(|error| {
        Error::at(path, error.line(), format!("is not the JSON of one path: {error}"))
    })?;
    let step = |(number, pose): (usize, Vec<f64>)| match pose[..] {
        [x, y, ..] => Ok((Point2::new(x, y), pose.get(2).copied())),
        _ => Err(Error::new(path, format!("pose {number} has no x and y"))),
    };
    Ok(((1..).zip(record.path).map(step).collect::<Result<_, _>>()?, record.working))
}
