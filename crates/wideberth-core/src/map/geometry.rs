use nalgebra::{Complex, Isometry2, Point2, Translation2, UnitComplex, Vector2};

use crate::Error;
use crate::limits::{MAX_CELLS, MAX_SIDE};
use crate::tolerance::SAME_PLACE;

/// The least and the most metres to a cell.
pub const RESOLUTIONS: [f64; 2] = [1e-4, 1e4];
/// Farther out than this, in metres, an `f64` no longer holds the guarantee's micrometre.
const MAX_ORIGIN: f64 = 1e8;

/// A position in cells on the padded grid, where the map's first cell spans 1 to 2.
///
/// The padding is a border of one cell that stands for all that lies outside the map.
pub(crate) type GridPoint = Vector2<f64>;

/// A position in metres and a heading in radians, in the map's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Where the robot's centre is.
    pub position: Point2<f64>,
    /// Where it faces, anticlockwise from the x axis.
    pub yaw: f64,
}

impl Pose {
    /// The pose at (`x`, `y`), facing `yaw`.
    pub fn new(x: f64, y: f64, yaw: f64) -> Self {
        Self { position: Point2::new(x, y), yaw }
    }

    /// Refuses an angle that a user gave as `name`, if it is more than a whole turn. Such a one is
    /// most likely in degrees.
    pub fn check_yaw(name: &str, yaw: f64) -> Result<(), Error> {
        const WHOLE_TURN: f64 = 6.3;
        if yaw.abs() > WHOLE_TURN { Err(Error::Degrees { name: name.into(), yaw }) } else { Ok(()) }
    }

    /// Whether no part of it is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.position.x.is_finite() && self.position.y.is_finite() && self.yaw.is_finite()
    }
}

/// A cell of a map. Row 0 is the row at the origin: the bottom row of a map's image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// The column.
    pub x: usize,
    /// The row.
    pub y: usize,
}

impl Cell {
    /// The cell in column `x` and row `y`.
    pub fn new(x: usize, y: usize) -> Self {
        Self { x, y }
    }
}

/// A rectangle of cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellRect {
    /// Its columns.
    pub xs: std::ops::Range<usize>,
    /// Its rows.
    pub ys: std::ops::Range<usize>,
}

impl CellRect {
    /// Its cells, row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let xs = self.xs.clone();
        self.ys.clone().flat_map(move |y| xs.clone().map(move |x| Cell::new(x, y)))
    }

    /// The smallest rectangle that holds both.
    pub fn union(&self, other: &Self) -> Self {
        Self {
            xs: self.xs.start.min(other.xs.start)..self.xs.end.max(other.xs.end),
            ys: self.ys.start.min(other.ys.start)..self.ys.end.max(other.ys.end),
        }
    }

    /// Grown by `margin` on every side, as far as `bounds` allows.
    pub fn grown(&self, margin: usize, bounds: &Self) -> Self {
        let grow = |own: &std::ops::Range<usize>, limit: &std::ops::Range<usize>| {
            own.start.saturating_sub(margin).max(limit.start)
                ..own.end.saturating_add(margin).min(limit.end)
        };
        Self { xs: grow(&self.xs, &bounds.xs), ys: grow(&self.ys, &bounds.ys) }
    }

    /// The same cells on the padded grid.
    pub(crate) fn padded(&self) -> Self {
        Self { xs: self.xs.start + 1..self.xs.end + 1, ys: self.ys.start + 1..self.ys.end + 1 }
    }
}

/// The size of a map and its place in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    width: usize,
    height: usize,
    resolution: f64,
    origin: Pose,
    to_world: Isometry2<f64>,
}

impl Geometry {
    /// A map of `width` × `height` cells, each `resolution` metres wide. `origin` is the
    /// outer corner of cell (0, 0), and its yaw turns the map about that corner.
    pub fn new(width: usize, height: usize, resolution: f64, origin: Pose) -> Result<Self, Error> {
        if width == 0 || height == 0 {
            return Err(Error::EmptyMap { width, height });
        }
        if width.max(height) > MAX_SIDE || width * height > MAX_CELLS {
            return Err(Error::MapTooLarge { width, height });
        }
        Error::check_range("resolution", resolution, RESOLUTIONS[0], RESOLUTIONS[1])?;
        Error::check_range("origin x", origin.position.x, -MAX_ORIGIN, MAX_ORIGIN)?;
        Error::check_range("origin y", origin.position.y, -MAX_ORIGIN, MAX_ORIGIN)?;
        Error::check_range("origin yaw", origin.yaw, -1e3, 1e3)?;
        // libm gives the same bits on every machine; the platform's sine does not.
        let turn = Complex::new(libm::cos(origin.yaw), libm::sin(origin.yaw));
        let shift = Translation2::from(origin.position);
        let to_world = Isometry2::from_parts(shift, UnitComplex::new_unchecked(turn));
        Ok(Self { width, height, resolution, origin, to_world })
    }

