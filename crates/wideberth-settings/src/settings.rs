//! All that parameters decide, checked.

use std::path::{Path, PathBuf};
use std::time::Duration;

use wideberth_core::layers::{LayerKind, LayerOptions, Layers, Window};
use wideberth_core::{Cause, CostmapOptions, Failure, Geometry, OccupancyGrid, Zones};

use crate::footprint;
use crate::layers::{Filter, Inputs, Layer};
use crate::nav2::{self, Translated};
use crate::options::{NODE, NodeOptions, Profile};
use crate::parameters::ParameterFile;
use crate::reader::{Reader, key};
use crate::robots::{Fleet, Robot, encloses_its_footprint};
use crate::value::{Level, Notices, Parameters, Result, SettingsError, Value};
use crate::wiring::{self, Wiring};

const COSTMAP_NODE: &str = "/global_costmap/global_costmap";

/// All that parameters decide.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The ways of planning; at least one, and the first is the default.
    pub profiles: Vec<Profile>,
    /// At least one robot.
    pub robots: Vec<Robot>,
    /// The maps and the layers of sensed obstacles, in their order.
    pub layers: Vec<Layer>,
    /// The keep-out filters, in the order of [`Wiring::filter_info_topics`].
    pub filters: Vec<Filter>,
    /// What the costmap covers, if that is not the map.
    pub window: Option<Window>,
    /// What the node is connected to.
    pub wiring: Wiring,
    /// The node's times and budgets.
    pub node: NodeOptions,
    /// The frame of a window, and of a map that names none.
    pub global_frame: String,
    /// The padded footprint; empty for a round robot.
    pub footprint: Vec<[f64; 2]>,
    /// The least time between two costmap messages.
    pub publish_period: Duration,
    /// Every parameter with the value in effect.
    pub in_effect: Parameters,
    /// What the user should hear once: settings that are not honoured, or that cost something.
    pub notices: Vec<(Level, String)>,
    /// The parameters that cannot change while the node runs.
    fixed: Parameters,
    own: Parameters,
    costmap: Parameters,
    translated: Translated,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Parameters::new(), Parameters::new()).expect("the defaults are valid")
    }
}

impl Settings {
    /// Checks the node's own parameters, and those of Nav2's global costmap, over which they win.
    pub fn new(own: Parameters, nav2_costmap: Parameters) -> Result<Self> {
        let is_nav2 = Reader::new(&own).one("nav2", false)?;
        let mut translated = Translated::default();
        if is_nav2 && nav2_costmap.is_empty() {
            let notice = "no parameters for global_costmap were found, so the node's own radius and sensors apply";
            translated.notices.push((Level::Warn, notice.into()));
        } else if is_nav2 {
            translated = nav2::translate(&nav2_costmap, &own)?;
        }
        let merged: Parameters = translated.own.clone().into_iter().chain(own.clone()).collect();
        let mut reader = Reader::new(&merged);
        let node =
            reader.rows("", NODE.iter().flat_map(|(_, rows)| *rows), NodeOptions::default())?;
        if node.coordinate && (node.nav2 || node.robots.is_empty()) {
            let cause =
                "`coordinate` needs a list of `robots`, and a node of its own beside their Nav2";
            return Err(SettingsError(cause.into()));
        }
        let fleet = Fleet::read(&mut reader, &node, &translated)?;
        let inputs = Inputs::read(&mut reader, &node)?;
        let unused = note_unused(&mut reader, is_nav2);
        let settings = Self {
            wiring: Wiring::new(&node, &inputs),
            notices: [translated.notices.clone(), fleet.notices, inputs.notices, unused].concat(),
            profiles: fleet.profiles,
            robots: fleet.robots,
            footprint: fleet.footprint,
            layers: inputs.layers,
            filters: inputs.filters,
            window: inputs.window,
            global_frame: node.global_frame.trim_start_matches('/').into(),
            publish_period: Duration::from_secs_f64(1.0 / node.publish_frequency),
            node,
            in_effect: reader.in_effect,
            fixed: reader.fixed,
            own,
            costmap: nav2_costmap,
            translated,
        };
        settings.window.iter().try_for_each(|window| settings.fit(&window.geometry))?;
        Ok(settings)
    }

    /// The settings in a parameter file for the node, or in Nav2's.
    pub fn from_file(path: &Path) -> std::result::Result<Self, wideberth_map::Error> {
        let file = ParameterFile::read(path)?;
        let settings = planner_in(&file)
            .and_then(|node| Self::for_node(&file, &node, node.ends_with("/planner_server")));
        settings.map_err(|cause| wideberth_map::Error::new(path, cause))
    }

