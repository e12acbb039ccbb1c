//! The ways out of a robot that steers.

use super::detour::keep_out_detour;
use crate::Costmap;
use crate::search::{Interrupt, Stop};
use crate::steer::{self, Segment, State, StateSpace, Sweep, states_along};

/// A way out of a slight overlap, on which the body meets no other obstacle.
pub(crate) fn from_obstacle(
    space: &StateSpace<'_>,
    start: State,
    interrupt: Interrupt<'_>,
) -> Result<Option<Vec<Segment>>, Stop> {
    let Some(lenient) = steer::shrunk_to_fit(space.costmap, &start, 1.0) else { return Ok(None) };
    let meets_nothing_new = |way: &[Segment]| {
        let states: Vec<_> = states_along(way).chain(way.last().map(Segment::end)).collect();
        steer::first_new_obstacle(&space.sweep, &states).is_none()
    };
    let longest = steer::longest_way_out(&space.sweep.body);
    steer::way_out(space, &lenient, start, longest, meets_nothing_new, interrupt)
}

/// The cheapest way out of a keep-out zone, or one that is only a little longer and whose exit `leads_on`.
pub(crate) fn from_keep_out(
    space: &StateSpace<'_>,
    start: State,
    leads_on: impl Fn(State) -> bool,
    interrupt: Interrupt<'_>,
) -> Result<Option<Vec<Segment>>, Stop> {
    let costmap = space.costmap;
    let Ok(open) = Costmap::new(costmap.grid().without_keep_out(), costmap.options()) else {
        return Ok(None);
    };
    let lenient = Sweep::new(&open);
    if !lenient.fits(&start) {
        return Ok(None);
    }
    let is_wanted = |way: &[Segment]| leads_on(way[way.len() - 1].end());
    match steer::way_out(space, &lenient, start, f64::INFINITY, |_| true, interrupt)? {
        Some(cheapest) if !is_wanted(&cheapest) => {
            let longest = length(&cheapest) + keep_out_detour(costmap);
            let other = steer::way_out(space, &lenient, start, longest, is_wanted, interrupt)?;
            Ok(other.or(Some(cheapest)))
        }
        cheapest => Ok(cheapest),
    }
}

/// In cells.
pub(crate) fn length(way: &[Segment]) -> f64 {
    way.iter().map(|segment| segment.motion.length()).sum()
}
