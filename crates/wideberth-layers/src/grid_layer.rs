//! A layer that is given as a whole grid: a map or a mask.

use nalgebra::Isometry2;

use crate::combine;
use crate::options::{LayerKind, StaticOptions};
use crate::tiles::Key;
use crate::view::whole_cell_shift;
use wideberth_core::{Cell, CellRect, Geometry, OccupancyGrid, Pose, code};

/// Cells that only share an edge do not overlap, so squares are shrunk by this many cells.
const INSET: f64 = 1e-3;

#[derive(Clone, Debug)]
pub(super) struct GridLayer {
    /// As it was given, in its own frame.
    pub(super) grid: Option<OccupancyGrid>,
    /// Where that frame lies; `None` while that is not known.
    pub(super) frame: Option<Pose>,
}

impl Default for GridLayer {
    fn default() -> Self {
        Self { grid: None, frame: Some(Pose::default()) }
    }
}

/// The rectangle of `target` that the cells `rect` of `source` overlap.
pub(super) fn overlap(source: &Geometry, rect: &CellRect, target: &Geometry) -> CellRect {
    let xs = [rect.xs.start as f64 + INSET, rect.xs.end as f64 - INSET];
    let ys = [rect.ys.start as f64 + INSET, rect.ys.end as f64 - INSET];
    let corners = [[xs[0], ys[0]], [xs[1], ys[0]], [xs[0], ys[1]], [xs[1], ys[1]]];
    target.cells_around(corners.map(|corner| source.from_grid(corner)))
}

impl StaticOptions {
    /// What a map's stored value means.
    pub(super) fn interpret(&self, stored: u8) -> u8 {
        match stored {
            _ if self.unknown_value == Some(stored) => code::UNKNOWN,
            code::UNKNOWN if self.unknown_value.is_some() => code::OCCUPIED,
            _ => self.by_threshold(stored),
        }
    }

    #[inline]
    fn by_threshold(&self, stored: u8) -> u8 {
        match stored {
            code::OCCUPIED.. => stored,
            _ if stored >= self.lethal_threshold => code::OCCUPIED,
            _ if self.graded => stored,
            _ => 0,
        }
    }
}

/// The part of the costmap that is being composed.
pub(super) struct Canvas<'a> {
    pub(super) geometry: &'a Geometry,
    pub(super) rect: &'a CellRect,
    pub(super) cells: &'a mut OccupancyGrid,
    /// Whether all its cells are still unknown.
    pub(super) is_blank: bool,
    pub(super) unknown_is_free: bool,
}

impl Canvas<'_> {
    /// The stored codes of `length` cells from `first`, which is counted on the costmap.
    pub(super) fn row(&mut self, first: Cell, length: usize) -> &mut [u8] {
        &mut self.cells.row_mut(first.y - self.rect.ys.start)[first.x - self.rect.xs.start..]
            [..length]
    }
}

impl GridLayer {
    /// Where its grid lies in the costmap's frame.
    pub(super) fn geometry(&self) -> Option<Geometry> {
        let own = self.grid.as_ref()?.geometry();
        let frame = self.frame?;
        if frame == Pose::default() {
            return Some(*own);
        }
        let position = Isometry2::new(frame.position.coords, frame.yaw) * own.origin().position;
        let origin = Pose::new(position.x, position.y, frame.yaw + own.origin().yaw);
        Geometry::new(own.width(), own.height(), own.resolution(), origin).ok()
    }

    /// Lays the grid over the canvas. A map with footprint clearing is free `under_robots`.
    pub(super) fn paint(&self, kind: &LayerKind, under_robots: &[Cell], canvas: &mut Canvas<'_>) {
        let (Some(grid), Some(geometry)) = (&self.grid, self.geometry()) else { return };
        let placed = Placed { grid, geometry };
        let as_mask = |stored| if stored == code::UNKNOWN { 0 } else { stored };
        match kind {
            LayerKind::Static(options) => placed.paint_map(options, under_robots, canvas),
            LayerKind::KeepOut if canvas.unknown_is_free => {
                placed.paint(as_mask, combine::keep_out_over_free, canvas)
            }
            LayerKind::KeepOut => placed.paint(as_mask, combine::keep_out, canvas),
            LayerKind::Costs => placed.paint(as_mask, combine::costs, canvas),
            LayerKind::Obstacle(_) => {}
        }
    }
}

