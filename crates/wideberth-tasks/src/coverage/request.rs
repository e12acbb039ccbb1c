//! What is to be covered, and with what.

use wideberth_core::{Cancel, Geometry, OccupancyGrid, PlanOptions, Point2, Pose};

use crate::error::Error;

/// The widest tool and its farthest offset, in cells.
const LARGEST_TOOL: f64 = 400.0;

/// A round tool, in metres. It does not reach through an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tool {
    /// Its diameter.
    pub width: f64,
    /// Its centre, ahead of the robot's origin and to the left of it.
    pub offset: [f64; 2],
}

/// A floor that is to be covered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CoverageRequest {
    /// Where the robot is, and whether its yaw there is given.
    pub start: (Pose, bool),
    /// Where it should end, if not where its work does.
    pub end: Option<(Pose, bool)>,
    /// What it works with.
    pub tool: Tool,
    /// The metres by which neighbouring passes overlap. Default 0.
    pub overlap: f64,
    /// The outline of the area and then those of its holes; empty for the whole floor. While the robot
    /// works, all of its body stays inside.
    pub area: Vec<Vec<Point2<f64>>>,
    /// The direction of all stripes. By default each room gets its best.
    pub angle: Option<f64>,
    /// By default one, and for a car as many as make room for its turns.
    pub border_passes: Option<usize>,
    /// A mask whose occupied cells need no more work.
    pub done: Option<OccupancyGrid>,
    /// For the ways to the work and from it. Its timeout bounds all the planning.
    pub options: PlanOptions,
    /// Ends the planning early, from another thread.
    pub cancel: Cancel,
}

impl CoverageRequest {
    /// The whole floor, from a start with a yaw.
    pub fn new(start: Pose, tool: Tool) -> Self {
        Self {
            start: (start, true),
            end: None,
            tool,
            overlap: 0.0,
            area: Vec::new(),
            angle: None,
            border_passes: None,
            done: None,
            options: PlanOptions::default(),
            cancel: Cancel::default(),
        }
    }

    /// Refuses what cannot be planned on a map of this geometry.
    pub fn validate(&self, geometry: &Geometry) -> Result<(), Error> {
        let (check, cell) = (wideberth_core::Error::check_range, geometry.resolution());
        check("tool_width", self.tool.width, 2.0 * cell, LARGEST_TOOL * cell)?;
        for metres in self.tool.offset {
            check("tool_offset", metres, -LARGEST_TOOL * cell, LARGEST_TOOL * cell)?;
        }
        check("overlap", self.overlap, 0.0, self.tool.width - cell)?;
        check("border_passes", self.border_passes.unwrap_or(0) as f64, 0.0, 100.0)?;
        Pose::check_yaw("angle", self.angle.unwrap_or(0.0))?;
        let is_a_polygon = |ring: &Vec<Point2<f64>>| {
            (3..=10_000).contains(&ring.len())
                && ring.iter().all(|corner| corner.iter().all(|value| value.abs() < 1e8))
        };
        match self.area.iter().all(is_a_polygon) {
            true => Ok(()),
            false => Err(Error::Refused(
                "the area needs from 3 to 10000 corners, in finite numbers".into(),
            )),
        }
    }
}
