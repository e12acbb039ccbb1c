//! Work that is too slow for the service's own thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use wideberth_core::{Cancel, Costmap, Plan, PlannerPool, Point2, Request};

use super::layers::{Applied, Edit, Layers};
use super::{Event, Refusal};
use crate::settings::Settings;

/// Work for another thread. Run it, and hand the service the event that it gives.
pub struct Job(pub(super) Work);

/// Jobs of different lanes should not wait for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Taking in a map. There is one such job at a time.
    Map,
    /// Planning a path.
    Plan,
    /// Work that nothing waits for, and that may be left undone.
    Background,
}

pub(super) enum Work {
    Map {
        layers: Box<Layers>,
        edits: Vec<Edit>,
        settings: Arc<Settings>,
    },
    Plan {
        serial: u64,
        costmap: Costmap,
        request: Box<Request>,
        previous: Option<Arc<Plan>>,
        planners: Arc<PlannerPool>,
        /// Whether to note the cells that the search expands.
        watch: bool,
    },
    Prepare {
        costmaps: Vec<Costmap>,
        budget: usize,
        cancel: Cancel,
    },
    /// Giving a large map's memory back takes longer than a request may wait.
    Discard(Box<dyn Send>),
}

/// What a [`Job`] came to.
pub struct Finished(pub(super) Done);

pub(super) enum Done {
    Map(Box<Layers>, Applied),
    Plan(u64, Box<Result<Plan, Refusal>>, Option<Vec<Point2<f64>>>),
}

impl Job {
    /// Where it should run.
    pub fn lane(&self) -> Lane {
        match self.0 {
            Work::Map { .. } => Lane::Map,
            Work::Plan { .. } => Lane::Plan,
            Work::Prepare { .. } | Work::Discard(_) => Lane::Background,
        }
    }

    /// Does the work.
    pub fn run(self) -> Option<Event> {
        let done = match self.0 {
            Work::Map { mut layers, edits, settings } => {
                let applied = layers.apply(edits, &settings);
                Done::Map(layers, applied)
            }
            Work::Plan { serial, costmap, request, previous, planners, watch } => {
                let mut explored = Sample::default();
                let plan = || {
                    planners.with(|planner| match &previous {
                        _ if watch => planner.trace(&costmap, &request, |step| {
                            if step.closed {
                                explored.offer(step.at);
                            }
                        }),
                        Some(previous) => planner.replan(&costmap, &request, previous),
                        None => planner.plan(&costmap, &request),
                    })
                };
                // A bug in one plan must not take the planner from every robot.
                let result = catch_unwind(AssertUnwindSafe(plan)).map_err(|_| Refusal::Crashed);
                Done::Plan(
                    serial,
                    Box::new(result.and_then(|result| result.map_err(Refusal::Failed))),
                    watch.then_some(explored.kept),
                )
            }
            Work::Prepare { costmaps, budget, cancel } => {
                costmaps.into_iter().for_each(|costmap| costmap.prepare(budget, &cancel));
                return None;
            }
            Work::Discard(memory) => {
                drop(memory);
                return None;
            }
        };
        Some(Event::Finished(Finished(done)))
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
