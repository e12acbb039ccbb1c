//! Work that is too slow for the service's own thread, and what it comes to.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use wideberth_core::{Costmap, CostmapOptions, Plan, PlannerPool, Point2, Request, Round, Routes};

use crate::answer::Refusal;
use crate::edit::{Applied, Composer, Edit};

pub(crate) enum Work {
    Map {
        composer: Box<Composer>,
        edits: Vec<Edit>,
        profiles: Vec<CostmapOptions>,
    },
    Plan(Box<Search>),
    Traffic(Box<Round>, Arc<PlannerPool>),
    /// Giving a large map's memory back takes longer than a request may wait.
    Discard(Box<dyn Send>),
}

pub(crate) struct Search {
    pub(crate) serial: u64,
    pub(crate) costmap: Costmap,
    pub(crate) request: Request,
    /// The path to stay on, while it is good enough.
    pub(crate) previous: Option<Arc<Plan>>,
    pub(crate) planners: Arc<PlannerPool>,
    /// Whether to note the cells that the search expands.
    pub(crate) watch: bool,
}

/// What a [`Job`](crate::Job) came to.
pub struct Finished(pub(crate) Done);

pub(crate) enum Done {
    Map(Box<Composer>, Applied),
    Traffic(Routes),
    Plan { serial: u64, result: Box<Result<Plan, Refusal>>, explored: Option<Vec<Point2<f64>>> },
}

impl Work {
    pub(crate) fn run(self) -> Option<Done> {
        match self {
            Self::Map { mut composer, edits, profiles } => {
                let applied = composer.apply(edits, &profiles);
                return Some(Done::Map(composer, applied));
            }
            Self::Plan(search) => return Some(search.run()),
            Self::Traffic(round, planners) => {
                let abandoned = round.abandoned();
                let run = AssertUnwindSafe(|| planners.with(|planner| round.run(planner)));
                return Some(Done::Traffic(catch_unwind(run).unwrap_or(abandoned)));
            }
            Self::Discard(memory) => drop(memory),
        }
        None
    }
}

impl Search {
    fn run(self) -> Done {
        let Self { serial, costmap, request, previous, planners, watch } = self;
        let mut explored = Sample::default();
        let plan = || {
            planners.with(|planner| match &previous {
                _ if watch && !costmap.robot().steers() => {
                    planner.trace(&costmap, &request, |step| {
                        if step.closed {
                            explored.offer(step.at);
                        }
                    })
                }
                Some(previous) => planner.replan(&costmap, &request, previous),
                None => planner.plan(&costmap, &request),
            })
        };
        // A bug in one plan must not take the planner from every robot.
        let result = catch_unwind(AssertUnwindSafe(plan)).map_err(|_| Refusal::Crashed);
        let result = Box::new(result.and_then(|result| result.map_err(Refusal::Failed)));
        Done::Plan { serial, result, explored: watch.then_some(explored.kept) }
    }
}

/// Evenly thinned positions, few enough for RViz.
#[derive(Default)]
struct Sample {
    kept: Vec<Point2<f64>>,
    offered: usize,
    halvings: u32,
}

impl Sample {
    const MOST: usize = 200_000;

    fn offer(&mut self, at: Point2<f64>) {
        if self.kept.len() == Self::MOST {
            self.kept = self.kept.iter().copied().step_by(2).collect();
            self.halvings += 1;
        }
        if self.offered.trailing_zeros() >= self.halvings {
            self.kept.push(at);
        }
        self.offered += 1;
    }
}
