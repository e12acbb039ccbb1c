//! A robot in traffic, as it is given and as the solver holds it.

use super::track::Track;
use crate::check::passage;
use crate::{Costmap, Failure, Plan, Planner, Request};

/// A robot among others. Towards them it counts as the disc that encloses it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Agent {
    /// What messages call it.
    pub name: String,
    /// Its own costmap, of the map that all share.
    pub costmap: Costmap,
    /// Where it is, and where it wants to be.
    pub request: Request,
    /// In metres a second. It is at first the costmap's, which robots of many speeds can so share.
    pub speed: f64,
}

impl Agent {
    /// A robot at the speed of its costmap's options.
    pub fn new(name: impl Into<String>, costmap: Costmap, request: Request) -> Self {
        Self { name: name.into(), speed: costmap.robot().speed, costmap, request }
    }

    pub(super) fn radius(&self) -> f64 {
        self.costmap.robot().enclosing_radius()
    }
}

/// A path, and the whole track that ends with it.
#[derive(Clone)]
pub(super) struct TimedPlan {
    pub(super) plan: Plan,
    pub(super) track: Track,
}

pub(super) enum Stage {
    /// It has no goal, or cannot be given a way now.
    Idle,
    /// It stays at the end of its released part until it has a way.
    Waiting,
    /// It follows a track from before.
    Kept,
    Routed(Box<Plan>),
    Failed(Box<Failure>),
}

pub(super) struct PlannedAgent {
    /// Its request begins at the end of `committed`.
    pub(super) agent: Agent,
    /// With its margin.
    pub(super) radius: f64,
    /// The part of its track that cannot be changed.
    pub(super) committed: Track,
    pub(super) stage: Stage,
    /// Its way if there were no others, once that is known.
    pub(super) alone: Option<Result<TimedPlan, Failure>>,
}

impl PlannedAgent {
    pub(super) fn new(mut agent: Agent, margin: f64, committed: Track, stage: Stage) -> Self {
        // Holds fall on poses, so those must be close together.
        agent.request.options.dense = true;
        Self { radius: agent.radius() + margin, agent, committed, stage, alone: None }
    }

    pub(super) fn way(&self, mut plan: Plan) -> TimedPlan {
        let Agent { costmap, speed, .. } = &self.agent;
        if *speed != costmap.robot().speed {
            plan.duration = passage(costmap, &plan.path.poses, *speed).duration;
        }
        TimedPlan {
            track: self.committed.extended(&plan.path.poses, self.radius, *speed, costmap),
            plan,
        }
    }

    pub(super) fn plan_alone(&mut self, planner: &mut Planner) -> &Result<TimedPlan, Failure> {
        let alone = self.alone.take().unwrap_or_else(|| {
            planner.plan(&self.agent.costmap, &self.agent.request).map(|plan| self.way(plan))
        });
        self.alone.insert(alone)
    }

    /// Whether its track may be changed.
    pub(super) fn can_yield(&self) -> bool {
        matches!(self.stage, Stage::Waiting | Stage::Kept | Stage::Routed(_))
    }
}
