//! From serialised ROS messages to the service's events. The node and bag replay share this,
//! so a recording is read exactly as the live graph is.

mod duplicates;
mod messages;
mod sensors;
mod topics;

pub use duplicates::Duplicates;
use messages::parse;
pub use messages::time;
pub use topics::{Input, inputs};
use wideberth_core::{Cell, CellRect, Geometry, OccupancyGrid, Pose};

use crate::event::Event;
use crate::message::{GridMessage, PatchMessage};
pub use crate::topic::Topic;
use crate::transforms::Stamped;

fn stamped(header: &messages::Header, pose: &messages::Pose) -> Stamped {
    Stamped::new(&header.frame, header.time(), pose.position, pose.orientation)
}

/// The event that a message on `topic` is. A bad message becomes [`Event::Malformed`].
pub fn decode(topic: Topic, bytes: &[u8]) -> Event {
    event(topic, bytes).unwrap_or_else(|cause| Event::Malformed { topic, cause })
}

fn event(topic: Topic, bytes: &[u8]) -> Result<Event, String> {
    let pose = || {
        parse(bytes).map(|message: messages::PoseStamped| stamped(&message.header, &message.pose))
    };
    Ok(match topic {
        Topic::Map(_) | Topic::KeepOut(_) => Event::Grid { topic, message: grid(bytes)? },
        Topic::MapUpdate(_) => {
            let given = parse(bytes)?;
            match update(&given) {
                Ok(message) => Event::Patch { topic, message },
                Err(cause) => Event::BadPatch { topic, area: area(&given), cause },
            }
        }
        Topic::Scan(source) => {
            Event::Observation { source, observation: sensors::scan(&parse(bytes)?)? }
        }
        Topic::Cloud(source) => {
            Event::Observation { source, observation: sensors::cloud(&parse(bytes)?)? }
        }
        Topic::Tf | Topic::TfStatic | Topic::RobotTf(_) | Topic::RobotTfStatic(_) => {
            let transforms: Vec<messages::TransformStamped> = parse(bytes)?;
            let links = transforms
                .into_iter()
                .map(|link| (link.child, stamped(&link.header, &link.transform)));
            let (links, is_static) =
                (links.collect(), matches!(topic, Topic::TfStatic | Topic::RobotTfStatic(_)));
            match topic {
                Topic::RobotTf(robot) | Topic::RobotTfStatic(robot) => {
                    Event::RobotTransforms { robot, links, is_static }
                }
                _ => Event::Transforms { links, is_static },
            }
        }
        Topic::Goal(robot) => Event::Goal { robot, pose: pose()? },
        Topic::CancelGoal(robot) => Event::CancelGoal { robot },
        Topic::InitialPose(robot) => Event::InitialPose { robot, pose: pose()? },
        Topic::Footprint => footprint(parse(bytes)?),
        Topic::StampedFootprint => footprint(parse::<(messages::Header, _)>(bytes)?.1),
    })
}

fn footprint(corners: Vec<[f32; 3]>) -> Event {
    Event::Footprint(corners.iter().map(|&[x, y, _]| [decimal(x), decimal(y)]).collect())
}

/// The decimal that an `f32` was rounded from: 0.05, not 0.05000000074.
fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}

fn fill(
    geometry: Result<Geometry, wideberth_core::Error>,
    data: &[u8],
) -> Result<OccupancyGrid, String> {
    // Nav2 reads the bytes without their sign, so of the negative values only -1 is no obstacle.
    let value = |&byte: &u8| if byte == u8::MAX { -1 } else { byte.min(100) as i8 };
    let values = || data.iter().map(value).collect();
    geometry
        .and_then(|geometry| OccupancyGrid::new(geometry, values()))
        .map_err(|error| error.to_string())
}

fn grid(bytes: &[u8]) -> Result<GridMessage, String> {
    let message: messages::OccupancyGrid<'_> = parse(bytes)?;
    let origin = stamped(&message.header, &message.origin);
    let corner = origin.planar().ok_or("its origin holds NaN or an infinity")?;
    let geometry = Geometry::new(
        message.width as usize,
        message.height as usize,
        decimal(message.resolution),
        corner,
    );
    Ok(GridMessage::new(&origin.frame, origin.stamp, fill(geometry, message.data)?))
}

/// The cells that an update is about, less any left of the map or below it.
fn area(update: &messages::OccupancyGridUpdate<'_>) -> CellRect {
    let span = |first: i32, count: u32| {
        let cell = |index: i64| index.max(0) as usize;
        cell(first.into())..cell(i64::from(first) + i64::from(count))
    };
    CellRect { xs: span(update.x, update.width), ys: span(update.y, update.height) }
}

fn update(message: &messages::OccupancyGridUpdate<'_>) -> Result<PatchMessage, String> {
    let (Ok(x), Ok(y)) = (message.x.try_into(), message.y.try_into()) else {
        return Err(format!("its corner ({}, {}) is outside the map", message.x, message.y));
    };
    let geometry =
        Geometry::new(message.width as usize, message.height as usize, 1.0, Pose::default());
    let header = &message.header;
    Ok(PatchMessage::new(
        &header.frame,
        header.time(),
        Cell::new(x, y),
        fill(geometry, message.data)?,
    ))
}

/// The poses of a `nav_msgs/Path`, all in the path's frame.
pub fn path(bytes: &[u8]) -> Result<Vec<Stamped>, String> {
    let path: messages::Path = parse(bytes)?;
    Ok(path.poses.iter().map(|pose| stamped(&path.header, &pose.pose)).collect())
}

/// The topic of the mask that a `nav2_msgs/CostmapFilterInfo` announces.
pub fn mask_topic(bytes: &[u8]) -> Result<String, String> {
    parse(bytes).map(|info: messages::CostmapFilterInfo| info.mask_topic)
}

/// The time of a `rosgraph_msgs/Clock`.
pub fn clock(bytes: &[u8]) -> Result<std::time::Duration, String> {
    parse(bytes).map(|clock: messages::Time| time(clock.sec, clock.nanosec))
}

/// A line of a node's log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogEntry {
    /// The node's full name, with dots for its slashes.
    pub logger: String,
    /// What it said.
    pub text: String,
    /// Whether it is a warning, or worse.
    pub is_warning: bool,
}

/// A `rcl_interfaces/Log`.
pub fn log_entry(bytes: &[u8]) -> Result<LogEntry, String> {
    const WARN: u8 = 30;
    let log: messages::Log = parse(bytes)?;
    Ok(LogEntry { logger: log.name, text: log.text, is_warning: log.level >= WARN })
}
