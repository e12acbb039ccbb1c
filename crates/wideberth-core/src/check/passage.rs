//! How long a path takes, and which zones it passes.

use super::timing::slow_down;
use crate::map::GridPoint;
use crate::steer::State;
use crate::zones::Extent;
use crate::{Costmap, Pose};

/// How a path fares among the zones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Passage {
    /// In seconds, at the robot's speeds and the slow zones'.
    pub duration: f64,
    /// The names of the zones that it passes, in the order in which it enters them.
    pub zones: Vec<String>,
    /// The seconds from each pose to the next.
    pub steps: Vec<f64>,
}

/// The passage of the costmap's robot along `poses`, at `speed` metres a second outside slow zones.
pub fn passage(costmap: &Costmap, poses: &[Pose], speed: f64) -> Passage {
    passage_through(costmap, &State::all(poses, costmap.geometry()), speed)
}

pub(crate) fn passage_through(costmap: &Costmap, states: &[State], speed: f64) -> Passage {
    let line: Vec<GridPoint> = states.iter().map(|state| state.at).collect();
    let mut passage = match costmap.robot().outline().filter(|_| costmap.zone_map().has_slow()) {
        None => disc_passage(costmap, &line, speed),
        Some(outline) => {
            let corners =
                |state: &State| costmap.on_grid(outline.placed(state.pose(costmap.geometry())));
            let bodies: Vec<_> = states.iter().map(corners).collect();
            passage_of(costmap, &line, Extent::Polygon(&bodies), speed)
        }
    };
    slow_down(costmap.robot(), states, costmap.geometry().resolution(), &mut passage.steps);
    Passage { duration: passage.steps.iter().sum(), ..passage }
}

/// The same for the disc around the robot, which keeps its speed.
pub(crate) fn disc_passage(costmap: &Costmap, line: &[GridPoint], speed: f64) -> Passage {
    let radius = costmap.robot().enclosing_radius() / costmap.geometry().resolution();
    passage_of(costmap, line, Extent::Disc(radius), speed)
}

fn passage_of(costmap: &Costmap, line: &[GridPoint], extent: Extent<'_>, speed: f64) -> Passage {
    let (mut steps, zones) = costmap.zone_map().passage(line, extent, speed);
    steps.iter_mut().for_each(|cells| *cells *= costmap.geometry().resolution() / speed);
    Passage { duration: steps.iter().sum(), zones, steps }
}
