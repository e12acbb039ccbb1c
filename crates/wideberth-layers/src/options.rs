use std::ops::RangeInclusive;
use std::time::Duration;

use nalgebra::Point2;

use wideberth_core::Error;
use wideberth_core::{Geometry, LETHAL_THRESHOLD, Pose, RESOLUTIONS};

/// The largest length that a layer's option may hold, in metres.
const LONGEST: f64 = 1e6;

/// One layer of a [`Layers`](crate::Layers).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerOptions {
    /// What it holds.
    pub kind: LayerKind,
    /// A layer that is off keeps taking in data, but adds nothing to the costmap.
    pub enabled: bool,
}

impl LayerOptions {
    /// A layer that is on.
    pub fn new(kind: LayerKind) -> Self {
        Self { kind, enabled: true }
    }
}

/// What a layer holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum LayerKind {
    /// A map.
    Static(StaticOptions),
    /// What sensors have seen.
    Obstacle(ObstacleOptions),
    /// A mask whose occupied cells are keep-out zones, and whose lower values are terrain costs.
    KeepOut,
    /// A mask of terrain costs, in which an occupied cell counts as 99.
    Costs,
}

/// How a layer joins those before it. Masks are always applied last, and only ever add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Combination {
    /// Its cells replace theirs. Neither a map nor an unknown cell ever replaces an obstacle.
    Overwrite,
    /// The dearer of the two stands, and any known cell replaces an unknown one.
    Max,
    /// As `Max`, but only an obstacle replaces an unknown cell.
    MaxKeepingUnknown,
}

/// How a map's values are read, and how it joins the layers before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StaticOptions {
    /// Values from this up are obstacles. Default [`LETHAL_THRESHOLD`]; 100 where the values are costs.
    pub lethal_threshold: u8,
    /// Whether lower values are terrain costs, rather than free floor. Default true.
    pub graded: bool,
    /// The value that means unknown, in place of -1, which is then an obstacle. Default none.
    pub unknown_value: Option<u8>,
    /// Default [`Combination::Overwrite`].
    pub combination: Combination,
    /// Whether its cells count as free while a robot stands on them. Default false.
    pub footprint_clearing: bool,
}

impl Default for StaticOptions {
    fn default() -> Self {
        Self {
            lethal_threshold: LETHAL_THRESHOLD,
            graded: true,
            unknown_value: None,
            combination: Combination::Overwrite,
            footprint_clearing: false,
        }
    }
}

/// A layer of sensed obstacles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObstacleOptions {
    /// The sensors that share its cells.
    pub sources: Vec<SourceOptions>,
    /// Only points at these heights are obstacles; others still clear. Default 0 to 2 m.
    pub heights: RangeInclusive<f64>,
    /// Default [`Combination::Max`].
    pub combination: Combination,
    /// Whether obstacles under a robot are forgotten. Default true.
    pub footprint_clearing: bool,
    /// With these, a ray clears only the heights that it passes. Default none.
    pub voxels: Option<VoxelOptions>,
}

impl Default for ObstacleOptions {
    fn default() -> Self {
        Self {
            sources: Vec::new(),
            heights: 0.0..=2.0,
            combination: Combination::Max,
            footprint_clearing: true,
            voxels: None,
        }
    }
}

/// The column of voxels above each cell. One more voxel holds all that is above the column.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VoxelOptions {
    /// How many, from 1 to 16. Default 10.
    pub count: u32,
    /// The height of the column's foot, in metres. Default 0.
    pub bottom: f64,
    /// The height of one voxel, in metres. Default 0.2.
    pub size: f64,
    /// A cell is an obstacle when more voxels than this are marked. Default 0.
    pub mark_threshold: u32,
    /// A cell is unknown when more voxels than this were never seen. Default 15.
    pub unknown_threshold: u32,
}

impl Default for VoxelOptions {
    fn default() -> Self {
        Self { count: 10, bottom: 0.0, size: 0.2, mark_threshold: 0, unknown_threshold: 15 }
    }
}

/// What a sensor's readings do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SourceOptions {
    /// Whether its hits are obstacles. Default true.
    pub marking: bool,
    /// Whether its rays clear. Default true.
    pub clearing: bool,
    /// Whether a ray that met nothing clears too. Default true.
    pub misses_clear: bool,
    /// The distances at which it marks. Default 0 to 2.5 m.
    pub obstacle_range: RangeInclusive<f64>,
    /// The distances at which it clears. Default 0 to 3 m.
    pub raytrace_range: RangeInclusive<f64>,
    /// Points at other heights neither mark nor clear. Default 0 to 2 m.
    pub heights: RangeInclusive<f64>,
    /// For this long no ray clears what it marked. Its newest marks always stand. Default 0.
    pub persistence: Duration,
}

impl Default for SourceOptions {
    fn default() -> Self {
        Self {
            marking: true,
            clearing: true,
            misses_clear: true,
            obstacle_range: 0.0..=2.5,
            raytrace_range: 0.0..=3.0,
            heights: 0.0..=2.0,
            persistence: Duration::ZERO,
        }
    }
}

/// The part of the world that the costmap covers, in place of the largest map's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Window {
    /// Its cells, where they lie at first.
    pub geometry: Geometry,
    /// Whether it moves, by whole cells, to keep the first robot in its middle.
    pub rolling: bool,
}

impl Window {
    /// A window that stays where it is: `size` metres wide and high, from the corner `origin`.
    pub fn new(origin: Point2<f64>, size: [f64; 2], resolution: f64) -> Result<Self, Error> {
        Error::check_range("resolution", resolution, RESOLUTIONS[0], RESOLUTIONS[1])?;
        // 0.3 / 0.1 is a trace under 3 in floats.
        const DIVISION_ROUNDING: f64 = 1e-9;
        let [width, height] = size.map(|metres| (metres / resolution + DIVISION_ROUNDING) as usize);
        let corner = Pose::new(origin.x, origin.y, 0.0);
        Ok(Self { geometry: Geometry::new(width, height, resolution, corner)?, rolling: false })
    }
}

impl ObstacleOptions {
    pub(super) fn validate(&self) -> Result<(), Error> {
        let check = |name, range: &RangeInclusive<f64>, least| {
            Error::check_range(name, *range.start(), least, LONGEST)?;
            Error::check_range(name, *range.end(), least, LONGEST)
        };
        check("an obstacle height", &self.heights, -LONGEST)?;
        for source in &self.sources {
            check("an obstacle height", &source.heights, -LONGEST)?;
            check("an obstacle range", &source.obstacle_range, 0.0)?;
            check("a raytrace range", &source.raytrace_range, 0.0)?;
        }
        let Some(voxels) = self.voxels else { return Ok(()) };
        Error::check_range("z_voxels", voxels.count.into(), 1.0, 16.0)?;
        Error::check_range("origin_z", voxels.bottom, -LONGEST, LONGEST)?;
        Error::check_range("z_resolution", voxels.size, RESOLUTIONS[0], LONGEST)
    }
}
