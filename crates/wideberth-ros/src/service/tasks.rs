//! A goal or a request, from its arrival to its answer.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use wideberth_core::{Cancel, Change, Costmap, Plan, PlannerPool, Pose, Request};

use super::job::Work;
use super::{Answer, Ask, Effect, Job, Refusal, Service};
use crate::settings::{Level, Profile};

const MOST_WAITING: usize = 4096;
const MOST_WAYPOINTS: usize = 10_000;
/// The most requests of clients that are planned at once. Robots have one plan each, and never wait.
const MOST_RUNNING: usize = 4;
/// How often a path may be overtaken by the map before its request is given up.
const MOST_TRIES: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    Robot(usize),
    Client(u64),
}

struct Task {
    owner: Owner,
    ask: Ask,
    came: Duration,
    /// The edits to the map that came before it, which its plan must see.
    after_edits: u64,
    tries: u32,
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
pub(super) struct Tasks {
    /// Those of robots, and those of clients.
    waiting: [VecDeque<Task>; 2],
    running: Vec<Running>,
    serials: u64,
    planners: Arc<PlannerPool>,
    /// The last path from where the robot was, which its next request stays on.
    followed: Option<Arc<Plan>>,
}

impl Tasks {
    pub(super) fn cancel(&mut self, owner: Owner) {
        self.queue(owner).retain(|task| task.owner != owner);
        self.running
            .extract_if(.., |running| running.task.owner == owner)
            .for_each(|running| running.cancel.cancel());
    }

    pub(super) fn has(&self, owner: Owner) -> bool {
        self.waiting
            .iter()
            .flatten()
            .chain(self.running.iter().map(|running| &running.task))
            .any(|task| task.owner == owner)
    }

    pub(super) fn note(&mut self, change: &Change) {
        self.running.iter_mut().for_each(|running| running.missed.merge(change));
    }

    pub(super) fn len(&self) -> usize {
        self.running.len() + self.waiting[0].len() + self.waiting[1].len()
    }

    fn queue(&mut self, owner: Owner) -> &mut VecDeque<Task> {
        &mut self.waiting[usize::from(matches!(owner, Owner::Client(_)))]
    }
}

impl Service {
    pub(super) fn submit(&mut self, owner: Owner, ask: Ask) {
        let task =
            Task { owner, ask, came: self.now.steady, after_edits: self.maps.received, tries: 0 };
        if self.tasks.queue(owner).len() >= MOST_WAITING {
            return self.answer(
                &task,
                None,
                Err(Refusal::Busy("more than 4096 requests are waiting")),
            );
        }
        self.tasks.queue(owner).push_back(task);
    }

    fn profile(&self, task: &Task) -> Result<&Profile, Refusal> {
        let profiles = &self.settings.profiles;
        match (task.owner, task.ask.profile.as_deref()) {
            (Owner::Robot(robot), _) => Ok(&self.settings.robots[robot].profile),
            (_, None) => Ok(&profiles[0]),
            (_, Some("")) if profiles.len() == 1 => Ok(&profiles[0]),
            (_, Some(name)) => {
                profiles.iter().find(|profile| profile.name == name).ok_or_else(|| {
                    let names: Vec<&str> =
                        profiles.iter().map(|profile| profile.name.as_str()).collect();
                    Refusal::UnknownProfile(format!(
                        "there is no planner {name:?}; planner_plugins has {}",
                        names.join(", ")
                    ))
                })
            }
        }
    }

    /// The task's request in the map's frame, with the newest costmap for it.
    fn resolve(&self, task: &Task) -> Result<(Costmap, Request), Refusal> {
        let (profile, ask) = (self.profile(task)?, &task.ask);
        let (goal, via) = ask.goals.split_last().ok_or(Refusal::NoGoals)?;
        if via.len() > MOST_WAYPOINTS {
            return Err(Refusal::Invalid(format!(
                "{} waypoints are past the limit of {MOST_WAYPOINTS}",
                via.len()
            )));
        }
        let costmap = self
            .maps
            .snapshot
            .as_ref()
            .and_then(|snapshot| snapshot.costmap(&profile.costmap))
            .ok_or(Refusal::NoMap)?;
        let (goal, robot) =
            (self.place(goal)?, if let Owner::Robot(robot) = task.owner { robot } else { 0 });
        let start =
            ask.start.as_ref().map_or_else(|| self.robot_pose(robot), |start| self.place(start))?;
        let mut request = Request::new(start, goal).with_options(profile.plan);
        request.via = via.iter().map(|pose| self.place(pose)).collect::<Result<_, _>>()?;
        request.options.tolerance = ask.tolerance.unwrap_or(request.options.tolerance);
        request.options.validate().map_err(|error| Refusal::Invalid(error.to_string()))?;
        Ok((costmap.clone(), request))
    }

