//! An action server, as the three services and two topics that an action is.
//!
//! r2r's own never forgets a goal, so it slows and grows without end, and it cannot end a goal that
//! was cancelled.

use anyhow::Result;
use r2r::action_msgs::srv::CancelGoal;
use r2r::builtin_interfaces::msg::Time;
use r2r::unique_identifier_msgs::msg::UUID;
use r2r::{QosProfile, ServiceRequest, WrappedActionTypeSupport};
use tokio::sync::mpsc;

use super::goals::{Ending, Fetch, Goals};
use crate::listener::{Listener, respond};
use crate::publisher::{LATCHED, Publisher};

/// An action that the node serves, with the messages of its goal and its result.
pub(super) trait Served: WrappedActionTypeSupport + 'static {
    type Ask;
    fn ask(goal: &Self::Goal) -> Self::Ask;
    fn result(ending: &Ending) -> Self::Result;
}

pub(crate) enum Request<Ask> {
    Goal { id: UUID, ask: Box<Ask>, accept: Box<dyn FnOnce(bool, Time) + Send> },
    Result(UUID, Fetch),
    Cancel(ServiceRequest<CancelGoal::Service>),
}

/// Serves the action `name`. Its requests go to `driver`, as `wrap` makes them.
pub(super) fn serve<A: Served, M: Send + 'static>(
    listener: &mut Listener,
    name: &str,
    driver: &mpsc::Sender<M>,
    wrap: impl Fn(Request<A::Ask>) -> M + Clone + Send + 'static,
) -> Result<(Goals, Publisher<A::FeedbackMessage>)> {
    let name = |part: &str| format!("{name}/_action/{part}");
    let [wrap_goal, wrap_result] = [wrap.clone(), wrap.clone()];
    listener.serve::<A::SendGoal, M>(&name("send_goal"), driver, move |request| {
        let (id, goal) = A::destructure_goal_request_msg(request.message.clone());
        let accept = |accepted, stamp| respond(request, A::make_goal_response_msg(accepted, stamp));
        wrap_goal(Request::Goal { id, ask: Box::new(A::ask(&goal)), accept: Box::new(accept) })
    })?;
    listener.serve::<A::GetResult, M>(&name("get_result"), driver, move |request| {
        let id = A::destructure_result_request_msg(request.message.clone());
        let deliver = |ending: &Ending| {
            respond(request, A::make_result_response_msg(ending.status, A::result(ending)))
        };
        wrap_result(Request::Result(id, Box::new(deliver)))
    })?;
    listener.serve(&name("cancel_goal"), driver, move |request| wrap(Request::Cancel(request)))?;
    // A client waits for this topic before it calls the server ready, even if nothing is sent there.
    let feedback = Publisher::new(&mut listener.node, &name("feedback"), QosProfile::default())?;
    Ok((Goals::new(Publisher::new(&mut listener.node, &name("status"), LATCHED)?), feedback))
}
