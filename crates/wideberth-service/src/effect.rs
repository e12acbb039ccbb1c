use wideberth_core::{Costmap, Point2, Pose};
use wideberth_settings::Level;

use crate::answer::Answer;
use crate::job::Job;
use crate::topic::Topic;

/// Where a line of the log comes from. A flood from one source silences no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LogSource {
    /// The settings, whose lines come once.
    Settings,
    /// One place in the service.
    Code(&'static std::panic::Location<'static>),
    /// The bad messages on a topic.
    Topic(Topic),
    /// The answers of one kind to a robot, or with `None` to clients.
    Verdict(Option<usize>, &'static str),
}

/// Something for the driver to do.
#[allow(missing_docs, reason = "the fields are named by their variants")]
#[non_exhaustive]
pub enum Effect {
    /// Run this elsewhere.
    Work(Job),
    /// Publish a robot's path; an empty one if it has none. With `coordinate`, this is its whole route.
    Route { robot: usize, answer: Answer },
    /// Answer a request.
    Reply { id: u64, answer: Answer },
    /// Publish the costmap.
    Costmap { frame: String, costmap: Costmap },
    /// Publish the centres of the cells that a search expanded, each `size` wide.
    Explored { frame: String, size: f64, cells: Vec<Point2<f64>> },
    /// Tell the user.
    Log(Level, String, LogSource),
    /// Log the verdict on a goal or a request, which its answer holds too.
    Verdict(Level, String),
    /// A robot has no goal: publish an empty path, and show where it is.
    Idle { robot: usize },
    /// With `coordinate`, publish the part of its route that a robot may drive now.
    Released { robot: usize, frame: String, poses: Vec<Pose> },
    /// Show these robots, each with the one that it waits for.
    Waiting { frame: String, pairs: Vec<[usize; 2]> },
}
