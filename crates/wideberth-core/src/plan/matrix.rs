use rayon::prelude::*;

use super::{Failure, Plan, PlannerPool, Request};
use crate::costmap::node_grid::Node;
use crate::search::runs_to_goal;
use crate::{Costmap, Pose};

/// Plans between every ordered pair of `count` places, on rayon's current thread pool.
///
/// `request(from, to)` makes each request, and `keep` what is wanted of its result. The answer is
/// indexed by `from` and then `to`, and is `None` where they are the same. Each path is the one
/// that [`Planner::plan`](crate::Planner::plan) gives. For a disc, the trips of one place share a
/// search of the map.
pub fn plan_matrix<T: Send>(
    costmap: &Costmap,
    count: usize,
    request: impl Fn(usize, usize) -> Request + Sync,
    keep: impl Fn(Result<Plan, Failure>) -> T + Sync,
) -> Vec<Vec<Option<T>>> {
    let node_of = |pose: Pose| {
        let cell = costmap.geometry().cell_at(pose.position);
        cell.map_or(Node::centre(1, 1), |cell| Node::centre(cell.x + 1, cell.y + 1))
    };
    let planners = PlannerPool::default();
    // Each trip is planned with the others whose searches run to the same place.
    let trips_of = |hub: usize| {
        let others = || (0..count).filter(move |&other| other != hub);
        let pairs = others().map(|to| (hub, to)).chain(others().map(|from| (from, hub)));
        planners.with(|planner| {
            let plan = |(from, to): (usize, usize)| {
                let request = request(from, to);
                let ends = [request.start, request.goal].map(node_of);
                let end = usize::from(runs_to_goal(costmap, ends));
                ([from, to][end] == hub)
                    .then(|| (from, to, keep(planner.plan_shared(costmap, &request, ends[end]))))
            };
            pairs.filter_map(plan).collect::<Vec<_>>()
        })
    };
    let trips: Vec<_> = (0..count).into_par_iter().with_max_len(1).map(trips_of).collect();
    let mut matrix: Vec<Vec<Option<T>>> =
        (0..count).map(|_| (0..count).map(|_| None).collect()).collect();
    for (from, to, kept) in trips.into_iter().flatten() {
        matrix[from][to] = Some(kept);
    }
    matrix
}
