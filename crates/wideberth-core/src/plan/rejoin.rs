//! Puts a disc that has moved back on the route that it was following.

use super::route::Leg;
use crate::map::GridPoint;
use crate::path::nearest_pass;
use crate::robot::polygon::project;
use crate::smoothing::Pricer;
use crate::tolerance::{NO_CHANGE, NOTICEABLE, SAME_PLACE};

/// The rest of `leg` from a new start beside it, if that start can join it safely.
///
/// Its `excess` grows by all that the join could cost over a fresh plan. The rest itself is not
/// tested: on a changed costmap the caller must check it.
pub(super) fn rejoin(pricer: &Pricer<'_>, leg: &Leg, start: GridPoint) -> Option<Leg> {
    let along = |vertices: Vec<GridPoint>, detour: f64| {
        let price = pricer.price_of(&vertices);
        Leg {
            moved: leg.moved,
            excess: leg.excess + detour.max(0.0),
            grid_cost: leg.grid_cost * price / leg.price.max(NO_CHANGE),
            ..Leg::of_polyline(leg.asked, vertices, price)
        }
    };
    if start == leg.vertices[0] {
        return Some(along(leg.vertices.clone(), 0.0));
    }
    let foot_on = |step: usize| project(start, leg.vertices[step], leg.vertices[step + 1]);
    let index =
        nearest_pass(0..leg.vertices.len() - 1, |step| (foot_on(step) - start).norm(), NOTICEABLE)?;
    let foot = foot_on(index);
    // Aiming well ahead makes the join a slight bend rather than a sidestep.
    let offset = (foot - start).norm();
    [8.0, 2.0].into_iter().find_map(|ratio| {
        let mut skipped = vec![foot];
        let mut next = index + 1;
        let mut ahead = (ratio * offset).max(1.0);
        while let (Some(&vertex), Some(&last)) = (leg.vertices.get(next), skipped.last()) {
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
        let vertices = [start, join].into_iter().chain(leg.vertices[next..].iter().copied());
        let detour =
            pricer.price(start, join) + pricer.price(start, foot) - pricer.price_of(&skipped);
        Some(along(vertices.collect(), detour))
    })
}
