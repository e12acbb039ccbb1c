//! A list of jobs, done by a fleet that the node's own dispatcher drives on a made-up clock.

mod driver;
mod free_flow;
mod outcome;
mod simulation;
mod worker;
mod workload;

pub use driver::TICK;
pub use outcome::{Activity, Delivery, JobOutcome, Shift, ShiftRobot};
pub use workload::{Job, MAX_JOBS, Workload};
