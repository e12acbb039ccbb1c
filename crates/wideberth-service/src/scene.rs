//! Where things are, as seen in one frame. It can be read by every part, and changed by none.

use std::time::Duration;

use nalgebra::{Isometry3, Vector3};
use wideberth_core::Pose;
use wideberth_layers::Footprint;
use wideberth_map::station_named;
use wideberth_settings::Settings;

use crate::answer::Refusal;
use crate::now::Now;
use crate::transforms::{self, Stamped, Transforms};

/// All that says where the robots and their sensors are.
#[derive(Default)]
pub(crate) struct Poses {
    pub(crate) transforms: Transforms,
    /// For each robot, where it was said to be.
    pub(crate) initial: Vec<Option<Stamped>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) now: Now,
    pub(crate) frame: &'a str,
    pub(crate) poses: &'a Poses,
}

impl Scene<'_> {
    /// Where `frame` lies at `stamp`, or at the latest time for zero.
    pub(crate) fn locate(&self, frame: &str, stamp: Duration) -> Result<Isometry3<f64>, String> {
        if frame.is_empty() || frame == self.frame {
            return Ok(Isometry3::identity());
        }
        // TF would still know a place that the site no longer has.
        if let (Some(name), Some(site)) = (frame.strip_prefix("places/"), self.settings.site()) {
            let Pose { position, yaw, .. } = station_named(site.rules.stations(), name)?.pose;
            return Ok(Isometry3::new(position.coords.push(0.0), Vector3::z() * yaw));
        }
        self.poses.transforms.lookup(self.frame, frame, stamp).map(|(pose, _)| pose)
    }

    pub(crate) fn place(&self, stamped: &Stamped) -> Result<Pose, Refusal> {
        let pose = stamped
            .pose
            .ok_or_else(|| Refusal::Invalid("a pose holds NaN or an infinity".into()))?;
        let frame = self.locate(&stamped.frame, stamped.stamp).map_err(Refusal::Transform)?;
        Ok(transforms::planar(&(frame * pose)))
    }

    /// Where a robot is: by TF, or by its initial pose if TF has never known it. Also gives the
    /// time of the oldest transform that this rests on, if any of them changes.
    pub(crate) fn stamped_robot_pose(
        &self,
        robot: usize,
    ) -> Result<(Pose, Option<Duration>), Refusal> {
        let frame = self.settings.robots[robot].frame.trim_start_matches('/');
        let transforms = &self.poses.transforms;
        let (pose, heard) = match transforms.lookup(self.frame, frame, Duration::ZERO) {
            Ok(found) => found,
            Err(cause) if self.settings.wiring.nav2 || transforms.knows(frame) => {
                return Err(Refusal::Transform(cause));
            }
            Err(cause) => {
                let missing =
                    || Refusal::Transform(format!("{cause}, and no initialpose has arrived"));
                return Ok((
                    self.place(self.poses.initial[robot].as_ref().ok_or_else(missing)?)?,
                    None,
                ));
            }
        };
        let age = heard.map(|heard| self.now.ros.saturating_sub(heard));
        match age.zip(self.settings.node.max_transform_age).filter(|(age, most)| age > most) {
            Some((age, _)) => Err(Refusal::Transform(format!(
                "the transform to {frame:?} is stale: {:.1} s old, past `max_transform_age`",
                age.as_secs_f64()
            ))),
            None => Ok((transforms::planar(&pose), heard)),
        }
    }

    pub(crate) fn robot_pose(&self, robot: usize) -> Result<Pose, Refusal> {
        self.stamped_robot_pose(robot).map(|(pose, _)| pose)
    }

    /// The outline of each robot whose pose is known.
    pub(crate) fn footprints(&self) -> Vec<Footprint> {
        let robots = self.settings.robots.iter().enumerate();
        robots
            .filter_map(|(index, robot)| {
                Some(Footprint::new(self.robot_pose(index).ok()?, robot.outline.clone()))
            })
            .collect()
    }
}

/// The scene in the frame of the newest snapshot, for plans, or in that of the newest map, for
/// edits. The two differ only while a map in a new frame is being applied. It is a macro so that
/// it borrows only those fields of the service that it reads.
macro_rules! scene {
    (plans, $service:ident) => {{
        let snapshot = $service.costmaps.snapshot.as_ref();
        scene!(
            $service,
            snapshot.map_or(&$service.settings.global_frame, |snapshot| &snapshot.frame)
        )
    }};
    (edits, $service:ident) => {
        scene!($service, &$service.grids.frame)
    };
    ($service:ident, $frame:expr) => {
        $crate::scene::Scene {
            settings: &$service.settings,
            now: $service.now,
            frame: $frame,
            poses: &$service.poses,
        }
    };
}
pub(crate) use scene;
