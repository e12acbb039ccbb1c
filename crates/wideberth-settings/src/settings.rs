//! All that parameters decide, checked.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use wideberth_core::{Cause, CostmapOptions, Failure, Geometry, OccupancyGrid, Unknown, Zones};
use wideberth_layers::{LayerKind, LayerOptions, Layers, StaticOptions, Window};
use wideberth_map::MapFile;

use crate::given::Given;
use crate::layers::{Filter, Inputs, Layer, Source};
use crate::nav2::{self, CostmapFacts, Translated};
use crate::options::{NODE, NodeOptions, Profile, planner_rows};
use crate::parameters::ParameterFile;
use crate::reader::Reader;
use crate::robots::{Fleet, Robot, add_fleet_defaults, encloses_its_footprint};
use crate::site::{SITE, SiteFile, add_site};
use crate::value::{
    Level, Notices, Parameters, Result, SettingsError, Unusable, Value, unused_key,
};
use crate::wiring::{self, Wiring};
use crate::{footprint, spelling};

/// The masks that lie over a map file.
#[derive(Clone, Debug, Default)]
pub struct Masks {
    /// Its occupied cells are keep-out zones.
    pub keep_out: Option<OccupancyGrid>,
    /// Its values are terrain costs.
    pub costs: Option<OccupancyGrid>,
}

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
    /// What the user should hear once.
    pub notices: Vec<(Level, String)>,
    /// The keys of Nav2's that mean nothing here, each with its node.
    pub unused_keys: Vec<String>,
    /// What was configured and cannot be put in force, each with its remedy. No goal is planned without it.
    pub unusable: Vec<String>,
    of_profiles: Notices,
    /// The parameters that cannot change while the node runs.
    fixed: Parameters,
    help: std::collections::BTreeMap<String, &'static str>,
    given: Given,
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
        Self::from_given(Given { own, costmap: nav2_costmap, ..Given::default() })
    }

    /// Checks all that a user gave.
    pub fn from_given(mut given: Given) -> Result<Self> {
        let is_nav2 = Reader::new(&given.own).one("nav2", false)?;
        let mut own = given.own.clone();
        let mut translated = Translated::default();
        if is_nav2 {
            let unusable = nav2::lift_plugin_keys(&mut own)?;
            translated = nav2::translate(&given.costmap, &own)?;
            translated.unusable.extend(unusable);
        }
        let mut merged: Parameters =
            translated.own.clone().into_iter().chain(own.clone()).collect();
        let of_the_site = add_site(&mut merged, &mut given.site)?;
        add_fleet_defaults(&mut merged)?;
        let mut reader = Reader::new(&merged);
        let node =
            reader.rows("", NODE.iter().flat_map(|(_, rows)| *rows), NodeOptions::default())?;
        if node.coordinate && (node.nav2 || node.robots.is_empty()) {
            let name = if node.follow_path { "follow_path" } else { "coordinate" };
            let cause = format!(
                "`{name}` needs a list of `robots`, and a node of its own beside their Nav2"
            );
            return Err(SettingsError(cause));
        }
        if node.follow_path {
            reader
                .fixed
                .extend(merged.get("robots").map(|robots| ("robots".into(), robots.clone())));
        }
        let fleet = Fleet::read(&mut reader, &node, &translated, &given)?;
        let inputs =
            Inputs::read(&mut reader, &node, fleet.profiles[0].map, given.map_holds_costs)?;
        spelling::check(&reader, &own)?;
        let (unused, unknown) = note_unused(&mut reader, is_nav2);
        let of_profiles = [of_the_site, fleet.notices].concat();
        let unusable = [translated.unusable.clone(), inputs.unusable.clone()].concat();
        let mut settings = Self {
            wiring: Wiring::new(&node, &inputs),
            notices: [translated.notices.clone(), inputs.notices, of_profiles.clone(), unknown]
                .concat(),
            of_profiles,
            unused_keys: [translated.unused_keys.clone(), unused].concat(),
            unusable: Vec::new(),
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
            help: reader.help,
            given,
            translated,
        };
        settings.check_optional_inputs(&unusable)?;
        for Unusable { names, text } in unusable {
            if settings.is_optional(names.iter().map(String::as_str)) {
                settings.notices.push((Level::Info, format!("goals do not wait for {text}")));
            } else {
                settings
                    .notices
                    .push((Level::Error, format!("the node cannot plan without {text}")));
                settings.unusable.push(text);
            }
        }
        settings.window.iter().try_for_each(|window| settings.fit(&window.geometry))?;
        Ok(settings)
    }

    /// The settings in a parameter file for the node, or in Nav2's.
    pub fn from_file(path: &Path) -> std::result::Result<Self, wideberth_map::Error> {
        Self::from_file_with(path, |_| {})
    }

    /// The same, after `amend` has added to what the file gives.
    pub fn from_file_with(
        path: &Path,
        amend: impl FnOnce(&mut Given),
    ) -> std::result::Result<Self, wideberth_map::Error> {
        let file = ParameterFile::read(path)?;
        let settings = Given::in_file(&file, &Self::default().in_effect).and_then(|mut given| {
            amend(&mut given);
            Self::from_given(given)
        });
        settings.map_err(|cause| wideberth_map::Error::new(path, cause))
    }

    /// The settings of the node with the full name `node`. `nav2` is the default of that parameter.
    pub fn for_node(file: &ParameterFile, node: &str, nav2: bool) -> Result<Self> {
        Self::from_given(Given::for_node(file, node, nav2, &Self::default().in_effect)?)
    }

    /// These settings for a first map that comes from this file.
    pub fn for_map_file(&self, map: &MapFile) -> Result<Self> {
        Self::from_given(Given { map_holds_costs: map.holds_costs, ..self.given.clone() })
    }

    /// Whether `optional_inputs` holds one of the names that an input goes by.
    pub fn is_optional<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> bool {
        let is_listed =
            |name: &str| self.node.optional_inputs.iter().any(|listed| is_same_name(listed, name));
        names.into_iter().any(is_listed)
    }

    /// Whether it names a sensor, its topic or its layer.
    pub fn is_optional_source(&self, source: &Source) -> bool {
        self.is_optional([source.name.as_str(), &source.topic, &self.layers[source.layer].name])
    }

    /// The robot in whose namespace the topic of the sensor with this index lies.
    pub fn robot_of_source(&self, source: usize) -> Option<usize> {
        let topic = self.wiring.sources.get(source)?.topic.trim_start_matches('/');
        self.robots.iter().position(|robot| topic.starts_with(&robot.nav2_name("")))
    }

    /// The heights, in metres, at which a sensor's hits are obstacles.
    pub fn marked_heights(&self, source: &Source) -> RangeInclusive<f64> {
        let LayerKind::Obstacle(layer) = &self.layers[source.layer].options.kind else {
            return f64::MIN..=f64::MAX;
        };
        let own = &layer.sources[source.index].heights;
        layer.heights.start().max(*own.start())..=layer.heights.end().min(*own.end())
    }

    fn check_optional_inputs(&self, unusable: &[Unusable]) -> Result<()> {
        let maps = self.layers.iter().filter_map(|layer| layer.map_topic.as_ref());
        let known: Vec<String> = (self.layers.iter().map(|layer| layer.name.clone()))
            .chain(maps.flat_map(|topic| [topic.clone(), format!("{topic}_updates")]))
            .chain(
                self.filters
                    .iter()
                    .flat_map(|filter| [filter.name.clone(), filter.info_topic.clone()]),
            )
            .chain(self.wiring.keep_out_topic.clone())
            .chain(
                self.wiring
                    .sources
                    .iter()
                    .flat_map(|source| [source.name.clone(), source.topic.clone()]),
            )
            .chain(unusable.iter().flat_map(|input| input.names.clone()))
            .collect();
        let is_unknown = |listed: &&String| !known.iter().any(|name| is_same_name(listed, name));
        match self.node.optional_inputs.iter().find(is_unknown) {
            Some(name) => Err(SettingsError(format!(
                "optional_inputs names `{name}`, which is no layer, mask or sensor{}",
                wideberth_map::did_you_mean(name, &known)
            ))),
            None => Ok(()),
        }
    }

    /// Whether the node has a parameter of this name at the top level.
    pub(crate) fn has_parameter(name: &str) -> bool {
        NODE.iter().flat_map(|(_, rows)| *rows).any(|row| row.name == name)
            || planner_rows().any(|row| row.name == name)
    }

    /// The notices and the unused keys, each as a line for a log.
    pub fn log_lines(&self) -> Vec<(Level, String)> {
        let unused =
            self.unused_keys.iter().map(|key| (Level::Info, format!("{key} is not honoured")));
        self.notices.iter().cloned().chain(unused).collect()
    }

    /// The notices about the profiles.
    pub(crate) fn profile_notices(&self) -> Notices {
        self.of_profiles.clone()
    }

    /// What a parameter of the node or of its costmap means, and whether it can change while the node runs.
    pub fn help(&self, name: &str) -> String {
        let meaning =
            self.help.get(name).unwrap_or(&"A parameter of Nav2's, which is read as Nav2 reads it");
        let when =
            if self.fixed.contains_key(name) { " It is read only at the start." } else { "" };
        format!("{meaning}.{when}")
    }

    /// How Nav2's own costmap treats its cells, by its parameters.
    pub fn costmap_facts(&self) -> CostmapFacts {
        self.translated.facts
    }

    /// The parameters of Nav2's global costmap, with the defaults of those that are honoured.
    pub fn costmap_parameters(&self) -> Parameters {
        self.translated.read.clone().into_iter().chain(self.given.costmap.clone()).collect()
    }

    /// These settings with some parameters changed, as a running node may have them.
    pub fn changed(&self, changes: impl IntoIterator<Item = (String, Value)>) -> Result<Self> {
        let changes = known_among(changes, &self.in_effect)?;
        let mut given = self.given.clone();
        given.site.take_if(|_| changes.contains_key(SITE));
        let is_the_sites = |(name, value): &(&String, &Value)| {
            given.site.as_ref().is_some_and(|site| site.robot.contains_key(*name))
                && self.in_effect.get(*name) != Some(value)
        };
        if let Some((name, _)) = changes.iter().find(is_the_sites) {
            return Err(SettingsError(format!(
                "the site's `robot` sets `{name}`; change it there"
            )));
        }
        given.own.extend(changes.clone());
        // The value under the plugin's name would win over the new one.
        given.own.retain(|name, _| !nav2::is_lifted_to(name, &changes));
        self.check_fixed(Self::from_given(given)?, &changes)
    }

    fn with_costmap(&self, changes: &Parameters) -> Result<Self> {
        let mut given = self.given.clone();
        given.costmap.extend(changes.clone());
        Self::from_given(given)
    }

    /// [`Settings::changed`] for the parameters of Nav2's global costmap. A change that one of the node's own
    /// parameters would override is refused.
    pub fn changed_costmap(
        &self,
        changes: impl IntoIterator<Item = (String, Value)>,
    ) -> Result<Self> {
        let changes = known_among(changes, &self.costmap_parameters())?;
        let new = self.with_costmap(&changes)?;
        // The robot that is planned for always holds the costmap's.
        let is_overridden = |name: &&String| {
            !["radius", "footprint"].contains(&name.as_str())
                && new.translated.own.get(*name) != self.translated.own.get(*name)
        };
        if let Some(name) = self.given.own.keys().find(is_overridden) {
            return Err(SettingsError(format!(
                "the planner's own `{name}` overrides that; set it there"
            )));
        }
        if changes.contains_key("robot_radius") && new.translated.round_body.is_none() {
            return Err(SettingsError(
                "`footprint` overrides `robot_radius`; set it to \"[]\" first".into(),
            ));
        }
        self.check_fixed(new, &changes)
    }

    /// Changes a parameter that the node and Nav2's costmap both have, on the one that decides it.
    pub fn changed_either(&self, name: &str, value: Value) -> Result<Self> {
        let change = [(name.to_owned(), value)];
        if self.given.own.contains_key(name) || !self.translated.read.contains_key(name) {
            return self.changed(change);
        }
        let change = change.into();
        self.check_fixed(self.with_costmap(&change)?, &change)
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

    /// The file that the parameter `site` names.
    pub fn site(&self) -> Option<&Arc<SiteFile>> {
        self.given.site.as_ref()
    }

    /// The places and zones of the site, with what the zone file holds now.
    pub fn read_zones(&self) -> std::result::Result<Zones, wideberth_map::Error> {
        let of_the_site = self.site().map_or(Ok(Zones::default()), |site| site.read_rules())?;
        let is_the_sites = |path: &PathBuf| {
            let theirs = self.site().and_then(|site| site.zone_file.as_ref()?.canonicalize().ok());
            theirs.is_some() && theirs == path.canonicalize().ok()
        };
        let Some(path) = self.zone_file().filter(|path| !is_the_sites(path)) else {
            return Ok(of_the_site);
        };
        let all = of_the_site.joined(&wideberth_map::read_zones(&path)?);
        all.map_err(|cause| wideberth_map::Error::new(&path, cause))
    }

    /// A map file as the robot of `profile` sees it: with the first static layer's thresholds, the
    /// margin and the masks.
    pub fn compose_map(
        &self,
        map: &MapFile,
        masks: &Masks,
        profile: &Profile,
    ) -> Result<OccupancyGrid> {
        let of_a_map = |layer: &Layer| match layer.options.kind {
            LayerKind::Static(options) => Some(options),
            _ => None,
        };
        let mut reading = self.layers.iter().find_map(of_a_map).unwrap_or_default();
        reading.lethal_threshold = StaticOptions::default().lethal_threshold;
        let has_masks = masks.costs.is_some() || masks.keep_out.is_some();
        if !has_masks && profile.map == Default::default() && reading == Default::default() {
            return Ok(map.grid.clone());
        }
        reading.lethal_threshold = profile.map.threshold(map.holds_costs);
        map.grid.geometry().with_margin(profile.map.margin)?;
        let kinds = [LayerKind::Static(reading), LayerKind::Costs, LayerKind::KeepOut];
        let mut layers = Layers::new(&kinds.map(LayerOptions::new), None)?;
        layers.set_margin(profile.map.margin);
        layers.set_unknown_is_free(profile.costmap.unknown == Unknown::Free);
        let grids = [Some(map.values()), masks.costs.as_ref(), masks.keep_out.as_ref()];
        for (layer, grid) in grids.into_iter().enumerate() {
            if let Some(grid) = grid {
                layers.set_grid(layer, grid.clone());
            }
        }
        Ok(layers.compose().expect("a layer has a map"))
    }

    /// What the settings have to do with a failure, to follow its explanation. It may be empty.
    pub fn hint(&self, failure: &Failure) -> String {
        let about_size = failure.bottleneck.is_some()
            || failure.obstacle.as_ref().is_some_and(|obstacle| obstacle.distance > 0.0);
        let mut message = String::new();
        let profiles = self.profiles.iter().chain(self.robots.iter().map(|robot| &robot.profile));
        let mut alike =
            profiles.filter(|profile| about_size && profile.costmap.robot.radius == failure.radius);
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
        CostmapOptions::distinct(profiles.map(|profile| profile.costmap.clone()))
    }

    /// Refuses a map on which some radius spans too many cells, or that its margin makes too large.
    pub fn fit(&self, geometry: &Geometry) -> Result<()> {
        geometry.with_margin(self.profiles[0].map.margin)?;
        Ok(self
            .costmaps()
            .iter()
            .try_for_each(|options| options.validate_for(geometry.resolution()))?)
    }
}

