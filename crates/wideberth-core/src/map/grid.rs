use super::{Cell, CellRect, Geometry, Pose};
use crate::Error;

/// A map's values from this up are walls, unless they are said to be costs. SLAM publishes the
/// chance that a cell is occupied, and this is where map savers draw the line.
pub const LETHAL_THRESHOLD: u8 = 65;

/// How a cell is stored, for code that works on [whole rows](OccupancyGrid::row). Values under
/// `OCCUPIED` are terrain costs. The obstacles are consecutive and `UNKNOWN` is last, so one
/// comparison tells whether a cell blocks.
pub mod code {
    /// An obstacle of the map.
    pub const OCCUPIED: u8 = 100;
    /// An obstacle that only a sensor has seen.
    pub const SENSED: u8 = 101;
    /// Part of a keep-out zone.
    pub const KEEP_OUT: u8 = 102;
    /// Keep-out over unknown space, which stays unknown when the zone is lifted.
    pub const KEEP_OUT_UNKNOWN: u8 = 103;
    /// Not explored.
    pub const UNKNOWN: u8 = 255;

    /// What a cell becomes under a keep-out zone.
    #[inline]
    pub(crate) fn kept_out(under: u8) -> u8 {
        match under {
            UNKNOWN => KEEP_OUT_UNKNOWN,
            0..OCCUPIED => KEEP_OUT,
            obstacle => obstacle,
        }
    }
}

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Occupancy {
    /// Free floor.
    Free,
    /// Floor that is dearer to cross, graded from 1 to 99.
    Terrain(u8),
    /// An obstacle of the map.
    Occupied,
    /// An obstacle that only a sensor has seen.
    Sensed,
    /// Part of a keep-out zone.
    KeepOut,
    /// Not explored.
    Unknown,
}

impl Occupancy {
    fn decode(stored: u8) -> Self {
        match stored {
            0 => Self::Free,
            1..code::OCCUPIED => Self::Terrain(stored),
            code::OCCUPIED => Self::Occupied,
            code::SENSED => Self::Sensed,
            code::UNKNOWN => Self::Unknown,
            _ => Self::KeepOut,
        }
    }

    fn encode(self) -> u8 {
        match self {
            Self::Free => 0,
            Self::Terrain(grade) => grade.min(code::OCCUPIED - 1),
            Self::Occupied => code::OCCUPIED,
            Self::Sensed => code::SENSED,
            Self::KeepOut => code::KEEP_OUT,
            Self::Unknown => code::UNKNOWN,
        }
    }

    /// The value in a `nav_msgs/OccupancyGrid`: -1 unknown, 0 to 99, or 100 for any obstacle.
    pub fn value(self) -> i8 {
        match self {
            Self::Unknown => -1,
            known => known.encode().min(code::OCCUPIED) as i8,
        }
    }
}

/// A map: a geometry, and what each cell holds.
#[derive(Clone, Debug, PartialEq)]
pub struct OccupancyGrid {
    geometry: Geometry,
    pub(crate) codes: Vec<u8>,
}

impl OccupancyGrid {
    /// A map that is free everywhere.
    pub fn free(geometry: Geometry) -> Self {
        Self { geometry, codes: vec![0; geometry.width() * geometry.height()] }
    }

    /// A map from the data of a `nav_msgs/OccupancyGrid`, row 0 first: negative is unknown,
    /// 0 is free, 1 to 99 is terrain, and 100 or more is occupied.
    pub fn new(geometry: Geometry, values: Vec<i8>) -> Result<Self, Error> {
        let width = geometry.width();
        let height = geometry.height();
        if values.len() != width * height {
            return Err(Error::DataLength { width, height, length: values.len() });
        }
        let encode = |value: i8| if value < 0 { code::UNKNOWN } else { value.min(100) as u8 };
        Ok(Self { geometry, codes: values.into_iter().map(encode).collect() })
    }

    /// Its size and place in the world.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// What a cell holds. Off the map that is [`Occupancy::Unknown`].
    pub fn get(&self, cell: Cell) -> Occupancy {
        self.index(cell).map_or(Occupancy::Unknown, |index| Occupancy::decode(self.codes[index]))
    }

