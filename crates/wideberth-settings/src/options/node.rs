//! The options of the node as a whole.

use std::time::Duration;

use crate::row::Scope::AtStart;
use crate::row::{LARGE, Section, rows};

/// The node's own parameters, each in the field of its name. The manual's reference describes them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field has its help in the table below")]
pub struct NodeOptions {
    pub(crate) robot_frame: String,
    pub(crate) global_frame: String,
    pub(crate) planner_plugins: Vec<String>,
    pub(crate) graded: bool,
    pub(crate) unknown_value: Option<f64>,
    pub(crate) footprint_clearing: bool,
    pub(crate) rolling_window: bool,
    pub(crate) width: f64,
    pub(crate) height: f64,
    pub(crate) resolution: f64,
    pub(crate) origin_x: f64,
    pub(crate) origin_y: f64,
    pub replan_period: Option<Duration>,
    pub transform_tolerance: Duration,
    pub max_transform_age: Option<Duration>,
    pub costmap_update_timeout: Duration,
    pub(crate) publish_frequency: f64,
    pub publish_explored: bool,
    pub(crate) map_topic: String,
    pub(crate) map_file: String,
    pub(crate) costmap_topic: String,
    pub(crate) keep_out: String,
    pub(crate) keep_out_topic: String,
    pub(crate) filter_info_topics: Vec<String>,
    pub(crate) cost_mask: String,
    pub(crate) zones: String,
    pub optional_inputs: Vec<String>,
    pub(crate) layers: Vec<String>,
    pub(crate) observation_sources: Vec<String>,
    pub(crate) robots: Vec<String>,
    pub coordinate: bool,
    pub traffic_margin: f64,
    pub release_distance: f64,
    pub(crate) use_sim_time: bool,
    pub(crate) nav2: bool,
    pub autostart_node: bool,
    pub subscribe_to_stamped_footprint: bool,
    pub(crate) bond_heartbeat_period: Option<Duration>,
    pub action_server_result_timeout: Duration,
}

impl Default for NodeOptions {
    fn default() -> Self {
        Self {
            robot_frame: "base_link".into(),
            global_frame: "map".into(),
            planner_plugins: vec!["GridBased".into()],
            graded: true,
            unknown_value: None,
            footprint_clearing: true,
            rolling_window: false,
            width: 0.0,
            height: 0.0,
            resolution: 0.05,
            origin_x: 0.0,
            origin_y: 0.0,
            replan_period: Some(Duration::from_secs(1)),
            transform_tolerance: Duration::from_millis(300),
            max_transform_age: Some(Duration::from_secs(5)),
            costmap_update_timeout: Duration::from_secs(1),
            publish_frequency: 1.0,
            publish_explored: false,
            map_topic: "map".into(),
            map_file: String::new(),
            costmap_topic: String::new(),
            keep_out: String::new(),
            keep_out_topic: String::new(),
            filter_info_topics: Vec::new(),
            cost_mask: String::new(),
            zones: String::new(),
            optional_inputs: Vec::new(),
            layers: Vec::new(),
            observation_sources: Vec::new(),
            robots: Vec::new(),
            coordinate: false,
            traffic_margin: 0.1,
            release_distance: 3.0,
            use_sim_time: false,
            nav2: false,
            autostart_node: false,
            subscribe_to_stamped_footprint: false,
            bond_heartbeat_period: Some(Duration::from_millis(100)),
            action_server_result_timeout: Duration::from_secs(10),
        }
    }
}

