//! A robot's goal, whose path is kept up to date as the robot moves and the map changes.

use std::sync::Arc;
use std::time::Duration;

use wideberth_core::{Advice, Change, Costmap, Plan, Pose, Status, Tracker, wrapped};
use wideberth_settings::Level;

use crate::answer::{Answer, Ask, Refusal};
use crate::effect::Effect;
use crate::outbox::Outbox;
use crate::scene::Scene;
use crate::tasks::{Owner, Task};
use crate::transforms::Stamped;

/// A path that became unsafe is withdrawn if its successor takes longer than this.
const GRACE: Duration = Duration::from_millis(250);
/// How often a goal that lacks a map or a transform is tried again.
const RETRY: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Robot {
    index: usize,
    pub(crate) goal: Option<Stamped>,
    tracker: Option<Tracker>,
    /// A way may have opened while its last plan was being made.
    missed_an_opening: bool,
    /// The start of its last answer, if that got as far as the planner.
    start: Option<Pose>,
    answered_at: Duration,
    unsafe_since: Option<Duration>,
    /// The name of its last answer to this goal.
    verdict: Option<&'static str>,
    /// Whether that answer was a failure that another try might mend.
    gave_up: bool,
    /// The answer that stands published.
    published: Option<Answer>,
}

impl Robot {
    pub(crate) fn new(index: usize) -> Self {
        Self { index, ..Self::default() }
    }

