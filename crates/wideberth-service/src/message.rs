//! Maps, their updates and sensors' readings, as they arrive. In each, an empty frame is the
//! costmap's, and a stamp of zero means that there is none.

use std::time::Duration;

use nalgebra::Point3;
use wideberth_core::{Cell, CellRect, OccupancyGrid};

fn frame_name(frame: &str) -> String {
    frame.trim_start_matches('/').into()
}

/// A whole map or mask.
#[derive(Clone, Debug)]
pub struct GridMessage {
    pub(crate) frame: String,
    pub(crate) stamp: Duration,
    pub(crate) grid: OccupancyGrid,
}

impl GridMessage {
    /// `grid`, lying in `frame`.
    pub fn new(frame: &str, stamp: Duration, grid: OccupancyGrid) -> Self {
        Self { frame: frame_name(frame), stamp, grid }
    }
}

/// A rectangle of a map.
#[derive(Clone, Debug)]
pub struct PatchMessage {
    pub(crate) frame: String,
    pub(crate) stamp: Duration,
    pub(crate) corner: Cell,
    pub(crate) patch: OccupancyGrid,
}

impl PatchMessage {
    /// The cells of `patch`, the first of which goes to `corner`.
    pub fn new(frame: &str, stamp: Duration, corner: Cell, patch: OccupancyGrid) -> Self {
        Self { frame: frame_name(frame), stamp, corner, patch }
    }

    pub(crate) fn area(&self) -> CellRect {
        let Cell { x, y } = self.corner;
        let size = self.patch.geometry();
        CellRect { xs: x..x.saturating_add(size.width()), ys: y..y.saturating_add(size.height()) }
    }
}

/// What a sensor saw, in the frame of its message.
#[derive(Clone, Debug)]
pub struct Observation {
    pub(crate) frame: String,
    pub(crate) stamp: Duration,
    /// Where rays met something.
    pub hits: Vec<Point3<f32>>,
    /// Where rays that met nothing reach the sensor's limit.
    pub misses: Vec<Point3<f32>>,
}

impl Observation {
    /// One without points.
    pub fn new(frame: &str, stamp: Duration) -> Self {
        Self { frame: frame_name(frame), stamp, hits: Vec::new(), misses: Vec::new() }
    }
}
