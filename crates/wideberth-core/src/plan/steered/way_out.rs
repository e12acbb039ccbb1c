//! Leads a body out of a keep-out zone.

use super::ends;
use crate::Costmap;
use crate::plan::escape::keep_out_detour;
use crate::search::{Interrupt, Stop};
use crate::steer::{self, Segment, State, StateSpace, Sweep, Target};

/// The cheapest way out, or one to the side of `goal` that is only a little longer.
pub(crate) fn way_out(
    space: &StateSpace<'_>,
    start: State,
    goal: Option<&Target>,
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
    let cheapest = steer::way_out(space, &lenient, start, f64::INFINITY, |_| true, interrupt)?;
    let (Some(way), Some(goal)) = (&cheapest, goal) else { return Ok(cheapest) };
    let goals = ends::at_no_cost(ends::fitting(space, goal));
    let leads_on = |way: &[Segment]| {
        let exit = way[way.len() - 1].end();
        ends::connected(space, [vec![(exit, 0.0)], goals.clone()], [false; 2]).is_some()
    };
    let longest = length(way) + keep_out_detour(costmap);
    Ok(steer::way_out(space, &lenient, start, longest, leads_on, interrupt)?.or(cheapest))
}

/// In cells.
pub(crate) fn length(way: &[Segment]) -> f64 {
    way.iter().map(|segment| segment.motion.distance.abs()).sum()
}
