//! From parameters to profiles, and to the robots that use them.

use wideberth_core::{Objective, Unknown};

use crate::body;
use crate::footprint::{self, Corners};
use crate::nav2::{self, Translated};
use crate::options::{NodeOptions, Profile, planner_rows};
use crate::reader::{Reader, key};
use crate::value::{Level, Notices, Result, SettingsError, Value};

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
    pub(crate) notices: Notices,
}

impl Fleet {
    pub(crate) fn read(
        reader: &mut Reader<'_>,
        node: &NodeOptions,
        nav2: &Translated,
    ) -> Result<Self> {
        let mut defaults = Profile::of_a_node();
        defaults.plan.tolerance_through_walls = node.nav2;
        // Nav2 takes any list of corners, so a file that it reads must open here too.
        defaults.body.is_lenient = !nav2.read.is_empty();
        defaults.body.is_a_disc_alone = nav2.read.is_empty();
        let base = profile(reader, "", defaults)?;
        let mut profiles = Vec::new();
        let mut notices = Notices::new();
        for name in &node.planner_plugins {
            let mut defaults = base.clone();
            let mut source = None;
            if node.nav2 {
                source = nav2::infer(reader, name, &mut defaults.costmap, &mut notices)?;
            }
            if node.nav2 && !reader.has("tolerance") {
                defaults.plan.tolerance =
                    nav2::default_tolerance(reader.given, name).unwrap_or(base.plan.tolerance);
            }
            let profile = profile(reader, name, defaults)?;
            if node.nav2 && profile.costmap.steers() {
                let source = source.map(|source| format!(", by {source}")).unwrap_or_default();
                let text =
                    format!("`{name}` plans for {}{source}", body::describe(&profile.costmap));
                notices.push((Level::Info, text));
            }
            profiles.push(profile);
        }
        let no_profile = || SettingsError("planner_plugins must name at least one profile".into());
        let first = profiles.first().ok_or_else(no_profile)?;

        let outline_of = |profile: &Profile, has_own_radius: bool| -> Result<Corners> {
            let corners =
                Some(profile.body.padded_corners()?).filter(|corners| !corners.is_empty());
            let given = corners.or_else(|| nav2.round_body.clone()).filter(|_| !has_own_radius);
            Ok(given.unwrap_or_else(|| footprint::round(profile.costmap.radius)))
        };
        let mut robots = Vec::new();
        for name in &node.robots {
            let frame =
                reader.text(&key(name, "frame"), &format!("{name}/{}", node.robot_frame))?;
            let profile = profile(reader, name, first.clone())?;
            let has_own_radius =
                reader.has(&key(name, "radius")) && profile.costmap.outline().is_none();
            let outline = outline_of(&profile, has_own_radius)?;
            robots.push(Robot { name: name.clone(), frame, profile, outline });
        }
        if robots.is_empty() {
            let outline = outline_of(first, false)?;
            let frame = node.robot_frame.clone();
            robots.push(Robot { name: String::new(), frame, profile: first.clone(), outline });
        }
        for profile in profiles.iter().chain(robots.iter().map(|robot| &robot.profile)) {
            for warning in warnings(profile)? {
                let notice = (Level::Warn, warning);
                if !notices.contains(&notice) {
                    notices.push(notice);
                }
            }
        }
        Ok(Self { profiles, robots, footprint: base.body.padded_corners()?, notices })
    }
}

/// The padded footprint of a profile that plans it as the disc that encloses it.
pub(crate) fn encloses_its_footprint(profile: &Profile) -> Option<Corners> {
    let is_enclosed = profile.costmap.outline().is_none() && !profile.body.has_radius();
    profile.body.padded_corners().ok().filter(|corners| is_enclosed && !corners.is_empty())
}

fn warnings(profile: &Profile) -> Result<Vec<String>> {
    let Profile { name, costmap, body, .. } = profile;
    let enclosing = footprint::enclosing_radius(&body.padded_corners()?);
    let mut warnings = Vec::new();
    if let Some(corners) = encloses_its_footprint(profile) {
        let remedy =
            body.flaw.as_deref().unwrap_or("set `drive` to `differential` to plan for its shape");
        warnings.push(format!(
            "the footprint is planned as the disc that encloses it, so gaps under {:.2} m are refused \
             although the robot is {:.2} m wide; {remedy}",
            2.0 * enclosing,
            footprint::width(&corners)
        ));
    }
    if body.padding != 0.0 && enclosing == 0.0 && !body.is_lenient {
        warnings
            .push("footprint_padding is not used without a footprint; add it to `radius`".into());
    }
    if body.padding < 0.0 {
        warnings.push(
            "footprint_padding is negative, so paths are planned for less than the whole robot"
                .into(),
        );
    }
    if costmap.outline().is_some() && body.has_radius() {
        warnings.push("`radius` is not used, since the robot steers and has a footprint".into());
    }
    if costmap.radius < enclosing {
        warnings.push(format!(
            "the radius of `{name}` is {} m, which does not cover the footprint's corners at {enclosing:.3} m",
            costmap.radius
        ));
    }
    if costmap.objective == Objective::Safe && costmap.reach() <= costmap.disc_radius() {
        warnings.push(format!(
            "the inflation_radius of `{name}` does not reach past the robot, so its paths hug obstacles"
        ));
    }
    Ok(warnings)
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
    let mut profile = reader.rows(name, planner_rows(), defaults)?;
    let settled =
        profile.body.settle(&mut profile.costmap, |option| reader.has(&key(name, option)));
    settled.map_err(|error| {
        if name.is_empty() { error } else { SettingsError(format!("{name}: {error}")) }
    })?;
    reader.in_effect.insert(key(name, "radius"), Value::Float(profile.costmap.radius));
    Ok(profile)
}
