//! From a request to a verified plan, or to a failure that says why there is none.

mod assemble;
pub(crate) mod attach;
mod attempt;
mod batch;
pub(crate) mod escape;
mod explain;
mod failure;
mod matrix;
pub(crate) mod one_way;
mod planner;
mod rejoin;
mod relocate;
mod request;
mod result;
pub(crate) mod steered;
pub(crate) mod unknown;
mod wording;

pub use batch::{PlannerPool, plan_batch};
pub use failure::{Bottleneck, Cause, Failure, Misfit, Status};
pub use matrix::plan_matrix;
pub use one_way::Trap;
pub use planner::Planner;
pub use request::{PlanOptions, Request};
pub use result::Plan;
