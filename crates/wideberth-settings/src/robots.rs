//! From parameters to profiles, and to the robots that use them.

use wideberth_core::{Objective, Unknown};

use crate::footprint::{self, Corners};
use crate::nav2;
use crate::options::{NodeOptions, Profile, planner_rows};
use crate::reader::{Reader, key};
use crate::value::{Level, Notices, Result, SettingsError};

/// A robot that takes goals from a topic.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Robot {
    /// The prefix of its topics; empty for a robot alone.
    pub name: String,
    /// Its frame in TF.
    pub frame: String,
    /// How its paths are planned.
    pub profile: Profile,
    /// The corners of its body, in its own frame. Sensed obstacles are cleared under it.
    pub outline: Vec<[f64; 2]>,
}

impl Robot {
    /// The name of one of its topics.
    pub fn topic(&self, name: &str) -> String {
        if self.name.is_empty() { name.into() } else { format!("{}/{name}", self.name) }
    }
}

pub(crate) struct Fleet {
    pub(crate) profiles: Vec<Profile>,
    pub(crate) robots: Vec<Robot>,
    /// Padded, and empty for a round robot.
    pub(crate) footprint: Corners,
    pub(crate) radius_from_footprint: bool,
    pub(crate) notices: Notices,
}

impl Fleet {
    /// `round_body` is the outline of a round robot, where Nav2's costmap says what it is.
    pub(crate) fn read(
        reader: &mut Reader<'_>,
        node: &NodeOptions,
        round_body: Option<&Corners>,
    ) -> Result<Self> {
        let footprint = footprint::pad(&footprint::parse(&node.footprint)?, node.footprint_padding);
        let radius_from_footprint = !footprint.is_empty() && !reader.has("radius");
        let mut defaults = Profile::of_a_node();
        defaults.plan.tolerance_through_walls = node.nav2;
        if radius_from_footprint {
            defaults.costmap.radius = footprint::enclosing_radius(&footprint);
        }
        let base = profile(reader, "", defaults)?;
        let mut profiles = Vec::new();
        for name in &node.planner_plugins {
            let mut defaults = base.clone();
            if node.nav2 && !reader.has("tolerance") {
                defaults.plan.tolerance =
                    nav2::default_tolerance(reader.given, name).unwrap_or(base.plan.tolerance);
            }
            profiles.push(profile(reader, name, defaults)?);
        }
        let no_profile = || SettingsError("planner_plugins must name at least one profile".into());
        let first = profiles.first().ok_or_else(no_profile)?;

        let body = Some(&footprint).filter(|corners| !corners.is_empty()).or(round_body);
        let outline_of = |profile: &Profile| footprint::round(profile.costmap.radius);
        let mut robots = Vec::new();
        for name in &node.robots {
            let frame =
                reader.text(&key(name, "frame"), &format!("{name}/{}", node.robot_frame))?;
            let profile = profile(reader, name, first.clone())?;
            let shared = body.filter(|_| !reader.has(&key(name, "radius")));
            let outline = shared.cloned().unwrap_or_else(|| outline_of(&profile));
            robots.push(Robot { name: name.clone(), frame, profile, outline });
        }
        if robots.is_empty() {
            let outline = body.cloned().unwrap_or_else(|| outline_of(first));
            let frame = node.robot_frame.clone();
            robots.push(Robot { name: String::new(), frame, profile: first.clone(), outline });
        }
        let mut fleet =
            Self { profiles, robots, footprint, radius_from_footprint, notices: Notices::new() };
        fleet.warn(node);
        Ok(fleet)
    }

    fn warn(&mut self, node: &NodeOptions) {
        let enclosing = footprint::enclosing_radius(&self.footprint);
        let mut warn = |text: String| self.notices.push((Level::Warn, text));
        if self.radius_from_footprint {
            warn(format!(
                "the footprint is planned as the disc that encloses it, so gaps under {:.2} m are refused \
                 although the robot is {:.2} m wide; set `radius` to override that",
                2.0 * enclosing,
                footprint::width(&self.footprint)
            ));
        }
        if node.footprint_padding < 0.0 {
            warn(
                "footprint_padding is negative, so paths are planned for less than the whole robot"
                    .into(),
            );
        }
        for Profile { name, costmap, .. } in &self.profiles {
            if costmap.radius < enclosing {
                warn(format!(
                    "the radius of `{name}` is {} m, which does not cover the footprint's corners at {enclosing:.3} m",
                    costmap.radius
                ));
            }
            if costmap.objective == Objective::Safe && costmap.reach() <= costmap.radius {
                warn(format!(
                    "the inflation_radius of `{name}` does not reach past the robot, so its paths hug obstacles"
                ));
            }
        }
    }
}

/// The options under `name`, or at the top level for `""`.
fn profile(reader: &mut Reader<'_>, name: &str, mut defaults: Profile) -> Result<Profile> {
    let allow_unknown = key(name, "allow_unknown");
    // Nav2's planners choose by this name. Where unknown space is not tracked it is free to all.
    if reader.has(&allow_unknown) {
        let unknown = &mut defaults.costmap.unknown;
        match (reader.one(&allow_unknown, true)?, *unknown) {
            (false, Unknown::Avoid) => *unknown = Unknown::Obstacle,
            (true, Unknown::Obstacle) if !reader.has("unknown") => *unknown = Unknown::Avoid,
            _ => {}
        }
    }
    defaults.name = name.into();
    reader.rows(name, planner_rows(), defaults)
}
