//! The settings of a planner plugin, whose layers Nav2 runs. They are read as the node reads them.

use crate::footprint;
use crate::given::Given;
use crate::nav2::{self, OF_THE_NODE, PLUGIN_CLASS};
use crate::options::{Kind, NODE, Scope, planner_rows};
use crate::reader::key;
use crate::settings::Settings;
use crate::value::{Level, Parameters, Result, SettingsError, Value, unused_key};

/// The node's own inputs, which in the plugin only a layer of Nav2's can be.
const ONLY_THE_NODES: [&str; 5] =
    ["keep_out", "keep_out_topic", "filter_info_topics", "observation_sources", "layers"];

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
    /// The parameters of the costmap, with this robot in place of the one that it began with.
    fn among(&self, costmap: &Parameters) -> Parameters {
        let mut keys = if costmap.is_empty() { self.bare_costmap() } else { costmap.clone() };
        keys.insert("footprint_padding".into(), Value::Float(self.padding));
        match footprint::radius_of_round(&self.footprint) {
            Some(radius) => {
                keys.insert("robot_radius".into(), Value::Float(radius));
                keys.remove("footprint");
            }
            None => {
                drop(keys.insert("footprint".into(), Value::Text(format!("{:?}", self.footprint))))
            }
        }
        keys
    }

    /// For a caller that gives only the cells: a costmap with no input to wait for.
    fn bare_costmap(&self) -> Parameters {
        let [radius, scaling] = self.inflation.unwrap_or_default();
        let keys = [
            ("plugins", "inflation_layer".into()),
            ("inflation_layer.enabled", Value::Bool(self.inflation.is_some())),
            ("inflation_layer.inflation_radius", Value::Float(radius)),
            ("inflation_layer.cost_scaling_factor", Value::Float(scaling)),
            // A costmap that does not track unknown space holds none.
            ("track_unknown_space", Value::Bool(true)),
        ];
        keys.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }
}

/// The name, the help and the kind of each option that a plugin takes.
pub fn plugin_options() -> impl Iterator<Item = (&'static str, &'static str, Kind)> {
    let is_offered =
        |name, scope| OF_THE_NODE.contains(&name) || ![Scope::Offline, Scope::Map].contains(&scope);
    let planner = planner_rows().filter(move |row| is_offered(row.name, row.scope));
    let node =
        NODE.iter().flat_map(|(_, rows)| *rows).filter(|row| OF_THE_NODE.contains(&row.name));
    planner
        .map(|row| (row.name, row.help, row.kind()))
        .chain(node.map(|row| (row.name, row.help, row.kind())))
}

/// Refuses the parameters of Nav2's costmap if one is wrong or misspelt. Those that the planner
/// server has too came under a wildcard, and may be meant for any node.
pub fn check_costmap(given: &Given) -> Result<()> {
    let mut costmap = given.costmap.clone();
    costmap.retain(|name, value| given.own.get(name) != Some(value));
    nav2::translate(&costmap, &Parameters::new()).map(drop)
}

/// The settings of the plugin `name`, with one profile. `keys` are those under that name: our
/// options, and whatever the planner before it had. `nav2` holds the parameters of the planner
/// server as `own`, and those of the nodes around it.
pub fn plugin_settings(
    name: &str,
    keys: &Parameters,
    nav2: &Given,
    robot: &CostmapRobot,
) -> Result<Settings> {
    let is_ours = |option: &str| plugin_options().any(|(ours, ..)| ours == option);
    let is_set = |value: &Value| !matches!(value, Value::Text(text) if text.is_empty());
    for option in ONLY_THE_NODES {
        if keys
            .get(option)
            .or(nav2.own.get(option).filter(|_| !nav2.costmap.contains_key(option)))
            .is_some_and(is_set)
        {
            return Err(SettingsError(format!(
                "`{option}` is a parameter of the node alone; give Nav2's costmap a layer or a filter for it"
            )));
        }
    }
    let mut given = Given { costmap: robot.among(&nav2.costmap), ..nav2.clone() };
    // Of the server's own keys, those of other plugins do not count, nor those that a wildcard also gives the costmap.
    given.own.retain(|option, _| {
        !option.contains('.')
            && (is_ours(option)
                || !nav2.costmap.contains_key(option) && !Settings::has_parameter(option))
    });
    given.own.retain(|option, value| {
        option != "footprint" && option != "footprint_padding"
            || nav2.costmap.get(option) != Some(value)
    });
    given.own.extend(keys.iter().map(|(option, value)| (key(name, option), value.clone())));
    given.own.insert("nav2".into(), Value::Bool(true));
    given.own.insert("planner_plugins".into(), Value::List(vec![name.into()]));
    given.own.insert(key(name, "plugin"), PLUGIN_CLASS.into());

    let mut settings = Settings::from_given(given)?;
    if let Some(mask) = settings.wiring.keep_out.as_ref().filter(|_| settings.filters.is_empty()) {
        return Err(SettingsError(format!(
            "the site has the keep-out mask {}; give Nav2's costmap a filter for it, or draw it as zones",
            mask.display()
        )));
    }
    // Nav2 runs the layers itself, and has its own use for the keys of its nodes.
    settings.notices = settings.profile_notices();
    settings.unusable.clear();
    let is_given = |unused: &String| {
        keys.keys().any(|option| *unused == unused_key("planner_server", &key(name, option)))
    };
    settings.unused_keys.retain(is_given);
    for option in keys.keys().filter(|option| !is_ours(option) && !is_of_nav2(option)) {
        let hint = wideberth_map::did_you_mean(option, plugin_options().map(|(option, ..)| option));
        if !hint.is_empty() {
            settings.notices.push((Level::Warn, format!("there is no option `{option}`{hint}")));
        }
    }
    Ok(settings)
}

/// Whether a key of Nav2's planners only looks like a misspelt option.
fn is_of_nav2(option: &str) -> bool {
    let is_a_price = option.ends_with("_penalty") || option == "cost_travel_multiplier";
    is_a_price
        || option.contains('.')
        || ["allow_unknown", "use_astar", "minimum_turning_radius"].contains(&option)
}
