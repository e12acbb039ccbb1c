//! Gets a robot near enough to its goal, where to hit that exactly would take a manoeuvre.

use std::f64::consts::TAU;

use super::curves::Target;
use super::motion::{Motion, Segment, State};
use super::space::StateSpace;
use crate::map::wrapped;

/// The arcs that are tried to each side, from a straight line to the tightest.
const CURVATURES: i32 = 8;
/// An arc that turns by more radians is a loop itself.
const LONGEST_TURN: f64 = 0.75 * TAU;

/// The clear arc from `start` that ends nearest to `goal`, within `distance` cells and `turn` radians.
/// A robot that may spin then turns to the goal's yaw if it must. A robot may be there already.
pub(crate) fn arrival(
    space: &StateSpace<'_>,
    start: State,
    goal: &Target,
    [distance, turn]: [f64; 2],
) -> Option<Vec<Segment>> {
    let ahead = start.see(goal.state.at);
    if ahead.norm() > distance + 2.0 * (space.radius + space.stride) {
        return None;
    }
    // Each arc ends at its point that is nearest to the goal.
    let arc = |step: i32| {
        let curvature = f64::from(step) / (f64::from(CURVATURES) * space.radius);
        let turn = libm::atan2(curvature * ahead.x, 1.0 - curvature * ahead.y);
        let is_the_long_way = !space.may_reverse && turn * curvature < 0.0;
        let turn = if is_the_long_way { turn + TAU.copysign(curvature) } else { turn };
        Motion::arc(if step == 0 { ahead.x } else { turn / curvature }, turn)
    };
    let arcs = (-CURVATURES..=CURVATURES)
        .map(arc)
        .filter(|motion| motion.distance > 0.0 || space.may_reverse);
    let mut ways: Vec<(f64, Vec<Segment>)> = Vec::new();
    for motion in arcs.filter(|motion| motion.turn.abs() < LONGEST_TURN).chain([Motion::default()])
    {
        let end = start.after(motion);
        let offset = (end.at - goal.state.at).norm();
        let askew = if goal.any_yaw { 0.0 } else { wrapped(goal.state.yaw - end.yaw) };
        // A controller stops as far short of a path's end as it may, so a path that moves leaves it half.
        let share = if motion == Motion::default() { 1.0 } else { 0.5 };
        let must_spin = askew.abs() > share * turn;
        if offset > share * distance || (must_spin && !space.may_spin) {
            continue;
        }
        let spin = Motion::arc(0.0, if must_spin { askew } else { 0.0 });
        let segments = [Segment { from: start, motion }, Segment { from: end, motion: spin }];
        let moving = segments.into_iter().filter(|segment| segment.motion != Motion::default());
        // Of two that miss alike, the one that steers less is the better.
        let miss = offset + space.radius * (askew.abs() / 2.0 + motion.turn.abs() / 10.0);
        ways.push((miss, moving.collect()));
    }
    ways.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_open = |way: &Vec<Segment>| way.iter().all(|segment| space.is_open(segment));
    ways.into_iter().map(|(_, way)| way).find(is_open)
}