    /// The same cells, with enough more on every side to cover `metres`.
    pub fn with_margin(&self, metres: f64) -> Result<Self, Error> {
        Error::check_range("the map's margin", metres, 0.0, MAX_ORIGIN)?;
        let cells = (metres / self.resolution - SAME_PLACE).ceil();
        if cells <= 0.0 {
            return Ok(*self);
        }
        let [width, height] = [self.width, self.height].map(|side| side + 2 * cells as usize);
        let origin = Pose { position: self.from_grid([-cells; 2]), ..self.origin };
        Self::new(width, height, self.resolution, origin)
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The side of a cell, in metres.
    pub fn resolution(&self) -> f64 {
        self.resolution
    }

    /// The outer corner of cell (0, 0), and the map's turn about it.
    pub fn origin(&self) -> Pose {
        self.origin
    }

    /// All the cells.
    pub fn bounds(&self) -> CellRect {
        CellRect { xs: 0..self.width, ys: 0..self.height }
    }

    /// A world position as `[column, row]` with fractions; cell (0, 0) spans 0 to 1.
    pub fn to_grid(&self, point: Point2<f64>) -> [f64; 2] {
        (self.to_world.inverse_transform_point(&point) / self.resolution).into()
    }

    /// The reverse of [`Geometry::to_grid`].
    pub fn from_grid(&self, grid: [f64; 2]) -> Point2<f64> {
        self.to_world * (Point2::from(grid) * self.resolution)
    }

    /// The cell under a world position, if it is on the map.
    pub fn cell_at(&self, point: Point2<f64>) -> Option<Cell> {
        let [x, y] = self.to_grid(point);
        let inside = x >= 0.0 && y >= 0.0 && x < self.width as f64 && y < self.height as f64;
        inside.then(|| Cell::new(x as usize, y as usize))
    }

    /// The world position of a cell's centre.
    pub fn centre(&self, cell: Cell) -> Point2<f64> {
        self.from_grid([cell.x as f64 + 0.5, cell.y as f64 + 0.5])
    }

    /// The cells that the bounding box of `points` touches on the grid; empty if off the map.
    pub fn cells_around(&self, points: impl IntoIterator<Item = Point2<f64>>) -> CellRect {
        let (mut low, mut high) = ([f64::MAX; 2], [f64::MIN; 2]);
        for grid in points.into_iter().map(|point| self.to_grid(point)) {
            low = [low[0].min(grid[0]), low[1].min(grid[1])];
            high = [high[0].max(grid[0]), high[1].max(grid[1])];
        }
        let span = |low: f64, high: f64, size: usize| {
            let end = ((high + 1.0) as usize).min(size);
            (low as usize).min(end)..end
        };
        CellRect { xs: span(low[0], high[0], self.width), ys: span(low[1], high[1], self.height) }
    }

    pub(crate) fn padded_bounds(&self) -> CellRect {
        CellRect { xs: 0..self.width + 2, ys: 0..self.height + 2 }
    }

    pub(crate) fn grid_point(&self, point: Point2<f64>) -> GridPoint {
        GridPoint::from(self.to_grid(point)).add_scalar(1.0)
    }

    pub(crate) fn world(&self, position: GridPoint) -> Point2<f64> {
        self.from_grid([position.x - 1.0, position.y - 1.0])
    }

    pub(crate) fn contains(&self, position: GridPoint) -> bool {
        // A point on the edge stays on the map, however its way through the world's frame rounds.
        let (least, past) = (1.0 - SAME_PLACE, 1.0 + SAME_PLACE);
        let (right, top) = (self.width as f64 + past, self.height as f64 + past);
        position.x >= least && position.y >= least && position.x <= right && position.y <= top
    }

    /// The world heading of a direction on the grid.
    pub(crate) fn heading(&self, direction: GridPoint) -> f64 {
        let turned = self.to_world * direction;
        libm::atan2(turned.y, turned.x)
    }
}

/// The same angle, from -π to π.
#[inline]
pub fn wrapped(angle: f64) -> f64 {
    use std::f64::consts::TAU;
    match angle.abs() / TAU {
        ..=0.5 => angle,
        ..=1.5 => angle - TAU.copysign(angle),
        _ => libm::remainder(angle, TAU),
    }
}
