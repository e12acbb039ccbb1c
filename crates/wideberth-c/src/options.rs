//! A planner's options, as its caller's texts and Nav2's costmap come to.

use std::sync::Arc;

use wideberth_core::{Failure, Zones};
use wideberth_settings::options::{self, planner_rows};
use wideberth_settings::{
    CostmapRobot, Given, Level, Parameters, Profile, Settings, Value, check_costmap,
    plugin_options, plugin_settings,
};

use crate::inputs::{self, Wanted};
use crate::status::{Fault, Result};
use crate::types::{Kind, Node};

const ZONES: &str = "zones";
const SITE: &str = "site";
const ONLY_IN_NAV2: [&str; 2] = ["optional_inputs", SITE];
/// What `ros2 param dump` writes for a parameter that is not set, and ROS reads back as a text.
const NOT_SET: &str = "null";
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

#[derive(Clone, Default)]
struct Plugin {
    name: String,
    robot: CostmapRobot,
    nav2: Given,
    /// Whether `settings` and `wanted` follow from the above.
    is_settled: bool,
    settings: Settings,
    wanted: Vec<Wanted>,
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
        let plugin = Plugin { name: name.into(), ..Plugin::default() };
        let mut options = Self { plugin: Some(plugin), ..Self::default() };
        options.settle()?;
        Ok(options)
    }

    pub(crate) fn is_for_nav2(&self) -> bool {
        self.plugin.is_some()
    }

    /// These options with some set, or taken back.
    pub(crate) fn with(&self, texts: &[(&str, Option<&str>)]) -> Result<Self> {
        let mut new = self.clone();
        let mut changes = Parameters::new();
        for &(name, text) in texts {
            match text.filter(|&text| text != NOT_SET || !self.is_for_nav2()) {
                Some(text) => drop(changes.insert(name.into(), value_of(name, text))),
                None if self.is_for_nav2() => drop(new.given.remove(name)),
                None => return Err(Fault::invalid(format!("the value of `{name}` is NULL"))),
            }
        }
        new.given.extend(changes.clone());
        if let Some(plugin) = &mut new.plugin {
            plugin.is_settled = false;
            plugin.nav2.site.take_if(|_| texts.iter().any(|(name, _)| *name == SITE));
            new.settle()?;
        } else {
            changes.remove(ZONES);
            new.profile.apply(&changes)?;
            if new.profile.plan.search.corner_cutting {
                return Err(Fault::invalid("corner_cutting is only for the command line"));
            }
        }
        // The file may have changed under its name.
        if texts.iter().any(|(name, _)| *name == ZONES) {
            new.zones = new.read_zones()?;
        }
        Ok(new)
    }

    fn plugin_mut(&mut self) -> Result<&mut Plugin> {
        let refusal = || Fault::invalid("this call needs `wideberth_planner_new_for_nav2`");
        self.plugin.as_mut().ok_or_else(refusal)
    }

    /// Takes the robot of Nav2's costmap. [`Options::settle`] must follow.
    pub(crate) fn set_robot(&mut self, robot: CostmapRobot) -> Result<()> {
        let plugin = self.plugin_mut()?;
        plugin.is_settled &= plugin.robot == robot;
        plugin.robot = robot;
        Ok(())
    }

    /// Takes the parameters of one of Nav2's nodes. [`Options::settle`] must follow.
    pub(crate) fn set_parameters(
        &mut self,
        node: Node,
        texts: &[(&str, Option<&str>)],
    ) -> Result<()> {
        let plugin = self.plugin_mut()?;
        let known = match node {
            Node::Server => &mut plugin.nav2.own,
            Node::Costmap => &mut plugin.nav2.costmap,
            Node::Driving => &mut plugin.nav2.driving,
        };
        let set = texts
            .iter()
            .filter_map(|&(name, text)| Some((name, text.filter(|&text| text != NOT_SET)?)));
        let new: Parameters = set.map(|(name, text)| (name.into(), value_of(name, text))).collect();
        if std::mem::replace(known, new) != *known {
            plugin.is_settled = false;
            check_costmap(&plugin.nav2)?;
        }
        Ok(())
    }

    /// Works out what all that a planner in Nav2 was given comes to, if any of it has changed.
    pub(crate) fn settle(&mut self) -> Result<()> {
        let Some(plugin) = self.plugin.as_mut().filter(|plugin| !plugin.is_settled) else {
            return Ok(());
        };
        let settings = plugin_settings(&plugin.name, &self.given, &plugin.nav2, &plugin.robot)?;
        plugin.nav2.site = settings.site().cloned();
        let is_read_anew =
            settings.site().map(Arc::as_ptr) != plugin.settings.site().map(Arc::as_ptr);
        if is_read_anew || settings.zone_file() != plugin.settings.zone_file() {
            self.zones = settings.read_zones()?;
        }
        self.profile = settings.profiles[0].clone();
        plugin.wanted = inputs::wanted(&settings);
        plugin.settings = settings;
        plugin.is_settled = true;
        Ok(())
    }

    /// All that was decided for a planner in Nav2.
    pub(crate) fn settings(&self) -> Option<&Settings> {
        self.plugin.as_ref().map(|plugin| &plugin.settings)
    }

    pub(crate) fn wanted_inputs(&self) -> &[Wanted] {
        self.plugin.as_ref().map_or(&[], |plugin| &plugin.wanted)
    }

    fn read_zones(&self) -> Result<Zones> {
        if let Some(settings) = self.settings() {
            return Ok(settings.read_zones()?);
        }
        let mut file = self.given.clone();
        file.retain(|name, _| name == ZONES);
        Ok(Settings::new(file, Parameters::new())?.read_zones()?)
    }

    pub(crate) fn notices(&self) -> Vec<(Level, String)> {
        self.settings().map(Settings::log_lines).unwrap_or_default()
    }

    pub(crate) fn explain(&self, failure: &Failure) -> String {
        format!(
            "{failure}{}",
            self.settings().map(|settings| settings.hint(failure)).unwrap_or_default()
        )
    }

    pub(crate) fn describe(&self, index: usize) -> Option<Described> {
        let mut offered = plugin_options()
            .filter(|(name, ..)| self.is_for_nav2() || !ONLY_IN_NAV2.contains(name));
        let (name, help, kind) = offered.nth(index)?;
        let value = match planner_rows().find(|row| row.name == name) {
            _ if self.is_for_nav2() && OF_THE_COSTMAP.contains(&name) => {
                self.given.get(name).cloned()
            }
            Some(row) => Some(row.get(&self.profile)),
            None => match self.settings() {
                Some(settings) => settings.in_effect.get(name).cloned(),
                None => self
                    .given
                    .get(name)
                    .cloned()
                    .or_else(|| Settings::default().in_effect.remove(name)),
            },
        };
        let kind = match (&value, kind) {
            (_, options::Kind::Flag) => Kind::Flag,
            (Some(Value::Float(_)), _) | (_, options::Kind::Number) => Kind::Number,
            _ => Kind::Text,
        };
        Some(Described { name, help, kind, value: value.map(text_of) })
    }
}

fn text_of(value: Value) -> String {
    match value {
        Value::Text(text) => text,
        Value::List(items) => items.into_iter().map(text_of).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

/// Text that spells a number is one, unless the option is a file's name.
fn value_of(name: &str, text: &str) -> Value {
    let number = text.parse().map(Value::Integer).or_else(|_| text.parse().map(Value::Float));
    number.ok().filter(|_| name != ZONES && name != SITE).unwrap_or_else(|| text.into())
}
