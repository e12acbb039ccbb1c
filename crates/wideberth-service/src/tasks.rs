//! A goal or a request, from its arrival to its outcome.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use wideberth_core::{Advice, Cancel, Change, Costmap, Plan, PlannerPool, Pose, Request, Tracker};
use wideberth_settings::{Profile, Settings};

use crate::answer::{Ask, Refusal};
use crate::costmaps::Costmaps;
use crate::outbox::Outbox;
use crate::readiness::Readiness;
use crate::scene::Scene;
use crate::work::{Search, Work};

const MOST_WAITING: usize = 4096;
const MOST_WAYPOINTS: usize = 10_000;
/// The most requests of clients that are planned at once. Robots have one plan each, and never wait.
const MOST_RUNNING: usize = 4;
/// How often a path may be overtaken by the map before its request is given up.
const MOST_TRIES: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Robot(usize),
    Client(u64),
}

pub(crate) struct Task {
    pub(crate) owner: Owner,
    pub(crate) ask: Ask,
    /// The queue in which it takes its turn, if any.
    pub(crate) queue: Option<usize>,
    /// The path to stay on while it is good enough.
    pub(crate) previous: Option<Arc<Plan>>,
    pub(crate) came: Duration,
    /// The number of edits that came before it, which its plan must see.
    after_edits: u64,
    /// Since when it has lacked a transform or a current costmap.
    stalled_since: Option<Duration>,
    tries: u32,
}

impl Task {
    pub(crate) fn new(owner: Owner, ask: Ask, came: Duration, after_edits: u64) -> Self {
        Self {
            owner,
            ask,
            queue: None,
            previous: None,
            came,
            after_edits,
            stalled_since: None,
            tries: 0,
        }
    }

    pub(crate) fn profile<'a>(&self, settings: &'a Settings) -> Result<&'a Profile, Refusal> {
        let profiles = &settings.profiles;
        match (self.owner, self.ask.profile.as_deref()) {
            (Owner::Robot(robot), _) => Ok(&settings.robots[robot].profile),
            (_, None) => Ok(&profiles[0]),
            (_, Some("")) if profiles.len() == 1 => Ok(&profiles[0]),
            (_, Some(name)) => {
                profiles.iter().find(|profile| profile.name == name).ok_or_else(|| {
                    let names: Vec<&str> =
                        profiles.iter().map(|profile| profile.name.as_str()).collect();
                    let names = names.join(", ");
                    Refusal::UnknownProfile(format!(
                        "there is no planner {name:?}; planner_plugins has {names}"
                    ))
                })
            }
        }
    }

    /// Refuses what no waiting can mend.
    fn check(&self, settings: &Settings) -> Result<(), Refusal> {
        self.profile(settings)?;
        match self.ask.goals.len().checked_sub(1).ok_or(Refusal::NoGoals)? {
            ..=MOST_WAYPOINTS => Ok(()),
            count => Err(Refusal::Invalid(format!(
                "{count} waypoints are past the limit of {MOST_WAYPOINTS}"
            ))),
        }
    }

    /// Its request in the costmap's frame.
    fn request(&self, scene: Scene<'_>) -> Result<Request, Refusal> {
        let (goal, via) = self.ask.goals.split_last().ok_or(Refusal::NoGoals)?;
        let goal = scene.place(goal)?;
        let start = match (&self.ask.start, self.owner) {
            (Some(start), _) => scene.place(start)?,
            (None, Owner::Robot(robot)) => scene.robot_pose(robot)?,
            (None, Owner::Client(_)) => scene.robot_pose(0)?,
        };
        let mut request =
            Request::new(start, goal).with_options(self.profile(scene.settings)?.plan);
        request.via = via.iter().map(|pose| scene.place(pose)).collect::<Result<_, _>>()?;
        request.options.tolerance = self.ask.tolerance.unwrap_or(request.options.tolerance);
        request.options.validate().map_err(|error| Refusal::Invalid(error.to_string()))?;
        Ok(request)
    }

    fn costmap<'a>(&self, settings: &Settings, costmaps: &'a Costmaps) -> Option<&'a Costmap> {
        costmaps.snapshot.as_ref()?.costmap(&self.profile(settings).ok()?.costmap)
    }

    /// Waits on for up to `patience`, and is then refused.
    fn stall(&mut self, now: Duration, patience: Duration, refusal: Refusal) -> Decision {
        let since = *self.stalled_since.get_or_insert(now);
        if now < since + patience { Decision::Wait } else { Decision::Refuse(refusal) }
    }

    fn decide(&mut self, scene: Scene<'_>, costmaps: &Costmaps, readiness: &Readiness) -> Decision {
        let now = scene.now.steady;
        let node = &scene.settings.node;
        if let Some(refusal) =
            readiness.refusal(costmaps.applied).filter(|_| readiness.is_waiting())
        {
            // Until the robot is localised no scan can be placed either, and its pose is the thing to name.
            let refusal = match (refusal, self.request(scene)) {
                (Refusal::NotCurrent(_), Err(unplaced @ Refusal::Transform(_))) => unplaced,
                (refusal, _) => refusal,
            };
            return self.stall(now, node.costmap_update_timeout, refusal);
        }
        if self.after_edits.max(readiness.since_edits) > costmaps.applied {
            return Decision::Wait;
        }
        let Some(costmap) = self.costmap(scene.settings, costmaps) else {
            // If the settings changed while it waited, their costmap is on its way.
            let is_coming = costmaps.snapshot.is_some() && costmaps.applied < costmaps.edits.count;
            return if is_coming { Decision::Wait } else { Decision::Refuse(Refusal::NoMap) };
        };
        match self.request(scene) {
            Ok(request) => Decision::Start(costmap.clone(), Box::new(request)),
            Err(refusal @ Refusal::Transform(_)) => {
                self.stall(now, node.transform_tolerance, refusal)
            }
            Err(refusal) => Decision::Refuse(refusal),
        }
    }
}

