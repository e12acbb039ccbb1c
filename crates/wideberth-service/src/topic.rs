/// What a topic means to the service. A number says which mask, sensor or robot it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    /// The whole map of a static layer. The number counts those layers from 0.
    Map(usize),
    /// A rectangle of such a map.
    MapUpdate(usize),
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
    /// Those two in a robot's namespace.
    RobotTf(usize),
    /// See [`Topic::RobotTf`].
    RobotTfStatic(usize),
    /// Where a robot should go.
    Goal(usize),
    /// Where a robot is that TF does not know.
    InitialPose(usize),
    /// The robot's new outline.
    Footprint,
    /// The same, with a header.
    StampedFootprint,
    /// A robot should go nowhere.
    CancelGoal(usize),
}

impl Topic {
    /// The mask on the settings' `keep_out_topic`.
    pub const PLAIN_KEEP_OUT: Self = Self::KeepOut(0);

    /// The mask in the file that the settings' `keep_out` names.
    pub(crate) const KEEP_OUT_FILE: Self = Self::KeepOut(usize::MAX);

    /// The mask of the settings' filter with this index.
    pub fn of_filter(index: usize) -> Self {
        Self::KeepOut(index + 1)
    }

    /// The index of the robot that it is for, if it is a robot's.
    pub fn robot(self) -> Option<usize> {
        match self {
            Self::Goal(robot) | Self::InitialPose(robot) | Self::CancelGoal(robot) => Some(robot),
            _ => None,
        }
    }

    /// The same topic of another robot, if it is a robot's.
    #[must_use]
    pub fn for_robot(self, robot: usize) -> Self {
        match self {
            Self::Goal(_) => Self::Goal(robot),
            Self::InitialPose(_) => Self::InitialPose(robot),
            Self::CancelGoal(_) => Self::CancelGoal(robot),
            other => other,
        }
    }

    /// The type of its messages.
    pub fn message_type(self) -> &'static str {
        match self {
            Self::Map(_) | Self::KeepOut(_) => "nav_msgs/msg/OccupancyGrid",
            Self::MapUpdate(_) => "map_msgs/msg/OccupancyGridUpdate",
            Self::Scan(_) => "sensor_msgs/msg/LaserScan",
            Self::Cloud(_) => "sensor_msgs/msg/PointCloud2",
            Self::Tf | Self::TfStatic | Self::RobotTf(_) | Self::RobotTfStatic(_) => {
                "tf2_msgs/msg/TFMessage"
            }
            Self::Goal(_) => "geometry_msgs/msg/PoseStamped",
            Self::InitialPose(_) => "geometry_msgs/msg/PoseWithCovarianceStamped",
            Self::CancelGoal(_) => "std_msgs/msg/Empty",
            Self::Footprint => "geometry_msgs/msg/Polygon",
            Self::StampedFootprint => "geometry_msgs/msg/PolygonStamped",
        }
    }
}
