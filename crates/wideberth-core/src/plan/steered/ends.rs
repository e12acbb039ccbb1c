//! The states in which a leg may begin and end.

use std::f64::consts::TAU;

use crate::costmap::clearance::TOUCH_DISTANCE;
use crate::map::GridPoint;
use crate::plan::relocate::Side;
use crate::search::attach::GraphAccess;
use crate::search::{Interrupt, Stop};
use crate::steer::{End, State, StateSpace, Target};

/// What a cell by which the goal is moved costs, in cells of open floor.
const GOAL_SHIFT_COST: f64 = 20.0;
/// Places within the tolerance are tried on rings, each this much wider than the one before.
const WIDENING: f64 = 1.06;

/// The states at a target that the body fits in, those nearest to its yaw first.
pub(super) fn fitting(space: &StateSpace<'_>, target: &Target) -> Vec<State> {
    if !target.any_yaw {
        return Vec::from_iter(space.sweep.fits(&target.state).then_some(target.state));
    }
    let among =
        |count| turned(target.state, count).filter(|state| space.sweep.fits(state)).collect();
    Some(among(72)).filter(|coarse: &Vec<_>| !coarse.is_empty()).unwrap_or_else(|| among(720))
}

pub(super) fn at_no_cost(states: Vec<State>) -> Vec<(State, f64)> {
    states.into_iter().map(|state| (state, 0.0)).collect()
}

/// A state turned to `count` yaws, by ever larger angles to either side.
pub(super) fn turned(state: State, count: u32) -> impl Iterator<Item = State> {
    (0..count).map(move |index| {
        let side = if index % 2 == 0 { -1.0 } else { 1.0 };
        State::new(
            state.at,
            state.yaw + side * f64::from(index.div_ceil(2)) * TAU / f64::from(count),
        )
    })
}

/// Positions around `middle` up to `reach` away, ring by ring, each with its distance.
pub(super) fn around(middle: GridPoint, reach: f64) -> impl Iterator<Item = (f64, GridPoint)> {
    let wider = move |&radius: &f64| {
        (radius < reach).then(|| (radius + 0.5).max(WIDENING * radius).min(reach))
    };
    std::iter::successors(Some(0.0), wider).skip(1).flat_map(move |radius: f64| {
        // A multiple of four, so that the nearest way off a wall along the grid is among them.
        let count = ((TAU * radius) as u32).clamp(8, 64).next_multiple_of(4);
        turned(State::new(middle, 0.0), count)
            .map(move |ray| (radius, middle + ray.facing * radius))
    })
}

/// The two ends of a search, with only the states between which the core has a way.
pub(super) fn connected(
    space: &StateSpace<'_>,
    [starts, goals]: [Vec<(State, f64)>; 2],
    any_yaw: [bool; 2],
) -> Option<[End; 2]> {
    let access = GraphAccess::new(space.costmap);
    let connect = |a: &State, b: &State| access.connect(space.core_of(a), space.core_of(b));
    let ([first, last], ways) = starts.iter().find_map(|(start, _)| {
        goals.iter().find_map(|(goal, _)| Some(([*start, *goal], connect(start, goal)?)))
    })?;
    let end = |mut states: Vec<(State, f64)>, index: usize, other: State| {
        states.retain(|(state, _)| connect(state, &other).is_some());
        End { states, any_yaw: any_yaw[index], node: ways[index].node }
    };
    Some([end(starts, 0, last), end(goals, 1, first)])
}

/// The states within `tolerance` cells of a goal whose core can be reached from `start`, each
/// with the price of moving there. As for a disc, the goal's own side of a wall comes first.
pub(super) fn within_tolerance(
    space: &StateSpace<'_>,
    [start, goal]: [&Target; 2],
    tolerance: f64,
    through_walls: bool,
    side: &Side<'_>,
    interrupt: Interrupt<'_>,
) -> Result<Vec<(State, f64)>, Stop> {
    let access = GraphAccess::new(space.costmap);
    let field = access.field;
    let from = space.core_of(&start.state);
    let (mut own_side, mut others) = (Vec::new(), Vec::new());
    // The very nearest may be too tight to reach, so those a little farther are offered too.
    let spare = 2.0 * (space.stride + space.radius);
    let mut enough = f64::INFINITY;
    for (distance, at) in around(goal.state.at, tolerance.min((field.width + field.height) as f64))
    {
        if distance > enough {
            break;
        }
        interrupt.check()?;
        let states = turned(State { at, ..goal.state }, if goal.any_yaw { 16 } else { 1 });
        for state in states.filter(|state| space.sweep.fits(state)) {
            let core = space.core_of(&state);
            if access.connect(from, core).is_none() || !side.holds(core) {
                continue;
            }
            if field.is_clear(goal.state.at, at, TOUCH_DISTANCE) {
                enough = enough.min(distance + spare);
                own_side.push((state, GOAL_SHIFT_COST * distance));
            } else if others
                .first()
                .is_none_or(|&(_, price)| distance < price / GOAL_SHIFT_COST + spare)
            {
                others.push((state, GOAL_SHIFT_COST * distance));
            }
        }
    }
    let may_cross = through_walls || field.squared_at(goal.state.at) == 0;
    Ok(if own_side.is_empty() && may_cross { others } else { own_side })
}

/// Makes the states that lack `room` cells around the body dearer than a move that gains it.
pub(super) fn roomy_first(
    space: &StateSpace<'_>,
    mut states: Vec<(State, f64)>,
    room: f64,
) -> Vec<(State, f64)> {
    for (state, price) in states.iter_mut().filter(|_| room > 0.0) {
        let lacks = |share: &&f64| !space.sweep.fits_with(state, *share * room);
        *price += GOAL_SHIFT_COST * room * [1.0, 0.5].iter().filter(lacks).count() as f64;
    }
    states.sort_by(|a, b| a.1.total_cmp(&b.1));
    states
}