    /// The settings of the node with the full name `node`. `nav2` is the default of that parameter.
    pub fn for_node(file: &ParameterFile, node: &str, nav2: bool) -> Result<Self> {
        let costmap_node = Self::costmap_node(node);
        let mut own = file.for_node(node);
        let mut costmap = file.for_node(&costmap_node);
        if nav2 {
            own.entry("nav2".into()).or_insert(Value::Bool(true));
        }
        if !Reader::new(&own).one("nav2", false)? {
            return Self::new(own, Parameters::new());
        }
        // A key under a wildcard reaches both nodes. It belongs to the one that knows it.
        let known = nav2::translate(&costmap, &own)?.read;
        let ours = Self::default().in_effect;
        let shared = file.shared(&costmap_node, node);
        costmap.retain(|name, _| known.contains_key(name) || !shared.contains(name));
        if costmap.keys().all(|name| shared.contains(name) && ours.contains_key(name)) {
            return Self::new(own, Parameters::new());
        }
        let shared = file.shared(node, &costmap_node);
        own.retain(|name, _| {
            !shared.contains(name) || !known.contains_key(name) || name == "use_sim_time"
        });
        Self::new(own, costmap)
    }

    /// The full name of Nav2's global costmap beside the node `node`.
    pub fn costmap_node(node: &str) -> String {
        format!("{}{COSTMAP_NODE}", node.rsplit_once('/').map_or("", |(namespace, _)| namespace))
    }

    /// The parameters of Nav2's global costmap, with the defaults of those that are honoured.
    pub fn costmap_parameters(&self) -> Parameters {
        self.translated.read.clone().into_iter().chain(self.costmap.clone()).collect()
    }

    /// These settings with some parameters changed, as a running node may have them.
    pub fn changed(&self, changes: impl IntoIterator<Item = (String, Value)>) -> Result<Self> {
        let changes = known_among(changes, &self.in_effect)?;
        let own = self.own.clone().into_iter().chain(changes.clone()).collect();
        self.check_fixed(Self::new(own, self.costmap.clone())?, &changes)
    }

    /// These settings with some options of the planner set in every profile and robot, as flags
    /// set them.
    pub fn overridden(&self, options: &Parameters) -> Result<Self> {
        let mut own = self.own.clone();
        for profile in self.profiles.iter().chain(self.robots.iter().map(|robot| &robot.profile)) {
            let mut changed = profile.clone();
            changed.apply(options)?;
            let named = |option: &str| key(&profile.name, option);
            if options.contains_key("radius") || options.contains_key("footprint") {
                own.retain(|name, _| *name != named("radius") && *name != named("footprint"));
                own.insert(named("drive"), changed.costmap.motion().name().into());
            }
            own.extend(options.iter().map(|(option, value)| (named(option), value.clone())));
        }
        Self::new(own, self.costmap.clone())
    }

    /// [`Settings::changed`] for the parameters of Nav2's global costmap. A change that one of the node's own
    /// parameters would override is refused.
    pub fn changed_costmap(
        &self,
        changes: impl IntoIterator<Item = (String, Value)>,
    ) -> Result<Self> {
        let changes = known_among(changes, &self.costmap_parameters())?;
        let costmap = self.costmap.clone().into_iter().chain(changes.clone()).collect();
        let new = Self::new(self.own.clone(), costmap)?;
        let is_changed =
            |name: &&String| new.translated.own.get(*name) != self.translated.own.get(*name);
        if let Some(name) = self.own.keys().find(is_changed) {
            return Err(SettingsError(format!(
                "the planner's own `{name}` overrides that; set it there"
            )));
        }
        if changes.contains_key("robot_radius") && !new.footprint.is_empty() {
            return Err(SettingsError(
                "`footprint` overrides `robot_radius`; set it to \"[]\" first".into(),
            ));
        }
        self.check_fixed(new, &changes)
    }

    /// Changes a parameter that the node and Nav2's costmap both have, on the one that decides it.
    pub fn changed_either(&self, name: &str, value: Value) -> Result<Self> {
        let change = [(name.to_owned(), value)];
        if self.own.contains_key(name) || !self.translated.read.contains_key(name) {
            return self.changed(change);
        }
        let costmap = self.costmap.clone().into_iter().chain(change.clone()).collect();
        self.check_fixed(Self::new(self.own.clone(), costmap)?, &change.into())
    }

    fn check_fixed(&self, new: Self, changes: &Parameters) -> Result<Self> {
        let moves_the_window = self.window.is_some() && new.global_frame != self.global_frame;
        if new.fixed != self.fixed
            || moves_the_window
            || new.window.is_some() != self.window.is_some()
        {
            let names = changes.keys().cloned().collect::<Vec<_>>().join(", ");
            return Err(SettingsError(format!("{names} can be set only when the node starts")));
        }
        Ok(new)
    }

    /// The file that the parameter `zones` names.
    pub fn zone_file(&self) -> Option<PathBuf> {
        wiring::file(&self.node.zones)
    }

