//! With `follow_path`, what one robot's controller has been told, and must be told again.

use std::f64::consts::FRAC_PI_2;
use std::time::Duration;

use wideberth_core::{Costmap, Pose, wrapped};

use crate::guidance::{
    SHORT, aim, as_it_arrives, dense, facing, first_turn, in_sight, leads_on, next_step,
};
use crate::trip::ControllerReport;

/// A controller that has not taken its path is sent it again after this long, and one that gave up after half of it.
const RESEND: Duration = Duration::from_secs(1);
/// One at work is sent its path afresh this often, since that depends on where the robot is.
const REFRESH: Duration = Duration::from_millis(400);
/// At the end it has longer to report. Nav2's action server can lose a goal that comes as another ends.
const REMIND: Duration = Duration::from_millis(1500);
/// A robot is told to end a turn these radians before its heading.
const NEARLY: f64 = 0.3;
/// A robot turns first if it is so many radians off its way: at rest, and while it drives.
const ASKEW: [f64; 2] = [0.7, 1.3];

/// A robot is stalled once it has driven for this long without getting the first metres on, and until it has made the second.
const STALLED: Duration = Duration::from_millis(1500);
const HEADWAY: [f64; 2] = [0.12, 0.3];

/// A turn on the spot.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Turn {
    heading: f64,
    is_to_the_left: bool,
    /// Whether it is to the goal's yaw, and not to the robot's way.
    is_last: bool,
}

impl Turn {
    fn is_nearly_made(&self, robot: Pose) -> bool {
        let left = wrapped(self.heading - robot.yaw);
        left.abs() < NEARLY || (left > 0.0) != self.is_to_the_left && left.abs() < FRAC_PI_2
    }
}

/// What the controller was last told to do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Task {
    #[default]
    Nothing,
    Turn(Turn),
    /// To end its first turn. Its path follows.
    SetOff,
    Drive(Then),
    /// It has driven all that it was sent, which is not all that is released.
    Paused,
    /// It has driven to its goal, and its last turn follows.
    Arrived,
    /// To end that turn.
    Settle,
}

/// What follows the path that a controller drives.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Then {
    TheRest,
    LastTurn,
    Nothing,
}

/// A robot, and what is released to it.
pub(crate) struct Release<'a> {
    pub(crate) poses: Vec<Pose>,
    /// The same, and the rest of its way after them.
    pub(crate) ahead: &'a [Pose],
    pub(crate) is_to_its_goal: bool,
    pub(crate) robot: Pose,
    pub(crate) costmap: &'a Costmap,
}

#[derive(Default)]
pub(crate) struct Handover {
    resend_at: Option<Duration>,
    task: Task,
    /// Where the last path that led to a goal ended. The dispatcher forgets that before the robot has turned there.
    pub(crate) goal: Option<Pose>,
    /// Where and when it last made headway.
    headway: Option<(Pose, Duration)>,
    /// Whether it may have nothing left to do but report.
    is_at_the_end: bool,
}

impl Handover {
    /// Whether the controller is still at work, if only to turn the robot at its goal.
    pub(crate) fn is_at_work(&self) -> bool {
        self.task != Task::Nothing
    }

    /// Notes that the controller is told to stop.
    pub(crate) fn stop(&mut self, now: Duration) {
        (self.resend_at, self.task) = (Some(now + RESEND), Task::Nothing);
    }

    /// The same, but it is to go on with its work afterwards.
    pub(crate) fn interrupt(&mut self, now: Duration) {
        self.resend_at = Some(now + RESEND);
    }

    /// The path to send. MPPI leaves a path where it must also turn, so turns and drives are sent apart.
    pub(crate) fn send(&mut self, release: Release<'_>, now: Duration) -> Vec<Pose> {
        let Release { mut poses, ahead, is_to_its_goal, robot, costmap } = release;
        self.resend_at = Some(now + RESEND);
        self.goal = poses.last().copied().filter(|_| is_to_its_goal);
        let is_round = !costmap.robot().steers();
        // A round robot's turn takes no room, so it need not be released.
        let way = if is_round && leads_on(robot, &poses, ahead) { ahead } else { &poses[..] };
        if let Some(yaw) = self.turn(costmap, robot, way) {
            self.is_at_the_end = self.task == Task::Settle;
            return vec![facing(robot.position, yaw)];
        }
        if poses.is_empty() {
            self.task = Task::Nothing;
            return poses;
        }
        let mut count = in_sight(costmap, robot, &poses);
        if is_round && self.is_stalled(robot, now) {
            count = count.min(next_step(robot, &poses));
        }
        self.is_at_the_end =
            poses.iter().all(|pose| (pose.position - robot.position).norm() < SHORT);
        let was_to_turn = self.task == Task::Drive(Then::LastTurn) && count > 1;
        let then = match is_to_its_goal {
            _ if count < poses.len() => Then::TheRest,
            true if is_round && (!self.is_at_the_end || was_to_turn) => Then::LastTurn,
            _ => Then::Nothing,
        };
        poses.truncate(count);
        if is_round && (then != Then::Nothing || !is_to_its_goal) {
            as_it_arrives(robot, &mut poses);
        }
        self.task = Task::Drive(then);
        dense(robot, &poses)
    }

