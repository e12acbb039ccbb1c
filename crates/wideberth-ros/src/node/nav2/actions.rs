//! A planning action, served as the three services and two topics that an action is.
//!
//! r2r's own action server never forgets a goal, so it slows and grows without end, and it
//! cannot end a goal that was cancelled.

use std::time::Duration;

use anyhow::Result;
use r2r::action_msgs::msg::GoalInfo;
use r2r::action_msgs::srv::CancelGoal;
use r2r::builtin_interfaces::msg::Time;
use r2r::unique_identifier_msgs::msg::UUID;
use r2r::{QosProfile, ServiceRequest};
use tokio::sync::mpsc;
use wideberth_service::{Answer, Ask, Now, Refusal, wire};
use wideberth_settings::Level;

use super::goals::{Ending, Fetch, Goals, status};
use super::layout::PlanAction;
use crate::convert;
use crate::engine::Engine;
use crate::listener::{Listener, respond};
use crate::log::log;
use crate::publisher::{LATCHED, Publisher};

/// The return codes of `action_msgs/CancelGoal`.
const NO_ERROR: i8 = 0;
const UNKNOWN_GOAL: i8 = 2;
const ALREADY_ENDED: i8 = 3;

pub(crate) enum Request {
    Goal {
        id: UUID,
        ask: Box<Ask>,
        accept: Box<dyn FnOnce(bool, Time) + Send>,
    },
    Result(UUID, Fetch),
    Cancel(ServiceRequest<CancelGoal::Service>),
    /// The service's answer to a goal that began at a steady time.
    Answer {
        id: UUID,
        began: Duration,
        now: Now,
        answer: Box<Answer>,
    },
}

pub(super) struct Action {
    name: &'static str,
    /// Its queue in the service.
    queue: usize,
    goals: Goals,
    answers: (mpsc::UnboundedSender<Request>, mpsc::UnboundedReceiver<Request>),
}

