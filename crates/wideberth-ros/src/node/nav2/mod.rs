//! All that the rest of Nav2 expects of its planner server, and the link to a fleet's controllers.

mod actions;
mod controller;
mod costmap;
mod goals;
mod layout;
mod lifecycle;
mod navigator;
#[cfg(opennav_coverage)]
mod opennav;
mod server;

use anyhow::Result;
use r2r::QosProfile;
use r2r::geometry_msgs::msg::PolygonStamped;
use tokio::sync::mpsc;
use wideberth_service::Event;

use self::actions::Action;
use self::lifecycle::{Lifecycle, Transition};
pub(crate) use self::navigator::Navigators;
#[cfg(opennav_coverage)]
pub(crate) use self::opennav::serve_coverage;
use crate::engine::{Calls, Engine};
use crate::listener::Listener;
use crate::publisher::Publisher;

pub(crate) enum Request {
    Lifecycle(lifecycle::Request),
    /// For the action with this index.
    Action(usize, actions::Request),
}

pub(crate) struct Nav2 {
    requests: mpsc::Receiver<Request>,
    lifecycle: Lifecycle,
    actions: [Action; 2],
    /// `None` where Nav2's own costmap node publishes it.
    footprint: Option<Publisher<PolygonStamped>>,
}

impl Nav2 {
    pub(crate) fn new(listener: &mut Listener, calls: &Calls, engine: &mut Engine) -> Result<Self> {
        let settings = engine.service.settings();
        let (sender, requests) = mpsc::channel(256);
        costmap::serve(listener, calls, settings)?;
        let footprint = (!settings.wiring.external_costmap).then(|| {
            Publisher::new(
                &mut listener.node,
                "global_costmap/published_footprint",
                QosProfile::default(),
            )
        });
        let mut nav2 = Self {
            requests,
            footprint: footprint.transpose()?,
            actions: [
                Action::serve::<layout::ToPose, _>(
                    listener,
                    "compute_path_to_pose",
                    0,
                    &sender,
                    Request::Action,
                )?,
                Action::serve::<layout::ThroughPoses, _>(
                    listener,
                    "compute_path_through_poses",
                    1,
                    &sender,
                    Request::Action,
                )?,
            ],
            lifecycle: Lifecycle::serve(
                listener,
                settings.wiring.bond_period,
                &sender,
                Request::Lifecycle,
            )?,
        };
        if settings.node.autostart_node {
            nav2.lifecycle.autostart();
            engine.is_active = true;
        }
        Ok(nav2)
    }

    pub(crate) async fn next_request(&mut self) -> Option<Request> {
        let [to_pose, through_poses] = &mut self.actions;
        tokio::select! {
            biased;
            Some(answer) = to_pose.next_answer() => Some(Request::Action(0, answer)),
            Some(answer) = through_poses.next_answer() => Some(Request::Action(1, answer)),
            request = self.requests.recv() => request,
        }
    }

    pub(crate) fn handle(&mut self, request: Request, engine: &mut Engine) {
        match request {
            Request::Action(index, request) => self.actions[index].handle(request, engine),
            Request::Lifecycle(request) => {
                self.lifecycle.handle(request, |transition: &Transition| {
                    self.actions
                        .iter_mut()
                        .for_each(|action| action.abort_all(engine, "the planner was deactivated"));
                    engine.is_active = transition.activates();
                    if transition.cleans_up() {
                        engine.service.forget_sensed();
                        engine.handle(Event::Tick);
                    }
                })
            }
        }
    }

    pub(crate) fn tick(&mut self, engine: &Engine) {
        self.actions.iter_mut().for_each(|action| action.expire(engine));
        if let Some(publisher) = self.footprint.as_ref().filter(|_| engine.is_active)
            && let Some(footprint) = costmap::footprint(&engine.service, engine.now().ros)
        {
            publisher.send(&footprint);
        }
    }

    pub(crate) fn heartbeat(&self) {
        self.lifecycle.heartbeat();
    }

    /// Aborts the goals in progress and breaks the bond, as the process ends.
    pub(crate) fn leave(&mut self, engine: &mut Engine) {
        self.actions
            .iter_mut()
            .for_each(|action| action.abort_all(engine, "the planner is shutting down"));
        self.lifecycle.break_bond();
    }
}