/// A topic is the same with or without its first slash.
fn is_same_name(one: &str, other: &str) -> bool {
    one.trim_start_matches('/') == other.trim_start_matches('/')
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

/// Keys that the parameter files of a release may hold, and that nothing needs.
const RETIRED: [&str; 1] = ["landmark_budget_mb"];

/// Of the keys that nothing read, those of Nav2's, which can still be got and set, and a warning for each other.
fn note_unused(reader: &mut Reader<'_>, is_nav2: bool) -> (Vec<String>, Notices) {
    let (mut of_nav2, mut others) = (Vec::new(), Notices::new());
    for name in reader.unread().into_iter().filter(|name| !name.starts_with("qos_overrides.")) {
        if name.rsplit('.').next().is_some_and(|word| RETIRED.contains(&word)) {
            reader.in_effect.insert(name.into(), reader.given[name].clone());
            others.push((Level::Info, format!("`{name}` has no effect, and can be deleted")));
        } else if is_nav2 && nav2::is_harmless(name) {
            reader.in_effect.insert(name.into(), reader.given[name].clone());
            of_nav2.push(unused_key("planner_server", name));
        } else {
            others.push((
                Level::Warn,
                format!("ignored: {}", unknown_parameter(name, &reader.in_effect)),
            ));
        }
    }
    for (name, default) in nav2::UNUSED_DEFAULTS.into_iter().filter(|_| is_nav2) {
        reader.in_effect.entry(name.into()).or_insert(default);
    }
    (of_nav2, others)
}