    fn is_stalled(&mut self, robot: Pose, now: Duration) -> bool {
        let is_long = |since: Duration| now >= since + STALLED;
        let is_driving = matches!(self.task, Task::Drive(_));
        self.headway.take_if(|&mut (place, since)| {
            !is_driving
                || (robot.position - place.position).norm() > HEADWAY[usize::from(is_long(since))]
        });
        is_long(self.headway.get_or_insert((robot, now)).1)
    }

    /// The yaw to send, if the robot is to turn where it stands.
    fn turn(&mut self, costmap: &Costmap, robot: Pose, poses: &[Pose]) -> Option<f64> {
        let goal = poses.first().filter(|goal| {
            poses.len() == 1 && (goal.position - robot.position).norm() < 2.0 * SHORT
        });
        let towards = |heading: f64, is_last: bool| Turn {
            heading,
            is_to_the_left: wrapped(heading - robot.yaw) > 0.0,
            is_last,
        };
        let turn = match (self.task, goal) {
            (Task::SetOff, _) => return None,
            (Task::Settle, Some(goal)) => return Some(goal.yaw),
            (Task::Turn(turn), Some(goal)) if turn.is_last && turn.heading == goal.yaw => turn,
            (Task::Arrived, Some(goal)) => towards(goal.yaw, true),
            (Task::Turn(turn), _) if !turn.is_last && turn.is_nearly_made(robot) => turn,
            (task, _) => {
                let askew = match task {
                    Task::Turn(Turn { is_last: false, .. }) => 0.0,
                    Task::Drive(_) => ASKEW[1],
                    _ => ASKEW[0],
                };
                towards(first_turn(costmap, robot, poses, askew)?, false)
            }
        };
        if turn.is_nearly_made(robot) {
            self.task = if turn.is_last { Task::Settle } else { Task::SetOff };
            return Some(turn.heading);
        }
        self.task = Task::Turn(turn);
        Some(aim(costmap, robot, turn.heading))
    }

    /// Says whether the robot has now driven all that is released to it.
    pub(crate) fn hear(&mut self, report: ControllerReport, now: Duration) -> bool {
        let before = self.task;
        (self.task, self.resend_at) = match (report, before) {
            (ControllerReport::Accepted, Task::Nothing) => (before, None),
            (ControllerReport::Accepted, _) if self.is_at_the_end => (before, Some(now + REMIND)),
            (ControllerReport::Accepted, _) => (before, Some(now + REFRESH)),
            (ControllerReport::Failed, _) => (before, Some(now + RESEND / 2)),
            (_, Task::Turn(Turn { is_last: true, .. })) => (Task::Settle, Some(now)),
            (_, Task::Turn(_) | Task::SetOff) => (Task::SetOff, Some(now)),
            (_, Task::Drive(Then::TheRest) | Task::Paused) => (Task::Paused, Some(now)),
            (_, Task::Drive(Then::LastTurn) | Task::Arrived) => (Task::Arrived, Some(now)),
            _ => (Task::Nothing, None),
        };
        report == ControllerReport::Finished
            && matches!(before, Task::Drive(Then::LastTurn | Then::Nothing))
    }

    /// Whether it is time to send what is left of the released part. After the end of a path, that is its last pose.
    pub(crate) fn is_due(&mut self, robot: Option<Pose>, now: Duration) -> bool {
        let has_turned = matches!((self.task, robot), (Task::Turn(turn), Some(robot)) if turn.is_nearly_made(robot));
        self.resend_at.take_if(|time| has_turned || now >= *time).is_some()
    }
}
