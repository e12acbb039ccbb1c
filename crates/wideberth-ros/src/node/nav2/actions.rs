//! The planning actions, served as the three services and two topics that an action is.
//!
//! r2r's own action server never forgets a goal, so it slows and grows without end, and it
//! cannot end a goal that was cancelled.

use anyhow::Result;
use r2r::action_msgs::msg::GoalInfo;
use r2r::action_msgs::srv::CancelGoal;
use r2r::{QosProfile, ServiceRequest};
use wideberth_ros::service::Answer;
use wideberth_ros::settings::Level;
use wideberth_ros::wire;

use super::Nav2;
use super::goals::{Ending, Goals, status};
use super::layout::PlanAction;
use crate::convert;
use crate::driver::{Driver, log};
use crate::listener::{Listener, respond};
use crate::publishers::{LATCHED, Outlet};

/// The return codes of `action_msgs/CancelGoal`.
const CANCELLING: i8 = 0;
const NOTHING_TO_CANCEL: i8 = 1;
const UNKNOWN_GOAL: i8 = 2;
const ALREADY_ENDED: i8 = 3;

pub(super) fn serve<A: PlanAction>(control: &mut Listener) -> Result<Goals> {
    let name = |part: &str| format!("{}/_action/{part}", A::NAME);
    control.serve::<A::SendGoal>(&name("send_goal"), take_goal::<A>)?;
    control.serve::<A::GetResult>(&name("get_result"), |driver, request| {
        let (now, goal) =
            (driver.now().steady, A::destructure_result_request_msg(request.message.clone()));
        let deliver = |ending: &Ending| {
            respond(request, A::make_result_response_msg(ending.status, A::result(ending)))
        };
        Nav2::of(driver).goals[A::INDEX].fetch(now, &goal.uuid, deliver);
    })?;
    control.serve::<CancelGoal::Service>(&name("cancel_goal"), |driver, request| {
        cancel(driver, A::INDEX, request)
    })?;
    // There is no feedback, but a client waits for the topic before it calls the server ready.
    Outlet::<A::FeedbackMessage>::new(&mut control.node, &name("feedback"), QosProfile::default())?;
    Ok(Goals::new(Outlet::new(&mut control.node, &name("status"), LATCHED)?))
}

/// While the node is active every goal is accepted, because Nav2 recovers from an aborted goal
/// and not from a rejected one.
fn take_goal<A: PlanAction>(driver: &mut Driver, request: ServiceRequest<A::SendGoal>) {
    let (now, (goal_id, goal)) =
        (driver.now(), A::destructure_goal_request_msg(request.message.clone()));
    let nav2 = Nav2::of(driver);
    let (is_active, is_repeat) = (nav2.is_active(), nav2.goals[A::INDEX].knows(&goal_id.uuid));
    let stamp = convert::header("", now.ros).stamp;
    respond(request, A::make_goal_response_msg(is_active && !is_repeat, stamp.clone()));
    if !is_active || is_repeat {
        let why = if is_active { "its id is in use" } else { "the node is not active" };
        return log(&driver.logger, Level::Warn, &format!("{} rejected a goal: {why}", A::NAME));
    }
    // Nav2 reads a cancelled goal as a success, so one that is preempted must be aborted.
    stop(driver, A::INDEX, status::ABORTED, Some("preempted by a newer goal"));
    let id = driver.next_id();
    Nav2::of(driver).goals[A::INDEX].begin(GoalInfo { goal_id, stamp }, id);
    driver.request(id, A::ask(&goal), move |driver, answer| {
        finish(driver, A::INDEX, now.steady, &answer)
    });
}

fn finish(driver: &mut Driver, action: usize, began: std::time::Duration, answer: &Answer) {
    let (now, all_sensed) = (driver.now(), driver.service.settings().wiring.external_costmap);
    let error = answer
        .result
        .as_ref()
        .err()
        .map(|refusal| (refusal.nav2_code(all_sensed), answer.message.clone()));
    let status = if error.is_some() { status::ABORTED } else { status::SUCCEEDED };
    let ending =
        Ending { status, path: convert::path(now.ros, answer), time: now.steady - began, error };
    Nav2::of(driver).goals[action].end(now.steady, ending);
    driver.publishers.route(0, now.ros, answer);
}

/// Ends the action's goal in progress, if it has one.
fn stop(driver: &mut Driver, action: usize, status: i8, why: Option<&str>) {
    let (now, goals) = (driver.now().steady, &mut Nav2::of(driver).goals[action]);
    if let Some((_, id)) = goals.current() {
        goals.end(
            now,
            Ending { status, error: why.map(|why| (0, why.into())), ..Ending::default() },
        );
        driver.cancel(id);
    }
}

pub(super) fn abort_all(driver: &mut Driver, why: &str) {
    (0..2).for_each(|action| stop(driver, action, status::ABORTED, Some(why)));
}

/// A request names one goal, or all up to a time, or with neither all.
fn cancel(driver: &mut Driver, action: usize, request: ServiceRequest<CancelGoal::Service>) {
    let (wanted, goals) = (&request.message.goal_info, &Nav2::of(driver).goals[action]);
    let time = |info: &GoalInfo| wire::time(info.stamp.sec, info.stamp.nanosec);
    let names_one = wanted.goal_id.uuid.iter().any(|&byte| byte != 0);
    let by_time = |info: &GoalInfo| {
        if time(wanted).is_zero() { !names_one } else { time(info) <= time(wanted) }
    };
    let hit = goals
        .current()
        .map(|(info, _)| info)
        .filter(|info| info.goal_id == wanted.goal_id || by_time(info))
        .cloned();
    let return_code = match hit {
        Some(_) => CANCELLING,
        None if goals.knows(&wanted.goal_id.uuid) => ALREADY_ENDED,
        None if names_one => UNKNOWN_GOAL,
        None => NOTHING_TO_CANCEL,
    };
    respond(
        request,
        CancelGoal::Response { return_code, goals_canceling: hit.into_iter().collect() },
    );
    if return_code == CANCELLING {
        stop(driver, action, status::CANCELED, None);
    }
}
