//! Whole tasks for robots. All of it stands on the public interface of `wideberth-core`.

mod error;
mod shift;
mod trips;

pub use error::Error;
pub use shift::{Activity, Delivery, Job, JobOutcome, MAX_JOBS, Shift, ShiftRobot, TICK, Workload};
