//! From parameters to profiles, and to the robots that use them.

use std::time::Duration;

use wideberth_core::{Drive, GoalHeading, Objective, Unknown};

use crate::body::{self, CostmapBody};
use crate::footprint::{self, Corners};
use crate::given::Given;
use crate::nav2::{self, Driving, Section, Translated};
use crate::options::{NodeOptions, Profile, planner_rows};
use crate::reader::{Reader, key};
use crate::row::LARGE;
use crate::value::{Level, Notices, Parameters, Result, SettingsError, Value};

/// Nav2's inflation is widened only up to this many metres past what the disc adds to the robot.
const WIDEST_BAND: f64 = 1.0;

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
    /// Whether it may be moved out of another's way while it has no goal.
    pub make_way: bool,
    /// Whether a Nav2 runs in its namespace, whose controller the node drives.
    pub has_nav2: bool,
}

impl Robot {
    /// The name of one of the node's topics for it, which keep clear of its Nav2's.
    pub fn topic(&self, name: &str) -> String {
        self.nav2_name(&if self.has_nav2 { format!("wideberth/{name}") } else { name.into() })
    }

    /// A name in its namespace.
    pub fn nav2_name(&self, name: &str) -> String {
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
        given: &Given,
    ) -> Result<Self> {
        let driving = Driving::read(&given.driving);
        let mut defaults = Profile::of_a_node();
        defaults.plan.tolerance_through_walls = node.nav2;
        defaults.plan.clears_drawn_outline = node.nav2;
        let ([distance, yaw], plan) = (driving.goal_tolerance, &mut defaults.plan);
        plan.arrival_distance = distance.unwrap_or(plan.arrival_distance);
        plan.yaw_tolerance = yaw.unwrap_or(plan.yaw_tolerance);
        let robot = &mut defaults.costmap.robot;
        robot.speed = driving.speed.unwrap_or(robot.speed);
        robot.turn_rate = driving.turn_rate.unwrap_or(robot.turn_rate);
        (robot.reverse_speed, robot.acceleration) = (driving.reverse_speed, driving.acceleration);
        defaults.body.in_costmap.clone_from(&nav2.body);
        defaults.body.pads_a_radius = nav2.body.is_none();
        let base = options_under(reader, "", defaults)?;
        let mut notices = Notices::new();
        let mut profiles = Vec::new();
        for name in &node.planner_plugins {
            let mut profile = Profile { name: name.clone(), ..base.clone() };
            if node.nav2 {
                take_defaults_of_former_planner(reader, &mut profile)?;
            }
            let mut profile = read_options(reader, name, profile)?;
            if node.nav2 {
                nav2::infer(reader, &mut profile, &driving, &mut notices)?;
            }
            profiles.push(settled(reader, profile)?);
        }
        let no_profile = || SettingsError("planner_plugins must name at least one profile".into());
        let first = profiles.first().ok_or_else(no_profile)?;

        let mut robots = Vec::new();
        for name in &node.robots {
            let frame =
                reader.text(&key(name, "frame"), &format!("{name}/{}", node.robot_frame))?;
            reader.help.insert(key(name, "frame"), "This robot's frame in TF");
            let profile = options_under(reader, name, first.clone())?;
            let make_way = reader.one(&key(name, "make_way"), node.make_way)?;
            reader.help.insert(
                key(name, "make_way"),
                "Whether this robot steps aside while it has no goal",
            );
            robots.push(Robot {
                name: name.clone(),
                frame,
                profile,
                outline: Vec::new(),
                make_way,
                has_nav2: node.follow_path,
            });
        }
        if robots.is_empty() {
            let (frame, profile) = (node.robot_frame.clone(), first.clone());
            robots.push(Robot {
                name: String::new(),
                frame,
                profile,
                outline: Vec::new(),
                make_way: false,
                has_nav2: false,
            });
        }
        for profile in profiles.iter_mut().chain(robots.iter_mut().map(|robot| &mut robot.profile))
        {
            profile.apply(&given.overrides)?;
            if let Some(doubt) = &profile.doubt {
                return Err(SettingsError(format!(
                    "it is unclear whether the robot steers: {doubt}; set `{}` to `differential` or \
                     `disc`, or to `car` with a `turning_radius`",
                    key(&profile.name, "drive")
                )));
            }
            widen_inflation(profile, nav2, given);
            for notice in notices_on(profile, node.nav2) {
                if !notices.contains(&notice) {
                    notices.push(notice);
                }
            }
        }
        for robot in &mut robots {
            let is_the_costmaps = !reader.has(&key(&robot.name, "radius")) || robot.name.is_empty();
            robot.outline = match (robot.profile.body.padded_corners(), &nav2.round_body) {
                (corners, _) if !corners.is_empty() => corners,
                (_, Some(round)) if is_the_costmaps => round.clone(),
                _ => footprint::round(robot.profile.costmap.robot.radius),
            };
        }
        Ok(Self { profiles, robots, footprint: base.body.padded_corners(), notices })
    }
}

