use std::time::Instant;

use super::attempt::Attempt;
use super::disc::DiscModel;
use super::remedies::try_remedies;
use super::route::Route;
use super::steered::SteeredModel;
use super::{Failure, Plan, PlanOptions, Request};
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
        self.run_and_try_remedies(costmap, request, None)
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
        self.run_and_try_remedies(costmap, request, Some(&previous.route))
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

    fn run_and_try_remedies(
        &mut self,
        costmap: &Costmap,
        request: &Request,
        previous: Option<&Route>,
    ) -> Result<Plan, Failure> {
        let began = Instant::now();
        let mut outcome = self.run(costmap, request, previous, None);
        if let (Err(failure), true) = (&mut outcome, request.options.explain) {
            let timeout = request.options.timeout;
            let is_in_time = || timeout.is_none_or(|all| began.elapsed() < all);
            try_remedies(failure, costmap, |make_costmap| {
                let other = is_in_time().then(make_costmap)??;
                let timeout = timeout.map(|all| all.saturating_sub(began.elapsed()));
                let request =
                    request.clone().with_options(PlanOptions { timeout, ..request.options });
                Some(self.run(&other, &request, None, None))
            });
        }
        outcome
    }
}
