//! Feeds the service, and carries out its effects.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use r2r::nav_msgs::srv::GetPlan;
use r2r::{Clock, Node, ServiceRequest};
use rustc_hash::FxHashMap;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio::time::MissedTickBehavior;
use wideberth_ros::service::{Answer, Ask, Effect, Event, Now, Service};
use wideberth_ros::settings::Level;

use crate::convert;
use crate::listener::{Call, respond};
use crate::nav2::Nav2;
use crate::publishers::Publishers;
use crate::workers::Workers;

type OnAnswer = Box<dyn FnOnce(&mut Driver, Answer)>;

pub(crate) struct Driver {
    pub(crate) service: Service,
    pub(crate) publishers: Publishers,
    pub(crate) nav2: Option<Nav2>,
    pub(crate) logger: String,
    clock: Arc<Mutex<Clock>>,
    started: Instant,
    workers: Workers,
    finished: mpsc::UnboundedReceiver<Event>,
    requests: FxHashMap<u64, OnAnswer>,
    last_id: u64,
}

pub(crate) fn log(logger: &str, level: Level, message: &str) {
    // A frame's name can hold a NUL, which r2r would panic on.
    let message = message.replace('\0', "?");
    match level {
        Level::Info => r2r::log_info!(logger, "{message}"),
        Level::Warn => r2r::log_warn!(logger, "{message}"),
        Level::Error => r2r::log_error!(logger, "{message}"),
    }
}

impl Driver {
    pub(crate) fn new(
        service: Service,
        node: &Node,
        publishers: Publishers,
        nav2: Option<Nav2>,
    ) -> Result<Self> {
        let (done, finished) = mpsc::unbounded_channel();
        Ok(Self {
            workers: Workers::new(service.settings().robots.len(), done)?,
            service,
            publishers,
            nav2,
            logger: node.logger().into(),
            clock: node.get_ros_clock(),
            started: Instant::now(),
            finished,
            requests: FxHashMap::default(),
            last_id: 0,
        })
    }

    /// Runs until SIGINT or SIGTERM.
    pub(crate) async fn run(
        mut self,
        mut controls: mpsc::Receiver<Call>,
        mut bulks: mpsc::Receiver<Call>,
    ) -> Result<()> {
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let every = |period: Duration| {
            let mut interval = tokio::time::interval(period.max(Duration::from_millis(1)));
            interval.set_missed_tick_behavior(MissedTickBehavior::Skip);
            interval
        };
        let bond_period = self.service.settings().wiring.bond_period;
        let (mut ticks, mut reports) =
            (every(Duration::from_millis(50)), every(Duration::from_secs(1)));
        let mut heartbeats = every(bond_period.unwrap_or_default());
        log(&self.logger, Level::Info, "ready");
        loop {
            tokio::select! {
                Some(call) = controls.recv() => call(&mut self),
                Some(call) = bulks.recv(), if !self.service.is_behind() => call(&mut self),
                Some(event) = self.finished.recv() => self.handle(event),
                _ = ticks.tick() => {
                    self.handle(Event::Tick);
                    Nav2::tick(&mut self);
                }
                _ = heartbeats.tick(), if self.nav2.is_some() && bond_period.is_some() => Nav2::heartbeat(&mut self),
                _ = reports.tick() => self.publishers.diagnostics(self.now().ros, &self.service.health()),
                _ = interrupt.recv() => break,
                _ = terminate.recv() => break,
            }
        }
        Nav2::leave(&mut self);
        log(&self.logger, Level::Info, "stopping");
        // The system takes a large map's memory back faster than dropping it would.
        std::mem::forget(self.service);
        Ok(())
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
                Effect::Route { robot, answer } => self.publishers.route(robot, now.ros, &answer),
                Effect::Reply { id, answer } => {
                    if let Some(on_answer) = self.requests.remove(&id) {
                        on_answer(self, answer);
                    }
                }
                Effect::Costmap { frame, costmap } => {
                    self.publishers.costmaps.publish(convert::header(&frame, now.ros), costmap)
                }
                Effect::Explored { frame, size, cells } => self
                    .publishers
                    .explored
                    .send(&convert::cells(convert::header(&frame, now.ros), size, cells)),
                Effect::Log(level, message) => log(&self.logger, level, &message),
            }
        }
    }

    /// An id for [`Driver::request`].
    pub(crate) fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// Asks the service for a path. `on_answer` may be called before this returns.
    pub(crate) fn request(
        &mut self,
        id: u64,
        ask: Ask,
        on_answer: impl FnOnce(&mut Self, Answer) + 'static,
    ) {
        self.requests.insert(id, Box::new(on_answer));
        self.handle(Event::Request { id, ask });
    }

    #[cfg(nav2)]
    pub(crate) fn cancel(&mut self, id: u64) {
        self.requests.remove(&id);
        self.handle(Event::Cancel { id });
    }

    /// A start without a frame means where the robot is. A failure gives an empty path.
    pub(crate) fn get_plan(&mut self, request: ServiceRequest<GetPlan::Service>) {
        if self.nav2.as_ref().is_some_and(|nav2| !nav2.is_active()) {
            log(&self.logger, Level::Warn, "get_plan was refused: the node is not active");
            return respond(request, GetPlan::Response::default());
        }
        let GetPlan::Request { start, goal, tolerance } = &request.message;
        let ask = Ask {
            start: (!start.header.frame_id.is_empty()).then(|| convert::stamped(start)),
            goals: vec![convert::stamped(goal)],
            profile: None,
            tolerance: Some((*tolerance).into()),
        };
        let id = self.next_id();
        self.request(id, ask, |driver, answer| {
            respond(request, GetPlan::Response { plan: convert::path(driver.now().ros, &answer) })
        });
    }
}
