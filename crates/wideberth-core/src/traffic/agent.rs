//! A robot in traffic, as it is given and as the solver holds it.

use super::body::Body;
use super::track::Track;
use crate::check::passage;
use crate::{Costmap, Failure, GoalHeading, KeepSide, Plan, PlanOptions, Planner, Pose, Request};

/// A place to stand aside is one of many, so it is not worth a long search.
const MOST_POSES: usize = 20_000;

/// A robot among others. Towards them, a footprint counts as its convex hull.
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

    /// The robot at its goal. Where its yaw is left open there, that is the disc which it surely covers.
    pub(super) fn at_its_goal(&self, body: &Body) -> Track {
        let request = &self.request;
        let mut body = body.clone();
        if request.has_any_yaw(request.via.len() + 1)
            || request.options.goal_heading != GoalHeading::Exact
        {
            let inside = self.costmap.robot().outline().map(|it| it.inscribed_radius().max(0.0));
            body = inside.map_or(body.clone(), |radius| Body::disc(radius + body.margin));
        }
        Track::at_rest(request.goal, body, None)
    }
}

/// A path, and the whole track that ends with it.
#[derive(Clone)]
pub(super) struct TimedPlan {
    pub(super) plan: Plan,
    pub(super) track: Track,
}

#[derive(Clone)]
pub(super) enum Stage {
    /// It has no goal.
    Idle,
    /// It stays at the end of its committed part until it has a way.
    Waiting,
    /// Its goal is taken, and its track leads to where it waits for that.
    Queueing,
    /// It follows a track from before.
    Kept,
    /// By this plan from the end of its committed part.
    Routed(Box<Plan>),
    Failed(Box<Failure>),
}

#[derive(Clone)]
pub(super) struct PlannedAgent {
    /// Its request begins at the end of `committed`.
    pub(super) agent: Agent,
    /// The part of its track that cannot be changed: what is released, and any steps aside.
    pub(super) committed: Track,
    /// The plan of those steps.
    pub(super) so_far: Option<Plan>,
    pub(super) stage: Stage,
    /// Whether it may be sent out of another's way, from where its track ends.
    pub(super) makes_way: bool,
    /// The seconds for which it has stood without a way.
    pub(super) waited: f64,
    /// Whether others cost it much time when it was last planned.
    pub(super) is_delayed: bool,
    /// Its way if there were no others, once that is known.
    pub(super) alone: Option<Result<TimedPlan, Failure>>,
}

impl PlannedAgent {
    pub(super) fn new(mut agent: Agent, committed: Track, stage: Stage) -> Self {
        // Holds fall on poses, so those must be close together.
        agent.request.options.dense = true;
        let makes_way = agent.request.via.is_empty();
        Self {
            agent,
            committed,
            so_far: None,
            stage,
            makes_way,
            waited: 0.0,
            is_delayed: false,
            alone: None,
        }
    }

    pub(super) fn way(&self, mut plan: Plan) -> TimedPlan {
        let Agent { costmap, speed, .. } = &self.agent;
        if *speed != costmap.robot().speed {
            plan.duration = passage(costmap, &plan.path.poses, *speed).duration;
        }
        TimedPlan { track: self.committed.extended(&plan.path.poses, *speed, costmap), plan }
    }

    pub(super) fn plan_alone(&mut self, planner: &mut Planner) -> &Result<TimedPlan, Failure> {
        let alone = self.alone.take().unwrap_or_else(|| {
            planner.plan(&self.agent.costmap, &self.agent.request).map(|plan| self.way(plan))
        });
        self.alone.insert(alone)
    }

    /// Its way along one side of the corridors.
    pub(super) fn plan_on(&self, keep_side: KeepSide, planner: &mut Planner) -> Option<TimedPlan> {
        let request = self.agent.request.clone();
        let options = PlanOptions { keep_side, explain: false, ..request.options };
        Some(self.way(planner.plan(&self.agent.costmap, &request.with_options(options)).ok()?))
    }

    /// The same robot with another goal, at which it may face any way.
    pub(super) fn bound_for(&self, goal: Pose) -> Self {
        let mut agent = self.agent.clone();
        let options = &mut agent.request.options;
        (options.goal_heading, options.tolerance, options.explain) = (GoalHeading::Any, 0.0, false);
        (options.most_poses, agent.request.goal) = (Some(MOST_POSES), goal);
        Self::new(agent, self.committed.clone(), Stage::Waiting)
    }

    /// Whether it could get to its goal from a pose. One that may not back up can drive into a place that it cannot leave.
    pub(super) fn can_go_on_from(&self, start: Pose, planner: &mut Planner) -> bool {
        let Agent { costmap, request, .. } = &self.agent;
        let options =
            PlanOptions { explain: false, most_poses: Some(MOST_POSES), ..request.options };
        !costmap.robot().steers()
            || costmap.robot().reverse
            || planner
                .plan(costmap, &Request::new(start, request.goal).with_options(options))
                .is_ok()
    }

    /// Fixes its whole `track`, so that its next way begins where that ends.
    pub(super) fn commit_to(&mut self, track: &Track) {
        if let Stage::Routed(plan) = &self.stage {
            self.so_far = Some(self.whole(Plan::clone(plan)));
        }
        if !matches!(self.stage, Stage::Idle) {
            self.stage = Stage::Waiting;
        }
        if track.pieces.len() > self.committed.pieces.len() {
            self.agent.request.start = track.last_pose();
            self.agent.request.any_yaw.retain(|&stop| stop > 0);
            self.alone = None;
        }
        self.committed = track.clone();
    }

    /// Its steps aside, and after them the `last` plan.
    pub(super) fn whole(&self, last: Plan) -> Plan {
        let Some(mut plan) = self.so_far.clone() else { return last };
        plan.join(last);
        plan
    }

    /// Whether its track may be changed.
    pub(super) fn can_yield(&self) -> bool {
        matches!(self.stage, Stage::Waiting | Stage::Kept | Stage::Routed(_))
    }
}
