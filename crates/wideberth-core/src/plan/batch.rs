use std::sync::Mutex;

use rayon::prelude::*;

use super::{Failure, Plan, Planner, Request};
use crate::Costmap;

/// Plans every request on rayon's current thread pool, and calls `done` after each.
///
/// The results are in the order of the requests, and the same at any number of threads.
pub fn plan_batch(
    costmap: &Costmap,
    requests: &[Request],
    done: impl Fn() + Sync,
) -> Vec<Result<Plan, Failure>> {
    let planners = PlannerPool::default();
    let plan = |request| {
        let result = planners.with(|planner| planner.plan(costmap, request));
        done();
        result
    };
    // One at a time, since the longest query can take a thousand times the shortest.
    requests.par_iter().with_max_len(1).map(plan).collect()
}

/// Planners for threads to borrow, so that their memory is taken once and not for each task.
#[derive(Debug, Default)]
pub struct PlannerPool(Mutex<Vec<Planner>>);

impl PlannerPool {
    /// Calls `work` with the planner that was used last, or a new one if all are busy.
    pub fn with<T>(&self, work: impl FnOnce(&mut Planner) -> T) -> T {
        let idle = || self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let mut planner = idle().pop().unwrap_or_default();
        let result = work(&mut planner);
        idle().push(planner);
        result
    }
}
