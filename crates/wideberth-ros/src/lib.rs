//! Wideberth's ROS 2 node. It is the binary `wideberth-node`, behind the feature `ros2`.
//!
//! The settings and the planner service that it drives need no ROS, and have crates of their own.
//! This library only re-exports them.

pub use wideberth_service as service;
pub use wideberth_service::wire;
pub use wideberth_settings as settings;