    /// Starts the tasks that have what they need, and refuses those that never will.
    pub(super) fn advance_tasks(&mut self) {
        let is_client = |running: &&Running| matches!(running.task.owner, Owner::Client(_));
        for lane in 0..2 {
            let mut held = VecDeque::new();
            while (lane == 0 || self.tasks.running.iter().filter(is_client).count() < MOST_RUNNING)
                && let Some(task) = self.tasks.waiting[lane].pop_front()
            {
                if task.after_edits > self.maps.applied {
                    held.push_back(task);
                    continue;
                }
                match self.resolve(&task) {
                    Ok((costmap, request)) => self.start(task, costmap, request),
                    Err(Refusal::Transform(_))
                        if self.now.steady < task.came + self.settings.transform_tolerance =>
                    {
                        held.push_back(task)
                    }
                    // The settings changed while it waited, and their costmap is on its way.
                    Err(Refusal::NoMap)
                        if self.maps.snapshot.is_some()
                            && self.maps.applied < self.maps.received =>
                    {
                        held.push_back(task)
                    }
                    Err(refusal) => self.answer(&task, None, Err(refusal)),
                }
            }
            held.into_iter().rev().for_each(|task| self.tasks.waiting[lane].push_front(task));
        }
    }

    fn start(&mut self, task: Task, costmap: Costmap, mut request: Request) {
        let previous = match task.owner {
            Owner::Robot(robot) => self.robots[robot].plan.clone(),
            Owner::Client(_) => self.tasks.followed.clone().filter(|_| task.ask.start.is_none()),
        };
        self.tasks.serials += 1;
        let (serial, cancel) =
            (self.tasks.serials, request.cancel.insert(Cancel::default()).clone());
        let (frame, ends) = (self.frame().into(), [request.start, request.goal]);
        self.tasks.running.push(Running {
            task,
            serial,
            cancel,
            frame,
            ends,
            missed: Change::default(),
        });
        let planners = Arc::clone(&self.tasks.planners);
        self.effects.push(Effect::Work(Job(Work::Plan {
            serial,
            costmap,
            request: Box::new(request),
            previous,
            planners,
            watch: self.settings.publish_explored,
        })));
    }

    /// A path is checked against the newest snapshot before anyone sees it.
    pub(super) fn finish_plan(&mut self, serial: u64, mut result: Result<Plan, Refusal>) {
        let Some(index) = self.tasks.running.iter().position(|running| running.serial == serial)
        else {
            return;
        };
        let Running { mut task, frame, ends, missed, .. } = self.tasks.running.swap_remove(index);
        let options = self.profile(&task).map(|profile| profile.costmap);
        let newest = options
            .ok()
            .and_then(|options| self.maps.snapshot.as_ref()?.costmap(&options))
            .filter(|_| frame == self.frame());
        let stands = match (&mut result, newest) {
            (Ok(plan), Some(costmap)) => {
                missed.is_empty() || plan.survives(costmap, &missed) || plan.is_safe_on(costmap)
            }
            (Ok(_), None) => false,
            (Err(_), _) => true,
        };
        if !stands {
            task.tries += 1;
            if task.tries < MOST_TRIES {
                return self.tasks.queue(task.owner).push_front(task);
            }
            result = Err(Refusal::Busy("the map changed under every path that was found"));
        }
        self.answer(&task, Some(ends), result);
        if let Owner::Robot(robot) = task.owner
            && missed.may_open_ways()
        {
            self.robots[robot].missed_an_opening = true;
        }
    }

    fn answer(&mut self, task: &Task, ends: Option<[Pose; 2]>, result: Result<Plan, Refusal>) {
        self.statistics.record(&result, self.now.steady.saturating_sub(task.came));
        let message = match &result {
            Ok(plan) => plan.to_string(),
            Err(Refusal::Failed(failure)) => {
                format!("{}: {}", failure.status, self.settings.explain(failure))
            }
            Err(refusal) => refusal.to_string(),
        };
        let radius = self.profile(task).map_or(0.0, |profile| profile.costmap.radius);
        let answer = Answer {
            frame: self.frame().into(),
            ends,
            radius,
            result: result.map(Arc::new),
            message,
        };
        match task.owner {
            Owner::Robot(robot) => self.answer_robot(robot, answer),
            Owner::Client(id) => {
                match &answer.result {
                    Ok(plan) if task.ask.start.is_none() => {
                        self.tasks.followed = Some(Arc::clone(plan))
                    }
                    Ok(_) => {}
                    Err(_) => self.log(Level::Warn, format!("no path: {}", answer.message)),
                }
                self.effects.push(Effect::Reply { id, answer });
            }
        }
    }
}