    /// Gives it another place among the settings' robots.
    pub(crate) fn moved_to(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// Makes its next plan without regard to the path that it has.
    pub(crate) fn forget_path(&mut self, now: Duration) {
        // The old path is no longer watched, so it must not stand for long.
        if self.tracker.take().is_some() {
            self.unsafe_since.get_or_insert(now);
        }
        self.verdict = None;
    }

    /// The task that plans for its goal, if it has one.
    pub(crate) fn task(&mut self, now: Duration, after_edits: u64) -> Option<Task> {
        let ask = Ask { goals: vec![self.goal.clone()?], ..Ask::default() };
        let mut task = Task::new(Owner::Robot(self.index), ask, now, after_edits);
        task.previous = self.tracker.as_ref().map(|tracker| Arc::new(tracker.plan().clone()));
        self.missed_an_opening = false;
        Some(task)
    }

    pub(crate) fn take_answer(
        &mut self,
        answer: Answer,
        missed_an_opening: bool,
        scene: Scene<'_>,
        outbox: &mut Outbox,
    ) {
        match (answer.ends, &answer.result) {
            // Once placed, a goal stays where it is in the world, whatever its frame does.
            (Some([_, goal]), _) => self.goal = Some(Stamped::flat(&answer.frame, goal)),
            (None, Err(Refusal::Transform(_) | Refusal::Invalid(_))) => {
                self.goal.take_if(|goal| scene.place(goal).is_err());
            }
            (None, _) => {}
        }
        let ran_out = matches!(&answer.result, Err(Refusal::Failed(failure)) if failure.ran_out());
        let is_withdrawn = self.published.is_none();
        if ran_out && self.tracker.is_some() && self.unsafe_since.is_none() && !is_withdrawn {
            // The path that it has is still safe, and another try may do better.
            self.answered_at = scene.now.steady;
            self.gave_up = true;
            return;
        }
        let is_a_repeat = self.unsafe_since.is_none()
            && self.published.as_ref().is_some_and(|last| repeats(&answer, last));
        self.tracker = answer.result.as_ref().ok().map(|plan| Tracker::new(Plan::clone(plan)));
        self.start = answer.ends.map(|[start, _]| start);
        self.answered_at = scene.now.steady;
        self.unsafe_since = None;
        self.missed_an_opening |= missed_an_opening;
        self.gave_up = match &answer.result {
            Err(Refusal::Failed(failure)) => failure.status == Status::Timeout,
            other => matches!(other, Err(Refusal::Busy(_))),
        };
        let verdict = answer.result.as_ref().map_or_else(Refusal::name, |_| "ok");
        let is_news = self.verdict.replace(verdict) != Some(verdict);
        if is_news {
            let name = &scene.settings.robots[self.index].name;
            let who = if name.is_empty() { String::new() } else { format!("{name}: ") };
            match answer.result {
                Ok(_) => outbox.verdict(
                    Some(self.index),
                    verdict,
                    Level::Info,
                    format!("{who}path: {}", answer.message),
                ),
                Err(_) => outbox.verdict(
                    Some(self.index),
                    verdict,
                    Level::Warn,
                    format!("{who}{}", answer.complaint()),
                ),
            }
        }
        if is_news || answer.ends.is_some() && !is_a_repeat {
            self.published = Some(answer.clone());
            outbox.push(Effect::Route { robot: self.index, answer });
        }
    }

    /// Whether after `change` its path is unsafe, or could be clearly better, or might now exist.
    pub(crate) fn is_outdated_by(
        &mut self,
        change: &Change,
        costmap: Option<&Costmap>,
        pose: Option<Pose>,
        now: Duration,
    ) -> bool {
        let Some(tracker) = &mut self.tracker else { return change.may_open_ways() };
        if let Some(pose) = pose {
            tracker.advance(&pose);
        }
        let advice = costmap.map_or(Advice::Withdraw, |costmap| tracker.review(costmap, change));
        if advice == Advice::Withdraw {
            self.unsafe_since.get_or_insert(now);
        }
        advice != Advice::Keep
    }

    pub(crate) fn withdraw_if_unsafe(&mut self, scene: Scene<'_>, outbox: &mut Outbox) {
        if self.unsafe_since.take_if(|since| scene.now.steady >= *since + GRACE).is_some() {
            let refusal = Refusal::Busy("the path is out of date, and a new one is being planned");
            let message = refusal.to_string();
            let answer = Answer {
                frame: scene.frame.into(),
                ends: None,
                radius: 0.0,
                result: Err(refusal),
                message,
            };
            self.published = None;
            outbox.push(Effect::Route { robot: self.index, answer });
        }
    }

    /// Whether it is time for another plan. `costmap` is `None` unless there is a current one.
    pub(crate) fn is_due(&self, scene: Scene<'_>, costmap: Option<&Costmap>) -> bool {
        let waited = scene.now.steady.saturating_sub(self.answered_at);
        let pose = || scene.robot_pose(self.index).ok();
        let Some(start) = self.start else {
            return waited >= RETRY && costmap.is_some() && pose().is_some();
        };
        // The plan then waits for what the costmap lacks, and the path is withdrawn if that does not come.
        if self.tracker.is_some() && costmap.is_none() {
            return true;
        }
        let is_where_it_was = || {
            let both = pose().zip(costmap);
            both.is_some_and(|(now, costmap)| {
                let swing = wrapped(now.yaw - start.yaw).abs() * costmap.robot().swing_radius();
                (now.position - start.position).norm() + swing <= costmap.geometry().resolution()
            })
        };
        let has_waited = scene.settings.node.replan_period.is_some_and(|period| waited >= period);
        (has_waited && (self.gave_up || !is_where_it_was()))
            || (self.missed_an_opening && waited >= RETRY)
    }
}

/// Whether an answer tells nothing that the last one did not.
fn repeats(answer: &Answer, last: &Answer) -> bool {
    /// In metres: a kept path is joined anew, which moves its poses by a rounding.
    const SAME: f64 = 1e-6;
    let is_same = match (&answer.result, &last.result) {
        (Ok(new), Ok(old)) => {
            let near = |(a, b): (&Pose, &Pose)| (a.position - b.position).norm() < SAME;
            new.path.poses.len() == old.path.poses.len()
                && new.path.poses.iter().zip(&old.path.poses).all(near)
        }
        _ => answer.message == last.message,
    };
    is_same && answer.ends == last.ends && answer.frame == last.frame
}