    /// What that file holds now.
    pub fn read_zones(&self) -> std::result::Result<Zones, wideberth_map::Error> {
        self.zone_file().map_or(Ok(Zones::default()), wideberth_map::read_zones)
    }

    /// Gives a map's values the meaning that the first static layer gives them.
    pub fn interpret(&self, grid: &mut OccupancyGrid) {
        let map = self.layers.iter().find_map(|layer| match layer.options.kind {
            LayerKind::Static(options) => Some(options),
            _ => None,
        });
        if let Some(options) = map.filter(|options| *options != Default::default())
            && let Ok(mut alone) =
                Layers::new(&[LayerOptions::new(LayerKind::Static(options))], None)
        {
            alone.set_grid(0, grid.clone());
            *grid = alone.compose().expect("a layer has a map");
        }
    }

    /// A failure's explanation, and what the settings have to do with it.
    pub fn explain(&self, failure: &Failure) -> String {
        let about_size = failure.bottleneck.is_some()
            || failure.obstacle.as_ref().is_some_and(|obstacle| obstacle.distance > 0.0);
        let mut message = failure.to_string();
        let profiles = self.profiles.iter().chain(self.robots.iter().map(|robot| &robot.profile));
        let mut alike =
            profiles.filter(|profile| about_size && profile.costmap.radius == failure.radius);
        if let Some(corners) = alike.find_map(encloses_its_footprint) {
            message += &format!(
                ". The footprint is {:.2} m wide, but is planned as the disc of {:.2} m that encloses it; \
                 set `drive` to `differential` to plan for its shape",
                footprint::width(&corners),
                2.0 * failure.radius
            );
        }
        if self.wiring.nav2 && failure.cause == Cause::UnknownSpace {
            message += " (in Nav2's terms, `allow_unknown: true`)";
        }
        message
    }

    /// The options of every costmap that is needed.
    pub fn costmaps(&self) -> Vec<CostmapOptions> {
        let profiles = self.profiles.iter().chain(self.robots.iter().map(|robot| &robot.profile));
        CostmapOptions::distinct(profiles.map(|profile| profile.costmap))
    }

    /// Refuses a costmap on which some radius spans too many cells.
    pub fn fit(&self, geometry: &Geometry) -> Result<()> {
        Ok(self
            .costmaps()
            .iter()
            .try_for_each(|options| options.validate_for(geometry.resolution()))?)
    }
}

/// The full name of the one planner that a file is meant for.
fn planner_in(file: &ParameterFile) -> Result<String> {
    let is_planner =
        |node: &String| node.ends_with("/wideberth") || node.ends_with("/planner_server");
    let mut nodes: Vec<String> = file.nodes().filter(is_planner).collect();
    if nodes.is_empty() {
        let beside =
            |node: String| Some(format!("{}/planner_server", node.strip_suffix(COSTMAP_NODE)?));
        nodes.extend(file.nodes().filter_map(beside));
    }
    match &nodes[..] {
        [node] => Ok(node.clone()),
        [] if file.nodes().any(|node| node.ends_with('*')) => Ok("/wideberth".into()),
        [] => Err(SettingsError(
            "has no parameters for `wideberth`, `planner_server`, `global_costmap` or `/**`".into(),
        )),
        _ => Err(SettingsError(format!(
            "has parameters for several planners ({}); keep one",
            nodes.join(", ")
        ))),
    }
}

fn known_among(
    changes: impl IntoIterator<Item = (String, Value)>,
    known: &Parameters,
) -> Result<Parameters> {
    let changes: Parameters = changes.into_iter().collect();
    match changes.keys().find(|name| !known.contains_key(*name)) {
        Some(name) => Err(SettingsError(unknown_parameter(name, known))),
        None => Ok(changes),
    }
}

fn unknown_parameter(name: &str, known: &Parameters) -> String {
    format!("there is no parameter `{name}`{}", wideberth_map::did_you_mean(name, known.keys()))
}

/// Names the keys that nothing read. Those of Nav2's planner can still be got and set.
fn note_unused(reader: &mut Reader<'_>, is_nav2: bool) -> Notices {
    let mut notices = Notices::new();
    for name in reader.unread().into_iter().filter(|name| !name.starts_with("qos_overrides.")) {
        match nav2::note_on(name).filter(|_| is_nav2) {
            Some(notice) => {
                reader.in_effect.insert(name.into(), reader.given[name].clone());
                notices.push(notice);
            }
            None => notices.push((
                Level::Warn,
                format!("ignored: {}", unknown_parameter(name, &reader.in_effect)),
            )),
        }
    }
    for (name, default) in nav2::UNUSED_DEFAULTS.into_iter().filter(|_| is_nav2) {
        reader.in_effect.entry(name.into()).or_insert(default);
    }
    notices
}
