use std::time::Instant;

use super::attempt::Attempt;
use super::disc::{DiscModel, SearchHints};
use super::route::Route;
use super::steered::SteeredModel;
use super::{Cause, Failure, Plan, Request, Status};
use crate::costmap::node_grid::Node;
use crate::search::Searcher;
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

    /// The best path for `request`. It does not depend on what this planner did before.
    pub fn plan(&mut self, costmap: &Costmap, request: &Request) -> Result<Plan, Failure> {
        self.run(costmap, request, None, SearchHints::default())
            .map_err(|failure| self.blame_escape(failure, costmap, request))
    }

    /// Like [`Planner::plan`], for a robot that is following `previous`.
    ///
    /// The path stays on that route until it is blocked, or dearer than the best by more than
    /// the `replan_margin`. On an unchanged costmap that usually takes no search, and otherwise
    /// this planner's last search goes on from where it stopped. A robot that steers finishes the
    /// manoeuvre that it has begun.
    pub fn replan(
        &mut self,
        costmap: &Costmap,
        request: &Request,
        previous: &Plan,
    ) -> Result<Plan, Failure> {
        let may_resume = previous.route.costmap == costmap.inflation().id;
        self.run(
            costmap,
            request,
            Some(&previous.route),
            SearchHints { may_resume, ..SearchHints::default() },
        )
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
        self.run(
            costmap,
            request,
            None,
            SearchHints { watcher: Some(&mut watcher), ..SearchHints::default() },
        )
    }

    /// Like [`Planner::plan`], for one of many requests whose searches run to `hub`.
    pub(super) fn plan_shared(
        &mut self,
        costmap: &Costmap,
        request: &Request,
        hub: Node,
    ) -> Result<Plan, Failure> {
        self.run(costmap, request, None, SearchHints { hub: Some(hub), ..SearchHints::default() })
    }

    fn run<'a>(
        &'a mut self,
        costmap: &'a Costmap,
        request: &'a Request,
        previous: Option<&'a Route>,
        hints: SearchHints<'a>,
    ) -> Result<Plan, Failure> {
        let began = Instant::now();
        let interrupt = request.interrupt(began);
        let Self { searcher, trees } = self;
        if costmap.robot().steers() {
            let model = SteeredModel::new(searcher, trees, costmap, &request.options, interrupt);
            Attempt::new(model, costmap, request, previous).run(began)
        } else {
            let model = DiscModel::new(searcher, costmap, request, hints, interrupt);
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
            && let Ok(open) = Costmap::new(costmap.grid().clone(), costmap.options())
            && let Ok(plan) = self.plan(&open, request)
            && let escape = costmap.on_grid(plan.path.positions().take(plan.path.escape_poses + 1))
            && let Some(at) = failure.blame_one_way(costmap, &escape)
        {
            (failure.cause, failure.at) = (Cause::OneWay, Some(at));
        }
        failure
    }
}
