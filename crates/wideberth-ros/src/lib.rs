//! Wideberth's planner service, and the settings that drive it.
//!
//! Nothing in this library needs ROS. The binary `wideberth-node`, behind the feature `ros2`,
//! connects the service to a ROS 2 graph.

pub mod settings;
