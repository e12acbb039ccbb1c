//! All that a user gave, before it is checked: which of a file's sections are the planner's.

use std::path::Path;
use std::sync::Arc;

use crate::nav2;
use crate::parameters::ParameterFile;
use crate::reader::{Reader, key};
use crate::site::SiteFile;
use crate::value::{Parameters, Result, SettingsError, Value};

const COSTMAP_NODE: &str = "/global_costmap/global_costmap";

/// The parameters and options that [`Settings`](crate::Settings) are made from.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Given {
    /// The planner's own parameters.
    pub own: Parameters,
    /// Those of Nav2's global costmap.
    pub costmap: Parameters,
    /// Those of Nav2's controller server and velocity smoother, each under its node's name.
    pub driving: Parameters,
    /// Options of the planner that are set last in every profile, as flags set them.
    pub overrides: Parameters,
    /// Whether the first map is a file that says that its values are costs.
    pub map_holds_costs: bool,
    /// The file that the parameter `site` names, once it has been read.
    pub site: Option<Arc<SiteFile>>,
}

impl Given {
    /// What a file says to the one planner that it is meant for. `ours` are the node's parameters.
    pub(crate) fn in_file(file: &ParameterFile, ours: &Parameters) -> Result<Self> {
        let node = planner_in(file)?;
        Self::for_node(file, &node, node.ends_with("/planner_server"), ours)
    }

    /// What a file says to the node with the full name `node`. `nav2` is the default of that parameter.
    pub(crate) fn for_node(
        file: &ParameterFile,
        node: &str,
        nav2: bool,
        ours: &Parameters,
    ) -> Result<Self> {
        let mut own = file.for_node(node);
        if nav2 {
            own.entry("nav2".into()).or_insert(Value::Bool(true));
        }
        if !Reader::new(&own).one("nav2", false)? {
            return Ok(Self { own, ..Self::default() });
        }
        let mut driving = Parameters::new();
        for name in nav2::DRIVING_NODES {
            let parameters = file.for_node(&beside(node, &format!("/{name}")));
            driving
                .extend(parameters.into_iter().map(|(option, value)| (key(name, &option), value)));
        }
        // A key under a wildcard reaches both nodes. It belongs to the one that knows it.
        let costmap_node = Self::costmap_node(node);
        let mut costmap = file.for_node(&costmap_node);
        let shared = file.shared(&costmap_node, node);
        let known = nav2::keys_read(&costmap, &own)?;
        costmap.retain(|name, _| known.contains_key(name) || !shared.contains(name));
        if costmap.keys().all(|name| shared.contains(name) && ours.contains_key(name)) {
            return Ok(Self { own, driving, ..Self::default() });
        }
        let shared = file.shared(node, &costmap_node);
        own.retain(|name, _| {
            !shared.contains(name) || !known.contains_key(name) || name == "use_sim_time"
        });
        Ok(Self { own, costmap, driving, ..Self::default() })
    }

    /// Lets a parameter of the whole node name this file, whatever it or a profile's did.
    pub fn name_file(&mut self, parameter: &str, path: &Path) {
        self.own.retain(|name, _| name.split_once('.').is_none_or(|(_, key)| key != parameter));
        self.own.insert(parameter.into(), Value::Text(path.to_string_lossy().into()));
    }

    /// The full name of Nav2's global costmap beside the node `node`.
    pub fn costmap_node(node: &str) -> String {
        beside(node, COSTMAP_NODE)
    }
}

/// The full name of another node in the namespace of `node`. `other` begins with a slash.
fn beside(node: &str, other: &str) -> String {
    format!("{}{other}", node.rsplit_once('/').map_or("", |(namespace, _)| namespace))
}

/// The full name of the one planner that a file is meant for.
fn planner_in(file: &ParameterFile) -> Result<String> {
    let is_planner =
        |node: &String| node.ends_with("/wideberth") || node.ends_with("/planner_server");
    let mut nodes: Vec<String> = file.nodes().filter(is_planner).collect();
    if nodes.is_empty() {
        let server =
            |node: String| Some(format!("{}/planner_server", node.strip_suffix(COSTMAP_NODE)?));
        nodes.extend(file.nodes().filter_map(server));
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
