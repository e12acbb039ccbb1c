//! The parameters, with their defaults and ranges.

use std::path::PathBuf;
use std::time::Duration;

use wideberth_core::{CostmapOptions, Neighbours, PlanOptions, Unknown};

use super::reader::Reader;
use super::{
    Level, Parameters, Profile, Robot, Settings, SettingsError, Source, Wiring, footprint, nav2,
};

type Read<T> = Result<T, SettingsError>;

/// The largest length or time that a parameter may hold.
const LARGE: f64 = 1e6;

pub(super) fn settings(given: [Parameters; 2]) -> Read<Settings> {
    let (mut merged, mut notices) = (Parameters::new(), Vec::new());
    let is_nav2 = Reader::new(&given[0]).flag("nav2", false)?;
    if is_nav2 {
        (merged, notices) = nav2::translate(&given[1], &given[0])?;
    }
    merged.extend(given[0].clone());
    let reader = Reader::new(&merged);

    let padding = reader.number("footprint_padding", 0.0, 0.0, 100.0)?;
    let corners = footprint::pad(&footprint::parse(&reader.text("footprint", "")?)?, padding);
    let radius_from_footprint = !corners.is_empty() && !reader.has("radius");
    let mut defaults = Profile {
        name: String::new(),
        costmap: CostmapOptions::default(),
        plan: PlanOptions::default(),
    };
    (defaults.plan.tolerance, defaults.plan.timeout, defaults.plan.dense) =
        (0.5, Some(Duration::from_secs(5)), true);
    if radius_from_footprint {
        defaults.costmap.radius = footprint::enclosing_radius(&corners);
        notices.push((Level::Warn, format!(
            "the footprint is planned as the disc that encloses it, so gaps under {:.2} m are refused although the robot \
             is {:.2} m wide; set `radius` to override that",
            2.0 * defaults.costmap.radius,
            footprint::width(&corners)
        )));
    }
    let base = profile(&reader, "", &defaults)?;
    let named = reader.names("planner_plugins", &["GridBased"])?;
    let profiles =
        named.iter().map(|name| profile(&reader, name, &base)).collect::<Read<Vec<_>>>()?;
    let first = profiles
        .first()
        .ok_or_else(|| SettingsError("planner_plugins must name at least one profile".into()))?;

    let wiring = wiring(&reader)?;
    let frame = reader.text("robot_frame", "base_link")?;
    let mut robots = Vec::new();
    for name in &wiring.robots {
        let frame = reader.text(&format!("{name}.frame"), &format!("{name}/{frame}"))?;
        robots.push(Robot { name: name.clone(), frame, profile: profile(&reader, name, first)? });
    }
    if robots.is_empty() {
        robots.push(Robot { name: String::new(), frame, profile: first.clone() });
    }

    let lethal_threshold = reader.number("lethal_threshold", 100.0, 1.0, 100.0)?.ceil() as u8;
    let mut settings = Settings {
        global_frame: reader.text("global_frame", "map")?,
        publish_period: Duration::from_secs_f64(
            1.0 / reader.number("publish_frequency", 1.0, 1e-3, 1e3)?,
        ),
        lethal_threshold: if wiring.external_costmap { 100 } else { lethal_threshold },
        graded: reader.flag("graded", true)? && !wiring.external_costmap,
        footprint_clearing: reader.flag("footprint_clearing", true)?,
        publish_explored: reader.flag("publish_explored", false)?,
        transform_tolerance: seconds(&reader, "transform_tolerance", 0.3)?.unwrap_or_default(),
        max_transform_age: seconds(&reader, "max_transform_age", 5.0)?,
        replan_period: seconds(&reader, "replan_period", 1.0)?,
        landmark_budget: (reader.number("landmark_budget_mb", 256.0, 0.0, LARGE)? * 1e6) as usize,
        footprint: corners,
        radius_from_footprint,
        profiles,
        robots,
        wiring,
        notices,
        in_effect: Parameters::new(),
        given,
    };
    let unread = reader.unread();
    settings.in_effect = reader.in_effect.take();
    for name in unread.into_iter().filter(|name| !name.starts_with("qos_overrides.")) {
        settings.notices.push(match nav2::planner_note(name).filter(|_| is_nav2) {
            Some(note) => (Level::Info, note),
            None => {
                (Level::Warn, format!("ignored: {}", unknown_parameter(name, &settings.in_effect)))
            }
        });
    }
    Ok(settings)
}

pub(super) fn unknown_parameter(name: &str, known: &Parameters) -> String {
    format!("there is no parameter `{name}`{}", wideberth_map::did_you_mean(name, known.keys()))
}

/// A time, where 0 switches the thing off.
fn seconds(reader: &Reader<'_>, name: &str, default: f64) -> Read<Option<Duration>> {
    Ok(Some(Duration::from_secs_f64(reader.number(name, default, 0.0, LARGE)?))
        .filter(|time| !time.is_zero()))
}

