//! Hands each event to the part that it concerns, and lets the parts act on the result.

mod queries;
mod reconfigure;

use std::sync::Arc;
use std::time::Duration;

use wideberth_core::CellRect;
use wideberth_settings::{Level, Settings, Value};

use crate::answer::{Answer, Ask, Refusal};
use crate::coordination::Coordination;
use crate::costmaps::Costmaps;
use crate::edit::Edit;
use crate::effect::{Effect, LogSource};
use crate::event::Event;
use crate::grids::{self, GridId, Grids};
use crate::health::Statistics;
use crate::message::{GridMessage, PatchMessage};
use crate::now::Now;
use crate::outbox::Outbox;
use crate::readiness::{Awaited, Readiness};
use crate::robots::Robot;
use crate::scene::{Poses, scene};
use crate::sensors::Sensors;
use crate::tasks::{Outcome, Owner, Task, Tasks};
use crate::topic::Topic;
use crate::transforms::Stamped;
use crate::trip::Trip;
use crate::validity::Validator;
use crate::work::{Done, Finished};

/// ROS time that falls by more than this has jumped back.
const TIME_JUMP: Duration = Duration::from_millis(500);
/// How often the layers follow TF when nothing else makes them.
const FOLLOW_PERIOD: Duration = Duration::from_millis(200);

/// The planner, with its maps, transforms and goals.
pub struct Service {
    settings: Settings,
    now: Now,
    followed_at: Duration,
    /// Whether the last footprint on its topic was refused, so that the robot's size is not known.
    is_footprint_lost: bool,
    poses: Poses,
    grids: Grids,
    sensors: Sensors,
    costmaps: Costmaps,
    readiness: Readiness,
    tasks: Tasks,
    robots: Vec<Robot>,
    /// With this, it plans for the robots, and they only hold their goals.
    coordination: Option<Coordination>,
    validator: Validator,
    statistics: Statistics,
    outbox: Outbox,
}

impl Service {
    /// A service that knows nothing yet. Its first effects log the settings' notices.
    pub fn new(settings: Settings) -> Self {
        let mut outbox = Outbox::default();
        for (level, line) in settings.log_lines() {
            outbox.push(Effect::Log(level, line, LogSource::Settings));
        }
        let grids = Grids::new(&settings.global_frame);
        let mut costmaps = Costmaps::new(&settings.global_frame);
        costmaps.edits.push(grids.configuration(&settings));
        costmaps.edits.push(Edit::Margin(settings.profiles[0].map.margin));
        Self {
            now: Now::default(),
            followed_at: Duration::ZERO,
            is_footprint_lost: false,
            poses: Poses { initial: vec![None; settings.robots.len()], ..Poses::default() },
            grids,
            sensors: Sensors::new(&settings),
            costmaps,
            readiness: Readiness::default(),
            tasks: Tasks::default(),
            robots: (0..settings.robots.len()).map(Robot::new).collect(),
            coordination: settings.node.coordinate.then(|| Coordination::new(&settings)),
            validator: Validator::default(),
            statistics: Statistics::default(),
            outbox,
            settings,
        }
    }

    /// Takes in one event, and says what to do about it.
    pub fn handle(&mut self, now: Now, event: Event) -> Vec<Effect> {
        let before = std::mem::replace(&mut self.now, now);
        self.outbox.set_time(now.steady);
        self.coordination.iter_mut().for_each(|fleet| fleet.pass_time(&self.settings, before, now));
        if now.ros + TIME_JUMP < before.ros {
            self.forget_the_future(before.ros - now.ros);
        }
        // Following a fleet takes too long to be done for each transform.
        let concerns_traffic = matches!(event, Event::Tick | Event::Finished(_));
        self.take(event);
        self.advance();
        if let Some(coordination) = self.coordination.as_mut().filter(|_| concerns_traffic) {
            coordination.advance(
                scene!(plans, self),
                &self.costmaps,
                &self.readiness,
                &mut self.outbox,
            );
        }
        self.outbox.take()
    }

    /// The settings in effect.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// With `coordinate`, how a robot is getting on.
    pub fn trip(&self, robot: usize) -> Option<Trip> {
        self.coordination.as_ref().map(|fleet| fleet.trip(robot))
    }

