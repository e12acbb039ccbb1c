//! One of the two planning actions.

use std::time::Duration;

use anyhow::Result;
use r2r::action_msgs::msg::GoalInfo;
use r2r::builtin_interfaces::msg::Time;
use r2r::unique_identifier_msgs::msg::UUID;
use tokio::sync::mpsc;
use wideberth_service::{Answer, Ask, Now, Refusal};
use wideberth_settings::Level;

use super::goals::{Ending, Goals, status};
use super::server::{self, Served};
use crate::convert;
use crate::engine::Engine;
use crate::listener::Listener;
use crate::log::log;

pub(crate) enum Request {
    Client(server::Request<Ask>),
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
    pub(super) fn serve<A: Served<Ask = Ask>, M: Send + 'static>(
        listener: &mut Listener,
        name: &'static str,
        queue: usize,
        driver: &mpsc::Sender<M>,
        wrap: fn(usize, Request) -> M,
    ) -> Result<Self> {
        let wrap = move |request| wrap(queue, Request::Client(request));
        let (goals, _) = server::serve::<A, M>(listener, name, driver, wrap)?;
        Ok(Self { name, queue, goals, answers: mpsc::unbounded_channel() })
    }

    pub(super) async fn next_answer(&mut self) -> Option<Request> {
        self.answers.1.recv().await
    }

    pub(super) fn handle(&mut self, request: Request, engine: &mut Engine) {
        match request {
            Request::Client(server::Request::Goal { id, ask, accept }) => {
                self.take_goal(id, *ask, accept, engine)
            }
            Request::Client(server::Request::Result(id, fetch)) => {
                self.goals.fetch(&id.uuid, fetch)
            }
            Request::Client(server::Request::Cancel(request)) => {
                let hit = self.goals.answer_cancel(request);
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
            #[cfg(opennav_coverage)]
            coverage: None,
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
}
