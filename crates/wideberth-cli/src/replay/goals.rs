//! A robot's goals, from whatever tells of them: its goal topic, Nav2's log, or where its paths end.

use std::f64::consts::TAU;
use std::time::Duration;

use wideberth_core::{Costmap, Path, Pose, check};

/// A path that is recorded this soon after a goal may still be for the goal before.
const LAG: Duration = Duration::from_secs(2);
/// In metres: the log's two decimals, and a planner that ends on a cell's centre.
const SAME_GOAL_METRES: f64 = 0.1;

/// What told of a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Topic,
    /// It has no yaw.
    Log,
    Path,
}

#[derive(Clone, Debug)]
pub(super) struct Goal {
    /// Counted over all robots, from 1.
    pub(super) number: usize,
    /// In the map's frame, if it could be placed.
    pub(super) pose: Option<Pose>,
    pub(super) source: Source,
    pub(super) since: Duration,
    pub(super) has_ended: bool,
    /// Whether it is from the log, and waits a moment for a path to tell its yaw.
    pub(super) is_held: bool,
}

impl Goal {
    /// Gives a goal that has waited in vain for its yaw, with one at which the robot fits.
    pub(super) fn release(&mut self, now: Duration, costmap: Option<&Costmap>) -> Option<Pose> {
        const HOLD: Duration = Duration::from_millis(500);
        const YAWS: u32 = 72;
        let at = self.pose.filter(|_| self.is_held && now >= self.since + HOLD)?.position;
        self.is_held = false;
        let mut turned =
            (0..YAWS).map(|step| Pose::new(at.x, at.y, TAU * f64::from(step) / f64::from(YAWS)));
        self.pose = turned
            .find(|&pose| {
                costmap
                    .is_some_and(|costmap| check(costmap, &Path::new(vec![pose]), false).is_safe())
            })
            .or(self.pose);
        self.pose
    }
}

/// What a pose that is heard of means for a robot's goal.
pub(super) enum Meaning {
    Nothing,
    /// It is the same goal, and now its yaw is known.
    Yaw(Pose),
    NewGoal,
}

/// `tolerance` is how far the robot's planner may move a goal.
pub(super) fn meaning(
    goal: Option<&Goal>,
    heard: Pose,
    source: Source,
    now: Duration,
    tolerance: f64,
) -> Meaning {
    let Some(goal) = goal else { return Meaning::NewGoal };
    let is_fresh = now < goal.since + LAG;
    let same = goal
        .pose
        .filter(|pose| (pose.position - heard.position).norm() <= tolerance + SAME_GOAL_METRES);
    match (source, same) {
        (Source::Path, Some(pose)) if goal.source == Source::Log && !goal.has_ended => {
            Meaning::Yaw(Pose::new(pose.position.x, pose.position.y, heard.yaw))
        }
        (Source::Path, Some(_)) => Meaning::Nothing,
        (Source::Path, None) if is_fresh && goal.source != Source::Path => Meaning::Nothing,
        (Source::Log, Some(_)) if is_fresh && !goal.has_ended => Meaning::Nothing,
        _ => Meaning::NewGoal,
    }
}
