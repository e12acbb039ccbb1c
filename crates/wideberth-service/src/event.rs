use wideberth_core::layers::Area;
use wideberth_core::{Cell, CellRect, OccupancyGrid, Zones};

use crate::answer::Ask;
use crate::message::{GridMessage, Observation, PatchMessage};
use crate::topic::Topic;
use crate::transforms::Stamped;
use crate::work::Finished;

/// Something that happened.
#[allow(missing_docs, reason = "the fields are named by their variants")]
#[non_exhaustive]
pub enum Event {
    /// The whole of the first map.
    Map { frame: String, grid: OccupancyGrid },
    /// A rectangle of that map.
    MapUpdate { corner: Cell, patch: OccupancyGrid },
    /// A keep-out mask, which replaces the last one from the same source.
    KeepOut { source: usize, frame: String, mask: OccupancyGrid },
    /// Terrain costs.
    CostMask(OccupancyGrid),
    /// A scan or a cloud from one of the settings' sources.
    Observation { source: usize, observation: Observation },
    /// Sensed obstacles are to be forgotten. No later request sees them.
    Clear(Area),
    /// Child frames, each with its pose in its parent.
    Transforms { links: Vec<(String, Stamped)>, is_static: bool },
    /// A goal for one of the settings' robots, which stands until the next.
    Goal { robot: usize, pose: Stamped },
    /// Where a robot is that TF does not know.
    InitialPose { robot: usize, pose: Stamped },
    /// The robot's new outline.
    Footprint(Vec<[f64; 2]>),
    /// A request, which gets exactly one [`Reply`](crate::Effect::Reply) unless it is cancelled.
    Request { id: u64, ask: Ask },
    /// A request is no longer wanted.
    Cancel { id: u64 },
    /// A message that could not be used.
    Malformed { topic: Topic, cause: String },
    /// A job is done.
    Finished(Finished),
    /// Time has passed. It should come about every 50 ms.
    Tick,
    /// A map or a mask on its topic. Unlike [`Event::Map`] it has a stamp, and may be a further map.
    Grid { topic: Topic, message: GridMessage },
    /// A rectangle of the map whose updates come on this topic.
    Patch { topic: Topic, message: PatchMessage },
    /// An update of these cells of such a map that could not be used.
    BadPatch { topic: Topic, area: CellRect, cause: String },
    /// Nav2 has announced another topic for this mask, so goals wait for what comes there.
    Announced(Topic),
    /// A request that takes its turn as the goal of a Nav2 action does. It waits for the one that
    /// is being planned in its queue, and preempts any other.
    Enqueue { id: u64, queue: usize, ask: Ask },
    /// A robot has no goal any more.
    CancelGoal { robot: usize },
    /// The rules of the site, in the map's frame. They replace the last.
    Zones(Zones),
}

impl Event {
    /// The events for the files that the parameters `map_file`, `keep_out` and `cost_mask` name.
    pub fn of_files(
        map: Option<OccupancyGrid>,
        keep_out: Option<OccupancyGrid>,
        cost_mask: Option<OccupancyGrid>,
    ) -> Vec<Self> {
        let keep_out =
            keep_out.map(|mask| Self::KeepOut { source: usize::MAX, frame: String::new(), mask });
        let map = map.map(|grid| Self::Map { frame: String::new(), grid });
        [keep_out, cost_mask.map(Self::CostMask), map].into_iter().flatten().collect()
    }
}
