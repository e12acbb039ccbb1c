//! The planner service: a state machine without I/O. Events go in, effects come out.
//!
//! It never searches and never inflates a map. It hands those out as [`Job`]s, and their
//! results come back as events. Time is an argument, so tests need not sleep.

mod event;
mod health;
mod job;
mod layers;
mod maps;
mod robots;
mod sensed;
mod tasks;
mod transforms;
mod validity;

use std::sync::Arc;
use std::time::Duration;

pub use event::{Answer, Ask, Effect, Event, Now, Refusal};
pub use health::Health;
pub use job::{Finished, Job, Lane};
pub use sensed::{Area, Observation};
pub use transforms::Stamped;
pub use validity::first_unsafe;
use wideberth_core::{Costmap, Pose};

use self::health::{Logger, Statistics};
use self::job::Done;
use self::layers::Edit;
use self::maps::Maps;
use self::robots::RobotState;
use self::tasks::{Owner, Tasks};
use self::transforms::Transforms;
use crate::settings::{Level, Settings, SettingsError, Value};
use crate::wire::Topic;

/// The planner, with its maps, transforms and goals.
pub struct Service {
    settings: Arc<Settings>,
    now: Now,
    transforms: Transforms,
    maps: Maps,
    tasks: Tasks,
    robots: Vec<RobotState>,
    statistics: Statistics,
    logger: Logger,
    effects: Vec<Effect>,
}

impl Service {
    /// A service that knows nothing yet. Its first effects log the settings' notices.
    pub fn new(settings: Settings) -> Self {
        Self {
            now: Now::default(),
            transforms: Transforms::default(),
            maps: Maps::default(),
            tasks: Tasks::default(),
            robots: settings.robots.iter().map(|_| RobotState::default()).collect(),
            statistics: Statistics::default(),
            logger: Logger::default(),
            effects: settings
                .notices
                .iter()
                .map(|(level, notice)| Effect::Log(*level, notice.clone()))
                .collect(),
            settings: Arc::new(settings),
        }
    }

    /// Takes in one event, and says what to do about it.
    pub fn handle(&mut self, now: Now, event: Event) -> Vec<Effect> {
        if now.ros + Duration::from_millis(500) < self.now.ros {
            let back = (self.now.ros - now.ros).as_secs_f64();
            self.log(
                Level::Warn,
                format!("time jumped back by {back:.1} s; waiting for fresh transforms"),
            );
            self.transforms.forget_history();
        }
        self.now = now;
        match event {
            Event::Map { frame, grid } => self.take_map(frame, grid),
            Event::MapUpdate { corner, patch } => self.take_update(corner, patch),
            Event::KeepOut { source, frame, mask } => self.take_keep_out(source, &frame, mask),
            Event::CostMask(mask) => self.maps.push(Edit::CostMask(mask)),
            Event::Observation { source, observation } => {
                self.maps.hold(source, observation, now.steady)
            }
            Event::Clear(area) => self.maps.clear(area),
            Event::Transforms { links, is_static } => {
                for (child, link) in links {
                    if let Err(cause) = self.transforms.insert(&child, link, is_static) {
                        self.refuse(Topic::Tf, &cause);
                    }
                }
            }
            Event::Goal { robot, pose } => self.take_goal(robot, pose),
            Event::InitialPose { robot, pose } => self.take_initial_pose(robot, pose),
            Event::Footprint(corners) => {
                if let Err(error) = self
                    .change_settings([("footprint".into(), Value::Text(format!("{corners:?}")))])
                {
                    self.refuse(Topic::Footprint, &error.0);
                }
            }
            Event::Request { id, ask } => self.submit(Owner::Client(id), ask),
            Event::Cancel { id } => self.tasks.cancel(Owner::Client(id)),
            Event::Malformed { topic, cause } => self.refuse(topic, &cause),
            Event::Finished(Finished(Done::Map(layers, applied))) => {
                self.finish_map(layers, applied)
            }
            Event::Finished(Finished(Done::Plan(serial, result, explored))) => {
                let size = self.maps.geometry.map_or(0.0, |geometry| geometry.resolution());
                let frame = self.frame().into();
                self.effects.extend(explored.map(|cells| Effect::Explored { frame, size, cells }));
                self.finish_plan(serial, *result)
            }
            Event::Tick => self.follow_robots(),
        }
        self.advance_maps();
        self.advance_tasks();
        std::mem::take(&mut self.effects)
    }

    /// The settings in effect.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes all of these parameters, or none. The next event acts on the change.
    pub fn change_settings(
        &mut self,
        changes: impl IntoIterator<Item = (String, Value)>,
    ) -> Result<(), SettingsError> {
        let new = self.settings.changed(changes)?;
        if let Some(geometry) = self.maps.geometry {
            new.fit(&geometry).map_err(|error| SettingsError(error.to_string()))?;
        }
        let old = std::mem::replace(&mut self.settings, Arc::new(new));
        let fresh = self.settings.notices.iter().filter(|notice| !old.notices.contains(notice));
        self.effects.extend(fresh.map(|(level, notice)| Effect::Log(*level, notice.clone())));
        let of_maps =
            |settings: &Settings| (settings.costmaps(), settings.lethal_threshold, settings.graded);
        if of_maps(&old) != of_maps(&self.settings) {
            self.maps.push(Edit::Settings);
        }
        for robot in 0..self.robots.len() {
            if old.robots[robot] != self.settings.robots[robot] {
                self.plan_afresh(robot);
            }
        }
        Ok(())
    }

    /// The map's frame.
    pub fn frame(&self) -> &str {
        self.maps.snapshot.as_ref().map_or(&self.settings.global_frame, |snapshot| &snapshot.frame)
    }

    /// The newest costmap of the default profile.
    pub fn costmap(&self) -> Option<&Costmap> {
        self.maps.snapshot.as_ref()?.costmap(&self.settings.profiles[0].costmap)
    }

    /// The newest costmap of a robot.
    pub fn robot_costmap(&self, robot: usize) -> Option<&Costmap> {
        self.maps.snapshot.as_ref()?.costmap(&self.settings.robots.get(robot)?.profile.costmap)
    }

    /// A pose in the map's frame.
    pub fn place(&self, stamped: &Stamped) -> Result<Pose, Refusal> {
        let pose = stamped
            .pose
            .ok_or_else(|| Refusal::Invalid("a pose holds NaN or an infinity".into()))?;
        if stamped.frame.is_empty() || stamped.frame == self.frame() {
            return Ok(transforms::planar(&pose));
        }
        let (frame, _) = self
            .transforms
            .lookup(self.frame(), &stamped.frame, stamped.stamp)
            .map_err(Refusal::Transform)?;
        Ok(transforms::planar(&(frame * pose)))
    }

    fn refuse(&mut self, topic: Topic, cause: &str) {
        let kind = topic.message_type().rsplit('/').next().unwrap_or_default();
        let is_map = matches!(topic, Topic::Map | Topic::MapUpdate) && self.maps.geometry.is_some();
        self.log(
            Level::Error,
            format!(
                "refused a bad {kind}: {cause}{}",
                if is_map { "; the last good map stays" } else { "" }
            ),
        );
        self.statistics.refused_messages += 1;
    }

    fn log(&mut self, level: Level, message: String) {
        self.effects.extend(
            self.logger.admit(self.now.steady, message).map(|message| Effect::Log(level, message)),
        );
    }
}
