//! From parameters to checked settings. The node and the command line read the same files.

mod footprint;
mod nav2;
mod parameters;
mod read;
mod reader;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use parameters::{ParameterFile, Parameters, Value};
use wideberth_core::{
    Cause, CostmapOptions, Failure, Geometry, Occupancy, OccupancyGrid, PlanOptions,
};

/// A parameter that cannot be used, and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub(crate) String);

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Good to know.
    Info,
    /// Something is not as the user wants it.
    Warn,
    /// Obstacles may go unseen, or input was refused.
    Error,
}

/// One way of planning, which a request chooses by its name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// Nav2's `planner_id`.
    pub name: String,
    /// The robot and the costs.
    pub costmap: CostmapOptions,
    /// How to plan.
    pub plan: PlanOptions,
}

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
}

impl Robot {
    /// The name of one of its topics.
    pub fn topic(&self, name: &str) -> String {
        if self.name.is_empty() { name.into() } else { format!("{}/{name}", self.name) }
    }
}

/// A topic with scans or point clouds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// The topic.
    pub topic: String,
    /// Whether it holds `PointCloud2`, not `LaserScan`.
    pub is_cloud: bool,
    pub(crate) marking: bool,
    pub(crate) clearing: bool,
    pub(crate) inf_is_valid: bool,
    pub(crate) obstacle_range: (f64, f64),
    pub(crate) raytrace_range: (f64, f64),
    pub(crate) height: (f64, f64),
}

/// What is fixed once the node runs: its topics, its files and its mode.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wiring {
    /// Whether it stands in for Nav2's planner server.
    pub nav2: bool,
    /// Whether time comes from `/clock`.
    pub use_sim_time: bool,
    /// The topic of the map, or of another node's costmap.
    pub map_topic: String,
    /// Whether that topic holds a costmap, which is already inflated.
    pub external_costmap: bool,
    /// A map to load and publish.
    pub map_file: Option<PathBuf>,
    /// A keep-out mask to load.
    pub keep_out: Option<PathBuf>,
    /// A cost mask to load.
    pub cost_mask: Option<PathBuf>,
    /// A topic with a keep-out mask.
    pub keep_out_topic: Option<String>,
    /// Topics on which Nav2 announces the topic of a keep-out mask.
    pub filter_info_topics: Vec<String>,
    /// The sensors.
    pub sources: Vec<Source>,
    /// The names of the fleet's robots.
    pub robots: Vec<String>,
    /// The time between heartbeats to Nav2's lifecycle manager, if there are any.
    pub bond_period: Option<Duration>,
}

/// All that parameters decide.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The ways of planning; at least one, and the first is the default.
    pub profiles: Vec<Profile>,
    /// At least one robot.
    pub robots: Vec<Robot>,
    /// What cannot change while the node runs.
    pub wiring: Wiring,
    /// The frame of a map that names none.
    pub global_frame: String,
    /// The padded footprint; empty for a round robot.
    pub footprint: Vec<[f64; 2]>,
    /// The least time between two costmap messages.
    pub publish_period: Duration,
    /// Every parameter with the value in effect.
    pub in_effect: Parameters,
    /// What the user should hear once: settings that are not honoured, or that cost something.
    pub notices: Vec<(Level, String)>,
    pub(crate) radius_from_footprint: bool,
    pub(crate) lethal_threshold: u8,
    pub(crate) graded: bool,
    pub(crate) footprint_clearing: bool,
    pub(crate) publish_explored: bool,
    pub(crate) transform_tolerance: Duration,
    pub(crate) max_transform_age: Option<Duration>,
    pub(crate) replan_period: Option<Duration>,
    pub(crate) landmark_budget: usize,
    /// The parameters of the node, and of Nav2's global costmap.
    given: [Parameters; 2],
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Parameters::new(), Parameters::new()).expect("the defaults are valid")
    }
}

impl Settings {
    /// Checks the node's own parameters, and those of Nav2's global costmap, over which they win.
    pub fn new(own: Parameters, nav2_costmap: Parameters) -> Result<Self, SettingsError> {
        read::settings([own, nav2_costmap])
    }

