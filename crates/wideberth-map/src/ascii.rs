use std::path::Path;

use wideberth_core::{Cell, Geometry, Occupancy, OccupancyGrid, Point2, Pose};

use crate::Error;
use crate::moving_ai::unit_cells;

/// A map drawn in characters: `.` free, `#` wall, `?` unknown, `K` keep-out, `S` start, `G` goal,
/// and a digit for terrain that costs that many times as much as free floor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AsciiMap {
    /// The map.
    pub grid: OccupancyGrid,
    /// The centre of the `S`.
    pub start: Option<Pose>,
    /// The centre of the `G`.
    pub goal: Option<Pose>,
}

impl AsciiMap {
    /// Reads `art` with (column, row from the top) as coordinates. `path` is for errors.
    pub fn in_cells(path: &Path, art: &str) -> Result<Self, Error> {
        Self::parse(path, rows(art).collect(), unit_cells)
    }

    /// Reads `art` in metres, with its bottom left corner at the origin.
    pub fn in_metres(path: &Path, art: &str, resolution: f64) -> Result<Self, Error> {
        let mut rows: Vec<_> = rows(art).collect();
        rows.reverse();
        Self::parse(path, rows, |width, height| {
            Geometry::new(width, height, resolution, Pose::default())
        })
    }

    fn parse(
        path: &Path,
        rows: Vec<(usize, &str)>,
        geometry: impl Fn(usize, usize) -> Result<Geometry, wideberth_core::Error>,
    ) -> Result<Self, Error> {
        let width = rows.iter().min().map_or(0, |(_, row)| symbols(row).count());
        let geometry = geometry(width, rows.len()).map_err(|error| Error::new(path, error))?;
        if let Some((line, row)) =
            rows.iter().filter(|(_, row)| symbols(row).count() != width).min()
        {
            return Err(Error::at(
                path,
                *line,
                format!("the row has {} cells, but the first has {width}", symbols(row).count()),
            ));
        }
        let mut map = Self { grid: OccupancyGrid::free(geometry), start: None, goal: None };
        for (y, &(line, row)) in rows.iter().enumerate() {
            for (x, symbol) in symbols(row).enumerate() {
                let cell = Cell::new(x, y);
                let occupancy = match symbol.to_ascii_uppercase() {
                    '.' | '1' => continue,
                    '#' | '@' | 'X' => Occupancy::Occupied,
                    '?' => Occupancy::Unknown,
                    'K' => Occupancy::KeepOut,
                    digit @ '2'..='9' => Occupancy::Terrain(10 * (digit as u8 - b'1')),
                    mark @ ('S' | 'G') => {
                        let slot = if mark == 'S' { &mut map.start } else { &mut map.goal };
                        let centre = geometry.centre(cell);
                        if slot.replace(Pose::new(centre.x, centre.y, 0.0)).is_some() {
                            return Err(Error::at(
                                path,
                                line,
                                format!("there is more than one `{mark}`"),
                            ));
                        }
                        continue;
                    }
                    _ => {
                        return Err(Error::at(
                            path,
                            line,
                            format!(
                                "cell {} is {symbol:?}, not one of . # ? K S G or 1 to 9",
                                x + 1
                            ),
                        ));
                    }
                };
                map.grid.set(cell, occupancy);
            }
        }
        Ok(map)
    }

    /// The art of a grid that [`AsciiMap::in_cells`] could have read, with `path` on it in `*`.
    pub fn draw(grid: &OccupancyGrid, path: &[Point2<f64>]) -> String {
        let geometry = grid.geometry();
        let width = grid.geometry().width();
        let mut symbols: Vec<char> = grid.cells().map(Self::symbol).collect();
        let mut mark = |point: Point2<f64>, symbol| {
            if let Some(cell) = geometry.cell_at(point) {
                symbols[cell.y * width + cell.x] = symbol;
            }
        };
        for leg in path.windows(2) {
            let steps =
                ((leg[1] - leg[0]).amax() / geometry.resolution()).round().clamp(1.0, 1e5) as u32;
            (0..steps)
                .for_each(|i| mark(leg[0].lerp(&leg[1], f64::from(i) / f64::from(steps)), '*'));
        }
        path.first().into_iter().for_each(|&start| mark(start, 'S'));
        path.last().into_iter().for_each(|&goal| mark(goal, 'G'));
        symbols.chunks(width).flat_map(|row| row.iter().chain(&['\n'])).collect()
    }

    /// The character for a cell.
    pub fn symbol(occupancy: Occupancy) -> char {
        match occupancy {
            Occupancy::Free => '.',
            Occupancy::Terrain(grade) => char::from(b'1' + (grade / 10).min(8)),
            Occupancy::Unknown => '?',
            Occupancy::KeepOut => 'K',
            _ => '#',
        }
    }
}

/// The lines that hold cells, with their numbers. One that begins with `;` is a comment.
fn rows(art: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(art.lines().map(str::trim))
        .filter(|(_, row)| !row.is_empty() && !row.starts_with(';'))
}

/// Spaces between cells make art squarer, and mean nothing.
fn symbols(row: &str) -> impl Iterator<Item = char> {
    row.chars().filter(|symbol| !symbol.is_whitespace())
}
