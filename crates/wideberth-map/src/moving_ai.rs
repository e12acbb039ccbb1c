//! The `.map` and `.scen` files of the Moving AI benchmarks.

use std::path::Path;

use wideberth_core::{Geometry, OccupancyGrid, Pose};

use crate::error::quote;
use crate::table::finite;
use crate::{Error, Query};

/// Cells of one unit with whole numbers at their centres. Row 0 is the file's first row.
pub(crate) fn unit_cells(width: usize, height: usize) -> Result<Geometry, wideberth_core::Error> {
    Geometry::new(width, height, 1.0, Pose::new(-0.5, -0.5, 0.0))
}

fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

pub(crate) fn parse_map(path: &Path, text: &str) -> Result<OccupancyGrid, Error> {
    let mut lines = numbered_lines(text);
    let mut width = None;
    let mut height = None;
    for (number, line) in
        lines.by_ref().take_while(|(_, line)| !line.eq_ignore_ascii_case("map")).take(16)
    {
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let size = || {
            value.trim().parse().map_err(|_| {
                Error::at(path, number, format!("{key} is {}, not a whole number", quote(value)))
            })
        };
        match key.to_lowercase().as_str() {
            "width" => width = Some(size()?),
            "height" => height = Some(size()?),
            _ => {}
        }
    }
    let (Some(width), Some(height)) = (width, height) else {
        return Err(Error::new(
            path,
            "is not a Moving AI map: it needs the lines `height N`, `width N` and `map` first",
        ));
    };
    let geometry = unit_cells(width, height).map_err(|error| Error::new(path, error))?;
    let mut values = Vec::new();
    for (number, line) in lines {
        for (column, symbol) in line.chars().enumerate() {
            values.push(match symbol {
                '.' | 'G' | 'S' => 0,
                '@' | 'O' | 'T' | 'W' => 100,
                _ => {
                    return Err(Error::at(
                        path,
                        number,
                        format!("column {} holds {symbol:?}, which is no terrain", column + 1),
                    ));
                }
            });
        }
        if line.len() != width {
            return Err(Error::at(
                path,
                number,
                format!("the row has {} cells, but the width is {width}", line.len()),
            ));
        }
    }
    let rows = values.len() / width;
    OccupancyGrid::new(geometry, values)
        .map_err(|_| Error::new(path, format!("has {rows} rows, but the height is {height}")))
}

pub(crate) fn parse_scenarios(path: &Path, text: &str) -> Result<Vec<Query>, Error> {
    let rows = numbered_lines(text).filter(|(_, line)| !line.to_lowercase().starts_with("version"));
    let query = |(index, (number, line)): (usize, (usize, &str))| {
        // Counted from the end, since the map's name may hold spaces.
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [_, _, _, _, .., start_x, start_y, goal_x, goal_y, length] = fields[..] else {
            return Err(Error::at(
                path,
                number,
                format!("a scenario has 9 fields, but this has {}", fields.len()),
            ));
        };
        let read = |name: &str, text: &str| {
            finite(name, text).map_err(|cause| Error::at(path, number, cause))
        };
        Ok(Query {
            id: (index + 1).to_string(),
            line: number,
            start: Pose::new(read("start x", start_x)?, read("start y", start_y)?, 0.0),
            goal: Pose::new(read("goal x", goal_x)?, read("goal y", goal_y)?, 0.0),
            has_start_yaw: false,
            has_goal_yaw: false,
            radius: None,
            speed: None,
            robot: None,
            options: Vec::new(),
            optimal_length: Some(read("the length", length)?),
        })
    };
    rows.enumerate().map(query).collect()
}
