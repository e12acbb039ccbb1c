use std::path::Path;

use wideberth_core::LETHAL_THRESHOLD;
use wideberth_core::{Occupancy, OccupancyGrid, Point2, Pose};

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
    /// The map. Its values from [`LETHAL_THRESHOLD`] up are walls, unless it [holds costs](Self::holds_costs).
    pub grid: OccupancyGrid,
    /// Its format.
    pub kind: MapKind,
    /// What is probably a mistake in the file, though it can be read.
    pub warnings: Vec<String>,
    /// The start, where the file marks one.
    pub start: Option<Pose>,
    /// The goal, where the file marks one.
    pub goal: Option<Pose>,
    /// Whether the file itself says what a wall is, so that all lower values are costs. ASCII art
    /// and `mode: scale` do.
    pub holds_costs: bool,
    /// The file of its image, if it has one.
    pub image: Option<std::path::PathBuf>,
    /// The values as given, where those are not `grid`'s.
    given: Option<OccupancyGrid>,
    /// For each cell, whether its image has the grey of unknown space though it is free. It is empty
    /// if none has.
    unexplored: Vec<bool>,
}

impl MapFile {
    /// A map whose cells mean what they say, with no warnings or marks.
    pub fn new(grid: OccupancyGrid, kind: MapKind) -> Self {
        Self {
            grid,
            kind,
            warnings: Vec::new(),
            start: None,
            goal: None,
            holds_costs: true,
            image: None,
            given: None,
            unexplored: Vec::new(),
        }
    }

    /// A map in metres whose values are the chance that a cell is occupied, as SLAM's are.
    pub fn of_occupancies(mut grid: OccupancyGrid) -> Self {
        let is_wall = |cell| matches!(cell, Occupancy::Terrain(LETHAL_THRESHOLD..));
        let given = grid.cells().any(is_wall).then(|| grid.clone());
        if given.is_some() {
            grid.remap(|cell| if is_wall(cell) { Occupancy::Occupied } else { cell });
        }
        Self { holds_costs: false, given, ..Self::new(grid, MapKind::MapServer) }
    }

    /// Whether the floor at a position was never seen, and is free only by the file's thresholds.
    pub fn is_unexplored(&self, position: Point2<f64>) -> bool {
        let geometry = self.grid.geometry();
        let index = || geometry.cell_at(position).map(|cell| cell.y * geometry.width() + cell.x);
        !self.unexplored.is_empty() && index().is_none_or(|index| self.unexplored[index])
    }

    /// The values as they were given, for a mask or for another threshold.
    pub fn values(&self) -> &OccupancyGrid {
        self.given.as_ref().unwrap_or(&self.grid)
    }

    /// The same, without a copy.
    pub fn into_values(self) -> OccupancyGrid {
        self.given.unwrap_or(self.grid)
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
            let map_server::Loaded { grid, is_scaled, warnings, unexplored, image } =
                map_server::read(path)?;
            let map = if is_scaled {
                MapFile::new(grid, MapKind::MapServer)
            } else {
                MapFile::of_occupancies(grid)
            };
            Ok(MapFile { warnings, unexplored, image: Some(image), ..map })
        }
    }
}
