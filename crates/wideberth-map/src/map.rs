use std::path::Path;

use wideberth_core::{OccupancyGrid, Pose};

use crate::file::extension;
use crate::{AsciiMap, Error, map_server, moving_ai, read_text};

/// Enough for a text map at the limit of cells.
const TEXT_LIMIT_MIB: u64 = 260;

/// The format of a map file, which fixes what its coordinates mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapKind {
    /// map_server's YAML and image: metres, in the map's frame.
    MapServer,
    /// Moving AI's `.map`: (column, row from the top), with whole numbers at cell centres.
    MovingAi,
    /// ASCII art, with the coordinates of Moving AI.
    Ascii,
}

/// A map that was read from a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapFile {
    /// The map.
    pub grid: OccupancyGrid,
    /// Its format.
    pub kind: MapKind,
    /// What is probably a mistake in the file, though it can be read.
    pub warnings: Vec<String>,
    /// The start, where the file marks one.
    pub start: Option<Pose>,
    /// The goal, where the file marks one.
    pub goal: Option<Pose>,
}

impl MapFile {
    /// A map that was not read from a file, and has no warnings or marks.
    pub fn new(grid: OccupancyGrid, kind: MapKind) -> Self {
        Self { grid, kind, warnings: Vec::new(), start: None, goal: None }
    }
}

/// Reads a map_server YAML, a Moving AI `.map`, or ASCII art in a `.txt`.
pub fn read_map(path: impl AsRef<Path>) -> Result<MapFile, Error> {
    let path = path.as_ref();
    match extension(path).as_str() {
        "map" => Ok(MapFile::new(
            moving_ai::parse_map(path, &read_text(path, TEXT_LIMIT_MIB)?)?,
            MapKind::MovingAi,
        )),
        "txt" => {
            let art = AsciiMap::in_cells(path, &read_text(path, TEXT_LIMIT_MIB)?)?;
            Ok(MapFile {
                start: art.start,
                goal: art.goal,
                ..MapFile::new(art.grid, MapKind::Ascii)
            })
        }
        "pgm" | "png" | "bmp" | "jpg" | "jpeg" | "tif" | "tiff" => {
            Err(Error::new(path, "is an image; give the map's YAML file, which names it"))
        }
        _ => {
            let (grid, warnings) = map_server::read(path)?;
            Ok(MapFile { warnings, ..MapFile::new(grid, MapKind::MapServer) })
        }
    }
}