enum Decision {
    Wait,
    Start(Costmap, Box<Request>),
    Refuse(Refusal),
}

/// How a task ended.
pub(crate) struct Outcome {
    pub(crate) task: Task,
    pub(crate) ends: Option<[Pose; 2]>,
    pub(crate) result: Result<Plan, Refusal>,
    /// Whether a way may have opened while it was planned.
    pub(crate) missed_an_opening: bool,
}

struct Running {
    task: Task,
    serial: u64,
    cancel: Cancel,
    frame: String,
    ends: [Pose; 2],
    /// What changed since its snapshot.
    missed: Change,
}

#[derive(Default)]
pub(crate) struct Tasks {
    robots: VecDeque<Task>,
    clients: VecDeque<Task>,
    running: Vec<Running>,
    outcomes: Vec<Outcome>,
    serials: u64,
    planners: Arc<PlannerPool>,
    /// The last path of a client from where the robot was, which the next such request stays on.
    followed: Option<Arc<Plan>>,
}

impl Tasks {
    pub(crate) fn submit(&mut self, task: Task, settings: &Settings) {
        if let Some(queue) = task.queue {
            self.preempt(queue);
        }
        match task.check(settings) {
            Err(refusal) => self.refuse(task, refusal),
            Ok(()) if self.waiting(task.owner).len() >= MOST_WAITING => {
                const { assert!(MOST_WAITING == 4096, "the refusal names the limit") };
                self.refuse(task, Refusal::Busy("more than 4096 requests are waiting"));
            }
            Ok(()) => self.waiting(task.owner).push_back(task),
        }
    }

    /// Only the task whose turn it is stays, and only if nothing holds it up.
    fn preempt(&mut self, queue: usize) {
        let first = self.clients.iter().position(|task| task.queue == Some(queue));
        let has_turn = first.filter(|_| !self.is_running(queue));
        for (index, task) in std::mem::take(&mut self.clients).into_iter().enumerate() {
            if task.queue != Some(queue) || has_turn == Some(index) && task.stalled_since.is_none()
            {
                self.clients.push_back(task);
            } else {
                self.refuse(task, Refusal::Preempted);
            }
        }
    }

    pub(crate) fn cancel(&mut self, owner: Owner) {
        self.waiting(owner).retain(|task| task.owner != owner);
        let stopped = self.running.extract_if(.., |running| running.task.owner == owner);
        stopped.for_each(|running| running.cancel.cancel());
    }

    pub(crate) fn has_robot(&self, robot: usize) -> bool {
        let mut all = self.robots.iter().chain(self.running.iter().map(|running| &running.task));
        all.any(|task| task.owner == Owner::Robot(robot))
    }

    /// Tells the plans in progress of a change that they do not see.
    pub(crate) fn note(&mut self, change: &Change) {
        self.running.iter_mut().for_each(|running| running.missed.merge(change));
    }

    pub(crate) fn len(&self) -> usize {
        self.running.len() + self.robots.len() + self.clients.len()
    }

    pub(crate) fn take_outcomes(&mut self) -> Vec<Outcome> {
        std::mem::take(&mut self.outcomes)
    }

    pub(crate) fn follow(&mut self, plan: Arc<Plan>) {
        self.followed = Some(plan);
    }

