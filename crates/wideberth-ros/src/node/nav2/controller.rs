//! The link to one robot's controller server. It speaks the services of `follow_path`, since r2r's
//! action client keeps every goal.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};
use r2r::action_msgs::msg::GoalStatusArray;
use r2r::action_msgs::srv::CancelGoal;
use r2r::nav_msgs::msg::Path;
use r2r::nav2_msgs::action::FollowPath;
use r2r::unique_identifier_msgs::msg::UUID;
use r2r::{
    Client, Node, QosProfile, WrappedActionTypeSupport, WrappedServiceTypeSupport,
    WrappedTypesupport,
};
use wideberth_service::{ControllerReport, Event};
use wideberth_settings::{Level, Robot};

use super::goals::status;
use crate::engine::{Calls, Engine};
use crate::listener::Listener;
use crate::log::log;
use crate::publisher::LATCHED;

type Action = FollowPath::Action;

pub(super) struct Controller {
    robot: usize,
    calls: Calls,
    send_goal: Client<<Action as WrappedActionTypeSupport>::SendGoal>,
    get_result: Client<<Action as WrappedActionTypeSupport>::GetResult>,
    cancel: Client<CancelGoal::Service>,
    /// How many paths it has been sent, and which of them was the last empty one.
    sent: AtomicU64,
    last_stop: AtomicU64,
}

fn client<S: WrappedServiceTypeSupport + 'static>(
    node: &mut Node,
    action: &str,
    part: &str,
) -> Result<Client<S>> {
    let name = format!("{action}/_action/{part}");
    node.create_client(&name, QosProfile::services_default())
        .with_context(|| format!("cannot call {name:?}"))
}

impl Controller {
    pub(super) fn new(
        listener: &mut Listener,
        calls: &Calls,
        index: usize,
        robot: &Robot,
    ) -> Result<Arc<Self>> {
        for action in ["navigate_to_pose", "navigate_through_poses"] {
            overrule_navigator(listener, robot, action)?;
        }
        let (node, action) = (&mut listener.node, robot.nav2_name("follow_path"));
        Ok(Arc::new(Self {
            robot: index,
            calls: calls.clone(),
            send_goal: client(node, &action, "send_goal")?,
            get_result: client(node, &action, "get_result")?,
            cancel: client(node, &action, "cancel_goal")?,
            sent: AtomicU64::new(0),
            last_stop: AtomicU64::new(0),
        }))
    }

    /// Has it drive this path in place of any other, or stop for an empty one.
    pub(super) fn follow(self: &Arc<Self>, path: Path) {
        let number = self.sent.fetch_add(1, Ordering::Relaxed) + 1;
        if path.poses.is_empty() {
            self.last_stop.store(number, Ordering::Relaxed);
        }
        let link = Arc::clone(self);
        tokio::spawn(async move {
            let outcome = if path.poses.is_empty() {
                link.stop().await
            } else {
                link.drive(number, path).await
            };
            link.report(number, outcome.unwrap_or(ControllerReport::Failed)).await;
        });
    }

    /// Asks it to stop, and waits for no answer.
    pub(super) fn abandon(&self) {
        self.cancel.request(&CancelGoal::Request::default()).ok();
    }

    async fn stop(&self) -> r2r::Result<ControllerReport> {
        self.cancel.request(&CancelGoal::Request::default())?.await?;
        Ok(ControllerReport::Accepted)
    }

    async fn drive(&self, number: u64, path: Path) -> r2r::Result<ControllerReport> {
        let id = UUID { uuid: r2r::uuid::Uuid::new_v4().as_bytes().into() };
        let goal = Action::make_goal_request_msg(
            id.clone(),
            FollowPath::Goal { path, ..Default::default() },
        );
        let (is_accepted, _) =
            Action::destructure_goal_response_msg(self.send_goal.request(&goal)?.await?);
        if !is_accepted {
            return Ok(ControllerReport::Failed);
        }
        // A later stop went by another service, and may have got there first.
        if self.last_stop.load(Ordering::Relaxed) > number {
            return self.stop().await;
        }
        self.report(number, ControllerReport::Accepted).await;
        let result = self.get_result.request(&Action::make_result_request_msg(id))?.await?;
        let has_finished = Action::destructure_result_response_msg(result).0 == status::SUCCEEDED;
        Ok(if has_finished { ControllerReport::Finished } else { ControllerReport::Failed })
    }

    /// What it says of any but the last path is dropped.
    async fn report(&self, number: u64, report: ControllerReport) {
        let robot = self.robot;
        let tell = move |engine: &mut Engine| {
            if engine.navigators.controller(robot).sent.load(Ordering::Relaxed) == number {
                engine.handle(Event::Controller { robot, report });
            }
        };
        self.calls.send(Box::new(tell)).await.ok();
    }
}

/// Cancels each goal that the robot's own navigator takes, since that would ignore the holds.
fn overrule_navigator(listener: &mut Listener, robot: &Robot, action: &str) -> Result<()> {
    let (action, ours) = (robot.nav2_name(action), robot.topic("navigate_to_pose"));
    let cancel: Client<CancelGoal::Service> = client(&mut listener.node, &action, "cancel_goal")?;
    let topic = format!("{action}/_action/status");
    let mut has_told = false;
    let overrule = move |bytes: Vec<u8>| {
        let goals = GoalStatusArray::from_serialized_bytes(&bytes).unwrap_or_default().status_list;
        if goals.iter().any(|goal| [status::ACCEPTED, status::EXECUTING].contains(&goal.status)) {
            cancel.request(&CancelGoal::Request::default()).ok();
            if !std::mem::replace(&mut has_told, true) {
                log(
                    Level::Warn,
                    &format!(
                        "goals of {action} are cancelled, since they are not coordinated; the action for that is {ours}"
                    ),
                );
            }
        }
    };
    listener.subscribe(&topic, "action_msgs/msg/GoalStatusArray", LATCHED, overrule).map(drop)
}
