//! What a driver may read of the service. Nothing here changes it.

use std::time::Duration;

use wideberth_core::{Costmap, Pose};

use super::Service;
use crate::answer::Refusal;
use crate::grids;
use crate::health::{Concerns, Health};
use crate::readiness::Awaited;
use crate::scene::scene;
use crate::transforms::Stamped;
use crate::validity::PathCheck;

impl Service {
    /// The costmap's frame.
    pub fn frame(&self) -> &str {
        scene!(plans, self).frame
    }

    /// The newest costmap of the default profile.
    pub fn costmap(&self) -> Option<&Costmap> {
        self.costmaps.snapshot.as_ref()?.costmap(&self.settings.profiles[0].costmap)
    }

    /// The first robot's costmap, unless that lacks something which it needs.
    pub fn current_costmap(&self) -> Result<&Costmap, Refusal> {
        self.readiness
            .refusal(self.costmaps.applied)
            .map_or(self.robot_costmap(0).ok_or(Refusal::NoMap), Err)
    }

    /// The newest costmap of a robot.
    pub fn robot_costmap(&self, robot: usize) -> Option<&Costmap> {
        self.costmaps.snapshot.as_ref()?.costmap(&self.settings.robots.get(robot)?.profile.costmap)
    }

    /// A pose in the costmap's frame.
    pub fn place(&self, stamped: &Stamped) -> Result<Pose, Refusal> {
        scene!(plans, self).place(stamped)
    }

    /// Where a robot is: by TF, or by its initial pose if TF has never known it.
    pub fn robot_pose(&self, robot: usize) -> Result<Pose, Refusal> {
        scene!(plans, self).robot_pose(robot)
    }

    /// The same, with the time at which it was there; `None` if no transform of it changes.
    pub fn stamped_robot_pose(&self, robot: usize) -> Result<(Pose, Option<Duration>), Refusal> {
        scene!(plans, self).stamped_robot_pose(robot)
    }

    /// A robot's goal in the costmap's frame, if it has one that can be placed.
    pub fn robot_goal(&self, robot: usize) -> Option<Pose> {
        self.place(self.robots.get(robot)?.goal.as_ref()?).ok()
    }

    /// Whether a robot waits to be told where it is, since TF has never known it.
    pub fn lacks_start(&self, robot: usize) -> bool {
        let frame = self.settings.robots[robot].frame.trim_start_matches('/');
        !self.settings.wiring.nav2
            && !self.poses.transforms.knows(frame)
            && self.poses.initial[robot].is_none()
    }

    /// Whether a goal or a request is still to be answered.
    pub fn is_busy(&self) -> bool {
        self.tasks.len() > 0
    }

    /// Whether so many changes to the map wait that the driver should read no more for now.
    pub fn is_behind(&self) -> bool {
        self.costmaps.edits.is_full()
    }

    /// The indices of the poses from which a path is not safe, looking from the pose nearest
    /// to the robot. The segments between poses count. The profile that
    /// last planned to its end judges it, and without one it need only suit some profile.
    /// While the costmap is not current, no path can be judged.
    pub fn unsafe_poses(&self, path: &[Stamped], terms: &PathCheck) -> Result<Vec<usize>, Refusal> {
        if let Some(refusal) = self.readiness.refusal(self.costmaps.applied) {
            return Err(refusal);
        }
        self.validator.unsafe_poses(
            path,
            terms,
            scene!(plans, self),
            self.costmaps.snapshot.as_ref().ok_or(Refusal::NoMap)?,
        )
    }

    /// The indices of the obstacle and voxel layers with these names, or without any, of all of them.
    pub fn clearable_layers(&self, names: &[String]) -> Result<Vec<usize>, Refusal> {
        let layers = &self.settings.layers;
        let clearable = (0..layers.len()).filter(|&index| layers[index].senses());
        if names.is_empty() {
            return Ok(clearable.collect());
        }
        let find = |name: &String| {
            let found = clearable.clone().find(|&index| layers[index].name == *name);
            found.ok_or_else(|| {
                Refusal::Invalid(format!("no obstacle or voxel layer is called `{name}`"))
            })
        };
        names.iter().map(find).collect()
    }

    /// The inputs from which nothing usable has ever come, also those that goals do not wait for.
    fn never_heard(&self) -> Vec<String> {
        let grids =
            self.grids.missing(&self.settings).map(|id| grids::describe(id, &self.settings));
        let sensors =
            self.sensors.missing(&self.settings).map(|topic| format!("the sensor on {topic}"));
        grids.chain(sensors).collect()
    }

    /// What it waits for, map age, plan latency and failures by cause.
    pub fn health(&self) -> Health {
        let traffic =
            self.coordination.as_ref().map(|coordination| coordination.report(&self.settings));
        let (lost_robots, standing_robots) = traffic.unwrap_or_default();
        let concerns = Concerns {
            lost_robots,
            standing_robots,
            awaited: match self.readiness.is_waiting() {
                true => Some(self.readiness.list()),
                false => self.costmap().is_none().then(|| Awaited::FirstMap.to_string()),
            },
            never_heard: self.never_heard(),
            map_age: self.grids.heard_at.map(|heard| self.now.steady.saturating_sub(heard)),
            in_progress: self.tasks.len(),
            refused_messages: self.outbox.refused_messages,
        };
        self.statistics.health(concerns)
    }
}
