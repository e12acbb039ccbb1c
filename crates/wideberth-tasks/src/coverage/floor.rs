//! The floor that a request is about, and where on it the robot can be.

use wideberth_core::{Cell, Costmap, Geometry, Occupancy, Point2, Pose, Zones};

use super::raster::{Place, Raster};
use crate::error::Error;

pub(super) struct Floor {
    /// The robot's, with all that lies outside the area kept out, and without the places' approaches.
    pub(super) costmap: Costmap,
    /// The cells of the area.
    pub(super) inside: Raster<bool>,
    /// The distance from each centre to the nearest obstacle of that costmap.
    pub(super) room: Raster<f32>,
    /// The centres at which the robot fits and to which it can get, one-way zones aside. For a shape
    /// they are those of the largest disc inside it.
    pub(super) standing: Raster<bool>,
}

pub(super) fn cell_of(geometry: &Geometry, index: usize) -> Cell {
    Cell::new(index % geometry.width(), index / geometry.width())
}

impl Floor {
    /// `home` is a pose at which the robot fits.
    pub(super) fn new(
        whole: &Costmap,
        area: &[Vec<Point2<f64>>],
        home: Pose,
    ) -> Result<Self, Error> {
        let geometry = whole.geometry();
        let inside = cells_inside(geometry, area);
        if inside.count() == 0 {
            return Err(Error::Refused("the area holds no cell of the map".into()));
        }
        let mut grid = whole.grid().clone();
        (0..inside.values.len())
            .filter(|&index| !inside[index])
            .for_each(|index| grid.keep_out(cell_of(geometry, index)));
        let costmap = match area.is_empty() && whole.zones().stations().is_empty() {
            true => whole.clone(),
            false => {
                Costmap::with_zones(grid, whole.options(), &Zones::new(whole.zones().to_vec())?)?
            }
        };
        let region = region_of(whole, home);
        let can_stand = |cell: Cell| costmap.fits(cell) && whole.region(cell) == region;
        Ok(Self {
            room: inside
                .map(|index, _| costmap.distance(cell_of(geometry, index)) > 0.0)
                .distances(),
            standing: inside.map(|index, _| can_stand(cell_of(geometry, index))),
            costmap,
            inside,
        })
    }

    /// The cells that a tool is for. Unknown space is none, even where the robot may cross it.
    pub(super) fn workable(&self) -> Raster<bool> {
        let (grid, geometry) = (self.costmap.grid(), self.costmap.geometry());
        self.room.map(|index, room| {
            room > 0.0 && grid.get(cell_of(geometry, index)) != Occupancy::Unknown
        })
    }

    pub(super) fn cells(&self, metres: f64) -> f64 {
        metres / self.costmap.geometry().resolution()
    }

    pub(super) fn place(&self, pose: &Pose) -> Place {
        self.costmap.geometry().to_grid(pose.position).into()
    }

    /// How far the body reaches to either side of the line that it drives.
    pub(super) fn half_width(&self) -> f64 {
        let robot = self.costmap.robot();
        let of_outline = robot.outline().map(|outline| {
            outline.corners().map(|[_, y]| y.abs()).fold(0.0, f64::max) + outline.padding()
        });
        self.cells(of_outline.unwrap_or(robot.disc_radius()))
    }
}

/// That of the nearest centre under the robot at which it fits.
fn region_of(costmap: &Costmap, home: Pose) -> Option<u32> {
    let geometry = costmap.geometry();
    let reach = costmap.robot().enclosing_radius() + 2.0 * geometry.resolution();
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
        .map(|way| home.position + Place::from(way) * reach);
    let distance = |cell: &Cell| (geometry.centre(*cell) - home.position).norm();
    let fitting = geometry.cells_around(corners).cells().filter(|&cell| costmap.fits(cell));
    costmap.region(fitting.min_by(|a, b| distance(a).total_cmp(&distance(b)))?)
}

/// The cells whose centres lie inside an odd number of the rings; all, if there is none.
fn cells_inside(geometry: &Geometry, rings: &[Vec<Point2<f64>>]) -> Raster<bool> {
    let (width, height) = (geometry.width(), geometry.height());
    let mut inside = Raster { width, height, values: vec![rings.is_empty(); width * height] };
    let edges = rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    let edges: Vec<_> =
        edges.map(|(a, b)| [*a, *b].map(|corner| geometry.to_grid(corner))).collect();
    for (row, cells) in inside.values.chunks_mut(width).enumerate() {
        let y = row as f64 + 0.5;
        let crossed = edges.iter().filter(|[a, b]| (a[1] > y) != (b[1] > y));
        let column = |[a, b]: &[[f64; 2]; 2]| {
            ((a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1])).round() as usize).min(width)
        };
        let mut columns: Vec<usize> = crossed.map(column).collect();
        columns.sort_unstable();
        columns.chunks_exact(2).for_each(|run| cells[run[0]..run[1]].fill(true));
    }
    inside
}
