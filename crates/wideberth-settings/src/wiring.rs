//! The node's topics, its files and its mode.

use std::path::PathBuf;
use std::time::Duration;

use crate::layers::{Inputs, Source};
use crate::options::NodeOptions;

/// What the node is connected to. None of its topics or files can change while it runs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wiring {
    /// Whether it stands in for Nav2's planner server.
    pub nav2: bool,
    /// Whether time comes from `/clock`.
    pub use_sim_time: bool,
    /// The topic of the first map, or of another node's costmap.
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

impl Wiring {
    pub(crate) fn new(node: &NodeOptions, inputs: &Inputs) -> Self {
        let first_map = inputs.layers.iter().find_map(|layer| layer.map_topic.clone());
        Self {
            nav2: node.nav2,
            use_sim_time: node.use_sim_time,
            map_topic: first_map.unwrap_or_else(|| node.map_topic.clone()),
            external_costmap: !node.costmap_topic.is_empty(),
            map_file: file(&node.map_file),
            keep_out: file(&node.keep_out),
            cost_mask: file(&node.cost_mask),
            keep_out_topic: Some(node.keep_out_topic.clone()).filter(|topic| !topic.is_empty()),
            filter_info_topics: inputs
                .filters
                .iter()
                .map(|filter| filter.info_topic.clone())
                .collect(),
            sources: inputs.sources.clone(),
            robots: node.robots.clone(),
            bond_period: node.bond_heartbeat_period,
        }
    }
}

/// No shell has seen the text of a parameter, so `~` is expanded here, as map_server does.
pub(crate) fn file(name: &str) -> Option<PathBuf> {
    match (name.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => Some(home.join(rest)),
        _ => (!name.is_empty()).then(|| name.into()),
    }
}
