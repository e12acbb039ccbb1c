use rayon::prelude::*;

use super::{Failure, Plan, PlannerPool, Request};
use crate::Costmap;

/// Plans between every ordered pair of `count` places, on rayon's current thread pool.
///
/// `request(from, to)` makes each request, and `keep` what is wanted of its result. The answer is
/// indexed by `from` and then `to`, and is `None` where they are the same. For a disc, all requests
/// to one place share one search. A path may be another than [`Planner::plan`](crate::Planner::plan)'s
/// of the same cost on the grid, but is the same at any number of threads.
pub fn plan_matrix<T: Send>(
    costmap: &Costmap,
    count: usize,
    request: impl Fn(usize, usize) -> Request + Sync,
    keep: impl Fn(Result<Plan, Failure>) -> T + Sync,
) -> Vec<Vec<Option<T>>> {
    let planners = PlannerPool::default();
    let column = |to: usize| {
        planners.with(|planner| {
            let plan =
                |from| (from != to).then(|| keep(planner.plan_shared(costmap, &request(from, to))));
            (0..count).map(plan).collect::<Vec<_>>().into_iter()
        })
    };
    let mut columns: Vec<_> = (0..count).into_par_iter().with_max_len(1).map(column).collect();
    let row = |_| columns.iter_mut().map(|column| column.next().flatten()).collect();
    (0..count).map(row).collect()
}