    /// The settings in a parameter file for the node, or in Nav2's.
    pub fn from_file(path: &Path) -> Result<Self, wideberth_map::Error> {
        let (file, error) =
            (ParameterFile::read(path)?, |cause| wideberth_map::Error::new(path, cause));
        let ours =
            |node: &String| node.ends_with("/wideberth") || node.ends_with("/planner_server");
        let mut nodes: Vec<String> = file.nodes().filter(ours).collect();
        nodes.dedup();
        let node = match &nodes[..] {
            [node] => node,
            [] if file.nodes().any(|node| node.ends_with('*')) => "/wideberth",
            [] => {
                return Err(error(
                    "has no parameters for `wideberth`, `planner_server` or `/**`".into(),
                ));
            }
            _ => {
                return Err(error(format!(
                    "has parameters for several planners ({}); keep one",
                    nodes.join(", ")
                )));
            }
        };
        let mut own = file.for_node(node);
        if node.ends_with("/planner_server") {
            own.entry("nav2".into()).or_insert(Value::Bool(true));
        }
        Self::new(own, file.for_node(&Self::costmap_node(node))).map_err(|cause| error(cause.0))
    }

    /// The full name of Nav2's global costmap beside the node `node`.
    pub fn costmap_node(node: &str) -> String {
        format!(
            "{}/global_costmap/global_costmap",
            node.rsplit_once('/').map_or("", |(namespace, _)| namespace)
        )
    }

    /// These settings with some parameters changed, as a running node may have them.
    pub fn changed(
        &self,
        changes: impl IntoIterator<Item = (String, Value)>,
    ) -> Result<Self, SettingsError> {
        let (changes, [mut own, costmap]): (Parameters, _) =
            (changes.into_iter().collect(), self.given.clone());
        if let Some(name) = changes.keys().find(|name| !self.in_effect.contains_key(*name)) {
            return Err(SettingsError(read::unknown_parameter(name, &self.in_effect)));
        }
        let names = changes.keys().cloned().collect::<Vec<_>>().join(", ");
        own.extend(changes);
        let changed = Self::new(own, costmap)?;
        if changed.wiring != self.wiring {
            return Err(SettingsError(format!("{names} can be set only when the node starts")));
        }
        Ok(changed)
    }

    /// Applies `lethal_threshold` and `graded` to a map as it arrived.
    pub fn interpret(&self, grid: &mut OccupancyGrid) {
        if self.lethal_threshold < 100 || !self.graded {
            grid.remap(|cell| match cell {
                Occupancy::Terrain(grade) if grade >= self.lethal_threshold => Occupancy::Occupied,
                Occupancy::Terrain(_) if !self.graded => Occupancy::Free,
                other => other,
            });
        }
    }

    /// A failure's explanation, and what the settings have to do with it.
    pub fn explain(&self, failure: &Failure) -> String {
        let disc = footprint::enclosing_radius(&self.footprint);
        let about_size = failure.bottleneck.is_some()
            || failure.obstacle.as_ref().is_some_and(|obstacle| obstacle.distance > 0.0);
        let mut message = failure.to_string();
        if about_size && self.radius_from_footprint && failure.radius == disc {
            message += &format!(
                ". The footprint is {:.2} m wide, but is planned as the disc of {:.2} m that encloses it; set `radius` to override that",
                footprint::width(&self.footprint),
                2.0 * disc
            );
        }
        if self.wiring.nav2 && failure.cause == Cause::UnknownSpace {
            message += " (in Nav2's terms, `allow_unknown: true`)";
        }
        message
    }

    /// The options of every costmap that is needed.
    pub(crate) fn costmaps(&self) -> Vec<CostmapOptions> {
        let profiles = self.profiles.iter().chain(self.robots.iter().map(|robot| &robot.profile));
        let mut distinct = Vec::new();
        for profile in profiles {
            if !distinct.contains(&profile.costmap) {
                distinct.push(profile.costmap);
            }
        }
        distinct
    }

    /// Refuses a map on which some radius spans too many cells.
    pub(crate) fn fit(&self, geometry: &Geometry) -> Result<(), wideberth_core::Error> {
        self.costmaps().iter().try_for_each(|options| options.validate_for(geometry.resolution()))
    }
}
