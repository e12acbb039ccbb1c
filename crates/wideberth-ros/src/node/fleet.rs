//! What the node publishes for each robot.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use futures::stream::AbortHandle;
use r2r::Node;
use r2r::nav_msgs::msg::Path;
use r2r::visualization_msgs::msg::MarkerArray;
use wideberth_service::{Answer, Service};
use wideberth_settings::{Robot, Settings};

use crate::publisher::{LATCHED, Publisher};
use crate::{convert, markers};

/// One robot's topics.
pub(crate) struct Topics {
    plan: Publisher<Path>,
    /// With `coordinate` this has the whole path, and `plan` the part that is released.
    route: Option<Publisher<Path>>,
    markers: Publisher<MarkerArray>,
    pub(crate) subscriptions: Vec<AbortHandle>,
    /// Nav2's planner publishes only the paths that it found.
    sends_empty_paths: bool,
}

impl Topics {
    /// Also clears whatever an earlier node left drawn.
    pub(crate) fn new(node: &mut Node, settings: &Settings, robot: &Robot) -> Result<Self> {
        let nav2 = settings.wiring.nav2;
        let topics = Self {
            plan: Publisher::new(
                node,
                &robot.topic("plan"),
                if nav2 { LATCHED.volatile() } else { LATCHED },
            )?,
            route: settings
                .node
                .coordinate
                .then(|| Publisher::new(node, &robot.topic("route"), LATCHED))
                .transpose()?,
            markers: Publisher::new(node, &robot.topic("plan_markers"), LATCHED)?,
            subscriptions: Vec::new(),
            sends_empty_paths: !nav2,
        };
        topics.clear(&settings.global_frame);
        Ok(topics)
    }

    fn clear(&self, frame: &str) {
        let empty = convert::path_of(convert::header(frame, Duration::ZERO), &[]);
        self.route
            .iter()
            .chain(self.sends_empty_paths.then_some(&self.plan))
            .for_each(|topic| topic.send(&empty));
        self.markers.send(&markers::cleared(frame));
    }

    pub(crate) fn destroy(self, node: &mut Node) {
        self.subscriptions.iter().for_each(AbortHandle::abort);
        self.plan.destroy(node);
        self.route.into_iter().for_each(|route| route.destroy(node));
        self.markers.destroy(node);
    }
}

/// The topics by the robots' names; `None` while the listener is making them.
#[derive(Default)]
pub(crate) struct Fleet(pub(crate) BTreeMap<String, Option<Topics>>);

impl Fleet {
    /// Clears what the robots that have left the settings showed, and gives their topics.
    pub(crate) fn dismiss(&mut self, service: &Service) -> Vec<Topics> {
        let stays = |(name, _): &(String, _)| {
            service.settings().robots.iter().any(|robot| robot.name == *name)
        };
        let (staying, leaving): (BTreeMap<_, _>, _) =
            std::mem::take(&mut self.0).into_iter().partition(stays);
        self.0 = staying;
        leaving.into_values().flatten().inspect(|topics| topics.clear(service.frame())).collect()
    }

    fn topics(&self, service: &Service, robot: usize) -> Option<&Topics> {
        self.0.get(&service.settings().robots.get(robot)?.name)?.as_ref()
    }

    pub(crate) fn release(&self, service: &Service, robot: usize, path: &Path) {
        self.topics(service, robot).into_iter().for_each(|own| own.plan.send(path));
    }

    /// Without a path it publishes an empty one, so that a stale one never stands.
    pub(crate) fn publish(
        &self,
        service: &Service,
        robot: usize,
        stamp: Duration,
        answer: Option<&Answer>,
    ) {
        let Some(own) = self.topics(service, robot) else { return };
        match answer {
            Some(answer) if answer.result.is_ok() || own.sends_empty_paths => {
                own.route.as_ref().unwrap_or(&own.plan).send(&convert::path(stamp, answer))
            }
            Some(_) => {}
            None => own.clear(service.frame()),
        }
        own.markers.send(&markers::of(service, robot, answer));
    }
}
