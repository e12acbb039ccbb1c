//! Between r2r's messages and the service's types.

use std::time::Duration;

use r2r::geometry_msgs::msg::{
    Point, Pose as PoseMessage, PoseStamped, Quaternion, Transform, TransformStamped, Vector3,
};
use r2r::nav_msgs::msg::{GridCells, MapMetaData, OccupancyGrid, Path};
use r2r::std_msgs::msg::Header;
use r2r::tf2_msgs::msg::TFMessage;
use wideberth_core::{Geometry, Point2, Pose, Station};
use wideberth_service::wire;
use wideberth_service::{Answer, Stamped};

pub(crate) fn header(frame: &str, stamp: Duration) -> Header {
    Header { stamp: r2r::Clock::to_builtin_time(&stamp), frame_id: frame.replace('\0', "") }
}

#[cfg(nav2)]
pub(crate) fn duration(time: Duration) -> r2r::builtin_interfaces::msg::Duration {
    r2r::builtin_interfaces::msg::Duration {
        sec: time.as_secs() as i32,
        nanosec: time.subsec_nanos(),
    }
}

pub(crate) fn point(position: Point2<f64>) -> Point {
    Point { x: position.x, y: position.y, z: 0.0 }
}

pub(crate) fn pose(pose: Pose) -> PoseMessage {
    let (z, w) = (pose.yaw / 2.0).sin_cos();
    PoseMessage { position: point(pose.position), orientation: Quaternion { x: 0.0, y: 0.0, z, w } }
}

/// A frame for each place of a site, which lets any ROS program name it in a goal.
pub(crate) fn frames(parent: &str, stations: &[Station]) -> TFMessage {
    let link = |station: &Station| {
        let PoseMessage { position: Point { x, y, z }, orientation } = pose(station.pose);
        TransformStamped {
            header: header(parent, Duration::ZERO),
            child_frame_id: station.frame(),
            transform: Transform { translation: Vector3 { x, y, z }, rotation: orientation },
        }
    };
    TFMessage { transforms: stations.iter().map(link).collect() }
}

pub(crate) fn stamped(message: &PoseStamped) -> Stamped {
    stamped_in(&message.header, &message.pose)
}

pub(crate) fn stamped_in(
    header: &Header,
    PoseMessage { position: p, orientation: q }: &PoseMessage,
) -> Stamped {
    Stamped::new(
        &header.frame_id,
        wire::time(header.stamp.sec, header.stamp.nanosec),
        [p.x, p.y, p.z],
        [q.x, q.y, q.z, q.w],
    )
}

/// The answer's path; an empty one if it has none.
pub(crate) fn path(stamp: Duration, answer: &Answer) -> Path {
    path_of(
        header(&answer.frame, stamp),
        answer.result.as_ref().map_or(&[], |plan| &plan.path.poses),
    )
}

pub(crate) fn path_of(header: Header, poses: &[Pose]) -> Path {
    Path {
        poses: poses
            .iter()
            .map(|&each| PoseStamped { header: header.clone(), pose: pose(each) })
            .collect(),
        header,
    }
}

pub(crate) fn grid(header: Header, geometry: &Geometry, data: Vec<i8>) -> OccupancyGrid {
    let info = MapMetaData {
        map_load_time: header.stamp.clone(),
        resolution: geometry.resolution() as f32,
        width: geometry.width() as u32,
        height: geometry.height() as u32,
        origin: pose(geometry.origin()),
    };
    OccupancyGrid { header, info, data }
}

pub(crate) fn cells(header: Header, size: f64, centres: Vec<Point2<f64>>) -> GridCells {
    let cells = centres.into_iter().map(point).collect();
    GridCells { header, cell_width: size as f32, cell_height: size as f32, cells }
}

/// The costmap as the smoother, behaviour and route servers read it.
#[cfg(nav2)]
pub(crate) fn raw_costmap(
    header: Header,
    geometry: &Geometry,
    data: Vec<u8>,
) -> r2r::nav2_msgs::msg::Costmap {
    let metadata = r2r::nav2_msgs::msg::CostmapMetaData {
        map_load_time: header.stamp.clone(),
        update_time: header.stamp.clone(),
        layer: "master".into(),
        resolution: geometry.resolution() as f32,
        size_x: geometry.width() as u32,
        size_y: geometry.height() as u32,
        origin: pose(geometry.origin()),
    };
    r2r::nav2_msgs::msg::Costmap { header, metadata, data }
}
