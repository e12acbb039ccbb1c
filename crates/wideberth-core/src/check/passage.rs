//! How long a path takes, and which zones it passes.

use crate::map::GridPoint;
use crate::steer::State;
use crate::zones::Extent;
use crate::{Costmap, Pose};

/// How a path fares among the zones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Passage {
    /// In seconds, at the robot's speed and the slow zones'.
    pub duration: f64,
    /// The names of the zones that it passes, in the order in which it enters them.
    pub zones: Vec<String>,
}

/// The passage of the costmap's robot along `poses`, at `speed` metres a second outside slow zones.
pub fn passage(costmap: &Costmap, poses: &[Pose], speed: f64) -> Passage {
    passage_through(costmap, &State::all(poses, costmap.geometry()), speed)
}

pub(crate) fn passage_through(costmap: &Costmap, states: &[State], speed: f64) -> Passage {
    let line: Vec<GridPoint> = states.iter().map(|state| state.at).collect();
    let Some(outline) = costmap.robot().outline().filter(|_| costmap.zone_map().has_slow()) else {
        return disc_passage(costmap, &line, speed);
    };
    let corners = |state: &State| costmap.on_grid(outline.placed(state.pose(costmap.geometry())));
    let bodies: Vec<_> = states.iter().map(corners).collect();
    passage_of(costmap, &line, Extent::Polygon(&bodies), speed)
}

/// The same for the disc around the robot.
pub(crate) fn disc_passage(costmap: &Costmap, line: &[GridPoint], speed: f64) -> Passage {
    let radius = costmap.robot().enclosing_radius() / costmap.geometry().resolution();
    passage_of(costmap, line, Extent::Disc(radius), speed)
}

fn passage_of(costmap: &Costmap, line: &[GridPoint], extent: Extent<'_>, speed: f64) -> Passage {
    let (cells, zones) = costmap.zone_map().passage(line, extent, speed);
    Passage { duration: cells * costmap.geometry().resolution() / speed, zones }
}
