//! A planner's options, as its caller's texts and Nav2's costmap come to.

use wideberth_core::{Failure, Zones};
use wideberth_settings::options::{self, planner_rows};
use wideberth_settings::{
    CostmapRobot, Level, Parameters, Profile, Settings, Value, plugin_options, plugin_settings,
};

use crate::status::{Fault, Result};
use crate::types::Kind;

const ZONES: &str = "zones";
const TABLES: &str = "landmark_budget_mb";
/// In Nav2, these follow the costmap unless they are set.
const OF_THE_COSTMAP: [&str; 5] =
    ["radius", "footprint", "footprint_padding", "inflation_radius", "cost_scaling"];

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) profile: Profile,
    pub(crate) zones: Zones,
    given: Parameters,
    plugin: Option<Plugin>,
}

#[derive(Clone)]
struct Plugin {
    name: String,
    robot: CostmapRobot,
    settings: Settings,
}

/// An option, and its value unless Nav2's costmap decides that.
pub(crate) struct Described {
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    pub(crate) kind: Kind,
    pub(crate) value: Option<String>,
}

impl Options {
    pub(crate) fn for_nav2(name: &str) -> Result<Self> {
        let plugin = Plugin {
            name: name.into(),
            robot: CostmapRobot::default(),
            settings: Settings::default(),
        };
        Self { plugin: Some(plugin), ..Self::default() }.settled()
    }

    pub(crate) fn is_for_nav2(&self) -> bool {
        self.plugin.is_some()
    }

    /// These options with some set, or taken back.
    pub(crate) fn with(&self, texts: &[(&str, Option<&str>)]) -> Result<Self> {
        let mut new = self.clone();
        let mut changes = Parameters::new();
        for &(name, text) in texts {
            match text {
                Some(text) => drop(changes.insert(name.into(), value_of(name, text))),
                None if self.is_for_nav2() => drop(new.given.remove(name)),
                None => return Err(Fault::invalid(format!("the value of `{name}` is NULL"))),
            }
        }
        new.given.extend(changes.clone());
        if self.is_for_nav2() {
            new = new.settled()?;
        } else {
            changes.remove(ZONES);
            new.profile.apply(&changes)?;
            if new.profile.plan.search.corner_cutting {
                return Err(Fault::invalid("corner_cutting is only for the command line"));
            }
        }
        if texts.iter().any(|(name, _)| *name == ZONES) {
            new.zones = new.read_zones()?;
        }
        Ok(new)
    }

    /// These options for the robot of Nav2's costmap, if that has changed.
    pub(crate) fn with_robot(&self, robot: CostmapRobot) -> Result<Option<Self>> {
        let plugin = self.plugin.as_ref();
        let plugin = plugin
            .ok_or_else(|| Fault::invalid("a costmap needs `wideberth_planner_new_for_nav2`"))?;
        if plugin.robot == robot {
            return Ok(None);
        }
        Self { plugin: Some(Plugin { robot, ..plugin.clone() }), ..self.clone() }
            .settled()
            .map(Some)
    }

    fn settled(mut self) -> Result<Self> {
        if let Some(plugin) = &mut self.plugin {
            plugin.settings = plugin_settings(&plugin.name, &self.given, &plugin.robot)?;
            self.profile = plugin.settings.profiles[0].clone();
        }
        Ok(self)
    }

    fn read_zones(&self) -> Result<Zones> {
        let mut file = self.given.clone();
        file.retain(|name, _| name == ZONES);
        Ok(Settings::new(file, Parameters::new())?.read_zones()?)
    }

    /// The bytes for tables that are built in the background. Only a planner in Nav2 has any.
    pub(crate) fn table_budget(&self) -> usize {
        self.plugin
            .as_ref()
            .map_or(0, |plugin| (plugin.settings.node.landmark_budget_mb * 1e6) as usize)
    }

    pub(crate) fn notices(&self) -> &[(Level, String)] {
        self.plugin.as_ref().map_or(&[], |plugin| &plugin.settings.notices)
    }

    pub(crate) fn explain(&self, failure: &Failure) -> String {
        self.plugin
            .as_ref()
            .map_or_else(|| failure.to_string(), |plugin| plugin.settings.explain(failure))
    }

    pub(crate) fn describe(&self, index: usize) -> Option<Described> {
        let mut offered =
            plugin_options().filter(|(name, ..)| self.is_for_nav2() || *name != TABLES);
        let (name, help, kind) = offered.nth(index)?;
        let value = match planner_rows().find(|row| row.name == name) {
            _ if self.is_for_nav2() && OF_THE_COSTMAP.contains(&name) => {
                self.given.get(name).cloned()
            }
            Some(row) => Some(row.get(&self.profile)),
            None => {
                self.given.get(name).cloned().or_else(|| Settings::default().in_effect.remove(name))
            }
        };
        let kind = match (&value, kind) {
            (_, options::Kind::Flag) => Kind::Flag,
            (Some(Value::Float(_)), _) | (_, options::Kind::Number) => Kind::Number,
            _ => Kind::Text,
        };
        let text = |value| if let Value::Text(text) = value { text } else { value.to_string() };
        Some(Described { name, help, kind, value: value.map(text) })
    }
}

/// Text that spells a number is one, unless the option is a file's name.
fn value_of(name: &str, text: &str) -> Value {
    let number = text.parse().map(Value::Integer).or_else(|_| text.parse().map(Value::Float));
    number.ok().filter(|_| name != ZONES).unwrap_or_else(|| text.into())
}
