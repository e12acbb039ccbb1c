use rayon::prelude::*;

use super::{Failure, Plan, PlannerPool, Request};
use crate::Costmap;

/// Plans between every ordered pair of `count` places, on rayon's current thread pool.
///
/// `request(from, to)` makes each request, and `keep` what is wanted of its result. The answer is
/// indexed by `from` and then `to`, and is `None` where they are the same. Each path is the one
/// that [`Planner::plan`](crate::Planner::plan) gives.
pub fn plan_matrix<T: Send>(
    costmap: &Costmap,
    count: usize,
    request: impl Fn(usize, usize) -> Request + Sync,
    keep: impl Fn(Result<Plan, Failure>) -> T + Sync,
) -> Vec<Vec<Option<T>>> {
    let planners = PlannerPool::default();
    let trip = |from: usize, to: usize| {
        (from != to)
            .then(|| keep(planners.with(|planner| planner.plan(costmap, &request(from, to)))))
    };
    let row = |from: usize| (0..count).into_par_iter().map(|to| trip(from, to)).collect();
    (0..count).into_par_iter().with_max_len(1).map(row).collect()
}