#[rustfmt::skip]
pub(crate) const NODE: [Section<NodeOptions>; 6] = [
    ("The robots", rows![NodeOptions:
        ("robot_frame", robot_frame, "The robot's frame in TF"),
        ("planner_plugins", planner_plugins, "The names of profiles, each of which may set the planner's options for itself"),
        ("robots", robots, "The names of a fleet's robots"),
        ("coordinate", coordinate, "Keep the `robots` off each other, and release their paths piece by piece").scope(AtStart),
        ("traffic_margin", traffic_margin, "With `coordinate`, how far a robot may be from its path, and stop short of its end").unit("m").range(0.01, 10.0).scope(AtStart),
        ("release_distance", release_distance, "With `coordinate`, the most of its path that is released ahead of a robot").unit("m").range(0.5, LARGE).scope(AtStart),
    ]),
    ("The map", rows![NodeOptions:
        ("global_frame", global_frame, "The frame of a window, and of a map that names none"),
        ("graded", graded, "Values under `lethal_threshold` are terrain costs; false makes them free"),
        ("unknown_value", unknown_value, "The map value that means unknown").range(-1.0, 100.0),
        ("map_topic", map_topic, "The map's topic. Updates are read from this name with `_updates` added").scope(AtStart),
        ("map_file", map_file, "A map to load and publish on `map_topic`, in place of listening there").scope(AtStart),
        ("costmap_topic", costmap_topic, "Plan on another node's costmap in place of a map; only its 100s are obstacles").scope(AtStart),
    ]),
    ("Layers and masks", rows![NodeOptions:
        ("layers", layers, "The names of layers, in the order in which they are combined").scope(AtStart),
        ("observation_sources", observation_sources, "The names of sensors that share one obstacle layer, after all others").scope(AtStart),
        ("footprint_clearing", footprint_clearing, "Forget sensed obstacles under the robot; false overrides every layer"),
        ("keep_out", keep_out, "A map file whose occupied cells are keep-out zones").scope(AtStart),
        ("keep_out_topic", keep_out_topic, "An OccupancyGrid topic whose occupied cells are keep-out zones").scope(AtStart),
        ("filter_info_topics", filter_info_topics, "Topics on which Nav2 announces the topic of a keep-out mask").scope(AtStart),
        ("cost_mask", cost_mask, "A map file whose values are terrain costs").scope(AtStart),
        ("zones", zones, "A zone file, which is read again whenever this is set; empty for none"),
        ("optional_inputs", optional_inputs, "The names or topics of layers, masks and sensors that goals do not wait for"),
    ]),
    ("A window in place of a map", rows![NodeOptions:
        ("rolling_window", rolling_window, "Keep the robot in the middle of a window that moves with it").scope(AtStart),
        ("width", width, "The window's extent along x. With 0 the costmap covers the map").unit("m"),
        ("height", height, "The window's extent along y").unit("m"),
        ("resolution", resolution, "The side of the window's cells").unit("m").range(1e-4, 1e4),
        ("origin_x", origin_x, "The x of the window's lower left corner, unless it rolls").unit("m").range(-LARGE, LARGE),
        ("origin_y", origin_y, "The y of the window's lower left corner, unless it rolls").unit("m").range(-LARGE, LARGE),
    ]),
    ("Time and memory", rows![NodeOptions:
        ("replan_period", replan_period, "How often a moving robot gets a new path; 0 is never").unit("s"),
        ("transform_tolerance", transform_tolerance, "How long a goal or a scan waits for its transform").unit("s"),
        ("max_transform_age", max_transform_age, "An older pose of the robot is refused as stale; 0 accepts any").unit("s"),
        ("costmap_update_timeout", costmap_update_timeout, "How long a goal waits for a costmap that is not current").unit("s"),
        ("publish_frequency", publish_frequency, "The most costmap messages in a second").unit("Hz").range(1e-3, 1e3),
        ("publish_explored", publish_explored, "Publish the cells that each search expands; every plan is then made afresh"),
        ("use_sim_time", use_sim_time, "Take the time from `/clock`").scope(AtStart),
    ]),
    ("Nav2", rows![NodeOptions:
        ("nav2", nav2, "Stand in for Nav2's planner server").scope(AtStart),
        ("subscribe_to_stamped_footprint", subscribe_to_stamped_footprint, "Take a new footprint as a PolygonStamped in place of a Polygon").scope(AtStart),
        ("autostart_node", autostart_node, "Become active without a lifecycle manager").scope(AtStart),
        ("bond_heartbeat_period", bond_heartbeat_period, "The time between heartbeats to the lifecycle manager; 0 is off").unit("s").scope(AtStart),
        ("action_server_result_timeout", action_server_result_timeout, "How long the result of a goal can be fetched").unit("s"),
    ]),
];
