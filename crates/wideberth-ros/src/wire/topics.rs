use crate::settings::Settings;

/// What a topic means to the service. A number says which mask, sensor or robot it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// The whole map.
    Map,
    /// A rectangle of the map.
    MapUpdate,
    /// A keep-out mask.
    KeepOut(usize),
    /// A laser scan.
    Scan(usize),
    /// A point cloud.
    Cloud(usize),
    /// Transforms that change.
    Tf,
    /// Transforms that do not.
    TfStatic,
    /// Where a robot should go.
    Goal(usize),
    /// Where a robot is that TF does not know.
    InitialPose(usize),
    /// The robot's new outline.
    Footprint,
}

impl Topic {
    /// The type of its messages.
    pub fn message_type(self) -> &'static str {
        match self {
            Self::Map | Self::KeepOut(_) => "nav_msgs/msg/OccupancyGrid",
            Self::MapUpdate => "map_msgs/msg/OccupancyGridUpdate",
            Self::Scan(_) => "sensor_msgs/msg/LaserScan",
            Self::Cloud(_) => "sensor_msgs/msg/PointCloud2",
            Self::Tf | Self::TfStatic => "tf2_msgs/msg/TFMessage",
            Self::Goal(_) => "geometry_msgs/msg/PoseStamped",
            Self::InitialPose(_) => "geometry_msgs/msg/PoseWithCovarianceStamped",
            Self::Footprint => "geometry_msgs/msg/Polygon",
        }
    }
}

/// A topic that the service listens to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// Its name, before namespaces and remapping.
    pub name: String,
    /// What it means.
    pub topic: Topic,
}

/// Every topic that the service listens to under these settings.
pub fn inputs(settings: &Settings) -> Vec<Input> {
    let wiring = &settings.wiring;
    let mut all = vec![
        (wiring.map_topic.clone(), Topic::Map),
        (format!("{}_updates", wiring.map_topic), Topic::MapUpdate),
        ("tf".into(), Topic::Tf),
        ("tf_static".into(), Topic::TfStatic),
    ];
    all.extend(wiring.keep_out_topic.clone().map(|name| (name, Topic::KeepOut(0))));
    for (index, source) in wiring.sources.iter().enumerate() {
        all.push((
            source.topic.clone(),
            if source.is_cloud { Topic::Cloud(index) } else { Topic::Scan(index) },
        ));
    }
    if wiring.nav2 {
        // Under Nav2, `goal_pose` is the navigator's and `initialpose` is AMCL's.
        all.push(("global_costmap/footprint".into(), Topic::Footprint));
    } else {
        for (index, robot) in settings.robots.iter().enumerate() {
            all.extend([
                (robot.topic("goal_pose"), Topic::Goal(index)),
                (robot.topic("initialpose"), Topic::InitialPose(index)),
            ]);
        }
    }
    all.into_iter().map(|(name, topic)| Input { name, topic }).collect()
}