struct Placed<'a> {
    grid: &'a OccupancyGrid,
    geometry: Geometry,
}

impl Placed<'_> {
    fn paint_map(&self, options: &StaticOptions, under_robots: &[Cell], canvas: &mut Canvas<'_>) {
        let combine = |under, over| combine::map(options.combination, under, over);
        let mut cleared = Vec::new();
        for &cell in under_robots.iter().filter(|_| options.footprint_clearing) {
            if canvas.rect.xs.contains(&cell.x) && canvas.rect.ys.contains(&cell.y) {
                cleared.push((cell, combine(canvas.row(cell, 1)[0], 0)));
            }
        }
        let is_copy = canvas.is_blank && combine(code::UNKNOWN, 0) == 0;
        let is_plain = options.unknown_value.is_none();
        // The usual first layer needs no table, so this loop is vectorised and a large map ten times as quick.
        match whole_cell_shift(canvas.geometry, &self.geometry).filter(|_| is_copy && is_plain) {
            Some(shift) => self.each_row(shift, canvas, |under, over| {
                under
                    .iter_mut()
                    .zip(over)
                    .for_each(|(under, &over)| *under = options.by_threshold(over));
            }),
            None if is_copy => {
                self.paint(|stored| options.interpret(stored), |_, over| over, canvas)
            }
            None => self.paint(|stored| options.interpret(stored), combine, canvas),
        }
        for (cell, free) in cleared {
            canvas.row(cell, 1)[0] = free;
        }
    }

    /// Where the two grids do not line up, a cell takes the worst of all that overlap it.
    fn paint(
        &self,
        interpret: impl Fn(u8) -> u8,
        combine: impl Fn(u8, u8) -> u8,
        canvas: &mut Canvas<'_>,
    ) {
        let meaning: [u8; 256] = std::array::from_fn(|stored| interpret(stored as u8));
        let meaning_of = |stored: &u8| meaning[usize::from(*stored)];
        if let Some(shift) = whole_cell_shift(canvas.geometry, &self.geometry) {
            return self.each_row(shift, canvas, |under, over| {
                for (under, over) in under.iter_mut().zip(over) {
                    *under = combine(*under, meaning_of(over));
                }
            });
        }
        for cell in self.covered(canvas).cells() {
            let square = CellRect { xs: cell.x..cell.x + 1, ys: cell.y..cell.y + 1 };
            let CellRect { xs, ys } = overlap(canvas.geometry, &square, &self.geometry);
            let overlapping = ys.flat_map(|y| &self.grid.row(y)[xs.clone()]);
            if let Some(over) = overlapping.map(meaning_of).reduce(combine::worse) {
                let under = &mut canvas.row(cell, 1)[0];
                *under = combine(*under, over);
            }
        }
    }

    /// Calls `visit` with the canvas's part of each row, and the grid's cells over it.
    fn each_row(&self, shift: Key, canvas: &mut Canvas<'_>, visit: impl Fn(&mut [u8], &[u8])) {
        let CellRect { xs, ys } = self.covered(canvas);
        let own = |cell: usize, axis: usize| (cell as i64 - shift[axis]) as usize;
        for y in ys.filter(|_| !xs.is_empty()) {
            let over = &self.grid.row(own(y, 1))[own(xs.start, 0)..own(xs.end, 0)];
            visit(canvas.row(Cell::new(xs.start, y), xs.len()), over);
        }
    }

    fn covered(&self, canvas: &Canvas<'_>) -> CellRect {
        overlap(&self.geometry, &self.geometry.bounds(), canvas.geometry).grown(0, canvas.rect)
    }
}
