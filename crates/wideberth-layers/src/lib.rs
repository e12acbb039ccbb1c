//! Maps, masks and sensed obstacles as layers, and the costmaps that they combine into.
//!
//! The layers follow the rules of Nav2's static, obstacle and voxel layers and of its keep-out
//! filter, except where those lose an obstacle. They are plain data: no clock, and no ROS.
//!
//! ```
//! use wideberth_layers::*;
//! use wideberth_core::*;
//!
//! let mut lidar = ObstacleOptions::default();
//! lidar.sources.push(SourceOptions::default());
//! let kinds = [LayerKind::Static(StaticOptions::default()), LayerKind::Obstacle(lidar)];
//! let mut layers = Layers::new(&kinds.map(LayerOptions::new), None)?;
//! layers.set_grid(0, OccupancyGrid::free(Geometry::new(100, 100, 0.05, Pose::default())?));
//!
//! // A sensor at (1, 1), 0.2 m above the floor, sees something 2 m ahead.
//! let mut seen = Observation::new(Isometry3::translation(1.0, 1.0, 0.2));
//! seen.hits.push(Point3::new(2.0, 0.0, 0.0));
//! layers.observe(1, 0, &seen);
//!
//! let robot = CostmapOptions::for_radius(0.22);
//! layers.refresh(&[robot.clone()])?;
//! assert!(!layers.costmap(&robot).unwrap().fits(Cell::new(58, 20)));
//! # Ok::<(), Error>(())
//! ```

mod combine;
mod continuity;
mod footprint;
mod grid_layer;
mod heartbeat;
mod observation;
mod obstacle_layer;
mod options;
mod rays;
mod stack;
mod tiles;
mod view;

pub use footprint::Footprint;
pub use heartbeat::Heartbeat;
pub use nalgebra::{Isometry3, Point3};
pub use observation::{Blindness, Observation};
pub use obstacle_layer::Area;
pub use options::{
    Combination, LayerKind, LayerOptions, ObstacleOptions, SourceOptions, StaticOptions,
    VoxelOptions, Window,
};
pub use stack::Layers;
