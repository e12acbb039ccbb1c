//! With `follow_path`, each robot's action for coordinated goals, and its controller.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use r2r::WrappedActionTypeSupport;
use r2r::action_msgs::msg::GoalInfo;
use r2r::nav_msgs::msg::Path;
use r2r::nav2_msgs::action::NavigateToPose;
use wideberth_service::{Event, Now, Progress, Service, Stamped};
use wideberth_settings::Settings;

use super::controller::Controller;
use super::goals::{Ending, Goals, status};
use super::layout::Navigate;
use super::server::{self, Request};
use crate::convert;
use crate::engine::{Call, Calls, Engine};
use crate::listener::Listener;
use crate::publisher::Publisher;

struct Navigator {
    controller: Arc<Controller>,
    /// Each is known by the number of its trip.
    goals: Goals,
    feedback: Publisher<<Navigate as WrappedActionTypeSupport>::FeedbackMessage>,
    /// When its newest goal came, by the ROS clock.
    began: Duration,
}

/// One for each robot, or none.
#[derive(Default)]
pub(crate) struct Navigators(Vec<Navigator>);

impl Navigators {
    pub(crate) fn new(listener: &mut Listener, calls: &Calls, settings: &Settings) -> Result<Self> {
        let robots = settings.robots.iter().enumerate().filter(|(_, robot)| robot.has_nav2);
        let navigators = robots.map(|(index, robot)| {
            let wrap = move |request| {
                Box::new(move |engine: &mut Engine| handle(engine, index, request)) as Call
            };
            let (goals, feedback) = server::serve::<Navigate, Call>(
                listener,
                &robot.topic("navigate_to_pose"),
                calls,
                wrap,
            )?;
            let controller = Controller::new(listener, calls, index, robot)?;
            Ok(Navigator { controller, goals, feedback, began: Duration::ZERO })
        });
        navigators.collect::<Result<_>>().map(Self)
    }

    pub(super) fn controller(&self, robot: usize) -> &Controller {
        &self.0[robot].controller
    }

    pub(crate) fn release(&self, robot: usize, path: Path) {
        if let Some(navigator) = self.0.get(robot) {
            navigator.controller.follow(path);
        }
    }

    /// Gives each goal its feedback or its result.
    pub(crate) fn tick(engine: &mut Engine) {
        let now = engine.now();
        for robot in 0..engine.navigators.0.len() {
            if engine.navigators.0[robot].follow_trip(robot, &engine.service, now) {
                engine.handle(Event::CancelGoal { robot });
            }
        }
    }

    /// Stops the robots and aborts their goals, as the process ends.
    pub(crate) fn leave(&mut self, now: Now) {
        for navigator in &mut self.0 {
            navigator.controller.abandon();
            for (info, _) in navigator.goals.in_progress() {
                navigator.goals.end(
                    now.steady,
                    &info.goal_id.uuid,
                    aborted("the node is shutting down"),
                );
            }
        }
    }
}

fn aborted(why: &str) -> Ending {
    Ending {
        status: status::ABORTED,
        error: Some((0, why.replace('\0', "?"))),
        ..Ending::default()
    }
}

impl Navigator {
    /// Says whether a goal has failed, so that the robot should not pursue it.
    fn follow_trip(&mut self, robot: usize, service: &Service, now: Now) -> bool {
        self.goals.expire(now.steady, service.settings().node.action_server_result_timeout);
        let Some(trip) = service.trip(robot) else { return false };
        let mut has_failed = false;
        for (info, number) in self.goals.in_progress() {
            let ending = match &trip.progress {
                _ if number != trip.number => aborted("the robot's goal was replaced or withdrawn"),
                Progress::Arrived => Ending { status: status::SUCCEEDED, ..Ending::default() },
                Progress::Failed(why) => {
                    has_failed = true;
                    aborted(why)
                }
                &Progress::UnderWay { metres, seconds } => {
                    let mut feedback = NavigateToPose::Feedback {
                        navigation_time: convert::duration(now.ros.saturating_sub(self.began)),
                        estimated_time_remaining: convert::duration(Duration::from_secs_f64(
                            seconds,
                        )),
                        distance_remaining: metres as f32,
                        ..Default::default()
                    };
                    let header = convert::header(service.frame(), now.ros);
                    let at = convert::path_of(header, &Vec::from_iter(service.robot_pose(robot)));
                    feedback.current_pose = at.poses.into_iter().next().unwrap_or_default();
                    self.feedback.send(&Navigate::make_feedback_msg(info.goal_id, feedback));
                    continue;
                }
            };
            self.goals.end(now.steady, &info.goal_id.uuid, ending);
        }
        has_failed
    }
}

fn handle(engine: &mut Engine, robot: usize, request: Request<Stamped>) {
    let now = engine.now();
    let goals = &mut engine.navigators.0[robot].goals;
    match request {
        Request::Goal { id, ask, accept } => {
            let (stamp, is_new) = (convert::header("", now.ros).stamp, !goals.knows(&id.uuid));
            accept(is_new, stamp.clone());
            if is_new {
                engine.handle(Event::Goal { robot, pose: *ask });
                let number = engine.service.trip(robot).map_or(0, |trip| trip.number);
                let navigator = &mut engine.navigators.0[robot];
                navigator.goals.begin(GoalInfo { goal_id: id, stamp }, number);
                navigator.began = now.ros;
            }
        }
        Request::Result(id, fetch) => goals.fetch(&id.uuid, fetch),
        Request::Cancel(request) => {
            let current = engine.service.trip(robot).map(|trip| trip.number);
            let mut is_withdrawn = false;
            for (info, number) in goals.answer_cancel(request) {
                goals.end(
                    now.steady,
                    &info.goal_id.uuid,
                    Ending { status: status::CANCELED, ..Ending::default() },
                );
                is_withdrawn |= Some(number) == current;
            }
            if is_withdrawn {
                engine.handle(Event::CancelGoal { robot });
            }
        }
    }
}