/// What `follow_path` implies: coordination, and each robot's lidar unless sensors or layers are given.
pub(crate) fn add_fleet_defaults(parameters: &mut Parameters) -> Result<()> {
    let mut reader = Reader::new(parameters);
    if !reader.one("follow_path", false)? {
        return Ok(());
    }
    let robots = reader.names("robots", &[])?;
    let has_sensors = reader.has("observation_sources") || reader.has("layers");
    parameters.insert("coordinate".into(), Value::Bool(true));
    if !has_sensors {
        let source = |robot: &String| format!("{robot}_scan");
        let names = robots.iter().map(|robot| Value::Text(source(robot)));
        parameters.insert("observation_sources".into(), Value::List(names.collect()));
        for robot in &robots {
            parameters
                .entry(key(&source(robot), "topic"))
                .or_insert(Value::Text(format!("{robot}/scan")));
            // Without this, what a lidar saw on open floor would never be cleared.
            parameters.entry(key(&source(robot), "inf_is_valid")).or_insert(Value::Bool(true));
        }
    }
    Ok(())
}

/// The tolerance and the timeout that another planner's keys ask for.
fn take_defaults_of_former_planner(reader: &mut Reader<'_>, profile: &mut Profile) -> Result<()> {
    let section = Section { given: reader.given, name: &profile.name };
    if section.is_ours() {
        reader.text(&key(section.name, "plugin"), "")?;
    }
    if !reader.has("tolerance") {
        profile.plan.tolerance = section.default_tolerance().unwrap_or(profile.plan.tolerance);
    }
    let penalty = key(section.name, "reverse_penalty");
    if reader.has(&penalty) && !reader.has("reverse_cost") {
        profile.costmap.robot.reverse_cost = reader.one(&penalty, 0.0_f64)?.clamp(1.0, 1e4);
    }
    let mode = key(section.name, "goal_heading_mode");
    if reader.has(&mode) && !reader.has("goal_heading") {
        profile.plan.goal_heading = match reader.text(&mode, "")?.to_uppercase().as_str() {
            "DEFAULT" => GoalHeading::Exact,
            "BIDIRECTIONAL" => GoalHeading::Either,
            "ALL_DIRECTION" => GoalHeading::Any,
            other => {
                let cause = format!(
                    "{mode} is {other}, but must be DEFAULT, BIDIRECTIONAL or ALL_DIRECTION"
                );
                return Err(SettingsError(cause));
            }
        };
    }
    let limit = key(section.name, "max_planning_time");
    if reader.has(&limit) && !reader.has("timeout") {
        let seconds: f64 = reader.one(&limit, 0.0)?;
        if (f64::MIN_POSITIVE..=LARGE).contains(&seconds) {
            profile.plan.timeout = Some(Duration::from_secs_f64(seconds));
        }
    }
    Ok(())
}

/// Lets Nav2's inflation reach as far past the disc that is planned for as it does past the side of
/// Nav2's polygon.
fn widen_inflation(profile: &mut Profile, nav2: &Translated, given: &Given) {
    const OPTION: &str = "inflation_radius";
    let is_ours = [OPTION.into(), key(&profile.name, OPTION)]
        .iter()
        .any(|name: &String| given.own.contains_key(name))
        || given.overrides.contains_key(OPTION);
    if let (Some(CostmapBody::Polygon(corners)), Some(radius)) =
        (&nav2.body, profile.costmap.inflation_radius)
        && !is_ours
    {
        let inscribed = footprint::inscribed_radius(&footprint::pad(corners, profile.body.padding));
        let widening = (profile.costmap.robot.disc_radius() - inscribed).max(0.0);
        profile.costmap.inflation_radius =
            Some((radius + widening).min(radius.max(widening + WIDEST_BAND)));
    }
}

/// The padded footprint of a profile that plans it as the disc that encloses it.
pub(crate) fn encloses_its_footprint(profile: &Profile) -> Option<Corners> {
    let corners = profile.body.padded_corners();
    let is_enclosed = profile.costmap.robot.outline().is_none()
        && profile.costmap.robot.radius <= footprint::enclosing_radius(&corners);
    Some(corners).filter(|corners| is_enclosed && !corners.is_empty())
}

