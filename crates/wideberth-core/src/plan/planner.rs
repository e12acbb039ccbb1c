use std::time::{Duration, Instant};

use super::attempt::Attempt;
use super::disc::DiscModel;
use super::route::Route;
use super::steered::SteeredModel;
use super::{Cause, Failure, Plan, PlanOptions, Request, Status};
use crate::search::{Searcher, Watcher};
use crate::steer::SearchMemory;
use crate::{Costmap, Step};

/// Plans paths. It owns the searches' memory, so keep one for each thread and reuse it.
#[derive(Default)]
pub struct Planner {
    pub(crate) searcher: Searcher,
    trees: SearchMemory,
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

    /// Does now what the first plan on `costmap` would begin with: it labels the regions, and takes
    /// the memory of the searches from the system.
    pub fn prepare(&mut self, costmap: &Costmap) {
        costmap.components();
        self.searcher.prepare(costmap);
    }

    /// The best path for `request`. It does not depend on what this planner did before.
    pub fn plan(&mut self, costmap: &Costmap, request: &Request) -> Result<Plan, Failure> {
        self.run(costmap, request, None, None)
            .map_err(|failure| self.blame_escape(failure, costmap, request))
    }

    /// Like [`Planner::plan`], for a robot that is following `previous`.
    ///
    /// The path stays on that route until it is blocked, or dearer than the best by more than
    /// the `replan_margin`. On an unchanged costmap that usually takes no search. A robot that
    /// steers finishes the manoeuvre that it has begun.
    pub fn replan(
        &mut self,
        costmap: &Costmap,
        request: &Request,
        previous: &Plan,
    ) -> Result<Plan, Failure> {
        self.run(costmap, request, Some(&previous.route), None)
            .map_err(|failure| self.blame_escape(failure, costmap, request))
    }

    /// Like [`Planner::plan`], and tells `watcher` of each step of the search.
    ///
    /// The search runs as the textbook has it: from the start, and even where the planner
    /// knows that there is no path. So it is slower, and may find another path of equal cost.
    /// The search of a robot that steers has no cells, and tells of no steps.
    pub fn trace(
        &mut self,
        costmap: &Costmap,
        request: &Request,
        mut watcher: impl FnMut(Step),
    ) -> Result<Plan, Failure> {
        self.run(costmap, request, None, Some(&mut watcher))
    }

    fn run<'a>(
        &'a mut self,
        costmap: &'a Costmap,
        request: &'a Request,
        previous: Option<&'a Route>,
        watcher: Watcher<'a>,
    ) -> Result<Plan, Failure> {
        let began = Instant::now();
        let interrupt = request.interrupt(began);
        let Self { searcher, trees } = self;
        if costmap.robot().steers() {
            let model = SteeredModel::new(searcher, trees, costmap, &request.options, interrupt);
            Attempt::new(model, costmap, request, previous).run(began)
        } else {
            let model = DiscModel::new(searcher, costmap, request, watcher, interrupt);
            Attempt::new(model, costmap, request, previous).run(began)
        }
    }

    /// Names the one-way zone that bars a blocked start's way out, if one does.
    fn blame_escape(
        &mut self,
        mut failure: Failure,
        costmap: &Costmap,
        request: &Request,
    ) -> Failure {
        if failure.status == Status::StartBlocked
            && request.options.explain
            && costmap.zone_map().is_directed()
            && let timeout =
                request.options.timeout.map(|all| all.saturating_sub(failure.planning_time))
            && timeout != Some(Duration::ZERO)
            && let Ok(open) = Costmap::new(costmap.grid().clone(), costmap.options())
            && let request =
                request.clone().with_options(PlanOptions { timeout, ..request.options })
            && let Ok(plan) = self.plan(&open, &request)
            && let escape = costmap.on_grid(plan.path.positions().take(plan.path.escape_poses + 1))
            && let Some(at) = failure.blame_one_way(costmap, &escape)
        {
            (failure.cause, failure.at) = (Cause::OneWay, Some(at));
        }
        failure
    }
}