    /// Starts the tasks that have what they need, and refuses those that waited too long for it.
    pub(crate) fn advance(
        &mut self,
        scene: Scene<'_>,
        costmaps: &Costmaps,
        readiness: &Readiness,
        outbox: &mut Outbox,
    ) {
        for task in std::mem::take(&mut self.robots) {
            let held = self.try_to_start(task, scene, costmaps, readiness, outbox);
            self.robots.extend(held);
        }
        let is_client = |running: &&Running| matches!(running.task.owner, Owner::Client(_));
        let mut held: Vec<Task> = Vec::new();
        while self.running.iter().filter(is_client).count() < MOST_RUNNING
            && let Some(task) = self.clients.pop_front()
        {
            let is_taken = |queue| {
                self.is_running(queue) || held.iter().any(|other| other.queue == Some(queue))
            };
            if task.queue.is_some_and(is_taken) {
                held.push(task);
            } else {
                held.extend(self.try_to_start(task, scene, costmaps, readiness, outbox));
            }
        }
        held.into_iter().rev().for_each(|task| self.clients.push_front(task));
    }

    /// Gives the task back if it must wait on.
    fn try_to_start(
        &mut self,
        mut task: Task,
        scene: Scene<'_>,
        costmaps: &Costmaps,
        readiness: &Readiness,
        outbox: &mut Outbox,
    ) -> Option<Task> {
        match task.decide(scene, costmaps, readiness) {
            Decision::Wait => return Some(task),
            Decision::Refuse(refusal) => self.refuse(task, refusal),
            Decision::Start(costmap, request) => self.start(task, costmap, *request, scene, outbox),
        }
        None
    }

    fn start(
        &mut self,
        mut task: Task,
        costmap: Costmap,
        mut request: Request,
        scene: Scene<'_>,
        outbox: &mut Outbox,
    ) {
        let previous = match task.owner {
            Owner::Robot(_) => task.previous.clone(),
            Owner::Client(_) => self.followed.clone().filter(|_| task.ask.start.is_none()),
        };
        task.stalled_since = None;
        self.serials += 1;
        self.running.push(Running {
            task,
            serial: self.serials,
            cancel: request.cancel.insert(Cancel::default()).clone(),
            frame: scene.frame.into(),
            ends: [request.start, request.goal],
            missed: Change::default(),
        });
        outbox.work(Work::Plan(Box::new(Search {
            serial: self.serials,
            costmap,
            request,
            previous,
            planners: Arc::clone(&self.planners),
            watch: scene.settings.node.publish_explored,
        })));
    }

    /// A path is checked against the newest snapshot before anyone sees it, and waits if an input
    /// has failed meanwhile.
    pub(crate) fn finish(
        &mut self,
        serial: u64,
        result: Result<Plan, Refusal>,
        scene: Scene<'_>,
        costmaps: &Costmaps,
        readiness: &Readiness,
    ) {
        let Some(index) = self.running.iter().position(|running| running.serial == serial) else {
            return;
        };
        let Running { mut task, frame, ends, missed, .. } = self.running.swap_remove(index);
        let newest = task.costmap(scene.settings, costmaps).filter(|_| frame == scene.frame);
        let mut result = result.map(Tracker::new);
        let stands = match (&mut result, newest) {
            (Ok(_), _) if readiness.refusal(costmaps.applied).is_some() => false,
            (Ok(tracker), Some(costmap)) => {
                missed.is_empty() || tracker.review(costmap, &missed) != Advice::Withdraw
            }
            (Ok(_), None) => false,
            (Err(_), _) => true,
        };
        if !stands {
            task.tries += 1;
            if task.tries < MOST_TRIES {
                return self.waiting(task.owner).push_front(task);
            }
            result = Err(Refusal::Busy("the map changed under every path that was found"));
        }
        self.outcomes.push(Outcome {
            task,
            ends: Some(ends),
            result: result.map(Tracker::into_plan),
            missed_an_opening: missed.may_open_ways(),
        });
    }

    fn refuse(&mut self, task: Task, refusal: Refusal) {
        self.outcomes.push(Outcome {
            task,
            ends: None,
            result: Err(refusal),
            missed_an_opening: false,
        });
    }

    fn is_running(&self, queue: usize) -> bool {
        self.running.iter().any(|running| running.task.queue == Some(queue))
    }

    fn waiting(&mut self, owner: Owner) -> &mut VecDeque<Task> {
        match owner {
            Owner::Robot(_) => &mut self.robots,
            Owner::Client(_) => &mut self.clients,
        }
    }
}
