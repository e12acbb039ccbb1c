//! The service with what it needs of the world: a clock, threads for its jobs, and publishers.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use anyhow::Result;
use r2r::{Clock, Node, ServiceRequest, WrappedServiceTypeSupport};
use tokio::sync::mpsc;
use wideberth_service::{Answer, Ask, Effect, Event, Now, Service};

use crate::fleet::Fleet;
use crate::listener::{Listener, respond};
use crate::log::log;
use crate::nav2::Navigators;
use crate::publishers::Publishers;
use crate::workers::Workers;
use crate::{convert, markers};

/// Something to do with the engine, on the driver's thread.
pub(crate) type Call = Box<dyn FnOnce(&mut Engine) + Send>;
pub(crate) type Calls = mpsc::Sender<Call>;

type OnAnswer = Box<dyn FnOnce(Now, Answer)>;

pub(crate) struct Engine {
    pub(crate) service: Service,
    pub(crate) publishers: Publishers,
    pub(crate) fleet: Fleet,
    pub(crate) navigators: Navigators,
    /// Ends the plan of coverage that is being made.
    pub(crate) covering: wideberth_core::Cancel,
    /// Whether it may answer. Only Nav2's lifecycle ever switches this off.
    pub(crate) is_active: bool,
    clock: Arc<Mutex<Clock>>,
    started: Instant,
    workers: Workers,
    requests: HashMap<u64, OnAnswer>,
    last_id: u64,
}

impl Engine {
    pub(crate) fn new(
        service: Service,
        node: &Node,
        publishers: Publishers,
        fleet: Fleet,
        workers: Workers,
    ) -> Self {
        Self {
            is_active: !service.settings().wiring.nav2,
            service,
            publishers,
            fleet,
            navigators: Navigators::default(),
            covering: wideberth_core::Cancel::default(),
            clock: node.get_ros_clock(),
            started: Instant::now(),
            workers,
            requests: HashMap::new(),
            last_id: 0,
        }
    }

    pub(crate) fn now(&self) -> Now {
        let ros =
            self.clock.lock().unwrap_or_else(PoisonError::into_inner).get_now().unwrap_or_default();
        Now { ros, steady: self.started.elapsed() }
    }

    pub(crate) fn handle(&mut self, event: Event) {
        let now = self.now();
        for effect in self.service.handle(now, event) {
            match effect {
                Effect::Work(job) => self.workers.spawn(job),
                Effect::Route { robot, answer } => {
                    self.fleet.publish(&self.service, robot, now.ros, Some(&answer))
                }
                Effect::Idle { robot } => self.fleet.publish(&self.service, robot, now.ros, None),
                Effect::Released { robot, frame, poses } => {
                    let path = convert::path_of(convert::header(&frame, now.ros), &poses);
                    self.fleet.release(&self.service, robot, &path);
                    self.navigators.release(robot, path);
                }
                Effect::Waiting { frame, pairs } => {
                    if let Some(topic) = &self.publishers.traffic {
                        topic.send(&markers::waiting(&self.service, &frame, &pairs));
                    }
                }
                Effect::Reply { id, answer } => {
                    if let Some(on_answer) = self.requests.remove(&id) {
                        on_answer(now, answer);
                    }
                }
                Effect::Costmap { frame, costmap } => {
                    self.publishers.show_zones(&frame, &costmap);
                    self.publishers.costmaps.publish(convert::header(&frame, now.ros), costmap);
                }
                Effect::Explored { frame, size, cells }
                    if self.service.settings().node.publish_explored =>
                {
                    let header = convert::header(&frame, now.ros);
                    self.publishers.explored.send(&convert::cells(header, size, cells));
                }
                Effect::Log(level, message, _) | Effect::Verdict(level, message) => {
                    log(level, &message)
                }
                _ => {}
            }
        }
    }

    /// Acts on parameters that have just changed.
    pub(crate) fn follow_settings(&mut self) {
        if !self.service.settings().node.publish_explored {
            self.publishers.clear_explored(self.service.frame());
        }
        self.handle(Event::Tick);
    }

    /// Asks for a path, in one of the service's queues or in none, and gives the request's id.
    /// `on_answer` may be called before this returns.
    pub(crate) fn request(
        &mut self,
        ask: Ask,
        queue: Option<usize>,
        on_answer: impl FnOnce(Now, Answer) + 'static,
    ) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        self.requests.insert(id, Box::new(on_answer));
        self.handle(Event::Request { id, queue, ask });
        id
    }

    #[cfg(nav2)]
    pub(crate) fn cancel(&mut self, id: u64) {
        self.requests.remove(&id);
        self.handle(Event::Cancel { id });
    }
}

/// Offers a service whose requests `handle` takes on the driver's thread, and answers when it can.
pub(crate) fn serve_later<S: WrappedServiceTypeSupport + 'static>(
    listener: &mut Listener,
    calls: &Calls,
    name: &str,
    handle: impl Fn(&mut Engine, ServiceRequest<S>) + Clone + Send + 'static,
) -> Result<()> {
    listener.serve(name, calls, move |request| {
        let handle = handle.clone();
        Box::new(move |engine: &mut Engine| handle(engine, request)) as Call
    })
}

/// Offers a service whose requests `answer` answers at once, on the driver's thread.
pub(crate) fn serve<S: WrappedServiceTypeSupport + 'static>(
    listener: &mut Listener,
    calls: &Calls,
    name: &str,
    answer: impl Fn(&mut Engine, &S::Request) -> S::Response + Clone + Send + 'static,
) -> Result<()> {
    serve_later::<S>(listener, calls, name, move |engine, request| {
        let response = answer(engine, &request.message);
        respond(request, response);
    })
}
