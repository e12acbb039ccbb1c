//! Routes that keep robots off each other. Lengths are in metres, and times in seconds from now.
//!
//! Robots are planned one at a time against the timetable of the others, which is free of contact
//! after every step. The timetable then decides who passes each shared place first, and only that
//! order is kept, as holds.

mod agent;
mod body;
mod detour;
mod dispatcher;
mod filling;
mod improve;
mod knot;
mod live_agent;
mod live_fleet;
mod mission;
mod order;
mod queue;
mod reservations;
mod round;
mod router;
mod solve;
mod solver;
mod spots;
mod swerve;
mod timing;
mod track;
mod verify;

pub use agent::Agent;
pub use dispatcher::{DispatchOptions, Dispatcher, Notice};
pub use mission::{Journey, MAX_ROBOTS, plan_traffic, plan_traffic_with_progress};
pub use round::{Round, Routes};
pub use verify::{Course, Hold, TrafficFault, verify_holds};