fn notices_on(profile: &Profile, is_in_nav2: bool) -> Notices {
    let Profile { name, costmap, body, .. } = profile;
    let mut notices = Notices::new();
    let mut warn = |text: String| notices.push((Level::Warn, text));
    if let Some(corners) = encloses_its_footprint(profile) {
        let remedy =
            body.flaw.as_deref().unwrap_or("set `drive` to `differential` to plan for its shape");
        warn(format!(
            "the footprint is planned as the disc that encloses it, so gaps under {:.2} m are refused \
             although the robot is {:.2} m wide; {remedy}",
            2.0 * costmap.robot.radius,
            footprint::width(&corners)
        ));
    }
    if body.padding < 0.0 {
        warn(
            "footprint_padding is negative, so paths are planned for less than the whole robot"
                .into(),
        );
    }
    if let Some(disagreement) = disagreement(profile) {
        warn(format!(
            "{disagreement}, so `{name}` plans for {}, which holds both",
            body::describe(costmap)
        ));
    }
    if costmap.objective == Objective::Safe && costmap.reach() <= costmap.robot.disc_radius() {
        warn(format!(
            "the inflation_radius of `{name}` does not reach past the robot, so its paths hug obstacles"
        ));
    }
    if is_in_nav2 && costmap.robot.steers() {
        notices.push((Level::Info, format!("`{name}` plans for {}", body::describe(costmap))));
    }
    notices
}

/// Which two settings give the robot different sizes, if any do.
fn disagreement(Profile { costmap, body, .. }: &Profile) -> Option<&'static str> {
    let own = footprint::parse(&body.footprint.0).unwrap_or_default();
    let is_below = |least: f64| body.radius.is_some_and(|radius| radius < least);
    match &body.in_costmap {
        Some(CostmapBody::Round(least)) if is_below(*least) => {
            Some("`radius` is less than the costmap's `robot_radius`")
        }
        Some(CostmapBody::Round(least))
            if !own.is_empty() && footprint::inscribed_radius(&own) < *least =>
        {
            Some("`footprint` does not hold the costmap's `robot_radius`")
        }
        Some(CostmapBody::Polygon(_)) if own != body.corners => {
            Some("`footprint` does not hold the costmap's")
        }
        _ if own.is_empty() => None,
        _ => body
            .radius
            .filter(|radius| costmap.robot.outline().is_none() || *radius != costmap.robot.radius)
            .map(|_| "there is both a `radius` and a `footprint`"),
    }
}

/// The options under `name`, or at the top level for `""`.
fn options_under(reader: &mut Reader<'_>, name: &str, defaults: Profile) -> Result<Profile> {
    let profile = read_options(reader, name, defaults)?;
    settled(reader, profile)
}

fn read_options(reader: &mut Reader<'_>, name: &str, defaults: Profile) -> Result<Profile> {
    let mut profile =
        reader.rows(name, planner_rows(), Profile { name: name.into(), ..defaults })?;
    // Nav2's planners choose by this name. Where it disagrees with `unknown`, the stricter holds.
    let allow_unknown = key(name, "allow_unknown");
    if reader.has(&allow_unknown) {
        let is_said = reader.has("unknown") || reader.has(&key(name, "unknown"));
        profile.costmap.unknown = match (reader.one(&allow_unknown, true)?, profile.costmap.unknown)
        {
            (false, _) => Unknown::Obstacle,
            (true, Unknown::Obstacle) if !is_said => Unknown::Avoid,
            (true, unknown) => unknown,
        };
    }
    Ok(profile)
}

/// Works out the body, and records what is in effect after all that was inferred.
fn settled(reader: &mut Reader<'_>, mut profile: Profile) -> Result<Profile> {
    let name = profile.name.clone();
    // Under Nav2, a profile's own keys or the controller may yet give a car its turning radius.
    let drive = profile.costmap.robot.drive;
    let is_incomplete = name.is_empty() && reader.has("nav2") && drive == Drive::Car;
    if is_incomplete {
        profile.costmap.robot.drive = Drive::Differential;
    }
    let settled =
        profile.body.settle(&mut profile.costmap, |option| reader.has(&key(&name, option)));
    profile.costmap.robot.drive = drive;
    settled.map_err(|error| {
        if name.is_empty() { error } else { SettingsError(format!("{name}: {error}")) }
    })?;
    for row in planner_rows() {
        reader.in_effect.entry(key(&name, row.name)).and_modify(|value| *value = row.get(&profile));
    }
    if let Some(radius) = profile.body.radius.filter(|_| profile.body.pads_a_radius) {
        reader.in_effect.insert(key(&name, "radius"), Value::Float(radius));
    }
    Ok(profile)
}
