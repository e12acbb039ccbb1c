use std::time::Duration;

use wideberth_core::{CellRect, OccupancyGrid, Zones};
use wideberth_layers::Area;

use crate::answer::Ask;
use crate::message::{GridMessage, Observation, PatchMessage};
use crate::topic::Topic;
use crate::transforms::Stamped;
use crate::trip::ControllerReport;
use crate::work::Finished;

/// Something that happened.
#[allow(missing_docs, reason = "the fields are named by their variants")]
pub enum Event {
    /// A map or a mask, which replaces the last one on its topic.
    Grid { topic: Topic, message: GridMessage },
    /// A rectangle of the map whose updates come on this topic.
    Patch { topic: Topic, message: PatchMessage },
    /// An update of these cells of such a map that could not be used.
    BadPatch { topic: Topic, area: CellRect, cause: String },
    /// Nav2 has announced another topic for this mask, so goals wait for what comes there.
    Announced(Topic),
    /// The rules of the site, in the map's frame. They replace the last.
    Zones(Zones),
    /// Terrain costs.
    CostMask(OccupancyGrid),
    /// A scan or a cloud from one of the settings' sources.
    Observation { source: usize, observation: Observation },
    /// The sensed obstacles of the settings' layers with these indices are to be forgotten. No later
    /// request sees them.
    Clear { area: Area, layers: Vec<usize> },
    /// Child frames, each with its pose in its parent.
    Transforms { links: Vec<(String, Stamped)>, is_static: bool },
    /// The same from a robot's own TF, whose frames need not bear its name.
    RobotTransforms { robot: usize, links: Vec<(String, Stamped)>, is_static: bool },
    /// With `follow_path`, the answer of a robot's controller.
    Controller { robot: usize, report: ControllerReport },
    /// A goal for one of the settings' robots, which stands until the next.
    Goal { robot: usize, pose: Stamped },
    /// A robot has no goal any more.
    CancelGoal { robot: usize },
    /// Where a robot is that TF does not know.
    InitialPose { robot: usize, pose: Stamped },
    /// The robot's new outline.
    Footprint(Vec<[f64; 2]>),
    /// A request, which gets exactly one [`Reply`](crate::Effect::Reply) unless it is cancelled.
    /// In a `queue` it takes its turn as the goal of a Nav2 action does: it waits for the one that is
    /// being planned there, and preempts any other.
    Request { id: u64, queue: Option<usize>, ask: Ask },
    /// A request is no longer wanted.
    Cancel { id: u64 },
    /// A message that could not be used.
    Malformed { topic: Topic, cause: String },
    /// A job is done.
    Finished(Finished),
    /// Time has passed. It should come about every 50 ms.
    Tick,
}

impl Event {
    /// A map or a mask that has no stamp.
    pub fn grid(topic: Topic, frame: &str, grid: OccupancyGrid) -> Self {
        Self::Grid { topic, message: GridMessage::new(frame, Duration::ZERO, grid) }
    }
    /// The events for the files that the parameters `map_file`, `keep_out` and `cost_mask` name.
    pub fn of_files(
        map: Option<OccupancyGrid>,
        keep_out: Option<OccupancyGrid>,
        cost_mask: Option<OccupancyGrid>,
    ) -> Vec<Self> {
        let keep_out = keep_out.map(|mask| Self::grid(Topic::KEEP_OUT_FILE, "", mask));
        let map = map.map(|grid| Self::grid(Topic::Map(0), "", grid));
        [keep_out, cost_mask.map(Self::CostMask), map].into_iter().flatten().collect()
    }
}
