//! Routes that keep robots off each other. Lengths are in metres, and times in seconds from now.
//!
//! Robots are planned one at a time against the timetable of the others, which is free of contact
//! after every step. The timetable then decides who passes each shared place first, and only that
//! order is kept, as holds.

mod agent;
mod detour;
mod dispatcher;
mod live_agent;
mod mission;
mod order;
mod reservations;
mod round;
mod router;
mod solver;
mod timing;
mod track;
mod verify;

pub use agent::Agent;
pub use dispatcher::{DispatchOptions, Dispatcher, Notice};
pub use mission::{Journey, MAX_ROBOTS, plan_traffic};
pub use round::{Round, Routes};
pub use verify::{Course, Hold, TrafficFault, verify_holds};
