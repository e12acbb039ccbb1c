use super::attempt::Attempt;
use super::{Failure, Plan, Request};
use crate::search::Searcher;
use crate::{Costmap, Step};

/// Plans paths. It owns the searches' memory, so keep one for each thread and reuse it.
#[derive(Default)]
pub struct Planner {
    pub(crate) searcher: Searcher,
}

impl std::fmt::Debug for Planner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Planner").finish_non_exhaustive()
    }
}

impl Planner {
    /// A planner that has no memory yet; it takes four bytes a cell on first use.
    pub fn new() -> Self {
        Self::default()
    }

    /// The best path for `request`. It does not depend on what this planner did before.
    pub fn plan(&mut self, costmap: &Costmap, request: &Request) -> Result<Plan, Failure> {
        Attempt::new(&mut self.searcher, costmap, request, None, None).run()
    }

    /// Like [`Planner::plan`], for a robot that is following `previous`.
    ///
    /// The path stays on that route until it is blocked, or dearer than the best by more than
    /// the `replan_margin`. On an unchanged costmap that usually takes no search, and otherwise
    /// this planner's last search goes on from where it stopped.
    pub fn replan(
        &mut self,
        costmap: &Costmap,
        request: &Request,
        previous: &Plan,
    ) -> Result<Plan, Failure> {
        Attempt::new(&mut self.searcher, costmap, request, Some(&previous.route), None).run()
    }

    /// Like [`Planner::plan`], and tells `watcher` of each step of the search.
    ///
    /// The search runs as the textbook has it: from the start, and even where the planner
    /// knows that there is no path. So it is slower, and may find another path of equal cost.
    pub fn trace(
        &mut self,
        costmap: &Costmap,
        request: &Request,
        mut watcher: impl FnMut(Step),
    ) -> Result<Plan, Failure> {
        Attempt::new(&mut self.searcher, costmap, request, None, Some(&mut watcher)).run()
    }
}