impl Action {
    /// Its requests go to `driver`, as `wrap` makes them of `queue` and the request.
    pub(super) fn serve<A: PlanAction, M: Send + 'static>(
        listener: &mut Listener,
        queue: usize,
        driver: &mpsc::Sender<M>,
        wrap: fn(usize, Request) -> M,
    ) -> Result<Self> {
        let name = |part: &str| format!("{}/_action/{part}", A::NAME);
        listener.serve::<A::SendGoal, M>(&name("send_goal"), driver, move |request| {
            let (id, goal) = A::destructure_goal_request_msg(request.message.clone());
            let accept =
                |accepted, stamp| respond(request, A::make_goal_response_msg(accepted, stamp));
            wrap(
                queue,
                Request::Goal { id, ask: Box::new(A::ask(&goal)), accept: Box::new(accept) },
            )
        })?;
        listener.serve::<A::GetResult, M>(&name("get_result"), driver, move |request| {
            let id = A::destructure_result_request_msg(request.message.clone());
            let deliver = |ending: &Ending| {
                respond(request, A::make_result_response_msg(ending.status, A::result(ending)))
            };
            wrap(queue, Request::Result(id, Box::new(deliver)))
        })?;
        listener.serve(&name("cancel_goal"), driver, move |request| {
            wrap(queue, Request::Cancel(request))
        })?;
        // There is no feedback, but a client waits for the topic before it calls the server ready.
        Publisher::<A::FeedbackMessage>::new(
            &mut listener.node,
            &name("feedback"),
            QosProfile::default(),
        )?;
        let goals = Goals::new(Publisher::new(&mut listener.node, &name("status"), LATCHED)?);
        Ok(Self { name: A::NAME, queue, goals, answers: mpsc::unbounded_channel() })
    }

    pub(super) async fn next_answer(&mut self) -> Option<Request> {
        self.answers.1.recv().await
    }

    pub(super) fn handle(&mut self, request: Request, engine: &mut Engine) {
        match request {
            Request::Goal { id, ask, accept } => self.take_goal(id, *ask, accept, engine),
            Request::Result(id, fetch) => self.goals.fetch(&id.uuid, fetch),
            Request::Cancel(request) => {
                let (return_code, hit) = self.find_cancelled(&request.message.goal_info);
                let goals_canceling = hit.iter().map(|(info, _)| info.clone()).collect();
                respond(request, CancelGoal::Response { return_code, goals_canceling });
                self.stop(hit, status::CANCELED, None, engine);
            }
            Request::Answer { id, began, now, answer } => {
                self.finish(&id, began, now, *answer, engine)
            }
        }
    }

    /// Nav2 reads a cancelled goal as a success, so one that is given up must be aborted.
    pub(super) fn abort_all(&mut self, engine: &mut Engine, why: &str) {
        self.stop(self.goals.in_progress(), status::ABORTED, Some(why), engine);
    }

    pub(super) fn expire(&mut self, engine: &Engine) {
        self.goals.expire(
            engine.now().steady,
            engine.service.settings().node.action_server_result_timeout,
        );
    }

    /// While the node is active every goal is accepted, because Nav2 recovers from an aborted goal
    /// and not from a rejected one.
    fn take_goal(
        &mut self,
        id: UUID,
        ask: Ask,
        accept: impl FnOnce(bool, Time),
        engine: &mut Engine,
    ) {
        let now = engine.now();
        let stamp = convert::header("", now.ros).stamp;
        let is_accepted = engine.is_active && !self.goals.knows(&id.uuid);
        accept(is_accepted, stamp.clone());
        if !is_accepted {
            let why = if engine.is_active { "its id is in use" } else { "the node is not active" };
            return log(Level::Warn, &format!("{} rejected a goal: {why}", self.name));
        }
        let info = GoalInfo { goal_id: id.clone(), stamp };
        let answers = self.answers.0.clone();
        let began = now.steady;
        let request = engine.request(ask, Some(self.queue), move |now, answer| {
            answers.send(Request::Answer { id, began, now, answer: Box::new(answer) }).ok();
        });
        self.goals.begin(info, request);
    }

    fn finish(&mut self, id: &UUID, began: Duration, now: Now, answer: Answer, engine: &Engine) {
        let all_sensed = engine.service.settings().wiring.external_costmap;
        let refusal = answer.result.as_ref().err();
        let ending = Ending {
            status: if refusal.is_some() { status::ABORTED } else { status::SUCCEEDED },
            error: refusal.map(|refusal| {
                (refusal.nav2_code(all_sensed) as u16, answer.message.replace('\0', "?"))
            }),
            planning_time: now.steady - began,
            answer: Some((now.ros, answer.clone())),
        };
        if self.goals.end(now.steady, &id.uuid, ending)
            && !matches!(refusal, Some(Refusal::Preempted))
        {
            engine.fleet.publish(&engine.service, 0, now.ros, Some(&answer));
        }
    }

    fn stop(
        &mut self,
        goals: Vec<(GoalInfo, u64)>,
        status: i8,
        why: Option<&str>,
        engine: &mut Engine,
    ) {
        for (info, request) in goals.into_iter().rev() {
            let ending =
                Ending { status, error: why.map(|why| (0, why.into())), ..Ending::default() };
            self.goals.end(engine.now().steady, &info.goal_id.uuid, ending);
            engine.cancel(request);
        }
    }

    /// A request names one goal, or all up to a time, or with neither all.
    fn find_cancelled(&self, wanted: &GoalInfo) -> (i8, Vec<(GoalInfo, u64)>) {
        let time = |info: &GoalInfo| wire::time(info.stamp.sec, info.stamp.nanosec);
        let names_one = wanted.goal_id.uuid.iter().any(|&byte| byte != 0);
        let by_time = |info: &GoalInfo| {
            if time(wanted).is_zero() { !names_one } else { time(info) <= time(wanted) }
        };
        let mut hit = self.goals.in_progress();
        hit.retain(|(info, _)| info.goal_id == wanted.goal_id || by_time(info));
        let code = match hit.is_empty() && names_one && time(wanted).is_zero() {
            false => NO_ERROR,
            true if self.goals.knows(&wanted.goal_id.uuid) => ALREADY_ENDED,
            true => UNKNOWN_GOAL,
        };
        (code, hit)
    }
}
