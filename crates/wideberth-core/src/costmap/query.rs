//! What users ask of a costmap, besides a path.

use nalgebra::Point2;

use super::Costmap;
use super::clearance::{Block, Nearest};
use super::inflation::required;
use super::node_grid::Node;
use crate::map::{GridPoint, code};
use crate::zones::Extent;
use crate::{Cell, Occupancy, Pose, Unknown};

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

impl Costmap {
    /// Where a polyline comes nearest to an obstacle; `None` if there is no obstacle or no point.
    ///
    /// A point off the map has no clearance: the answer is that point, at distance 0.
    pub fn clearance(&self, path: impl IntoIterator<Item = Point2<f64>>) -> Option<Clearance> {
        let mut positions = Vec::new();
        for point in path {
            let position = self.geometry().grid_point(point);
            if !self.geometry().contains(position) {
                return Some(Clearance {
                    distance: 0.0,
                    at: point,
                    yaw: None,
                    obstacle: point,
                    kind: None,
                });
            }
            positions.push(position);
        }
        self.field().nearest(&positions).map(|nearest| self.describe(&nearest))
    }

    /// Whether every point of a polyline lies on the map and keeps the radius from every obstacle,
    /// and no step runs against a one-way zone.
    ///
    /// Points have no yaw, so a robot with a shape counts as the disc that encloses it. See
    /// [`Costmap::is_swept_safe`].
    pub fn is_safe(&self, path: impl IntoIterator<Item = Point2<f64>>) -> bool {
        let positions = self.on_grid(path);
        let required = required(self.options().enclosing_radius(), self.geometry().resolution());
        let mut legs = positions.iter().zip(positions.iter().skip(1).chain(positions.last()));
        positions.iter().all(|&position| self.geometry().contains(position))
            && legs.all(|(&a, &b)| self.field().is_clear(a, b, required))
            && self.zone_map().first_breach(&positions).is_none()
    }

    pub(crate) fn on_grid(&self, path: impl IntoIterator<Item = Point2<f64>>) -> Vec<GridPoint> {
        path.into_iter().map(|point| self.geometry().grid_point(point)).collect()
    }

    /// The seconds that the disc around the robot takes along a path at this `speed`, and the names
    /// of the zones that it passes.
    pub(crate) fn time_and_zones(&self, path: &[GridPoint], speed: f64) -> (f64, Vec<String>) {
        let resolution = self.geometry().resolution();
        let disc = Extent::Disc(self.options().enclosing_radius() / resolution);
        let (cells, zones) = self.zone_map().passage(path, disc, speed);
        (cells * resolution / speed, zones)
    }

    /// The same for the robot's true shape.
    pub(crate) fn swept_time_and_zones(&self, path: &[Pose], speed: f64) -> (f64, Vec<String>) {
        let positions = self.on_grid(path.iter().map(|pose| pose.position));
        let Some(outline) = self.options().outline().filter(|_| self.zone_map().has_slow()) else {
            return self.time_and_zones(&positions, speed);
        };
        let bodies: Vec<_> = path.iter().map(|&pose| self.on_grid(outline.placed(pose))).collect();
        let (cells, zones) = self.zone_map().passage(&positions, Extent::Polygon(&bodies), speed);
        (cells * self.geometry().resolution() / speed, zones)
    }

    /// Decides the guarantee; every path passes here before it leaves the crate. Gives the
    /// least clearance in metres, or `None` on a map without obstacles.
    pub(crate) fn verify(&self, path: &[GridPoint]) -> Result<Option<f64>, Unsafe> {
        if !path.iter().all(|&position| self.geometry().contains(position))
            || self.zone_map().first_breach(path).is_some()
        {
            return Err(Unsafe);
        }
        match self.field().nearest(path) {
            Some(nearest) if nearest.distance < self.required() => Err(Unsafe),
            nearest => Ok(nearest.map(|nearest| nearest.distance * self.geometry().resolution())),
        }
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

    /// Every cell's cost as Nav2 writes it, row 0 first: 255 unknown, unless that is free, 254 an obstacle, 253 where
    /// the robot would touch one, and below that the costs of nearness and terrain.
    pub fn nav2_costs(&self) -> Vec<u8> {
        let field = self.field();
        let by_distance: Vec<u8> =
            (0..=field.ceiling()).map(|squared| self.nav2_nearness(squared)).collect();
        let mut costs = Vec::with_capacity(self.grid().codes.len());
        for y in 0..self.geometry().height() {
            let squared = &field.squared[(y + 1) * field.width + 1..];
            let cells = self.grid().row(y).iter().zip(squared);
            costs.extend(cells.map(|(&stored, &squared)| {
                self.nav2_cost_of(stored, by_distance[usize::from(squared)])
            }));
        }
        costs
    }

    /// One cell of [`Costmap::nav2_costs`]; `None` off the map.
    pub fn nav2_cost(&self, cell: Cell) -> Option<u8> {
        let (x, y) = self.padded(cell)?;
        let nearness = self.nav2_nearness(self.field().squared[y * self.field().width + x]);
        Some(self.nav2_cost_of(self.grid().row(cell.y)[cell.x], nearness))
    }

    #[inline]
    fn nav2_cost_of(&self, stored: u8, nearness: u8) -> u8 {
        match stored {
            code::UNKNOWN if self.options().unknown == Unknown::Free => nearness,
            code::UNKNOWN => 255,
            _ => nearness.max((u16::from(stored.min(code::OCCUPIED)) * 252 / 100) as u8),
        }
    }

    fn nav2_nearness(&self, squared: u16) -> u8 {
        let options = self.options();
        let metres = f64::from(squared).sqrt() / 2.0 * self.geometry().resolution();
        match squared {
            0 => 254,
            _ if u32::from(squared) < self.node_grid().threshold => 253,
            _ if metres > options.reach_on(self.geometry().resolution()) => 0,
            _ => {
                (252.0 * libm::exp(-options.cost_scaling * (metres - options.disc_radius()))) as u8
            }
        }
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

/// A path breaks the guarantee.
pub(crate) struct Unsafe;