/// The options under `name`, or at the top level for `""`. Those not given are as in `base`.
fn profile(reader: &Reader<'_>, name: &str, base: &Profile) -> Read<Profile> {
    let key =
        |option: &str| if name.is_empty() { option.to_owned() } else { format!("{name}.{option}") };
    let (mut costmap, mut plan) = (base.costmap, base.plan);
    costmap.radius = reader.number(&key("radius"), costmap.radius, 0.0, LARGE)?;
    costmap.objective = reader.choice(&key("objective"), costmap.objective)?;
    // Nav2's planners refuse unknown space by this name.
    if reader.has(&key("allow_unknown"))
        && !reader.flag(&key("allow_unknown"), true)?
        && costmap.unknown == Unknown::Avoid
    {
        costmap.unknown = Unknown::Obstacle;
    }
    costmap.unknown = reader.choice(&key("unknown"), costmap.unknown)?;
    let inflation = reader.number(
        &key("inflation_radius"),
        costmap.inflation_radius.unwrap_or(-1.0),
        -1.0,
        LARGE,
    )?;
    costmap.inflation_radius = (inflation >= 0.0).then_some(inflation);
    costmap.cost_scaling = reader.number(&key("cost_scaling"), costmap.cost_scaling, 0.0, 1e3)?;
    costmap.cost_weight = reader.number(&key("cost_weight"), costmap.cost_weight, 0.0, 100.0)?;
    costmap.terrain_weight =
        reader.number(&key("terrain_weight"), costmap.terrain_weight, 0.0, 100.0)?;
    costmap.unknown_cost = reader.number(&key("unknown_cost"), costmap.unknown_cost, 1.0, 100.0)?;
    plan.shape = reader.choice(&key("shape"), plan.shape)?;
    plan.algorithm = reader.choice(&key("algorithm"), plan.algorithm)?;
    let search = &mut plan.search;
    let neighbours = reader.number(
        &key("neighbours"),
        if search.neighbours == Neighbours::Four { 4.0 } else { 8.0 },
        4.0,
        8.0,
    )?;
    search.neighbours = neighbours
        .to_string()
        .parse()
        .map_err(|error| SettingsError(format!("{}: {error}", key("neighbours"))))?;
    search.heuristic = reader.choice(&key("heuristic"), search.heuristic)?;
    search.heuristic_weight =
        reader.number(&key("heuristic_weight"), search.heuristic_weight, 1.0, 100.0)?;
    search.step_costs = reader.choice(&key("step_costs"), search.step_costs)?;
    search.ties = reader.choice(&key("ties"), search.ties)?;
    plan.tolerance = reader.number(&key("tolerance"), plan.tolerance, 0.0, LARGE)?;
    plan.use_final_approach_orientation =
        reader.flag(&key("use_final_approach_orientation"), plan.use_final_approach_orientation)?;
    plan.leave_keep_out = reader.flag(&key("leave_keep_out"), plan.leave_keep_out)?;
    plan.explain = reader.flag(&key("explain"), plan.explain)?;
    plan.replan_margin = reader.number(&key("replan_margin"), plan.replan_margin, 0.0, 10.0)?;
    plan.timeout =
        seconds(reader, &key("timeout"), plan.timeout.unwrap_or_default().as_secs_f64())?;
    Ok(Profile { name: name.into(), costmap, plan })
}

fn wiring(reader: &Reader<'_>) -> Read<Wiring> {
    let optional = |name: &str| {
        Ok::<_, SettingsError>(Some(reader.text(name, "")?).filter(|text| !text.is_empty()))
    };
    let (map_topic, costmap_topic) = (reader.text("map_topic", "map")?, optional("costmap_topic")?);
    let sources = reader.names("observation_sources", &[])?;
    Ok(Wiring {
        nav2: reader.flag("nav2", false)?,
        use_sim_time: reader.flag("use_sim_time", false)?,
        external_costmap: costmap_topic.is_some(),
        map_topic: costmap_topic.unwrap_or(map_topic),
        map_file: optional("map_file")?.map(PathBuf::from),
        keep_out: optional("keep_out")?.map(PathBuf::from),
        cost_mask: optional("cost_mask")?.map(PathBuf::from),
        keep_out_topic: optional("keep_out_topic")?,
        filter_info_topics: reader.names("filter_info_topics", &[])?,
        sources: sources.iter().map(|name| source(reader, name)).collect::<Read<_>>()?,
        robots: reader.names("robots", &[])?,
        bond_period: seconds(reader, "bond_heartbeat_period", 0.1)?,
    })
}

fn source(reader: &Reader<'_>, name: &str) -> Read<Source> {
    let key = |option: &str| format!("{name}.{option}");
    let span = |least: &str, most: &str, default: f64, lowest: f64| {
        let least = reader.number(&key(least), 0.0, lowest, LARGE)?;
        Ok::<_, SettingsError>((least, reader.number(&key(most), default, least, LARGE)?))
    };
    let is_cloud = match reader.text(&key("data_type"), "LaserScan")?.as_str() {
        "LaserScan" => false,
        "PointCloud2" => true,
        other => {
            return Err(SettingsError(format!(
                "{} is {other:?}, but must be LaserScan or PointCloud2",
                key("data_type")
            )));
        }
    };
    Ok(Source {
        topic: reader.text(&key("topic"), name)?,
        is_cloud,
        marking: reader.flag(&key("marking"), true)?,
        clearing: reader.flag(&key("clearing"), true)?,
        inf_is_valid: reader.flag(&key("inf_is_valid"), true)?,
        obstacle_range: span("obstacle_min_range", "obstacle_max_range", 2.5, 0.0)?,
        raytrace_range: span("raytrace_min_range", "raytrace_max_range", 3.0, 0.0)?,
        height: span("min_obstacle_height", "max_obstacle_height", 2.0, -LARGE)?,
    })
}
