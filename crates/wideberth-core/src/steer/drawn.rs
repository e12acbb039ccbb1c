//! The outline as a checker on a grid draws it: each corner rounded to a cell, and a line of cells
//! between every two. That can be half a cell outside the true one.

use super::motion::State;
use crate::map::GridPoint;
use crate::{Cell, Costmap, Occupancy, OccupancyGrid};

#[derive(Clone)]
pub(crate) struct DrawnOutline<'a> {
    grid: &'a OccupancyGrid,
    /// In cells, each moved outwards along both axes by the padding.
    corners: Vec<GridPoint>,
}

impl<'a> DrawnOutline<'a> {
    /// A body with more room than this many cells needs no drawing.
    pub(super) const REACH: f64 = 0.51;

    /// `None` for a round robot.
    pub(crate) fn new(costmap: &'a Costmap) -> Option<Self> {
        let outline = costmap.robot().outline()?;
        let padded = |at: f64| if at == 0.0 { at } else { at + outline.padding() * at.signum() };
        let in_cells = |corner: [f64; 2]| {
            GridPoint::from(corner.map(padded)) / costmap.geometry().resolution()
        };
        Some(Self { grid: costmap.grid(), corners: outline.corners().map(in_cells).collect() })
    }

    /// Whether none of its cells is an obstacle. Each line is drawn from both ends, since the order
    /// of the corners decides which way a tie is rounded.
    pub(crate) fn is_clear(&self, state: &State) -> bool {
        let cell = |corner: &GridPoint| state.place(*corner).map(|at| at.floor() as i64 - 1).into();
        let nexts = self.corners.iter().cycle().skip(1);
        self.corners.iter().map(cell).zip(nexts.map(cell)).all(|(from, to)| {
            line(from, to).chain(line(to, from)).all(|[x, y]| !self.is_obstacle(x, y))
        })
    }

    fn is_obstacle(&self, x: i64, y: i64) -> bool {
        let held = self.grid.get(Cell::new(x as usize, y as usize));
        matches!(held, Occupancy::Occupied | Occupancy::Sensed | Occupancy::KeepOut)
    }
}

/// The cells of Bresenham's line.
fn line(from: [i64; 2], to: [i64; 2]) -> impl Iterator<Item = [i64; 2]> {
    let spans = [0, 1].map(|axis| to[axis] - from[axis]);
    let steps = spans[0].abs().max(spans[1].abs());
    (0..=steps).map(move |step| {
        let moved = |span: i64| span.signum() * ((steps / 2 + step * span.abs()) / steps.max(1));
        [0, 1].map(|axis| from[axis] + moved(spans[axis]))
    })
}
