//! The fields of the ROS messages that are read, in wire order. Fields at the end that are not
//! needed are left out, and those in between begin with `_`.

use std::time::Duration;

use byteorder::{BigEndian, LittleEndian};
use serde::Deserialize;

pub(super) fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, String> {
    let parsed = match bytes {
        [0, 1, _, _, body @ ..] => cdr_encoding::from_bytes::<T, LittleEndian>(body),
        [0, 0, _, _, body @ ..] => cdr_encoding::from_bytes::<T, BigEndian>(body),
        _ => return Err("it is not in the CDR encoding".into()),
    };
    parsed
        .map(|(message, _)| message)
        .map_err(|error| format!("it is truncated, or of another type ({error})"))
}

/// A ROS time. One before 1970 counts as 0, which means "the latest".
pub fn time(sec: i32, nanosec: u32) -> Duration {
    u64::try_from(sec).map_or(Duration::ZERO, |sec| Duration::new(sec, nanosec))
}

#[derive(Deserialize)]
pub(super) struct Time {
    pub(super) sec: i32,
    pub(super) nanosec: u32,
}

#[derive(Deserialize)]
pub(super) struct Header {
    pub(super) stamp: Time,
    pub(super) frame: String,
}

impl Header {
    pub(super) fn time(&self) -> Duration {
        time(self.stamp.sec, self.stamp.nanosec)
    }
}

/// `geometry_msgs/Pose`, and `Transform`, which has the same layout.
#[derive(Deserialize)]
pub(super) struct Pose {
    pub(super) position: [f64; 3],
    pub(super) orientation: [f64; 4],
}

/// `geometry_msgs/PoseStamped`, and the beginning of `PoseWithCovarianceStamped`.
#[derive(Deserialize)]
pub(super) struct PoseStamped {
    pub(super) header: Header,
    pub(super) pose: Pose,
}

#[derive(Deserialize)]
pub(super) struct Path {
    pub(super) header: Header,
    pub(super) poses: Vec<PoseStamped>,
}

#[derive(Deserialize)]
pub(super) struct TransformStamped {
    pub(super) header: Header,
    pub(super) child: String,
    pub(super) transform: Pose,
}

#[derive(Deserialize)]
pub(super) struct OccupancyGrid<'a> {
    pub(super) header: Header,
    _load_time: Time,
    pub(super) resolution: f32,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) origin: Pose,
    #[serde(with = "serde_bytes")]
    pub(super) data: &'a [u8],
}

#[derive(Deserialize)]
pub(super) struct OccupancyGridUpdate<'a> {
    pub(super) header: Header,
    pub(super) x: i32,
    pub(super) y: i32,
    pub(super) width: u32,
    pub(super) height: u32,
    #[serde(with = "serde_bytes")]
    pub(super) data: &'a [u8],
}

#[derive(Deserialize)]
pub(super) struct LaserScan {
    pub(super) header: Header,
    pub(super) angle_min: f32,
    _angle_max: f32,
    pub(super) angle_increment: f32,
    _times: [f32; 2],
    pub(super) range_min: f32,
    pub(super) range_max: f32,
    pub(super) ranges: Vec<f32>,
}

#[derive(Deserialize)]
pub(super) struct PointField {
    pub(super) name: String,
    pub(super) offset: u32,
    pub(super) datatype: u8,
    _count: u32,
}

#[derive(Deserialize)]
pub(super) struct PointCloud2<'a> {
    pub(super) header: Header,
    pub(super) height: u32,
    pub(super) width: u32,
    pub(super) fields: Vec<PointField>,
    pub(super) is_bigendian: bool,
    pub(super) point_step: u32,
    pub(super) row_step: u32,
    #[serde(with = "serde_bytes")]
    pub(super) data: &'a [u8],
}

#[derive(Deserialize)]
pub(super) struct CostmapFilterInfo {
    _header: Header,
    _kind: u8,
    pub(super) mask_topic: String,
}

#[derive(Deserialize)]
pub(super) struct Log {
    _stamp: Time,
    pub(super) level: u8,
    pub(super) name: String,
    pub(super) text: String,
}
