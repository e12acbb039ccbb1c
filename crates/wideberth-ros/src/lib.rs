//! Wideberth's planner service, and the settings and messages that drive it.
//!
//! Nothing in this library needs ROS. The binary `wideberth-node`, behind the feature `ros2`,
//! connects the service to a ROS 2 graph, and `wideberth replay` connects it to a recording.
//!
//! The library exists for those two programs. Its Rust interface is not covered by Wideberth's
//! promise of compatibility; the node's topics, services and parameters are.

pub mod service;
pub mod settings;
pub mod wire;
