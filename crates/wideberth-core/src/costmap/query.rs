//! What users ask of a costmap, besides a path.

use nalgebra::Point2;

use super::Costmap;
use super::clearance::{Block, Nearest};
use super::node_grid::Node;
use crate::map::GridPoint;
use crate::{Cell, Occupancy};

/// Where a path or a point comes nearest to an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clearance {
    /// The exact distance, in metres.
    pub distance: f64,
    /// The point of the path.
    pub at: Point2<f64>,
    /// Where a robot that steers faces there.
    pub yaw: Option<f64>,
    /// The point of the obstacle.
    pub obstacle: Point2<f64>,
    /// What the obstacle is; `None` for the map's edge.
    pub kind: Option<Occupancy>,
}

impl Clearance {
    pub(crate) fn off_the_map(at: Point2<f64>) -> Self {
        Self { distance: 0.0, at, yaw: None, obstacle: at, kind: None }
    }
}

impl Costmap {
    /// Where a polyline comes nearest to an obstacle; `None` if there is no obstacle or no point.
    ///
    /// A point off the map has no clearance: the answer is that point, at distance 0.
    pub fn clearance(&self, path: impl IntoIterator<Item = Point2<f64>>) -> Option<Clearance> {
        let mut positions = Vec::new();
        for point in path {
            let position = self.geometry().grid_point(point);
            if !self.geometry().contains(position) {
                return Some(Clearance::off_the_map(point));
            }
            positions.push(position);
        }
        self.field().nearest(&positions).map(|nearest| self.describe(&nearest))
    }

    /// What the planner would pay for a straight line, in metres of open floor. Zones, terrain and
    /// nearness to obstacles count. It is infinite if an end is off the map.
    pub fn price(&self, line: [Point2<f64>; 2]) -> f64 {
        let pricer = crate::smoothing::Pricer::new(self);
        let [from, to] = line.map(|end| self.geometry().grid_point(end));
        match pricer.contains(from) && pricer.contains(to) {
            true => pricer.price(from, to) * self.geometry().resolution(),
            false => f64::INFINITY,
        }
    }

    pub(crate) fn on_grid(&self, path: impl IntoIterator<Item = Point2<f64>>) -> Vec<GridPoint> {
        path.into_iter().map(|point| self.geometry().grid_point(point)).collect()
    }

    /// Whether the robot fits with its centre on the centre of `cell`. For one with a shape, this
    /// and [`Costmap::region`] speak of the largest disc inside it.
    pub fn fits(&self, cell: Cell) -> bool {
        self.padded(cell).is_some_and(|(x, y)| self.node_grid().safe().get(x, y))
    }

    /// The distance in metres from the centre of `cell` to the nearest obstacle. It is exact up
    /// to [`CostmapOptions::reach`](crate::CostmapOptions::reach), and past that a lower bound.
    pub fn distance(&self, cell: Cell) -> f64 {
        let squared =
            self.padded(cell).map_or(0, |(x, y)| self.field().squared[y * self.field().width + x]);
        f64::from(squared).sqrt() / 2.0 * self.geometry().resolution()
    }

    /// A number that two cells share exactly when the robot can drive from one's centre to the
    /// other's; `None` where it does not fit.
    pub fn region(&self, cell: Cell) -> Option<u32> {
        self.padded(cell).and_then(|(x, y)| self.components().label(Node::centre(x, y)))
    }

    /// The distance in metres past which an obstacle has no effect on its costs.
    pub fn reach(&self) -> f64 {
        self.options().reach_on(self.geometry().resolution())
    }

    /// A value for every cell, row 0 first, from its [distance](Self::distance) and whether the robot
    /// [fits](Self::fits) there. `value` is called once for each different distance.
    pub fn by_distance<T: Copy>(&self, value: impl Fn(f64, bool) -> T) -> impl Iterator<Item = T> {
        let (field, geometry) = (self.field(), self.geometry());
        let of_squared = |squared: u16| {
            let metres = f64::from(squared).sqrt() / 2.0 * geometry.resolution();
            value(metres, u32::from(squared) >= self.node_grid().threshold)
        };
        let values: Vec<T> = (0..=field.ceiling()).map(of_squared).collect();
        let rows = (1..=geometry.height())
            .flat_map(|y| &field.squared[y * field.width + 1..][..geometry.width()]);
        rows.map(move |&squared| values[usize::from(squared)])
    }

    fn padded(&self, cell: Cell) -> Option<(usize, usize)> {
        let inside = cell.x < self.geometry().width() && cell.y < self.geometry().height();
        inside.then(|| (cell.x + 1, cell.y + 1))
    }

    pub(crate) fn describe(&self, nearest: &Nearest) -> Clearance {
        Clearance {
            distance: nearest.distance * self.geometry().resolution(),
            at: self.geometry().world(nearest.at),
            yaw: None,
            obstacle: self.geometry().world(nearest.block.nearest(nearest.at)),
            kind: self.kind_of(&nearest.block, nearest.at),
        }
    }

    /// What the cell of `block` nearest to `position` holds; `None` for the border.
    pub(crate) fn kind_of(&self, block: &Block, position: GridPoint) -> Option<Occupancy> {
        let x = (position.x as usize).clamp(block.xs.start, block.xs.end - 1);
        let cell = Cell::new(x.checked_sub(1)?, block.y.checked_sub(1)?);
        self.padded(cell).map(|_| self.grid().get(cell))
    }
}
