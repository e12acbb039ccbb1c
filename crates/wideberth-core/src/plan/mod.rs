//! From a request to a checked plan, or to a failure that says why there is none.

mod approach;
mod assemble;
mod attempt;
mod batch;
mod disc;
mod explain;
mod failure;
mod matrix;
mod motion_model;
mod planner;
mod rejoin;
mod relocate;
mod remedies;
mod request;
mod result;
mod route;
mod steered;
mod traps;
mod wording;

pub(crate) use assemble::rerouted;
pub use batch::{PlannerPool, plan_batch};
pub use failure::{Bottleneck, Cause, Failure, Misfit, Status};
pub use matrix::plan_matrix;
pub use planner::Planner;
pub use request::{GoalHeading, PlanOptions, Request};
pub use result::Plan;
pub use traps::{Trap, traps};
