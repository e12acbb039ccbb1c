//! Puts a moved start back on the route that it was following.

use super::result::Leg;
use crate::map::GridPoint;
use crate::robot::polygon::project;
use crate::smoothing::Pricer;
use crate::tolerance::{NO_CHANGE, SAME_PLACE};

/// The rest of `leg` from a new start beside it, if that start can join it safely.
///
/// Its `excess` grows by all that the join could cost over a fresh plan. The rest itself is not
/// tested: on a changed costmap the caller must verify it.
pub(crate) fn rejoin(pricer: &Pricer<'_>, leg: &Leg, start: GridPoint) -> Option<Leg> {
    let feet = leg.outline.windows(2).map(|piece| project(start, piece[0], piece[1]));
    let distance = |foot: &GridPoint| (foot - start).norm_squared();
    let (index, foot) =
        feet.enumerate().min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)))?;
    // Aiming well ahead makes the join a slight bend rather than a sidestep.
    let offset = (foot - start).norm();
    [8.0, 2.0].into_iter().find_map(|ratio| {
        let mut skipped = vec![foot];
        let mut next = index + 1;
        let mut ahead = (ratio * offset).max(1.0);
        while let (Some(&vertex), Some(&last)) = (leg.outline.get(next), skipped.last()) {
            let length = (vertex - last).norm();
            if length > ahead + 0.6 {
                skipped.push(last.lerp(&vertex, ahead / length));
                break;
            }
            skipped.push(vertex);
            next += 1;
            ahead -= length;
            if ahead < 0.4 {
                break;
            }
        }
        let join = *skipped.last()?;
        if (join - start).norm() < SAME_PLACE
            || !pricer.contains(join)
            || !pricer.is_clear(start, join)
        {
            return None;
        }
        let outline: Vec<GridPoint> =
            [start, join].into_iter().chain(leg.outline[next..].iter().copied()).collect();
        let price = pricer.price_of(&outline);
        let detour =
            pricer.price(start, join) + pricer.price(start, foot) - pricer.price_of(&skipped);
        Some(Leg {
            asked: leg.asked,
            moved: leg.moved,
            excess: leg.excess + detour.max(0.0),
            grid_cost: leg.grid_cost * price / leg.price.max(NO_CHANGE),
            price,
            outline,
            steered: None,
        })
    })
}