    /// Forgets all that the sensors have reported. The next event acts on that.
    pub fn forget_sensed(&mut self) {
        self.sensors.reset(&self.settings, &mut self.costmaps.edits);
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Grid { topic, message } => {
                self.take_grid(topic, grids::on_topic(topic, &self.settings), message)
            }
            Event::CostMask(mask) => {
                let message = GridMessage::new("", Duration::ZERO, mask);
                self.take_grid(Topic::Map(0), Some(GridId::Costs), message);
            }
            Event::Patch { topic, message } => self.take_patch(topic, message),
            Event::BadPatch { topic, area, cause } => self.lose_update(topic, Some(area), &cause),
            Event::Observation { source, mut observation } => {
                if let Some(robot) = self.settings.robot_of_source(source) {
                    observation.frame = self.frame_of(robot, &observation.frame);
                }
                self.sensors.take(source, observation, self.now.steady)
            }
            Event::Clear { area, layers } => {
                self.sensors.clear(area, layers, scene!(edits, self), &mut self.costmaps.edits)
            }
            Event::Transforms { links, is_static } => {
                for (child, link) in links {
                    if let Err(cause) = self.poses.transforms.insert(&child, link, is_static) {
                        self.refuse(Topic::Tf, &cause);
                    }
                }
            }
            Event::RobotTransforms { robot, links, is_static } if robot < self.robots.len() => {
                let own = |(child, link): (String, Stamped)| {
                    (
                        self.frame_of(robot, &child),
                        Stamped { frame: self.frame_of(robot, &link.frame), ..link },
                    )
                };
                self.take(Event::Transforms {
                    links: links.into_iter().map(own).collect(),
                    is_static,
                });
            }
            Event::Controller { robot, report } if robot < self.robots.len() => {
                self.coordination.iter_mut().for_each(|fleet| fleet.hear_controller(robot, report));
            }
            Event::Goal { robot, mut pose } if robot < self.robots.len() => {
                pose.frame = self.frame_of(robot, &pose.frame);
                if let Some(coordination) = &mut self.coordination {
                    coordination.set_goal(robot, pose.clone(), self.costmaps.edits.count);
                }
                self.robots[robot].goal = Some(pose);
                self.plan_afresh(robot);
            }
            Event::InitialPose { robot, pose } if pose.pose.is_none() => {
                self.refuse(Topic::InitialPose(robot), "it holds NaN or an infinity");
            }
            Event::InitialPose { robot, pose } if robot < self.robots.len() => {
                self.poses.initial[robot] = Some(Stamped { stamp: Duration::ZERO, ..pose });
                self.plan_afresh(robot);
                if self.robots[robot].goal.is_none() {
                    self.outbox.push(Effect::Idle { robot });
                }
            }
            Event::CancelGoal { robot } if robot < self.robots.len() => {
                self.tasks.cancel(Owner::Robot(robot));
                self.robots[robot] = Robot::new(robot);
                self.coordination.iter_mut().for_each(|coordination| coordination.cancel(robot));
                self.outbox.push(Effect::Idle { robot });
            }
            Event::RobotTransforms { .. }
            | Event::Controller { .. }
            | Event::Goal { .. }
            | Event::InitialPose { .. }
            | Event::CancelGoal { .. } => {}
            Event::Announced(topic) => grids::on_topic(topic, &self.settings)
                .into_iter()
                .for_each(|id| self.grids.note_outdated(id)),
            Event::Zones(zones) => self.costmaps.edits.push(Edit::Zones(zones)),
            Event::Footprint(corners) => self.take_footprint(&corners),
            Event::Request { id, queue, ask } => self.submit(id, queue, ask),
            Event::Cancel { id } => self.tasks.cancel(Owner::Client(id)),
            Event::Malformed { topic, cause } => self.refuse(topic, &cause),
            Event::Finished(Finished(done)) => self.finish(done),
            Event::Tick => self.tick(),
        }
    }

    /// Robots with Nav2 all call their frames `odom` and `base_link`, so each one's name is put in front.
    fn frame_of(&self, robot: usize, frame: &str) -> String {
        let (robot, bare) = (&self.settings.robots[robot], frame.trim_start_matches('/'));
        let is_shared = ["", &self.settings.global_frame, &self.grids.frame].contains(&bare)
            || bare.starts_with("places/");
        let is_named = bare.starts_with(&robot.nav2_name(""));
        if robot.has_nav2 && !is_shared && !is_named { robot.nav2_name(bare) } else { frame.into() }
    }

    fn advance(&mut self) {
        let has_cells =
            self.settings.window.is_some() || self.grids.maps(&self.settings).next().is_some();
        self.sensors.advance(
            scene!(edits, self),
            has_cells,
            &mut self.costmaps.edits,
            &mut self.outbox,
        );
        self.update_readiness();
        self.costmaps.advance(self.now.steady, &self.settings, &mut self.outbox);
        self.tasks.advance(scene!(plans, self), &self.costmaps, &self.readiness, &mut self.outbox);
        self.tasks.take_outcomes().into_iter().for_each(|outcome| self.answer(outcome));
    }

    fn update_readiness(&mut self) {
        let mut awaited = self.grids.awaited(&self.settings);
        awaited.extend(self.sensors.awaited(scene!(edits, self)));
        let footprint =
            self.is_footprint_lost.then(|| "a footprint, since the last one was refused".into());
        let robots = self.coordination.iter().flat_map(|fleet| fleet.unlocated(&self.settings));
        awaited.extend(
            self.settings
                .unusable
                .iter()
                .cloned()
                .chain(footprint)
                .chain(
                    self.costmaps
                        .fault
                        .iter()
                        .map(|why| format!("a costmap that can be built ({why})")),
                )
                .chain(robots)
                .map(Awaited::Input),
        );
        self.readiness.update(
            awaited,
            self.costmaps.edits.count,
            self.now.steady,
            &mut self.outbox,
        );
    }

    fn tick(&mut self) {
        if self.readiness.is_waiting() || self.now.steady >= self.followed_at + FOLLOW_PERIOD {
            self.follow_transforms();
        }
        for index in 0..self.robots.len() {
            self.robots[index].withdraw_if_unsafe(scene!(plans, self), &mut self.outbox);
            let costmap = self.robot_costmap(index).filter(|_| !self.readiness.is_waiting());
            if self.robots[index].is_due(scene!(plans, self), costmap) {
                self.replan(index);
            }
        }
    }

    /// Moves the grids and the robots' footprints to where TF now has them.
    fn follow_transforms(&mut self) {
        self.followed_at = self.now.steady;
        self.grids.place(self.now, &self.settings, &self.poses, &mut self.costmaps.edits);
        self.sensors.follow_robots(scene!(edits, self), &mut self.costmaps.edits);
    }

    fn forget_the_future(&mut self, jump: Duration) {
        let text = format!(
            "time jumped back by {:.1} s; waiting for fresh transforms",
            jump.as_secs_f64()
        );
        self.outbox.log(Level::Warn, text);
        self.poses.transforms.forget_history();
        self.poses.initial.fill(None);
        self.grids.forget_stamps();
        self.sensors.forget_stamps(self.now.ros);
        (0..self.robots.len()).for_each(|robot| self.plan_afresh(robot));
    }

    fn take_grid(&mut self, topic: Topic, id: Option<GridId>, message: GridMessage) {
        let Some(id) = id else { return self.refuse(topic, "no static layer takes it") };
        match self.grids.take(
            id,
            message,
            &self.settings,
            &mut self.costmaps.edits,
            &mut self.outbox,
        ) {
            Ok(()) if matches!(id, GridId::Map(_)) => self.grids.heard_at = Some(self.now.steady),
            Ok(()) => {}
            Err(cause) => self.refuse(topic, &cause),
        }
        self.follow_transforms();
    }

    fn take_patch(&mut self, topic: Topic, message: PatchMessage) {
        let Some(id) = grids::on_topic(topic, &self.settings) else {
            return self.refuse(topic, "no static layer takes it");
        };
        match self.grids.patch(id, message, &mut self.costmaps.edits) {
            Ok(()) => self.grids.heard_at = Some(self.now.steady),
            Err(cause) => self.outbox.refuse(topic, &cause),
        }
    }

    fn lose_update(&mut self, topic: Topic, area: Option<CellRect>, cause: &str) {
        if let Some(id) = grids::on_topic(topic, &self.settings) {
            self.grids.lose_update(id, area);
        }
        self.outbox.refuse(topic, cause);
    }

    fn take_footprint(&mut self, corners: &[[f64; 2]]) {
        if corners.is_empty() {
            return self.refuse(Topic::Footprint, "it has no corners");
        }
        let changed =
            self.settings.changed_either("footprint", Value::Text(format!("{corners:?}")));
        match changed.and_then(|new| self.adopt(new)) {
            Ok(()) => self.is_footprint_lost = false,
            Err(error) => self.refuse(Topic::Footprint, &error.to_string()),
        }
    }

    /// Whatever a refused message would have told is awaited from then on.
    fn refuse(&mut self, topic: Topic, cause: &str) {
        match topic {
            Topic::MapUpdate(_) => {
                return self.lose_update(topic, None, cause);
            }
            Topic::Scan(source) | Topic::Cloud(source) => self.sensors.refuse(source, cause),
            Topic::Footprint | Topic::StampedFootprint => self.is_footprint_lost = true,
            _ => grids::on_topic(topic, &self.settings)
                .into_iter()
                .for_each(|id| self.grids.note_outdated(id)),
        }
        self.outbox.refuse(topic, cause);
    }

    fn submit(&mut self, id: u64, queue: Option<usize>, ask: Ask) {
        self.follow_transforms();
        let mut task =
            Task::new(Owner::Client(id), ask, self.now.steady, self.costmaps.edits.count);
        task.queue = queue;
        self.tasks.submit(task, &self.settings);
    }

    fn plan_afresh(&mut self, robot: usize) {
        self.tasks.cancel(Owner::Robot(robot));
        self.robots[robot].forget_path(self.now.steady);
        self.follow_transforms();
        self.replan(robot);
    }

    fn replan(&mut self, robot: usize) {
        if self.coordination.is_none()
            && !self.tasks.has_robot(robot)
            && let Some(task) = self.robots[robot].task(self.now.steady, self.costmaps.edits.count)
        {
            self.tasks.submit(task, &self.settings);
        }
    }

    fn finish(&mut self, done: Done) {
        match done {
            Done::Map(composer, applied) => {
                if applied.forgot_sensed {
                    self.sensors.await_updates(scene!(edits, self), |_| true);
                }
                let change = self.costmaps.finish(composer, applied, &mut self.outbox);
                if change.is_empty() {
                    return;
                }
                self.tasks.note(&change);
                if let Some(coordination) = &mut self.coordination {
                    coordination.note_change(&self.settings, self.costmaps.snapshot.as_ref());
                }
                for index in 0..self.robots.len() {
                    let costmap = self.robot_costmap(index).cloned();
                    let pose = self.robot_pose(index).ok();
                    if self.robots[index].is_outdated_by(
                        &change,
                        costmap.as_ref(),
                        pose,
                        self.now.steady,
                    ) {
                        self.replan(index);
                    }
                }
            }
            Done::Traffic(routes) => {
                if let Some(coordination) = &mut self.coordination {
                    coordination.finish(routes);
                }
            }
            Done::Plan { serial, result, explored } => {
                if let Some(cells) = explored {
                    let size =
                        self.costmap().map_or(0.0, |costmap| costmap.geometry().resolution());
                    self.outbox.push(Effect::Explored { frame: self.frame().into(), size, cells });
                }
                self.update_readiness();
                self.tasks.finish(
                    serial,
                    *result,
                    scene!(plans, self),
                    &self.costmaps,
                    &self.readiness,
                );
            }
        }
    }

    fn answer(&mut self, Outcome { task, ends, result, missed_an_opening }: Outcome) {
        self.statistics.record(&result, self.now.steady.saturating_sub(task.came));
        let radius =
            task.profile(&self.settings).map_or(0.0, |profile| profile.costmap.robot.radius);
        let answer = Answer::new(result, ends, radius, self.frame(), &self.settings);
        match task.owner {
            Owner::Robot(robot) => {
                self.robots[robot].take_answer(
                    answer,
                    missed_an_opening,
                    scene!(plans, self),
                    &mut self.outbox,
                );
            }
            Owner::Client(id) => {
                if let (Ok(plan), Ok(profile)) = (&answer.result, task.profile(&self.settings)) {
                    self.validator.note(&profile.name, plan);
                }
                match &answer.result {
                    Ok(plan) if task.ask.start.is_none() => self.tasks.follow(Arc::clone(plan)),
                    Ok(_) | Err(Refusal::Preempted) => {}
                    Err(refusal) => {
                        self.outbox.verdict(None, refusal.name(), Level::Warn, answer.complaint())
                    }
                }
                self.outbox.push(Effect::Reply { id, answer });
            }
        }
    }
}
