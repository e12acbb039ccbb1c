//! The planner service: a state machine without I/O. [`Event`]s go in, and [`Effect`]s come out.
//!
//! It never searches and never inflates a map. It hands those out as [`Job`]s, whose results come
//! back as events. Time is an argument, so tests need not sleep. The node connects it to a ROS 2
//! graph, and `wideberth replay` to a recording; both decode their messages with [`wire`].

mod answer;
mod coordination;
mod costmaps;
mod edit;
mod effect;
mod event;
mod grids;
mod guidance;
mod handover;
mod health;
mod job;
mod message;
mod now;
mod outbox;
mod readiness;
mod robots;
mod scene;
mod sensors;
mod service;
mod tasks;
mod topic;
mod transforms;
mod trip;
mod updates;
mod validity;
pub mod wire;
mod work;

pub use answer::{Answer, Ask, Refusal};
pub use effect::{Effect, LogSource};
pub use event::Event;
pub use health::Health;
pub use job::{Job, Lane};
pub use message::{GridMessage, Observation, PatchMessage};
pub use now::Now;
pub use service::Service;
pub use transforms::Stamped;
pub use trip::{ControllerReport, Progress, Trip};
pub use validity::{PathCheck, cost_under};
pub use wideberth_layers::Area;
pub use work::Finished;
