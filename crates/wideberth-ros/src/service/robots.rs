//! Goals that stand: each robot's path is kept up to date as the robot moves and the map changes.

use std::sync::Arc;
use std::time::Duration;

use wideberth_core::{Change, Plan, Pose};

use super::tasks::Owner;
use super::{Answer, Ask, Effect, Refusal, Service, Stamped, transforms};
use crate::settings::Level;
use crate::wire::Topic;

/// A path that became unsafe is withdrawn if its successor takes longer than this.
const GRACE: Duration = Duration::from_millis(250);
/// How often a goal that lacks a map or a transform is tried again.
const RETRY: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct RobotState {
    goal: Option<Stamped>,
    initial_pose: Option<Stamped>,
    pub(super) plan: Option<Arc<Plan>>,
    /// A way may have opened while its last plan was being made.
    pub(super) missed_an_opening: bool,
    /// The start of its last answer, if that got as far as the planner.
    start: Option<Pose>,
    answered_at: Duration,
    unsafe_since: Option<Duration>,
    /// What its last answer to this goal was.
    verdict: Option<&'static str>,
}

impl Service {
    /// Where a robot is: by TF, or by its initial pose if TF has never known it.
    pub fn robot_pose(&self, robot: usize) -> Result<Pose, Refusal> {
        let frame = self.settings.robots[robot].frame.trim_start_matches('/');
        let (pose, heard) = match self.transforms.lookup(self.frame(), frame, Duration::ZERO) {
            Ok(found) => found,
            Err(cause) if self.settings.wiring.nav2 || self.transforms.knows(frame) => {
                return Err(Refusal::Transform(cause));
            }
            Err(cause) => {
                let missing =
                    || Refusal::Transform(format!("{cause}, and no initialpose has arrived"));
                return self.place(self.robots[robot].initial_pose.as_ref().ok_or_else(missing)?);
            }
        };
        let age = heard.map(|heard| self.now.ros.saturating_sub(heard));
        match age.zip(self.settings.max_transform_age).filter(|(age, most)| age > most) {
            Some((age, _)) => Err(Refusal::Transform(format!(
                "the transform to {frame:?} is stale: {:.1} s old, past `max_transform_age`",
                age.as_secs_f64()
            ))),
            None => Ok(transforms::planar(&pose)),
        }
    }

    pub(super) fn take_goal(&mut self, robot: usize, goal: Stamped) {
        if let Some(state) = self.robots.get_mut(robot) {
            state.goal = Some(goal);
            self.plan_afresh(robot);
        }
    }

    pub(super) fn take_initial_pose(&mut self, robot: usize, pose: Stamped) {
        if pose.pose.is_none() {
            self.refuse(Topic::InitialPose(robot), "it holds NaN or an infinity");
        } else if let Some(state) = self.robots.get_mut(robot) {
            state.initial_pose = Some(Stamped { stamp: Duration::ZERO, ..pose });
            self.plan_afresh(robot);
        }
    }

    /// Plans for a robot without regard to the path that it has.
    pub(super) fn plan_afresh(&mut self, robot: usize) {
        self.tasks.cancel(Owner::Robot(robot));
        let state = &mut self.robots[robot];
        // The old path is no longer watched, so it must not stand for long.
        if state.plan.take().is_some() {
            state.unsafe_since.get_or_insert(self.now.steady);
        }
        state.verdict = None;
        self.replan(robot);
    }

    fn replan(&mut self, robot: usize) {
        if let Some(goal) =
            self.robots[robot].goal.clone().filter(|_| !self.tasks.has(Owner::Robot(robot)))
        {
            self.robots[robot].missed_an_opening = false;
            self.submit(Owner::Robot(robot), Ask { goals: vec![goal], ..Ask::default() });
        }
    }

    pub(super) fn answer_robot(&mut self, robot: usize, answer: Answer) {
        let verdict = answer.result.as_ref().map_or_else(Refusal::name, |_| "ok");
        let is_hopeless = match &answer.result {
            Err(Refusal::Transform(_) | Refusal::Invalid(_)) => {
                self.robots[robot].goal.as_ref().is_some_and(|goal| self.place(goal).is_err())
            }
            _ => false,
        };
        let state = &mut self.robots[robot];
        // Once placed, a goal stays where it is in the world, whatever its frame does.
        state.goal = answer
            .ends
            .map(|[_, goal]| Stamped::flat(&answer.frame, goal))
            .or(state.goal.take())
            .filter(|_| !is_hopeless);
        (state.plan, state.start) =
            (answer.result.as_ref().ok().cloned(), answer.ends.map(|[start, _]| start));
        (state.answered_at, state.unsafe_since) = (self.now.steady, None);
        let is_news = state.verdict.replace(verdict) != Some(verdict);
        if is_news {
            let name = &self.settings.robots[robot].name;
            let who = if name.is_empty() { String::new() } else { format!("{name}: ") };
            match answer.result {
                Ok(_) => self.log(Level::Info, format!("{who}path: {}", answer.message)),
                Err(_) => self.log(Level::Warn, format!("{who}no path: {}", answer.message)),
            }
        }
        if is_news || answer.ends.is_some() {
            self.effects.push(Effect::Route { robot, answer });
        }
    }

    /// Replans the routes that became unsafe, had failed, or could now be clearly better.
    pub(super) fn review_robots(&mut self, change: &Change) {
        for robot in 0..self.robots.len() {
            let (costmap, state) = (self.robot_costmap(robot).cloned(), &mut self.robots[robot]);
            let is_stale = match (state.plan.as_mut().map(Arc::make_mut), costmap) {
                (Some(plan), Some(costmap)) => {
                    let survives = plan.survives(&costmap, change);
                    if !survives && !plan.is_safe_on(&costmap) {
                        state.unsafe_since.get_or_insert(self.now.steady);
                    }
                    !survives || plan.may_improve(&costmap, change)
                }
                (Some(_), None) => {
                    state.unsafe_since.get_or_insert(self.now.steady);
                    true
                }
                (None, _) => change.may_open_ways(),
            };
            if is_stale {
                self.replan(robot);
            }
        }
    }

    /// Replans for robots that moved, and withdraws paths that are unsafe.
    pub(super) fn follow_robots(&mut self) {
        for robot in 0..self.robots.len() {
            if self.robots[robot]
                .unsafe_since
                .take_if(|since| self.now.steady >= *since + GRACE)
                .is_some()
            {
                let refusal =
                    Refusal::Busy("the path is out of date, and a new one is being planned");
                let (frame, message) = (self.frame().into(), refusal.to_string());
                self.effects.push(Effect::Route {
                    robot,
                    answer: Answer {
                        frame,
                        ends: None,
                        radius: 0.0,
                        result: Err(refusal),
                        message,
                    },
                });
            }
            let state = &self.robots[robot];
            let waited = self.now.steady.saturating_sub(state.answered_at);
            let cell = self.maps.geometry.map_or(0.0, |geometry| geometry.resolution());
            let has_moved = |start: Pose| {
                self.robot_pose(robot)
                    .ok()
                    .is_none_or(|now| (now.position - start.position).norm() > cell)
            };
            let gave_up = matches!(state.verdict, Some("timeout" | "busy"));
            let is_due = match state.start {
                None => {
                    waited >= RETRY && self.costmap().is_some() && self.robot_pose(robot).is_ok()
                }
                Some(start) => {
                    self.settings.replan_period.is_some_and(|period| waited >= period)
                        && (gave_up || has_moved(start))
                }
            };
            if is_due || state.missed_an_opening && waited >= RETRY {
                self.replan(robot);
            }
        }
    }
}