    /// Changes a cell. Off the map it does nothing.
    pub fn set(&mut self, cell: Cell, occupancy: Occupancy) {
        if let Some(index) = self.index(cell) {
            self.codes[index] = occupancy.encode();
        }
    }

    /// Changes every cell of a rectangle.
    pub fn fill(&mut self, rect: &CellRect, occupancy: Occupancy) {
        let on_map = rect.grown(0, &self.geometry.bounds());
        on_map.cells().for_each(|cell| self.set(cell, occupancy));
    }

    /// Every cell, row 0 first.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Occupancy> + '_ {
        self.codes.iter().map(|&stored| Occupancy::decode(stored))
    }

    /// Replaces each cell by what `change` makes of it.
    pub fn remap(&mut self, change: impl Fn(Occupancy) -> Occupancy) {
        let table: [u8; 256] = std::array::from_fn(|stored| {
            let before = Occupancy::decode(stored as u8);
            let after = change(before);
            if after == before { stored as u8 } else { after.encode() }
        });
        self.codes.iter_mut().for_each(|stored| *stored = table[usize::from(*stored)]);
    }

    /// A copy of a rectangle, lying where it does in the world.
    pub fn crop(&self, rect: &CellRect) -> Result<Self, Error> {
        let rect = rect.grown(0, &self.geometry.bounds());
        let position = self.geometry.from_grid([rect.xs.start as f64, rect.ys.start as f64]);
        let origin = Pose { position, ..self.geometry.origin() };
        let geometry =
            Geometry::new(rect.xs.len(), rect.ys.len(), self.geometry.resolution(), origin)?;
        let rows = rect.ys.clone().flat_map(|y| &self.row(y)[rect.xs.clone()]);
        Ok(Self { geometry, codes: rows.copied().collect() })
    }

    /// Copies `patch` in, with its first cell at `corner`. Its own place in the world is ignored.
    pub fn paste(&mut self, corner: Cell, patch: &Self) -> Result<(), Error> {
        let rect = self.patch_rect(corner, patch)?;
        for (y, row) in rect.ys.zip(patch.codes.chunks_exact(rect.xs.len())) {
            self.row_mut(y)[rect.xs.clone()].copy_from_slice(row);
        }
        Ok(())
    }

    /// Makes a keep-out zone of one cell, unless it is an obstacle.
    pub fn keep_out(&mut self, cell: Cell) {
        if let Some(index) = self.index(cell) {
            self.codes[index] = code::kept_out(self.codes[index]);
        }
    }

    /// The map with its keep-out zones lifted.
    #[must_use]
    pub fn without_keep_out(&self) -> Self {
        let lift = |&stored: &u8| match stored {
            code::KEEP_OUT => 0,
            code::KEEP_OUT_UNKNOWN => code::UNKNOWN,
            other => other,
        };
        Self { geometry: self.geometry, codes: self.codes.iter().map(lift).collect() }
    }

    pub(crate) fn has_keep_out(&self) -> bool {
        self.codes.contains(&code::KEEP_OUT) || self.codes.contains(&code::KEEP_OUT_UNKNOWN)
    }

    /// The cells that [`paste`](Self::paste) would overwrite.
    pub fn patch_rect(&self, corner: Cell, patch: &Self) -> Result<CellRect, Error> {
        let width = patch.geometry.width();
        let height = patch.geometry.height();
        let rect = CellRect {
            xs: corner.x..corner.x.saturating_add(width),
            ys: corner.y..corner.y.saturating_add(height),
        };
        if rect.xs.end > self.geometry.width() || rect.ys.end > self.geometry.height() {
            return Err(Error::PatchOutsideMap { x: corner.x, y: corner.y, width, height });
        }
        Ok(rect)
    }

    /// The stored [codes](code) of a row.
    pub fn row(&self, y: usize) -> &[u8] {
        &self.codes[y * self.geometry.width()..][..self.geometry.width()]
    }

    /// The same, to be overwritten with other codes.
    pub fn row_mut(&mut self, y: usize) -> &mut [u8] {
        &mut self.codes[y * self.geometry.width()..][..self.geometry.width()]
    }

    fn index(&self, cell: Cell) -> Option<usize> {
        let inside = cell.x < self.geometry.width() && cell.y < self.geometry.height();
        inside.then(|| cell.y * self.geometry.width() + cell.x)
    }
}
