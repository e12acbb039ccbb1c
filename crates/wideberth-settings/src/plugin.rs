//! The settings of a planner plugin, whose layers Nav2 runs.

use wideberth_core::Unknown;

use crate::footprint;
use crate::nav2;
use crate::options::{Kind, NODE, Scope, planner_rows};
use crate::reader::key;
use crate::settings::Settings;
use crate::value::{Level, Parameters, Result, Value};

/// Those of the node's own options that a plugin has too.
const OF_THE_NODE: [&str; 2] = ["zones", "landmark_budget_mb"];

/// What a running costmap of Nav2's says of the robot.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CostmapRobot {
    /// The corners without padding. Nav2's polygon for a round robot counts as a disc.
    pub footprint: Vec<[f64; 2]>,
    /// The margin around them.
    pub padding: f64,
    /// The radius and the cost scaling factor of its inflation layer, if it has one.
    pub inflation: Option<[f64; 2]>,
}

impl CostmapRobot {
    /// The costmap's parameters that would give this robot.
    fn parameters(&self) -> Parameters {
        let body = match footprint::radius_of_round(&self.footprint) {
            Some(radius) => ("robot_radius", Value::Float(radius)),
            None => ("footprint", Value::Text(format!("{:?}", self.footprint))),
        };
        let mut layers = vec!["static_layer".into()];
        let mut keys = vec![
            body,
            ("footprint_padding", Value::Float(self.padding)),
            // A costmap that does not track unknown space holds none.
            ("track_unknown_space", Value::Bool(true)),
        ];
        if let Some([radius, scaling]) = self.inflation {
            layers.push("inflation_layer".into());
            keys.push(("inflation_layer.inflation_radius", Value::Float(radius)));
            keys.push(("inflation_layer.cost_scaling_factor", Value::Float(scaling)));
        }
        keys.push(("plugins", Value::List(layers)));
        keys.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }
}

/// The name, the help and the kind of each option that a plugin takes.
pub fn plugin_options() -> impl Iterator<Item = (&'static str, &'static str, Kind)> {
    let planner = planner_rows().filter(|row| row.scope != Scope::Offline);
    let node =
        NODE.iter().flat_map(|(_, rows)| *rows).filter(|row| OF_THE_NODE.contains(&row.name));
    planner
        .map(|row| (row.name, row.help, row.kind()))
        .chain(node.map(|row| (row.name, row.help, row.kind())))
}

/// The settings of the plugin `name`, with one profile. `given` holds the keys under that name:
/// our options, and whatever the planner before it had.
pub fn plugin_settings(name: &str, given: &Parameters, robot: &CostmapRobot) -> Result<Settings> {
    let options = || plugin_options().map(|(option, ..)| option);
    let is_ours = |option: &str| options().any(|ours| ours == option);
    let mut own: Parameters = given
        .iter()
        .map(|(option, value)| {
            (if is_ours(option) { option.clone() } else { key(name, option) }, value.clone())
        })
        .collect();
    own.insert("nav2".into(), Value::Bool(true));
    own.insert("planner_plugins".into(), Value::List(vec![name.into()]));
    own.remove(&key(name, "plugin"));
    own.extend(former_planner(given).map(|class| (key(name, "plugin"), class.into())));

    let mut settings = Settings::new(own, robot.parameters())?;
    // Nobody wrote that class, so nobody is told that it is not honoured.
    let of_the_class = nav2::note_on(&key(name, "plugin"));
    settings.notices.retain(|notice| Some(notice) != of_the_class.as_ref());
    let planned = settings.profiles[0].costmap;
    if let Some(radius) = footprint::radius_of_round(&robot.footprint)
        && planned.outline().is_none()
        && planned.radius < radius
    {
        let text = format!(
            "the radius of `{name}` is {} m, which does not cover the costmap's robot of {radius} m",
            planned.radius
        );
        settings.notices.push((Level::Warn, text));
    }
    if planned.unknown == Unknown::Obstacle
        && matches!(given.get("unknown"), Some(Value::Text(text)) if text.eq_ignore_ascii_case("avoid"))
    {
        let text = "`unknown: avoid` is not used, since `allow_unknown` is false";
        settings.notices.push((Level::Warn, text.into()));
    }
    for option in given.keys().filter(|option| !is_ours(option) && !is_of_nav2(option)) {
        let hint = wideberth_map::did_you_mean(option, options());
        if !hint.is_empty() {
            settings.notices.push((Level::Warn, format!("there is no option `{option}`{hint}")));
        }
    }
    Ok(settings)
}

/// The class is now ours, so only the keys that are left tell that the robot steers.
fn former_planner(given: &Parameters) -> Option<&'static str> {
    let is_steered = |model: &Value| {
        ["DUBIN", "REEDS_SHEPP"]
            .iter()
            .any(|name| matches!(model, Value::Text(text) if text.eq_ignore_ascii_case(name)))
    };
    if given.contains_key("lattice_filepath") || given.contains_key("allow_reverse_expansion") {
        return Some("SmacPlannerLattice");
    }
    let is_hybrid = given.contains_key("minimum_turning_radius")
        || given.get("motion_model_for_search").is_some_and(is_steered);
    is_hybrid.then_some("SmacPlannerHybrid")
}

/// Whether a key of Nav2's planners only looks like a misspelt option.
fn is_of_nav2(option: &str) -> bool {
    let is_a_price = option.ends_with("_penalty") || option == "cost_travel_multiplier";
    is_a_price || option.contains('.') || ["allow_unknown", "use_astar"].contains(&option)
}
